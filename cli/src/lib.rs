//! The commands of capo-rs, one to a module. They run the controllers' own code. Only `backup create` and `restore`
//! write to Kubernetes.

mod access;
mod agent;
mod applied;
mod backups;
mod catalogue;
mod check;
mod dns_servers;
mod inventory;
mod manifests;
mod new;
mod orphans;
mod output;
mod patches;
mod plan;
mod private;
mod render;
mod review;
mod session;
mod status;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

use self::access::Common;
pub use self::output::print;

#[derive(Subcommand)]
pub enum Command {
    /// Look at the cloud, and print a blueprint and its Secret
    #[command(
        after_help = "Examples:\n  capo-rs new demo | kubectl apply -f -\n  capo-rs new demo --secret-file ~/demo-secret.yaml >demo.yaml\n  capo-rs new demo --topology private --bastion --ssh-access 192.0.2.0/24"
    )]
    New(Box<new::Args>),
    /// Check manifests, by themselves and against the cloud; exits with 1 on any error
    #[command(
        after_help = "Examples:\n  capo-rs check -f cluster.yaml\n  clusterctl generate cluster demo | capo-rs check --offline -f -"
    )]
    Check(check::Args),
    /// Print the objects that blueprints generate, offline
    #[command(after_help = "Example:\n  capo-rs render -f blueprint.yaml -f channel.yaml >cluster.yaml")]
    Render(render::Args),
    /// Show what applying manifests would do; exits with 0 for nothing, 2 for changes, 1 on an error
    #[command(
        after_help = "Examples:\n  capo-rs plan -f blueprint.yaml\n  capo-rs plan -f blueprint.yaml --phase network -o json\n  capo-rs plan -f blueprint.yaml -o terraform >main.tf"
    )]
    Plan(plan::Args),
    /// List the flavors that can run a node
    #[command(after_help = "Example:\n  capo-rs flavors --os-cloud production")]
    Flavors(Common),
    /// List the images, the newest first
    #[command(after_help = "Example:\n  capo-rs images -o json")]
    Images(Common),
    /// List the compute and volume zones
    #[command(after_help = "Example:\n  capo-rs zones")]
    Zones(Common),
    /// List the external networks
    #[command(after_help = "Example:\n  capo-rs networks")]
    Networks(Common),
    /// Show a cluster's resources, and whatever holds it up
    #[command(after_help = "Example:\n  capo-rs status demo -n team-a --watch")]
    Status(status::Args),
    /// List marked resources whose owner is not in this management cluster
    #[command(
        after_help = "Examples:\n  capo-rs orphans\n  capo-rs orphans --delete team-a/demo --delete 5f1c0e9a7b3d2e41"
    )]
    Orphans(orphans::Args),
    /// Take, list, check and fetch a cluster's backups
    #[command(
        subcommand,
        after_help = "Examples:\n  capo-rs backup create demo\n  capo-rs backup verify demo\n  capo-rs backup download demo --to etcd.db"
    )]
    Backup(backups::Command),
    /// Take a cluster back to a backup, or with --from bring it into a new management cluster
    #[command(
        after_help = "Examples:\n  capo-rs restore demo\n  capo-rs restore demo --backup 20270101-060000-scheduled\n  capo-rs restore demo --from capo-rs-default-demo-5f1c0e9a --key-file demo.key"
    )]
    Restore(backups::restore::Args),
    #[command(subcommand, hide = true)]
    Agent(agent::Command),
}

impl Command {
    pub async fn run(self) -> Result<ExitCode> {
        match self {
            Self::Check(args) => return Box::pin(check::run(args)).await,
            Self::Plan(args) => return Box::pin(plan::run(args)).await,
            Self::New(args) => Box::pin(new::run(*args)).await?,
            Self::Render(args) => render::run(&args)?,
            Self::Flavors(args) => catalogue::flavors(args).await?,
            Self::Images(args) => catalogue::images(args).await?,
            Self::Zones(args) => catalogue::zones(args).await?,
            Self::Networks(args) => catalogue::networks(args).await?,
            Self::Status(args) => Box::pin(status::run(args)).await?,
            Self::Backup(command) => Box::pin(backups::run(command)).await?,
            Self::Restore(args) => Box::pin(backups::restore::run(args)).await?,
            Self::Agent(command) => Box::pin(agent::run(command)).await?,
            Self::Orphans(args) => Box::pin(orphans::run(args)).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
