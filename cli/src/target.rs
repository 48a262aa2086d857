//! The cluster or the machine that a command names.

use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, bail};
use capo_api::capi::{Cluster, Machine};
use capo_api::identity::IdentityRef;
use capo_api::kind::Kind;
use capo_api::machine::Address;
use capo_api::{OpenStackBlueprint, OpenStackCluster, OpenStackMachine, OpenStackServer, non_empty};
use capo_cloud::Project;
use capo_kinds::shared::{identity, related, workload};
use capo_runtime::{Context, Reconcile};
use kube::{Client, ResourceExt};

use crate::session::Session;

pub struct Target {
    pub name: String,
    pub context: Arc<Context>,
    /// For reads in the cluster's name.
    pub reconcile: Reconcile,
    pub blueprint: Option<Arc<OpenStackBlueprint>>,
    pub cluster: Option<Arc<Cluster>>,
    pub infrastructure: Option<Arc<OpenStackCluster>>,
}

/// That of a machine, of a bastion or of a member of etcd.
pub struct Server {
    pub name: String,
    pub id: Option<String>,
    /// Its fixed one.
    pub address: Option<String>,
    pub identity: Option<IdentityRef>,
    pub machine: Option<Arc<Machine>>,
}

pub async fn load(session: &Session) -> Result<Arc<Context>> {
    session.require_access().await?;
    session.context(&[capo_kinds::blueprint::setup], session.namespace(), &[], None).await
}

pub fn cluster_names(context: &Context) -> Vec<String> {
    let blueprints = context.stores.all::<OpenStackBlueprint>().map(|it| it.name_any());
    let all = blueprints.chain(context.stores.all::<Cluster>().map(|it| it.name_any()));
    all.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

pub fn candidates<'a>(all: impl Iterator<Item = &'a str>) -> String {
    match Vec::from_iter(all.take(30)).join(", ") {
        none if none.is_empty() => "there are none".into(),
        some => format!("choose one of {some}"),
    }
}

/// The server with that name, or the only one that has it as a part.
pub fn choose<T>(mut all: Vec<T>, name: &str, server: impl Fn(&T) -> &Server) -> Result<T> {
    let is_it = |it: &Server| it.name == name || it.machine.as_ref().is_some_and(|it| it.name_any() == name);
    let exact = all.iter().position(|it| is_it(server(it)));
    let near = Vec::from_iter((0..all.len()).filter(|place| server(&all[*place]).name.contains(name)));
    match (exact, &near[..]) {
        (Some(place), _) | (None, &[place]) => Ok(all.swap_remove(place)),
        (None, []) => bail!("there is no machine {name:?}; {}", candidates(all.iter().map(|it| &*server(it).name))),
        _ => bail!(
            "{name:?} fits several machines; {}",
            candidates(near.iter().map(|place| &*server(&all[*place]).name))
        ),
    }
}

impl Target {
    pub async fn find(session: &Session, name: &str) -> Result<Self> {
        let context = load(session).await?;
        Self::within(session, &context, name).ok_or_else(|| {
            let others = candidates(cluster_names(&context).iter().map(String::as_str));
            anyhow!("there is no Cluster or blueprint {name:?} in namespace {}; {others}", session.namespace())
        })
    }

    pub fn within(session: &Session, context: &Arc<Context>, name: &str) -> Option<Self> {
        let (stores, namespace) = (&context.stores, session.namespace());
        let (blueprint, cluster) =
            (stores.get::<OpenStackBlueprint>(namespace, name), stores.get::<Cluster>(namespace, name));
        let infrastructure = cluster.as_ref().and_then(|it| related::openstack_cluster(stores, it));
        let mut anchor = OpenStackCluster::new(name, Default::default());
        anchor.metadata.namespace = Some(namespace.into());
        let reconcile = Reconcile::once(infrastructure.as_deref().unwrap_or(&anchor), context, session.began);
        (blueprint.is_some() || cluster.is_some()).then(|| Self {
            name: name.into(),
            context: context.clone(),
            reconcile,
            blueprint,
            cluster,
            infrastructure,
        })
    }

    pub fn require_blueprint(&self) -> Result<&OpenStackBlueprint> {
        self.blueprint
            .as_deref()
            .with_context(|| format!("{0} has no blueprint; `capo-rs adopt {0}` gives it one", self.name))
    }

    pub fn identity(&self) -> Option<IdentityRef> {
        let planned = self.blueprint.as_ref().map(|it| &it.spec.infrastructure).filter(|it| it.region().is_none());
        self.infrastructure.as_ref().map(|it| it.identity()).or(planned.map(|it| it.identity_ref.clone()))
    }

    /// With no `identity`, the cluster's own.
    pub async fn project(&self, identity: Option<&IdentityRef>) -> Result<Project> {
        let identity =
            identity.cloned().or(self.identity()).with_context(|| format!("{} has no credentials yet", self.name))?;
        Ok(identity::visit(&self.reconcile, &identity).await?.project.clone())
    }

    /// A client of the workload cluster, once that has answered.
    pub async fn workload(&self) -> Result<Client> {
        let advice = |cause: String| {
            anyhow!("cannot reach the API of {0}: {cause}; `capo-rs diagnose {0}` looks for the reason", self.name)
        };
        let client = workload::connect(&self.reconcile, &self.name).await.map_err(|why| advice(why.to_string()))?;
        let answer = client.apiserver_version().await;
        answer
            .map(|_| client)
            .map_err(|error| advice(capo_runtime::NotReady::kubernetes("read its version", &error).to_string()))
    }

    pub fn machines(&self) -> Vec<Arc<OpenStackMachine>> {
        self.context.stores.in_cluster(&self.reconcile.namespace, &self.name)
    }

    pub fn etcd_servers(&self) -> Vec<Arc<OpenStackServer>> {
        related::etcd_servers(&self.context.stores, &self.reconcile.namespace, &self.name)
    }

    pub fn servers(&self) -> Vec<Server> {
        let fixed = |all: &[Address]| all.iter().find(|it| it.kind == "InternalIP").map(|it| it.address.clone());
        let machines = self.machines().into_iter().map(|it| Server {
            name: it.name_any(),
            id: it.current_status().and_then(|status| status.instance_id.clone()),
            address: it.current_status().and_then(|status| fixed(&status.addresses)),
            identity: it.spec.identity_ref.clone(),
            machine: related::owner_machine(&self.context.stores, &*it),
        });
        let members = self.etcd_servers().into_iter().map(|it| Server {
            name: it.name_any(),
            id: it.current_status().and_then(|status| status.instance_id.clone()),
            address: it.current_status().and_then(|status| fixed(&status.addresses)),
            identity: None,
            machine: None,
        });
        let bastion =
            self.infrastructure.as_ref().and_then(|it| it.current_status()?.bastion.as_ref()).map(|it| Server {
                name: non_empty(&it.name).unwrap_or("bastion").into(),
                id: it.id.clone(),
                address: it.ip.clone(),
                identity: None,
                machine: None,
            });
        machines.chain(members).chain(bastion).collect()
    }
}
