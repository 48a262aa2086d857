//! A cluster's `cloud.conf`, cloud controller manager and CSI driver.

use std::time::Duration;

use capo_api::cloud_provider::{CloudProvider, Mode};
use capo_api::cluster_status::ClusterStatus;
use capo_api::condition::{CLOUD_PROVIDER_READY, Reason};
use capo_api::identity::IdentityKind;
use capo_api::{OpenStackCluster, given, version};
use capo_cloud::Service;
use capo_render::cloud_provider::{CLOUD_NAME, Cloud, Provider, SALT, Size};
use capo_render::workload::api_version;
use kube::ResourceExt;
use kube::runtime::reflector::ObjectRef;
use serde_json::{Value, json};

use super::Build;
use crate::generated::Generated;
use crate::reconcile::{Entry, Halt, Pass, Step, random_id};
use crate::store::members;
use crate::workload;

/// In the record.
const BESIDE: &str = "provider";
const WORKLOAD: &str = "workload";
const NAME: &str = "provider-name";
const TRY_AGAIN: Duration = Duration::from_secs(20);

/// It has a condition of its own and halts nothing: trouble inside the cluster does not make its infrastructure unready.
pub async fn ensure(build: &Build<'_>) {
    let pass = build.scope.pass;
    let step = match build.spec.cloud_provider() {
        Some(spec) => pass.part(CLOUD_PROVIDER_READY, install(build, spec)).await,
        None => pass.part_if_halted(CLOUD_PROVIDER_READY, remove(build).await),
    };
    if let Err(halt) = step {
        pass.recheck_in(halt.delay().min(TRY_AGAIN));
    }
}

fn beside(pass: &Pass) -> Generated<'_> {
    Generated { pass, client: pass.context.client.clone(), set: BESIDE, namespace: Some(&pass.namespace), api_version }
}

async fn remove(build: &Build<'_>) -> Step {
    beside(build.scope.pass).sync(&[]).await?;
    deliver(build, &[]).await?;
    build.status.lock().conditions.retain(|condition| condition.kind != CLOUD_PROVIDER_READY);
    Ok(())
}

async fn deliver(build: &Build<'_>, objects: &[Value]) -> Step {
    let pass = build.scope.pass;
    if objects.is_empty() && pass.record.lock().all(WORKLOAD).is_empty() {
        return Ok(());
    }
    workload::deliver(pass, Some(build.cluster), WORKLOAD, objects).await.map(drop)
}

/// An identity's Secret is lent for the provider's use, which does not mean that its users may read it.
fn require_permission(build: &Build<'_>) -> Step {
    let (stores, identity) = (&build.scope.pass.context.stores, &build.spec.identity_ref);
    let allows = || {
        stores
            .identities
            .get(&ObjectRef::new(&identity.name))
            .is_some_and(|it| it.spec.allow_cloud_provider == Some(true))
    };
    if identity.kind != IdentityKind::ClusterIdentity || allows() {
        return Ok(());
    }
    let message = format!(
        "spec.cloudProvider: would hand out the credentials of OpenStackClusterIdentity {}, which has no allowCloudProvider",
        identity.name
    );
    Err(Halt::needs_user(Reason::InvalidSpec, message))
}

/// It is recorded, because the cluster's balancers and volumes carry it.
fn unique_name(build: &Build<'_>, spec: &CloudProvider) -> String {
    let pass = build.scope.pass;
    let mut record = pass.record.lock();
    let known = record.get(NAME, "cluster").id().map(String::from).or(build.before.cloud_provider_name.clone());
    let new = || format!("{}-{}-{:.8}", pass.namespace, build.cluster.name_any(), pass.mark.owner_id());
    let name = spec.cluster_name.clone().or(known).unwrap_or_else(new);
    record.set(NAME, "cluster", Entry::Id(name.clone()));
    name
}

