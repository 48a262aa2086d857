//! Each command's result, for people.

use capo_api::cluster_status::Named;
use capo_api::region::{Flavor, Image};
use capo_controllers::operator::{Finding, Node, Orphan, Plan, Planned};
use serde::Serialize;
use serde_json::Value;

use crate::output::{GREEN, RED, YELLOW, paint, plain, table};

#[derive(Serialize)]
pub struct Zone {
    pub compute: bool,
    pub name: String,
    pub volume: bool,
}

pub fn flavors(all: &[Flavor]) -> String {
    let row = |Flavor { name, cpus, memory_mib, disk_gib, gpus, id, .. }: &Flavor| {
        [name.clone(), cpus.to_string(), memory_mib.to_string(), disk_gib.to_string(), gpus.to_string(), id.clone()]
    };
    table(["NAME", "CPUS", "MEMORY MIB", "DISK GIB", "GPUS", "ID"], all.iter().map(row))
}

pub fn images(all: &[Image]) -> String {
    let or_dash = |text: &Option<String>| text.clone().unwrap_or("-".into());
    let row = |Image { name, kubernetes_version, architecture, created, id, .. }: &Image| {
        [name.clone(), or_dash(kubernetes_version), or_dash(architecture), or_dash(created), id.clone()]
    };
    table(["NAME", "KUBERNETES", "ARCHITECTURE", "CREATED", "ID"], all.iter().map(row))
}

pub fn zones(all: &[Zone]) -> String {
    let row = |it: &Zone| [it.name.clone(), it.compute.to_string(), it.volume.to_string()];
    table(["NAME", "COMPUTE", "VOLUME"], all.iter().map(row))
}

pub fn networks(all: &[Named]) -> String {
    table(["NAME", "ID"], all.iter().map(|it| [it.name.clone(), it.id.clone()]))
}

pub fn findings(all: &[Finding]) -> String {
    if all.is_empty() {
        return paint(GREEN, "No findings.\n");
    }
    table(
        ["SEVERITY", "OBJECT", "FIELD", "PROBLEM"],
        all.iter().map(|it| [it.severity, &it.object, &it.field, &it.problem].map(String::from)),
    )
}

pub fn orphans(all: &[Orphan]) -> String {
    if all.is_empty() {
        return "No orphans.\n".into();
    }
    table(
        ["OWNER", "OWNER ID", "KIND", "NAME", "ID"],
        all.iter().map(|it| [&it.owner, &it.owner_id, it.kind, &it.name, &it.id].map(String::from)),
    )
}

fn value(value: &Value) -> String {
    plain(&value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), String::from))
}

fn action(action: &Planned) -> String {
    let (sign, colour) = match action.verb.as_str() {
        "create" => ('+', GREEN),
        "delete" => ('-', RED),
        _ => ('~', YELLOW),
    };
    let mut text =
        format!("  {}\n", paint(colour, &format!("{sign} {} {} {}", action.verb, action.kind, plain(&action.name))));
    for (key, new) in action.fields.iter().filter(|(key, _)| *key != "name" || action.verb != "create") {
        text += &match (action.before.get(key), new.as_array().filter(|items| items.iter().any(Value::is_object))) {
            (Some(old), _) => format!("      {key:24} {} -> {}\n", value(old), value(new)),
            (None, Some(items)) => format!(
                "      {key}\n{}",
                items.iter().map(|item| format!("        {}\n", value(item))).collect::<String>()
            ),
            (None, None) => format!("      {key:24} {}\n", value(new)),
        };
    }
    text
}

pub fn plan(plan: &Plan) -> String {
    let mut text = String::new();
    if !plan.actions.is_empty() {
        text += &format!("In OpenStack:\n{}\n", plan.actions.iter().map(action).collect::<String>());
    }
    if !plan.pools.is_empty() {
        let lines = plan.pools.iter().flat_map(|pool| {
            pool.changes.iter().map(move |change| format!("  {} {}: {}\n", pool.kind, pool.name, plain(change)))
        });
        text += &format!("Pools:\n{}\n", lines.collect::<String>());
    }
    text.extend(plan.warnings.iter().map(|warning| format!("{} {}\n", paint(YELLOW, "Warning:"), plain(warning))));
    let count = |verbs: &[&str]| plan.actions.iter().filter(|action| verbs.contains(&action.verb.as_str())).count();
    let (created, changed, deleted) = (count(&["create"]), count(&["adopt", "update"]), count(&["delete"]));
    text + &match plan.is_empty() {
        true => "Nothing to do.\n".into(),
        false => format!(
            "{created} to create, {changed} to change, {deleted} to delete. Pools that change: {}.\n",
            plan.pools.len()
        ),
    }
}

pub fn tree(root: &Node) -> String {
    branch(root, "", "")
}

/// `first` goes before the node's own line, and `rest` before all others.
fn branch(node: &Node, first: &str, rest: &str) -> String {
    let is_bad = !node.blocker.is_empty() || ["ERROR", "error", "gone"].contains(&node.state.as_str());
    let words = [
        node.kind.clone(),
        plain(&node.name),
        plain(&node.id),
        paint(if is_bad { YELLOW } else { GREEN }, &plain(&node.state)),
    ];
    let mut text = format!("{first}{}\n", words.join("  ").replace("    ", "  ").trim_end());
    if !node.blocker.is_empty() {
        text += &format!(
            "{rest}{} {}\n",
            if node.children.is_empty() { " " } else { "│" },
            paint(YELLOW, &plain(&node.blocker))
        );
    }
    for (index, child) in node.children.iter().enumerate() {
        let (first, below) = if index + 1 == node.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        text += &branch(child, &format!("{rest}{first}"), &format!("{rest}{below}"));
    }
    text
}
