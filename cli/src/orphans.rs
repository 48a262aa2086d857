//! `orphans`: marked resources whose owner is not in this management cluster.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use capo_api::OpenStackCluster;
use capo_cloud::designate::RECORD_SETS;
use capo_cloud::neutron::{FloatingIp, Port, SecurityGroup, Trunk};
use capo_cloud::nova::{Server, ServerGroup};
use capo_cloud::octavia::LoadBalancer;
use capo_cloud::{Action, Method, ResourceKind, Verb, cinder};
use capo_kinds::cluster::delete_marked_network;
use capo_resources::Scope;
use capo_runtime::{Controllers, Mark, NotReady, Raw, Reconcile, Step, all, each};
use kube::Api;
use serde::Serialize;
use serde_json::json;

use crate::access::Common;
use crate::inventory;
use crate::output::{confirm, plain, progress, table, working};
use crate::session::Session;

const PATIENCE: Duration = Duration::from_secs(900);
const LOOK_AGAIN: Duration = Duration::from_secs(2);

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Orphan {
    /// `<namespace>/<name>`.
    pub owner: String,
    pub owner_id: String,
    pub kind: &'static str,
    pub name: String,
    pub id: String,
    #[serde(skip)]
    mark: Mark,
    #[serde(skip)]
    zone_id: Option<String>,
}

#[derive(clap::Args)]
pub struct Args {
    /// Delete the resources of this owner, by its name or its id. Another management cluster may still use them
    #[arg(long, value_name = "OWNER")]
    delete: Vec<String>,
    /// Do not ask first
    #[arg(long, requires = "delete")]
    yes: bool,
    #[command(flatten)]
    common: Common,
}

pub async fn run(Args { delete: owners, yes, common }: Args) -> Result<()> {
    let session = Session::open(common.access).await?;
    let mut orphans = working("reading the cloud", orphans(&session)).await?;
    for owner in &owners {
        let ids: BTreeSet<&String> =
            orphans.iter().filter(|it| [&it.owner, &it.owner_id].contains(&owner)).map(|it| &it.owner_id).collect();
        match ids.len() {
            0 => bail!("no orphan has the owner {owner:?}; nothing was deleted"),
            1 => {}
            _ => bail!("{owner} stands for several owners; give one of the ids {ids:?}"),
        }
    }
    orphans.retain(|it| owners.is_empty() || owners.contains(&it.owner) || owners.contains(&it.owner_id));
    common.output.output.print(&orphans, |all| view(all))?;
    if owners.is_empty() {
        return Ok(());
    }
    for container in orphans.extract_if(.., |it| it.kind == inventory::CONTAINER).collect::<Vec<_>>() {
        eprintln!(
            "capo-rs: the backups stay; `openstack container delete --recursive {}` deletes them",
            plain(&container.name)
        );
    }
    let warning = format!("Another management cluster may still use these {} resources.", orphans.len());
    confirm(yes, &warning, "delete", "nothing was deleted")?;
    working("deleting", Box::pin(delete_orphans(&session, &orphans, progress))).await?;
    eprintln!("Deleted {} resources.", orphans.len());
    Ok(())
}

fn view(all: &[Orphan]) -> String {
    if all.is_empty() {
        return "No orphans.\n".into();
    }
    table(
        ["OWNER", "OWNER ID", "KIND", "NAME", "ID"],
        all.iter().map(|it| [&it.owner, &it.owner_id, it.kind, &it.name, &it.id].map(String::from)),
    )
}

