//! The commands for operators.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use capo_api::lifecycle::Phase;
use capo_api::region::Catalogue;
use capo_controllers::operator::manifests::{self, Manifest};
use capo_controllers::operator::{self, Access, Choices, Session};
use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};

use crate::output::{Format, Output, print, progress, table};
use crate::views;

const WATCH_INTERVAL: Duration = Duration::from_secs(3);

#[derive(Subcommand)]
pub enum Command {
    /// Look at the cloud, and print a blueprint and its Secret
    #[command(
        after_help = "Examples:\n  capo-rs new demo | kubectl apply -f -\n  capo-rs new demo --topology private --bastion --ssh-access 192.0.2.0/24"
    )]
    New {
        #[command(flatten)]
        choices: Box<Choices>,
        #[command(flatten)]
        output: Objects,
        #[command(flatten)]
        access: Access,
    },
    /// Check manifests, by themselves and against the cloud; exits with 1 on any error
    #[command(
        after_help = "Examples:\n  capo-rs check -f cluster.yaml\n  clusterctl generate cluster demo | capo-rs check --offline -f -"
    )]
    Check {
        #[command(flatten)]
        files: Files,
        /// Leave out what needs the cloud or the management cluster
        #[arg(long)]
        offline: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Print the objects that blueprints generate, offline
    #[command(after_help = "Example:\n  capo-rs render -f blueprint.yaml -f channel.yaml >cluster.yaml")]
    Render {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        output: Objects,
    },
    /// Show what applying manifests would do; exits with 0 for nothing, 2 for changes, 1 on an error
    #[command(
        after_help = "Examples:\n  capo-rs plan -f blueprint.yaml\n  capo-rs plan -f blueprint.yaml --phase network -o json\n  capo-rs plan -f blueprint.yaml -o terraform >main.tf"
    )]
    Plan {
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
    },
    /// List the flavors that can run a node
    #[command(after_help = "Example:\n  capo-rs flavors --os-cloud production")]
    Flavors(Common),
    /// List the images, the newest first
    #[command(after_help = "Example:\n  capo-rs images -o json")]
    Images(Common),
    /// List the compute and volume zones
    #[command(after_help = "Example:\n  capo-rs zones")]
    Zones(Common),
    /// List the external networks
    #[command(after_help = "Example:\n  capo-rs networks")]
    Networks(Common),
    /// Show a cluster's resources, and whatever holds it up
    #[command(after_help = "Example:\n  capo-rs status demo -n team-a --watch")]
    Status {
        cluster: String,
        /// Show each change, until nothing holds the cluster up or it is gone
        #[arg(short, long)]
        watch: bool,
        #[command(flatten)]
        common: Common,
    },
    /// List marked resources whose owner is not in this management cluster
    #[command(
        after_help = "Examples:\n  capo-rs orphans\n  capo-rs orphans --delete team-a/demo --delete 5f1c0e9a7b3d2e41"
    )]
    Orphans {
        /// Delete the resources of this owner, by its name or its id. Another management cluster may still use them
        #[arg(long, value_name = "OWNER")]
        delete: Vec<String>,
        /// Do not ask first
        #[arg(long, requires = "delete")]
        yes: bool,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    access: Access,
}

#[derive(Args)]
pub struct Files {
    /// A file of YAML or JSON manifests, or `-` for standard input; at most 4 MiB
    #[arg(short, long = "filename", required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Objects {
    /// The form of the output
    #[arg(short, long, default_value = "yaml", value_parser = ["yaml", "json"], value_name = "FORMAT")]
    output: String,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    Network,
    Security,
    Cluster,
}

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
    async fn catalogue(self) -> Result<(Catalogue, Format)> {
        Ok((
            working("reading the cloud", operator::catalogue(&Session::without_kubernetes(self.access))).await?,
            self.output.output,
        ))
    }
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
            Self::New { choices, output, access } => output.print(
                &working("reading the cloud", operator::new(&Session::without_kubernetes(access), &choices)).await?,
            )?,
            Self::Render { files, output } => output.print(&manifests::render(&files.read()?)?)?,
            Self::Check { files, offline, common } => {
                let manifests = files.read()?;
                let session = if offline { None } else { Some(open(common.access).await?) };
                let findings = working("checking", operator::check(session.as_ref(), &manifests)).await?;
                common.output.output.print(&findings, |all| views::findings(all))?;
                return Ok(u8::from(findings.iter().any(|finding| finding.severity == "error")).into());
            }
            Self::Plan { files, phase, output, access } => return plan(&files.read()?, phase, &output, access).await,
            Self::Flavors(common) => {
                let (catalogue, format) = common.catalogue().await?;
                let row = |it: &capo_api::region::Flavor| {
                    [
                        it.name.clone(),
                        it.cpus.to_string(),
                        it.memory_mib.to_string(),
                        it.disk_gib.to_string(),
                        it.gpus.to_string(),
                        it.id.clone(),
                    ]
                };
                format.print(&catalogue.flavors, |all| {
                    table(["NAME", "CPUS", "MEMORY MIB", "DISK GIB", "GPUS", "ID"], all.iter().map(row))
                })?;
            }
            Self::Images(common) => {
                let ((catalogue, format), or_dash) =
                    (common.catalogue().await?, |text: &Option<String>| text.clone().unwrap_or("-".into()));
                let row = |it: &capo_api::region::Image| {
                    [
                        it.name.clone(),
                        or_dash(&it.kubernetes_version),
                        or_dash(&it.architecture),
                        or_dash(&it.created),
                        it.id.clone(),
                    ]
                };
                format.print(&catalogue.images, |all| {
                    table(["NAME", "KUBERNETES", "ARCHITECTURE", "CREATED", "ID"], all.iter().map(row))
                })?;
            }
            Self::Zones(common) => {
                let (Catalogue { compute_zones, volume_zones, .. }, format) = common.catalogue().await?;
                let names: std::collections::BTreeSet<&String> = compute_zones.iter().chain(&volume_zones).collect();
                let zones: Vec<Value> = names.iter().map(|name| json!({"name": name, "compute": compute_zones.contains(name), "volume": volume_zones.contains(name)})).collect();
                let row = |it: &Value| {
                    [
                        it["name"].as_str().unwrap_or_default().into(),
                        it["compute"].to_string(),
                        it["volume"].to_string(),
                    ]
                };
                format.print(&zones, |all| table(["NAME", "COMPUTE", "VOLUME"], all.iter().map(row)))?;
            }
            Self::Networks(common) => {
                let (catalogue, format) = common.catalogue().await?;
                format.print(&catalogue.external_networks, |all| {
                    table(["NAME", "ID"], all.iter().map(|it| [it.name.clone(), it.id.clone()]))
                })?;
            }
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
        let ids: std::collections::BTreeSet<&String> =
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
