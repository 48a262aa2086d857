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
    /// The zone of each subnet that serves only one, by the subnet's id.
    pub subnet_zones: Vec<(&'a str, &'a str)>,
    /// Where all volumes go, if not to their node's zone.
    pub volume_zone: Option<&'a str>,
    /// Whether the catalog has Cinder only under its newer names.
    pub lacks_volumev3: bool,
}

type Keys = Vec<(String, Vec<String>)>;

/// What the spec sets a key to.
fn given(spec: &CloudProvider, section: &str, key: &str) -> Option<Vec<String>> {
    let mut keys =
        spec.config.iter().flatten().filter(|(name, _)| name.eq_ignore_ascii_case(section)).flat_map(|(_, keys)| keys);
    keys.find(|(name, _)| name.eq_ignore_ascii_case(key))?.1.texts()
}

fn generated(spec: &CloudProvider, cloud: &Cloud<'_>) -> Vec<(String, Keys)> {
    let (text, flag) = (|text: &str| Some(text.to_owned()), |on: bool| on.then(|| "true".to_owned()));
    let chosen = given(spec, "LoadBalancer", "lb-provider").and_then(|mut all| all.pop());
    let is_ovn = chosen.as_deref().or(cloud.load_balancer_provider) == Some(capo_api::load_balancer::OVN);
    // A floating IP can only lead to an IPv4 address.
    let subnet = cloud.subnets.iter().min_by_key(|(_, cidr)| cidr.contains(':'));
    let has_own_members =
        ["subnet-id", "member-subnet-id"].iter().any(|key| given(spec, "LoadBalancer", key).is_some());
    let is_one_of_several = cloud.subnets.iter().filter(|(_, cidr)| !cidr.contains(':')).count() > 1;
    let zone = cloud.subnet_zones.iter().find(|(id, _)| subnet.is_some_and(|subnet| subnet.0 == *id));
    let zone = zone.filter(|_| is_ovn && cloud.has_security_groups && is_one_of_several && !has_own_members);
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
        // Only the nodes on `subnet-id` get a Service's group, so the others would drop their share of its traffic.
        ("node-selector", zone.map(|(_, zone)| format!("topology.kubernetes.io/zone={zone}"))),
    ];
    let load_balancer = if cloud.has_load_balancers { load_balancer } else { vec![("enabled", text("false"))] };
    let networking = vec![("address-sort-order", (!ranges.is_empty()).then(|| ranges.join(",")))];
    let keys = |keys: Vec<(&str, Option<String>)>| {
        keys.into_iter().map(|(key, value)| (key.into(), Vec::from_iter(value))).collect()
    };
    // Without it, a volume could only be used on nodes in a zone of its zone's name.
    let storage = cloud.volume_zone.map(|_| ("BlockStorage", vec![("ignore-volume-az", flag(true))]));
    let sections = [("Global", global), ("LoadBalancer", load_balancer), ("Networking", networking)];
    sections.into_iter().chain(storage).map(|(name, all)| (name.into(), keys(all))).collect()
}

pub fn text(spec: &CloudProvider, cloud: &Cloud<'_>) -> String {
    let mut sections = generated(spec, cloud);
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
