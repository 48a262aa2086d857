//! The capo-rs command.

mod logging;

use std::path::PathBuf;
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
}

fn main() -> ExitCode {
    match Cli::parse().command {
        Command::Manager { options, logging } => {
            logging.install();
            exit_code(run_manager(*options), |error| tracing::error!("{error:#}"))
        }
        Command::Crds { output_dir } => exit_code(write_crds(output_dir), |error| eprintln!("capo-rs: {error:#}")),
    }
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
    use std::io::Write;
    for (name, yaml) in capo_render::crds::files()? {
        match &directory {
            Some(directory) => {
                let path = directory.join(name);
                std::fs::write(&path, yaml).with_context(|| format!("cannot write {}", path.display()))?;
            }
            None => write!(std::io::stdout(), "---\n{yaml}")?,
        }
    }
    Ok(())
}
