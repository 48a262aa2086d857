//! The frame of a pass, the same for every kind: settle pause and finalizer, apply or delete, report.

mod mark;
mod memory;
mod object;
mod pass;
mod planned;
mod record;
mod report;
mod step;

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use capo_api::capi::{self, Cluster};
use capo_api::condition::{Condition, Reason};
use kube::{Api, Resource, ResourceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::mark::{Claim, Mark, digest, random_id};
pub use self::memory::Memories;
pub use self::pass::Pass;
pub use self::planned::Planned;
pub use self::record::{Entry, Record};
pub use self::report::Outcome;
pub(crate) use self::step::all;
pub use self::step::{Halt, Retry, Step, begun, both, each, then};
use crate::context::{Context, Wake};
use crate::store::{Stores, neighbour};

/// A kind of object that has a controller.
pub trait Kind: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static {
    /// `None` for a kind that owns nothing.
    const FINALIZER: Option<&str>;
    /// How old a list may be and still show a new object what is in its way.
    const LOOKBACK: Duration = Duration::from_secs(30);
    type Status: Status;

    fn current_status(&self) -> Option<&Self::Status>;
    fn cluster_name(&self) -> Option<&str> {
        capi::label(self.meta(), capi::CLUSTER_NAME_LABEL)
    }

    /// The `--watch-filter` of the manager that it is meant for.
    fn watch_filter(&self, _stores: &Stores) -> Option<String> {
        capi::label(self.meta(), capi::WATCH_FILTER_LABEL).map(String::from)
    }

    /// Whether it has the owners that it needs. Nothing is provisioned before that.
    fn is_owned(&self, _cluster: Option<&Cluster>) -> bool {
        true
    }

    /// Whether it may have resources that an earlier provider made.
    fn has_evidence(&self) -> bool {
        false
    }

    /// Whether it is someone else's to reconcile.
    fn is_externally_managed(&self) -> bool {
        false
    }

    fn apply(
        &self,
        pass: &Pass,
        cluster: Option<&Cluster>,
        status: &mut Self::Status,
    ) -> impl Future<Output = Step> + Send;
    fn delete(&self, pass: &Pass, cluster: Option<&Cluster>) -> impl Future<Output = Step> + Send;
}

pub trait Status: Clone + Default + DeserializeOwned + PartialEq + Serialize + Send + Sync {
    fn conditions(&mut self) -> &mut Vec<Condition>;
    fn is_provisioned(&self) -> bool {
        false
    }
}

/// Runs one pass, and says when the next is due. `None` is only after a change.
pub async fn reconcile<K: Kind>(object: Arc<K>, context: Arc<Context>, wake: Wake) -> Option<Duration> {
    let began = std::time::Instant::now();
    let meta = object.meta();
    let finalized = meta.deletion_timestamp.is_some()
        && !object.finalizers().iter().any(|name| Some(name.as_str()) == K::FINALIZER);
    let filtered = context.watch_filter.is_some() && object.watch_filter(&context.stores) != context.watch_filter;
    if finalized || filtered || object.is_externally_managed() {
        context.memories.let_go(&*object, wake);
        return None;
    }
    let pass = Pass::new(&*object, context.clone(), wake);
    if pass.is_behind() {
        return Some(report::CATCH_UP);
    }
    let mut status = object.current_status().cloned().unwrap_or_default();
    let outcome = run(&*object, &pass, &mut status).await;
    let (result, next) = report::report(&*object, &pass, status, outcome).await;
    context.metrics.observe(&K::kind(&()), result, began.elapsed());
    next
}

async fn run<K: Kind>(object: &K, pass: &Pass, status: &mut K::Status) -> Step<Outcome> {
    let deleting = object.meta().deletion_timestamp.is_some();
    let cluster = cluster_of(object, &pass.context, deleting).await?;
    if capi::is_paused(object.meta()) || cluster.as_ref().is_some_and(|cluster| cluster.spec.paused) {
        return Ok(Outcome::Paused);
    }
    if deleting {
        object.delete(pass, cluster.as_deref()).await?;
        pass.set_finalizer(K::FINALIZER, false).await?;
        return Ok(Outcome::Deleted);
    }
    if !object.is_owned(cluster.as_deref()) {
        return Err(waiting_for_owner());
    }
    pass.set_finalizer(K::FINALIZER, true).await?;
    object.apply(pass, cluster.as_deref(), status).await?;
    Ok(Outcome::Applied)
}

pub fn waiting_for_owner() -> Halt {
    Halt::waiting(Reason::WaitingForOwner, "waiting for Cluster API to take ownership")
}

async fn cluster_of<K: Kind>(object: &K, context: &Context, deleting: bool) -> Step<Option<Arc<Cluster>>> {
    let Some(name) = object.cluster_name().filter(|name| !name.is_empty()) else { return Ok(None) };
    let cached = neighbour(&context.stores.clusters, object, name);
    if cached.is_some() || !deleting {
        return Ok(cached);
    }
    // Deleting without a Cluster skips its pause, so the cache's word is not enough.
    let api = Api::<Cluster>::namespaced(context.client.clone(), &object.namespace().unwrap_or_default());
    Ok(api.get_opt(name).await.map_err(|error| Halt::kubernetes("read the Cluster", &error))?.map(Arc::new))
}
