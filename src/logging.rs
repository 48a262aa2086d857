//! Where logs and traces go, and how much they say.

use std::io::IsTerminal;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tokio::runtime::Handle;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::traces;

#[derive(Args)]
#[group(id = "logging")]
pub struct Options {
    /// From 3 up, also log every wait and every request to OpenStack
    #[arg(short, long = "v", default_value_t = 2, value_name = "LEVEL")]
    verbosity: u8,
    /// The form of log lines
    #[arg(long, value_enum, default_value_t = Format::Text, value_name = "FORMAT")]
    logging_format: Format,
    /// Send a trace of each reconcile to this OpenTelemetry collector, by OTLP over HTTP
    #[arg(long, value_name = "URL", env = "OTEL_EXPORTER_OTLP_ENDPOINT", hide_env_values = true)]
    otlp_endpoint: Option<reqwest::Url>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Options {
    /// The provider, if there is one, sends the last traces when it is shut down.
    pub fn install(&self, runtime: &Handle) -> Result<Option<SdkTracerProvider>> {
        // Libraries stay quiet at every level: their debug output can hold headers and bodies.
        let filter = |ours| Targets::new().with_default(Level::ERROR).with_target("capo", ours);
        let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
        let lines = match self.logging_format {
            Format::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
            Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        let lines = lines.with_filter(filter(if self.verbosity >= 3 { Level::DEBUG } else { Level::INFO }));
        let provider = self.otlp_endpoint.as_ref().map(|url| traces::provider(url, runtime)).transpose();
        let spans = provider.as_ref().ok().and_then(Option::as_ref).map(|provider| {
            tracing_opentelemetry::layer().with_tracer(provider.tracer("capo-rs")).with_filter(filter(Level::DEBUG))
        });
        tracing_subscriber::registry().with(lines).with(spans).init();
        provider.context("--otlp-endpoint")
    }
}
