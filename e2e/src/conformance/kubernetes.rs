//! Versions, patches, the status subresource, finalizers and watches.

use futures::{StreamExt, TryStreamExt};
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GroupVersionKind, Patch, PatchParams, Preconditions, WatchEvent,
};
use kube::{Api, Client};

use crate::support::kubernetes::CLAIM;
use crate::support::*;

fn code<T>(result: kube::Result<T>) -> u16 {
    match result {
        Err(kube::Error::Api(status)) => status.code,
        other => other.map(|_| 200).unwrap(),
    }
}

/// On a claim, because no controller touches one whose pool does not exist.
pub async fn behaves_as_kubernetes(client: Client, namespace: &str) {
    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk(CLAIM.0, CLAIM.1, CLAIM.2));
    let (api, params) = (Api::<DynamicObject>::namespaced_with(client, namespace, &kind), PatchParams::apply("test"));
    let version = api.list(&Default::default()).await.unwrap().metadata.resource_version.unwrap();
    let claim = |metadata| {
        let spec = json!({"poolRef": {"apiGroup": "a.test", "kind": "Pool", "name": "none"}});
        json!({"apiVersion": kind.api_version, "kind": kind.kind, "metadata": with(json!({"name": "a"}), metadata), "spec": spec})
    };
    let apply = async |metadata| api.patch("a", &params, &Patch::Apply(claim(metadata))).await.map(|it| json!(it));
    let merge = async |patch| api.patch("a", &params, &Patch::Merge(patch)).await.map(|it| json!(it));
    assert_eq!(code(merge(json!({})).await), 404);
    let first = apply(json!({"labels": {"a": "1", "b": "2"}})).await.unwrap();
    assert_eq!(code(api.create(&Default::default(), &serde_json::from_value(claim(json!({}))).unwrap()).await), 409);
    assert_eq!(merge(json!({"status": {"addressRef": {"name": "x"}}})).await.unwrap(), first);

    merge(json!({"metadata": {"labels": {"c": "3"}, "finalizers": ["a.test/hold"]}})).await.unwrap();
    assert_eq!(code(merge(json!({"metadata": {"resourceVersion": first["metadata"]["resourceVersion"]}})).await), 409);
    assert_has(
        &apply(json!({"labels": {"a": "1"}})).await.unwrap()["metadata"],
        json!({"labels": {"a": "1", "c": "3"}, "generation": 1}),
    );
    let status = json!({"metadata": {"labels": null}, "status": {"addressRef": {"name": "x"}}});
    let patched = api.patch_status("a", &params, &Patch::Merge(status)).await.unwrap();
    assert!(patched.metadata.labels.is_some() && patched.data["status"]["addressRef"]["name"] == "x");

    let preconditions = Some(Preconditions { uid: Some("another".into()), resource_version: None });
    assert_eq!(code(api.delete("a", &DeleteParams { preconditions, ..Default::default() }).await), 409);
    api.delete("a", &Default::default()).await.unwrap();
    let held = api.get("a").await.unwrap().metadata;
    assert!(held.deletion_timestamp.is_some() && held.generation == Some(2));
    merge(json!({"metadata": {"finalizers": []}})).await.unwrap();
    assert_eq!(code(api.get("a").await), 404);
    assert_eq!(code(apply(json!({"uid": held.uid})).await), 409);

    let events: Vec<_> = api.watch(&Default::default(), &version).await.unwrap().take(6).try_collect().await.unwrap();
    assert!(matches!(events[..], [WatchEvent::Added(_), .., WatchEvent::Modified(_), WatchEvent::Deleted(_)]));
}
