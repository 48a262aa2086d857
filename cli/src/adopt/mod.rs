//! `adopt`: puts a running kubeadm cluster under a blueprint, with no machine replaced.

mod describe;

use anyhow::{Context, Result, anyhow, bail, ensure};
use capo_api::annotation::{ADOPTED, GENERATED, GENERATED_BY};
use capo_api::blueprint::CONTROL_PLANE;
use capo_api::capi::MachineDeployment;
use capo_api::{GROUP, OpenStackBlueprint};
use capo_kinds::blueprint::{machines_digest, preview};
use capo_render::blueprint::api_version;
use capo_runtime::generated::Key;
use capo_runtime::{Reconcile, objects};
use kube::api::Patch;
use kube::{Api, ResourceExt};
use serde_json::{Value, json};

use self::describe::Pool;
use crate::access::Access;
use crate::follow::{self, Exit, Wait};
use crate::manifests::Manifest;
use crate::output::{Objects, confirm, plain};
use crate::review::review;
use crate::session::{Session, refusal};
use crate::target::Target;
use crate::{applied, complete, gitops};

#[derive(clap::Args)]
pub struct Args {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// Only print the blueprint
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    wait: Wait,
    #[command(flatten)]
    output: Objects,
    #[command(flatten)]
    access: Access,
}

async fn read(target: &Target, kind: &str, name: &str) -> Result<Value> {
    let wanted = json!({"apiVersion": api_version(kind), "kind": kind, "metadata": {"name": name}});
    let found = applied::live(&target.context, &target.reconcile.namespace, &wanted).await?;
    found.with_context(|| format!("a blueprint needs a {kind} called {name}, and there is none"))
}

async fn pool(target: &Target, kind: &str, name: &str) -> Result<Pool> {
    let owner = read(target, kind, name).await?;
    let template = async |reference: &Value, kind: &str| {
        ensure!(reference["kind"] == kind, "{name} has no {kind}, which a blueprint needs");
        Ok(read(target, kind, reference["name"].as_str().unwrap_or_default()).await?["spec"]["template"]["spec"].take())
    };
    let (machine, config) = match owner["spec"].get("kubeadmConfigSpec") {
        Some(config) => (&owner["spec"]["machineTemplate"]["spec"], config.clone()),
        None => (
            &owner["spec"]["template"]["spec"],
            template(&owner["spec"]["template"]["spec"]["bootstrap"]["configRef"], "KubeadmConfigTemplate").await?,
        ),
    };
    ensure!(config["format"] != "ignition", "{name} boots by Ignition, and a blueprint needs cloud-init");
    Ok(Pool { machine: template(&machine["infrastructureRef"], "OpenStackMachineTemplate").await?, config, owner })
}

