//! A blueprint's channel, and what it says of the blueprint's versions.

use capo_api::blueprint::BlueprintSpec;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::condition::Reason;
use capo_api::finding::{Finding, Findings};
use capo_api::version;
use capo_render::channel::Channel;
use capo_runtime::{NotReady, Reconcile, Step};

use super::scope::BlueprintScope;

pub async fn read(reconcile: &Reconcile, spec: &BlueprintSpec) -> Step<Option<Channel>> {
    let Some(reference) = &spec.channel else { return Ok(None) };
    let (name, key) = (&reference.config_map, reference.key());
    let fail = |reason, cause: &str| {
        NotReady::needs_user(reason, Finding::error("spec.channel", format!("ConfigMap {name} {cause}")))
    };
    let object = reconcile.config_map(name).await?.ok_or_else(|| fail(Reason::ReferenceNotFound, "does not exist"))?;
    let text = object
        .data
        .as_ref()
        .and_then(|data| data.get(key))
        .ok_or_else(|| fail(Reason::ReferenceNotFound, &format!("has no key {key}")))?;
    Channel::parse(text).map(Some).map_err(|cause| fail(Reason::InvalidSpec, &format!("is no channel: {cause}")))
}

/// The spec, at the patch version that `maintenance.autoUpdate` has reached, or reaches now if a roll `may_start`.
pub async fn update(scope: &BlueprintScope<'_>, channel: Option<&Channel>, may_start: bool) -> Step<BlueprintSpec> {
    let mut spec = scope.object.spec.clone();
    let Some((channel, given)) = channel.zip(version::parse(&spec.version)).filter(|_| spec.updates_itself()) else {
        return Ok(spec);
    };
    let applied = scope.control_plane().await?.and_then(|it| version::parse(it["version"].as_str()?));
    let is_new = applied.is_none();
    let reached = applied.filter(|it| it.minor == given.minor && version::is_older(&given, it)).unwrap_or(given);
    let has_images = |version: &&version::Version| {
        let mut following = spec.pools().filter(|(.., text)| *text == spec.version);
        following.all(|(_, _, pool, _)| channel.image(version, pool.architecture.unwrap_or_default()).is_some())
    };
    let next = channel.recommends(&reached).filter(|it| it.minor == reached.minor && (may_start || is_new));
    spec.version = format!("v{}", next.filter(has_images).unwrap_or(&reached));
    Ok(spec)
}

/// A version below the required one is refused where it would be new. Where it runs already, it gives a warning.
pub fn advise(
    BlueprintScope { reconcile, live, .. }: &BlueprintScope<'_>,
    spec: &BlueprintSpec,
    channel: Option<&Channel>,
    status: &mut BlueprintStatus,
) -> Step {
    let (mut found, Some(channel)) = (Findings::default(), channel) else {
        status.recommended_version = None;
        return Ok(());
    };
    status.recommended_version =
        version::parse(&spec.version).and_then(|it| Some(format!("v{}", channel.recommends(&it)?)));
    if let Some(newer) = &status.recommended_version {
        reconcile
            .warn_once("UpgradeRecommended", format!("the channel recommends {newer} in place of {}", spec.version));
    }
    for (pool, path, _, text) in spec.pools() {
        let Some(required) = version::parse(text).and_then(|it| channel.requires(&it).cloned()) else { continue };
        let cause = format!("the channel requires at least v{required} in place of {text}");
        if live.machines_of(pool).any(|machine| machine.spec.version.as_deref() == Some(text)) {
            reconcile.warn_once("UpgradeRequired", cause);
        } else {
            found.refuse(
                &if text == spec.version { "spec.version".into() } else { format!("{path}.version") },
                Some(cause),
            );
        }
    }
    found.0.dedup();
    Ok(found.into_result()?)
}
