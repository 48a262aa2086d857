//! `plan`: what applying manifests would do.

mod causes;
mod planned;
mod planner;
mod rollouts;
mod view;

use std::process::ExitCode;

use anyhow::Result;
use capo_api::lifecycle::Phase;
use clap::ValueEnum;

pub use self::planned::Planned;
pub use self::planner::{Plan, drift};
pub use self::view::{plan as view, rules};
use crate::access::Access;
use crate::manifests::{Files, Manifest};
use crate::output::{Format, print, working};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Args {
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
}

#[derive(Clone, Copy, ValueEnum)]
enum Stage {
    Network,
    Security,
    Cluster,
}

pub async fn run(Args { files, phase: stage, output, access }: Args) -> Result<ExitCode> {
    let manifests = &files.read()?;
    let Ok(format) = Format::from_str(&output, false) else {
        anyhow::ensure!(stage.is_none(), "--phase does not go with -o terraform");
        print(&working("planning", Box::pin(planner::terraform(&Session::open(access).await?, manifests))).await?)?;
        return Ok(ExitCode::SUCCESS);
    };
    let phase = stage.map(|stage| match stage {
        Stage::Network => Phase::Network,
        Stage::Security => Phase::Security,
        Stage::Cluster => Phase::Cluster,
    });
    let plan =
        working("planning", Box::pin(planner::plan(&Session::open_or_warn(access).await?, manifests, phase))).await?;
    format.print(&plan, view::plan)?;
    Ok(if plan.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

pub async fn of(session: &Session, manifests: &[Manifest]) -> Result<Plan> {
    planner::plan(session, manifests, None).await
}
