//! A blueprint that suits the cloud, for `new` and `create`.

mod choices;

use std::io::IsTerminal;

use anyhow::{Result, anyhow};
use capo_api::blueprint::BlueprintSpec;
use capo_api::syntax::prefix;
use capo_api::{GROUP, capi, validate};
use capo_cloud::Service;
use capo_render::text::without_empties;
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::choices::Choices;
use self::choices::Topology;
pub use self::choices::pick;
use crate::dns_servers;
use crate::output::working;
use crate::session::Session;

const CLOUD_NAME: &str = "openstack";

pub struct Draft {
    /// A region's cluster needs none.
    pub secret: Option<Value>,
    pub blueprint: Value,
    /// What it leaves open to anyone.
    pub notes: Vec<&'static str>,
}

/// On a terminal only. An empty answer is anyone.
fn ask_who(given: &mut Vec<String>, what: &str) -> Result<()> {
    if given.is_empty() && std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        eprint!("Who may reach {what}? Type CIDRs, or nothing for anyone: ");
        let line = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        given.extend(line.split([',', ' ']).filter(|it| !it.is_empty()).map(String::from));
    }
    Ok(())
}

pub async fn draft(session: &Session, mut choices: Choices) -> Result<Draft> {
    let (catalogue, project) =
        working("reading the cloud", Box::pin(session.catalogue(choices.region.as_deref()))).await?;
    let (is_public, mut notes) = (choices.topology == Topology::Public, Vec::new());
    if is_public && catalogue.lacks_load_balancers.is_none() {
        ask_who(&mut choices.api_access, "the API")?;
    }
    if choices.bastion {
        ask_who(&mut choices.ssh_access, "the bastion")?;
    }
    notes.extend(
        (is_public && choices.api_access.is_empty()).then_some("Anyone may reach the API. --api-access limits that."),
    );
    notes.extend(
        (choices.bastion && choices.ssh_access.is_empty())
            .then_some("Anyone may reach the bastion. --ssh-access limits that."),
    );
    let name = &choices.name;
    let ((image, version), zones) = (choices.image(&catalogue.images)?, choices.zones(&catalogue)?);
    let control_plane =
        choices.machine("--control-plane-flavor", choices.control_plane_flavor.as_deref(), &catalogue, image)?;
    let worker = choices.machine("--worker-flavor", choices.worker_flavor.as_deref(), &catalogue, image)?;

    let (mut infrastructure, subnets, servers) = choices.network(project.as_ref(), &catalogue).await?;
    infrastructure["identityRef"] = match &choices.region {
        Some(region) => json!({"type": "Region", "name": region}),
        None => json!({"name": format!("{name}-cloud"), "cloudName": CLOUD_NAME}),
    };
    infrastructure["managedSSHKey"] = choices.ssh_key.is_none().then(|| json!({"enabled": true})).into();
    infrastructure["controlPlaneAvailabilityZones"] = zones
        .iter()
        .take(if choices.zones.is_empty() { 0 } else { choices.control_plane_count.into() })
        .cloned()
        .collect();
    if choices.bastion {
        infrastructure["bastion"] =
            json!({"spec": choices.machine("--bastion", None, &catalogue, image)?, "allowedCIDRs": choices.ssh_access});
    } else {
        let rule = |(index, cidr)| json!({"name": format!("ssh-{index}"), "direction": "ingress", "protocol": "tcp", "portRangeMin": 22, "portRangeMax": 22, "remoteIPPrefix": cidr});
        infrastructure["managedSecurityGroups"]["clusterNodesSecurityGroupRules"] =
            choices.ssh_access.iter().enumerate().map(rule).collect();
    }
    let workers = choices.worker_count.map_or(zones.len().max(2), usize::from);
    let mut spec = without_empties(json!({
        "version": version,
        "infrastructure": infrastructure,
        "addons": {"cni": {"type": "Flannel"}},
        "registryMirrors": Value::from_iter(choices.registry_mirror.iter().map(|url| json!({"registry": "_default", "endpoint": url}))),
        "controlPlane": {"replicas": choices.control_plane_count, "machine": control_plane},
        "workers": [{"name": "general", "replicas": workers, "zones": zones, "machine": worker}],
    }));
    let typed = BlueprintSpec::deserialize(&spec)?;
    let taken = subnets.iter().copied().chain(servers.iter().filter_map(|text| prefix(text)));
    spec["network"] = choices.ip_family.ranges(name, !validate::overlaps(&typed, taken).0.is_empty());
    let typed = BlueprintSpec::deserialize(&spec)?;
    let checked = validate::blueprint(name, &typed).and(validate::families(&typed, &subnets).into_result());
    checked.map_err(|found| anyhow!("{found}"))?;

    let namespace = &session.access.namespace;
    let secret = project.as_ref().map(|project| {
        let credentials = project.credentials();
        without_empties(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": format!("{name}-cloud"), "namespace": namespace, "labels": {capi::MOVE_LABEL: "true"}},
            "stringData": {"clouds.yaml": credentials.own_clouds_yaml(CLOUD_NAME, project.id()), "cacert": credentials.ca()},
        }))
    });
    let mut blueprint = without_empties(
        json!({"apiVersion": format!("{GROUP}/v1alpha1"), "kind": "OpenStackBlueprint", "metadata": {"name": name, "namespace": namespace}, "spec": spec}),
    );
    if choices.production {
        let spec = &mut blueprint["spec"];
        (spec["controlPlane"]["audit"], spec["controlPlane"]["encryption"]) = (json!({}), json!({}));
        (spec["repair"], spec["deletionProtection"]) = (json!({}), true.into());
        if let Some(project) = &project
            && project.has(Service::ObjectStore).await?
        {
            spec["backup"] = json!({});
        }
    }
    if dns_servers::missing(&typed.infrastructure).next().is_some() {
        eprintln!(
            "capo-rs: no subnet that you can see names DNS servers, so the machines may not resolve names; give --dns-servers"
        );
    }
    Ok(Draft { secret, blueprint, notes })
}
