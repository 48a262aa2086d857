//! The OpenStackRemediation controller.

mod decide;
mod peers;

use std::sync::LazyLock;
use std::time::Duration;

use capo_api::annotation::{OWNER_ID, REPAIR, REPAIRS, REQUESTED};
use capo_api::capi::{self, Cluster, Machine};
use capo_api::condition::{Reason, Truth};
use capo_api::finding::Finding;
use capo_api::remediation::{RemediationStatus, Remedy, Repair};
use capo_api::{OpenStackCluster, OpenStackMachine, OpenStackRemediation, machine, non_empty};
use capo_cloud::nova::{Server, server_action};
use capo_cloud::{Action, Cause, Instant, Verb};
use capo_resources::{Owned, Scope};
use capo_runtime::workflow::{Annotation, Workflow};
use capo_runtime::{
    Builder, Change, Claim, Controllers, Mark, NotReady, Reconcile, Reconciler, Record, Step, Stores, Waker, objects,
    waiting_for_owner,
};
use jiff::Timestamp;
use kube::ResourceExt;
use kube::runtime::events::EventType;
use prometheus::{IntCounterVec, Opts};
use serde_json::Value;

use self::decide::{Case, Decision, held};
use crate::shared::{identity, related};

/// Entries beyond this are dropped, those of machines that are gone first.
const HISTORY_LIMIT: usize = 100;
const REFUSAL_LIMIT: usize = 300;
/// Whether a repair may go ahead depends on many objects and on the clock.
const LOOK_AGAIN: Duration = Duration::from_secs(10);

static REPAIRS_TOTAL: LazyLock<Option<IntCounterVec>> = LazyLock::new(|| {
    IntCounterVec::new(Opts::new("capo_repairs_total", "Restarts and replacements of unhealthy machines."), &["action"])
        .ok()
});

pub fn setup(controllers: &mut Controllers) {
    // A series that starts at 1 shows no increase.
    for remedy in [Remedy::Start, Remedy::Reboot, Remedy::Replace] {
        count(remedy, 0);
    }
    let builder = controllers
        .add::<RemediationReconciler>()
        .with(identity::watches)
        .watches(related::wake_parts)
        .watches(on_machine);
    let builder = builder.reads::<OpenStackCluster>().reads::<OpenStackMachine>();
    REPAIRS_TOTAL.clone().into_iter().fold(builder, Builder::reports);
}

pub struct RemediationReconciler;

impl Reconciler for RemediationReconciler {
    type Object = OpenStackRemediation;

    /// A clone does not get its Machine's labels.
    fn watch_filter(object: &OpenStackRemediation, stores: &Stores) -> Option<String> {
        capi::label(&related::owner_machine(stores, object)?.metadata, capi::WATCH_FILTER_LABEL).map(String::from)
    }

    async fn apply(
        object: &OpenStackRemediation,
        reconcile: &Reconcile,
        cluster: Option<&Cluster>,
        status: &mut RemediationStatus,
    ) -> Step {
        reconcile.requeue_after(LOOK_AGAIN);
        let (cluster, machine) =
            cluster.zip(related::owner_machine(&reconcile.context.stores, object)).ok_or_else(waiting_for_owner)?;
        if machine.spec.cluster_name != cluster.name_any() {
            let message = Finding::error(
                "metadata.labels",
                format!("its Machine is in the cluster {}", machine.spec.cluster_name),
            );
            return Err(NotReady::needs_user(Reason::InvalidSpec, message));
        }
        let history = History::open(reconcile, Annotation::of(cluster, REPAIRS)).map_err(|error| {
            let message = format!("the Cluster's annotation {REPAIRS} cannot be read ({error}); remove it");
            NotReady::needs_user(Reason::InvalidSpec, message)
        })?;
        let mut job = Job { request: object, reconcile, cluster, machine: &machine, history };
        let step = job.run().await;
        status.history =
            job.history.state().iter().filter(|repair| repair.machine == machine.name_any()).cloned().collect();
        step
    }
}

