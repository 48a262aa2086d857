//! The capo-rs command.

mod logging;
mod reference;
mod traces;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use capo_cli::{Exit, print};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::env::{CompleteEnv, Shells};

/// Each thread gets a heap of its own, so a node's many cores would only cost memory.
const MOST_THREADS: usize = 4;

/// The variable with which a shell asks for completions.
const COMPLETE: &str = "CAPO_RS_COMPLETE";
const ANSWER_WITH_2: [&str; 9] =
    ["plan", "diagnose", "migrate", "status", "create", "upgrade", "scale", "roll", "delete"];

#[derive(Parser)]
#[command(version, about, propagate_version = true, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Cli(capo_cli::Command),
    /// Print a shell's completions
    #[command(after_help = "Example:\n  source <(capo-rs completion bash)")]
    Completion { shell: clap_complete::Shell },
    /// Run the controllers
    Manager {
        #[command(flatten)]
        options: Box<capo_manager::Options>,
        #[command(flatten)]
        logging: logging::Options,
    },
    /// Print the CustomResourceDefinitions
    Crds {
        /// Write one file for each into this directory instead
        #[arg(long, value_name = "DIRECTORY")]
        output_dir: Option<PathBuf>,
    },
    /// Write a JSON Schema of each kind, for editors and linters
    Schemas {
        #[arg(long, value_name = "DIRECTORY")]
        output_dir: PathBuf,
    },
    /// Print the API reference, as Markdown
    Reference {
        /// Print that of the commands and the manager's flags instead
        #[arg(long)]
        commands: bool,
    },
}

fn main() -> ExitCode {
    let complain = |error: &anyhow::Error| {
        // A message can quote a file or the cloud, which must not steer the terminal.
        eprintln!("capo-rs: {}", format!("{error:#}").replace(|c: char| c.is_control() && c != '\n', " "));
    };
    CompleteEnv::with_factory(Cli::command).var(COMPLETE).complete();
    let is_plugin = command_line().first().is_some_and(|program| Path::new(program).ends_with("kubectl-capo"));
    let parsed = Cli::command()
        .bin_name(if is_plugin { "kubectl capo" } else { "capo-rs" })
        .try_get_matches_from(command_line());
    let cli = match parsed.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        // Where 2 is an answer, such as that there are changes, clap's usual 2 would pass for it.
        Err(error)
            if error.use_stderr()
                && command_line().get(1).is_some_and(|name| ANSWER_WITH_2.iter().any(|it| name == *it)) =>
        {
            _ = error.print();
            return ExitCode::FAILURE;
        }
        Err(error) => error.exit(),
    };
    match cli.command {
        Command::Cli(command) => {
            let run = || runtime()?.block_on(Box::pin(command.run()));
            run()
                .inspect_err(complain)
                .unwrap_or_else(|error| error.downcast_ref().map_or(1, |Exit(code, _)| *code).into())
        }
        Command::Completion { shell } => {
            let mut script = Vec::new();
            let shells = Shells::builtins();
            let written = shells
                .completer(&shell.to_string())
                .map(|it| it.write_registration(COMPLETE, "capo-rs", "capo-rs", "capo-rs", &mut script));
            exit_code(
                written.context("there are none for that shell").and_then(|_| print(&String::from_utf8_lossy(&script))),
                complain,
            )
        }
        Command::Manager { options, logging } => {
            exit_code(run_manager(*options, &logging), |error| tracing::error!("{error:#}"))
        }
        Command::Crds { output_dir } => exit_code(write_crds(output_dir), complain),
        Command::Schemas { output_dir } => {
            exit_code(capo_render::crds::schemas().and_then(|files| write_files(&output_dir, files)), complain)
        }
        Command::Reference { commands: true } => exit_code(print(&reference::markdown(Cli::command())), complain),
        Command::Reference { .. } => {
            exit_code(capo_render::reference::markdown().and_then(|page| print(&page)), complain)
        }
    }
}

/// CAPO's Deployment runs `/manager` with flags alone, so that name stands for the subcommand.
fn command_line() -> Vec<OsString> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    if arguments.first().is_some_and(|program| Path::new(program).ends_with("manager")) {
        arguments.insert(1, "manager".into());
    }
    arguments
}

fn exit_code(result: Result<()>, report: impl Fn(&anyhow::Error)) -> ExitCode {
    result.inspect_err(report).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()
}

fn run_manager(options: capo_manager::Options, logging: &logging::Options) -> Result<()> {
    let runtime = runtime().inspect_err(|error| eprintln!("capo-rs: {error}"))?;
    let traces = logging.install(runtime.handle())?;
    let result = runtime.block_on(Box::pin(capo_manager::run(options)));
    if let (Ok(()), Some(traces)) = (&result, traces) {
        _ = traces.shutdown();
    }
    // No reconcile may go on, and none is waited for: the Lease may be someone else's by now.
    runtime.shutdown_background();
    result
}

fn write_crds(directory: Option<PathBuf>) -> Result<()> {
    let files = capo_render::crds::files()?;
    match directory {
        Some(directory) => write_files(&directory, files),
        None => files.iter().try_for_each(|(_, yaml)| print(&format!("---\n{yaml}"))),
    }
}

fn write_files(directory: &Path, files: Vec<(String, String)>) -> Result<()> {
    std::fs::create_dir_all(directory).with_context(|| format!("cannot make {}", directory.display()))?;
    files.into_iter().try_for_each(|(name, text)| {
        let path = directory.join(name);
        std::fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
    })
}
