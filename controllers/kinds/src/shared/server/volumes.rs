//! A server's Cinder volumes. They are made before it, so that each can have its own type and zone.

use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::machine::MachineSpec;
use capo_api::non_empty;
use capo_api::storage::{StorageKind, VolumeOptions, ZoneSource};
use capo_cloud::cinder::{self, SNAPSHOTS, Snapshot, VOLUMES, Volume};
use capo_cloud::nova::Server;
use capo_cloud::{Action, Instant, ResourceKind, Verb};
use capo_resources::volume::WantedVolume;
use capo_resources::{Owned, Part, Scope, Slot};
use capo_runtime::{Entry, NotReady, Step, each, may_replace};
use serde_json::json;

use super::instance::Instance;

const KEPT: &str = " (kept)";

/// The root volume, if there is one, then those of the additional devices.
pub fn wanted<'a>(instance: &Instance<'a>, image_id: &str) -> Step<Vec<WantedVolume<'a>>> {
    let volume = |field: String, suffix: &str, size_gib, options: Option<&'a VolumeOptions>| {
        let zone = match options.and_then(|options| options.availability_zone.as_ref()) {
            None => None,
            Some(zone) if zone.from == ZoneSource::Name => non_empty(&zone.name),
            Some(_) => Some(instance.zone.ok_or_else(|| {
                NotReady::needs_user(
                    Reason::InvalidSpec,
                    Finding::error(format!("{field}.availabilityZone.from"), "is Machine, but the server has no zone"),
                )
            })?),
        };
        Step::Ok(WantedVolume {
            slot: Slot::new(format!("{}-{suffix}", instance.name), &[], None),
            description: format!("Disk `{suffix}` of {}", instance.name),
            kind: options.and_then(|options| non_empty(&options.kind)),
            image_id: None,
            size_gib,
            zone,
        })
    };
    let mut all = Vec::new();
    if let Some(root) = &instance.spec.root_volume {
        let blank = volume("spec.rootVolume".into(), "root", root.size_gib, Some(&root.volume))?;
        all.push(WantedVolume { image_id: Some(image_id.into()), ..blank });
    }
    for (index, device) in instance.spec.additional_block_devices.iter().enumerate() {
        if device.storage.kind == StorageKind::Volume {
            let field = format!("spec.additionalBlockDevices[{index}].storage.volume");
            all.push(volume(field, &device.name, device.size_gib, device.storage.volume.as_ref())?);
        }
    }
    Ok(all)
}

/// Done when all are available. One that failed is shown for a while, and then made again.
pub async fn ensure(scope: &Scope<'_>, wanted: &[WantedVolume<'_>]) -> Step<Vec<Arc<Volume>>> {
    each(wanted.iter().map(|wanted| ensure_one(scope, wanted))).await
}

/// Call once the server is gone.
pub async fn delete(scope: &Scope<'_>, spec: &MachineSpec) -> Step {
    // The user may have no rights in Cinder, and then a search would never end.
    if spec.root_volume.is_none() && spec.additional_block_devices.is_empty() && scope.entries::<Volume>().is_empty() {
        return Ok(());
    }
    let owned = scope.owned::<Volume>(None).await?;
    each(owned.into_iter().map(|volume| delete_one(scope, volume))).await.map(drop)
}

/// Cinder deletes no volume that has a snapshot. Such a one stays, with its mark.
async fn delete_one(scope: &Scope<'_>, volume: Arc<Volume>) -> Step {
    let why = match scope.delete(&*unreserve(scope, volume.clone()).await?).await {
        Err(why) if !why.is_waiting() && !why.leaves_state_unknown() => why,
        step => return step,
    };
    let query = SNAPSHOTS.list().filter("volume_id", &volume.id);
    let snapshots: Vec<Snapshot> = scope.lookup_since(Instant::now(), &query, |_| false).await.unwrap_or_default();
    let Some(snapshot) = snapshots.iter().find(|it| it.volume_id == volume.id) else { return Err(why) };
    // The next bastion has the same name, and must not start from this disk.
    if scope.part() == Part::Bastion && !volume.name.ends_with(KEPT) {
        let request = VOLUMES.update(&volume.id, json!({"name": format!("{}{KEPT}", volume.name)}));
        scope.update(volume.clone(), vec![volume.action(Verb::Update, request)]).await?;
    }
    scope.note::<Volume>(&volume.name, Entry::Absent);
    let note = format!("Volume {} ({}) stays, since it has the snapshot {}", volume.name, volume.id, snapshot.id);
    scope.reconcile.warn_once("Kept", note);
    Ok(())
}

/// Nova reserves volumes before it has checked the whole request, and leaves them so if it then refuses it.
async fn unreserve(scope: &Scope<'_>, volume: Arc<Volume>) -> Step<Arc<Volume>> {
    if volume.status != "reserved" {
        return Ok(volume);
    }
    let attachments = cinder::attachments(&scope.project.client, &volume.id).await;
    let mut actions = Vec::new();
    for attachment in attachments.map_err(|error| NotReady::cloud("list attachments", &error))? {
        if scope.get::<Server>(attachment.instance.as_deref().unwrap_or_default()).await?.is_none() {
            actions.push(Action::new(
                Verb::Delete,
                ResourceKind::VolumeAttachment,
                &volume.name,
                attachment.deletion(),
            ));
        }
    }
    scope.update(volume, actions).await
}

async fn ensure_one(scope: &Scope<'_>, wanted: &WantedVolume<'_>) -> Step<Arc<Volume>> {
    let volume = unreserve(scope, scope.ensure(wanted).await?).await?;
    if volume.status == "available" {
        return Ok(volume);
    }
    scope.watch(&*volume);
    let message = format!("Volume {} ({}) is in state {}", volume.name, volume.id, volume.status);
    if !volume.status.starts_with("error") {
        return Err(NotReady::waiting(Reason::WaitingForVolume, message));
    }
    if may_replace(scope.reconcile, &volume.id) {
        scope.reconcile.ignore_waiting(scope.delete(&*volume).await)?;
    }
    Err(NotReady::needs_user(Reason::VolumeError, format!("{message}; it will be made again")))
}
