//! The flags that most commands have.

use std::path::PathBuf;

use crate::output::Output;

/// The flags that say where to look.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Access")]
pub struct Access {
    /// The entry of clouds.yaml; by default OS_CLOUD, the OS_* variables, or the only entry
    #[arg(long, value_name = "NAME")]
    pub os_cloud: Option<String>,
    /// The management cluster's kubeconfig; by default KUBECONFIG or ~/.kube/config
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The namespace of objects that name none; by default the context's
    #[arg(short, long)]
    pub namespace: Option<String>,
}

#[derive(clap::Args)]
pub struct Common {
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub access: Access,
}
