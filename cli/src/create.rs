//! `create`: `new`, `check`, an apply and the wait in one.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use capo_render::text::yaml;
use capo_runtime::generated::Key;
use serde_json::json;

use crate::access::Common;
use crate::draft::{Choices, Draft, draft};
use crate::follow::{self, Wait};
use crate::kubeconfig::{self, USUAL_LIFETIME};
use crate::manifests::Manifest;
use crate::session::{Session, refusal};
use crate::target::{self, Target};
use crate::{applied, check, private};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choices: Choices,
    /// Where NAME.kubeconfig is written
    #[arg(long, default_value = ".", value_name = "DIRECTORY")]
    output_dir: PathBuf,
    #[command(flatten)]
    wait: Wait,
    #[command(flatten)]
    common: Common,
}

pub async fn run(Args { choices, output_dir, wait, common }: Args) -> Result<()> {
    let (session, name) = (Session::open(common.access).await?, choices.name.clone());
    let (namespace, path) = (session.namespace(), output_dir.join(format!("{name}.kubeconfig")));
    let exists = Target::within(&session, &target::load(&session).await?, &name).is_some();
    ensure!(!exists, "namespace {namespace} already has a cluster {name}; `capo-rs status {name}` shows it");
    ensure!(output_dir.is_dir(), "--output-dir: {} is no directory", output_dir.display());
    ensure!(wait.no_wait || !path.exists(), "{} exists; remove it, or give another --output-dir", path.display());
    let Draft { secret, blueprint, notes } = Box::pin(draft(&session, choices)).await?;
    notes.iter().for_each(|note| eprintln!("capo-rs: {note}"));
    let (has_backups, manifests) = (
        blueprint["spec"]["backup"].is_object(),
        Vec::from_iter(secret.into_iter().chain([blueprint]).map(Manifest::new)),
    );
    check::require(&session, &manifests, "nothing was created").await?;

    for Manifest { object, .. } in &manifests {
        let (api, Key { kind, name, .. }) = (applied::api(session.kubernetes()?, namespace, object)?, Key::of(object));
        // Another cluster may live on a Secret of that name. One that an earlier run left has the same content.
        if let Some(there) =
            api.get_opt(&name).await.map_err(|error| refusal(format_args!("read {kind} {name}"), &error))?
        {
            let is_same = json!(Manifest::new(object.clone()).secret()?.data) == there.data["data"];
            ensure!(is_same, "{kind} {name} exists with other contents; delete it if nothing uses it");
            continue;
        }
        let created = api.create(&Default::default(), &serde_json::from_value(object.clone())?).await;
        created.map_err(|error| refusal(format_args!("create {kind} {name}"), &error))?;
    }
    follow::blueprint(&session, &name, &wait).await?;
    if wait.no_wait {
        return common
            .output
            .output
            .print(&json!({"name": name, "namespace": namespace}), |_| format!("{name} is being created.\n"));
    }
    let file = Box::pin(kubeconfig::issue(&Target::find(&session, &name).await?, None, USUAL_LIFETIME)).await?;
    private::write(&path, &yaml(std::slice::from_ref(&file))?)
        .with_context(|| format!("cannot write {}", path.display()))?;
    if has_backups {
        eprintln!("capo-rs: keep a copy of Secret {name}-backup-key; no backup can be opened without it");
    }
    let endpoint = &file["clusters"][0]["cluster"]["server"];
    common.output.output.print(
        &json!({"name": name, "namespace": namespace, "endpoint": endpoint, "kubeconfig": path}),
        |_| {
            format!(
                "{name} is ready. Its kubeconfig lasts 8 hours, and `capo-rs kubeconfig {name}` gives a new one.\n{}\n",
                path.display()
            )
        },
    )
}
