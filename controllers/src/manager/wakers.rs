//! Which change wakes whom. Our own status and record wake nobody, or a failing pass would never rest.

use std::sync::Arc;

use capo_api::annotation::{OWNER_ID, RECORD, REPAIRS};
use capo_api::capi::{self, Cluster, Machine, MachineDeployment};
use capo_api::cluster_status::ClusterStatus;
use capo_api::condition::Truth;
use capo_api::ipam::{IPAddress, IPAddressClaim, Pool};
use capo_api::{
    GROUP, OpenStackBlueprint, OpenStackCluster, OpenStackClusterIdentity, OpenStackFloatingIPPool, OpenStackIPPool,
    OpenStackMachine, OpenStackMachineTemplate, OpenStackRegion, OpenStackRemediation, OpenStackServer,
};
use k8s_openapi::api::core::v1::Namespace;
use kube::core::PartialObjectMeta;
use kube::runtime::reflector::Store;
use kube::{Resource, ResourceExt};

use super::queue::Waker;
use crate::cluster::health;
use crate::context::Context;
use crate::reconcile::{Kind, Status};
use crate::store::{members, neighbour};

#[derive(Clone)]
pub struct Wakers {
    pub context: Arc<Context>,
    pub clusters: Waker<OpenStackCluster>,
    pub machines: Waker<OpenStackMachine>,
    pub templates: Waker<OpenStackMachineTemplate>,
    pub servers: Waker<OpenStackServer>,
    pub regions: Waker<OpenStackRegion>,
    pub blueprints: Waker<OpenStackBlueprint>,
    pub remediations: Waker<OpenStackRemediation>,
    pub ip_pools: Waker<OpenStackIPPool>,
    pub floating_pools: Waker<OpenStackFloatingIPPool>,
}

/// Whether the object came, went, or changed in what `view` shows.
fn differs<'a, K, V: PartialEq>(before: Option<&'a K>, after: Option<&'a K>, view: impl Fn(&'a K) -> V) -> bool {
    before.map(&view) != after.map(&view)
}

fn wake_where<K: Kind>(waker: &Waker<K>, store: &Store<K>, wanted: impl Fn(&K) -> bool) {
    store.state_filter(wanted).iter().for_each(|object| waker.wake(object));
}

fn wake_named<K: Kind>(waker: &Waker<K>, store: &Store<K>, beside: &impl Resource, name: Option<&str>) {
    name.and_then(|name| neighbour(store, beside, name)).inspect(|object| waker.wake(object));
}

impl Wakers {
    pub fn on<K>(&self, handle: fn(&Self, Option<&K>, Option<&K>)) -> impl Fn(Option<&K>, Option<&K>) + use<K> {
        let wakers = self.clone();
        move |before, after| handle(&wakers, before, after)
    }

    pub fn cluster(&self, before: Option<&Cluster>, after: Option<&Cluster>) {
        self.wake_blueprint(before, after, |it| it.metadata.name.as_deref());
        let is_news = differs(before, after, |it| (it.control_plane_size(), capi::annotation(&it.metadata, REPAIRS)));
        if let Some(cluster) = after.filter(|_| is_news) {
            self.wake_cluster(cluster, &cluster.name_any(), true);
        }
        let changed = differs(before, after, |it| {
            (
                &it.spec,
                it.status.as_ref().map(|status| &status.initialization),
                it.metadata.deletion_timestamp.is_some(),
            )
        });
        if let Some(cluster) = after.or(before).filter(|_| changed) {
            self.context.stores.openstack_cluster(cluster).inspect(|object| self.clusters.wake(object));
            self.wake_machines(cluster, &cluster.name_any());
            let is_its = |namespace: Option<String>, name: Option<&str>| {
                namespace == cluster.namespace() && name == cluster.metadata.name.as_deref()
            };
            wake_where(&self.templates, &self.context.stores.templates, |it| is_its(it.namespace(), it.cluster_name()));
            wake_where(&self.servers, &self.context.stores.servers, |it| is_its(it.namespace(), it.cluster_name()));
            wake_where(&self.remediations, &self.context.stores.remediations, |it| {
                is_its(it.namespace(), it.cluster_name())
            });
            // Its claims wait while it is paused or missing.
            self.wake_pools(cluster);
        }
    }

