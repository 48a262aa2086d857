//! `status`: a cluster's resources as a tree, with whatever holds each part up.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, Result};
use capo_api::capi::{Machine, NODE_READY};
use capo_api::condition::{self, CLOUD_PROVIDER_READY, Condition, READY, Truth};
use capo_api::identity::IdentityRef;
use capo_api::kind::Kind;
use capo_api::non_empty;
use capo_kinds::shared::{identity, related};
use capo_resources::Part;
use capo_runtime::{Claim, Reconcile};
use kube::ResourceExt;
use serde::Serialize;

use crate::access::Common;
use crate::inventory::{self, Item};
use crate::output::{Format, GREEN, YELLOW, paint, plain, print};
use crate::session::Session;
use crate::target::{self, Target};
use crate::{complete, follow};

const WATCH_INTERVAL: Duration = Duration::from_secs(3);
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

#[derive(clap::Args)]
pub struct Args {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// Show each change, until nothing holds the cluster up or it is gone
    #[arg(short, long, conflicts_with_all = ["wait", "check"])]
    watch: bool,
    /// Wait until nothing holds it up; exit with 2 if that takes longer than --timeout
    #[arg(long)]
    wait: bool,
    #[arg(long, default_value = "30m", value_name = "TIME", requires = "wait")]
    timeout: jiff::SignedDuration,
    /// Exit with 2 if something holds it up
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    common: Common,
}

pub async fn run(Args { cluster, watch, wait, timeout, check, common }: Args) -> Result<ExitCode> {
    let (session, format, mut last) = (Session::open(common.access).await?, common.output.output, None);
    let mut target = Target::find(&session, &cluster).await?;
    if wait {
        let look =
            async || Ok(Box::pin(tree(&session, &Target::find(&session, &cluster).await?)).await?.first_blocker());
        Box::pin(follow::until(&session, &cluster, timeout, look)).await?;
        target = Target::find(&session, &cluster).await?;
    }
    loop {
        let tree = Box::pin(tree(&session, &target)).await?;
        if last.as_ref() != Some(&tree) {
            let redraws = watch && std::io::stdout().is_terminal();
            let gap = if redraws { "\x1b[H\x1b[2J" } else { last.as_ref().map_or("", |_| "\n") };
            format.print(&tree, |root| format!("{gap}{}", branch(root, "", "")))?;
        }
        if !watch || tree.first_blocker().is_none() {
            return Ok(ExitCode::from(if check && tree.first_blocker().is_some() { 2 } else { 0 }));
        }
        last = Some(tree);
        tokio::time::sleep(WATCH_INTERVAL).await;
        let Some(next) = Target::within(&session, &target::load(&session).await?, &cluster) else {
            return print(if format == Format::Table { "The cluster is gone.\n" } else { "" })
                .map(|()| ExitCode::SUCCESS);
        };
        target = next;
    }
}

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
    fn first_blocker(&self) -> Option<String> {
        let own = (!self.blocker.is_empty()).then(|| format!("{}: {}", self.name, self.blocker));
        own.or_else(|| self.children.iter().find_map(Self::first_blocker))
    }

    /// The cloud's resources below it.
    pub fn resources(&self) -> Vec<&Self> {
        Some(self)
            .filter(|it| !it.id.is_empty())
            .into_iter()
            .chain(self.children.iter().flat_map(Self::resources))
            .collect()
    }

    fn of(kind: &str, name: String, conditions: &[Condition], summary: &str) -> Self {
        let is_paused = condition::get(conditions, condition::PAUSED).is_some_and(|it| it.status == Truth::True);
        let open = [summary, CLOUD_PROVIDER_READY]
            .into_iter()
            .filter_map(|kind| condition::get(conditions, kind))
            .find(|it| it.status != Truth::True);
        let (state, blocker) = match open {
            _ if is_paused => ("Paused", "it is paused"),
            Some(open) => {
                (non_empty(&open.reason).unwrap_or("Unknown"), non_empty(&open.message).unwrap_or("no reason given"))
            }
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
        Self::of(&K::kind(&()), object.name_any(), object.conditions(), READY)
    }
}

/// Each project is listed once.
#[derive(Default)]
struct Projects(HashMap<String, Result<Vec<Item>, String>>);

