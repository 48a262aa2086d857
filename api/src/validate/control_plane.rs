//! The checks of a blueprint's control plane. An API server that dislikes a setting does not start.

use std::collections::BTreeSet;

use super::kubelet;
use crate::blueprint::BlueprintSpec;
use crate::blueprint::audit::Policy;
use crate::blueprint::control_plane::{ControlPlane, ExtraArgs, Issuer};
use crate::finding::Findings;
use crate::syntax::{is_inert, is_label, is_object_name, is_url};
use crate::{non_empty, pem, version};

const PATH: &str = "spec.controlPlane";

pub fn check(found: &mut Findings, spec: &BlueprintSpec) {
    let control_plane = &spec.control_plane;
    size(found, spec);
    kubelet::feature_gates(found, PATH, control_plane.feature_gates.keys());
    control_plane.extra_args.iter().for_each(|given| extra_args(found, control_plane, given));
    let is_stacked = spec.has_stacked_etcd();
    for (field, is_set) in [
        ("etcdVolume", control_plane.etcd_volume.is_some()),
        ("extraArgs.etcd", control_plane.extra_args.as_ref().is_some_and(|it| !it.etcd.is_empty())),
    ] {
        found.require(is_stacked || !is_set, &format!("{PATH}.{field}"), "has no use with etcd or externalEtcd");
    }
    found.require(
        control_plane.pool.machine.fallback.as_ref().is_none_or(|it| it.zones.is_empty()),
        &format!("{PATH}.machine.fallback.zones"),
        "a control-plane machine never leaves its zone",
    );
    if let Some(oidc) = &control_plane.oidc {
        let is_recent = version::parse(&spec.version).is_none_or(|it| it.minor >= 30);
        found.require(is_recent, &format!("{PATH}.oidc"), "needs Kubernetes 1.30 or later");
        let mut urls = BTreeSet::from([format!("https://kubernetes.default.svc.{}", spec.service_domain())]);
        for (index, given) in oidc.issuers.iter().enumerate() {
            let path = format!("{PATH}.oidc.issuers[{index}]");
            found.require(urls.insert(given.url.clone()), &format!("{path}.url"), "is another issuer's too");
            issuer(found, &path, given);
        }
    }
    if let Some(policy) = control_plane.audit.as_ref().and_then(|audit| audit.policy.as_ref()) {
        audit_policy(found, &format!("{PATH}.audit.policy"), policy);
    }
}

fn size(found: &mut Findings, spec: &BlueprintSpec) {
    let (replicas, field) = (spec.control_plane_replicas(), "spec.controlPlane.replicas");
    found.require(replicas > 0, field, "must be at least 1");
    found.require(
        replicas <= 0 || replicas % 2 == 1 || !spec.has_stacked_etcd(),
        field,
        "must be odd, for etcd's quorum, unless etcd or externalEtcd is set",
    );
    let zones = spec.infrastructure.control_plane_availability_zones.len();
    found.require(
        usize::try_from(replicas).is_ok_and(|it| it >= zones),
        field,
        format_args!("is fewer than the {zones} controlPlaneAvailabilityZones"),
    );
    found.require(
        spec.control_plane.max_surge != Some(0) || replicas >= 3,
        "spec.controlPlane.maxSurge",
        "0 needs at least 3 replicas",
    );
}

