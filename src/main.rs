//! The capo-rs command.

mod logging;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use capo_controllers::manager;
use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(version, about, propagate_version = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the controllers
    Manager {
        #[command(flatten)]
        options: Box<manager::Options>,
        #[command(flatten)]
        logging: logging::Options,
    },
    /// Print the CustomResourceDefinitions
    Crds {
        /// Write one file for each into this directory instead
        #[arg(long, value_name = "DIRECTORY")]
        output_dir: Option<PathBuf>,
    },
    /// Print the API reference, as Markdown
    Reference,
}

fn main() -> ExitCode {
    let complain = |error: &anyhow::Error| eprintln!("capo-rs: {error:#}");
    match Cli::parse_from(arguments()).command {
        Command::Manager { options, logging } => {
            logging.install();
            exit_code(run_manager(*options), |error| tracing::error!("{error:#}"))
        }
        Command::Crds { output_dir } => exit_code(write_crds(output_dir), complain),
        Command::Reference => exit_code(capo_render::reference::markdown().and_then(|page| print(&page)), complain),
    }
}

/// CAPO's Deployment runs `/manager` with flags alone, so that name stands for the subcommand.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if arguments.first().is_some_and(|program| Path::new(program).ends_with("manager")) {
        arguments.insert(1, "manager".into());
    }
    arguments
}

/// Unlike `print!`, this does not panic on a closed pipe.
fn print(text: &str) -> Result<()> {
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

fn exit_code(result: Result<()>, report: impl Fn(&anyhow::Error)) -> ExitCode {
    result.inspect_err(report).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run_manager(options: manager::Options) -> Result<()> {
    let runtime = tokio::runtime::Runtime::new()?;
    let result = runtime.block_on(manager::run(options));
    // No pass may go on, and none is waited for: the Lease may be someone else's by now.
    runtime.shutdown_background();
    result
}

fn write_crds(directory: Option<PathBuf>) -> Result<()> {
    for (name, yaml) in capo_render::crds::files()? {
        match &directory {
            Some(directory) => {
                let path = directory.join(name);
                std::fs::write(&path, yaml).with_context(|| format!("cannot write {}", path.display()))?;
            }
            None => print(&format!("---\n{yaml}"))?,
        }
    }
    Ok(())
}
