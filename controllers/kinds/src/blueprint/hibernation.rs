//! Takes a cluster's workers away and shelves its control plane, and the way back.

use std::collections::BTreeMap;
use std::time::Duration;

use capo_api::annotation::{HIBERNATION, SHELVE};
use capo_api::blueprint::CONTROL_PLANE;
use capo_api::blueprint::status::HibernationPhase::{
    self, Hibernated, RemovingWorkers, RestoringWorkers, Shelving, Unshelving,
};
use capo_api::blueprint::status::{BlueprintStatus, PoolStatus};
use capo_api::capi::{self, Machine, SKIP_REMEDIATION_ANNOTATION};
use capo_api::condition::{self, READY, Reason, Truth};
use capo_api::finding::Finding;
use capo_api::kind::Kind;
use capo_cloud::nova::is_shelved;
use capo_render::blueprint::Rendered;
use capo_runtime::generated::Key;
use capo_runtime::workflow::{OwnAnnotation, Workflow};
use capo_runtime::{EventType, NotReady, Step, objects};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Namespace;
use kube::Api;
use serde::{Deserialize, Serialize};

use super::scope::BlueprintScope;
use crate::shared::identity::NamespaceMeta;
use crate::shared::workload;

/// With no Node left to go to, a Pod with a disruption budget would hold its drain for ever.
const DRAIN_SECONDS: i64 = 120;
/// Until the machines have told of a shelving that was just asked for.
const LEAST_WAKING: Duration = Duration::from_secs(15);
const LOOK_AGAIN: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
struct State {
    phase: HibernationPhase,
    since: Timestamp,
    /// The sizes that the autoscaler had given, by MachineDeployment.
    replicas: BTreeMap<String, i32>,
}

pub struct Hibernation<'a> {
    scope: &'a BlueprintScope<'a>,
    work: Workflow<'a, Option<State>, OwnAnnotation<'a>>,
}

impl<'a> Hibernation<'a> {
    pub fn open(scope: &'a BlueprintScope<'a>) -> Self {
        let place = OwnAnnotation { meta: &scope.object.metadata, key: HIBERNATION };
        Self { scope, work: Workflow::open_or_restart(scope.reconcile, place) }
    }

    /// Where the state is lost, the OpenStackCluster still shows that servers may be shelved.
    pub fn phase(&self) -> Option<HibernationPhase> {
        let asked = self.scope.live.infrastructure.as_ref().and_then(|it| capi::annotation(&it.metadata, SHELVE));
        self.work.state().as_ref().map(|state| state.phase).or(asked.map(|_| Shelving))
    }

    pub fn is_wanted(&self) -> Step<bool> {
        let Some(spec) = &self.scope.object.spec.hibernation else { return Ok(false) };
        let positions = spec.positions(self.scope.reconcile.now())?;
        self.work.requeue_at(positions.iter().map(|position| position.until));
        Ok(spec.enabled.unwrap_or(positions.iter().any(|position| position.is_open)))
    }

    /// The autoscaled MachineDeployments, with their bounds.
    fn scaled(&self) -> impl Iterator<Item = (String, (i32, i32))> {
        let shares = self.scope.object.spec.workers.iter().flat_map(|group| group.shares(&self.scope.name));
        shares.filter_map(|share| Some((share.name, share.bounds?)))
    }

    fn size(&self, deployment: &str) -> Option<i32> {
        self.scope.live.deployment(deployment)?.spec.replicas
    }

    /// What each of those gets back.
    fn restored(&self) -> impl Iterator<Item = (String, i32)> {
        self.scaled().map(|(name, (min, max))| {
            let before = self.work.state().as_ref().and_then(|state| state.replicas.get(&name));
            (name, before.map_or(min, |count| min.max(*count).min(max)))
        })
    }

    /// Takes the next step, if it is time. Done when the cluster is awake and is to stay so, or hibernates as asked.
    pub async fn proceed(&mut self, status: &mut BlueprintStatus) -> Step {
        let next = self.next(status).await;
        if let Some(phase) = next.clone().ok().filter(|phase| *phase != self.work.state().as_ref().map(|it| it.phase)) {
            let sizes = || self.scaled().filter_map(|(name, _)| self.size(&name).map(|size| (name, size))).collect();
            let replicas = self.work.state().clone().map_or_else(sizes, |state| state.replicas);
            let since = self.scope.reconcile.now();
            self.work.advance(phase.map(|phase| State { phase, since, replicas }), ()).await?;
            let note =
                phase.map_or("the cluster is awake".into(), |phase| format!("the cluster is at the step {phase:?}"));
            self.scope.reconcile.event(EventType::Normal, "Hibernation".into(), note);
        }
        status.hibernation = self.phase();
        let has_workers = self.phase().is_none_or(|phase| phase == RestoringWorkers);
        status.pools.iter_mut().skip(1).filter(|_| !has_workers).for_each(|pool| pool.desired_replicas = 0);
        match next? {
            None | Some(Hibernated) => Ok(()),
            Some(phase) => Err(waiting(&format!("the step {phase:?} begins"))),
        }
    }

