//! `restore`: takes a cluster back to a backup, or a new management cluster back to its cluster.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use capo_api::OpenStackRestore;
use capo_api::condition::{self, READY};
use capo_api::kind::Kind;
use capo_api::restore::{Phase, RestoreSpec};
use capo_backup::catalogue::{self, Backup, Catalogue};
use capo_runtime::objects;
use jiff::{SignedDuration, Timestamp};
use kube::Api;

use super::recreate;
use super::source::{self, Source};
use crate::access::Access;
use crate::output::{confirm, plain, progress};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// By default the newest
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    backup: Option<String>,
    /// Start a new control plane on an external etcd as it is, with no backup
    #[arg(long, conflicts_with_all = ["from", "backup"])]
    keep_etcd: bool,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    access: Access,
}

pub async fn run(Args { source, backup, keep_etcd, yes, access }: Args) -> Result<()> {
    let (session, cluster, now) = (Session::open(access).await?, &source.cluster, Timestamp::now());
    ensure!(
        source.from.is_some() || !source.has_key_file(),
        "--key-file goes with --from; a restore reads the key from its Secret"
    );
    if source.from.is_some() {
        let (store, key) = source.open(&session).await?;
        return recreate::run(&session, cluster, capo_backup::bundle::read(&store, &key?).await?, yes).await;
    }
    let is_stacked = source::blueprint(&session, cluster).await?.spec.has_stacked_etcd();
    let (backup, warning) = if keep_etcd {
        (None, format!("The control plane of {cluster} is replaced. Its data stays."))
    } else {
        let all = Catalogue::read(&source.open(&session).await?.0, now).await?;
        let Backup { name, time, .. } = all.find(backup.as_deref())?;
        let hint = if is_stacked { "" } else { " If etcd itself is whole, --keep-etcd loses nothing." };
        (
            Some(name.clone()),
            format!(
                "{cluster} goes back to {time}. What it has stored since is lost, and its control plane is replaced.{hint}"
            ),
        )
    };
    confirm(yes, &warning, "restore", "nothing was restored")?;

    let start_by = format!("{:.0}", Timestamp::now() + SignedDuration::from_mins(15));
    let spec = RestoreSpec { cluster_name: cluster.clone(), backup, keep_etcd: keep_etcd.then_some(true), start_by };
    let name = format!("{cluster}-{}", catalogue::name(now, "restore"));
    let api = Api::<OpenStackRestore>::namespaced(session.kubernetes()?.clone(), session.namespace());
    objects::create(&api, &OpenStackRestore::new(&name, spec)).await?;
    eprintln!("The restore goes on if you stop this; `kubectl get openstackrestore {name}` shows it.");
    let mut shown = None;
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        // The management cluster may be away for a moment.
        let Ok(object) = objects::get(&api, &name).await else { continue };
        let Some(object) = object else { bail!("OpenStackRestore {name} was deleted") };
        let (phase, ready) =
            (object.status.as_ref().and_then(|it| it.phase), condition::get(object.conditions(), READY));
        let message = ready.and_then(|it| it.message.as_deref()).unwrap_or_default();
        progress("");
        match phase {
            Some(Phase::Refused) => bail!("{}; the cluster was not touched", plain(message)),
            Some(Phase::Done) => break,
            Some(phase) if shown.replace(phase) != Some(phase) => eprintln!("{phase:?}"),
            _ => progress(message),
        }
    }
    eprintln!(
        "The API answers again. `capo-rs status {cluster} --watch` shows the rest of the control plane come back."
    );
    Ok(())
}
