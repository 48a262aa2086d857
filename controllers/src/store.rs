//! The watched objects, as last heard of.

use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;
use std::sync::Arc;

use capo_api::capi::{self, Cluster, Machine, MachineDeployment};
use capo_api::ipam::{IPAddress, IPAddressClaim};
use capo_api::{
    OpenStackBlueprint, OpenStackCluster, OpenStackClusterIdentity, OpenStackFloatingIPPool, OpenStackIPPool,
    OpenStackMachine, OpenStackMachineTemplate, OpenStackRegion, OpenStackRemediation, OpenStackServer,
};
use k8s_openapi::api::core::v1::Namespace;
use kube::core::PartialObjectMeta;
use kube::runtime::reflector::{ObjectRef, Store, store};
use kube::runtime::watcher::Event;
use kube::{Resource, ResourceExt};
use parking_lot::RwLock;

use crate::objects::Stored;

/// The names of objects, by namespace and cluster.
type Index = Arc<RwLock<HashMap<(String, String), BTreeSet<String>>>>;

/// A store that also finds a cluster's objects, without a look at every other's.
pub struct Indexed<K: Stored + 'static> {
    store: Store<K>,
    index: Index,
}

impl<K: Stored> Deref for Indexed<K> {
    type Target = Store<K>;

    fn deref(&self) -> &Store<K> {
        &self.store
    }
}

pub struct Writer<K: Stored + 'static> {
    writer: store::Writer<K>,
    index: Index,
}

impl<K: Stored> Default for Writer<K> {
    fn default() -> Self {
        // Lists are applied object by object, which needs a store that counts as filled.
        let mut writer = store::Writer::default();
        writer.apply_watcher_event(&Event::Init);
        writer.apply_watcher_event(&Event::InitDone);
        Self { writer, index: Index::default() }
    }
}

fn cluster_key(object: &impl Resource) -> Option<(String, String)> {
    Some((object.namespace()?, capi::label(object.meta(), capi::CLUSTER_NAME_LABEL)?.into()))
}

impl<K: Stored> Writer<K> {
    pub fn reader(&self) -> Indexed<K> {
        Indexed { store: self.writer.as_reader(), index: self.index.clone() }
    }

    /// Takes `Apply` and `Delete`. Returns the object that was there before.
    pub fn apply(&mut self, event: &Event<K>) -> Option<Arc<K>> {
        let (Event::Apply(object) | Event::Delete(object)) = event else { return None };
        let (before, mut index) = (self.writer.as_reader().get(&ObjectRef::from_obj(object)), self.index.write());
        self.writer.apply_watcher_event(event);
        if let Some(key) = before.as_deref().and_then(cluster_key)
            && let Some(names) = index.get_mut(&key)
        {
            names.remove(&object.name_any());
            if names.is_empty() {
                index.remove(&key);
            }
        }
        if let (Event::Apply(_), Some(key)) = (event, cluster_key(object)) {
            index.entry(key).or_default().insert(object.name_any());
        }
        before
    }
}

/// The objects that are labelled as part of `cluster`, in the namespace of `beside`, by name.
pub fn members<K: Stored>(store: &Indexed<K>, beside: &impl Resource, cluster: &str) -> Vec<Arc<K>> {
    let index = store.index.read();
    let names = index.get(&(beside.namespace().unwrap_or_default(), cluster.into()));
    names.into_iter().flatten().filter_map(|name| neighbour(store, beside, name)).collect()
}

macro_rules! stores {
    ($($name:ident: $kind:ty,)*) => {
        pub struct Stores {
            $(pub $name: Indexed<$kind>,)*
        }

        /// The watches' ends of the [`Stores`].
        #[derive(Default)]
        pub struct Writers {
            $(pub $name: Writer<$kind>,)*
        }

        impl Writers {
            pub fn stores(&self) -> Stores {
                Stores { $($name: self.$name.reader(),)* }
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
