//! The CustomResourceDefinitions, from the Rust types.

use std::sync::LazyLock;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinition, JSONSchemaProps, JSONSchemaPropsOrArray,
};
use kube::{CustomResourceExt, ResourceExt};
use serde_json::{Value, json};

use crate::convert::{self, Kind};
use crate::{
    OpenStackBlueprint, OpenStackCluster, OpenStackClusterIdentity, OpenStackClusterTemplate, OpenStackFloatingIPPool,
    OpenStackIPPool, OpenStackMachine, OpenStackMachineTemplate, OpenStackRegion, OpenStackRemediation,
    OpenStackRemediationTemplate, OpenStackRestore, OpenStackServer,
};

const CLUSTER: &str = r".metadata.labels.cluster\.x-k8s\.io/cluster-name";
const READY: &str = r#".status.conditions[?(@.type=="Ready")].status"#;
const REASON: &str = r#".status.conditions[?(@.type=="Ready")].reason"#;
const MESSAGE: &str = r#".status.conditions[?(@.type=="Ready")].message"#;
const ADDRESS: &str = r#".status.addresses[?(@.type=="InternalIP")].address"#;

pub fn all() -> serde_json::Result<Vec<CustomResourceDefinition>> {
    let cluster = define::<OpenStackCluster>(
        &[
            ("Cluster", CLUSTER),
            ("Ready", READY),
            ("Reason", REASON),
            ("Endpoint", ".spec.controlPlaneEndpoint.host"),
            ("Health", ".status.health.state"),
        ],
        &[("Network", ".status.network.id"), ("Bastion IP", ".status.bastion.floatingIP"), ("Message", MESSAGE)],
    );
    let machine = define::<OpenStackMachine>(
        &[
            ("Cluster", CLUSTER),
            ("Ready", READY),
            ("Reason", REASON),
            ("State", ".status.instanceState"),
            ("Address", ADDRESS),
        ],
        &[
            ("Machine", r#".metadata.ownerReferences[?(@.kind=="Machine")].name"#),
            ("ProviderID", ".spec.providerID"),
            ("Message", MESSAGE),
        ],
    );
    let template = define::<OpenStackMachineTemplate>(
        &[("CPU", ".status.capacity.cpu"), ("Memory", ".status.capacity.memory")],
        &[],
    );
    let server = define::<OpenStackServer>(
        &[("Ready", READY), ("Reason", REASON), ("State", ".status.instanceState"), ("Address", ADDRESS)],
        &[("InstanceID", ".status.instanceID"), ("Message", MESSAGE)],
    );
    let identity = define::<OpenStackClusterIdentity>(
        &[("Namespace", ".spec.secretRef.namespace"), ("Secret", ".spec.secretRef.name")],
        &[],
    );
    let cluster_template = define::<OpenStackClusterTemplate>(&[], &[]);
    let state = [("Ready", READY), ("Reason", REASON)];
    let region =
        define::<OpenStackRegion>(&[state[0], state[1], ("Endpoint", ".spec.endpoint")], &[("Message", MESSAGE)]);
    let floating_pool = define::<OpenStackFloatingIPPool>(&state, &[("Message", MESSAGE)]);
    let counts = [state[0], state[1], ("Used", ".status.used"), ("Free", ".status.free")];
    let ip_pool = define::<OpenStackIPPool>(&counts, &[("Message", MESSAGE)]);
    let remediation = define::<OpenStackRemediation>(&[("Cluster", CLUSTER), state[1], ("Message", MESSAGE)], &[]);
    let restore = define::<OpenStackRestore>(
        &[("Cluster", ".spec.clusterName"), ("Backup", ".status.backup"), ("Phase", ".status.phase")],
        &[("Message", MESSAGE)],
    );
    // No Cluster owns these, so `clusterctl move` has to be told to take them along.
    let shared = [region, floating_pool, ip_pool, define::<OpenStackRemediationTemplate>(&[], &[])].map(|mut crd| {
        crd.labels_mut().insert(crate::capi::MOVE_LABEL.into(), String::new());
        crd
    });
    let mut blueprint = define::<OpenStackBlueprint>(
        &[state[0], state[1], ("Version", ".status.version"), ("Endpoint", ".status.endpoint")],
        &[("Hibernation", ".status.hibernation"), ("Message", MESSAGE)],
    );
    blueprint.labels_mut().insert(format!("{}-hierarchy", crate::capi::MOVE_LABEL), String::new());
    [cluster, cluster_template, machine, template, server, identity, blueprint, remediation, restore]
        .into_iter()
        .chain(shared)
        .map(add_v1beta1)
        .collect()
}

/// Serves the older version too, for the kinds that have one.
fn add_v1beta1(mut crd: CustomResourceDefinition) -> serde_json::Result<CustomResourceDefinition> {
    let (Some(kind), Some(stored)) = (Kind::named(&crd.spec.names.kind), crd.spec.versions.first_mut()) else {
        return Ok(crd);
    };
    let (mut new, mut old) = (json!(stored), json!(stored));
    convert::schema::add_leftovers(kind, &mut new["schema"]["openAPIV3Schema"]);
    convert::schema::down(kind, &mut old["schema"]["openAPIV3Schema"]);
    (old["name"], old["storage"]) = (convert::OLD.into(), false.into());
    crd.spec.versions = serde_json::from_value(json!([old, new]))?;

    let service = json!({"name": "capo-webhook-service", "namespace": "capo-system", "path": "/convert"});
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": service}});
    crd.spec.conversion = serde_json::from_value(json!({"strategy": "Webhook", "webhook": webhook}))?;
    crd.annotations_mut().insert("cert-manager.io/inject-ca-from".into(), "capo-system/capo-serving-cert".into());
    for version in [convert::OLD, convert::NEW] {
        crd.labels_mut().insert(format!("cluster.x-k8s.io/{version}"), version.into());
    }
    Ok(crd)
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

fn find(kind: &str) -> Option<&'static Value> {
    static ALL: LazyLock<Value> = LazyLock::new(|| json!(all().unwrap_or_default()));
    ALL.as_array()?.iter().find(|crd| crd["spec"]["names"]["kind"] == kind)
}

pub fn is_ours(kind: &str) -> bool {
    find(kind).is_some()
}

/// The schema of the spec, if the object is of a kind and a version that we serve.
pub fn spec_schema(object: &Value) -> Option<&'static Value> {
    let version = object["apiVersion"].as_str()?.strip_prefix(crate::GROUP)?.strip_prefix('/')?;
    let served =
        find(object["kind"].as_str()?)?["spec"]["versions"].as_array()?.iter().find(|it| it["name"] == version)?;
    Some(&served["schema"]["openAPIV3Schema"]["properties"]["spec"])
}