    pub fn machine(&self, before: Option<&Machine>, after: Option<&Machine>) {
        let has_failed = |it: &Machine| it.verdict(capi::HEALTH_CHECK_SUCCEEDED) == Some(Truth::False);
        if let Some(machine) =
            after.or(before).filter(|_| before.is_some_and(has_failed) != after.is_some_and(has_failed))
        {
            self.wake_cluster(machine, &machine.spec.cluster_name, true);
        }
        if let Some(machine) = after.filter(|_| differs(before, after, |it| it.labels())) {
            wake_named(
                &self.remediations,
                &self.context.stores.remediations,
                machine,
                machine.metadata.name.as_deref(),
            );
        }
        if differs(before, after, Machine::lacks_cni) {
            self.wake_blueprint(before, after, |it| Some(&it.spec.cluster_name));
        }
        let changed = differs(before, after, |it| {
            (&it.spec, it.has_joined(), it.is_control_plane(), it.metadata.deletion_timestamp.is_some())
        });
        if let Some(machine) = after.or(before).filter(|_| changed) {
            self.wake_blueprint(before, after, |it| Some(&it.spec.cluster_name));
            self.context.stores.openstack_machine(machine).inspect(|object| self.machines.wake(object));
            // The cluster keeps its floating IP on a control-plane machine, and outlives all machines.
            let always = machine.is_control_plane() || self.lacks_server_group(machine);
            self.wake_cluster(machine, &machine.spec.cluster_name, always);
        }
    }

    pub fn openstack_cluster(&self, before: Option<&OpenStackCluster>, after: Option<&OpenStackCluster>) {
        self.own(&self.clusters, before, after);
        self.wake_blueprint(before, after, Kind::cluster_name);
        self.protect_if(differs(before, after, |it| &it.spec.identity_ref));
        if let Some(object) = after.or(before).filter(|_| differs(before, after, |it| &it.metadata.deletion_timestamp))
            && let Some(region) = object.spec.region()
        {
            let is_going = |it: &OpenStackRegion| it.name_any() == region && it.metadata.deletion_timestamp.is_some();
            wake_where(&self.regions, &self.context.stores.regions, is_going);
            self.wake_pools(object);
        }
        let facts = |status: &ClusterStatus| ClusterStatus { conditions: Vec::new(), health: None, ..status.clone() };
        let changed =
            differs(before, after, |it| (&it.spec, it.status.as_ref().map(facts), it.is_externally_managed()));
        if let Some((object, cluster)) =
            after.or(before).filter(|_| changed).and_then(|it| Some((it, it.cluster_name()?)))
        {
            self.wake_machines(object, cluster);
        }
    }

    pub fn openstack_machine(&self, before: Option<&OpenStackMachine>, after: Option<&OpenStackMachine>) {
        self.own(&self.machines, before, after);
        self.wake_blueprint(before, after, Kind::cluster_name);
        self.protect_if(differs(before, after, |it| &it.spec.identity_ref));
        if before.and_then(health::trouble) != after.and_then(health::trouble) {
            self.wake_cluster_of(after.or(before));
        }
        let changed = differs(before, after, |it| {
            let state = it.status.as_ref().map(|status| &status.instance_state);
            (&it.spec.provider_id, state, &it.metadata.owner_references, it.cluster_name())
        });
        if let Some((object, cluster)) =
            after.or(before).filter(|_| changed).and_then(|it| Some((it, it.cluster_name()?)))
        {
            let machine = self.context.stores.owner_machine(object);
            let left_group = after.is_none() && object.spec.managed_server_group.is_some();
            let always = left_group || machine.is_some_and(|it| it.is_control_plane() || self.lacks_server_group(&it));
            self.wake_cluster(object, cluster, always);
        }
    }

    /// Whether the machine asks for a server group that its cluster does not report.
    fn lacks_server_group(&self, machine: &Machine) -> bool {
        let stores = &self.context.stores;
        let Some(wanted) = stores.openstack_machine(machine).and_then(|it| it.spec.managed_server_group.clone()) else {
            return false;
        };
        let cluster = neighbour(&stores.clusters, machine, &machine.spec.cluster_name);
        let cluster = cluster.and_then(|cluster| stores.openstack_cluster(&cluster));
        cluster.is_some_and(|it| {
            it.status.as_ref().and_then(|it| it.server_group(&machine.pool(), wanted.policy)).is_none()
        })
    }

