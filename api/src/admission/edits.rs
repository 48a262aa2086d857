//! Which fields may change. Each check sets aside what may, and names whatever still differs.

use serde_json::{Value, json};

use super::meaning::{self, LIVE_SERVER_FIELDS};
use crate::cluster::ClusterSpec;
use crate::cluster_status::ClusterStatus;
use crate::convert::tree::{differences, get, put, visit};
use crate::finding::Findings;
use crate::machine::MachineSpec;
use crate::validate;

const CLUSTER_TEMPLATE: [&str; 2] = ["tags", "apiServer.managedLoadBalancer.additionalPorts"];
const CLUSTER: [&str; 15] = [
    "apiServer.managedLoadBalancer.allowCrossAZLoadBalancerMembers",
    "etcd.managedServerGroup",
    "cleanup",
    "lifecycle",
    "cloudProvider",
    "managedSSHKey",
    "apiServer.dns.ttl",
    "bastion",
    "managedSecurityGroups",
    "managedSubnets.*.dnsNameservers",
    "apiServer.managedLoadBalancer.allowedCIDRs",
    "apiServer.managedLoadBalancer.monitor",
    "controlPlaneAvailabilityZones",
    "controlPlaneOmitAvailabilityZone",
    "primarySubnet",
];

const MACHINE: [&str; 2] = ["providerID", "identityRef"];

fn compare(refused: &mut Findings, mut sides: [Value; 2], free: &[&str]) {
    sides.iter_mut().for_each(|side| meaning::set_aside(side, free));
    for path in changed("spec", Some(&sides[0]), Some(&sides[1])) {
        refused.require(false, &path, "cannot be changed");
    }
}

/// As [`differences`], but it looks into lists of one length and into an object that only one side has.
fn changed(path: &str, a: Option<&Value>, b: Option<&Value>) -> Vec<String> {
    let empty = json!({});
    let (a, b) = (a.unwrap_or(&empty), b.unwrap_or(&empty));
    let deeper = |full: String| {
        let below = full.strip_prefix(path).and_then(|rest| rest.strip_prefix('.'));
        match below.map(|below| (get(a, below), get(b, below))) {
            Some((Some(Value::Array(a)), Some(Value::Array(b)))) if a.len() == b.len() => a
                .iter()
                .zip(b)
                .enumerate()
                .flat_map(|(index, (a, b))| changed(&format!("{full}[{index}]"), Some(a), Some(b)))
                .collect(),
            Some((a @ Some(Value::Object(_)), b @ None) | (a @ None, b @ Some(Value::Object(_)))) => {
                changed(&full, a, b)
            }
            _ => vec![full],
        }
    };
    differences(path, Some(a), Some(b)).into_iter().flat_map(deeper).collect()
}

pub fn cluster(
    refused: &mut Findings,
    before: &ClusterSpec,
    after: &ClusterSpec,
    status: &ClusterStatus,
    is_template: bool,
) {
    let (mut old, mut new) = (meaning::of_cluster(before), meaning::of_cluster(after));
    new_tags(refused, &before.tags, &after.tags);
    let mut free = CLUSTER_TEMPLATE.to_vec();
    if !is_template {
        free.extend(CLUSTER);
        // A region's project is the cluster's for life.
        free.extend((before.region().is_none() && after.region().is_none()).then_some("identityRef"));
        if before.has_managed_network() {
            visit(&mut new, "managedSubnets", &mut |subnets| {
                subnets.as_array_mut().into_iter().for_each(|subnets| subnets.truncate(before.managed_subnets.len()));
            });
        }
        let named = after.cloud_provider().and_then(|provider| provider.cluster_name.as_ref());
        let same_name = named.zip(status.cloud_provider_name.as_ref()).is_none_or(|(named, used)| named == used);
        refused.require(
            same_name,
            "spec.cloudProvider.clusterName",
            "cannot be changed: the cluster's balancers and volumes carry it",
        );
        let kept = before.managed_security_groups.is_none() || after.managed_security_groups.is_some();
        refused.require(kept, "spec.managedSecurityGroups", "cannot be removed");

        let is_unset = |path| get(&old, path).is_none();
        let by_hand = !before.wants_floating_ip() && !before.has_virtual_ip();
        let floating =
            status.api_server_managed_load_balancer.as_ref().and_then(|load_balancer| load_balancer.ip.as_deref());
        let late = [
            ("controlPlaneEndpoint", before.endpoint_host().is_none()),
            ("controlPlaneEndpoint.port", is_unset("controlPlaneEndpoint.port")),
            ("apiServer.fixedIP", by_hand && is_unset("apiServer.fixedIP")),
            ("apiServer.port", by_hand && is_unset("apiServer.port")),
            ("apiServer.floatingIP", floating.is_some() && after.floating_ip() == floating),
        ];
        free.extend(late.into_iter().filter(|(_, allowed)| *allowed).map(|(path, _)| path));
        free.extend(zones(refused, before, after));
        pin(&mut old, &new, status);
    }
    compare(refused, [old, new], &free);
}