impl Projects {
    async fn add<K: Kind>(&mut self, object: &K, reconcile: &Reconcile, identity: &IdentityRef) -> Node {
        let mut node = Node::of_object(object);
        if !reconcile.has_resources() {
            return node;
        }
        let key = serde_json::json!(identity).to_string();
        if !self.0.contains_key(&key) {
            let read = async { inventory::read(&identity::visit(reconcile, identity).await?.project).await };
            self.0.insert(key.clone(), read.await.map_err(|error| error.to_string()));
        }

        let entries = RECORDED
            .iter()
            .flat_map(|kind| Part::ALL.map(|part| (*kind, reconcile.record.entries(&part.key(kind)).all())));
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
        let is_marked = |item: &Item| {
            item.mark.as_ref().is_some_and(|mark| reconcile.mark.claim(&mark.added_to("")) == Claim::Ours)
        };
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

/// What keeps a machine whose server runs from being of use.
fn node_trouble(machine: &Machine) -> Option<(&'static str, &'static str)> {
    match machine.verdict(NODE_READY) {
        _ if !machine.has_joined() => Some(("NodeNotJoined", "its server runs, and its Node has not joined")),
        Some(Truth::False | Truth::Unknown) => Some(("NodeNotReady", "its server runs, and its Node is not ready")),
        _ => None,
    }
}

pub async fn tree(session: &Session, target: &Target) -> Result<Node> {
    let Target { name, context, infrastructure, .. } = target;
    let (stores, mut projects) = (&context.stores, Projects::default());
    let blueprint = target.blueprint.as_ref().map(|blueprint| Node::of_object(&**blueprint));
    let Some(cluster) = &target.cluster else { return Ok(blueprint.unwrap_or_default()) };

    let conditions = cluster.status.as_ref().map_or(&[][..], |status| &status.conditions);
    // A Cluster with no control plane never becomes Available.
    let has_control_plane = !cluster.spec.control_plane_ref.name.is_empty();
    let mut root = Node::of(
        "Cluster",
        name.into(),
        conditions,
        if has_control_plane { "Available" } else { "InfrastructureReady" },
    );
    if let Some(object) = &infrastructure {
        root.children.push(
            projects.add(&**object, &Reconcile::once(&**object, context, session.began), &object.identity()).await,
        );
    }
    let members = target.blueprint.as_ref().and_then(|it| Some(&it.status.as_ref()?.etcd));
    for object in target.etcd_servers() {
        let reconcile = Reconcile::once(&*object, context, session.began);
        let mut node = projects.add(&*object, &reconcile, &object.spec.identity_ref).await;
        if node.blocker.is_empty() && !members.into_iter().flatten().any(|it| it.name == node.name && it.healthy) {
            (node.state, node.blocker) = ("NoMember".into(), "it is not a healthy member of etcd".into());
        }
        root.children.push(node);
    }
    for object in target.machines() {
        let reconcile = Reconcile::once(&*object, context, session.began);
        let identity = object
            .spec
            .identity_ref
            .clone()
            .or(infrastructure.as_ref().map(|it| it.identity()))
            .or(reconcile.record.location().identity);
        let identity = identity.with_context(|| format!("{} has no credentials", object.name_any()))?;
        let mut node = projects.add(&*object, &reconcile, &identity).await;
        let machine = related::owner_machine(stores, &*object).filter(|_| has_control_plane && node.blocker.is_empty());
        if let Some((state, blocker)) = machine.as_deref().and_then(node_trouble) {
            let said =
                condition::get(object.conditions(), condition::NODE_JOINED).and_then(|it| non_empty(&it.message));
            (node.state, node.blocker) =
                (state.into(), said.map_or(blocker.into(), |said| format!("{blocker}; {said}")));
        }
        root.children.push(node);
    }
    Ok(match blueprint {
        Some(blueprint) => Node { children: vec![root], ..blueprint },
        None => root,
    })
}

/// `first` goes before the node's own line, and `rest` before all others.
fn branch(node: &Node, first: &str, rest: &str) -> String {
    let is_bad = !node.blocker.is_empty() || ["ERROR", "error", "gone"].contains(&node.state.as_str());
    let words = [
        node.kind.clone(),
        plain(&node.name),
        plain(&node.id),
        paint(if is_bad { YELLOW } else { GREEN }, &plain(&node.state)),
    ];
    let mut text = format!("{first}{}\n", words.join("  ").replace("    ", "  ").trim_end());
    if !node.blocker.is_empty() {
        text += &format!(
            "{rest}{} {}\n",
            if node.children.is_empty() { " " } else { "│" },
            paint(YELLOW, &plain(&node.blocker))
        );
    }
    for (index, child) in node.children.iter().enumerate() {
        let (first, below) = if index + 1 == node.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        text += &branch(child, &format!("{rest}{first}"), &format!("{rest}{below}"));
    }
    text
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_machine_is_of_use_only_with_a_ready_node() {
        let joined = |ready| json!({"nodeRef": {"name": "m"}, "conditions": [{"type": "NodeReady", "status": ready}]});
        for (status, expected) in
            [(json!({}), Some("NodeNotJoined")), (joined("False"), Some("NodeNotReady")), (joined("True"), None)]
        {
            let machine = serde_json::from_value(json!({"metadata": {}, "spec": {}, "status": status})).unwrap();
            assert_eq!(super::node_trouble(&machine).map(|(state, _)| state), expected);
        }
    }
}
