//! Tables for people, and JSON or YAML for scripts. Colour and progress appear only on a terminal.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};
use tabwriter::TabWriter;

pub const RED: u8 = 31;
pub const GREEN: u8 = 32;
pub const YELLOW: u8 = 33;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Yaml,
}

#[derive(clap::Args)]
pub struct Output {
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    pub output: Format,
}

impl Format {
    pub fn print<T: Serialize>(self, value: &T, for_people: impl FnOnce(&T) -> String) -> Result<()> {
        print(&match self {
            Self::Table => for_people(value),
            Self::Json => format!("{}\n", serde_json::to_string_pretty(value)?),
            Self::Yaml => capo_render::text::yaml(&[serde_json::to_value(value)?])?,
        })
    }
}

#[derive(clap::Args)]
pub struct Objects {
    /// The form of the output
    #[arg(short, long, default_value = "yaml", value_parser = ["yaml", "json"], value_name = "FORMAT")]
    pub output: String,
}

impl Objects {
    pub fn text(&self, objects: &[Value]) -> Result<String> {
        match self.output.as_str() {
            "json" => Ok(format!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": objects}))),
            _ => Ok(capo_render::text::yaml(objects)?),
        }
    }

    pub fn print(&self, objects: &[Value]) -> Result<()> {
        print(&self.text(objects)?)
    }
}

/// Unlike `print!`, this does not panic on a closed pipe.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

pub fn paint(colour: u8, text: &str) -> String {
    let is_wanted =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if is_wanted { format!("\x1b[{colour}m{text}\x1b[0m") } else { text.into() }
}

/// Names come from the cloud, and must not steer the terminal.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Replaces the last such line. An empty text clears it.
pub fn progress(text: &str) {
    if std::io::stderr().is_terminal() {
        _ = write!(std::io::stderr(), "\r\x1b[K{}", plain(text).chars().take(78).collect::<String>());
    }
}

pub async fn working<T>(what: &str, work: impl Future<Output = T>) -> T {
    progress(&format!("{what}..."));
    let result = work.await;
    progress("");
    result
}

pub fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = TabWriter::new(Vec::new()).padding(3);
    for row in [header.map(String::from)].into_iter().chain(rows) {
        _ = writeln!(table, "{}", row.map(|cell| plain(&cell)).join("\t"));
    }
    let text = table.into_inner().unwrap_or_default();
    String::from_utf8_lossy(&text).lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

/// Has the user type `word`, unless they have said `yes` already. `otherwise` says what is then left undone.
pub fn confirm(yes: bool, warning: &str, word: &str, otherwise: &str) -> Result<()> {
    if yes {
        return Ok(());
    }
    anyhow::ensure!(std::io::stdin().is_terminal(), "{otherwise}; confirm with --yes, or run this on a terminal");
    eprint!("{}", format!("{} Type `{word}` to go on: ", plain(warning)).trim_start());
    anyhow::ensure!(
        std::io::stdin().lines().next().transpose()?.is_some_and(|line| line.trim() == word),
        "{otherwise}"
    );
    Ok(())
}
