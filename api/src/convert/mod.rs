//! Conversion between v1beta1 and v1beta2. The Rust types are v1beta2's; v1beta1 is one table of moves, which is
//! applied to objects here and to the schema in [`schema`].

mod leftovers;
pub(crate) mod schema;
mod status;
pub(crate) mod tree;

use serde_json::Value;

use self::tree::{put, take, visit};

pub const OLD: &str = "v1beta1";
pub const NEW: &str = "v1beta2";

/// The kinds that have both versions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Cluster,
    ClusterTemplate,
    Machine,
    MachineTemplate,
}

/// A field that has another place in v1beta1.
struct Move {
    /// The object that both paths start from. `*` stands for each item of a list.
    within: String,
    old: &'static str,
    new: &'static str,
    negated: bool,
}

/// Where, the v1beta1 path, and the v1beta2 path, with `!` if the meaning is reversed.
const CLUSTER: [(&str, &str, &str); 12] = [
    ("", "apiServerVirtualIP", "apiServer.virtualIP"),
    ("", "apiServerDNS", "apiServer.dns"),
    ("", "apiServerLoadBalancer", "apiServer.managedLoadBalancer"),
    ("", "apiServerFloatingIP", "apiServer.floatingIP"),
    ("", "apiServerFixedIP", "apiServer.fixedIP"),
    ("", "apiServerPort", "apiServer.port"),
    ("", "disableAPIServerFloatingIP", "!apiServer.enableFloatingIP"),
    ("", "disableExternalNetwork", "!enableExternalNetwork"),
    ("", "networkMTU", "managedNetwork.mtu"),
    ("", "disablePortSecurity", "!managedNetwork.enablePortSecurity"),
    ("", "externalRouterIPs", "managedRouter.externalIPs"),
    (".managedSecurityGroups", "allNodesSecurityGroupRules", "clusterNodesSecurityGroupRules"),
];
const MACHINE: [(&str, &str, &str); 4] = [
    ("", "flavorID", "flavor.id"),
    ("", "flavor", "flavor.filter.name"),
    (".ports.*", "disablePortSecurity", "!enablePortSecurity"),
    (".ports.*.subports.*", "disablePortSecurity", "!enablePortSecurity"),
];
const CLUSTER_STATUS: [(&str, &str, &str); 1] = [("", "apiServerLoadBalancer", "apiServerManagedLoadBalancer")];

impl Kind {
    pub fn named(kind: &str) -> Option<Self> {
        match kind {
            "OpenStackCluster" => Some(Self::Cluster),
            "OpenStackClusterTemplate" => Some(Self::ClusterTemplate),
            "OpenStackMachine" => Some(Self::Machine),
            "OpenStackMachineTemplate" => Some(Self::MachineTemplate),
            _ => None,
        }
    }

    fn cluster_spec(self) -> Option<&'static str> {
        match self {
            Self::Cluster => Some("spec"),
            Self::ClusterTemplate => Some("spec.template.spec"),
            Self::Machine | Self::MachineTemplate => None,
        }
    }

    fn machine_spec(self) -> &'static str {
        match self {
            Self::Cluster => "spec.bastion.spec",
            Self::ClusterTemplate => "spec.template.spec.bastion.spec",
            Self::Machine => "spec",
            Self::MachineTemplate => "spec.template.spec",
        }
    }

    /// Whether v1beta1 gives its status `ready` and the failure fields.
    fn has_old_status(self) -> bool {
        matches!(self, Self::Cluster | Self::Machine)
    }

    fn moves(self) -> Vec<Move> {
        let status = (self == Self::Cluster).then_some("status");
        let tables =
            [(self.cluster_spec(), &CLUSTER[..]), (Some(self.machine_spec()), &MACHINE), (status, &CLUSTER_STATUS)];
        let mut moves = Vec::new();
        for (root, table) in tables.into_iter().filter_map(|(root, table)| Some((root?, table))) {
            moves.extend(table.iter().map(|(within, old, new)| Move {
                within: format!("{root}{within}"),
                old,
                new: new.trim_start_matches('!'),
                negated: new.starts_with('!'),
            }));
        }
        moves
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

/// `object` in the API version `wanted`. Converting it back gives the same spec.
pub fn convert(mut object: Value, wanted: &str) -> Result<Value, String> {
    let text = |key| object.get(key).and_then(Value::as_str).unwrap_or_default();
    let kind = Kind::named(text("kind")).ok_or_else(|| format!("kind {:?} has only one version", text("kind")))?;
    let version = |api_version: &'_ str| api_version.strip_prefix(crate::GROUP)?.strip_prefix('/').map(String::from);
    let direction = match (version(text("apiVersion")).as_deref(), version(wanted).as_deref()) {
        (Some(OLD), Some(NEW)) => Direction::Up,
        (Some(NEW), Some(OLD)) => Direction::Down,
        (Some(OLD), Some(OLD)) | (Some(NEW), Some(NEW)) => return Ok(object),
        _ => return Err(format!("cannot convert {:?} to {wanted:?}", text("apiVersion"))),
    };
    let back = if direction == Direction::Up { Direction::Down } else { Direction::Up };
    object =
        leftovers::convert(object, |object| rearrange(kind, direction, object), |object| rearrange(kind, back, object));
    if kind.has_old_status() {
        visit(&mut object, "status", &mut if direction == Direction::Up { status::up } else { status::down });
    }
    put(&mut object, "apiVersion", wanted.into());
    Ok(object)
}

/// The plain conversion, which drops what the other version has no place for.
fn rearrange(kind: Kind, direction: Direction, mut object: Value) -> Value {
    let moves = kind.moves();
    // All values are taken before any is put, because `flavor` is a place in both versions.
    for group in moves.chunk_by(|a, b| a.within == b.within) {
        visit(&mut object, &group[0].within, &mut |parent| {
            let places = |it: &Move| if direction == Direction::Up { (it.old, it.new) } else { (it.new, it.old) };
            let values: Vec<Option<Value>> = group.iter().map(|it| take(parent, places(it).0)).collect();
            for (wrapper, _) in group.iter().filter_map(|it| places(it).0.split_once('.')) {
                take(parent, wrapper);
            }
            for (it, value) in group.iter().zip(values) {
                match value {
                    Some(Value::Bool(value)) if it.negated => put(parent, places(it).1, (!value).into()),
                    Some(value) => put(parent, places(it).1, value),
                    None => {}
                }
            }
        });
    }
    match direction {
        Direction::Up => fit_v1beta2(kind, &mut object),
        Direction::Down => _ = take(&mut object, "spec.template.metadata"),
    }
    object
}

/// Drops what v1beta1 allows and v1beta2's schema does not.
fn fit_v1beta2(kind: Kind, object: &mut Value) {
    visit(object, &format!("{}.flavor", kind.machine_spec()), &mut |flavor| {
        if flavor.get("id").is_some() {
            take(flavor, "filter");
        }
    });
    let Some(root) = kind.cluster_spec() else { return };
    visit(object, root, &mut |spec| {
        for (path, nothing) in [
            ("managedRouter.externalIPs", Value::Array(Vec::new())),
            ("managedRouter", serde_json::json!({})),
            ("controlPlaneEndpoint.host", "".into()),
            ("controlPlaneEndpoint.port", 0.into()),
            ("controlPlaneEndpoint", serde_json::json!({})),
        ] {
            if tree::get(spec, path) == Some(&nothing) {
                take(spec, path);
            }
        }
    });
}
