//! Completes the names of clusters, machines and pools in a shell.

use std::ffi::OsStr;
use std::time::Duration;

use clap_complete::engine::{ArgValueCompleter, CompletionCandidate};

use crate::access::Access;
use crate::session::Session;
use crate::target::{self, Target};

const PATIENCE: Duration = Duration::from_secs(3);

/// `names` gives those of one cluster. Nothing is offered on any failure.
fn completer(names: fn(&Target) -> Vec<String>) -> ArgValueCompleter {
    ArgValueCompleter::new(move |typed: &OsStr| {
        // The shell passes the line so far as our own arguments.
        let words: Vec<String> = std::env::args_os().filter_map(|it| it.into_string().ok()).collect();
        let flag = |names: &[&str]| {
            let apart = words.windows(2).find(|pair| names.contains(&&*pair[0])).map(|pair| &*pair[1]);
            apart
                .or(words
                    .iter()
                    .find_map(|word| word.split_once('=').filter(|it| names.contains(&it.0)))
                    .map(|it| it.1))
                .map(String::from)
        };
        let (kubeconfig, namespace) = (flag(&["--kubeconfig"]).map(Into::into), flag(&["-n", "--namespace"]));
        let read = async {
            let session =
                Session::open(Access { kubeconfig, namespace, context: flag(&["--context"]), os_cloud: None })
                    .await
                    .ok()?;
            let context = target::load(&session).await.ok()?;
            let mut clusters = target::cluster_names(&context);
            if let Some(named) = clusters.iter().find(|it| words.contains(it) && typed != it.as_str()) {
                clusters = vec![named.clone()];
            }
            Some(Vec::from_iter(
                clusters.iter().filter_map(|it| Target::within(&session, &context, it)).flat_map(|it| names(&it)),
            ))
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok();
        let all =
            runtime.and_then(|it| it.block_on(async { tokio::time::timeout(PATIENCE, Box::pin(read)).await.ok()? }));
        all.into_iter()
            .flatten()
            .filter(|it| it.starts_with(&*typed.to_string_lossy()))
            .map(CompletionCandidate::new)
            .collect()
    })
}

pub fn clusters() -> ArgValueCompleter {
    completer(|target| vec![target.name.clone()])
}

pub fn machines() -> ArgValueCompleter {
    completer(|target| target.servers().into_iter().map(|it| it.name).collect())
}

pub fn pools() -> ArgValueCompleter {
    completer(|target| target.blueprint.iter().flat_map(|it| it.spec.pools()).map(|(name, ..)| name.into()).collect())
}
