//! The commands for operators.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use capo_api::lifecycle::Phase;
use capo_api::region::Catalogue;
use capo_controllers::operator::manifests::{self, Manifest};
use capo_controllers::operator::{self, Access, Session};
use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};

use crate::arguments::{Command, Common, Files, Objects, Stage};
use crate::output::{Format, print, progress};
use crate::views::{self, Zone};

const WATCH_INTERVAL: Duration = Duration::from_secs(3);

impl Files {
    fn read(&self) -> Result<Vec<Manifest>> {
        let mut all = Vec::new();
        for path in &self.files {
            let read = |input| capo_cloud::text::read_at_most::<Box<dyn std::io::Read>>(input, manifests::SIZE_LIMIT);
            let bytes = if path.as_os_str() == "-" {
                read(Box::new(std::io::stdin()))
            } else {
                std::fs::File::open(path).and_then(|file| read(Box::new(file)))
            };
            all.extend(
                bytes
                    .map_err(Into::into)
                    .and_then(|bytes| manifests::parse(&bytes))
                    .with_context(|| format!("cannot read {}", path.display()))?,
            );
        }
        Ok(all)
    }
}

impl Objects {
    fn print(&self, objects: &[Value]) -> Result<()> {
        match self.output.as_str() {
            "json" => print(&format!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": objects}))),
            _ => print(&capo_render::text::yaml(objects)?),
        }
    }
}

impl Common {
    /// Prints one part of the catalogue.
    async fn list<T: Serialize>(self, part: fn(Catalogue) -> Vec<T>, view: fn(&[T]) -> String) -> Result<()> {
        let session = Session::without_kubernetes(self.access);
        let catalogue = working("reading the cloud", operator::catalogue(&session)).await?;
        self.output.output.print(&part(catalogue), |all| view(all))
    }
}

fn zones(Catalogue { compute_zones, volume_zones, .. }: Catalogue) -> Vec<Zone> {
    let names: BTreeSet<&String> = compute_zones.iter().chain(&volume_zones).collect();
    let zone = |name: &String| Zone {
        compute: compute_zones.contains(name),
        name: name.clone(),
        volume: volume_zones.contains(name),
    };
    names.into_iter().map(zone).collect()
}

async fn working<T>(what: &str, work: impl Future<Output = T>) -> T {
    progress(&format!("{what}..."));
    let result = work.await;
    progress("");
    result
}

/// Without a management cluster everything looks new, so that is said.
async fn open(access: Access) -> Result<Session> {
    let session = Session::open(access).await?;
    if !session.has_kubernetes() {
        eprintln!("capo-rs: there is no kubeconfig, so every object is taken to be new");
    }
    Ok(session)
}

impl Command {
    pub async fn run(self) -> Result<ExitCode> {
        match self {
            Self::New { choices, output, access } => {
                let session = Session::without_kubernetes(access);
                let (objects, warning) = working("reading the cloud", operator::new(&session, &choices)).await?;
                warning.inspect(|warning| eprintln!("capo-rs: {warning}"));
                output.print(&objects)?
            }
            Self::Render { files, output } => output.print(&manifests::render(&files.read()?)?)?,
            Self::Check { files, offline, common } => {
                let manifests = files.read()?;
                let session = if offline { None } else { Some(open(common.access).await?) };
                let findings = working("checking", operator::check(session.as_ref(), &manifests)).await?;
                common.output.output.print(&findings, |all| views::findings(all))?;
                return Ok(u8::from(findings.iter().any(|finding| finding.severity == "error")).into());
            }
            Self::Plan { files, phase, output, access } => return plan(&files.read()?, phase, &output, access).await,
            Self::Flavors(common) => common.list(|it| it.flavors, views::flavors).await?,
            Self::Images(common) => common.list(|it| it.images, views::images).await?,
            Self::Zones(common) => common.list(zones, views::zones).await?,
            Self::Networks(common) => common.list(|it| it.external_networks, views::networks).await?,
            Self::Status { cluster, watch, common } => status(&cluster, watch, common).await?,
            Self::Orphans { delete, yes, common } => orphans(&delete, yes, common).await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn plan(manifests: &[Manifest], stage: Option<Stage>, output: &str, access: Access) -> Result<ExitCode> {
    let Ok(format) = Format::from_str(output, false) else {
        anyhow::ensure!(stage.is_none(), "--phase does not go with -o terraform");
        print(&working("planning", operator::terraform(&Session::open(access).await?, manifests)).await?)?;
        return Ok(ExitCode::SUCCESS);
    };
    let phase = stage.map(|stage| match stage {
        Stage::Network => Phase::Network,
        Stage::Security => Phase::Security,
        Stage::Cluster => Phase::Cluster,
    });
    let plan = working("planning", operator::plan(&open(access).await?, manifests, phase)).await?;
    format.print(&plan, views::plan)?;
    Ok(if plan.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(2) })
}

async fn status(cluster: &str, watch: bool, common: Common) -> Result<()> {
    let (session, format, mut last) = (Session::open(common.access).await?, common.output.output, None);
    loop {
        let tree = match operator::status(&session, cluster).await? {
            Some(tree) => tree,
            None if last.is_some() => {
                return print(if format == Format::Table { "The cluster is gone.\n" } else { "" });
            }
            None => bail!("there is no Cluster or blueprint {cluster:?} in this namespace"),
        };
        if last.as_ref() != Some(&tree) {
            let redraws = watch && format == Format::Table && std::io::stdout().is_terminal();
            print(if redraws {
                "\x1b[H\x1b[2J"
            } else if last.is_some() && format == Format::Table {
                "\n"
            } else {
                ""
            })?;
            format.print(&tree, views::tree)?;
        }
        if !watch || tree.is_settled() {
            return Ok(());
        }
        last = Some(tree);
        tokio::time::sleep(WATCH_INTERVAL).await;
    }
}

async fn orphans(owners: &[String], yes: bool, common: Common) -> Result<()> {
    let session = Session::open(common.access).await?;
    let mut orphans = working("reading the cloud", operator::orphans(&session)).await?;
    for owner in owners {
        let ids: BTreeSet<&String> =
            orphans.iter().filter(|it| [&it.owner, &it.owner_id].contains(&owner)).map(|it| &it.owner_id).collect();
        match ids.len() {
            0 => bail!("no orphan has the owner {owner:?}; nothing was deleted"),
            1 => {}
            _ => bail!("{owner} stands for several owners; give one of the ids {ids:?}"),
        }
    }
    orphans.retain(|it| owners.is_empty() || owners.contains(&it.owner) || owners.contains(&it.owner_id));
    common.output.output.print(&orphans, |all| views::orphans(all))?;
    if owners.is_empty() {
        return Ok(());
    }
    if !yes {
        anyhow::ensure!(
            std::io::stdin().is_terminal(),
            "nothing was deleted; confirm with --yes, or run this on a terminal"
        );
        eprint!(
            "Another management cluster may still use these {} resources. Type `delete` to delete them: ",
            orphans.len()
        );
        anyhow::ensure!(
            std::io::stdin().lines().next().transpose()?.is_some_and(|line| line.trim() == "delete"),
            "nothing was deleted"
        );
    }
    working("deleting", operator::delete_orphans(&session, &orphans, progress)).await?;
    eprintln!("Deleted {} resources.", orphans.len());
    Ok(())
}
