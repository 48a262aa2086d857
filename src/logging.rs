//! Where logs go and how much they say.

use std::io::IsTerminal;

use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

#[derive(Args)]
#[group(id = "logging")]
pub struct Options {
    /// From 3 up, also log every wait and every request to OpenStack
    #[arg(short, long = "v", default_value_t = 2, value_name = "LEVEL")]
    verbosity: u8,
    /// The form of log lines
    #[arg(long, value_enum, default_value_t = Format::Text, value_name = "FORMAT")]
    logging_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Options {
    pub fn install(&self) {
        // Libraries stay quiet at every level: their debug output can hold headers and bodies.
        let ours = if self.verbosity >= 3 { Level::DEBUG } else { Level::INFO };
        let filter = Targets::new().with_default(Level::ERROR).with_target("capo", ours);
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
        let lines = match self.logging_format {
            Format::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
            Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(filter).init();
    }
}