/// The cloud is read first, so that an object that is made meanwhile is seen with its resources.
async fn orphans(session: &Session) -> Result<Vec<Orphan>> {
    let client = session.kubernetes()?;
    let project = session.project().await?;
    let mut items = inventory::read(&project).await?;
    items.extend(inventory::containers(&project).await?);
    // A cluster without the kinds is not one in which an owner could be, but the wrong cluster.
    Api::<OpenStackCluster>::all(client.clone())
        .list_metadata(&kube::api::ListParams::default().limit(1))
        .await
        .map_err(|error| NotReady::kubernetes("list OpenStackClusters", &error))?;
    let kinds = Controllers::new(capo_kinds::ALL).owners;
    let mut objects =
        futures::future::try_join_all(kinds.iter().map(|kind| Raw::list(client, kind, None))).await?.concat();
    // A condition names what is in an object's way, which does not make it that object's.
    objects.iter_mut().filter_map(|it| it.status.as_object_mut()).for_each(|status| _ = status.remove("conditions"));
    let known = json!(objects).to_string();
    // An object that names a resource by its id still needs it, even if it has lost its annotations.
    let words: std::collections::HashSet<&str> =
        known.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect();
    let orphan = |item: inventory::Item| {
        let mark = item.mark.filter(|mark| !words.contains(mark.owner_id()) && !words.contains(item.id.as_str()))?;

        Some(Orphan {
            owner: mark.label().into(),
            owner_id: mark.owner_id().into(),
            kind: item.kind,
            name: item.name,
            id: item.id,
            mark,
            zone_id: item.zone_id,
        })
    };
    let mut all: Vec<Orphan> = items.into_iter().filter_map(orphan).collect();
    all.sort_by(|a, b| (&a.owner, &a.owner_id).cmp(&(&b.owner, &b.owner_id)));
    Ok(all)
}

/// Deletes all that has the marks of `orphans`, in the controllers' order. `progress` hears what it waits for.
async fn delete_orphans(session: &Session, orphans: &[Orphan], progress: impl Fn(&str)) -> Result<()> {
    let context = session.context(&[], session.namespace(), &[], None).await?;
    let mut reconcile = Reconcile::once(&OpenStackCluster::new("orphans", Default::default()), &context, session.began);
    reconcile.must_search = true;
    let scope = Scope::open(&reconcile, &session.credentials()?, "the credentials").await?;
    let mut marks: Vec<&Mark> = orphans.iter().map(|orphan| &orphan.mark).collect();
    marks.sort_by_key(|mark| mark.added_to(""));
    marks.dedup_by_key(|mark| mark.added_to(""));
    let scopes: Vec<Scope<'_>> = marks.into_iter().map(|mark| scope.for_mark(mark.clone())).collect();
    for (orphan, zone_id) in orphans.iter().filter_map(|orphan| Some((orphan, orphan.zone_id.as_ref()?))) {
        let request = RECORD_SETS.call(Method::DELETE, &[zone_id, RECORD_SETS.plural, &orphan.id], "delete");
        scope.act(&Action::new(Verb::Delete, ResourceKind::RecordSet, &orphan.name, request)).await?;
    }
    let began = Instant::now();
    loop {
        reconcile.look_afresh();
        match sweep(&scopes).await {
            Ok(()) => return Ok(()),
            Err(why) if why.is_waiting() && began.elapsed() < PATIENCE => progress(&why.to_string()),
            Err(why) => return Err(why.into()),
        }
        tokio::time::sleep(LOOK_AGAIN).await;
    }
}

/// One owner's ports may be on another's network, so each stage is finished for all of them.
async fn sweep(scopes: &[Scope<'_>]) -> Step {
    each(scopes.iter().map(async |it| {
        all!(it.remove::<Server>(None), it.remove::<LoadBalancer>(None), it.remove::<FloatingIp>(None))
    }))
    .await?;
    each(scopes.iter().map(async |it| {
        all!(it.remove::<Trunk>(None), it.remove::<ServerGroup>(None), it.remove::<cinder::Volume>(None))
    }))
    .await?;
    each(scopes.iter().map(|it| it.remove::<Port>(None))).await?;
    each(scopes.iter().map(async |it| all!(it.remove::<SecurityGroup>(None), delete_marked_network(it))))
        .await
        .map(drop)
}
