//! Which change wakes whom. Our own status and record wake nobody, or a failing pass would never rest.

use std::sync::Arc;

use capo_api::annotation::{OWNER_ID, RECORD};
use capo_api::capi::{self, Cluster, Machine};
use capo_api::cluster_status::ClusterStatus;
use capo_api::{
    OpenStackCluster, OpenStackClusterIdentity, OpenStackMachine, OpenStackMachineTemplate, OpenStackServer,
};
use k8s_openapi::api::core::v1::Namespace;
use kube::core::{NamespaceResourceScope, PartialObjectMeta};
use kube::runtime::reflector::Store;
use kube::runtime::reflector::store::Writer;
use kube::{Api, Client, Resource, ResourceExt};

use super::queue::{Queue, Waker};
use super::watch::{follow, follow_secrets};
use crate::context::{Context, Stores, members, neighbour};
use crate::reconcile::{Kind, Status};
use crate::secrets::Secrets;

#[derive(Default)]
pub struct Triggers {
    clusters: Writer<Cluster>,
    machines: Writer<Machine>,
    openstack_clusters: Writer<OpenStackCluster>,
    openstack_machines: Writer<OpenStackMachine>,
    templates: Writer<OpenStackMachineTemplate>,
    servers: Writer<OpenStackServer>,
    identities: Writer<OpenStackClusterIdentity>,
    namespaces: Writer<PartialObjectMeta<Namespace>>,
}

pub struct Queues {
    pub clusters: Queue<OpenStackCluster>,
    pub machines: Queue<OpenStackMachine>,
    pub templates: Queue<OpenStackMachineTemplate>,
    pub servers: Queue<OpenStackServer>,
}

#[derive(Clone)]
struct Wakers {
    context: Arc<Context>,
    clusters: Waker<OpenStackCluster>,
    machines: Waker<OpenStackMachine>,
    templates: Waker<OpenStackMachineTemplate>,
    servers: Waker<OpenStackServer>,
}

fn api<K: Resource<DynamicType = (), Scope = NamespaceResourceScope>>(
    client: &Client,
    namespace: Option<&str>,
) -> Api<K> {
    namespace.map_or_else(|| Api::all(client.clone()), |namespace| Api::namespaced(client.clone(), namespace))
}

impl Triggers {
    pub fn new() -> (Self, Stores) {
        let writers = Self::default();
        let stores = Stores {
            clusters: writers.clusters.as_reader(),
            machines: writers.machines.as_reader(),
            openstack_clusters: writers.openstack_clusters.as_reader(),
            openstack_machines: writers.openstack_machines.as_reader(),
            templates: writers.templates.as_reader(),
            servers: writers.servers.as_reader(),
            identities: writers.identities.as_reader(),
            namespaces: writers.namespaces.as_reader(),
        };
        (writers, stores)
    }

    /// Starts the watches, and returns once all are in sync.
    pub async fn start(self, context: &Arc<Context>, namespace: Option<&str>) -> Queues {
        let queues =
            Queues { clusters: Queue::new(), machines: Queue::new(), templates: Queue::new(), servers: Queue::new() };
        let wakers = Wakers {
            context: context.clone(),
            clusters: queues.clusters.waker.clone(),
            machines: queues.machines.waker.clone(),
            templates: queues.templates.waker.clone(),
            servers: queues.servers.waker.clone(),
        };
        let client = &context.client;
        futures::future::join_all([
            follow(api(client, namespace), self.clusters, wakers.on(Wakers::cluster)),
            follow(api(client, namespace), self.machines, wakers.on(Wakers::machine)),
            follow(api(client, namespace), self.openstack_clusters, wakers.on(Wakers::openstack_cluster)),
            follow(api(client, namespace), self.openstack_machines, wakers.on(Wakers::openstack_machine)),
            follow(api(client, namespace), self.templates, wakers.on(Wakers::template)),
            follow(api(client, namespace), self.servers, wakers.on(Wakers::server)),
            follow(Api::all(client.clone()), self.identities, wakers.on(Wakers::identity)),
            follow(Api::all(client.clone()), self.namespaces, wakers.on(Wakers::namespace)),
            follow_secrets(api(client, namespace), wakers.clone()),
        ])
        .await;
        queues
    }
}

impl AsRef<Secrets> for Wakers {
    fn as_ref(&self) -> &Secrets {
        &self.context.secrets
    }
}

/// Whether the object came, went, or changed in what `view` shows.
fn differs<'a, K, V: PartialEq>(before: Option<&'a K>, after: Option<&'a K>, view: impl Fn(&'a K) -> V) -> bool {
    before.map(&view) != after.map(&view)
}

