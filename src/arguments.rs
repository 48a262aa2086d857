//! The arguments of the commands for operators.

use std::path::PathBuf;

use capo_controllers::operator::{Access, Choices};
use clap::{Args, Subcommand, ValueEnum};

use crate::output::Output;

#[derive(Subcommand)]
pub enum Command {
    /// Look at the cloud, and print a blueprint and its Secret
    #[command(
        after_help = "Examples:\n  capo-rs new demo | kubectl apply -f -\n  capo-rs new demo --topology private --bastion --ssh-access 192.0.2.0/24"
    )]
    New {
        #[command(flatten)]
        choices: Box<Choices>,
        #[command(flatten)]
        output: Objects,
        #[command(flatten)]
        access: Access,
    },
    /// Check manifests, by themselves and against the cloud; exits with 1 on any error
    #[command(
        after_help = "Examples:\n  capo-rs check -f cluster.yaml\n  clusterctl generate cluster demo | capo-rs check --offline -f -"
    )]
    Check {
        #[command(flatten)]
        files: Files,
        /// Leave out what needs the cloud or the management cluster
        #[arg(long)]
        offline: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Print the objects that blueprints generate, offline
    #[command(after_help = "Example:\n  capo-rs render -f blueprint.yaml -f channel.yaml >cluster.yaml")]
    Render {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        output: Objects,
    },
    /// Show what applying manifests would do; exits with 0 for nothing, 2 for changes, 1 on an error
    #[command(
        after_help = "Examples:\n  capo-rs plan -f blueprint.yaml\n  capo-rs plan -f blueprint.yaml --phase network -o json\n  capo-rs plan -f blueprint.yaml -o terraform >main.tf"
    )]
    Plan {
        #[command(flatten)]
        files: Files,
        /// Show only one stage
        #[arg(long, value_enum)]
        phase: Option<Stage>,
        /// `terraform` exports the static infrastructure instead
        #[arg(short, long, default_value = "table", value_parser = ["table", "json", "yaml", "terraform"], value_name = "FORMAT")]
        output: String,
        #[command(flatten)]
        access: Access,
    },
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
    Status {
        cluster: String,
        /// Show each change, until nothing holds the cluster up or it is gone
        #[arg(short, long)]
        watch: bool,
        #[command(flatten)]
        common: Common,
    },
    /// List marked resources whose owner is not in this management cluster
    #[command(
        after_help = "Examples:\n  capo-rs orphans\n  capo-rs orphans --delete team-a/demo --delete 5f1c0e9a7b3d2e41"
    )]
    Orphans {
        /// Delete the resources of this owner, by its name or its id. Another management cluster may still use them
        #[arg(long, value_name = "OWNER")]
        delete: Vec<String>,
        /// Do not ask first
        #[arg(long, requires = "delete")]
        yes: bool,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub access: Access,
}

#[derive(Args)]
pub struct Files {
    /// A file of YAML or JSON manifests, or `-` for standard input; at most 4 MiB
    #[arg(short, long = "filename", required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Objects {
    /// The form of the output
    #[arg(short, long, default_value = "yaml", value_parser = ["yaml", "json"], value_name = "FORMAT")]
    pub output: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    Network,
    Security,
    Cluster,
}
