//! A cluster's bastion: a server, its floating IP and its security group.

use capo_api::cluster::Bastion;
use capo_api::cluster_status::{BastionStatus, ClusterStatus};
use capo_api::condition::{BASTION_READY, Reason};
use capo_api::kind::Kind;
use capo_api::lifecycle::Type;
use capo_api::machine::MachineSpec;
use capo_api::{OpenStackCluster, admission, non_empty};
use capo_cloud::neutron::SecurityGroup;
use capo_cloud::nova::Server;
use capo_resources::Scope;
use capo_resources::floating_ip::Target;
use capo_runtime::{NotReady, Step};
use serde_json::{Value, json};

use super::floating::{self, Address};
use super::scope::ClusterScope;
use crate::shared::names::Names;
use crate::shared::references::References;
use crate::shared::server;
use crate::shared::server::{Inherited, Instance};

fn name(object: &OpenStackCluster) -> String {
    format!("{}-bastion", object.cluster_name().unwrap_or_default())
}

/// Makes the bastion exist, or not. `prerequisites` are the router, the security groups and the key.
pub async fn ensure(
    cluster: &ClusterScope<'_>,
    references: &References,
    prerequisites: impl Future<Output = Step>,
) -> Step {
    let reconcile = cluster.scope.reconcile;
    if let Some((bastion, spec)) = cluster.spec.bastion() {
        prerequisites.await?;
        let in_bastion = |why: NotReady| why.under("spec.bastion.spec");
        return reconcile
            .with_condition(BASTION_READY, async { run(cluster, references, bastion, spec).await.map_err(in_bastion) })
            .await;
    }
    // Its group cannot go while the others' rules name it.
    if cluster.before.bastion_security_group.is_some() {
        prerequisites.await?;
    }
    delete(cluster.scope, cluster.object).await?;
    let mut status = cluster.status.lock();
    (status.bastion, status.bastion_security_group) = (None, None);
    status.conditions.retain(|condition| condition.kind != BASTION_READY);
    Ok(())
}

/// The settings that a running server cannot take on.
fn fixed_settings(bastion: &Bastion, spec: &MachineSpec) -> Value {
    let spec = MachineSpec { identity_ref: None, provider_id: None, ..spec.clone() };
    json!([admission::fixed_machine_meaning(&spec), non_empty(&bastion.availability_zone)])
}

async fn run(cluster: &ClusterScope<'_>, references: &References, bastion: &Bastion, spec: &MachineSpec) -> Step {
    let (scope, name) = (&cluster.scope.for_bastion(), name(cluster.object));
    note_earlier(scope, cluster.object, &name).await?;
    let settings = fixed_settings(bastion, spec);
    if cluster.state.bastion_settings.differs_from(&settings) && cluster.spec.policy(Type::Bastion).writes() {
        server::delete(scope, &name, spec, None).await?;
        cluster.state.bastion_settings.set(&settings);
    }

    let known = ClusterStatus::clone(&cluster.status.lock());
    let inherited = Inherited::from_cluster(cluster.spec, Some(&known), known.bastion_security_group.as_ref());
    let network = inherited.network;
    let instance =
        Instance { name: &name, spec, published_id: None, zone: non_empty(&bastion.availability_zone), inherited };
    let running = instance.ensure(scope, async { Ok(None) }).await?;

    let on_cluster_network = running.ports.iter().find(|port| Some(&port.network_id) == network.map(|it| &it.named.id));
    let port = on_cluster_network.or(running.ports.first());
    let reported = cluster.before.bastion.as_ref().and_then(|bastion| non_empty(&bastion.floating_ip));
    let mut status = BastionStatus {
        id: Some(running.server.id.clone()),
        name: Some(name.clone()),
        state: Some(running.server.status.clone()),
        ssh_key_name: running.server.key_name.clone(),
        ip: port.and_then(|port| port.fixed_ips.first()).map(|fixed| fixed.ip_address.clone()),
        floating_ip: reported.map(String::from),
    };
    cluster.status.lock().bastion = Some(status.clone());
    instance.require_active(scope, &running.server).await?;

    let chosen = non_empty(&bastion.floating_ip);
    // It is then reached at its own address.
    let is_ipv6_only = port.is_some_and(|port| port.fixed_ips.iter().all(|it| it.ip_address.contains(':')));
    if spec.floating_ip_pool_ref.is_some() && chosen.is_none() {
        floating::give_up(scope, &cluster.names, None, None).await?;
        status.floating_ip = instance.attach_floating_ip(scope, &running).await?;
        cluster.status.lock().bastion = Some(status);
    } else if (references.external_network.is_some() && !is_ipv6_only) || chosen.is_some() {
        let port =
            port.ok_or_else(|| NotReady::needs_user(Reason::FloatingIPError, "the bastion has lost its port"))?;
        if let Some(before) = reported.filter(|before| chosen.is_some_and(|chosen| chosen != *before)) {
            floating::give_up(scope, &cluster.names, Some(before), chosen).await?;
            floating::detach(scope, before, &port.id).await?;
        }
        let address = Address { scope, slot: "bastion".into(), chosen, known: reported, lasting: false };
        status.floating_ip = scope
            .managed(Type::FloatingIp, address.attach(cluster, references, Target::of(port)))
            .await?
            .or(status.floating_ip);
        cluster.status.lock().bastion = Some(status);
    }
    Ok(())
}

/// Notes the bastion that status or CAPO's OpenStackServer names.
async fn note_earlier(scope: &Scope<'_>, object: &OpenStackCluster, name: &str) -> Step {
    let status = object.status.as_ref().and_then(|status| status.bastion.as_ref());
    status.and_then(|bastion| non_empty(&bastion.id)).inspect(|id| scope.note_evidence::<Server>(name, id));
    server::take_over(scope, object, name).await
}

/// With no bastion on record or in status, this asks nothing of the cloud.
pub async fn delete(scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
    let (scope, name, status) = (&scope.for_bastion(), name(object), object.status.as_ref());
    let bastion = object.spec.bastion.clone().unwrap_or_default();
    note_earlier(scope, object, &name).await?;
    let names = Names::of(object);
    let reported = status.and_then(|status| non_empty(&status.bastion.as_ref()?.floating_ip));
    floating::release(scope, &names, reported, non_empty(&bastion.floating_ip)).await?;
    server::delete(scope, &name, &bastion.spec.unwrap_or_default(), None).await?;
    let group = status.and_then(|status| status.bastion_security_group.as_ref());
    scope.remove::<SecurityGroup>(group.map(|group| group.id.as_str())).await?;
    scope.forget_part();
    Ok(())
}
