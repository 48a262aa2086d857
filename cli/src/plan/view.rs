//! A plan, for people.

use capo_cloud::neutron::{RULES, Rule};
use serde::Deserialize;
use serde_json::Value;

use super::planned::Planned;
use super::planner::Plan;
use crate::output::{GREEN, RED, YELLOW, paint, plain};

fn value(value: &Value) -> String {
    plain(&value.as_str().filter(|text| !text.is_empty()).map_or_else(|| value.to_string(), String::from))
}

/// The rules that an action creates, in words.
pub fn rules(action: &Planned) -> Vec<String> {
    let all = action.fields.get(RULES.plural).and_then(Value::as_array).into_iter().flatten();
    let describe = |fields: &Value| {
        Some(plain(&format!("{} ({})", Rule::deserialize(fields).ok()?, fields["description"].as_str()?)))
    };
    all.map(|fields| describe(fields).unwrap_or_else(|| value(fields))).collect()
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
            _ if key == RULES.plural => rules(action).iter().map(|rule| format!("      {rule}\n")).collect(),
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
    for (title, all) in
        [("Pools", &plan.pools), ("Other objects", &plan.objects)].into_iter().filter(|(_, all)| !all.is_empty())
    {
        let lines = all.iter().flat_map(|it| {
            let machines = (!it.machines.is_empty()).then(|| format!("      machines: {}\n", it.machines.join(", ")));
            it.changes
                .iter()
                .map(move |change| format!("  {} {}: {}\n", it.kind, it.name, plain(change)))
                .chain(machines)
        });
        text += &format!("{title}:\n{}\n", lines.collect::<String>());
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
