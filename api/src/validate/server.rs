//! The checks of a server's spec.

use std::collections::BTreeSet;

use super::{OWNER_METADATA_KEY, tags};
use crate::finding::Findings;
use crate::identity::IdentityKind;
use crate::machine::{MachineSpec, server_id};
use crate::non_empty;
use crate::port::{self, AddressPair, Placed};
use crate::storage::StorageKind;
use crate::syntax::prefix;

pub(crate) fn server_tags(found: &mut Findings, path: &str, tags: &[String]) {
    for (index, tag) in tags.iter().enumerate() {
        let usable = (1..=60).contains(&tag.chars().count()) && !tag.contains([',', '/']);
        found.require(
            usable,
            &format!("{path}[{index}]"),
            "a server's tag has 1 to 60 characters and no comma or slash",
        );
    }
}

/// Settings of a server that cannot go together.
pub(crate) fn contradictions(found: &mut Findings, spec: &MachineSpec) {
    let hinted = spec.scheduler_hint_additional_properties.iter().any(|hint| hint.name == "group");
    let twice = spec.managed_server_group.is_some() && (spec.server_group.is_some() || hinted);
    found.require(!twice, "spec.managedServerGroup", "a server has one group; drop serverGroup or the hint `group`");
    let of_region = spec.identity_ref.as_ref().is_some_and(|identity| identity.kind == IdentityKind::Region);
    found.require(!of_region, "spec.identityRef.type", "Region is for clusters; their machines inherit it");
    for (index, device) in spec.additional_block_devices.iter().enumerate() {
        let clashes = device.name == "root" && spec.root_volume.is_some();
        found.require(!clashes, &format!("spec.additionalBlockDevices[{index}].name"), "`root` is taken by rootVolume");
    }
    for Placed { field, options, .. } in port::all(&spec.ports, "") {
        let clashes = options.enable_port_security == Some(false) && !options.security_groups.is_empty();
        found.require(!clashes, &format!("{field}.securityGroups"), "needs port security");
    }
    for (index, port) in spec.ports.iter().enumerate() {
        let has_trunk = port.trunk.or(spec.trunk) == Some(true);
        found.require(
            has_trunk || port.subports.is_empty(),
            &format!("spec.ports[{index}].subports"),
            "needs trunk: true",
        );
        let mut ids = BTreeSet::new();
        for (placed, subport) in port.placed_subports("", index) {
            let (field, id) = (format!("{}.segmentationID", placed.field), subport.segmentation_id);
            found.require((1..=4094).contains(&id), &field, format_args!("{id} is not between 1 and 4094"));
            found.require(ids.insert(id), &field, format_args!("an earlier subport has {id} too"));
        }
    }
}

/// What no server can be created with. One that CAPO created with it goes on running.
pub fn creatable(spec: &MachineSpec) -> Result<(), Findings> {
    let mut found = Findings::default();

    for (index, device) in spec.additional_block_devices.iter().enumerate() {
        let unused = device.storage.kind == StorageKind::Local && device.storage.volume.is_some();
        found.require(!unused, &format!("spec.additionalBlockDevices[{index}].storage.volume"), "needs type Volume");
        let field = format!("spec.additionalBlockDevices[{index}].name");
        found.require(
            device.name.chars().count() <= 60,
            &field,
            "is the device's tag, which has at most 60 characters",
        );
    }
    for Placed { field, options, .. } in port::all(&spec.ports, "") {
        let reserved = options.value_specs.iter().any(|entry| entry.key == "name");
        found.require(!reserved, &format!("{field}.valueSpecs"), "cannot set the name; use nameSuffix");
    }
    found.into_result()
}

/// `cluster_tags` go on the server too, where Nova's narrower rules hold.
pub fn machine(spec: &MachineSpec, cluster_tags: &[String]) -> Result<(), Findings> {
    let mut found = Findings::default();
    if let Some(text) = non_empty(&spec.provider_id) {
        found.require(server_id(text).is_some(), "spec.providerID", "is not openstack:///<server id>");
    }
    server_tags(&mut found, "spec.tags", &spec.tags);
    server_tags(&mut found, "the OpenStackCluster's spec.tags", cluster_tags);
    let count = spec.tags.iter().chain(cluster_tags).collect::<BTreeSet<_>>().len();
    found.require(
        count <= 50,
        "spec.tags",
        format_args!("a server takes 50 tags; with the cluster's there are {count}"),
    );
    for (index, entry) in spec.server_metadata.iter().enumerate() {
        let field = format!("spec.serverMetadata[{index}].key");
        let usable = entry.key.chars().all(|c| c.is_ascii_alphanumeric() || "-_:. ".contains(c));
        found.require(usable, &field, "Nova allows letters, digits, spaces and - _ : . only");
        found.require(entry.key != OWNER_METADATA_KEY, &field, "is reserved for the owner mark");
    }
    contradictions(&mut found, spec);
    let mut names = BTreeSet::new();
    for Placed { field: path, name, options: port } in port::all(&spec.ports, "") {
        found.require(names.insert(name), &path, "has the same name as an earlier port");
        tags(&mut found, &format!("{path}.tags"), &port.tags);
        for (index, AddressPair { ip_address, .. }) in port.allowed_address_pairs.iter().enumerate() {
            let field = format!("{path}.allowedAddressPairs[{index}].ipAddress");
            found.require(
                prefix(ip_address).is_some(),
                &field,
                format_args!("{ip_address:?} is not a CIDR or an address"),
            );
        }
        for (index, fixed) in port.fixed_ips.iter().enumerate() {
            let path = format!("{path}.fixedIPs[{index}]");
            match non_empty(&fixed.ip_address) {
                Some(address) => _ = found.address(&format!("{path}.ipAddress"), address),
                None => found.require(fixed.subnet.is_some(), &path, "needs a subnet or an ipAddress"),
            }
        }
    }
    found.into_result()
}
