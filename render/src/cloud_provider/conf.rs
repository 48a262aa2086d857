//! `cloud.conf`. It holds no credential: those are in the `clouds.yaml` beside it.

use capo_api::cloud_provider::{CloudProvider, split_section};

use super::{CLOUD_NAME, FOLDER};
use crate::text::gcfg;

/// The cluster's cloud, as it really is.
#[derive(Default)]
pub struct Cloud<'a> {
    /// With the one entry [`CLOUD_NAME`].
    pub clouds_yaml: &'a str,
    pub ca: Option<&'a str>,
    /// The programs do not read `verify` from a `clouds.yaml`.
    pub insecure: bool,
    pub external_network_id: Option<&'a str>,
    /// Each of the machines' subnets: its id and its CIDR.
    pub subnets: Vec<(&'a str, &'a str)>,
    pub has_load_balancers: bool,
    pub load_balancer_provider: Option<&'a str>,
    pub has_security_groups: bool,
}

type Keys = Vec<(String, Vec<String>)>;

fn generated(cloud: &Cloud<'_>) -> Vec<(String, Keys)> {
    let (text, flag) = (|text: &str| Some(text.to_owned()), |on: bool| on.then(|| "true".to_owned()));
    let is_ovn = cloud.load_balancer_provider == Some(capo_api::load_balancer::OVN);
    // A floating IP can only lead to an IPv4 address.
    let subnet = cloud.subnets.iter().min_by_key(|(_, cidr)| cidr.contains(':'));
    let ranges: Vec<&str> = cloud.subnets.iter().map(|(_, cidr)| *cidr).collect();
    let global = vec![
        ("use-clouds", flag(true)),
        ("clouds-file", Some(format!("{FOLDER}/clouds.yaml"))),
        ("cloud", text(CLOUD_NAME)),
        ("ca-file", cloud.ca.map(|_| format!("{FOLDER}/ca.pem"))),
        ("tls-insecure", flag(cloud.insecure)),
    ];
    let load_balancer = vec![
        ("floating-network-id", cloud.external_network_id.and_then(text)),
        ("internal-lb", flag(cloud.external_network_id.is_none())),
        ("subnet-id", subnet.and_then(|(id, _)| text(id))),
        ("lb-provider", cloud.load_balancer_provider.and_then(text)),
        ("lb-method", is_ovn.then(|| "SOURCE_IP_PORT".into())),
        // With amphorae, the managed groups already admit the subnets to the node ports. `ovn` keeps clients' addresses.
        ("manage-security-groups", flag(is_ovn && cloud.has_security_groups)),
    ];
    let load_balancer = if cloud.has_load_balancers { load_balancer } else { vec![("enabled", text("false"))] };
    let networking = vec![("address-sort-order", (!ranges.is_empty()).then(|| ranges.join(",")))];
    let keys = |keys: Vec<(&str, Option<String>)>| {
        keys.into_iter().map(|(key, value)| (key.into(), Vec::from_iter(value))).collect()
    };
    [("Global", global), ("LoadBalancer", load_balancer), ("Networking", networking)]
        .map(|(name, all)| (name.into(), keys(all)))
        .into()
}

pub fn text(spec: &CloudProvider, cloud: &Cloud<'_>) -> String {
    let mut sections = generated(cloud);
    for (name, given) in spec.config.iter().flatten() {
        // Names are compared without case, and subsections with it.
        let is_it =
            |other: &str| other == name || (split_section(name).1.is_none() && other.eq_ignore_ascii_case(name));
        let place = sections.iter().position(|(other, _)| is_it(other)).unwrap_or_else(|| {
            sections.push((name.clone(), Vec::new()));
            sections.len() - 1
        });
        for (key, setting) in given {
            sections[place].1.retain(|(other, _)| !other.eq_ignore_ascii_case(key));
            sections[place].1.push((key.clone(), setting.texts().unwrap_or_default()));
        }
    }
    let section = |(name, keys): &(String, Keys)| {
        let (name, subsection) = split_section(name);
        let lines =
            keys.iter().flat_map(|(key, values)| values.iter().map(move |value| format!("{key} = {}\n", gcfg(value))));
        format!(
            "[{name}{}]\n{}",
            subsection.map(|text| format!(" {}", gcfg(text))).unwrap_or_default(),
            lines.collect::<String>()
        )
    };
    sections.iter().map(section).collect::<Vec<_>>().join("\n")
}
