//! An object as an apply would leave it: with what the controllers and other people have put on it.

use anyhow::Result;
use capo_api::{convert, crd};
use capo_runtime::generated::Key;
use capo_runtime::objects::Stored;
use capo_runtime::{Context, NotReady, objects};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::{Api, Client};
use serde::Serialize;
use serde_json::{Value, json};

pub fn api(client: &Client, namespace: &str, object: &Value) -> Result<Api<DynamicObject>> {
    let (key, (group, version)) = (
        Key::of(object),
        object["apiVersion"].as_str().map(|text| text.split_once('/').unwrap_or(("", text))).unwrap_or_default(),
    );
    anyhow::ensure!(
        [&*key.name, version].into_iter().all(objects::is_name) && (group.is_empty() || objects::is_name(group)),
        "{} {:?} has no usable name or apiVersion",
        key.kind,
        key.name
    );
    Ok(Api::namespaced_with(
        client.clone(),
        namespace,
        &ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, &key.kind)),
    ))
}

/// The stored object of the same kind and name.
pub async fn live(context: &Context, namespace: &str, wanted: &Value) -> Result<Option<Value>> {
    let key = Key::of(wanted);
    match api(&context.client, namespace, wanted)?.get(&key.name).await {
        Ok(object) => Ok(Some(json!(object))),
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        Err(error) => Err(NotReady::kubernetes(format_args!("read {} {}", key.kind, key.name), &error).into()),
    }
}

/// What `kubectl apply` was last given, in the version of `live`.
pub fn last_applied(live: &Value) -> Option<Value> {
    let text = live["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"].as_str()?;
    let last: Value = serde_json::from_str(text).ok()?;
    if last["apiVersion"] == live["apiVersion"] {
        Some(last)
    } else {
        convert::convert(last, live["apiVersion"].as_str()?).ok()
    }
}

/// After the user's apply. Where kubectl has left no note of the last one, the manifest is taken to be the whole spec.
pub async fn by_user<K: Stored + Serialize>(
    context: &Context,
    wanted: &Value,
    namespace: &str,
    stored: Option<&K>,
) -> Result<K> {
    let whole = if stored.is_some() { live(context, namespace, wanted).await? } else { None };
    let last = whole.as_ref().and_then(last_applied).unwrap_or_else(|| {
        let mut spec = json!(stored)["spec"].take();
        spec.as_object_mut().and_then(|fields| fields.remove("controlPlaneEndpoint"));
        json!({"spec": spec})
    });
    applied(wanted, namespace, stored, &last, &Value::Null)
}

/// After a blueprint's server-side apply, whose last was of `last`.
pub fn by_blueprint<K: Stored + Serialize>(
    wanted: &Value,
    namespace: &str,
    stored: Option<&K>,
    last: &Value,
) -> Result<K> {
    applied(wanted, namespace, stored, last, crd::spec_schema(wanted).unwrap_or(&Value::Null))
}

fn applied<K: Stored + Serialize>(
    wanted: &Value,
    namespace: &str,
    stored: Option<&K>,
    last: &Value,
    schema: &Value,
) -> Result<K> {
    let mut object = stored.map_or(json!({"metadata": {}}), |stored| json!(stored));
    for key in ["labels", "annotations"] {
        let given = wanted["metadata"].get(key).cloned().unwrap_or(json!({}));
        object["metadata"][key] = merged(&object["metadata"][key], &last["metadata"][key], &given, &Value::Null);
    }
    object["spec"] = merged(&object["spec"], &last["spec"], &wanted["spec"], schema);
    for key in ["apiVersion", "kind"] {
        object[key] = wanted[key].clone();
    }
    (object["metadata"]["name"], object["metadata"]["namespace"]) =
        (wanted["metadata"]["name"].clone(), namespace.into());
    Ok(K::deserialize(&object)?)
}

/// An apply takes away only what the last one gave. It replaces a list, unless `schema` tells its entries apart.
fn merged(live: &Value, last: &Value, wanted: &Value, schema: &Value) -> Value {
    let identity = |entry: &Value| match schema["x-kubernetes-list-map-keys"].as_array() {
        Some(keys) => keys.iter().map(|key| entry[key.as_str().unwrap_or_default()].clone()).collect(),
        None => entry.clone(),
    };
    let find =
        |list: &Value, entry: &Value| list.as_array()?.iter().find(|it| identity(it) == identity(entry)).cloned();
    match (live, wanted) {
        (Value::Object(fields), Value::Object(given)) => {
            let mut fields = fields.clone();
            fields.retain(|key, _| last.get(key).is_none());
            for (key, value) in given {
                fields.insert(key.clone(), merged(&live[key], &last[key], value, &schema["properties"][key]));
            }
            fields.into()
        }
        (Value::Array(entries), Value::Array(given))
            if ["map", "set"].iter().any(|it| schema["x-kubernetes-list-type"] == *it) =>
        {
            let before = |list, entry| find(list, entry).unwrap_or_default();
            let ours = given.iter().map(|it| merged(&before(live, it), &before(last, it), it, &schema["items"]));
            ours.chain(entries.iter().filter(|it| find(wanted, it).or(find(last, it)).is_none()).cloned()).collect()
        }
        _ => wanted.clone(),
    }
}

/// The paths, below the spec, the labels and the annotations, at which two manifests differ.
pub fn differences(a: &Value, b: &Value) -> Vec<String> {
    fn below(path: String, a: &Value, b: &Value) -> Vec<String> {
        match (a, b) {
            _ if a == b => Vec::new(),
            (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => {
                let keys = [a, b].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
                let keys: std::collections::BTreeSet<&String> = keys.collect();
                keys.into_iter().flat_map(|key| below(format!("{path}.{key}"), &a[key], &b[key])).collect()
            }
            _ => vec![path],
        }
    }
    let metadata =
        ["labels", "annotations"].map(|key| below(format!("metadata.{key}"), &a["metadata"][key], &b["metadata"][key]));
    [metadata.concat(), below("spec".into(), &a["spec"], &b["spec"])].concat()
}

#[cfg(test)]
mod tests {
    use capo_api::OpenStackCluster;

    use super::*;

    #[test]
    fn a_blueprint_takes_away_what_it_gave_and_leaves_what_others_added() {
        let cluster = |tags: &[&str], more: Value| {
            let mut spec = json!({"identityRef": {"name": "s", "cloudName": "c"}, "tags": tags});
            spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            json!({"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta2", "kind": "OpenStackCluster", "metadata": {"name": "c"}, "spec": spec})
        };
        let live = cluster(&["old", "by-hand"], json!({"managedSSHKey": {}, "cleanup": {"volumes": "Delete"}}));
        let live: OpenStackCluster = serde_json::from_value(live).unwrap();
        let last = cluster(&["old"], json!({"managedSSHKey": {}}));
        let spec = by_blueprint(&cluster(&["new"], json!({})), "n", Some(&live), &last).unwrap().spec;
        assert_eq!(
            (spec.tags, spec.managed_ssh_key, spec.cleanup),
            (vec!["new".into(), "by-hand".into()], None, live.spec.cleanup)
        );
    }
}
