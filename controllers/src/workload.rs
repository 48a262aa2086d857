//! The way into a workload cluster.

use std::time::Duration;

use capo_api::capi::Cluster;
use capo_api::condition::Reason;
use capo_render::workload::api_version;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig};
use kube::{Client, Config, ResourceExt};
use serde_json::Value;

use crate::generated::Generated;
use crate::reconcile::{Halt, Pass, Step};

const TIMEOUT: Duration = Duration::from_secs(10);

/// Makes the record's `set` in the cluster be exactly `objects`.
pub async fn deliver<'a>(
    pass: &'a Pass,
    cluster: Option<&Cluster>,
    set: &'static str,
    objects: &[Value],
) -> Step<Generated<'a>> {
    let Some(cluster) = cluster.filter(|cluster| cluster.control_plane_initialized()) else {
        return Err(Halt::waiting(Reason::WaitingForControlPlane, "waiting for the control plane"));
    };
    let inside =
        Generated { pass, client: client(pass, &cluster.name_any()).await?, set, namespace: None, api_version };
    inside.sync(objects).await.map_err(locate)?;
    Ok(inside)
}

pub fn locate(halt: Halt) -> Halt {
    Halt { message: format!("in the workload cluster: {}", halt.message), ..halt }
}

/// The kubeconfig is a tenant's input, so only what it holds inline is used: no file that it names, and no program.
async fn client(pass: &Pass, cluster: &str) -> Step<Client> {
    let name = format!("{cluster}-kubeconfig");
    // A parser's own message could quote a key.
    let fail = |cause: &str| Halt::needs_user(Reason::KubernetesError, format!("Secret {name} {cause}"));
    let data = pass
        .context
        .secrets
        .follow(&pass.namespace, &name, &pass.wake())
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
    file.clusters.iter_mut().filter_map(|entry| entry.cluster.as_mut()).for_each(|it| it.certificate_authority = None);
    let config = Config::from_custom_kubeconfig(file, &KubeConfigOptions::default()).await;
    let mut config = config.map_err(|_| fail("has no usable cluster and user"))?;
    (config.connect_timeout, config.read_timeout, config.write_timeout) = (Some(TIMEOUT), Some(TIMEOUT), Some(TIMEOUT));
    config.proxy_url = None;
    Client::try_from(config).map_err(|_| fail("has no usable certificates"))
}
