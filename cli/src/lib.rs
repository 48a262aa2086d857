//! The commands of capo-rs, one to a module. They run the controllers' own code.

mod access;
mod adopt;
mod agent;
mod applied;
mod backups;
mod catalogue;
mod check;
mod clusters;
mod complete;
mod console;
mod create;
mod delete;
mod diagnose;
mod dns_servers;
mod draft;
mod edit;
mod follow;
mod gitops;
mod inventory;
mod ip_family;
mod kubeconfig;
mod manifests;
mod migrate;
mod new;
mod orphans;
mod output;
mod patches;
mod plan;
mod private;
mod render;
mod review;
mod session;
mod ssh;
mod status;
mod target;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

pub use self::follow::Exit;
pub use self::output::print;

#[derive(Subcommand)]
pub enum Command {
    /// Create a cluster that suits the cloud, wait for it, and write its kubeconfig
    #[command(
        after_help = "Examples:\n  capo-rs create demo\n  capo-rs create shop --production --bastion --api-access 192.0.2.0/24"
    )]
    Create(Box<create::Args>),
    /// List the clusters, with their health, size, certificates and backups
    #[command(after_help = "Examples:\n  capo-rs clusters\n  capo-rs clusters -A -o json")]
    Clusters(clusters::Args),
    /// Print a kubeconfig whose credential expires, or merge it into yours
    #[command(
        after_help = "Examples:\n  capo-rs kubeconfig demo >demo.kubeconfig\n  capo-rs kubeconfig demo --merge --ttl 1h"
    )]
    Kubeconfig(kubeconfig::Args),
    /// Open a shell on a machine, through the bastion
    #[command(after_help = "Examples:\n  capo-rs ssh demo\n  capo-rs ssh demo x7k2p -- sudo journalctl -u kubelet")]
    Ssh(ssh::Args),
    /// Print a server's console log
    #[command(after_help = "Example:\n  capo-rs console demo-control-plane-x7k2p --lines 50")]
    Console(console::Args),
    /// Name the first thing that is broken, and its fix; exits with 2 if there is one
    #[command(after_help = "Examples:\n  capo-rs diagnose demo\n  capo-rs diagnose demo --bundle support.tar.gz")]
    Diagnose(diagnose::Args),
    /// Show an upgrade, ask, make it and follow it
    #[command(after_help = "Examples:\n  capo-rs upgrade demo\n  capo-rs upgrade demo --to v1.34 --yes")]
    Upgrade(edit::Upgrade),
    /// Change the number of machines in a pool
    #[command(after_help = "Example:\n  capo-rs scale demo general 5")]
    Scale(edit::Scale),
    /// Replace a pool's machines, one after another
    #[command(after_help = "Example:\n  capo-rs roll demo general")]
    Roll(edit::Roll),
    /// Show what would go, ask, delete the cluster and check that nothing is left
    #[command(after_help = "Example:\n  capo-rs delete demo")]
    Delete(delete::Args),
    /// Put a running kubeadm cluster under a blueprint, with no machine replaced
    #[command(after_help = "Examples:\n  capo-rs adopt demo --dry-run\n  capo-rs adopt demo >demo.yaml")]
    Adopt(adopt::Args),
    /// List what would stop or change if capo-rs took CAPO's place; exits with 2 if something would stop
    #[command(after_help = "Example:\n  capo-rs migrate --check")]
    Migrate(migrate::Args),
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
    Flavors(catalogue::Args),
    /// List the images, the newest first
    #[command(after_help = "Example:\n  capo-rs images -o json")]
    Images(catalogue::Args),
    /// List the compute and volume zones
    #[command(after_help = "Example:\n  capo-rs zones")]
    Zones(catalogue::Args),
    /// List the external networks
    #[command(after_help = "Example:\n  capo-rs networks")]
    Networks(catalogue::Args),
    /// Show a cluster's resources, and whatever holds it up
    #[command(
        after_help = "Examples:\n  capo-rs status demo -n team-a --watch\n  capo-rs status demo --wait --timeout 20m"
    )]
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
            Self::Ssh(args) => return Box::pin(ssh::run(args)).await,
            Self::Diagnose(args) => return Box::pin(diagnose::run(args)).await,
            Self::Migrate(args) => return Box::pin(migrate::run(args)).await,
            Self::Status(args) => return Box::pin(status::run(args)).await,
            Self::Create(args) => Box::pin(create::run(*args)).await?,
            Self::Clusters(args) => Box::pin(clusters::run(args)).await?,
            Self::Kubeconfig(args) => Box::pin(kubeconfig::run(args)).await?,
            Self::Console(args) => Box::pin(console::run(args)).await?,
            Self::Upgrade(args) => Box::pin(edit::upgrade(args)).await?,
            Self::Scale(args) => Box::pin(edit::scale(args)).await?,
            Self::Roll(args) => Box::pin(edit::roll(args)).await?,
            Self::Delete(args) => Box::pin(delete::run(args)).await?,
            Self::Adopt(args) => Box::pin(adopt::run(args)).await?,
            Self::New(args) => Box::pin(new::run(*args)).await?,
            Self::Render(args) => render::run(&args)?,
            Self::Flavors(args) => catalogue::flavors(args).await?,
            Self::Images(args) => catalogue::images(args).await?,
            Self::Zones(args) => catalogue::zones(args).await?,
            Self::Networks(args) => catalogue::networks(args).await?,
            Self::Backup(command) => Box::pin(backups::run(command)).await?,
            Self::Restore(args) => Box::pin(backups::restore::run(args)).await?,
            Self::Agent(command) => Box::pin(agent::run(command)).await?,
            Self::Orphans(args) => Box::pin(orphans::run(args)).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
