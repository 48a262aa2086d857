//! The images that go with each Kubernetes version.

use capo_api::cloud_provider::CloudProvider;
use capo_api::non_empty;

use crate::workload::KUBERNETES_REGISTRY;

/// A tag that exists, for each minor version from 1.26. The first for a version comes weeks after Kubernetes' own.
const TAGS: [&str; 11] = [
    "v1.26.4", "v1.27.3", "v1.28.3", "v1.29.1", "v1.30.3", "v1.31.4", "v1.32.1", "v1.33.1", "v1.34.1", "v1.35.0",
    "v1.36.0",
];

/// A version that is not in the table gets the nearest that is.
fn provider_tag(spec: &CloudProvider, minor: u64) -> &str {
    let given = spec.image_tags.as_ref().and_then(|tags| tags.get(&format!("1.{minor}")));
    given.map_or(TAGS[(minor.saturating_sub(26) as usize).min(TAGS.len() - 1)], String::as_str)
}

/// For up to 1.31, for 1.32 and 1.33, and from 1.34.
fn sidecar_tags(container: &str) -> Option<[&'static str; 3]> {
    Some(match container {
        "csi-attacher" => ["v4.4.2", "v4.7.0", "v4.10.0"],
        "csi-provisioner" => ["v3.6.2", "v5.1.0", "v5.3.0"],
        "csi-snapshotter" => ["v6.3.2", "v8.1.0", "v8.4.0"],
        "csi-resizer" => ["v1.9.2", "v1.12.0", "v1.14.0"],
        "livenessprobe" => ["v2.11.0", "v2.14.0", "v2.17.0"],
        "csi-node-driver-registrar" => ["v2.9.2", "v2.12.0", "v2.15.0"],
        _ => return None,
    })
}

pub fn image(spec: &CloudProvider, container: &str, minor: u64) -> String {
    if let Some(chosen) = spec.images.as_ref().and_then(|images| images.get(container)) {
        return chosen.clone();
    }
    let registry = non_empty(&spec.image_repository).unwrap_or(KUBERNETES_REGISTRY).trim_end_matches('/');
    match sidecar_tags(container) {
        Some(tags) => {
            format!("{registry}/sig-storage/{container}:{}", tags[usize::from(minor >= 32) + usize::from(minor >= 34)])
        }
        None => format!("{registry}/provider-os/{container}:{}", provider_tag(spec, minor)),
    }
}
