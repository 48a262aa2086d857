//! Waits for work that the controllers do, and shows how far it is.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use capo_api::OpenStackBlueprint;
use capo_api::condition::{self, Condition, READY, STALLED, Truth, UP_TO_DATE};
use capo_api::kind::Kind;
use capo_runtime::objects;
use kube::Api;

use crate::output::{plain, progress};
use crate::session::Session;

const LOOK_AGAIN: Duration = Duration::from_secs(1);
/// Many a failure passes by itself.
const FAILURE_PATIENCE: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct Wait {
    /// Do not wait for it to end
    #[arg(long)]
    pub no_wait: bool,
    /// How long to wait, such as 20m or 2h
    #[arg(long, default_value = "2h", value_name = "TIME")]
    pub timeout: jiff::SignedDuration,
}

/// An error that has an exit code of its own.
#[derive(Debug)]
pub struct Exit(pub u8, pub String);

impl std::fmt::Display for Exit {
    fn fmt(&self, output: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        output.write_str(&self.1)
    }
}

impl std::error::Error for Exit {}

/// Asks `look` until it has nothing to wait for. Ctrl-C and the timeout end only the waiting.
pub async fn until(
    session: &Session,
    cluster: &str,
    timeout: jiff::SignedDuration,
    mut look: impl AsyncFnMut() -> Result<Option<String>>,
) -> Result<()> {
    let hint =
        format!("the work goes on, and `capo-rs status {cluster} -n {} --watch` follows it", session.namespace());
    let (began, mut shown) = (Instant::now(), String::new());
    let watch = async {
        while let Some(state) = look().await? {
            if began.elapsed() > timeout.unsigned_abs() {
                bail!(Exit(2, format!("after {timeout:#} it is still not done: {state}; {hint}")));
            }
            let line =
                format!("[{}:{:02}] {}", began.elapsed().as_secs() / 60, began.elapsed().as_secs() % 60, plain(&state));
            if std::io::stderr().is_terminal() {
                progress(&line);
            } else if state != shown {
                eprintln!("{line}");
            }
            shown = state;
            tokio::time::sleep(LOOK_AGAIN).await;
        }
        Ok(())
    };
    let ended = tokio::select! {
        ended = Box::pin(watch) => ended,
        _ = tokio::signal::ctrl_c() => Err(Exit(130, hint.clone()).into()),
    };
    progress("");
    ended
}

/// Until the blueprint is Ready with its present spec. Returns what a roll still waits for, if it is held.
pub async fn blueprint(session: &Session, name: &str, wait: &Wait) -> Result<Option<String>> {
    let api = Api::<OpenStackBlueprint>::namespaced(session.kubernetes()?.clone(), session.namespace());
    let (mut sound_at, mut held) = (Instant::now(), None);
    let look = async || {
        let object = match objects::get(&api, name).await {
            Ok(Some(object)) => object,
            Ok(None) => bail!("the blueprint {name} was deleted"),
            Err(why) => return Ok(Some(why.to_string())),
        };
        let current = |kind| {
            condition::get(object.conditions(), kind).filter(|it| it.observed_generation == object.metadata.generation)
        };
        let message = |it: &Condition| it.message.clone().unwrap_or_default();
        let Some(ready) = current(READY) else { return Ok(Some("waiting for the provider".into())) };
        if current(STALLED).is_none_or(|it| it.status != Truth::True) {
            sound_at = Instant::now();
        } else if sound_at.elapsed() > FAILURE_PATIENCE {
            bail!(Exit(
                2,
                format!("{}; `capo-rs diagnose {name}` looks further, and the provider goes on trying", message(ready))
            ));
        }
        held = current(UP_TO_DATE).filter(|it| it.status != Truth::True).map(message);
        Ok((ready.status != Truth::True).then(|| message(ready)))
    };
    if !wait.no_wait {
        until(session, name, wait.timeout, look).await?;
    }
    Ok(held)
}