    pub fn deployment(&self, before: Option<&MachineDeployment>, after: Option<&MachineDeployment>) {
        self.wake_blueprint(before, after, |it| Some(&it.spec.cluster_name));
        // Its server group goes with it.
        if let (Some(deployment), None) = (before, after) {
            self.wake_cluster(deployment, &deployment.spec.cluster_name, true);
        }
    }

    pub fn claim(&self, before: Option<&IPAddressClaim>, after: Option<&IPAddressClaim>) {
        if let Some(claim) = after.or(before) {
            self.wake_pool(claim, &claim.spec.pool_ref);
            let (stores, owner) = (&self.context.stores, |kind| capi::owner_in(&claim.metadata, GROUP, kind));
            wake_named(&self.machines, &stores.openstack_machines, claim, owner("OpenStackMachine"));
            wake_named(&self.servers, &stores.servers, claim, owner("OpenStackServer"));
            wake_named(&self.clusters, &stores.openstack_clusters, claim, owner("OpenStackCluster"));
        }
    }

    pub fn address(&self, before: Option<&IPAddress>, after: Option<&IPAddress>) {
        if let Some(address) = after.or(before) {
            self.wake_pool(address, &address.spec.pool_ref);
            self.claim(None, neighbour(&self.context.stores.claims, address, &address.spec.claim_ref.name).as_deref());
        }
    }

    pub fn blueprint(&self, before: Option<&OpenStackBlueprint>, after: Option<&OpenStackBlueprint>) {
        self.own(&self.blueprints, before, after);
        self.protect_if(differs(before, after, |it| &it.spec.infrastructure.identity_ref));
    }

    /// A blueprint reports on all parts of its cluster.
    fn wake_blueprint<K: Resource>(&self, before: Option<&K>, after: Option<&K>, cluster: impl Fn(&K) -> Option<&str>) {
        if let Some(object) = after.or(before) {
            wake_named(&self.blueprints, &self.context.stores.blueprints, object, cluster(object));
        }
    }

    pub fn remediation(&self, before: Option<&OpenStackRemediation>, after: Option<&OpenStackRemediation>) {
        self.own(&self.remediations, before, after);
        if before.is_some() != after.is_some() {
            self.wake_cluster_of(after.or(before));
        }
    }

    /// For its summary of the machines' health.
    fn wake_cluster_of(&self, object: Option<&impl Kind>) {
        if let Some((object, cluster)) = object.and_then(|it| Some((it, it.cluster_name()?))) {
            self.wake_cluster(object, cluster, true);
        }
    }

    pub fn ip_pool(&self, before: Option<&OpenStackIPPool>, after: Option<&OpenStackIPPool>) {
        self.own(&self.ip_pools, before, after);
    }

    pub fn floating_pool(&self, before: Option<&OpenStackFloatingIPPool>, after: Option<&OpenStackFloatingIPPool>) {
        self.own(&self.floating_pools, before, after);
        self.protect_if(differs(before, after, |it| &it.spec.identity_ref));
    }

    pub fn region(&self, before: Option<&OpenStackRegion>, after: Option<&OpenStackRegion>) {
        self.own(&self.regions, before, after);
        if differs(before, after, |it| &it.spec) {
            self.context.protection.review();
            self.wake_all(None);
        }
    }

    fn protect_if(&self, changed: bool) {
        if changed {
            self.context.protection.review();
        }
    }

    fn wake_pool(&self, beside: &impl Resource, pool: &Pool) {
        let stores = &self.context.stores;
        wake_named(&self.ip_pools, &stores.ip_pools, beside, pool.to("OpenStackIPPool"));
        wake_named(&self.floating_pools, &stores.floating_pools, beside, pool.to("OpenStackFloatingIPPool"));
    }

    fn wake_pools(&self, beside: &impl Resource) {
        let (stores, namespace) = (&self.context.stores, &beside.meta().namespace);
        wake_where(&self.ip_pools, &stores.ip_pools, |it| it.metadata.namespace == *namespace);
        wake_where(&self.floating_pools, &stores.floating_pools, |it| it.metadata.namespace == *namespace);
    }

