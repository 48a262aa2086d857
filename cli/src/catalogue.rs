//! `flavors`, `images`, `zones` and `networks`.

use std::collections::BTreeSet;

use anyhow::Result;
use capo_api::cluster_status::Named;
use capo_api::region::{Catalogue, Flavor, Image};
use serde::Serialize;

use crate::access::Common;
use crate::output::{table, working};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Args {
    /// Read the catalogue of this OpenStackRegion, which needs no credentials for the cloud
    #[arg(long, value_name = "NAME")]
    region: Option<String>,
    #[command(flatten)]
    common: Common,
}

/// Prints one part of the catalogue, in a table with `header`.
async fn list<T: Serialize, const N: usize>(
    args: Args,
    part: fn(Catalogue) -> Vec<T>,
    header: [&str; N],
    row: fn(&T) -> [String; N],
) -> Result<()> {
    let session = Session::for_catalogue(args.common.access, args.region.as_deref()).await?;
    let items = part(working("reading the cloud", Box::pin(session.catalogue(args.region.as_deref()))).await?.0);
    args.common.output.output.print(&items, |all| table(header, all.iter().map(row)))
}

pub async fn flavors(args: Args) -> Result<()> {
    let row = |Flavor { name, cpus, memory_mib, disk_gib, gpus, id, .. }: &Flavor| {
        [name.clone(), cpus.to_string(), memory_mib.to_string(), disk_gib.to_string(), gpus.to_string(), id.clone()]
    };
    list(args, |it| it.flavors, ["NAME", "CPUS", "MEMORY MIB", "DISK GIB", "GPUS", "ID"], row).await
}

pub async fn images(args: Args) -> Result<()> {
    let row = |Image { name, kubernetes_version, architecture, created, id, .. }: &Image| {
        let or_dash = |text: &Option<String>| text.clone().unwrap_or("-".into());
        [name.clone(), or_dash(kubernetes_version), or_dash(architecture), or_dash(created), id.clone()]
    };
    list(args, |it| it.images, ["NAME", "KUBERNETES", "ARCHITECTURE", "CREATED", "ID"], row).await
}

#[derive(Serialize)]
struct Zone {
    compute: bool,
    name: String,
    volume: bool,
}

fn all_zones(Catalogue { compute_zones, volume_zones, .. }: Catalogue) -> Vec<Zone> {
    let names: BTreeSet<&String> = compute_zones.iter().chain(&volume_zones).collect();
    let zone = |name: &String| Zone {
        compute: compute_zones.contains(name),
        name: name.clone(),
        volume: volume_zones.contains(name),
    };
    names.into_iter().map(zone).collect()
}

pub async fn zones(args: Args) -> Result<()> {
    let row = |it: &Zone| [it.name.clone(), it.compute.to_string(), it.volume.to_string()];
    list(args, all_zones, ["NAME", "COMPUTE", "VOLUME"], row).await
}

pub async fn networks(args: Args) -> Result<()> {
    list(args, |it| it.external_networks, ["NAME", "ID"], |it: &Named| [it.name.clone(), it.id.clone()]).await
}
