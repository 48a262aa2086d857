//! The controllers of a process: what each watches, validates and holds on to.

use std::any::{Any, TypeId};
use std::error::Error;
use std::sync::Arc;

use capo_api::admission::Review;
use capo_api::capi::Cluster;
use capo_api::finding::Findings;
use capo_api::kind::Kind;
use capo_cloud::Instant;
use futures::channel::mpsc::unbounded;
use futures::future::{join_all, try_join_all};
use kube::api::ApiResource;
use kube::core::NamespaceResourceScope;
use kube::{Client, ResourceExt};
use prometheus::Registry;
use prometheus::core::Collector;
use serde::Serialize;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::context::Context;
use crate::memory::Memories;
use crate::metrics::Metrics;
use crate::not_ready::Step;
use crate::objects::Stored;
use crate::protection::{Protection, SecretName};
use crate::queue::{Queue, Run, RunOptions, Shared};
use crate::reconciler::Reconciler;
use crate::store::Stores;
use crate::waker::{Change, Waker};
use crate::watch::{Source, Tasks, Watch, follow_secrets};

/// The warnings, or why a create or an update is refused.
pub type Validate = fn(&Review<'_>) -> Result<Findings, Findings>;

#[derive(Default)]
pub struct Controllers {
    pub stores: Stores,
    /// For the validating webhook.
    pub validators: Vec<(ApiResource, Validate)>,
    /// The kinds whose owner marks are on resources in a project.
    pub owners: Vec<ApiResource>,
    /// One for each type.
    sources: Vec<Box<dyn Source>>,
    queues: Vec<Box<dyn Run>>,
    collectors: Vec<Box<dyn Collector>>,
    protection: Arc<Protection>,
    metrics: Option<Metrics>,
}

/// Adds to the controller of kind `K`.
pub struct Builder<'a, K: Kind> {
    controllers: &'a mut Controllers,
    waker: Waker<K>,
}

fn is_namespaced<K: Stored>() -> bool {
    TypeId::of::<K::Scope>() == TypeId::of::<NamespaceResourceScope>()
}

impl Controllers {
    pub fn new(kinds: &[fn(&mut Self)]) -> Self {
        let mut controllers = Self::default();
        kinds.iter().for_each(|setup| setup(&mut controllers));
        controllers
    }

