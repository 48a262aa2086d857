//! Kubernetes objects that belong to the object of a reconcile.

use capo_api::annotation::OWNER_ID;
use capo_api::capi;
use capo_api::condition::Reason;
use k8s_openapi::api::core::v1::{ObjectReference, Secret};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::ObjectMeta;
use serde_json::json;

use crate::not_ready::{NotReady, Step};
use crate::objects::{self};
use crate::reconcile::Reconcile;
use crate::secrets::Data;

impl Reconcile {
    pub fn owner_reference(&self) -> OwnerReference {
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        let ObjectReference { api_version, kind, name, uid, .. } = &self.reference;
        OwnerReference {
            api_version: text(api_version),
            kind: text(kind),
            name: text(name),
            uid: text(uid),
            controller: Some(true),
            block_owner_deletion: Some(true),
        }
    }

    /// The metadata of an object that belongs to this one. It holds up no foreground deletion: it may be needed to the end.
    pub fn child(&self, name: &str) -> ObjectMeta {
        let labels = [(capi::CLUSTER_NAME_LABEL, &self.cluster_name), (capi::WATCH_FILTER_LABEL, &self.watch_filter)];
        ObjectMeta {
            name: Some(name.into()),
            labels: Some(labels.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))).collect()),
            annotations: Some([(OWNER_ID.into(), self.mark.owner_id().into())].into()),
            owner_references: Some(vec![OwnerReference { block_owner_deletion: None, ..self.owner_reference() }]),
            ..ObjectMeta::default()
        }
    }

    /// Whether the object belongs to this one. A restore may drop its owner, or change the owner's UID.
    pub fn owns(&self, meta: &ObjectMeta) -> bool {
        let kind = self.reference.kind.as_deref().unwrap_or_default();
        match capi::owner_in(meta, capo_api::GROUP, kind) {
            Some(owner) => Some(owner) == self.reference.name.as_deref(),
            None => capi::annotation(meta, OWNER_ID) == Some(self.mark.owner_id()),
        }
    }

    /// Puts `data` into a Secret that belongs to this object, and goes with it. Other keys stay.
    pub async fn write_secret(&self, name: &str, kind: &str, data: Data) -> Step {
        let api = self.api::<Secret>();
        let written = match objects::get(&api, name).await? {
            Some(secret) if self.owns(&secret.metadata) => {
                objects::update(&api, &secret.metadata, json!({"data": data})).await
            }
            Some(_) => Err(NotReady::needs_user(
                Reason::NotOwned,
                format!("Secret {name} is not this object's; delete or rename it"),
            )),
            None => {
                let secret = Secret {
                    metadata: self.child(name),
                    type_: Some(kind.into()),
                    data: Some(data),
                    ..Secret::default()
                };
                objects::create(&api, &secret)
                    .await
                    .and_then(|created| if created { Ok(()) } else { Err(NotReady::outdated()) })
            }
        };
        self.context.secrets.invalidate(&self.namespace, name);
        written
    }

    /// Only if it belongs to this object.
    pub async fn delete_secret(&self, name: &str) -> Step {
        match objects::get(&self.api::<Secret>(), name).await?.filter(|it| self.owns(&it.metadata)) {
            Some(secret) => objects::delete(&self.api::<Secret>(), &secret.metadata).await,
            None => Ok(()),
        }
    }
}
