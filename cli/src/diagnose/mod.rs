//! `diagnose`: walks from a cluster's credentials to its add-ons, and names the first link that is broken.

mod bundle;
mod conditions;
mod infrastructure;
mod report;
mod servers;
mod workload;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use self::report::{Link, Report};
use crate::access::Common;
use crate::complete;
use crate::output::working;
use crate::session::Session;
use crate::target::Target;

#[derive(clap::Args)]
pub struct Args {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// Also write a support archive, which holds no secret
    #[arg(long, value_name = "FILE.tar.gz")]
    bundle: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub async fn run(Args { cluster, bundle, common }: Args) -> Result<ExitCode> {
    // It is the cluster's own credentials that have to work.
    let session = Session { lends_credentials: false, ..Session::open(common.access).await? };
    let (target, mut report) = (Target::find(&session, &cluster).await?, Report::default());
    working("reading its objects", Box::pin(conditions::check(&target, &mut report))).await;
    let in_cloud =
        [Link::Network, Link::SecurityGroups, Link::Servers, Link::Images, Link::Console, Link::LoadBalancer];
    match working("logging in", Box::pin(target.project(None))).await {
        Ok(project) => {
            working("reading the network", Box::pin(infrastructure::check(&session, &target, &project, &mut report)))
                .await?;
            working("reading the servers", Box::pin(servers::check(&target, &project, &mut report))).await?;
        }
        Err(error) => {
            let is_refused =
                |why: &capo_runtime::NotReady| why.reason == capo_api::condition::Reason::OpenStackAuthenticationFailed;
            match error.downcast_ref().is_some_and(is_refused) {
                true => report.add(Link::Credentials, error, conditions::RENEW),
                false => {
                    eprintln!("capo-rs: the cloud is left out: {}", crate::output::plain(&error.to_string()));
                    report.unchecked.push(Link::Credentials);
                }
            }
            report.unchecked.extend(in_cloud);
        }
    }
    working("reading the cluster", Box::pin(workload::check(&target, &mut report))).await?;
    common.output.output.print(&report, Report::view)?;
    if let Some(path) = bundle {
        Box::pin(bundle::write(&session, &target, &report, &path))
            .await
            .with_context(|| format!("--bundle {}", path.display()))?;
    }
    Ok(ExitCode::from(if report.faults.is_empty() { 0 } else { 2 }))
}