/// Zones may come and go, and the first takes the place of the single load balancer's settings. Returns those fields.
fn zones(refused: &mut Findings, before: &ClusterSpec, after: &ClusterSpec) -> Vec<&'static str> {
    const FIELD: &str = "apiServer.managedLoadBalancer.availabilityZoneSubnets";
    let Some((old, new)) = before.load_balancer().zip(after.load_balancer()) else { return Vec::new() };
    for (index, zone) in new.availability_zone_subnets.iter().enumerate() {
        let was = old.availability_zone_subnets.iter().find(|it| it.availability_zone == zone.availability_zone);
        refused.require(
            was.is_none_or(|was| was == zone),
            &format!("spec.{FIELD}[{index}].subnet"),
            "cannot be changed",
        );
    }
    let replaced = ["apiServer.floatingIP", "apiServer.fixedIP", "apiServer.managedLoadBalancer.availabilityZone"];
    replaced.into_iter().filter(|_| !new.zones().is_empty()).chain([FIELD]).collect()
}

/// An edit reaches running servers, so one bad tag would make them all unready.
fn new_tags(refused: &mut Findings, before: &[String], after: &[String]) {
    if before != after {
        validate::server_tags(refused, "spec.tags", after);
    }
}

/// A filter may give way to the id that it found.
fn pin(old: &mut Value, new: &Value, status: &ClusterStatus) {
    let network = status.network.as_ref();
    for (field, found) in [
        ("network", network.map(|network| &network.named.id)),
        ("router", status.router.as_ref().map(|router| &router.named.id)),
        ("externalNetwork", status.external_network.as_ref().map(|network| &network.id)),
    ] {
        if old.get(field).is_some() && new.get(field) == Some(&json!({"id": found})) {
            put(old, field, json!({"id": found}));
        }
    }
    let found: Vec<Value> =
        network.iter().flat_map(|network| &network.subnets).map(|subnet| json!({"id": subnet.named.id})).collect();
    let olds = old.get_mut("subnets").and_then(Value::as_array_mut).into_iter().flatten();
    for (old, new) in olds.zip(new.get("subnets").and_then(Value::as_array).into_iter().flatten()) {
        if old.get("filter").is_some() && found.contains(new) {
            old.clone_from(new);
        }
    }
}

/// A machine's or an OpenStackServer's spec, as a machine's and as it is.
pub struct ServerView {
    pub spec: MachineSpec,
    pub all: Value,
}

pub fn server(refused: &mut Findings, before: &ServerView, after: &ServerView, is_template: bool) {
    let side = |view: &ServerView| {
        let mut side = meaning::of_machine(&view.spec);
        for field in ["availabilityZone", "userDataRef"] {
            put(&mut side, field, view.all.get(field).cloned().unwrap_or_default());
        }
        side
    };
    new_tags(refused, &before.spec.tags, &after.spec.tags);
    let free = if is_template { LIVE_SERVER_FIELDS.to_vec() } else { [&LIVE_SERVER_FIELDS[..], &MACHINE].concat() };
    compare(refused, [side(before), side(after)], &free);
}