    /// The phase to be in, or why the present one goes on.
    async fn next(&self, status: &BlueprintStatus) -> Step<Option<HibernationPhase>> {
        let live = &self.scope.live;
        let control_plane = |holds: &dyn Fn(&Machine) -> bool| live.machines_of(CONTROL_PLANE).all(|it| holds(it));
        let is_steady = status.pool(CONTROL_PLANE).is_some_and(PoolStatus::is_settled)
            && live.control_plane_version().is_some()
            && control_plane(&|it| it.has_joined() && it.metadata.deletion_timestamp.is_none());
        let require =
            |holds: bool, what: &str| if holds { Ok(()) } else { Err(waiting(&format!("waiting for {what}"))) };
        Ok(Some(match (self.phase(), self.is_wanted()?) {
            (None, false) => return Ok(None),
            (None, true) => {
                require(is_steady, "a healthy control plane, before it hibernates")?;
                self.require_other_manager().await?;
                RemovingWorkers
            }
            (Some(RestoringWorkers), true) => RemovingWorkers,
            (Some(RemovingWorkers), true) => {
                let is_empty = live.deployments.iter().all(|it| it.spec.replicas == Some(0));
                require(is_empty && live.machines.iter().all(|it| it.is_control_plane()), "the workers to go")?;
                let is_spared = |it: &Machine| capi::annotation(&it.metadata, SKIP_REMEDIATION_ANNOTATION).is_some();
                require(
                    is_steady && control_plane(&is_spared),
                    "a healthy control plane that no health check replaces",
                )?;
                Shelving
            }
            (Some(Shelving), true) => {
                let state = |it: &Machine| live.server_of(it)?.status.as_ref()?.instance_state.clone();
                require(control_plane(&|it| state(it).is_some_and(|it| is_shelved(&it))), "the servers to be shelved")?;
                Hibernated
            }
            (Some(Hibernated), true) => Hibernated,
            (Some(Unshelving), true) => Shelving,
            (Some(Shelving | Hibernated), false) => Unshelving,
            (Some(Unshelving), false) => {
                let since = self.work.state().as_ref().map(|it| self.scope.reconcile.now().duration_since(it.since));
                let runs = |it: &Machine| {
                    live.server_of(it)
                        .and_then(|it| condition::get(it.conditions(), READY))
                        .is_some_and(|it| it.status == Truth::True)
                };
                require(
                    since.is_some_and(|it| it.unsigned_abs() >= LEAST_WAKING) && control_plane(&runs),
                    "the servers to run",
                )?;
                require(is_steady && self.system_namespace().await.is_ok(), "the control plane to be healthy")?;
                RestoringWorkers
            }
            (Some(RemovingWorkers), false) => RestoringWorkers,
            (Some(RestoringWorkers), false) => {
                require(
                    self.restored().all(|(name, size)| self.size(&name).is_none_or(|now| now >= size)),
                    "the groups' sizes",
                )?;
                return Ok(None);
            }
        }))
    }

    /// The UID of the cluster's `kube-system`.
    async fn system_namespace(&self) -> Step<Option<String>> {
        let client = workload::client(self.scope.reconcile, &self.scope.name).await?;
        let namespace = objects::get(&Api::<Namespace>::all(client), "kube-system").await.map_err(workload::locate)?;
        Ok(namespace.and_then(|it| it.metadata.uid))
    }

    async fn require_other_manager(&self) -> Step {
        let ours = self.scope.reconcile.context.stores.get::<NamespaceMeta>("", "kube-system");
        if self.system_namespace().await?.is_some_and(|uid| ours.is_some_and(|it| it.metadata.uid == Some(uid))) {
            let problem = "this cluster manages itself, so nothing would be left to wake it";
            return Err(NotReady::needs_user(Reason::InvalidSpec, Finding::error("spec.hibernation", problem)));
        }
        Ok(())
    }

    /// None of these edits rolls a machine.
    pub fn adjust(&self, rendered: &mut Rendered) {
        let Some(phase) = self.phase() else { return };
        rendered.pools[0].owners[0]["spec"]["machineTemplate"]["metadata"]["annotations"]
            [SKIP_REMEDIATION_ANNOTATION] = "".into();
        rendered
            .addons
            .iter_mut()
            .filter(|it| it["kind"] == "Deployment")
            .for_each(|it| it["spec"]["replicas"] = 0.into());
        if matches!(phase, Shelving | Hibernated | Unshelving) {
            rendered.infrastructure["metadata"]["annotations"][SHELVE] = (phase != Unshelving).to_string().into();
        }
        let restored: BTreeMap<String, i32> = self.restored().collect();
        for deployment in rendered.deployments_mut() {
            if phase == RestoringWorkers {
                if let Some(size) = restored.get(&Key::of(deployment).name) {
                    deployment["spec"]["replicas"] = (*size).into();
                }
                continue;
            }
            deployment["spec"]["replicas"] = 0.into();
            for field in ["nodeDrainTimeoutSeconds", "nodeVolumeDetachTimeoutSeconds"] {
                let limit = &mut deployment["spec"]["template"]["spec"]["deletion"][field];
                *limit = limit.as_i64().filter(|own| *own > 0).unwrap_or(DRAIN_SECONDS).into();
            }
        }
    }
}

fn waiting(message: &str) -> NotReady {
    NotReady::waiting_for(LOOK_AGAIN, Reason::Hibernating, message)
}
