//! What every pass shares.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use capo_api::capi::{self, Cluster, Machine, MachineDeployment};
use capo_api::ipam::{IPAddress, IPAddressClaim};
use capo_api::{
    OpenStackBlueprint, OpenStackCluster, OpenStackClusterIdentity, OpenStackFloatingIPPool, OpenStackIPPool,
    OpenStackMachine, OpenStackMachineTemplate, OpenStackRegion, OpenStackRemediation, OpenStackServer,
};
use capo_cloud::{Clouds, Credentials};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::core::PartialObjectMeta;
use kube::runtime::events::Recorder;
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::{Client, Resource, ResourceExt};
use parking_lot::Mutex;

use crate::manager::Metrics;
use crate::protection::Protection;
use crate::reconcile::{Memories, Planned};
use crate::secrets::Secrets;

/// Queues one object for another pass.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

pub struct Context {
    pub client: Client,
    pub clouds: Clouds,
    pub secrets: Secrets,
    pub protection: Protection,
    pub turns: Turns,
    pub stores: Stores,
    pub memories: Memories,
    pub recorder: Recorder,
    pub metrics: Metrics,
    /// Set when a command runs the controllers' code. Nothing is then written to Kubernetes.
    pub detached: Option<Detached>,
    pub sync_period: Duration,
    pub watch_filter: Option<String>,
    /// The CAs for a Secret that has no `cacert` key. Empty means the system's.
    pub ca_certs: Vec<u8>,
}

/// What a command gives the passes, and collects from them.
pub struct Detached {
    /// Those among its manifests.
    pub config_maps: Vec<ConfigMap>,
    /// The user's own, for an object whose Secret is not at hand.
    pub credentials: Result<Credentials, String>,
    pub actions: Mutex<Vec<Planned>>,
    pub warnings: Mutex<Vec<String>>,
}

/// A lock for each thing that the passes of several objects must not work on at once.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<String, Weak<tokio::sync::Mutex<()>>>>);

impl Turns {
    pub fn of(&self, key: &str) -> Arc<tokio::sync::Mutex<()>> {
        let mut all = self.0.lock();
        all.retain(|_, turn| turn.strong_count() > 0);
        let turn = all.get(key).and_then(Weak::upgrade).unwrap_or_default();
        all.insert(key.into(), Arc::downgrade(&turn));
        turn
    }
}

macro_rules! stores {
    ($($name:ident: $kind:ty,)*) => {
        /// The watched objects, as last heard of.
        pub struct Stores {
            $(pub $name: Store<$kind>,)*
        }

        /// The watches' ends of the [`Stores`].
        #[derive(Default)]
        pub struct Writers {
            $(pub $name: Writer<$kind>,)*
        }

        impl Writers {
            pub fn stores(&self) -> Stores {
                Stores { $($name: self.$name.as_reader(),)* }
            }
        }
    };
}

stores! {
    clusters: Cluster,
    machines: Machine,
    deployments: MachineDeployment,
    claims: IPAddressClaim,
    addresses: IPAddress,
    openstack_clusters: OpenStackCluster,
    openstack_machines: OpenStackMachine,
    templates: OpenStackMachineTemplate,
    servers: OpenStackServer,
    blueprints: OpenStackBlueprint,
    remediations: OpenStackRemediation,
    ip_pools: OpenStackIPPool,
    floating_pools: OpenStackFloatingIPPool,
    identities: OpenStackClusterIdentity,
    regions: OpenStackRegion,
    namespaces: PartialObjectMeta<Namespace>,
}

pub fn named<K: Resource<DynamicType = ()> + Clone>(store: &Store<K>, namespace: &str, name: &str) -> Option<Arc<K>> {
    store.get(&ObjectRef::new(name).within(namespace))
}

/// The object called `name` in the namespace of `beside`.
pub fn neighbour<K>(store: &Store<K>, beside: &impl Resource, name: &str) -> Option<Arc<K>>
where
    K: Resource<DynamicType = ()> + Clone,
{
    named(store, beside.meta().namespace.as_deref()?, name)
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
