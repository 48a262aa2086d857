//! A Nova server.

use std::collections::BTreeMap;

use capo_api::machine::ServerMetadata;
use capo_api::validate::OWNER_METADATA_KEY;
use capo_cloud::nova::{SERVERS, Server, TAGS_MICROVERSION};
use capo_cloud::{Method, Request};
use serde_json::{Value, json};

use super::{Owned, Slot, Verb, Wanted};
use crate::reconcile::Mark;

pub struct WantedServer<'a> {
    pub slot: Slot,
    pub flavor_id: String,
    pub image_id: String,
    pub key_name: Option<&'a str>,
    pub zone: Option<&'a str>,
    pub port_ids: Vec<String>,
    pub metadata: &'a [ServerMetadata],
    pub config_drive: Option<bool>,
    /// In base64.
    pub user_data: Option<String>,
    /// An older Nova gets the tags once the server runs.
    pub tags_in_create: bool,
}

impl Owned for Server {
    const KIND: &str = "Server";

    fn name(&self) -> &str {
        &self.name
    }

    fn mark_field(&self) -> &str {
        self.metadata.get(OWNER_METADATA_KEY).map_or("", String::as_str)
    }

    fn tags(&self) -> &[String] {
        &self.tags
    }

    fn mark_new(fields: &mut Value, mark: &Mark) {
        fields["metadata"][OWNER_METADATA_KEY] = mark.added_to("").into();
    }

    fn marking(&self, mark: &Mark) -> Request {
        let body = json!({"metadata": {OWNER_METADATA_KEY: mark.added_to("")}});
        SERVERS.call(Method::POST, &[&self.id, "metadata"], "update").with_body(body)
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
            Verb::Adopt | Verb::Update => None,
        }
    }
}

impl Wanted for WantedServer<'_> {
    type Seen = Server;

    fn slot(&self) -> &Slot {
        &self.slot
    }

    fn creation(&self) -> Request {
        let tags = Some(&self.slot.tags).filter(|tags| self.tags_in_create && !tags.is_empty());
        let request = SERVERS.create(json!({
            "name": self.slot.name,
            "flavorRef": self.flavor_id,
            "imageRef": self.image_id,
            "key_name": self.key_name,
            "availability_zone": self.zone,
            "networks": self.port_ids.iter().map(|id| json!({"port": id})).collect::<Vec<_>>(),
            "metadata": self.metadata.iter().map(|entry| (&entry.key, &entry.value)).collect::<BTreeMap<_, _>>(),
            "config_drive": self.config_drive.filter(|wanted| *wanted),
            "user_data": self.user_data,
            "tags": tags,
        }));
        Request { microversion: tags.map(|_| TAGS_MICROVERSION), ..request }
    }
}