/// For its `--watch-filter`.
fn on_machine(waker: &Waker<OpenStackRemediation>, change: &Change<'_, Machine>) {
    if change.after.is_some() && change.differs(|it| it.labels()) {
        waker.wake_named(change.object, change.object.metadata.name.as_deref());
    }
}

fn count(remedy: Remedy, repairs: u64) {
    REPAIRS_TOTAL.iter().for_each(|total| total.with_label_values(&[format!("{remedy:?}")]).inc_by(repairs));
}

/// A cluster's repairs, the oldest first. They are kept on the Cluster, which outlives requests and machines.
type History<'a> = Workflow<'a, Vec<Repair>, Annotation<Cluster>>;

struct Job<'a> {
    request: &'a OpenStackRemediation,
    reconcile: &'a Reconcile,
    cluster: &'a Cluster,
    machine: &'a Machine,
    history: History<'a>,
}

impl Job<'_> {
    async fn run(&mut self) -> Step {
        let (stores, now) = (&self.reconcile.context.stores, self.reconcile.now());
        if self.machine.metadata.deletion_timestamp.is_some() {
            return Err(NotReady::waiting(Reason::Replacing, "the Machine is being deleted"));
        }
        self.require_calm()?;
        let infrastructure =
            related::openstack_machine(stores, self.machine).ok_or_else(|| held("it has no OpenStackMachine"))?;
        if capi::is_paused(&infrastructure.metadata) {
            return Err(held("the OpenStackMachine is paused"));
        }
        let name = self.machine.name_any();
        let noted = capi::annotation(&self.request.metadata, REQUESTED).and_then(|text| text.parse().ok());
        let requested = noted.or(self.request.creation_timestamp().map(|time| time.0)).unwrap_or(now);
        let case = Case {
            spec: &self.request.spec,
            requested,
            last_restart: self.history.state().iter().rfind(|it| it.machine == name && it.action != Remedy::Replace),
            peers: peers::of(stores, self.machine, self.cluster, self.history.state(), &self.request.spec, now),
            is_unreachable: self.cluster.verdict(capo_api::capi::REMOTE_CONNECTION_PROBE) == Some(Truth::False),
            has_replacer: self.machine.owner_references().iter().any(|owner| owner.controller == Some(true)),
            now,
        };
        self.history.requeue_at(case.last_restart.and_then(|it| it.time.checked_add(case.spec.timeout()).ok()));
        case.require_turn()?;

        let identity = infrastructure.spec.identity_ref.clone();
        let identity = identity.or(related::openstack_cluster(stores, self.cluster).map(|it| it.identity()));
        let identity = identity.ok_or_else(|| held("it has no OpenStackCluster"))?;
        if infrastructure.spec.provider_id.is_some() && Record::of(&*infrastructure)?.location().project.is_none() {
            return Err(held("it is not yet known in which project its server is"));
        }
        let scope = identity::visit_owner(self.reconcile, &*infrastructure, &identity).await?;
        // A request that is held back costs the cloud nothing. Any action needs the cloud's word of this moment.
        case.decide(server(&scope, &infrastructure, self.reconcile.since()).await?.as_deref())?;
        let server = server(&scope, &infrastructure, Instant::now()).await?;
        let Decision { remedy, cause, call } = case.decide(server.as_deref())?;

        self.reconcile.annotate(REQUESTED, &requested.to_string()).await?;
        // Never before the request, whatever our clock says: that would make it an earlier request's.
        let repair = Repair { machine: name, action: remedy, time: seconds(now).max(requested), cause, refusal: None };
        // Stored first, under the Cluster's resource version, so that two requests cannot both take the last turn.
        if !self.history.state().iter().any(|it| it.machine == repair.machine && it.action == Remedy::Replace) {
            self.store(|history| history.push(repair.clone())).await?;
        }
        match server.zip(call) {
            Some((server, call)) => self.restart(&scope, &server, call, repair).await,
            None => self.replace(&repair).await,
        }
    }

    fn require_calm(&self) -> Step {
        let (cluster, machine) = (&self.cluster.metadata, &self.machine.metadata);
        let is_off = |meta| capi::annotation(meta, REPAIR) == Some("false");
        let holds = [
            (is_off(cluster) || is_off(machine), &*format!("the annotation {REPAIR} is false")),
            (capi::annotation(machine, capi::SKIP_REMEDIATION_ANNOTATION).is_some(), "the Machine skips remediation"),
            (capi::is_paused(machine), "the Machine is paused"),
            (cluster.deletion_timestamp.is_some(), "the cluster is being deleted"),
            (self.cluster.verdict("RollingOut") == Some(Truth::True), "the cluster is rolling out"),
        ];
        holds.iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, why)| Err(held(why)))
    }

    async fn store(&mut self, edit: impl FnOnce(&mut Vec<Repair>)) -> Step {
        let mut history = self.history.state().clone();
        edit(&mut history);
        if history.len() > HISTORY_LIMIT {
            let is_gone = |it: &Repair| {
                self.reconcile.context.stores.get::<Machine>(&self.reconcile.namespace, &it.machine).is_none()
            };
            history.remove(history[..HISTORY_LIMIT / 2].iter().position(is_gone).unwrap_or(0));
        }
        self.history.advance(history, ()).await
    }

    /// If this fails, the entry stands as a restart that did not help.
    async fn amend(&mut self, repair: &Repair, with: Option<Repair>) -> Step {
        let cluster = objects::get(&self.reconcile.api::<Cluster>(), &self.cluster.name_any()).await?;
        self.history =
            History::open_or_restart(self.reconcile, Annotation::of(&cluster.ok_or_else(waiting_for_owner)?, REPAIRS));
        self.store(|history| {
            history.retain(|other| other != repair);
            history.extend(with);
        })
        .await
    }

    async fn restart(&mut self, scope: &Scope<'_>, server: &Server, call: Value, repair: Repair) -> Step {
        let action = Action::new(Verb::Restart, Server::KIND, &server.name, server_action(&server.id, call));
        let sent = scope.attempt(&action).await?;
        scope.project.table::<Server>().invalidate(&server.id);
        match sent {
            Err(error) if matches!(error.cause, Cause::Unreachable | Cause::Throttled(_) | Cause::Unauthorized) => {
                self.amend(&repair, None).await?;
                return Err(NotReady::action(&action, &error));
            }
            Err(error) if !error.may_have_happened() => {
                let refusal = Some(error.to_string().chars().take(REFUSAL_LIMIT).collect());
                self.amend(&repair, Some(Repair { refusal, ..repair.clone() })).await?;
                return Err(NotReady::action(&action, &error));
            }
            _ => {}
        }
        count(repair.action, 1);
        Err(decide::waiting_for_health(&repair, &self.request.spec))
    }

    /// Its owner makes another. A KubeadmControlPlane takes the member out of etcd before the server goes.
    async fn replace(&self, repair: &Repair) -> Step {
        objects::delete(&self.reconcile.api::<Machine>(), &self.machine.metadata).await?;
        count(repair.action, 1);
        let note = format!("Machine {} is replaced: {}", repair.machine, repair.cause);
        self.reconcile.event(EventType::Warning, Reason::Replacing.to_string(), note.clone());
        Err(NotReady::waiting(Reason::Replacing, note))
    }
}

fn seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// The machine's own server, as listed at `since` or later. It fails if the cloud does not answer.
async fn server(scope: &Scope<'_>, object: &OpenStackMachine, since: Instant) -> Step<Option<std::sync::Arc<Server>>> {
    scope.select_since(since, |_: &Server| false).await?;
    let Some(id) = non_empty(&object.spec.provider_id).and_then(machine::server_id) else { return Ok(None) };
    let owner_id = capi::annotation(&object.metadata, OWNER_ID).unwrap_or_default();
    let mark = Mark::new(owner_id, "OpenStackMachine", &scope.reconcile.namespace, &object.name_any());
    Ok(scope.get::<Server>(id).await?.filter(|server| mark.claim(server.mark_field()) != Claim::Foreign))
}
