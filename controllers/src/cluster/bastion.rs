//! A cluster's bastion: a server, its floating IP and its security group.

use capo_api::cluster::Bastion;
use capo_api::cluster_status::{BastionStatus, ClusterStatus};
use capo_api::condition::{BASTION_READY, Reason};
use capo_api::lifecycle::Type;
use capo_api::machine::MachineSpec;
use capo_api::{OpenStackCluster, admission, given, validate};
use capo_cloud::neutron::SecurityGroup;
use capo_cloud::nova::Server;
use serde_json::{Value, json};

use super::floating::{self, Address};
use super::references::References;
use super::{Build, Names};
use crate::reconcile::{Halt, Kind, Step};
use crate::resources::Scope;
use crate::server::{self, Inherited, Instance};

const DIGEST: &str = "bastion-settings";

fn name(object: &OpenStackCluster) -> String {
    format!("{}-bastion", object.cluster_name().unwrap_or_default())
}

/// Makes the bastion exist, or not. `prerequisites` are the router, the security groups and the key.
pub async fn ensure(build: &Build<'_>, references: &References, prerequisites: impl Future<Output = Step>) -> Step {
    let pass = build.scope.pass;
    if let Some((bastion, spec)) = build.spec.bastion() {
        prerequisites.await?;
        let in_bastion = |halt: Halt| Halt { message: validate::under("spec.bastion.spec", &halt.message), ..halt };
        return pass
            .part(BASTION_READY, async { run(build, references, bastion, spec).await.map_err(in_bastion) })
            .await;
    }
    // Its group cannot go while the others' rules name it.
    if build.before.bastion_security_group.is_some() {
        prerequisites.await?;
    }
    delete(build.scope, build.object).await?;
    let mut status = build.status.lock();
    (status.bastion, status.bastion_security_group) = (None, None);
    status.conditions.retain(|condition| condition.kind != BASTION_READY);
    Ok(())
}

/// The settings that a running server cannot take on.
fn fixed_settings(bastion: &Bastion, spec: &MachineSpec) -> Value {
    let spec = MachineSpec { identity_ref: None, provider_id: None, ..spec.clone() };
    json!([admission::fixed_machine_meaning(&spec), given(&bastion.availability_zone)])
}

async fn run(build: &Build<'_>, references: &References, bastion: &Bastion, spec: &MachineSpec) -> Step {
    let (scope, name) = (&build.scope.for_bastion(), name(build.object));
    note_earlier(scope, build.object, &name).await?;
    let settings = fixed_settings(bastion, spec);
    if scope.pass.record.lock().has_changed(DIGEST, &settings) && build.spec.policy(Type::Bastion).writes() {
        server::delete(scope, &name, spec, None).await?;
        scope.pass.record.lock().acted_on(DIGEST, &settings);
    }

    let known = ClusterStatus::clone(&build.status.lock());
    let inherited = Inherited::from_cluster(build.spec, Some(&known), known.bastion_security_group.as_ref());
    let network = inherited.network;
    let instance =
        Instance { name: &name, spec, published_id: None, zone: given(&bastion.availability_zone), inherited };
    let running = instance.ensure(scope, async { Ok(None) }).await?;

    let on_cluster_network = running.ports.iter().find(|port| Some(&port.network_id) == network.map(|it| &it.named.id));
    let port = on_cluster_network.or(running.ports.first());
    let reported = build.before.bastion.as_ref().and_then(|bastion| given(&bastion.floating_ip));
    let mut status = BastionStatus {
        id: Some(running.server.id.clone()),
        name: Some(name.clone()),
        state: Some(running.server.status.clone()),
        ssh_key_name: running.server.key_name.clone(),
        ip: port.and_then(|port| port.fixed_ips.first()).map(|fixed| fixed.ip_address.clone()),
        floating_ip: reported.map(String::from),
    };
    build.status.lock().bastion = Some(status.clone());
    instance.require_active(scope, &running.server).await?;

    let chosen = given(&bastion.floating_ip);
    if spec.floating_ip_pool_ref.is_some() && chosen.is_none() {
        floating::release(scope, &build.names, None, None).await?;
        status.floating_ip = instance.attach_floating_ip(scope, &running).await?;
        build.status.lock().bastion = Some(status);
    } else if references.external_network.is_some() || chosen.is_some() {
        let port = port.ok_or_else(|| Halt::needs_user(Reason::FloatingIPError, "the bastion has lost its port"))?;
        if let Some(before) = reported.filter(|before| chosen.is_some_and(|chosen| chosen != *before)) {
            floating::release(scope, &build.names, Some(before), chosen).await?;
            floating::detach(scope, before, &port.id).await?;
        }
        let address = Address { scope, slot: "bastion", chosen, known: reported, lasting: false };
        status.floating_ip =
            scope.managed(Type::FloatingIp, address.attach(build, references, &port.id)).await?.or(status.floating_ip);
        build.status.lock().bastion = Some(status);
    }
    Ok(())
}

/// Notes the bastion that status or CAPO's OpenStackServer names.
async fn note_earlier(scope: &Scope<'_>, object: &OpenStackCluster, name: &str) -> Step {
    let status = object.status.as_ref().and_then(|status| status.bastion.as_ref());
    status.and_then(|bastion| given(&bastion.id)).inspect(|id| scope.note_evidence::<Server>(name, id));
    server::take_over(scope, object, name).await
}

/// With no bastion on record or in status, this asks nothing of the cloud.
pub async fn delete(scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
    let (scope, name, status) = (&scope.for_bastion(), name(object), object.status.as_ref());
    let bastion = object.spec.bastion.clone().unwrap_or_default();
    note_earlier(scope, object, &name).await?;
    let names = Names::of(object);
    let reported = status.and_then(|status| given(&status.bastion.as_ref()?.floating_ip));
    floating::release(scope, &names, reported, given(&bastion.floating_ip)).await?;
    server::delete(scope, &name, &bastion.spec.unwrap_or_default(), None).await?;
    let group = status.and_then(|status| status.bastion_security_group.as_ref());
    scope.remove::<SecurityGroup>(group.map(|group| group.id.as_str())).await?;
    scope.forget_part();
    Ok(())
}
