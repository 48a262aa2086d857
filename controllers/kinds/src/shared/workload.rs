//! The way into a workload cluster.

use std::time::Duration;

use capo_api::capi::Cluster;
use capo_api::condition::Reason;
use capo_render::workload::api_version;
use capo_runtime::generated::Generated;
use capo_runtime::record::Entries;
use capo_runtime::{NotReady, Reconcile, Step};
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig};
use kube::{Client, Config, ResourceExt};
use serde_json::Value;

const TIMEOUT: Duration = Duration::from_secs(10);

/// Makes what is `applied` in the cluster be exactly `objects`.
pub async fn deliver<'a>(
    reconcile: &'a Reconcile,
    cluster: Option<&Cluster>,
    applied: &Entries,
    objects: &[Value],
) -> Step<Generated<'a>> {
    let Some(cluster) = cluster.filter(|cluster| cluster.control_plane_initialized()) else {
        return Err(NotReady::waiting(Reason::WaitingForControlPlane, "waiting for the control plane"));
    };
    let inside = self::objects(reconcile, client(reconcile, &cluster.name_any()).await?, applied);
    inside.sync(objects).await.map_err(locate)?;
    Ok(inside)
}

pub fn objects<'a>(reconcile: &'a Reconcile, client: Client, applied: &Entries) -> Generated<'a> {
    Generated { reconcile, client, applied: applied.clone(), namespace: None, api_version }
}

pub fn locate(why: NotReady) -> NotReady {
    let message = format!("in the workload cluster: {why}");
    why.with_message(message)
}

pub async fn client(reconcile: &Reconcile, cluster: &str) -> Step<Client> {
    match &reconcile.context.workload_client {
        Some(client) => Ok(client.clone()),
        None => connect(reconcile, cluster).await,
    }
}

/// The kubeconfig is a tenant's input, so only what it holds inline is used: no file, program or proxy that it names.
pub async fn connect(reconcile: &Reconcile, cluster: &str) -> Step<Client> {
    let name = format!("{cluster}-kubeconfig");
    // A parser's own message could quote a key.
    let fail = |cause: &str| NotReady::needs_user(Reason::KubernetesError, format!("Secret {name} {cause}"));
    let data = reconcile
        .context
        .secrets
        .follow(&reconcile.namespace, &name, &reconcile.wake())
        .await?
        .ok_or_else(|| fail("does not exist"))?;
    let text = data.get("value").and_then(|value| str::from_utf8(&value.0).ok());
    let mut file = text
        .and_then(|text| Kubeconfig::from_yaml(text).ok())
        .ok_or_else(|| fail("has no kubeconfig in key `value`"))?;
    for user in file.auth_infos.iter_mut().filter_map(|entry| entry.auth_info.as_mut()) {
        let AuthInfo { client_certificate_data, client_key_data, token, .. } = std::mem::take(user);
        *user = AuthInfo { client_certificate_data, client_key_data, token, ..AuthInfo::default() };
    }
    for cluster in file.clusters.iter_mut().filter_map(|entry| entry.cluster.as_mut()) {
        (cluster.certificate_authority, cluster.proxy_url) = (None, None);
    }
    let config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
    let mut config = config.map_err(|_| fail("has no usable cluster and user"))?;
    (config.connect_timeout, config.read_timeout, config.write_timeout) = (Some(TIMEOUT), Some(TIMEOUT), Some(TIMEOUT));

    if config.cluster_url.scheme_str() != Some("https") {
        return Err(fail("has a server that is not an https URL"));
    }
    let host = config.cluster_url.host().unwrap_or_default();
    let routable = capo_cloud::require_routable(reconcile.context.clouds.allowed(), host).await;
    routable.map_err(|cause| fail(&format!("has a server that cannot be used: {cause}")))?;
    capo_runtime::client(config).map_err(|_| fail("has no usable certificates"))
}
