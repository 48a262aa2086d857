//! What a reconcile would do, for the commands. Nothing here writes.

use capo_api::OpenStackBlueprint;
use capo_api::annotation::HIBERNATION;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::blueprint::{BlueprintSpec, CONTROL_PLANE};
use capo_api::capi::Cluster;
use capo_api::finding::Findings;
use capo_api::kind::namespace_of;
use capo_render::blueprint::{CHART_KIND, Rendered};
use capo_render::channel::Channel;
use capo_runtime::generated::Key;
use capo_runtime::{Reconcile, Step};
use kube::ResourceExt;

use super::encryption::Encryption;
use super::hibernation::Hibernation;
use super::maintenance::Maintenance;
use super::scope::BlueprintScope;
use super::{channel, checks, desired, etcd, helm, ownership, registry, upgrade_path};
use crate::shared::backup::NO_OBJECT_STORE;
use crate::shared::checks::region;
use crate::shared::identity;

fn cluster_of(object: &OpenStackBlueprint, reconcile: &Reconcile) -> Option<std::sync::Arc<Cluster>> {
    reconcile.context.stores.get(namespace_of(object), &object.name_any())
}

async fn goal(scope: &BlueprintScope<'_>) -> Step<(BlueprintSpec, Option<Channel>)> {
    let channel = channel::read(scope.reconcile, &scope.object.spec).await?;
    let may_start = Maintenance::new(scope, scope.annotation(HIBERNATION).is_some())?.may_start(CONTROL_PLANE);
    Ok((channel::update(scope, channel.as_ref(), may_start).await?, channel))
}

/// The objects that the blueprint leads to, once no roll is held and an upgrade has taken all its steps.
pub async fn preview(object: &OpenStackBlueprint, reconcile: &Reconcile) -> Step<Rendered> {
    let cluster = cluster_of(object, reconcile);
    let scope = BlueprintScope::new(object, reconcile, cluster.as_deref());
    let (spec, channel) = goal(&scope).await?;
    channel::advise(&scope, &spec, channel.as_ref(), &mut BlueprintStatus::default())?;
    // Whoever may plan need not be allowed to read Secrets.
    let has_keys =
        cluster.is_some() && (spec.control_plane.encryption.is_some() || scope.state.has_keys.get().is_some());
    let keys = if has_keys {
        Some(Box::pin(async { Encryption::open(&scope).await?.next_keys().await }).await?)
    } else {
        None
    };
    Ok(Box::pin(desired::objects(&scope, &spec, channel.as_ref(), keys, &Hibernation::open(&scope))).await?.0)
}

/// What the objects do not show: an upgrade's steps, the rolls that would wait, and a hibernation.
pub async fn course(object: &OpenStackBlueprint, reconcile: &Reconcile) -> Step<Findings> {
    let (cluster, mut found) = (cluster_of(object, reconcile), Findings::default());
    let scope = BlueprintScope::new(object, reconcile, cluster.as_deref());
    let ((spec, channel), hibernation) = (goal(&scope).await?, Hibernation::open(&scope));
    let steps = upgrade_path::plan(&scope, &spec, channel.as_ref(), None).await?;
    if !steps.is_empty() {
        let versions: Vec<&str> = steps.iter().map(|stop| stop.version.as_str()).collect();
        found.warn("spec.version", format_args!("every pool rolls for each of {}", versions.join(", ")));
    }
    let (mut rendered, status) =
        (Box::pin(preview(object, reconcile)).await?, object.status.clone().unwrap_or_default());
    let held = Maintenance::new(&scope, hibernation.phase().is_some())?.hold(&mut rendered, &status).await?;
    held.by_request.err().iter().flat_map(|why| why.to_findings().0).for_each(|it| found.warn(it.field, it.problem));
    if let Some(((members, template), wanted)) = etcd::members(&scope).zip(rendered.etcd).zip(spec.etcd) {
        let outdated = members.current.iter().filter(|it| it.settings != template.settings).map(|it| it.name.as_str());
        let (outdated, count) = (Vec::from_iter(outdated).join(", "), members.current.len());
        if !outdated.is_empty() {
            found.warn("spec.etcd", format_args!("these members are replaced, one at a time: {outdated}"));
        }
        if count != wanted.size() {
            found.warn("spec.etcd.replicas", format_args!("etcd goes from {count} members to {}", wanted.size()));
        }
    }
    match (hibernation.is_wanted()?, hibernation.phase()) {
        (true, None) => found.warn("spec.hibernation", "the cluster hibernates now: its workers go, and its API stops"),
        (false, Some(_)) => found.warn("spec.hibernation", "the cluster wakes now"),
        _ => {}
    }
    Ok(found)
}

/// Done if none of the objects is there already as someone else's.
pub async fn require_own(object: &OpenStackBlueprint, reconcile: &Reconcile, rendered: &Rendered) -> Step {
    let cluster = cluster_of(object, reconcile);
    let scope = BlueprintScope::new(object, reconcile, cluster.as_deref());
    scope.reconcile.ignore_waiting(ownership::require_cluster(&scope))?;
    for key in rendered.objects().map(Key::of).filter(|key| !scope.generated.has(key)).collect::<Vec<_>>() {
        // Whoever may apply a blueprint need not be allowed to read all that it generates.
        if let Ok(Some(live)) = scope.generated.get(&key).await {
            scope.generated.require_ours(&key, &live.metadata)?;
        }
    }
    Ok(())
}

/// The checks that a reconcile would make, and their warnings.
pub async fn check(object: &OpenStackBlueprint, reconcile: &Reconcile, rendered: &Rendered) -> Step<Findings> {
    require_own(object, reconcile, rendered).await?;
    let (stores, cluster) = (&reconcile.context.stores, cluster_of(object, reconcile));
    let scope = BlueprintScope::new(object, reconcile, cluster.as_deref());
    let mut found = Box::pin(course(object, reconcile)).await.unwrap_or_else(|why| why.to_findings());
    found.0.extend(registry::read(&scope).await.err().iter().flat_map(|why| why.to_findings().0));
    if object.spec.backup.as_ref().is_some_and(|it| it.s3.is_none()) {
        let identity = object.spec.backup.as_ref().and_then(|it| it.identity_ref.as_ref());
        let project =
            identity::visit(reconcile, identity.unwrap_or(&object.spec.infrastructure.identity_ref)).await?.project;
        let has_store = project.has(capo_cloud::Service::ObjectStore).await.unwrap_or(true);
        found.require(has_store, "spec.backup", NO_OBJECT_STORE);
    }
    if rendered.addons.iter().any(|it| it["kind"] == CHART_KIND) {
        let missing = helm::require_provider(&scope).await.err().filter(|why| !why.leaves_state_unknown());
        missing.iter().flat_map(|why| why.to_findings().0).for_each(|it| found.warn(it.field, it.problem));
    }
    let Some(name) = object.spec.infrastructure.region().filter(|_| !scope.has_credentials()) else {
        match checks::of_pools(&scope, rendered, &rendered.pools.iter().collect::<Vec<_>>()).await {
            Err(why) if found.0.is_empty() => return Err(why),
            checked => found.0.extend(checked.unwrap_or_else(|why| why.to_findings()).0),
        }
        return checks::verdict(found);
    };
    region::admits(stores, namespace_of(object), name, "spec.infrastructure", &mut found);
    for pool in &rendered.pools {
        if let Some(machine) = pool.machine() {
            region::offers(stores, name, &format!("{}.machine", pool.path), &machine, pool.version(), &mut found);
        }
    }
    checks::referenced_objects(reconcile, object, &mut found).await?;
    checks::verdict(found)
}
