//! The keys of `cloud.conf`. Its readers skip one that they do not know without a word.

use crate::cloud_provider::{CloudProvider, split_section};
use crate::finding::Findings;

/// As of cloud-provider-openstack 1.34.
fn keys(section: &str) -> &'static str {
    match section.to_lowercase().as_str() {
        "global" => {
            "auth-url user-id username password region tenant-id tenant-name trust-id trustee-id trustee-password \
             domain-id domain-name tenant-domain-id tenant-domain-name user-domain-id user-domain-name \
             os-endpoint-type ca-file tls-insecure token cert-file key-file use-clouds clouds-file cloud \
             application-credential-id application-credential-name application-credential-secret"
        }
        "loadbalancer" => {
            "enabled lb-version subnet-id member-subnet-id network-id floating-network-id floating-subnet-id \
             floating-subnet floating-subnet-tags lb-method lb-provider create-monitor monitor-delay monitor-timeout \
             monitor-max-retries monitor-max-retries-down manage-security-groups internal-lb node-selector \
             cascade-delete flavor-id availability-zone enable-ingress-hostname ingress-hostname-suffix max-shared-lb \
             container-store provider-requires-serial-api-calls default-tls-container-ref use-octavia"
        }
        "loadbalancerclass" => {
            "floating-network-id floating-subnet-id floating-subnet floating-subnet-tags network-id subnet-id \
             member-subnet-id"
        }
        "networking" => "ipv6-support-disabled public-network-name internal-network-name address-sort-order",
        "route" => "router-id",
        "metadata" => "search-order request-timeout",
        "blockstorage" => "node-volume-attach-limit rescan-on-resize ignore-volume-az ignore-volume-microversion",
        _ => "",
    }
}

/// A key that is close to a known one is an error. Any other may be newer than this list.
pub fn unknown_keys(found: &mut Findings, provider: &CloudProvider) {
    for (section, given) in provider.config.iter().flatten() {
        for key in given.keys() {
            let field = format!("spec.cloudProvider.config.{section}.{key}");
            let distance = |known| (strsim::damerau_levenshtein(&key.to_lowercase(), known), known);
            match keys(split_section(section).0).split_whitespace().map(distance).min() {
                None | Some((0, _)) => {}
                Some((1..=2, known)) => found.add(field, format_args!("is not a key; did you mean {known}?")),
                Some(_) => found.warn(field, "is not a known key of this section"),
            }
        }
    }
}
