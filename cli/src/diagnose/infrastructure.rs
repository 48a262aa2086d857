//! The network, the security groups and the load balancer, as the cloud has them now.

use anyhow::Result;
use capo_api::cluster_status::LoadBalancerStatus;
use capo_api::kind::{Kind, Status};
use capo_api::load_balancer::LoadBalancerSpec;
use capo_api::{OpenStackCluster, non_empty, validate};
use capo_cloud::neutron::{PORTS, Port, ROUTERS, Router};
use capo_cloud::octavia::{LOAD_BALANCERS, LoadBalancer, Pool};
use capo_cloud::{Project, ResourceKind};
use capo_kinds::shared::egress;
use capo_resources::{load_balancer, member};
use serde_json::Value;

use super::report::{Link, Report};
use crate::plan;
use crate::session::Session;
use crate::target::Target;

const BY_ITSELF: &str = "capo-rs puts that right at its next full look at the cloud, within 10 minutes by default. Find out who changed it.";

pub async fn check(session: &Session, target: &Target, project: &Project, report: &mut Report) -> Result<()> {
    let is_built = |it: &&OpenStackCluster| it.status.as_ref().is_some_and(Status::is_provisioned);
    let Some((object, cluster)) = target.infrastructure.as_deref().filter(is_built).zip(target.cluster.as_deref())
    else {
        report.unchecked.extend([Link::Network, Link::SecurityGroups, Link::LoadBalancer]);
        return Ok(());
    };
    routers(object, project, report).await?;
    for (known, options) in
        object.status.iter().flat_map(|it| it.load_balancers()).zip(object.spec.load_balancer().into_iter().cycle())
    {
        members(target, known, options, project, report).await?;
    }
    egress(target, object, project, report).await?;
    if object.is_externally_managed() {
        return Ok(());
    }
    match Box::pin(plan::drift(session, object, cluster)).await {
        Ok(drift) => drift.actions.iter().for_each(|action| drifted(action, report)),
        Err(_) => report.unchecked.push(Link::SecurityGroups),
    }
    Ok(())
}

/// What the controller would create is missing. What it would remove breaks nothing.
fn drifted(action: &plan::Planned, report: &mut Report) {
    use ResourceKind::*;
    let link = match action.kind {
        SecurityGroupRules => {
            let missing =
                plan::rules(action).into_iter().map(|rule| format!("the rule {rule} is missing {}", action.name));
            return missing.for_each(|evidence| report.add(Link::SecurityGroups, evidence, BY_ITSELF));
        }
        SecurityGroup => Link::SecurityGroups,
        Network | Subnet | Router | RouterInterface => Link::Network,
        LoadBalancer | Listener | Pool | Monitor | FloatingIP => Link::LoadBalancer,
        _ => return,
    };
    let matters = ["admin_state_up", "port_id", "default_pool_id"].iter().any(|key| action.before.contains_key(*key));
    if action.verb == "create" || matters {
        let state = if matters { "is switched off or detached" } else { "is missing" };
        report.add(link, format!("{} {} {state}", action.kind, action.name), BY_ITSELF);
    }
}

/// Names that restricted egress leaves out, and that no rule of the user's can stand for.
async fn egress(target: &Target, object: &OpenStackCluster, project: &Project, report: &mut Report) -> Result<()> {
    if !object.spec.restricts_egress() || validate::has_egress_rules(&object.spec) {
        return Ok(());
    }
    let mut evidence = target.blueprint.as_ref().map(|it| validate::unreachable(&it.spec).lines()).unwrap_or_default();
    evidence.extend(egress::shut_out(&object.spec, project).await?);
    for line in evidence {
        report.add(
            Link::SecurityGroups,
            line,
            "Add an egress rule to managedSecurityGroups.clusterNodesSecurityGroupRules.",
        );
    }
    Ok(())
}

async fn routers(object: &OpenStackCluster, project: &Project, report: &mut Report) -> Result<()> {
    let status = object.status.as_ref().filter(|it| it.external_network.is_some());
    let Some((network, external)) = status.and_then(|it| it.network.as_ref().zip(it.external_network.as_ref())) else {
        return Ok(());
    };
    let ports: Vec<Port> = project.client.list(&PORTS.list().filter("network_id", &network.named.id)).await?;
    let mut routers: Vec<Router> = Vec::new();
    for port in ports.iter().filter(|it| it.is_router_interface()) {
        routers.extend(project.client.get(ROUTERS, &port.device_id).await?);
    }
    if let Some(router) = routers.first().filter(|_| routers.iter().all(|it| it.external_gateway_info.is_none())) {
        let evidence = format!(
            "router {} ({}) has no gateway, so the machines reach nothing outside their network",
            router.name, router.id
        );
        report.add(
            Link::Network,
            evidence,
            format!("Run `openstack router set --external-gateway {} {}`.", external.id, router.id),
        );
    }
    Ok(())
}

async fn members(
    target: &Target,
    (zone, known): (Option<&str>, &LoadBalancerStatus),
    options: &LoadBalancerSpec,
    project: &Project,
    report: &mut Report,
) -> Result<()> {
    let Some(balancer) = project.client.get::<LoadBalancer>(LOAD_BALANCERS, &known.named.id).await? else {
        report.add(
            Link::LoadBalancer,
            format!("load balancer {} is gone", known.named.id),
            "Read the OpenStackCluster's conditions.",
        );
        return Ok(());
    };
    if balancer.provisioning_status == "ERROR" {
        report.add(
            Link::LoadBalancer,
            format!("load balancer {} is in ERROR", balancer.id),
            "capo-rs mends it by itself. The OpenStackCluster's condition APIEndpointReady says how far it is.",
        );
    }
    let serving = Vec::from_iter(target.servers().into_iter().filter(|it| {
        it.machine
            .as_ref()
            .filter(|it| options.has_member(zone, non_empty(&it.spec.failure_domain)))
            .is_some_and(|it| it.is_control_plane() && it.has_joined() && it.metadata.deletion_timestamp.is_none())
    }));
    for pool in project.client.list::<Pool>(&load_balancer::pools_of(&balancer)).await? {
        let all: Vec<Value> = project.client.list(&member::members_of(&pool)).await?;
        for server in &serving {
            let own = all.iter().find(|it| {
                it["name"].as_str().is_some_and(|name| name.ends_with(&server.name))
                    || it["address"].as_str() == server.address.as_deref()
            });
            match own {
                None => report.add(
                    Link::LoadBalancer,
                    format!("{} is no member of pool {}", server.name, pool.name),
                    BY_ITSELF,
                ),
                Some(it) if it["admin_state_up"] == false => {
                    report.add(Link::LoadBalancer, format!("the member {} is switched off", server.name), BY_ITSELF)
                }
                Some(it) if it["operating_status"] == "ERROR" => {
                    let fix = format!("Look at its API server, with `capo-rs ssh {} {}`.", target.name, server.name);
                    report.add(Link::LoadBalancer, format!("the member {} fails its health check", server.name), fix);
                }
                Some(_) => {}
            }
        }
    }
    Ok(())
}
