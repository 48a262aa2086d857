//! The checks of the kubelet's settings. A kubelet that dislikes one does not start.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::blueprint::kubelet::{CpuManagerPolicy, Kubelet};
use crate::finding::Findings;
use crate::syntax::is_feature_gate;

const RESOURCES: [&str; 4] = ["cpu", "memory", "ephemeral-storage", "pid"];
const SIGNALS: [&str; 6] = [
    "memory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "pid.available",
];

/// A pattern, and what it stands for.
type Form = (&'static str, &'static str);
const QUANTITY: Form = (r"[0-9]+(\.[0-9]+)?(m|k|[MGTP]|[KMGTP]i)?", "an amount such as 500Mi");
const THRESHOLD: Form =
    (r"[0-9]+(\.[0-9]+)?(k|[MGTP]|[KMGTP]i)?|(100|[0-9]{1,2}(\.[0-9]+)?)%", "an amount such as 500Mi or 10%");
const DURATION: Form = (r"([0-9]+(\.[0-9]+)?(ms|s|m|h))+", "a duration such as 1m30s");
const CPUS: Form = (r"[0-9]+(-[0-9]+)?(,[0-9]+(-[0-9]+)?)*", "a list of CPUs such as 0-1,4");
const SYSCTL: Form = (r"(kernel\.(shm|msg|sem)|fs\.mqueue\.|net\.)[a-z0-9_.-]*\*?", "a namespaced sysctl");

fn require(found: &mut Findings, field: &str, text: &str, (pattern, what): Form) {
    let fits = regex::Regex::new(&format!("^({pattern})$")).is_ok_and(|form| form.is_match(text));
    found.require(fits, field, format_args!("{text:?} is not {what}"));
}

fn entries(found: &mut Findings, path: &str, map: Option<&BTreeMap<String, String>>, keys: &[&str], form: Form) {
    for (key, value) in map.into_iter().flatten() {
        let field = format!("{path}.{key}");
        found.require(keys.contains(&key.as_str()), &field, format_args!("is none of {}", keys.join(", ")));
        require(found, &field, value, form);
    }
}

/// Each field by itself.
pub fn fields(found: &mut Findings, path: &str, kubelet: &Kubelet) {
    found.unknown(path, &kubelet.unknown);
    for (name, amounts) in [("kubeReserved", &kubelet.kube_reserved), ("systemReserved", &kubelet.system_reserved)] {
        let texts = amounts.iter().flatten().map(|(key, amount)| match amount {
            IntOrString::Int(count) => (key.clone(), count.to_string()),
            IntOrString::String(text) => (key.clone(), text.clone()),
        });
        entries(found, &format!("{path}.{name}"), Some(&texts.collect()), &RESOURCES, QUANTITY);
    }
    for (name, map, form) in [
        ("evictionHard", &kubelet.eviction_hard, THRESHOLD),
        ("evictionSoft", &kubelet.eviction_soft, THRESHOLD),
        ("evictionSoftGracePeriod", &kubelet.eviction_soft_grace_period, DURATION),
    ] {
        entries(found, &format!("{path}.{name}"), map.as_ref(), &SIGNALS, form);
    }
    for (name, text, form) in [
        ("reservedSystemCPUs", &kubelet.reserved_system_cpus, CPUS),
        ("containerLogMaxSize", &kubelet.container_log_max_size, QUANTITY),
        ("shutdownGracePeriod", &kubelet.shutdown_grace_period, DURATION),
    ] {
        text.iter().for_each(|text| require(found, &format!("{path}.{name}"), text, form));
    }
    for (index, name) in kubelet.allowed_unsafe_sysctls.iter().flatten().enumerate() {
        require(found, &format!("{path}.allowedUnsafeSysctls[{index}]"), name, SYSCTL);
    }
    feature_gates(found, path, kubelet.feature_gates.iter().flat_map(BTreeMap::keys));
}

pub fn feature_gates<'a>(found: &mut Findings, path: &str, names: impl Iterator<Item = &'a String>) {
    for name in names.filter(|name| !is_feature_gate(name)) {
        found.add(format_args!("{path}.featureGates"), format_args!("{name:?} is not a feature gate's name"));
    }
}

/// The settings that one pool's machines end up with.
pub fn together(found: &mut Findings, path: &str, kubelet: &Kubelet) {
    let mut require = |holds, name: &str, problem: &str| found.require(holds, &format!("{path}.{name}"), problem);
    let is_computed = kubelet.auto_reserve == Some(true);
    require(!is_computed || kubelet.kube_reserved.is_none(), "autoReserve", "computes kubeReserved, so leave that out");
    let has_period = |signal| kubelet.eviction_soft_grace_period.as_ref().is_some_and(|all| all.contains_key(signal));
    let has_periods = kubelet.eviction_soft.iter().flat_map(BTreeMap::keys).all(has_period);
    require(has_periods, "evictionSoftGracePeriod", "needs each signal of evictionSoft");
    let (high, low) = (kubelet.image_gc_high_threshold_percent, kubelet.image_gc_low_threshold_percent);
    require(
        low.unwrap_or(80) < high.unwrap_or(85),
        "imageGCLowThresholdPercent",
        "must be below the high threshold; they are 80 and 85 by default",
    );
    let is_serial = kubelet.serialize_image_pulls == Some(true);
    require(
        !is_serial || kubelet.max_parallel_image_pulls <= Some(1),
        "maxParallelImagePulls",
        "is above 1, but serializeImagePulls is true",
    );
    let reserves_cpu = is_computed
        || kubelet.reserved_system_cpus.is_some()
        || [&kubelet.kube_reserved, &kubelet.system_reserved].into_iter().flatten().any(|it| it.contains_key("cpu"));
    require(
        reserves_cpu || kubelet.cpu_manager_policy != Some(CpuManagerPolicy::Static),
        "cpuManagerPolicy",
        "static needs CPU to be reserved, such as by autoReserve",
    );
}
