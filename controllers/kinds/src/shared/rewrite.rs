//! Has a workload cluster store all its Secrets anew, under the key that it now writes with.

use capo_runtime::{NotReady, Reconcile, Step, each};
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ListParams, Patch};
use kube::{Api, ResourceExt};
use serde_json::json;

use super::workload;

/// How many Secrets one call rewrites.
const PAGE: u32 = 100;

/// The API server stores a Secret anew at any write if it was under another key. Returns where to go on.
pub async fn secrets(reconcile: &Reconcile, cluster: &str, page: Option<&str>) -> Step<Option<String>> {
    let client = workload::client(reconcile, cluster).await?;
    let continue_token = page.filter(|it| !it.is_empty()).map(String::from);
    let params = ListParams { continue_token, ..ListParams::default().limit(PAGE) };
    let listed = match Api::<Secret>::all(client.clone()).list_metadata(&params).await {
        Err(kube::Error::Api(status)) if status.code == 410 => return Ok(Some(String::new())),
        listed => listed.map_err(|error| workload::locate(NotReady::kubernetes("list Secrets", &error)))?,
    };
    for some in listed.items.chunks(10) {
        let touch = async |(namespace, name): (String, String)| {
            let api = Api::<Secret>::namespaced(client.clone(), &namespace);
            match api.patch_metadata(&name, &Default::default(), &Patch::Merge(json!({}))).await {
                Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
                patched => patched
                    .map(drop)
                    .map_err(|error| NotReady::kubernetes(format_args!("rewrite Secret {namespace}/{name}"), &error)),
            }
        };
        let names: Vec<_> = some.iter().map(|it| (it.namespace().unwrap_or_default(), it.name_any())).collect();
        each(names.into_iter().map(touch).collect::<Vec<_>>()).await.map_err(workload::locate)?;
    }
    Ok(listed.metadata.continue_.filter(|token| !token.is_empty()))
}
