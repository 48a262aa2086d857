//! The checks of a blueprint's shape: names, versions and counts.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::{addons, backup, control_plane, etcd, network, node};
use crate::blueprint::pool::{Effect, Pool, RolloutKind, Workers};
use crate::blueprint::{BlueprintSpec, CONTROL_PLANE};
use crate::finding::Findings;
use crate::reference::ImageReference;
use crate::syntax::{is_host, is_label};
use crate::{non_empty, version};

/// Leaves room for `-control-plane` and a template's digest in 63 characters.
const NAME_LIMIT: usize = 40;

pub fn blueprint(name: &str, spec: &BlueprintSpec) -> Result<(), Findings> {
    let (mut found, cluster) = (Findings::default(), spec.cluster_spec());
    let cause = format_args!("has at most {NAME_LIMIT} lower-case letters, digits and hyphens");
    found.require(is_label(name) && name.len() <= NAME_LIMIT, "metadata.name", cause);
    found.add_under("spec.infrastructure", super::cluster(&cluster));
    found.require(
        cluster.has_endpoint_port()
            || cluster.wants_floating_ip()
            || cluster.fixed_ip().or(cluster.endpoint_host()).is_some(),
        "spec.infrastructure.apiServer",
        "with no load balancer and no floating IP, set fixedIP or controlPlaneEndpoint",
    );
    // It goes into the machines' user data as it is.
    found.require(
        cluster.endpoint_host().is_none_or(is_host),
        "spec.infrastructure.controlPlaneEndpoint.host",
        "is not a host",
    );
    let is_checked = spec.health_check.as_ref().is_none_or(|check| check.enabled);
    found.require(spec.repair.is_none() || is_checked, "spec.repair", "needs healthCheck to be enabled");
    versions(&mut found, spec);
    control_plane::check(&mut found, spec);
    schedules(&mut found, spec);
    backup::check(&mut found, spec);
    etcd::check(&mut found, spec);
    for (name, path, pool, _) in spec.pools() {
        machine(&mut found, &path, spec, name, pool);
        node::pool(&mut found, &path, spec, pool);
        let is_time = pool.rollout_after.as_ref().is_none_or(|it| it.parse::<jiff::Timestamp>().is_ok());
        found.require(is_time, &format!("{path}.rolloutAfter"), "is not a time such as 2027-01-31T22:00:00Z");
    }
    let mut names = BTreeSet::from([format!("{name}-{CONTROL_PLANE}")]);
    for (index, group) in spec.workers.iter().enumerate() {
        let path = format!("spec.workers[{index}]");
        workers(&mut found, &path, group);
        for share in group.shares(name) {
            let cause = format_args!(
                "gives the name {:?}, which must be new and have at most 63 lower-case letters, digits and hyphens",
                share.name
            );
            found.require(
                is_label(&group.name)
                    && is_label(&share.name)
                    && names.insert(share.name.clone())
                    && group.name != CONTROL_PLANE,
                &format!("{path}.name"),
                cause,
            );
        }
    }
    let admits_pods = |pool: &Pool| pool.taints.iter().flatten().all(|taint| taint.effect == Effect::PreferNoSchedule);
    let control_plane_does = spec.control_plane.pool.taints.is_some() && admits_pods(&spec.control_plane.pool);
    let some_do =
        spec.workers.is_empty() || control_plane_does || spec.workers.iter().any(|group| admits_pods(&group.pool));
    found.require(
        some_do,
        "spec.workers",
        "every group has a NoSchedule or NoExecute taint, so ordinary Pods could run nowhere",
    );
    network::check(&mut found, spec, &cluster);
    addons::check(&mut found, name, spec);
    node::shared(&mut found, spec);
    found.0.dedup();
    found.into_result()
}

fn schedules(found: &mut Findings, spec: &BlueprintSpec) {
    let time = jiff::Timestamp::UNIX_EPOCH;
    found.0.extend(spec.maintenance.iter().filter_map(|it| it.position(time).err()).flat_map(|it| it.0));
    found.0.extend(spec.hibernation.iter().filter_map(|it| it.positions(time).err()).flat_map(|it| it.0));
    found.require(
        !spec.updates_itself() || spec.channel.is_some(),
        "spec.maintenance.autoUpdate",
        "needs spec.channel",
    );
}