    pub fn template(&self, before: Option<&OpenStackMachineTemplate>, after: Option<&OpenStackMachineTemplate>) {
        self.own(&self.templates, before, after);
        if let Some(template) = after.filter(|after| before.is_some_and(|before| before.spec != after.spec)) {
            wake_where(&self.machines, &self.context.stores.openstack_machines, |it| {
                it.namespace() == template.namespace()
                    && capi::annotation(&it.metadata, capi::CLONED_FROM_ANNOTATION) == template.metadata.name.as_deref()
            });
        }
    }

    pub fn server(&self, before: Option<&OpenStackServer>, after: Option<&OpenStackServer>) {
        self.own(&self.servers, before, after);
        self.protect_if(differs(before, after, |it| &it.spec.identity_ref));
        // One of CAPO's can turn up after its owner, as in a move or a restore.
        if let Some(server) = after.filter(|after| before.is_none() && after.is_delegate()) {
            neighbour(&self.context.stores.openstack_machines, server, &server.name_any())
                .inspect(|it| self.machines.wake(it));
            server.cluster_name().inspect(|cluster| self.wake_cluster(server, cluster, true));
        }
    }

    pub fn identity(&self, before: Option<&OpenStackClusterIdentity>, after: Option<&OpenStackClusterIdentity>) {
        if differs(before, after, |it| &it.spec) {
            self.context.protection.review();
            self.wake_all(None);
        }
    }

    pub fn namespace(
        &self,
        before: Option<&PartialObjectMeta<Namespace>>,
        after: Option<&PartialObjectMeta<Namespace>>,
    ) {
        let selected = !self.context.stores.identities.is_empty() || !self.context.stores.regions.is_empty();
        if let Some(namespace) = after.filter(|_| differs(before, after, |it| it.labels()) && selected) {
            self.wake_all(Some(namespace.name_any()));
        }
    }

    /// For a change in who may use which identity. A pass that finds nothing to do costs nothing.
    fn wake_all(&self, namespace: Option<String>) {
        let (stores, within) =
            (&self.context.stores, |other: Option<String>| namespace.is_none() || other == namespace);
        wake_where(&self.clusters, &stores.openstack_clusters, |it| within(it.namespace()));
        wake_where(&self.machines, &stores.openstack_machines, |it| within(it.namespace()));
        wake_where(&self.templates, &stores.templates, |it| within(it.namespace()));
        wake_where(&self.servers, &stores.servers, |it| within(it.namespace()));
        wake_where(&self.floating_pools, &stores.floating_pools, |it| within(it.namespace()));
        wake_where(&self.blueprints, &stores.blueprints, |it| within(it.namespace()));
    }

    fn own<K: Kind>(&self, waker: &Waker<K>, before: Option<&K>, after: Option<&K>) {
        if let Some(uid) = before.and_then(K::uid).filter(|uid| after.and_then(K::uid).as_ref() != Some(uid)) {
            self.context.memories.forget(&uid);
        }
        let changed = differs(before, after, |it| {
            let annotations: Vec<_> =
                it.annotations().iter().filter(|(key, _)| ![OWNER_ID, RECORD].contains(&key.as_str())).collect();
            let meta = it.meta();
            (&meta.uid, meta.generation, &meta.labels, &meta.owner_references, &meta.finalizers, annotations)
        });
        let has_status =
            |object: &K| object.current_status().cloned().is_some_and(|mut status| !status.conditions().is_empty());
        if let Some(object) = after.filter(|after| changed || (before.is_some_and(has_status) && !has_status(after))) {
            waker.wake(object);
        }
    }

    fn wake_machines(&self, beside: &impl Resource, cluster: &str) {
        members(&self.context.stores.openstack_machines, beside, cluster)
            .iter()
            .for_each(|object| self.machines.wake(object));
    }

    /// Wakes the cluster if `always`, or if it is being deleted.
    fn wake_cluster(&self, beside: &impl Resource, cluster: &str, always: bool) {
        let stores = &self.context.stores;
        let object =
            neighbour(&stores.clusters, beside, cluster).and_then(|cluster| stores.openstack_cluster(&cluster));
        let object = object.or_else(|| neighbour(&stores.openstack_clusters, beside, cluster));
        object
            .filter(|object| always || object.metadata.deletion_timestamp.is_some())
            .inspect(|object| self.clusters.wake(object));
    }
}
