//! `agent`: what a workload cluster's machines run for backups, restores and a managed etcd.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use capo_backup::agent::{Fetching, Saving};
use capo_backup::catalogue;
use capo_etcd::members::Membership;
use jiff::Timestamp;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Store a snapshot of etcd
    Save { settings: PathBuf, name: Option<String> },
    /// Print a stored snapshot
    Fetch { settings: PathBuf },
    /// Keep etcd's members as the JSON says, and print them whenever they change
    Members { settings: String },
}

fn read<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let text = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    // The parser's own message could quote a credential.
    serde_json::from_slice(&text).map_err(|_| anyhow!("{} is not from this version of capo-rs", path.display()))
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Save { settings, name } => {
            let name = name.unwrap_or_else(|| catalogue::name(Timestamp::now(), "scheduled"));
            read::<Saving>(&settings)?.save(&name).await?;
            eprintln!("capo-rs: stored {name}");
        }
        Command::Fetch { settings } => {
            read::<Fetching>(&settings)?.fetch(std::io::BufWriter::new(std::io::stdout())).await?
        }
        Command::Members { settings } => {
            let membership: Membership = serde_json::from_str(&settings)?;
            let (http, mut shown) = (membership.etcd.client().map_err(anyhow::Error::msg)?, None);
            loop {
                let members = membership.step(&http).await;
                if shown.replace(members.clone()).as_ref() != Some(&members) {
                    crate::print(&format!("{}\n", serde_json::json!(members)))?;
                }
                tokio::time::sleep(std::time::Duration::from_secs(2)).await;
            }
        }
    }
    Ok(())
}