fn versions(found: &mut Findings, spec: &BlueprintSpec) {
    let mut parse = |field: &str, text: &str| {
        let version = version::parse(text);
        found.require(version.is_some(), field, format_args!("{text:?} is not a version such as v1.34.3"));
        version
    };
    let control_plane = parse("spec.version", &spec.version);
    let own = |(index, group): (usize, &Workers)| {
        let field = format!("spec.workers[{index}].version");
        Some((parse(&field, non_empty(&group.version)?)?, field))
    };
    for (worker, field) in spec.workers.iter().enumerate().filter_map(own).collect::<Vec<_>>() {
        found.refuse(&field, control_plane.as_ref().and_then(|it| version::bad_skew(&worker, it)));
    }
}

fn machine(found: &mut Findings, path: &str, spec: &BlueprintSpec, name: &str, pool: &Pool) {
    let (path, machine) = (format!("{path}.machine"), spec.machine_spec(name, pool));
    for disk in spec.disks(name, pool) {
        let is_free = pool.machine.additional_block_devices.iter().all(|it| it.name != disk.name);
        let problem = format_args!("has one called {0}, which is the name of the {0}Volume", disk.name);
        found.require(is_free, &format!("{path}.additionalBlockDevices"), problem);
    }
    found.add_under(&path, super::machine(&machine, &spec.infrastructure.tags));
    found.add_under(&path, super::creatable(&machine));
    found.require(machine.provider_id.is_none(), &format!("{path}.providerID"), "cannot be set for a pool");
    let has_image = machine.image != ImageReference::default() || spec.channel.is_some();
    found.require(has_image, &format!("{path}.image"), "is needed unless spec.channel is set");
    let follows = machine.image == ImageReference::default() || !spec.updates_itself();
    let is_pinned = spec.workers.iter().any(|group| group.name == name && group.version.is_some());
    let problem = "would stay behind its version with maintenance.autoUpdate; leave it to the channel";
    found.require(follows || is_pinned, &format!("{path}.image"), problem);
}

/// A count or a percentage, as its number.
fn amount(found: &mut Findings, field: &str, given: Option<&IntOrString>, default: i32) -> Option<i32> {
    let number = match given {
        None => Some(default),
        Some(IntOrString::Int(count)) => Some(*count),
        Some(IntOrString::String(text)) => text.strip_suffix('%').and_then(|number| number.parse().ok()),
    };
    found.require(number.is_some_and(|number| number >= 0), field, "is not a count or a percentage");
    number
}

fn workers(found: &mut Findings, path: &str, group: &Workers) {
    if let Some(bounds) = &group.autoscaling {
        found.require(bounds.min <= bounds.max, &format!("{path}.autoscaling"), "min is above max");
        let within = group.pool.replicas.is_none_or(|count| (bounds.min..=bounds.max).contains(&count));
        found.require(within, &format!("{path}.replicas"), "is outside the autoscaling bounds");
        let enough = usize::try_from(bounds.max).is_ok_and(|max| max >= group.zones.len());
        found.require(enough, &format!("{path}.autoscaling.max"), "is fewer than the group's zones");
    }
    if let Some(rollout) = &group.rollout {
        let path = format!("{path}.rollout");
        let surge = amount(found, &format!("{path}.maxSurge"), rollout.max_surge.as_ref(), 1);
        let unavailable = amount(found, &format!("{path}.maxUnavailable"), rollout.max_unavailable.as_ref(), 0);
        found.require(
            (surge, unavailable) != (Some(0), Some(0)),
            &path,
            "maxSurge and maxUnavailable cannot both be 0",
        );
        let paced = rollout.max_surge.is_some() || rollout.max_unavailable.is_some();
        found.require(
            !paced || rollout.kind != Some(RolloutKind::OnDelete),
            &path,
            "OnDelete takes no maxSurge or maxUnavailable",
        );
    }
}
