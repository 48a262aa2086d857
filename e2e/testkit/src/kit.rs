//! A manager and its world, which a test drives step by step.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use capo_cloud::{Clouds, Settings};
use capo_runtime::{Context, Controllers, RunOptions};
use futures::future::LocalBoxFuture;
use prometheus::Registry;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::api_server::Key;
use crate::cluster_api;
use crate::json::{items, text, with};
use crate::world::{Call, Fault, Snapshot, State, World};

/// Longer than any backoff, and than a poll of the cloud.
const QUIET: Duration = Duration::from_secs(80);
const PATIENCE: Duration = Duration::from_secs(7200);
/// As the period of the resync and of the fallback requeue.
const NEVER: Duration = Duration::from_secs(30 * 86_400);

/// The kinds whose controllers run.
pub type Kinds = &'static [fn(&mut Controllers)];

pub struct Kit {
    manager: LocalBoxFuture<'static, ()>,
    world: World,
    registry: Registry,
    kinds: Kinds,
    runtime: Runtime,
}

impl Kit {
    /// Where the controllers find the cloud. No socket is opened.
    pub const ORIGIN: &str = "http://127.0.0.1";

    pub fn new(kinds: Kinds) -> Self {
        Self::resume(kinds, &Snapshot::default())
    }

    /// A new manager, in the world of `snapshot`.
    pub fn resume(kinds: Kinds, snapshot: &Snapshot) -> Self {
        // The jitter of retries.
        fastrand::seed(1);
        let runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let (entered, registry, mut controllers) = (runtime.enter(), Registry::new(), Controllers::new(kinds));
        let world = World::new(Snapshot { now: snapshot.now + Duration::from_secs(2), ..snapshot.copy() });
        controllers.register(&registry).unwrap();
        let settings = Settings { max_age: NEVER, network: Some(Arc::new(world.clone())), ..Settings::default() };
        let (clouds, clock) = (Clouds::new(settings, &registry).unwrap(), world.clone());
        let context = Context {
            clock: Arc::new(move || clock.now()),
            workload_client: Some(world.client(|it| &mut it.workload)),
            ..Context::new(world.client(|it| &mut it.management), clouds, controllers.stores.clone(), None)
        };
        let options = RunOptions { fallback_requeue: NEVER, ..RunOptions::default() };
        let manager =
            Box::pin(
                async move { controllers.run(context, options, &CancellationToken::new(), async {}).await.unwrap() },
            );
        drop(entered);
        Self { manager, world, registry, kinds, runtime }
    }

    fn state<T>(&self, access: impl FnOnce(&mut State) -> T) -> T {
        let _entered = self.runtime.enter();
        access(&mut self.world.lock())
    }

    /// Looks at the cloud and the clusters, or changes them behind the controllers' back.
    pub fn world<T>(&self, access: impl FnOnce(&mut Snapshot) -> T) -> T {
        self.state(|state| {
            let result = access(&mut state.current);
            cluster_api::play(&mut state.current.management, state.current.is_boot_stalled);
            result
        })
    }

    pub fn snapshot(&self) -> Snapshot {
        self.state(|state| state.current.copy())
    }

    /// Kills the manager, and starts another.
    pub fn restart(&mut self) {
        *self = Self::resume(self.kinds, &self.snapshot());
    }

    /// Creates each object, or merges it into the one that is there.
    pub fn apply(&self, objects: &[Value]) {
        self.world(|world| {
            for (object, key) in objects.iter().map(|object| (object.clone(), Key::of(object))) {
                match world.management.objects.contains_key(&key) {
                    true => world.management.patch(&key, object),
                    false => _ = world.management.put(&key, object),
                }
            }
        });
    }

    /// As `kubectl replace`, through the mutating webhook.
    pub fn replace(&self, manifest: &Value) {
        let (before, mut object) = (self.get(manifest), manifest.clone());
        capo_runtime::replace::keep_own_fields(&before, &mut object);
        self.world(|world| world.management.put(&Key::of(manifest), with(object, json!({"status": before["status"]}))));
    }

    /// As `kubectl delete --cascade=orphan`.
    pub fn delete_orphaning(&self, object: &Value) {
        let finalizers = [items(&self.get(object)["metadata"]["finalizers"]), &["orphan".into()]].concat();
        self.world(|world| {
            world.management.patch(&Key::of(object), json!({"metadata": {"finalizers": finalizers}}));
            world.management.delete(&Key::of(object));
        });
    }

    pub fn delete(&self, objects: &[Value]) {
        self.world(|world| objects.iter().for_each(|object| world.management.delete(&Key::of(object))));
    }

