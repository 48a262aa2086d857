//! `backup` and `restore`.

mod recreate;
pub mod restore;
mod source;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use capo_api::annotation::BACK_UP;
use capo_api::blueprint::backup::key_secret;
use capo_api::condition::{self, BACKUP_READY, Reason, Truth};
use capo_api::kind::Kind;
use capo_api::{OpenStackBlueprint, digest};
use capo_backup::bundle;
use capo_backup::catalogue::{Backup, Catalogue};
use capo_runtime::{NotReady, objects, random_id};
use jiff::Timestamp;
use kube::Api;
use kube::api::Patch;
use serde_json::json;

use self::source::Source;
use crate::access::{Access, Common};
use crate::output::{progress, table, working};
use crate::private;
use crate::session::Session;

const LOOK_AGAIN: Duration = Duration::from_secs(1);
/// Longer than the Job may take.
const PATIENCE: Duration = Duration::from_secs(3900);

#[derive(clap::Subcommand)]
pub enum Command {
    /// Take one now, and wait for it
    Create {
        /// The blueprint's name
        #[arg(add = crate::complete::clusters())]
        cluster: String,
        #[command(flatten)]
        common: Common,
    },
    /// List them, the oldest first
    List {
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        common: Common,
    },
    /// Read one to its end, and check it and the copy of the cluster's objects
    Verify(One),
    /// Write etcd's snapshot, decrypted, to a file that only you can read
    Download {
        #[command(flatten)]
        one: One,
        #[arg(long, value_name = "FILE")]
        to: PathBuf,
        /// Write the cluster's objects and Secrets in the management cluster instead
        #[arg(long, conflicts_with = "backup")]
        objects: bool,
    },
}

#[derive(clap::Args)]
pub struct One {
    #[command(flatten)]
    source: Source,
    /// By default the newest
    #[arg(long, value_name = "NAME")]
    backup: Option<String>,
    #[command(flatten)]
    access: Access,
}

pub async fn run(command: Command) -> Result<()> {
    match command {
        Command::Create { cluster, common } => {
            let name = working("backing up", Box::pin(create(&Session::open(common.access).await?, &cluster))).await?;
            eprintln!("capo-rs: keep a copy of Secret {}; no backup can be opened without it", key_secret(&cluster));
            common.output.output.print(&json!({"name": name}), |_| format!("{name}\n"))
        }
        Command::List { source, common } => {
            let (store, _) = source.open(&Session::open(common.access).await?).await?;
            let all = Catalogue::read(&store, Timestamp::now()).await?;
            let row = |it: &&Backup| {
                [it.name.clone(), it.time.to_string(), format!("{:.1} MiB", it.bytes as f64 / 1_048_576.0)]
            };
            common
                .output
                .output
                .print(&Vec::from_iter(all.complete()), |all| table(["NAME", "TAKEN", "STORED"], all.iter().map(row)))
        }
        Command::Verify(one) => working("verifying", Box::pin(read(one, None, false))).await,
        Command::Download { one, to, objects } => working("downloading", Box::pin(read(one, Some(to), objects))).await,
    }
}

/// With no `path` it only checks.
async fn read(One { source, backup, access }: One, path: Option<PathBuf>, only_objects: bool) -> Result<()> {
    let (store, key) = source.open(&Session::open(access).await?).await?;
    let key = key?;
    if let Some(path) = path.as_ref().filter(|_| only_objects) {
        let text = capo_render::text::yaml(&bundle::read(&store, &key).await?)?;
        return private::write(path, &text).with_context(|| format!("--to {}", path.display()));
    }
    let all = Catalogue::read(&store, Timestamp::now()).await?;
    let backup = all.find(backup.as_deref())?;
    let description = backup.describe(&store).await.context(backup.name.clone())?;
    let Some(path) = path else {
        description.open(&store, &key, std::io::sink()).await.context(backup.name.clone())?;
        let count = bundle::read(&store, &key).await?.len();
        return crate::print(&format!(
            "{} is whole, and so is the copy of the cluster's {count} objects.\n",
            backup.name
        ));
    };
    // Only a whole snapshot gets the name.
    let (draft, failure) = (path.with_added_extension("part"), || format!("--to {}", path.display()));
    let opened =
        description.open(&store, &key, std::io::BufWriter::new(private::create(&draft).with_context(failure)?)).await;
    opened.inspect_err(|_| _ = std::fs::remove_file(&draft)).context(backup.name.clone())?;
    std::fs::rename(draft, &path).with_context(failure)
}

async fn create(session: &Session, cluster: &str) -> Result<String> {
    ensure!(source::blueprint(session, cluster).await?.spec.backup.is_some(), "{cluster} has no spec.backup");
    let (api, request) =
        (Api::<OpenStackBlueprint>::namespaced(session.kubernetes()?.clone(), session.namespace()), random_id());
    let patch = Patch::Merge(json!({"metadata": {"annotations": {BACK_UP: request}}}));
    api.patch(cluster, &objects::patch_params(), &patch)
        .await
        .map_err(|error| NotReady::kubernetes("ask for the backup", &error))?;
    let (ending, began) = (format!("-asked-{}", &digest::of_text(&request)[..4]), std::time::Instant::now());
    while began.elapsed() < PATIENCE {
        tokio::time::sleep(LOOK_AGAIN).await;
        let object = source::blueprint(session, cluster).await?;
        if let Some(name) =
            object.status.as_ref().and_then(|it| it.backup.as_ref()?.last.clone()).filter(|it| it.ends_with(&ending))
        {
            return Ok(name);
        }
        let trouble = |kind| condition::get(object.conditions(), kind).filter(|it| it.status != Truth::True);
        let Some(why) = trouble(BACKUP_READY).or(trouble(condition::READY)) else { continue };
        let message = why.message.as_deref().unwrap_or_default();
        // An older failure stays on show until the controller has taken up the request.
        let is_new = message.contains(&ending) || began.elapsed() > Duration::from_secs(60);
        if is_new && why.known_reason().is_some_and(|it| it != Reason::WaitingForBackup && !it.is_wait()) {
            bail!("{message}");
        }
        progress(message);
    }
    bail!("the backup has not ended; `kubectl describe osb {cluster}` says why")
}
