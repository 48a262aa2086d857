//! `new`: prints a blueprint that suits the cloud.

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use crate::access::Access;
use crate::draft::{Choices, Draft, draft};
use crate::output::Objects;
use crate::private;
use crate::session::Session;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    choices: Choices,
    /// Write the Secret to this file, which only you can read, and print only the blueprint
    #[arg(long, value_name = "FILE", conflicts_with = "region")]
    secret_file: Option<PathBuf>,
    #[command(flatten)]
    output: Objects,
    #[command(flatten)]
    access: Access,
}

pub async fn run(Args { choices, secret_file, output, access }: Args) -> Result<()> {
    let session = Session::for_catalogue(access, choices.region.as_deref()).await?;
    let Draft { secret, blueprint, notes } = Box::pin(draft(&session, choices)).await?;
    let comments =
        String::from_iter(notes.iter().filter(|_| output.output == "yaml").map(|note| format!("# {note}\n")));
    let mut objects = Vec::from_iter(secret);
    if let Some(path) = secret_file {
        private::write(&path, &output.text(&objects)?).with_context(|| format!("--secret-file {}", path.display()))?;
        objects.clear();
    }
    if !objects.is_empty()
        && private::restrict_output().context("cannot make the output private; give --secret-file")?
    {
        eprintln!("capo-rs: the file holds your credentials, so only you can read it; --secret-file keeps them apart");
    }
    objects.push(blueprint);
    crate::print(&(comments + &output.text(&objects)?))
}
