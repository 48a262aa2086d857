//! A blueprint's cluster as the watches show it.

use std::sync::Arc;

use capo_api::blueprint::status::{BlueprintStatus, PoolStatus};
use capo_api::blueprint::{CONTROL_PLANE, GROUP_LABEL};
use capo_api::capi::{self, Cluster, Machine, MachineDeployment, Replicas};
use capo_api::condition::{self, CLOUD_PROVIDER_READY, Condition, READY, Reason, Truth};
use capo_api::kind::namespace_of;
use capo_api::version::{self, Version};
use capo_api::{OpenStackBlueprint, OpenStackCluster, OpenStackMachine, non_empty};
use capo_render::blueprint::Pool;
use capo_runtime::{NotReady, Reconcile, Step};
use kube::ResourceExt;

use crate::shared::related;

pub struct Live<'a> {
    object: &'a OpenStackBlueprint,
    pub cluster: Option<&'a Cluster>,
    pub infrastructure: Option<Arc<OpenStackCluster>>,
    pub machines: Vec<Arc<Machine>>,
    pub servers: Vec<Arc<OpenStackMachine>>,
    pub deployments: Vec<Arc<MachineDeployment>>,
}

fn version_of(spec: &capi::MachineSpec) -> Option<Version> {
    version::parse(non_empty(&spec.version)?)
}

/// What a condition says, unless it is True.
pub fn complaint(conditions: &[Condition], kind: &str) -> Option<String> {
    let condition = condition::get(conditions, kind).filter(|condition| condition.status != Truth::True)?;
    Some(
        non_empty(&condition.message)
            .or(non_empty(&condition.reason))?
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
    )
}

impl<'a> Live<'a> {
    pub fn read(object: &'a OpenStackBlueprint, reconcile: &Reconcile, cluster: Option<&'a Cluster>) -> Self {
        let (stores, name) = (&reconcile.context.stores, object.name_any());
        Self {
            object,
            cluster,
            infrastructure: cluster.and_then(|cluster| related::openstack_cluster(stores, cluster)),
            machines: stores.in_cluster::<Machine>(namespace_of(object), &name),
            servers: stores.in_cluster::<OpenStackMachine>(namespace_of(object), &name),
            deployments: stores.in_cluster::<MachineDeployment>(namespace_of(object), &name),
        }
    }

    pub fn deployment(&self, name: &str) -> Option<&MachineDeployment> {
        self.deployments.iter().find(|it| it.metadata.name.as_deref() == Some(name)).map(Arc::as_ref)
    }

    pub fn machines_of(&self, pool: &str) -> impl Iterator<Item = &Arc<Machine>> {
        self.machines.iter().filter(move |it| {
            if pool == CONTROL_PLANE {
                it.is_control_plane()
            } else {
                capi::label(&it.metadata, GROUP_LABEL) == Some(pool)
            }
        })
    }

    /// An old machine goes only once its successor serves, so this rises when an upgrade is over.
    pub fn control_plane_version(&self) -> Option<Version> {
        self.machines_of(CONTROL_PLANE).filter_map(|machine| version_of(&machine.spec)).min()
    }

    pub fn oldest_worker_version(&self) -> Option<Version> {
        self.machines
            .iter()
            .filter(|machine| !machine.is_control_plane())
            .filter_map(|machine| version_of(&machine.spec))
            .min()
    }

    /// A pool that has to wait is left whole as it is, since its new image goes with its new version.
    pub fn require_turn(&self, pool: &Pool) -> Step {
        let (Some(running), Some(wanted)) = (self.control_plane_version(), pool.version().and_then(version::parse))
        else {
            return Ok(());
        };
        let cause = if pool.name != CONTROL_PLANE {
            version::is_older(&running, &wanted).then(|| format!("the control plane is still at v{running}"))
        } else if running == wanted {
            None
        } else {
            let behind = self.oldest_worker_version().and_then(|worker| version::bad_skew(&worker, &wanted));
            version::bad_step(&running, &wanted).or(behind.map(|cause| format!("a worker's {cause}")))
        };
        cause.map_or(Ok(()), |cause| {
            Err(NotReady::waiting(Reason::RollingOut, format!("{} waits to go to v{wanted}: {cause}", pool.name)))
        })
    }

    pub fn server_of(&self, machine: &Machine) -> Option<&OpenStackMachine> {
        self.servers
            .iter()
            .find(|it| it.metadata.name.as_ref() == Some(&machine.spec.infrastructure_ref.name))
            .map(Arc::as_ref)
    }

    /// Whether Cluster API's counts of the workers are for their present specs.
    pub fn has_read_deployments(&self) -> bool {
        let is_read = |it: &Arc<MachineDeployment>| {
            it.status.as_ref().is_some_and(|status| status.observed_generation == it.metadata.generation)
        };
        self.deployments.iter().all(is_read)
    }

    pub fn etcd_addresses(&self) -> Vec<String> {
        self.infrastructure.as_ref().and_then(|it| Some(it.status.as_ref()?.etcd_addresses())).unwrap_or_default()
    }

    pub fn certificates_expiry(&self) -> Option<jiff::Timestamp> {
        self.machines_of(CONTROL_PLANE).filter_map(|machine| machine.certificates_expiry()).min()
    }

