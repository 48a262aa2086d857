//! Keeps `kubectl replace` from making an object forget what is its own.

use capo_api::annotation::{APPLIED_BY, GENERATED, GENERATED_BY, HIBERNATION, OWNER_ID, RECORD, UPGRADE};
use capo_api::capi::{CLUSTER_NAME_LABEL, CONTROL_PLANE_LABEL};
use serde_json::Value;

/// What the controllers publish in a spec.
const PUBLISHED: [&str; 2] = ["providerID", "controlPlaneEndpoint"];

/// If the update drops the owner id, `object` gets back all that the controllers had put on it.
pub fn keep_own_fields(before: &Value, object: &mut Value) {
    let (old, new) = (&before["metadata"], &object["metadata"]);
    if !old["annotations"][OWNER_ID].is_string() || new["annotations"][OWNER_ID].is_string() {
        return;
    }
    let annotations = [OWNER_ID, RECORD, GENERATED, GENERATED_BY, APPLIED_BY, UPGRADE, HIBERNATION]
        .map(|key| vec!["metadata", "annotations", key]);
    let labels = [CLUSTER_NAME_LABEL, CONTROL_PLANE_LABEL].map(|key| vec!["metadata", "labels", key]);
    // Whoever strips an object that is being deleted wants it gone.
    let lists = ["ownerReferences", "finalizers"].map(|key| vec!["metadata", key]);
    let lists = lists.into_iter().filter(|_| old["deletionTimestamp"].is_null());
    for path in annotations.into_iter().chain(labels).chain(lists).chain(PUBLISHED.map(|key| vec!["spec", key])) {
        let was = path.iter().fold(before, |value, key| &value[key]);
        let fits =
            path.iter().try_fold(&*object, |value, key| (value.is_object() || value.is_null()).then(|| &value[key]));
        if !was.is_null() && fits.is_some_and(Value::is_null) {
            *path.iter().fold(&mut *object, |value, key| &mut value[key]) = was.clone();
        }
    }
}
