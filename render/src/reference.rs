//! The API reference, as Markdown, from the CRDs.

use std::collections::HashMap;

use serde_json::{Value, json};

const HEAD: &str = "# API reference

<!-- Generated from api/. Run hack/generate after a change there. -->

Every kind is in the group `infrastructure.cluster.x-k8s.io`. Required fields are in bold. The kinds at `v1beta2` are
also served at [`v1beta1`](differences.md#v1beta1).
";

pub fn markdown() -> anyhow::Result<String> {
    let (mut page, mut described) = (HEAD.to_owned(), HashMap::new());
    let mut crds = capo_api::crd::all()?;
    // A machine's spec recurs in most other kinds, so it is described first.
    crds.sort_by_key(|crd| crd.spec.names.kind != "OpenStackMachine");
    for crd in crds {
        let kind = &crd.spec.names.kind;
        let version = json!(crd.spec.versions.iter().find(|version| version.storage));
        let schema = &version["schema"]["openAPIV3Schema"];
        page += &format!("\n## {kind}\n\n`{}`. {}\n\n", text(&version["name"]), text(&schema["description"]));
        page += "| Field | Type | Meaning |\n| --- | --- | --- |\n";
        rows(&mut page, &mut described, kind, "", schema);
    }
    Ok(page)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `described` holds where each set of fields was first listed.
fn rows(page: &mut String, described: &mut HashMap<String, String>, kind: &str, parent: &str, schema: &Value) {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let (item, brackets) = field.get("items").map_or((field, ""), |item| (item, "[]"));
        let path = format!("{parent}{name}{brackets}");
        let mut meaning = text(&field["description"]).replace('\n', " ");
        if let Some(default) = field.get("default") {
            meaning += &format!(" Default: `{default}`.");
        }
        let fields = item.get("properties").map(Value::to_string);
        let earlier = fields.as_ref().and_then(|fields| described.get(fields)).cloned();
        if let Some(place) = &earlier {
            meaning += &format!(" Fields as in {place}.");
        }
        let choices = item["enum"].as_array().map(|values| values.iter().map(text).collect::<Vec<_>>().join(", "));
        let bold = if required.contains(&json!(name)) { "**" } else { "" };
        *page +=
            &format!("| {bold}`{path}`{bold} | {} | {meaning} |\n", choices.as_deref().unwrap_or(text(&item["type"])));
        if let (Some(fields), None) = (fields, earlier) {
            described.insert(fields, format!("{kind} `{path}`"));
            rows(page, described, kind, &format!("{path}."), item);
        }
    }
}