/// The cluster's name in the cloud, if it is one that we made up. One that the user chose may be another's too.
pub fn generated_name(pass: &Pass, object: &OpenStackCluster) -> Option<String> {
    let recorded = pass.record.lock().get(NAME, "cluster").id().map(String::from);
    let name = recorded.or(object.status.as_ref().and_then(|status| status.cloud_provider_name.clone()))?;
    let random = name.strip_prefix(&format!("{}-{}-", pass.namespace, pass.cluster_name.as_ref()?))?;
    (random.len() == 8 && random.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(name)
}

/// The manager must not be newer than the API server, so the oldest control-plane machine decides.
fn size(build: &Build<'_>, spec: &CloudProvider) -> Step<Size> {
    let machines = members(&build.scope.pass.context.stores.machines, build.cluster, &build.cluster.name_any());
    let minor = |text: &Option<String>| Some(version::parse(given(text)?)?.minor);
    let minors = |control_plane| {
        machines
            .iter()
            .filter(move |it| it.is_control_plane() == control_plane)
            .filter_map(|it| minor(&it.spec.version))
    };
    let minor_version = minor(&spec.kubernetes_version)
        .or(minors(true).min())
        .or(minor(&build.cluster.spec.topology.version))
        .or(minors(false).max());
    let unknown = || {
        Halt::waiting(
            Reason::WaitingForControlPlane,
            "waiting for a Machine with a version, or for spec.cloudProvider.kubernetesVersion",
        )
    };
    Ok(Size {
        minor_version: minor_version.ok_or_else(unknown)?,
        control_plane_machines: build.cluster.control_plane_size().unwrap_or(1),
    })
}

async fn install(build: &Build<'_>, spec: &CloudProvider) -> Step {
    require_permission(build)?;
    let (pass, project, name) =
        (build.scope.pass, &build.scope.project, format!("{}-cloud-provider", build.object.name_any()));
    let (credentials, unique_name) = (project.credentials(), unique_name(build, spec));
    build.status.lock().cloud_provider_name = Some(unique_name.clone());
    let status = ClusterStatus::clone(&build.status.lock());
    let cloud = Cloud {
        clouds_yaml: &credentials.clouds_yaml(CLOUD_NAME, project.id()),
        ca: credentials.ca(),
        insecure: credentials.is_insecure(),
        external_network_id: status.external_network.as_ref().map(|network| network.id.as_str()),
        subnets: status
            .network
            .iter()
            .flat_map(|network| &network.subnets)
            .map(|it| (it.named.id.as_str(), it.cidr.as_str()))
            .collect(),
        has_balancers: project
            .has(Service::LoadBalancer)
            .await
            .map_err(|error| Halt::cloud("read the catalog", &error))?,
        balancer_provider: status
            .api_server_managed_load_balancer
            .as_ref()
            .and_then(|balancer| given(&balancer.provider)),
        has_security_groups: build.spec.managed_security_groups.is_some(),
    };
    let stored = pass.context.secrets.follow(&pass.namespace, &name, &pass.wake()).await?;
    let salt = stored
        .as_ref()
        .and_then(|data| String::from_utf8(data.get(SALT)?.0.clone()).ok())
        .unwrap_or_else(|| random_id() + &random_id());
    let provider = Provider {
        spec,
        name: &name,
        cluster: &build.cluster.name_any(),
        unique_name: &unique_name,
        cloud,
        salt: &salt,
    };

    let owned = |mut object: Value| {
        object["metadata"] = json!(kube::api::ObjectMeta { annotations: None, ..pass.child(&name) });
        object
    };
    let mut objects: Vec<Value> = provider.configuration().into_iter().map(owned).collect();
    for object in &objects {
        beside(pass).apply(object).await?;
    }
    if stored.is_none() {
        pass.context.secrets.forget(&pass.namespace, &name);
    }
    if spec.mode == Mode::ConfigOnly && spec.csi.is_none() {
        beside(pass).sync(&objects).await?;
        return deliver(build, &[]).await;
    }
    let size = size(build, spec)?;
    objects.extend(provider.hosted(&size).into_iter().map(owned));
    beside(pass).sync(&objects).await?;
    deliver(build, &provider.workload(&size)).await
}
