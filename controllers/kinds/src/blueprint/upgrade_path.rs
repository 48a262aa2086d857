//! The versions between a running cluster and its spec, and an image for each.

use std::collections::BTreeMap;

use capo_api::blueprint::BlueprintSpec;
use capo_api::blueprint::pool::Architecture;
use capo_api::condition::Reason;
use capo_api::finding::Findings;
use capo_api::reference::ImageReference;
use capo_api::version::{self, Version};
use capo_cloud::Instant;
use capo_cloud::glance::{IMAGES, Image};
use capo_render::channel::Channel;
use capo_resources::Scope;
use capo_runtime::{NotReady, Step};
use serde::{Deserialize, Serialize};

use super::scope::BlueprintScope;
use crate::shared::{identity, region, resolve};

const MOST_STEPS: u64 = 10;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Stop {
    pub version: String,
    /// By pool.
    pub images: BTreeMap<String, ImageReference>,
}

/// A pool on its way, and the images that it could use.
struct Traveller<'a> {
    name: &'a str,
    goal: Version,
    architecture: Architecture,
    cloud: Scope<'a>,
    /// The newest first.
    images: Vec<(Version, String)>,
}

impl Traveller<'_> {
    fn image(&self, version: &Version, channel: Option<&Channel>) -> Option<ImageReference> {
        let found = self.images.iter().find(|(held, _)| held == version);
        let found = found.map(|(_, id)| ImageReference { id: Some(id.clone()), ..ImageReference::default() });
        channel.and_then(|channel| channel.image(version, self.architecture)).cloned().or(found)
    }
}

/// Empty if the spec can be reached in one step. `current` is a step that may be under way.
pub async fn plan(
    scope: &BlueprintScope<'_>,
    spec: &BlueprintSpec,
    channel: Option<&Channel>,
    current: Option<&Stop>,
) -> Step<Vec<Stop>> {
    let (Some(running), Some(goal)) = (scope.live.control_plane_version(), version::parse(&spec.version)) else {
        return Ok(Vec::new());
    };
    if goal.minor <= running.minor + 1 && current.is_none() {
        return Ok(Vec::new());
    }
    let applied = scope.control_plane().await?.and_then(|it| version::parse(it["version"].as_str()?));
    let applied = applied.unwrap_or(running.clone());
    let current = current.filter(|stop| version::parse(&stop.version).as_ref() == Some(&applied));
    let first = applied.minor + u64::from(current.is_none() && running.minor == applied.minor);
    if first >= goal.minor {
        return Ok(Vec::new());
    }
    let mut found = Findings::default();
    if goal.minor - first >= MOST_STEPS {
        found.add("spec.version", format_args!("is more than {MOST_STEPS} minor versions ahead of v{applied}"));
        return Err(found.into());
    }
    let (pools, mut stops) = (travellers(scope, spec, channel, &mut found).await?, Vec::new());
    for minor in first..goal.minor {
        let mut named = channel.map(|channel| channel.versions_of(minor)).unwrap_or_default();
        named.extend(
            pools.iter().flat_map(|pool| &pool.images).map(|(it, _)| it.clone()).filter(|it| it.minor == minor),
        );
        let (versions, kept) = if minor == applied.minor { (vec![applied.clone()], current) } else { (named, None) };
        let stop_at = |version: &Version| {
            let image = |pool: &Traveller<'_>| {
                kept.and_then(|it| it.images.get(pool.name).cloned()).or(pool.image(version, channel))
            };
            let passing = pools.iter().filter(|pool| version::is_older(version, &pool.goal));
            let images = passing.map(|pool| Some((pool.name.to_owned(), image(pool)?))).collect::<Option<_>>()?;
            Some(Stop { version: format!("v{version}"), images })
        };
        let Some(stop) = versions.iter().find_map(stop_at) else {
            let advice = "name one in the channel, or give one the property `k8s` in Glance";
            found.add(
                "spec.version",
                format_args!(
                    "the way to v{goal} leads through v1.{minor}, and not every pool has an image for that; {advice}"
                ),
            );
            continue;
        };
        for pool in &pools {
            if let Some(image) = stop.images.get(pool.name) {
                usable(&pool.cloud, "spec.version", image, &stop.version, &mut found).await?;
            }
        }
        stops.push(stop);
    }
    found.0.dedup();
    found.into_result().map_err(|found| NotReady::findings(Reason::ChecksFailed, found))?;
    stops.push(Stop { version: spec.version.clone(), images: BTreeMap::new() });
    Ok(stops)
}

async fn usable(
    cloud: &Scope<'_>,
    field: &str,
    image: &ImageReference,
    version: &str,
    found: &mut Findings,
) -> Step<Option<Image>> {
    let image = match resolve::image(cloud, field, image).await {
        Err(why) if !why.leaves_state_unknown() && !why.is_waiting() => {
            why.to_findings().0.iter().for_each(|it| found.add(field, format_args!("for {version}, {}", it.problem)));
            return Ok(None);
        }
        resolved => resolved?,
    };
    let problem = image.kubernetes_version().and_then(|held| version::bad_image(&held, version));
    found.refuse(field, problem.map(|problem| format!("image {} {problem}", image.id)));
    Ok(Some(image))
}

async fn travellers<'a>(
    scope: &BlueprintScope<'a>,
    spec: &'a BlueprintSpec,
    channel: Option<&Channel>,
    found: &mut Findings,
) -> Step<Vec<Traveller<'a>>> {
    let (mut all, began, stores) = (Vec::new(), Instant::now(), &scope.reconcile.context.stores);
    for (name, path, pool, text) in spec.pools().collect::<Vec<_>>() {
        let Some(goal) = version::parse(text) else { continue };
        let (field, architecture) = (format!("{path}.machine.image"), pool.architecture.unwrap_or_default());
        let cloud = match &pool.machine.identity_ref {
            Some(own) => identity::visit(scope.reconcile, own).await?,
            None => scope.cloud().await?,
        };
        let own = Some(&pool.machine.image).filter(|it| **it != ImageReference::default());
        let Some(last) = own.or(channel.and_then(|channel| channel.image(&goal, architecture))) else {
            found.add(field, format_args!("the channel has none for {text} on {}", architecture.name()));
            continue;
        };
        let Some(last) = usable(&cloud, &field, last, text, found).await? else { continue };
        let built_for = last.kubernetes_architecture().unwrap_or(architecture.name());
        let is_alike = |image: &Image| {
            let systems = image.property("os_distro").zip(last.property("os_distro"));
            image.kubernetes_architecture().unwrap_or("amd64") == built_for
                && systems.is_none_or(|(ours, theirs)| ours == theirs)
                && spec.infrastructure.region().is_none_or(|name| region::require_signed(stores, name, image).is_ok())
        };
        let listed: Vec<Image> = cloud.lookup_since(began, &IMAGES.list().filter("status", "active"), |_| true).await?;
        let dated = |it: &Image| {
            Some((
                version::parse(&it.kubernetes_version()?)?,
                it.property("created_at").map(String::from),
                it.id.clone(),
            ))
        };
        let mut images: Vec<_> =
            listed.iter().filter(|it| is_alike(it)).filter_map(dated).filter(|it| it.0.pre.is_empty()).collect();
        images.sort_by(|a, b| b.cmp(a));
        let images = images.into_iter().map(|(version, _, id)| (version, id)).collect();
        all.push(Traveller { name, goal, architecture, cloud, images });
    }
    Ok(all)
}
