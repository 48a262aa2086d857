//! A Nova server.

use std::collections::BTreeMap;
use std::sync::Arc;

use capo_api::server_options::{HintValue, ServerOptions};
use capo_api::storage::StorageKind;
use capo_api::validate::OWNER_METADATA_KEY;
use capo_cloud::cinder::Volume;
use capo_cloud::nova::{DEVICE_TAGS_MICROVERSION, MULTIATTACH_MICROVERSION, SERVERS, Server, TAGS_MICROVERSION};
use capo_cloud::{Method, Request, Resource, ResourceKind, Verb};
use serde_json::{Value, json};

use crate::owned::{Owned, Slot, Wanted, with_metadata};

pub struct WantedServer<'a> {
    pub slot: Slot,
    pub flavor_id: String,
    pub image_id: String,
    pub options: &'a ServerOptions,
    pub key_name: Option<&'a str>,
    pub group_id: Option<String>,
    /// The root volume, if there is one, then those of the additional devices.
    pub volumes: &'a [Arc<Volume>],
    pub zone: Option<&'a str>,
    pub port_ids: Vec<String>,
    /// In base64.
    pub user_data: Option<String>,
    /// An older Nova gets the tags once the server runs.
    pub tags_in_create: bool,
}

impl Owned for Server {
    const KIND: ResourceKind = ResourceKind::Server;
    with_metadata!();

    fn tags(&self) -> &[String] {
        &self.tags
    }

    /// A soft-deleted server still holds its ports, so it is purged.
    fn deletion(&self) -> Request {
        match self.status.as_str() {
            "SOFT_DELETED" => Request {
                body: Some(json!({"forceDelete": null})),
                ..SERVERS.call(Method::POST, &[&self.id, "action"], "delete")
            },
            _ => SERVERS.delete(&self.id),
        }
    }

    fn is_editable(&self) -> bool {
        matches!(self.status.as_str(), "ACTIVE" | "SHUTOFF" | "PAUSED" | "SUSPENDED") && self.task_state.is_none()
    }

    fn resists_deletion(&self) -> bool {
        self.is_deleting()
    }

    fn during(&self, verb: Verb) -> Option<Self> {
        match verb {
            Verb::Create => Some(Self { status: "BUILD".into(), ..self.clone() }),
            Verb::Delete => Some(Self { task_state: Some("deleting".into()), ..self.clone() }),
            Verb::Adopt | Verb::Update | Verb::Restart | Verb::Failover | Verb::Shelve | Verb::Unshelve => None,
        }
    }
}

impl WantedServer<'_> {
    fn block_devices(&self) -> Vec<Value> {
        let mut volumes = self.volumes.iter();
        let mut volume = |boot_index, tag: Option<&str>| {
            json!({"uuid": volumes.next().map(|volume| &volume.id), "source_type": "volume", "destination_type": "volume",
                   "boot_index": boot_index, "tag": tag, "delete_on_termination": true})
        };
        let mut devices: Vec<Value> = self.options.root_volume.iter().map(|_| volume(0, None)).collect();
        for device in &self.options.additional_block_devices {
            devices.push(match device.storage.kind {
                StorageKind::Volume => volume(-1, Some(&device.name)),
                StorageKind::Local => {
                    json!({"source_type": "blank", "destination_type": "local", "volume_size": device.size_gib,
                                             "boot_index": -1, "tag": device.name, "delete_on_termination": true})
                }
            });
        }
        // Once there is a list, the boot disk has to be in it.
        if !devices.is_empty() && self.options.root_volume.is_none() {
            devices.insert(
                0,
                json!({"uuid": self.image_id, "source_type": "image", "destination_type": "local",
                                     "boot_index": 0, "delete_on_termination": true}),
            );
        }
        devices
    }

    fn hints(&self) -> BTreeMap<&str, Value> {
        let value = |it: &HintValue| {
            it.bool.map(Value::from).or(it.number.map(Value::from)).unwrap_or_else(|| json!(it.string))
        };
        let given = self
            .options
            .scheduler_hint_additional_properties
            .iter()
            .map(|hint| (hint.name.as_str(), value(&hint.value)));
        given.chain(self.group_id.iter().map(|id| ("group", json!(id)))).collect()
    }
}

impl Wanted for WantedServer<'_> {
    type Seen = Server;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        let tags = Some(&self.slot.tags).filter(|tags| self.tags_in_create && !tags.is_empty());
        let (options, devices, hints) = (self.options, self.block_devices(), self.hints());
        let server = json!({
            "name": self.slot.name,
            "flavorRef": self.flavor_id,
            "imageRef": options.root_volume.is_none().then_some(&self.image_id),
            "key_name": self.key_name,
            "availability_zone": self.zone,
            "networks": self.port_ids.iter().map(|id| json!({"port": id})).collect::<Vec<_>>(),
            "block_device_mapping_v2": Some(&devices).filter(|devices| !devices.is_empty()),
            "metadata": options.server_metadata.iter().map(|entry| (&entry.key, &entry.value)).collect::<BTreeMap<_, _>>(),
            "config_drive": options.config_drive.filter(|wanted| *wanted),
            "user_data": self.user_data,
            "tags": tags,
        });
        let body = json!({"server": server, "os:scheduler_hints": Some(&hints).filter(|hints| !hints.is_empty())});
        let needed = [
            (!options.additional_block_devices.is_empty()).then_some(DEVICE_TAGS_MICROVERSION),
            tags.map(|_| TAGS_MICROVERSION),
            self.volumes.iter().any(|volume| volume.multiattach).then_some(MULTIATTACH_MICROVERSION),
        ];
        Request {
            microversion: needed.into_iter().flatten().max(),
            ..SERVERS.call(Method::POST, &[], "create").with_body(body)
        }
    }
}