fn extra_args(found: &mut Findings, control_plane: &ControlPlane, given: &ExtraArgs) {
    // A component, the start of some flags' names, and the field that sets those.
    let taken = [
        ("", "feature-gates", "controlPlane.featureGates", true),
        ("controllerManager", "cloud-provider", "infrastructure.cloudProvider", true),
        ("controllerManager", "node-cidr-mask-size-ipv4", "network.nodeMaskSize", true),
        ("apiServer", "oidc-", "controlPlane.oidc", control_plane.oidc.is_some()),
        ("apiServer", "authentication-config", "controlPlane.oidc", control_plane.oidc.is_some()),
        ("apiServer", "audit-policy-file", "controlPlane.audit", control_plane.audit.is_some()),
        ("apiServer", "audit-log-path", "controlPlane.audit", control_plane.audit.is_some()),
        ("apiServer", "audit-log-max", "controlPlane.audit", control_plane.audit.is_some()),
        ("apiServer", "encryption-provider-config", "controlPlane.encryption", control_plane.encryption.is_some()),
    ];
    for (component, flags) in [
        ("apiServer", &given.api_server),
        ("controllerManager", &given.controller_manager),
        ("scheduler", &given.scheduler),
        ("etcd", &given.etcd),
    ] {
        for (name, value) in flags {
            let field = format!("{PATH}.extraArgs.{component}.{name}");
            found.require(is_label(name), &field, "is not a flag's name without its dashes");
            found.require(is_inert(value), &field, "cannot hold a line break, {{, {% or {#");
            let is_of = |owner: &str| owner == component || (owner.is_empty() && component != "etcd");
            let setter =
                taken.iter().find(|(owner, start, _, is_on)| *is_on && is_of(owner) && name.starts_with(start));
            found.refuse(&field, setter.map(|(_, _, setter, _)| format!("is set through spec.{setter}")));
        }
    }
}

fn issuer(found: &mut Findings, path: &str, issuer: &Issuer) {
    let is_https = is_url(&issuer.url) && issuer.url.strip_prefix("https://").is_some_and(|it| !it.starts_with('/'));
    found.require(is_https, &format!("{path}.url"), "is not an HTTPS URL without a user, a query or a fragment");
    let distinct: BTreeSet<&String> = issuer.audiences.iter().filter(|it| !it.is_empty()).collect();
    let is_sound = !distinct.is_empty() && distinct.len() == issuer.audiences.len();
    found.require(is_sound, &format!("{path}.audiences"), "needs entries that differ and are not empty");
    found.require(!issuer.required_claims.contains_key(""), &format!("{path}.requiredClaims"), "has one with no name");
    found.refuse(
        &format!("{path}.ca"),
        non_empty(&issuer.ca).and_then(|ca| pem::certificates(ca).err()).map(String::from),
    );
}

fn audit_policy(found: &mut Findings, path: &str, policy: &Policy) {
    // A policy file often has it, and the API server does not read it.
    let mut unknown = policy.unknown.clone();
    unknown.remove("metadata");
    found.unknown(path, &unknown);
    for (field, given, only) in
        [("apiVersion", &policy.api_version, "audit.k8s.io/v1"), ("kind", &policy.kind, "Policy")]
    {
        found.require(
            non_empty(given).is_none_or(|it| it == only),
            &format!("{path}.{field}"),
            format_args!("must be {only}"),
        );
    }
    found.require(!policy.rules.is_empty(), &format!("{path}.rules"), "needs at least one rule");
    for (index, rule) in policy.rules.iter().enumerate() {
        let path = format!("{path}.rules[{index}]");
        found.unknown(&path, &rule.unknown);
        let (field, urls) = (format!("{path}.nonResourceURLs"), &rule.non_resource_urls);
        let is_url =
            |url: &str| url == "*" || (url.starts_with('/') && !url.strip_suffix('*').unwrap_or(url).contains('*'));
        found.each(&field, urls, is_url, "a path with * only at its end");
        let is_alone = urls.is_empty() || (rule.resources.is_empty() && rule.namespaces.is_empty());
        found.require(is_alone, &field, "cannot stand beside resources or namespaces");
        for (index, entry) in rule.resources.iter().enumerate() {
            let path = format!("{path}.resources[{index}]");
            found.unknown(&path, &entry.unknown);
            let is_group = non_empty(&entry.group).is_none_or(is_object_name);
            found.require(is_group, &format!("{path}.group"), "is not an API group's name, without its version");
            let has_resources = entry.resource_names.is_empty() || !entry.resources.is_empty();
            found.require(has_resources, &format!("{path}.resourceNames"), "needs resources");
        }
    }
}
