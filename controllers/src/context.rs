//! What every pass shares.

use std::sync::Arc;
use std::time::Duration;

use capo_api::capi::{self, Cluster, Machine};
use capo_api::{
    OpenStackCluster, OpenStackClusterIdentity, OpenStackMachine, OpenStackMachineTemplate, OpenStackServer,
};
use capo_cloud::Clouds;
use k8s_openapi::api::core::v1::Namespace;
use kube::core::PartialObjectMeta;
use kube::runtime::events::Recorder;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::{Client, Resource, ResourceExt};

use crate::manager::Metrics;
use crate::reconcile::Memories;
use crate::secrets::Secrets;

/// Queues one object for another pass.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Context {
    pub client: Client,
    pub clouds: Clouds,
    pub secrets: Secrets,
    pub stores: Stores,
    pub memories: Memories,
    pub recorder: Recorder,
    pub metrics: Metrics,
    pub sync_period: Duration,
    pub watch_filter: Option<String>,
    /// The CAs for a Secret that has no `cacert` key. Empty means the system's.
    pub ca_certs: Vec<u8>,
}

/// The watched objects, as last heard of.
pub struct Stores {
    pub clusters: Store<Cluster>,
    pub machines: Store<Machine>,
    pub openstack_clusters: Store<OpenStackCluster>,
    pub openstack_machines: Store<OpenStackMachine>,
    pub templates: Store<OpenStackMachineTemplate>,
    pub servers: Store<OpenStackServer>,
    pub identities: Store<OpenStackClusterIdentity>,
    pub namespaces: Store<PartialObjectMeta<Namespace>>,
}

/// The object called `name` in the namespace of `beside`.
pub fn neighbour<K>(store: &Store<K>, beside: &impl Resource, name: &str) -> Option<Arc<K>>
where
    K: Resource<DynamicType = ()> + Clone,
{
    store.get(&ObjectRef::new(name).within(beside.meta().namespace.as_deref()?))
}

/// The objects that are labelled as part of `cluster`, in the namespace of `beside`, by name.
pub fn members<K>(store: &Store<K>, beside: &impl Resource, cluster: &str) -> Vec<Arc<K>>
where
    K: Resource<DynamicType = ()> + Clone,
{
    let mut found = store.state_filter(|object| {
        capi::label(object.meta(), capi::CLUSTER_NAME_LABEL) == Some(cluster)
            && object.meta().namespace == beside.meta().namespace
    });
    found.sort_by_cached_key(|object| object.name_any());
    found
}

impl Stores {
    pub fn openstack_cluster(&self, cluster: &Cluster) -> Option<Arc<OpenStackCluster>> {
        neighbour(&self.openstack_clusters, cluster, cluster.spec.infrastructure_ref.to("OpenStackCluster")?)
    }

    pub fn openstack_machine(&self, machine: &Machine) -> Option<Arc<OpenStackMachine>> {
        neighbour(&self.openstack_machines, machine, machine.spec.infrastructure_ref.to("OpenStackMachine")?)
    }

    pub fn owner_machine(&self, object: &OpenStackMachine) -> Option<Arc<Machine>> {
        neighbour(&self.machines, object, capi::owner(object.meta(), "Machine")?)
    }
}