    /// The object as it is stored. Null if there is none.
    pub fn get(&self, object: &Value) -> Value {
        self.state(|state| {
            state.current.management.objects.get(&Key::of(object)).map(|it| Value::clone(it)).unwrap_or_default()
        })
    }

    /// The resources of one kind in all projects.
    pub fn resources(&self, plural: &str) -> Vec<Value> {
        self.state(|state| {
            state
                .current
                .cloud
                .projects
                .values()
                .flat_map(|it| it.model.all(plural))
                .filter(|it| it["is_preset"] != true)
                .cloned()
                .collect()
        })
    }

    /// How many there are of each kind, in the cloud and in the management cluster.
    pub fn counts(&self) -> BTreeMap<String, usize> {
        self.state(|state| {
            let mut counts = state.current.cloud.counts();
            state
                .current
                .management
                .objects
                .keys()
                .for_each(|key| *counts.entry(format!("Kubernetes {}", key.0)).or_default() += 1);
            counts
        })
    }

    /// The reason and the message of each object that is being deleted, or whose `Ready` is not True.
    pub fn complaints(&self) -> Vec<String> {
        let complaint = |(key, object): (&Key, &Arc<Value>)| {
            let conditions = items(&object["status"]["conditions"]);
            let open = conditions.iter().find(|it| text(&it["type"]).ends_with("Ready") && it["status"] != "True");
            let is_going = object["metadata"]["deletionTimestamp"].is_string();
            let open = open.or(is_going.then_some(&Value::Null))?;
            Some(format!("{} {}: {}: {}", key.0, key.2, text(&open["reason"]), text(&open["message"])))
        };
        self.state(|state| state.current.management.objects.iter().filter_map(complaint).collect())
    }

    /// `rule` sees every request from now on.
    pub fn set_rule(&self, rule: impl FnMut(&Call) -> Option<Fault> + Send + 'static) {
        self.state(|state| state.rule = Box::new(rule));
    }

    /// The writes of this manager, refused ones too.
    pub fn writes(&self) -> Vec<Call> {
        self.state(|state| state.calls.iter().filter(|call| call.is_write()).cloned().collect())
    }

    /// The notes of this manager's events that have `reason`.
    pub fn events(&self, reason: &str) -> Vec<String> {
        self.state(|state| {
            state.events.iter().filter(|it| it["reason"] == reason).map(|it| text(&it["note"]).into()).collect()
        })
    }

    pub fn event_count(&self) -> usize {
        self.state(|state| state.events.len())
    }

    /// How many reconciles this manager has finished.
    pub fn reconciles(&self) -> usize {
        let all = self.registry.gather();
        let series =
            all.iter().filter(|it| it.name() == "controller_runtime_reconcile_total").flat_map(|it| it.get_metric());
        series.map(|it| it.get_counter().get_value() as usize).sum()
    }

    /// The value of a gauge's first series.
    pub fn gauge(&self, name: &str) -> Option<f64> {
        Some(self.registry.gather().iter().find(|it| it.name() == name)?.get_metric().first()?.get_gauge().get_value())
    }

    fn now(&self) -> Instant {
        self.state(|_| Instant::now())
    }

    fn run_until(&mut self, end: Instant) {
        self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = &mut self.manager => panic!("the controllers stopped"),
                () = sleep_until(end) => {}
            }
        });
    }

    pub fn run_for(&mut self, time: Duration) {
        self.run_until(self.now() + time);
    }

    /// Runs until `holds`, and says how long that took on the kit's clock.
    #[track_caller]
    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) -> Duration {
        let began = self.now();
        while !holds(self) {
            let elapsed = self.now() - began;
            assert!(elapsed < PATIENCE, "gave up waiting: {:#?}", self.complaints());
            self.run_for(Duration::from_millis(100).max(elapsed / 50));
        }
        self.now() - began
    }

    /// Runs to a fixed point: the cloud is at rest, and the controllers have long written nothing.
    #[track_caller]
    pub fn settle(&mut self) {
        let began = self.now();
        loop {
            let (last, is_at_rest) =
                self.state(|state| (state.last_write.max(began), state.current.cloud.is_settled(state.current.now)));
            if is_at_rest && self.now() >= last + QUIET {
                return;
            }
            assert!(
                last - began < PATIENCE,
                "the writes do not end, such as {:?}: {:#?}",
                self.writes().pop(),
                self.complaints()
            );
            self.run_until((last + QUIET).max(self.now() + Duration::from_secs(1)));
        }
    }

    /// As [`Self::settle`]. Returns the world as each write left it.
    pub fn settle_in_steps(&mut self) -> Vec<Snapshot> {
        self.state(|state| state.snapshots = Some(Vec::new()));
        self.settle();
        self.state(|state| state.snapshots.take().unwrap())
    }
}
