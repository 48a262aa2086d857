//! `migrate --check`: what would stop or change if capo-rs took CAPO's place. It writes nothing.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use capo_api::capi::{self, Cluster};
use capo_api::finding::{Findings, Severity};
use capo_api::kind::{Status, namespace_of};
use capo_api::{GROUP, OpenStackCluster, OpenStackMachine, non_empty};
use capo_cloud::ResourceKind;
use k8s_openapi::api::apps::v1::Deployment;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams};
use kube::{Api, ResourceExt};
use serde_json::json;

use crate::access::Common;
use crate::manifests::Manifest;
use crate::output::{progress, working};
use crate::review::review;
use crate::session::{Session, refusal};
use crate::{check, plan};

const KINDS: [&str; 7] = [
    "OpenStackCluster",
    "OpenStackMachine",
    "OpenStackMachineTemplate",
    "OpenStackClusterTemplate",
    "OpenStackServer",
    "OpenStackFloatingIPPool",
    "OpenStackClusterIdentity",
];
/// How the flags end that the manager accepts, and that do nothing.
const IDLE_FLAGS: [&str; 6] =
    ["-concurrency", "kube-api-qps", "kube-api-burst", "scope-cache-max-size", "profiler-address", "lb-provider"];

#[derive(clap::Args)]
pub struct Args {
    /// List what would stop or change, in all namespaces unless one is given
    #[arg(long, required = true)]
    check: bool,
    #[command(flatten)]
    common: Common,
}

/// In the newest version that is served.
async fn list(session: &Session, kind: &str) -> Result<Vec<Manifest>> {
    for version in ["v1beta2", "v1beta1", "v1alpha1"] {
        let (client, resource) =
            (session.kubernetes()?.clone(), ApiResource::from_gvk(&GroupVersionKind::gvk(GROUP, version, kind)));
        let api: Api<DynamicObject> =
            match session.access.namespace.as_ref().filter(|_| kind != "OpenStackClusterIdentity") {
                Some(namespace) => Api::namespaced_with(client, namespace, &resource),
                None => Api::all_with(client, &resource),
            };
        match api.list(&Default::default()).await {
            Err(kube::Error::Api(status)) if status.code == 404 => {}
            listed => {
                return Ok(listed
                    .map_err(|error| refusal(format_args!("list {}", resource.plural), &error))?
                    .iter()
                    .map(|it| Manifest::new(json!(it)))
                    .collect());
            }
        }
    }
    Ok(Vec::new())
}

async fn of_cluster(session: &Session, object: &OpenStackCluster, found: &mut Findings) -> Result<()> {
    let is_provisioned = object.status.as_ref().is_some_and(Status::is_provisioned);
    found.require(is_provisioned, "status", "is not provisioned, so what CAPO has not yet noted would stop it; wait");
    if object.spec.cleanup.is_none() && object.spec.has_managed_network() {
        found.warn(
            "spec.cleanup",
            "its Services' load balancers will be deleted with it, unless you set loadBalancers to Keep",
        );
    }
    let api = Api::<Cluster>::namespaced(session.kubernetes()?.clone(), namespace_of(object));
    let owner = capi::owner(&object.metadata, "Cluster").filter(|_| is_provisioned);
    let Some(cluster) = (if let Some(name) = owner { capo_runtime::objects::get(&api, name).await? } else { None })
    else {
        return Ok(());
    };
    match Box::pin(plan::drift(session, object, &cluster)).await {
        Err(error) => found.add("", format_args!("its reconcile would fail: {error:#}")),
        // Every resource gets the owner mark.
        Ok(plan) => plan.actions.iter().filter(|it| it.verb != "adopt").for_each(|it| match it.kind {
            ResourceKind::SecurityGroupRules => {
                found.warn("", format_args!("would add {}: {}", it.name, plan::rules(it).join("; ")))
            }
            kind => found.warn("", format_args!("would {} {kind} {}", it.verb, it.name)),
        }),
    }
    Ok(())
}

async fn findings(session: &Session) -> Result<Vec<check::Row>> {
    let (mut rows, mut count) = (Vec::new(), 0);
    for kind in KINDS {
        for manifest in list(session, kind).await? {
            let title = format!("{kind}/{}/{}", manifest.namespace().unwrap_or_default(), manifest.name());
            progress(&title);
            let mut found = manifest.misfits.clone();
            // CAPO's own OpenStackServers are only read, and then removed.
            if found.0.is_empty()
                && !(kind == "OpenStackServer" && manifest.typed::<capo_api::OpenStackServer>()?.is_delegate())
            {
                found = review(kind, &manifest.object, None);
            }
            match kind {
                _ if !manifest.misfits.0.is_empty() => {}
                "OpenStackCluster" => Box::pin(of_cluster(session, &manifest.typed()?, &mut found)).await?,
                "OpenStackMachine" => {
                    let has_server = non_empty(&manifest.typed::<OpenStackMachine>()?.spec.provider_id).is_some();
                    found.require(
                        has_server,
                        "spec.providerID",
                        "is not set yet, so its server would not be known as its own; wait",
                    );
                }
                _ => {}
            }
            rows.extend(check::rows(&title, found));
            count += 1;
        }
    }
    ensure!(count > 0, "there is no object of CAPO's; is this the management cluster?");
    let selector = ListParams::default().labels("cluster.x-k8s.io/provider=infrastructure-openstack");
    for manager in Api::<Deployment>::all(session.kubernetes()?.clone()).list(&selector).await.into_iter().flatten() {
        let (mut found, pod) = (Findings::default(), manager.spec.as_ref().and_then(|it| it.template.spec.as_ref()));
        let flags = pod
            .iter()
            .flat_map(|it| &it.containers)
            .flat_map(|it| it.args.iter().flatten())
            .filter_map(|it| it.split('=').next());
        flags
            .filter(|flag| IDLE_FLAGS.iter().any(|it| flag.ends_with(it)))
            .for_each(|flag| found.warn(flag, "would have no effect"));
        rows.extend(check::rows(&format!("Deployment/{}", manager.name_any()), found));
    }
    Ok(rows)
}

pub async fn run(Args { common, .. }: Args) -> Result<ExitCode> {
    let session = Session { lends_credentials: false, ..Session::open(common.access).await? };
    let rows = working("reading", Box::pin(findings(&session))).await?;
    common.output.output.print(&rows, |all| check::view(all))?;
    Ok(ExitCode::from(if rows.iter().any(|row| row.severity == Severity::Error) { 2 } else { 0 }))
}
