//! `upgrade`, `scale` and `roll`: edits of a blueprint, which are shown first and followed afterwards.

use anyhow::{Context, Result, anyhow, bail, ensure};
use capo_api::blueprint::BlueprintSpec;
use capo_api::blueprint::pool::Pool;
use capo_api::region::Image;
use capo_api::{OpenStackBlueprint, version};
use capo_runtime::objects;
use kube::Api;
use kube::api::Patch;
use serde::Serialize;
use serde_json::{Value, json};

use crate::access::Common;
use crate::follow::{self, Exit, Wait};
use crate::manifests::Manifest;
use crate::output::{Format, confirm, plain, working};
use crate::session::{Session, refusal};
use crate::target::{Target, candidates};
use crate::{complete, gitops, plan};

#[derive(clap::Args)]
pub struct Options {
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// Only show what would happen
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    wait: Wait,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct Upgrade {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// Such as v1.34.3, or v1.34 for its newest image; by default what the channel recommends, or else the newest image
    /// of the next minor version or of this one
    #[arg(long, value_name = "VERSION")]
    to: Option<String>,
    /// An image's name or id, for the pools that name one; by default the newest for the version
    #[arg(long)]
    image: Option<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Scale {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// A worker group, `control-plane` or `etcd`
    #[arg(add = complete::pools())]
    pool: String,
    replicas: u16,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Roll {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// A worker group or `control-plane`; by default all
    #[arg(add = complete::pools())]
    pool: Option<String>,
    #[command(flatten)]
    options: Options,
}

/// A field's path, as in `spec.workers[0].replicas`, and its new value.
#[derive(Serialize)]
struct Edit {
    field: String,
    value: Value,
}

fn edit(field: impl Into<String>, value: impl Serialize) -> Edit {
    Edit { field: field.into(), value: json!(value) }
}

async fn open(cluster: &str, options: &Options) -> Result<(Session, Target)> {
    let session = Session::open(options.common.access.clone()).await?;
    let target = Target::find(&session, cluster).await?;
    Ok((session, target))
}

fn pool<'a>(spec: &'a BlueprintSpec, name: &str) -> Result<(String, &'a Pool)> {
    let found = spec.pools().find(|it| it.0 == name).map(|(_, path, pool, _)| (path, pool));
    found.ok_or_else(|| anyhow!("there is no pool {name:?}; {}", candidates(spec.pools().map(|it| it.0))))
}

pub async fn scale(Scale { cluster, pool: name, replicas, options }: Scale) -> Result<()> {
    let (session, target) = open(&cluster, &options).await?;
    let spec = &target.require_blueprint()?.spec;
    let is_scaled = spec.workers.iter().any(|group| group.name == name && group.autoscaling.is_some());
    ensure!(!is_scaled, "the autoscaler sets the size of {name}; change its autoscaling.min and max instead");
    let (path, now) = match (pool(spec, &name), spec.etcd.as_ref().filter(|_| name == "etcd")) {
        (Err(_), Some(etcd)) => ("spec.etcd".into(), etcd.replicas.unwrap_or(3)),
        (found, _) => found.map(|(path, pool)| (path, pool.replicas.unwrap_or(1)))?,
    };
    // To grow takes nothing away.
    let options = Options { yes: options.yes || i32::from(replicas) >= now, ..options };
    Box::pin(apply(&session, &target, "scale", vec![edit(format!("{path}.replicas"), replicas)], &options)).await
}

pub async fn roll(Roll { cluster, pool: name, options }: Roll) -> Result<()> {
    let (session, target) = open(&cluster, &options).await?;
    let (spec, now) = (&target.require_blueprint()?.spec, format!("{:.0}", jiff::Timestamp::now()));
    let paths = match name {
        Some(name) => vec![pool(spec, &name)?.0],
        None => spec.pools().map(|it| it.1).collect(),
    };
    let edits = paths.iter().map(|path| edit(format!("{path}.rolloutAfter"), &now)).collect();
    Box::pin(apply(&session, &target, "roll", edits, &options)).await
}

pub async fn upgrade(Upgrade { cluster, to, image, options }: Upgrade) -> Result<()> {
    let (session, target) = open(&cluster, &options).await?;
    let OpenStackBlueprint { spec, status, .. } = target.require_blueprint()?;
    let catalogue = working("reading the images", async {
        anyhow::Ok(capo_kinds::shared::catalogue::read(&target.project(None).await?, &Default::default()).await?)
    });
    let (images, running) =
        (Box::pin(catalogue).await?.images, version::parse(&spec.version).context("spec.version is no version")?);
    let version_of = |image: &Image| version::parse(image.kubernetes_version.as_ref()?);
    let named =
        image.map(|name| crate::draft::pick("--image", Some(&name), &images, |it| (&it.name, &it.id))).transpose()?;
    let asked =
        to.map(|it| format!("v{}", it.trim_start_matches('v'))).or(named.and_then(|it| it.kubernetes_version.clone()));
    let asked = asked.or(status.as_ref().and_then(|it| it.recommended_version.clone()));
    let fits = |it: &version::Version| {
        asked.as_ref().map_or(*it > running && it.minor <= running.minor + 1, |asked| {
            format!("v{it}").starts_with(&format!("{asked}."))
        })
    };
    let goal = asked.as_deref().and_then(version::parse).or(images.iter().filter_map(version_of).filter(fits).max());
    let Some(goal) = goal else {
        let Some(asked) = asked else {
            return options
                .common
                .output
                .output
                .print(&json!({"edits": []}), |_| "No image has a newer version.\n".into());
        };
        bail!("--to: no image has {asked} in its property `k8s`");
    };

    let mut edits = vec![edit("spec.version", format!("v{goal}"))];
    let is_pinned = |name: &str| spec.workers.iter().any(|group| group.name == name && group.version.is_some());
    for (name, path, pool, _) in spec.pools().filter(|it| it.2.machine.image != Default::default() && !is_pinned(it.0))
    {
        let reference = json!(pool.machine.image);
        let old = images.iter().find(|it| reference["id"] == it.id || reference["filter"]["name"] == it.name);
        let architecture =
            pool.architecture.map(|it| it.name()).or(old.and_then(|it| it.architecture.as_deref())).unwrap_or("amd64");
        let suits = |it: &&Image| {
            version_of(it).as_ref() == Some(&goal) && it.architecture.as_deref().unwrap_or("amd64") == architecture
        };
        let suitable = Vec::from_iter(images.iter().filter(suits));
        // Of several, only one that is named like the old is surely of the same system.
        let likewise = old.map(|it| it.name.replace(&running.to_string(), &goal.to_string()));
        let new = match (
            named.or(suitable.iter().copied().find(|it| Some(&it.name) == likewise.as_ref())),
            &suitable[..],
        ) {
            (Some(new), _) | (None, &[new]) => new,
            (None, []) => bail!(
                "{name} needs an {architecture} image with v{goal} in its property `k8s`; upload one, or give --image"
            ),
            (None, _) => bail!(
                "several images have v{goal}; give --image, and {}",
                candidates(suitable.iter().map(|it| &*it.name))
            ),
        };
        let is_unique = images.iter().filter(|it| it.name == new.name).count() == 1;
        edits.push(edit(
            format!("{path}.machine.image"),
            if is_unique { json!({"filter": {"name": new.name}}) } else { json!({"id": new.id}) },
        ));
    }
    Box::pin(apply(&session, &target, "upgrade", edits, &options)).await
}

async fn apply(session: &Session, target: &Target, verb: &str, edits: Vec<Edit>, options: &Options) -> Result<()> {
    let api = Api::<OpenStackBlueprint>::namespaced(session.kubernetes()?.clone(), session.namespace());
    // The stores leave out its field managers.
    let live = api.get(&target.name).await.map_err(|error| refusal("read the blueprint", &error))?;
    let pointer = |field: &str| format!("/{}", field.replace(['.', '['], "/").replace(']', ""));
    let generation =
        json!({"op": "test", "path": "/metadata/generation", "value": target.require_blueprint()?.metadata.generation});
    let changes = edits.iter().map(|it| json!({"op": "add", "path": pointer(&it.field), "value": it.value}));
    let patch = Patch::<()>::Json(serde_json::from_value([generation].into_iter().chain(changes).collect())?);
    let send = async |dry_run| {
        let sent =
            api.patch(&target.name, &kube::api::PatchParams { dry_run, ..objects::patch_params() }, &patch).await;
        sent.map_err(|error| refusal("edit the blueprint", &error))
    };
    let wanted = json!({"apiVersion": json!(live)["apiVersion"], "kind": "OpenStackBlueprint", "metadata": {"name": target.name}, "spec": send(true).await?.spec});
    let plan = working("planning", Box::pin(plan::of(session, &[Manifest::new(wanted)]))).await?;
    let (format, tool) = (options.common.output.output, gitops::manager(&live.metadata));
    let lines = String::from_iter(edits.iter().map(|it| format!("  {}: {}\n", it.field, plain(&it.value.to_string()))));
    format.print(&json!({"edits": edits, "plan": plan, "managedBy": tool}), |_| {
        format!("The edit:\n{lines}\n{}", plan::view(&plan))
    })?;
    if let Some(tool) = tool {
        bail!(Exit(3, format!("{tool} manages this blueprint and would undo the edit, so make it in its source")));
    }
    if options.dry_run {
        return Ok(());
    }
    confirm(options.yes, "", verb, "nothing was changed")?;
    send(false).await?;
    match follow::blueprint(session, &target.name, &options.wait).await? {
        Some(held) => eprintln!("The edit is made, and {}.", plain(&held)),
        None if format == Format::Table && !options.wait.no_wait => eprintln!("Done."),
        None => {}
    }
    Ok(())
}
