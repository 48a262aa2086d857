//! The examples, and ways to change and render them.

use capo_api::OpenStackBlueprint;
use capo_render::blueprint::{Facts, Rendered, render};
use capo_render::channel::Channel;
use serde_json::Value;

pub const HOSTILE: &str = "a\"b'c\n$(reboot) {{ x }} {% y %} %h \\";

pub fn example(name: &str) -> Value {
    let path = format!("{}/../examples/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
    serde_saphyr::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

pub fn changed(mut object: Value, spec: Value) -> Value {
    json_patch::merge(&mut object["spec"], &spec);
    object
}

/// The small example, with `fields` merged into its worker group.
pub fn with_workers(fields: Value) -> Value {
    let mut object = example("blueprint");
    json_patch::merge(&mut object["spec"]["workers"][0], &fields);
    object
}

pub fn try_render(object: &Value) -> Result<Rendered, String> {
    render_with(object, Facts::default())
}

pub fn render_with(object: &Value, running: Facts) -> Result<Rendered, String> {
    let blueprint: OpenStackBlueprint = serde_json::from_value(object.clone()).unwrap();
    let channel = Channel::parse(example("channel")["data"]["channel.yaml"].as_str().unwrap()).unwrap();
    let facts = Facts {
        endpoint: Some("192.0.2.1".into()),
        omits_hosts_file: running.omits_hosts_file,
        omits_dns_repository: running.omits_dns_repository,
        without_cni: running.without_cni,
        ..Facts::new(&blueprint.spec.cluster_spec(), None)
    };
    render(object["metadata"]["name"].as_str().unwrap(), &blueprint.spec, &facts, Some(&channel))
        .map_err(|found| found.to_string())
}
