//! `check`: what the API server, the webhook and the controllers would find.

mod live;

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::Result;
use capo_api::finding::{Finding, Findings, Severity};
use capo_api::{OpenStackBlueprint, OpenStackCluster};
use capo_kinds::{blueprint, openstack_server};
use capo_runtime::Controllers;
use serde::Serialize;

use self::live::Live;
use crate::access::Common;
use crate::dns_servers;
use crate::manifests::{Files, Manifest};
use crate::output::{GREEN, paint, table, working};
use crate::review::review;
use crate::session::Session;

/// Those whose objects the checks look at.
const KINDS: &[fn(&mut Controllers)] = &[blueprint::setup, openstack_server::setup];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// Leave out what needs the cloud or the management cluster
    #[arg(long)]
    offline: bool,
    #[command(flatten)]
    common: Common,
}

pub async fn run(Args { files, offline, common }: Args) -> Result<ExitCode> {
    let manifests = files.read()?;
    let session = if offline { None } else { Some(Session::open_or_warn(common.access).await?) };
    let rows = working("checking", Box::pin(check(session.as_ref(), &manifests))).await?;
    common.output.output.print(&rows, |all| view(all))?;
    Ok(u8::from(rows.iter().any(|row| row.severity == Severity::Error)).into())
}

/// Prints the findings to standard error, and fails if one is an error.
pub async fn require(session: &Session, manifests: &[Manifest], otherwise: &str) -> Result<()> {
    let rows = working("checking", Box::pin(check(Some(session), manifests))).await?;
    if !rows.is_empty() {
        eprint!("{}", view(&rows));
    }
    anyhow::ensure!(rows.iter().all(|row| row.severity != Severity::Error), "{otherwise}");
    Ok(())
}

/// A finding, and the object that it is about.
#[derive(Debug, PartialEq, Serialize)]
pub struct Row {
    pub severity: Severity,
    object: String,
    field: String,
    problem: String,
}

pub fn rows(object: &str, Findings(all): Findings) -> Vec<Row> {
    all.into_iter()
        .map(|Finding { severity, field, problem }| Row { severity, object: object.into(), field, problem })
        .collect()
}

pub fn view(all: &[Row]) -> String {
    if all.is_empty() {
        return paint(GREEN, "No findings.\n");
    }
    let cells = |it: &Row| {
        [format!("{:?}", it.severity).to_lowercase(), it.object.clone(), it.field.clone(), it.problem.clone()]
    };
    table(["SEVERITY", "OBJECT", "FIELD", "PROBLEM"], all.iter().map(cells))
}

fn subnets_without_dns(manifest: &Manifest) -> Result<Vec<Row>> {
    let (path, spec) = match manifest.kind() {
        "OpenStackBlueprint" => ("spec.infrastructure", manifest.typed::<OpenStackBlueprint>()?.spec.cluster_spec()),
        "OpenStackCluster" => ("spec", manifest.typed::<OpenStackCluster>()?.spec),
        _ => return Ok(Vec::new()),
    };
    let warning = |index| Row {
        severity: Severity::Warning,
        object: manifest.title(),
        field: format!("{path}.managedSubnets[{index}].dnsNameservers"),
        problem: "is empty, so the machines resolve names only if the cloud has default DNS servers".into(),
    };
    Ok(dns_servers::missing(&spec).map(warning).collect())
}

/// With no session, only what needs no cloud.
async fn check(session: Option<&Session>, manifests: &[Manifest]) -> Result<Vec<Row>> {
    let mut all = Vec::new();
    for manifest in manifests {
        all.extend(rows(&manifest.title(), manifest.misfits.clone()));
        if manifest.misfits.0.is_empty() {
            all.extend(rows(&manifest.title(), review(manifest.kind(), &manifest.object, None)));
            all.extend(subnets_without_dns(manifest)?);
        }
    }
    if all.is_empty() && manifests.iter().all(|manifest| !manifest.kind().starts_with("OpenStack")) {
        anyhow::bail!("there is no object of capo-rs to check");
    }
    let Some(session) = session else { return Ok(all) };
    let mut by_namespace = BTreeMap::<&str, Vec<&Manifest>>::new();
    for manifest in manifests.iter().filter(|manifest| manifest.misfits.0.is_empty()) {
        by_namespace.entry(manifest.namespace().unwrap_or(session.namespace())).or_default().push(manifest);
    }
    for (namespace, group) in by_namespace {
        let live = Live {
            context: session.context(KINDS, namespace, manifests, None).await?,
            client: session.kubernetes().ok(),
            began: session.began,
            namespace,
            group,
        };
        for finding in Box::pin(live.check()).await? {
            if !all.contains(&finding) {
                all.push(finding);
            }
        }
    }
    Ok(all)
}