fn wake_where<K: Kind>(waker: &Waker<K>, store: &Store<K>, wanted: impl Fn(&K) -> bool) {
    store.state_filter(wanted).iter().for_each(|object| waker.wake(object));
}

impl Wakers {
    fn on<K>(&self, handle: fn(&Self, Option<&K>, Option<&K>)) -> impl Fn(Option<&K>, Option<&K>) + use<K> {
        let wakers = self.clone();
        move |before, after| handle(&wakers, before, after)
    }

    fn cluster(&self, before: Option<&Cluster>, after: Option<&Cluster>) {
        let changed = differs(before, after, |it| (&it.spec, &it.status, it.metadata.deletion_timestamp.is_some()));
        if let Some(cluster) = after.or(before).filter(|_| changed) {
            self.context.stores.openstack_cluster(cluster).inspect(|object| self.clusters.wake(object));
            self.wake_machines(cluster, &cluster.name_any());
            let is_its = |namespace: Option<String>, name: Option<&str>| {
                namespace == cluster.namespace() && name == cluster.metadata.name.as_deref()
            };
            wake_where(&self.templates, &self.context.stores.templates, |it| is_its(it.namespace(), it.cluster_name()));
            wake_where(&self.servers, &self.context.stores.servers, |it| is_its(it.namespace(), it.cluster_name()));
        }
    }

    fn machine(&self, before: Option<&Machine>, after: Option<&Machine>) {
        let changed = differs(before, after, |it| {
            (&it.spec, &it.status, it.is_control_plane(), it.metadata.deletion_timestamp.is_some())
        });
        if let Some(machine) = after.or(before).filter(|_| changed) {
            self.context.stores.openstack_machine(machine).inspect(|object| self.machines.wake(object));
            // The cluster keeps its floating IP on a control-plane machine, and outlives all machines.
            self.wake_cluster(machine, &machine.spec.cluster_name, machine.is_control_plane());
        }
    }

    fn openstack_cluster(&self, before: Option<&OpenStackCluster>, after: Option<&OpenStackCluster>) {
        self.own(&self.clusters, before, after);
        let facts = |status: &ClusterStatus| ClusterStatus { conditions: Vec::new(), ..status.clone() };
        let changed =
            differs(before, after, |it| (&it.spec, it.status.as_ref().map(facts), it.is_externally_managed()));
        if let Some((object, cluster)) =
            after.or(before).filter(|_| changed).and_then(|it| Some((it, it.cluster_name()?)))
        {
            self.wake_machines(object, cluster);
        }
    }

    fn openstack_machine(&self, before: Option<&OpenStackMachine>, after: Option<&OpenStackMachine>) {
        self.own(&self.machines, before, after);
        let changed = differs(before, after, |it| {
            (&it.spec.provider_id, it.status.as_ref().map(|status| &status.instance_state))
        });
        if let Some((object, cluster)) =
            after.or(before).filter(|_| changed).and_then(|it| Some((it, it.cluster_name()?)))
        {
            let control_plane =
                self.context.stores.owner_machine(object).is_some_and(|machine| machine.is_control_plane());
            self.wake_cluster(object, cluster, control_plane);
        }
    }

    fn template(&self, before: Option<&OpenStackMachineTemplate>, after: Option<&OpenStackMachineTemplate>) {
        self.own(&self.templates, before, after);
        if let Some(template) = after.filter(|after| before.is_some_and(|before| before.spec != after.spec)) {
            wake_where(&self.machines, &self.context.stores.openstack_machines, |it| {
                it.namespace() == template.namespace()
                    && capi::annotation(&it.metadata, capi::CLONED_FROM_ANNOTATION) == template.metadata.name.as_deref()
            });
        }
    }

    fn server(&self, before: Option<&OpenStackServer>, after: Option<&OpenStackServer>) {
        self.own(&self.servers, before, after);
        // One of CAPO's can turn up after its owner, as in a move or a restore.
        if let Some(server) = after.filter(|after| before.is_none() && after.is_delegate()) {
            neighbour(&self.context.stores.openstack_machines, server, &server.name_any())
                .inspect(|it| self.machines.wake(it));
            server.cluster_name().inspect(|cluster| self.wake_cluster(server, cluster, true));
        }
    }

    fn identity(&self, before: Option<&OpenStackClusterIdentity>, after: Option<&OpenStackClusterIdentity>) {
        if differs(before, after, |it| &it.spec) {
            self.wake_all(None);
        }
    }

    fn namespace(&self, before: Option<&PartialObjectMeta<Namespace>>, after: Option<&PartialObjectMeta<Namespace>>) {
        if let Some(namespace) =
            after.filter(|_| differs(before, after, |it| it.labels()) && !self.context.stores.identities.is_empty())
        {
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