    /// A controller that watches its own objects, and reads their Clusters.
    pub fn add<R: Reconciler>(&mut self) -> Builder<'_, R::Object> {
        let ((queue, woken), memories) = (unbounded(), Arc::<Memories>::default());
        let waker = Waker { stores: self.stores.clone(), store: self.stores.add(), queue };
        let is_namespaced = is_namespaced::<R::Object>();
        self.queues.push(Box::new(Queue::<R> {
            waker: waker.clone(),
            woken,
            memories: memories.clone(),
            is_namespaced,
        }));
        self.on_change(move |change: &Change<'_, R::Object>| {
            let gone = change.before.and_then(ResourceExt::uid).filter(|_| change.differs(ResourceExt::uid));
            gone.and_then(|uid| memories.lock().remove(&uid));
            // The record is rebuilt from lists, which have to show what has happened since its resources were created.
            if change.lost_record()
                && let Some(memory) = change.object.uid().and_then(|uid| memories.lock().get(&uid).cloned())
            {
                memory.lock().look_afresh();
            }
        });
        Builder { controllers: self, waker }.watches(Waker::wake_if_edited).reads::<Cluster>()
    }

    pub fn validate<K: Stored>(&mut self, validate: Validate) {
        self.validators.push((ApiResource::erase::<K>(&()), validate));
    }

    fn on_change<W: Stored>(&mut self, handler: impl Fn(&Change<'_, W>) + Send + 'static) {
        let known =
            self.sources.iter_mut().find_map(|source| (&mut **source as &mut dyn Any).downcast_mut::<Watch<W>>());
        match known {
            Some(watch) => watch.handlers.push(Box::new(handler)),
            None => {
                let (store, is_namespaced) = (self.stores.add::<W>(), is_namespaced::<W>());
                self.sources.push(Box::new(Watch { store, is_namespaced, handlers: vec![Box::new(handler)] }));
            }
        }
    }

    /// The Secrets that the objects of kind `K` name. A change of one makes the protection look again.
    fn secrets_of<K: Stored>(
        &mut self,
        secret: fn(&Stores, &K) -> Option<SecretName>,
    ) -> Box<dyn Fn() -> Vec<SecretName> + Send> {
        let (stores, protection) = (self.stores.clone(), self.protection.clone());
        self.on_change(move |change: &Change<'_, K>| {
            let [before, after] = [change.before, change.after].map(|it| secret(&stores, it?));
            if before != after {
                protection.review();
            }
        });
        let stores = self.stores.clone();
        Box::new(move || stores.all::<K>().filter_map(|it| secret(&stores, &it)).collect())
    }

    /// Objects of kind `K` lend these Secrets to other namespaces, so a manager that sees only one lets go of none.
    pub fn lends_secret<K: Stored>(&mut self, secret: fn(&Stores, &K) -> Option<SecretName>) {
        let names = self.secrets_of(secret);
        self.protection.shared.lock().push(names);
    }

    /// Call before [`Self::run`], for the metrics to be served.
    pub fn register(&mut self, registry: &Registry) -> prometheus::Result<()> {
        self.metrics = Some(Metrics::register(registry)?);
        self.collectors.drain(..).try_for_each(|collector| registry.register(collector))
    }

    /// For a command: fills the stores once, with what the controllers would see of `namespace`.
    pub async fn load(&self, client: &Client, namespace: &str) -> Step {
        try_join_all(self.sources.iter().map(|source| source.load(client, namespace))).await.map(drop)
    }

    /// For a command: takes in a manifest of something that every namespace shares, such as credentials.
    pub fn insert_if_cluster_scoped(&self, manifest: &serde_json::Value) {
        self.sources.iter().for_each(|source| source.insert_if_cluster_scoped(manifest));
    }

    /// Starts the watches. Once they are in sync it waits for `leads`, and reconciles until `stop`. It fails when a watch
    /// gives up.
    pub async fn run(
        self,
        context: Context,
        options: RunOptions,
        stop: &CancellationToken,
        leads: impl Future<Output = ()>,
    ) -> Result<(), Box<dyn Error + Send + Sync>> {
        let metrics = self.metrics.map_or_else(|| Metrics::register(&Registry::new()), Ok)?;
        let (context, namespace, mut queues) = (Arc::new(context), options.namespace.clone(), self.queues);
        let (client, namespace) = (&context.client, namespace.as_deref());
        let mut tasks = Tasks { running: JoinSet::new(), synced: metrics.synced.clone() };
        let secrets = follow_secrets(context.clone(), self.protection.clone(), namespace, &mut tasks);
        let lists =
            try_join_all(self.sources.into_iter().map(|it| it.follow(client, namespace, &mut tasks)).chain([secrets]));
        let turn = async {
            // A watch that has ended says why, below.
            if lists.await.is_err() {
                std::future::pending().await
            }
            leads.await;
        };
        let work = async {
            tokio::select! {
                () = turn => {}
                () = stop.cancelled() => return,
                _ = join_all(queues.iter_mut().map(|queue| queue.stand_by())) => return,
            }
            let started = (Instant::now(), (context.clock)());
            let shared = Arc::new(Shared { context: context.clone(), options, metrics, started });
            let queues = join_all(queues.into_iter().map(|queue| queue.run(shared.clone(), stop.clone())));
            tokio::join!(queues, stop.run_until_cancelled(self.protection.run(client, namespace)));
        };
        tokio::select! {
            Some(ended) = tasks.running.join_next() => Err(ended?.into()),
            () = work => Ok(()),
        }
    }
}

impl<K: Kind> Builder<'_, K> {
    /// `wake` is called with each change of a `W`, and reconciles may read its store.
    pub fn watches<W: Stored>(self, wake: fn(&Waker<K>, &Change<'_, W>)) -> Self {
        let waker = self.waker.clone();
        self.controllers.on_change(move |change| wake(&waker, change));
        self
    }

    /// Reconciles may read the store of `W`, and no change of one wakes them.
    pub fn reads<W: Stored>(self) -> Self {
        self.watches::<W>(|_, _| ())
    }

    /// For a type of which a fleet has many. It saves most of their memory, and each read then takes longer.
    pub fn compresses<W: Stored + PartialEq + Serialize>(self) -> Self {
        self.controllers.stores.of::<W>().compress();
        self
    }

    /// Adds watches that several kinds share.
    pub fn with(self, add: fn(Self) -> Self) -> Self {
        add(self)
    }

    /// The Secret that an object needs until it is gone. It gets a finalizer.
    pub fn holds_secret(self, secret: fn(&Stores, &K) -> Option<SecretName>) -> Self {
        let names = self.controllers.secrets_of(secret);
        self.controllers.protection.used.lock().push(names);
        self
    }

    /// A change of a `W` for which `bears_on_it` holds may change which Secrets are held.
    pub fn holds_secret_by<W: Stored>(self, bears_on_it: fn(&Change<'_, W>) -> bool) -> Self {
        let protection = self.controllers.protection.clone();
        self.controllers.on_change(move |change| {
            if bears_on_it(change) {
                protection.review();
            }
        });
        self
    }

    pub fn owns_resources(self) -> Self {
        self.controllers.owners.push(ApiResource::erase::<K>(&()));
        self
    }

    pub fn reports(self, metric: impl Collector + 'static) -> Self {
        self.controllers.collectors.push(Box::new(metric));
        self
    }
}
