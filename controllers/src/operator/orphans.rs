//! `orphans`: marked resources whose owner is not in this management cluster.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use capo_api::{OpenStackCluster, OpenStackFloatingIPPool, OpenStackMachine, OpenStackServer};
use capo_cloud::designate::RECORD_SETS;
use capo_cloud::neutron::{FloatingIp, Port, SecurityGroup, Trunk};
use capo_cloud::nova::{Server, ServerGroup};
use capo_cloud::octavia::LoadBalancer;
use capo_cloud::{Method, cinder};
use kube::Api;
use serde::Serialize;
use serde_json::json;

use super::inventory;
use super::session::{Session, list, pass};
use crate::cluster::delete_marked_network;
use crate::reconcile::{Mark, Step, all, each};
use crate::resources::{Action, Scope, Verb};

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

/// The cloud is read first, so that an object that is made meanwhile is seen with its resources.
pub async fn orphans(session: &Session) -> Result<Vec<Orphan>> {
    let client = session.kubernetes()?;
    let items = inventory::read(&session.project().await?).await?;
    // A cluster without the kinds is not one in which an owner could be, but the wrong cluster.
    Api::<OpenStackCluster>::all(client.clone())
        .list_metadata(&kube::api::ListParams::default().limit(1))
        .await
        .map_err(|error| crate::reconcile::Halt::kubernetes("list OpenStackClusters", &error))?;
    let known = json!([
        list::<OpenStackCluster>(client, None).await?,
        list::<OpenStackMachine>(client, None).await?,
        list::<OpenStackServer>(client, None).await?,
        list::<OpenStackFloatingIPPool>(client, None).await?,
    ])
    .to_string();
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
pub async fn delete_orphans(session: &Session, orphans: &[Orphan], progress: impl Fn(&str)) -> Result<()> {
    let context = session.context(session.namespace(), &[], None).await?;
    let mut pass = pass(&OpenStackCluster::new("orphans", Default::default()), &context);
    pass.must_search = true;
    let scope = Scope::open(&pass, &session.credentials()?, "the credentials").await?;
    let mut marks: Vec<&Mark> = orphans.iter().map(|orphan| &orphan.mark).collect();
    marks.sort_by_key(|mark| mark.added_to(""));
    marks.dedup_by_key(|mark| mark.added_to(""));
    let scopes: Vec<Scope<'_>> = marks.into_iter().map(|mark| scope.for_mark(mark.clone())).collect();
    for (orphan, zone_id) in orphans.iter().filter_map(|orphan| Some((orphan, orphan.zone_id.as_ref()?))) {
        let request = RECORD_SETS.call(Method::DELETE, &[zone_id, RECORD_SETS.plural, &orphan.id], "delete");
        scope.act(&Action::new(Verb::Delete, "RecordSet", &orphan.name, request)).await?;
    }
    let began = Instant::now();
    loop {
        pass.look_afresh();
        match sweep(&scopes).await {
            Ok(()) => return Ok(()),
            Err(halt) if halt.is_waiting() && began.elapsed() < PATIENCE => progress(&halt.message),
            Err(halt) => bail!("{}", halt.message),
        }
        tokio::time::sleep(LOOK_AGAIN).await;
    }
}

/// One owner's ports may be on another's network, so each stage is finished for all of them.
async fn sweep(scopes: &[Scope<'_>]) -> Step {
    each(scopes.iter().map(|scope| {
        all(all(scope.remove::<Server>(None), scope.remove::<LoadBalancer>(None)), scope.remove::<FloatingIp>(None))
    }))
    .await?;
    each(scopes.iter().map(|scope| {
        all(all(scope.remove::<Trunk>(None), scope.remove::<ServerGroup>(None)), scope.remove::<cinder::Volume>(None))
    }))
    .await?;
    each(scopes.iter().map(|scope| scope.remove::<Port>(None))).await?;
    each(scopes.iter().map(|scope| all(scope.remove::<SecurityGroup>(None), delete_marked_network(scope))))
        .await
        .map(drop)
}