    /// A pool's version stays as it was last reported, until it is applied.
    pub fn report(&self, status: &mut BlueprintStatus) {
        let spec = &self.object.spec;
        let counted = |name: &str, desired_replicas, all: &[&Replicas]| PoolStatus {
            name: name.into(),
            version: status.pool(name).and_then(|pool| pool.version.clone()),
            desired_replicas,
            replicas: all.iter().map(|it| it.replicas).sum(),
            ready_replicas: all.iter().map(|it| it.ready_replicas).sum(),
            up_to_date_replicas: all.iter().map(|it| it.up_to_date_replicas).sum(),
        };
        let control_plane = self.cluster.and_then(|cluster| Some(&cluster.status.as_ref()?.control_plane));
        let mut pools = vec![counted(CONTROL_PLANE, spec.control_plane_replicas(), control_plane.as_slice())];
        for group in &spec.workers {
            let (mut desired, mut all) = (0, Vec::new());
            for share in group.shares(&self.object.name_any()) {
                let live = self.deployment(&share.name);
                let scaled = live.and_then(|live| live.spec.replicas).filter(|_| share.bounds.is_some());
                desired += scaled.or(share.replicas).or(share.bounds.map(|(min, _)| min)).unwrap_or(0);
                all.extend(live.and_then(|live| live.status.as_ref()));
            }
            pools.push(counted(&group.name, desired, &all));
        }
        status.pools = pools;
        status.certificates_expire_at = self.certificates_expiry().map(|time| time.to_string());
        status.version = self.control_plane_version().map(|version| format!("v{version}"));
        status.endpoint = self
            .infrastructure
            .as_ref()
            .and_then(|it| Some(format!("{}:{}", it.spec.endpoint_host()?, it.spec.api_port())));
    }

    /// A new control-plane machine can only join one that works, so no rollout can mend this.
    pub fn require_control_plane(&self) -> Step {
        let Some(cluster) = self.cluster.filter(|it| it.control_plane_initialized()) else { return Ok(()) };
        let is_deleted = |machine: &Machine| {
            let ready = self.server_of(machine).and_then(|it| condition::get(&it.status.as_ref()?.conditions, READY));
            ready.is_some_and(|it| it.reason == Some(Reason::InstanceDeleted.to_string()))
        };
        let all: Vec<_> = self.machines_of(CONTROL_PLANE).collect();
        let lost = all.iter().filter(|it| is_deleted(it)).count();
        let running = all.iter().filter(|it| it.has_joined() && !is_deleted(it)).count();
        let is_unreachable = cluster.verdict(capo_api::capi::REMOTE_CONNECTION_PROBE) == Some(Truth::False);
        let state = if running == 0 && (lost > 0 || (is_unreachable && self.machines.iter().any(|it| it.has_joined())))
        {
            "no control-plane server is left".into()
        } else if lost > 0 && running <= lost && self.object.spec.has_stacked_etcd() {
            format!("{lost} of {} control-plane servers are gone, and etcd's quorum with them", lost + running)
        } else {
            return Ok(());
        };
        let advice = "a new Machine would have nothing to join. Delete no Machine and not the cluster: the workers still run \
                      and hold their data. Run `capo-rs restore` if it has backups, or else copy the data to a new cluster";
        Err(NotReady::needs_user(Reason::ControlPlaneLost, format!("{state}, so {advice}")))
    }

    /// What one of our own objects says is wrong, or is waiting for.
    pub fn trouble(&self) -> Option<String> {
        let infrastructure = self.infrastructure.as_ref().and_then(|it| it.status.as_ref());
        let of_cluster =
            |kind| Some(format!("the OpenStackCluster: {}", complaint(&infrastructure?.conditions, kind)?));
        let of_machine = |it: &Arc<OpenStackMachine>| {
            Some(format!("{}: {}", it.name_any(), complaint(&it.status.as_ref()?.conditions, READY)?))
        };
        of_cluster(READY)
            .or_else(|| self.servers.iter().find_map(of_machine))
            .or_else(|| of_cluster(CLOUD_PROVIDER_READY))
    }

    /// Done when the cluster is available and has the machines that the spec asks for.
    pub fn require_settled(&self, status: &BlueprintStatus) -> Step {
        let conditions =
            self.cluster.and_then(|cluster| cluster.status.as_ref()).map_or(&[][..], |status| &status.conditions);
        let is_available =
            condition::get(conditions, "Available").is_some_and(|condition| condition.status == Truth::True);
        let describe = |it: &PoolStatus| {
            format!(
                "{} has {} machines for {}, {} ready and {} up to date",
                it.name, it.replicas, it.desired_replicas, it.ready_replicas, it.up_to_date_replicas
            )
        };
        let mut open: Vec<String> = status.pools.iter().filter(|pool| !pool.is_settled()).map(describe).collect();
        open.extend(self.trouble());
        let at_version =
            |pool: &PoolStatus| self.machines_of(&pool.name).all(|machine| machine.spec.version == pool.version);
        if open.is_empty() && !(self.has_read_deployments() && status.pools.iter().all(at_version)) {
            open.push("waiting for Cluster API to take up the change".into());
        }
        if open.is_empty() && !is_available {
            open.push(format!(
                "the Cluster is not Available: {}",
                complaint(conditions, "Available").unwrap_or_default()
            ));
        }
        if open.is_empty() { Ok(()) } else { Err(NotReady::waiting(Reason::RollingOut, open.join("; "))) }
    }
}
