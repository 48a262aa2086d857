//! `console`: a server's console log, from Nova.

use anyhow::{Context, Result};
use capo_cloud::nova::console_log;
use serde_json::json;

use crate::access::Common;
use crate::complete;
use crate::output::{plain, working};
use crate::session::Session;
use crate::target::{self, Target};

#[derive(clap::Args)]
pub struct Args {
    /// Its name, or a part of it
    #[arg(add = complete::machines())]
    machine: String,
    /// Only the last ones
    #[arg(long, value_name = "N")]
    lines: Option<u32>,
    #[command(flatten)]
    common: Common,
}

pub async fn run(Args { machine, lines, common }: Args) -> Result<()> {
    let session = Session::open(common.access).await?;
    let context = target::load(&session).await?;
    let clusters =
        Vec::from_iter(target::cluster_names(&context).iter().filter_map(|it| Target::within(&session, &context, it)));
    let all = clusters.iter().flat_map(|it| it.servers().into_iter().map(move |server| (it, server))).collect();
    let (cluster, server) = target::choose(all, &machine, |it| &it.1)?;
    let id = server.id.as_ref().with_context(|| format!("{} has no server yet", server.name))?;
    let project = cluster.project(server.identity.as_ref()).await?;
    // Nova counts what follows the last line's end as a line.
    let log = working("reading", console_log(&project.client, id, lines.map(|count| count.saturating_add(1))))
        .await
        .context("cannot read the console log")?;
    let colours = regex::Regex::new("\x1b\\[[0-9;?]*[A-Za-z]")?;
    let all = Vec::from_iter(colours.replace_all(&log, "").lines().map(|line| plain(line).trim_end().to_owned()));
    let lines = &all[lines.map_or(0, |count| all.len().saturating_sub(count as usize))..];
    common
        .output
        .output
        .print(&json!({"machine": server.name, "server": id, "lines": lines}), |_| lines.join("\n") + "\n")
}
