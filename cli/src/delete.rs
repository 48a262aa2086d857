//! `delete`: deletes a cluster, and shows that nothing of it is left.

use anyhow::{Result, bail, ensure};
use capo_api::capi::Cluster;
use capo_api::condition::{self, READY};
use capo_api::kind::Kind;
use capo_api::{OpenStackBlueprint, non_empty};
use capo_runtime::objects;
use kube::Api;
use serde_json::json;

use crate::access::Common;
use crate::follow::{self, Exit, Wait};
use crate::output::{confirm, table, working};
use crate::session::{Session, refusal};
use crate::target::{self, Target};
use crate::{complete, gitops, inventory, status};

#[derive(clap::Args)]
pub struct Args {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// Only list what would go
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    wait: Wait,
    #[command(flatten)]
    common: Common,
}

/// What goes beside the resources that capo-rs has made, and what stays.
fn fates(target: &Target) -> [Vec<String>; 2] {
    let mut all = Vec::new();
    if let Some(infrastructure) = &target.infrastructure {
        let (spec, cleanup) = (&infrastructure.spec, infrastructure.spec.cleanup.clone().unwrap_or_default());
        let network =
            infrastructure.current_status().and_then(|it| it.network.as_ref()).filter(|_| !spec.has_managed_network());
        all.push((cleanup.deletes_load_balancers(), "the load balancers of its Services".to_owned()));
        let but = if cleanup.deletes_volumes() { ", unless their policy is Retain" } else { "" };
        all.push((cleanup.deletes_volumes(), format!("the volumes of its PersistentVolumes{but}")));
        all.extend(network.map(|it| (false, format!("your network {}", it.named.name))));
        all.extend(spec.floating_ip().map(|address| (false, format!("your floating IP {address}"))));
        all.push(match spec.region() {
            Some(_) => (true, "its project and user".into()),
            None => (false, format!("its credentials, {}", spec.identity_ref.name)),
        });
    }
    if let Some(backup) = target.blueprint.as_ref().and_then(|it| it.spec.backup.as_ref()) {
        all.push((backup.delete_with_cluster == Some(true), "its backups".into()));
        all.push((false, format!("the backups' key, in Secret {}-backup-key", target.name)));
    }
    [true, false].map(|goes| all.iter().filter(|it| it.0 == goes).map(|it| it.1.clone()).collect())
}

pub async fn run(Args { cluster: name, yes, dry_run, wait, common }: Args) -> Result<()> {
    let (session, format) = (Session::open(common.access).await?, common.output.output);
    let (target, client, namespace) =
        (Target::find(&session, &name).await?, session.kubernetes()?, session.namespace());
    let (blueprints, clusters) = (
        Api::<OpenStackBlueprint>::namespaced(client.clone(), namespace),
        Api::<Cluster>::namespaced(client.clone(), namespace),
    );
    let is_protected = target.blueprint.as_ref().is_some_and(|it| it.spec.is_protected());
    ensure!(!is_protected, "{name} is protected; set its spec.deletionProtection to false first");
    let meta = match &target.blueprint {
        Some(_) => blueprints.get_metadata(&name).await.map(|it| it.metadata),
        None => clusters.get_metadata(&name).await.map(|it| it.metadata),
    };
    let meta = meta.map_err(|error| refusal(format_args!("read {name}"), &error))?;
    if let Some(tool) = gitops::manager(&meta) {
        bail!(Exit(3, format!("{tool} manages {name} and would create it again, so remove it from its source")));
    }

    let (tree, [also, stays]) =
        (working("reading the cloud", Box::pin(status::tree(&session, &target))).await?, fates(&target));
    let resources = tree.resources();
    format.print(&json!({"goes": resources, "alsoGoes": also, "stays": stays}), |_| {
        let rows =
            table(["KIND", "NAME", "ID"], resources.iter().map(|it| [it.kind.clone(), it.name.clone(), it.id.clone()]));
        let lines = |verb: &str, all: &[String]| {
            String::from_iter(all.iter().map(|it| format!("{verb}: {}\n", crate::output::plain(it))))
        };
        format!("{rows}\n{}{}", lines("Also goes", &also), lines("Stays", &stays))
    })?;
    if dry_run {
        return Ok(());
    }
    confirm(yes, &format!("{name} and all that runs in it will be deleted."), &name, "nothing was deleted")?;
    // While its Secret is sure to exist. A region's project goes, and nobody can look into it then.
    let has_project = target.infrastructure.as_ref().is_some_and(|it| it.spec.region().is_none());
    let project = if has_project { Some(target.project(None).await) } else { None };
    match &target.blueprint {
        Some(_) => objects::delete(&blueprints, &meta).await?,
        None => objects::delete(&clusters, &meta).await?,
    }
    if wait.no_wait {
        return Ok(());
    }
    let look = async || {
        let Some(left) = Target::within(&session, &target::load(&session).await?, &name) else { return Ok(None) };
        let said =
            left.infrastructure.as_ref().and_then(|it| non_empty(&condition::get(it.conditions(), READY)?.message));
        Ok(Some(said.map_or(format!("waiting for it to go; machines left: {}", left.machines().len()), String::from)))
    };
    Box::pin(follow::until(&session, &name, wait.timeout, look)).await?;

    let Some(project) = project.transpose()? else {
        eprintln!("{name} is gone.");
        return Ok(());
    };
    let (title, all) = (format!("{namespace}/{name}"), inventory::read(&project).await?);
    let is_its = |it: &&inventory::Item| {
        resources.iter().any(|known| known.id == it.id)
            || it.mark.as_ref().is_some_and(|mark| mark.owner_id() == target.reconcile.mark.owner_id())
    };
    let left = Vec::from_iter(all.iter().filter(is_its).map(|it| format!("{} {}", it.kind, it.id)));
    if !left.is_empty() {
        bail!(Exit(2, format!("{title} is gone, and these are left: {}", left.join(", "))));
    }
    eprintln!("{title} is gone, and OpenStack has none of its {} resources left.", resources.len());
    Ok(())
}