pub async fn run(Args { cluster: name, yes, dry_run, wait, output, access }: Args) -> Result<()> {
    let session = Session::open(access).await?;
    let (target, namespace) = (Target::find(&session, &name).await?, session.namespace());
    ensure!(target.blueprint.is_none(), "{name} already has a blueprint");
    let (cluster, own) = (read(&target, "Cluster", &name).await?, format!("{name}-{CONTROL_PLANE}"));
    ensure!(cluster["spec"]["topology"].is_null(), "{name} belongs to a ClusterClass, which it cannot leave");
    let is_named =
        cluster["spec"]["infrastructureRef"]["name"] == name && cluster["spec"]["controlPlaneRef"]["name"] == own;
    ensure!(is_named, "a blueprint needs an OpenStackCluster called {name} and a KubeadmControlPlane called {own}");
    let (infrastructure, mut pools) =
        (read(&target, "OpenStackCluster", &name).await?, vec![pool(&target, "KubeadmControlPlane", &own).await?]);
    for group in target.context.stores.in_cluster::<MachineDeployment>(namespace, &name) {
        pools.push(pool(&target, "MachineDeployment", &group.name_any()).await?);
    }

    let spec = describe::spec(&cluster, &infrastructure, &pools[0], &pools[1..])?;
    let manifest = Manifest::new(
        json!({"apiVersion": format!("{GROUP}/v1alpha1"), "kind": "OpenStackBlueprint", "metadata": {"name": name, "namespace": namespace}, "spec": spec}),
    );
    output.print(std::slice::from_ref(&manifest.object))?;
    let mut object: OpenStackBlueprint = manifest.typed()?;
    let errors = review(manifest.kind(), &manifest.object, None)
        .0
        .into_iter()
        .filter(|it| it.severity == capo_api::finding::Severity::Error);
    capo_api::finding::Findings(errors.collect())
        .into_result()
        .map_err(|found| anyhow!("a blueprint cannot describe {name}: {found}"))?;
    let rendered = Box::pin(preview(&object, &Reconcile::once(&object, &target.context, session.began))).await?;
    let mut lost = 0;
    for (running, generated) in pools.iter().zip(&rendered.pools) {
        let config = generated
            .templates
            .get(1)
            .map_or(&generated.owners[0]["spec"]["kubeadmConfigSpec"], |it| &it["spec"]["template"]["spec"]);
        for path in running.lost(config) {
            eprintln!("capo-rs: {}: the blueprint cannot say {}", generated.name, plain(&path));
            lost += 1;
        }
    }
    if lost > 0 {
        eprintln!(
            "capo-rs: the running machines keep those. New ones lack them after the first roll, unless you add `patches`."
        );
    }
    if dry_run {
        return Ok(());
    }
    let taken = Vec::from_iter([&cluster, &infrastructure].into_iter().chain(pools.iter().map(|it| &it.owner)));
    if let Some(tool) =
        taken.iter().find_map(|it| gitops::manager(&serde_json::from_value(it["metadata"].clone()).ok()?))
    {
        bail!(Exit(
            3,
            format!(
                "{tool} manages {name}; make it let go of these objects without pruning them, and remove its labels"
            )
        ));
    }
    confirm(
        yes,
        &format!("From now on the blueprint decides over {name}, and to delete it deletes the cluster."),
        "adopt",
        "nothing was changed",
    )?;

    for running in taken {
        hand_over(&session, running, &name).await?;
    }
    let digests = Value::from_iter(rendered.pools.iter().map(|pool| (&pool.name, machines_digest(pool))));
    object.annotations_mut().extend([(ADOPTED.into(), digests.to_string()), (GENERATED.into(), "true".into())]);
    objects::create(&Api::namespaced(session.kubernetes()?.clone(), namespace), &object).await?;
    follow::blueprint(&session, &name, &wait).await?;
    eprintln!("{name} is under its blueprint. Do not apply its old manifests again.");
    Ok(())
}

/// A field that kubectl owned too could never be removed by the blueprint.
async fn hand_over(session: &Session, running: &Value, blueprint: &str) -> Result<()> {
    let (api, Key { kind, name, .. }) =
        (applied::api(session.kubernetes()?, session.namespace(), running)?, Key::of(running));
    let fail = |error| refusal(format_args!("edit {kind} {name}"), &error);
    let mut managers = api.get_metadata(&name).await.map_err(fail)?.metadata.managed_fields.unwrap_or_default();
    let is_controller = |name: &str| name == "manager" || name.starts_with("capi-") || name.starts_with("capo-rs");
    managers.retain(|it| it.subresource.is_some() || it.manager.as_deref().is_some_and(is_controller));
    let annotations = json!({GENERATED_BY: format!("OpenStackBlueprint/{blueprint}"), "kubectl.kubernetes.io/last-applied-configuration": null});
    let patch = Patch::Merge(json!({"metadata": {"annotations": annotations, "managedFields": managers}}));
    api.patch(&name, &objects::patch_params(), &patch).await.map(drop).map_err(fail)
}
