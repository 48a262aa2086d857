//! The CRDs as YAML, and as JSON Schemas.

use serde_json::{Value, json};

/// Each CRD as its file name and contents.
pub fn files() -> anyhow::Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for crd in capo_api::crd::all()? {
        let yaml =
            serde_saphyr::to_string_with_options(&crd, serde_saphyr::ser_options! { prefer_block_scalars: false })?;
        let text = format!("# Generated from api/. Run hack/generate after a change there.\n{yaml}");
        files.push((format!("{}.yaml", crd.spec.names.plural), text));
    }
    Ok(files)
}

/// A JSON Schema for each kind and version, under the file name that kubeconform and editors' catalogues use.
pub fn schemas() -> anyhow::Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for crd in capo_api::crd::all()? {
        for version in &crd.spec.versions {
            let (mut schema, kind) = (json!(version.schema)["openAPIV3Schema"].take(), &crd.spec.names.kind);
            tighten(&mut schema);
            schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
            schema["required"] = json!(["apiVersion", "kind", "metadata", "spec"]);
            schema["properties"]["apiVersion"] = json!({"const": format!("{}/{}", crd.spec.group, version.name)});
            schema["properties"]["kind"] = json!({"const": kind});
            schema["properties"]["metadata"] = json!({"type": "object"});
            files.push((format!("{}_{}.json", kind.to_lowercase(), version.name), format!("{schema:#}\n")));
        }
    }
    Ok(files)
}

/// Says in plain JSON Schema what the API server and the webhook make of a CRD's schema.
fn tighten(schema: &mut Value) {
    if schema["x-kubernetes-int-or-string"] == true {
        schema["type"] = json!(["integer", "string"]);
    }
    let Some(fields) = schema.as_object_mut() else { return };
    fields.retain(|key, _| !key.starts_with("x-kubernetes-"));
    if let Some(Value::Object(properties)) = fields.get_mut("properties") {
        properties.values_mut().for_each(tighten);
        fields.entry("additionalProperties").or_insert(false.into());
    }
    fields
        .iter_mut()
        .filter(|(key, _)| ["items", "additionalProperties"].contains(&key.as_str()))
        .for_each(|(_, it)| tighten(it));
}
