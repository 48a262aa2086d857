//! `render`: the objects that blueprints generate.

use anyhow::{Context, Result, anyhow, bail};
use capo_api::OpenStackBlueprint;
use capo_api::finding::Finding;
use capo_render::blueprint::{Facts, Rendered};
use capo_render::channel::Channel;
use serde::Deserialize;
use serde_json::Value;

use crate::manifests::{Files, Manifest, find};
use crate::output::Objects;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    output: Objects,
}

pub fn run(args: &Args) -> Result<()> {
    args.output.print(&render(&args.files.read()?)?)
}

/// The objects of every blueprint, with no cloud and no Kubernetes.
fn render(all: &[Manifest]) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    for manifest in all.iter().filter(|it| it.kind() == "OpenStackBlueprint") {
        let mut rendered = render_one(all, manifest).with_context(|| manifest.title())?;
        if let Some(namespace) = manifest.namespace() {
            rendered.objects_mut().for_each(|object| object["metadata"]["namespace"] = namespace.into());
        }
        objects.extend(rendered.objects().cloned());
    }
    if objects.is_empty() {
        bail!("there is no OpenStackBlueprint to render");
    }
    Ok(objects)
}

fn render_one(all: &[Manifest], manifest: &Manifest) -> Result<Rendered> {
    manifest.require_fit()?;
    let spec = OpenStackBlueprint::deserialize(&manifest.object)?.spec;
    let mut channel = None;
    if let Some(reference) = &spec.channel {
        let (name, key) = (&reference.config_map, reference.key());
        let text = find(all, manifest, "ConfigMap", name).and_then(|it| it.object["data"][key].as_str());
        let text = text.with_context(|| {
            Finding::error("spec.channel", format!("give ConfigMap {name}, with the key {key}, in another -f"))
        })?;
        channel = Some(Channel::parse(text).map_err(|cause| anyhow!("spec.channel: {cause}"))?);
    }
    let facts = Facts::new(&spec.cluster_spec(), None);
    let rendered = capo_render::blueprint::render(manifest.name(), &spec, &facts, channel.as_ref())
        .map_err(|found| anyhow!("{found}"))?;
    facts.lack(&spec).map_or(Ok(rendered), |lack| Err(anyhow!("{lack}; to render offline, give it in the spec")))
}
