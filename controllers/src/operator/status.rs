//! `status`: a cluster's resources as a tree, with whatever holds each part up.

use std::collections::HashMap;

use anyhow::{Context as _, Result};
use capo_api::condition::{self, CLOUD_PROVIDER_READY, Condition, READY, Truth};
use capo_api::given;
use capo_api::identity::IdentityRef;
use kube::ResourceExt;
use serde::Serialize;

use super::inventory::{self, Item};
use super::session::{Session, pass};
use crate::reconcile::{Claim, Kind, Pass, Status};
use crate::resources::Scope;
use crate::store::{members, named};

/// Of the record's entries, those that name a resource by its id.
const RECORDED: [&str; 11] = [
    "network",
    "subnet",
    "router",
    "security_group",
    "loadbalancer",
    "floatingip",
    "server_group",
    "server",
    "port",
    "trunk",
    "volume",
];

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Node {
    pub kind: String,
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    pub state: String,
    /// What holds it up.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub blocker: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Node>,
}

impl Node {
    pub fn is_settled(&self) -> bool {
        self.blocker.is_empty() && self.children.iter().all(Self::is_settled)
    }

    fn of(kind: &str, name: String, conditions: &[Condition], summary: &str) -> Self {
        let is_paused = condition::get(conditions, condition::PAUSED).is_some_and(|it| it.status == Truth::True);
        let open = [summary, CLOUD_PROVIDER_READY]
            .into_iter()
            .filter_map(|kind| condition::get(conditions, kind))
            .find(|it| it.status != Truth::True);
        let (state, blocker) = match open {
            _ if is_paused => ("Paused", "it is paused"),
            Some(open) => (given(&open.reason).unwrap_or("Unknown"), given(&open.message).unwrap_or("no reason given")),
            None if condition::get(conditions, summary).is_none() => ("Unknown", "no controller has seen it yet"),
            None => (summary, ""),
        };
        Self {
            kind: kind.into(),
            name,
            state: state.into(),
            blocker: blocker.split_whitespace().collect::<Vec<_>>().join(" "),
            ..Self::default()
        }
    }

    fn of_object<K: Kind>(object: &K) -> Self {
        Self::of(
            &K::kind(&()),
            object.name_any(),
            object.current_status().cloned().unwrap_or_default().conditions(),
            READY,
        )
    }
}

/// Each project is listed once.
#[derive(Default)]
struct Projects(HashMap<String, Result<Vec<Item>, String>>);

impl Projects {
    async fn add<K: Kind>(&mut self, object: &K, pass: &Pass, identity: &IdentityRef) -> Node {
        let mut node = Node::of_object(object);
        if !pass.has_resources() {
            return node;
        }
        let key = serde_json::json!(identity).to_string();
        if !self.0.contains_key(&key) {
            let read = async { inventory::read(&Scope::visit(pass, identity).await?.project).await };
            self.0.insert(key.clone(), read.await.map_err(|error| error.to_string()));
        }
        let record = pass.record.lock();
        let entries = RECORDED
            .iter()
            .flat_map(|kind| ["", "bastion-"].map(|prefix| (*kind, record.all(&format!("{prefix}{kind}")))));
        let recorded: Vec<(&str, String, String)> = entries
            .flat_map(|(kind, all)| {
                all.into_iter().filter_map(move |(name, entry)| Some((kind, name, entry.id()?.into())))
            })
            .collect();
        let (items, state) = match &self.0[&key] {
            Ok(items) => (&items[..], "gone"),
            Err(error) => {
                node.blocker = [node.blocker.as_str(), error].join("; ").trim_start_matches("; ").into();
                (&[][..], "unknown")
            }
        };
        let is_marked =
            |item: &Item| item.mark.as_ref().is_some_and(|mark| pass.mark.claim(&mark.added_to("")) == Claim::Ours);
        for item in items.iter().filter(|item| is_marked(item) || recorded.iter().any(|(.., id)| *id == item.id)) {
            node.children.push(Node {
                kind: item.kind.into(),
                name: item.name.clone(),
                id: item.id.clone(),
                state: item.state.clone(),
                ..Node::default()
            });
        }
        for (kind, name, id) in recorded.into_iter().filter(|(.., id)| items.iter().all(|item| item.id != *id)) {
            node.children.push(Node { kind: kind.into(), name, id, state: state.into(), ..Node::default() });
        }
        node
    }
}

/// `None` if there is neither a Cluster nor a blueprint of that name.
pub async fn status(session: &Session, name: &str) -> Result<Option<Node>> {
    session.kubernetes()?;
    let namespace = session.namespace();
    let context = session.context(namespace, &[], None).await?;
    let (stores, mut projects) = (&context.stores, Projects::default());
    let blueprint = named(&stores.blueprints, namespace, name).map(|blueprint| Node::of_object(&*blueprint));
    let Some(cluster) = named(&stores.clusters, namespace, name) else { return Ok(blueprint) };

    let conditions = cluster.status.as_ref().map_or(&[][..], |status| &status.conditions);
    // A Cluster with no control plane never becomes Available.
    let has_control_plane = !cluster.spec.control_plane_ref.name.is_empty();
    let mut root = Node::of(
        "Cluster",
        name.into(),
        conditions,
        if has_control_plane { "Available" } else { "InfrastructureReady" },
    );
    let infrastructure = stores.openstack_cluster(&cluster);
    if let Some(object) = &infrastructure {
        root.children.push(projects.add(&**object, &pass(&**object, &context), &object.identity()).await);
    }
    for object in members(&stores.openstack_machines, &*cluster, name) {
        let pass = pass(&*object, &context);
        let identity = object.spec.identity_ref.clone().or(infrastructure.as_ref().map(|it| it.identity())).or(pass
            .record
            .lock()
            .identity
            .clone());
        root.children.push(
            projects
                .add(&*object, &pass, &identity.with_context(|| format!("{} has no credentials", object.name_any()))?)
                .await,
        );
    }
    Ok(Some(match blueprint {
        Some(blueprint) => Node { children: vec![root], ..blueprint },
        None => root,
    }))
}
