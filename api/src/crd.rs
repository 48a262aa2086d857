//! The CustomResourceDefinitions, from the Rust types.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
    ValidationRule,
};
use kube::{CustomResourceExt, ResourceExt};

use crate::{OpenStackCluster, OpenStackMachine, OpenStackMachineTemplate};

const CLUSTER: &str = r".metadata.labels.cluster\.x-k8s\.io/cluster-name";
const READY: &str = r#".status.conditions[?(@.type=="Ready")].status"#;
const REASON: &str = r#".status.conditions[?(@.type=="Ready")].reason"#;
const MESSAGE: &str = r#".status.conditions[?(@.type=="Ready")].message"#;

pub fn all() -> Vec<CustomResourceDefinition> {
    let mut cluster = define::<OpenStackCluster>(
        &[("Cluster", CLUSTER), ("Ready", READY), ("Reason", REASON), ("Endpoint", ".spec.controlPlaneEndpoint.host")],
        &[("Network", ".status.network.id"), ("Message", MESSAGE)],
    );
    let mut machine = define::<OpenStackMachine>(
        &[
            ("Cluster", CLUSTER),
            ("Ready", READY),
            ("Reason", REASON),
            ("State", ".status.instanceState"),
            ("Address", r#".status.addresses[?(@.type=="InternalIP")].address"#),
        ],
        &[
            ("Machine", r#".metadata.ownerReferences[?(@.kind=="Machine")].name"#),
            ("ProviderID", ".spec.providerID"),
            ("Message", MESSAGE),
        ],
    );
    let template = define::<OpenStackMachineTemplate>(
        &[("Flavor", ".spec.template.spec.flavor.filter.name"), ("Image", ".spec.template.spec.image.filter.name")],
        &[],
    );
    let fixed = ["network", "subnets", "router", "externalNetwork", "enableExternalNetwork", "apiServer"];
    restrict(&mut cluster, fixed.map(frozen).into_iter().chain(cluster_edits()));
    let fixed = ["flavor", "image", "sshKeyName", "ports", "securityGroups", "serverMetadata", "configDrive"];
    restrict(&mut machine, fixed.map(frozen).into_iter().chain([set_once("providerID")]));
    vec![cluster, machine, template]
}

/// `wide` columns appear with `-o wide`.
fn define<K: CustomResourceExt>(columns: &[(&str, &str)], wide: &[(&str, &str)]) -> CustomResourceDefinition {
    let column = |(name, path): &(&str, &str), kind: &str, priority: Option<i32>| Column {
        name: (*name).into(),
        json_path: (*path).into(),
        type_: kind.into(),
        priority,
        ..Column::default()
    };
    let mut all: Vec<Column> = columns.iter().map(|entry| column(entry, "string", None)).collect();
    all.push(column(&("Age", ".metadata.creationTimestamp"), "date", None));
    all.extend(wide.iter().map(|entry| column(entry, "string", Some(1))));

    let mut crd = K::crd();
    crd.labels_mut().insert("cluster.x-k8s.io/v1beta2".into(), "v1beta2".into());
    for version in &mut crd.spec.versions {
        version.additional_printer_columns = Some(all.clone());
        if let Some(schema) = version.schema.as_mut().and_then(|schema| schema.open_api_v3_schema.as_mut()) {
            forbid_null(schema);
        }
    }
    crd
}

/// The API server then drops nulls, which templates leave where a variable is empty.
fn forbid_null(schema: &mut JSONSchemaProps) {
    schema.nullable = None;
    if let Some(values) = &mut schema.enum_ {
        values.retain(|value| !value.0.is_null());
    }
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        forbid_null(item);
    }
    schema.properties.iter_mut().flat_map(|properties| properties.values_mut()).for_each(forbid_null);
}

/// Adds rules on edits to the spec. They are not on the Rust types, because templates embed those.
fn restrict(crd: &mut CustomResourceDefinition, rules: impl Iterator<Item = ValidationRule>) {
    if let Some(spec) = spec_schema(crd) {
        spec.x_kubernetes_validations.get_or_insert_default().extend(rules);
    }
}

fn spec_schema(crd: &mut CustomResourceDefinition) -> Option<&mut JSONSchemaProps> {
    crd.spec.versions.first_mut()?.schema.as_mut()?.open_api_v3_schema.as_mut()?.properties.as_mut()?.get_mut("spec")
}

fn edit_rule(field: &str, rule: String, message: &str) -> ValidationRule {
    ValidationRule { rule, message: Some(message.into()), field_path: Some(format!(".{field}")), ..Default::default() }
}

// CEL's optional syntax would be shorter, but the API server puts no bound on its cost and refuses it.
fn is_set(root: &str, field: &str) -> String {
    match field.split_once('.') {
        Some((parent, _)) => format!("has({root}.{parent}) && has({root}.{field})"),
        None => format!("has({root}.{field})"),
    }
}

fn same(field: &str) -> String {
    format!("has(self.{field}) ? has(oldSelf.{field}) && self.{field} == oldSelf.{field} : !has(oldSelf.{field})")
}

fn frozen(field: &str) -> ValidationRule {
    edit_rule(field, same(field), "cannot be changed")
}

fn set_once(field: &str) -> ValidationRule {
    let (before, after) = (is_set("oldSelf", field), is_set("self", field));
    let rule = format!("!({before}) || ({after} && self.{field} == oldSelf.{field})");
    edit_rule(field, rule, "cannot be changed once it is set")
}

fn cluster_edits() -> [ValidationRule; 4] {
    let managed = |root| format!("has({root}.managedSubnets) && size({root}.managedSubnets) > 0");
    let (before, after) = (managed("oldSelf"), managed("self"));
    let (cidr, pools) = (same("managedSubnets[0].cidr"), same("managedSubnets[0].allocationPools"));
    let groups = "has(self.managedSecurityGroups) || !has(oldSelf.managedSecurityGroups)";
    [
        set_once("controlPlaneEndpoint.host"),
        set_once("controlPlaneEndpoint.port"),
        edit_rule(
            "managedSubnets",
            format!("({before}) ? ({after}) && ({cidr}) && ({pools}) : !({after})"),
            "only dnsNameservers can be changed",
        ),
        edit_rule("managedSecurityGroups", groups.into(), "cannot be removed"),
    ]
}
