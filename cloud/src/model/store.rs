//! The resources, and how they are read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::route::Route;

const RULES: &str = "security_group_rules";

#[derive(Clone, Debug)]
pub struct Model {
    /// By plural, then by id.
    kinds: BTreeMap<String, BTreeMap<String, Item>>,
    deleted: BTreeSet<String>,
    count: u32,
    id: fn(u32) -> String,
    address: fn(u32) -> String,
}

#[derive(Clone, Debug)]
struct Item {
    fields: Value,
    parent: Option<String>,
    origin: Origin,
    order: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Imported,
    Edited,
    Created,
}

/// A key pair's name is its id, and a grant has only its role's.
fn id_of(plural: &str, parent: Option<&str>, fields: &Value) -> Option<String> {
    match plural {
        "keypairs" => fields["name"].as_str().map(String::from),
        "grants" => Some(format!("{}/{}", parent?, fields["id"].as_str()?)),
        _ => fields["id"].as_str().map(String::from),
    }
}

/// Sets `fields` on `item`. Metadata is added to, and all else replaced.
pub fn merge(item: &mut Value, fields: Value) {
    let (Some(item), Value::Object(fields)) = (item.as_object_mut(), fields) else { return };
    for (key, value) in fields {
        match item.get_mut(&key) {
            Some(own) if key == "metadata" && own.is_object() => merge(own, value),
            _ => _ = item.insert(key, value),
        }
    }
}

fn matches(fields: &Value, key: &str, wanted: &str) -> bool {
    match (key, &fields[key.replace("load_balancer_id", "loadbalancer_id")]) {
        ("project_id" | "domain_id" | "changes-since" | "limit" | "marker", _) => true,
        (_, Value::Bool(value)) => wanted.parse() == Ok(*value),
        (_, Value::Array(items)) => items.iter().any(|item| match wanted.split_once('=') {
            Some((key, wanted)) if item.is_object() => item[key] == wanted,
            _ => item == wanted,
        }),
        (_, value) => value == wanted,
    }
}

impl Model {
    /// `id` and `address` make up the nth of each.
    pub fn new(id: fn(u32) -> String, address: fn(u32) -> String) -> Self {
        Self { kinds: BTreeMap::new(), deleted: BTreeSet::new(), count: 0, id, address }
    }

    fn next(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    pub(super) fn new_id(&mut self) -> String {
        (self.id)(self.next())
    }

    pub(super) fn new_address(&mut self) -> Value {
        (self.address)(self.next()).into()
    }

    fn items(&self, plural: &str) -> impl Iterator<Item = (&String, &Item)> + use<'_> {
        self.kinds.get(plural).into_iter().flatten()
    }

    /// As stored, by id.
    pub fn all(&self, plural: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.items(plural).map(|(_, item)| &item.fields)
    }

    /// The ids of those whose field `key` is or holds `wanted`.
    pub fn ids_where(&self, plural: &str, key: &str, wanted: &str) -> Vec<String> {
        self.items(plural).filter(|(_, item)| matches(&item.fields, key, wanted)).map(|(id, _)| id.clone()).collect()
    }

    pub(super) fn ids_below(&self, plural: &str, is_parent: impl Fn(&str) -> bool) -> Vec<String> {
        let below = self.items(plural).filter(|(_, item)| item.parent.as_deref().is_some_and(&is_parent));
        below.map(|(id, _)| id.clone()).collect()
    }

    pub fn plurals(&self) -> impl Iterator<Item = &str> {
        self.kinds.keys().map(String::as_str)
    }

    fn shown(&self, plural: &str, item: &Item) -> Value {
        let mut fields = item.fields.clone();
        let id = &item.fields["id"];
        if plural == "security_groups" {
            fields[RULES] = self.all(RULES).filter(|rule| rule["security_group_id"] == *id).cloned().collect();
        } else if plural == "server_groups" && item.origin == Origin::Created {
            fields["members"] = self.ids_where("servers", "server_group", id.as_str().unwrap_or_default()).into();
        }
        fields
    }

    fn listed(&self, plural: &str, item: &Item) -> Value {
        if plural == "keypairs" { json!({"keypair": item.fields}) } else { self.shown(plural, item) }
    }

    pub fn get(&self, plural: &str, id: &str) -> Option<Value> {
        Some(self.shown(plural, self.kinds.get(plural)?.get(id)?))
    }

    pub fn is_deleted(&self, id: &str) -> bool {
        self.deleted.contains(id)
    }

    /// The matches by id, each with whether it was created here.
    pub fn list(&self, route: &Route, filters: &[(String, String)]) -> impl Iterator<Item = (Value, bool)> {
        let is_listed = |item: &&Item| {
            (route.parent.is_none() || item.parent == route.parent)
                && filters.iter().all(|(key, wanted)| matches(&item.fields, key, wanted))
        };
        let items = self.items(&route.plural).map(|(_, item)| item).filter(is_listed);
        items.map(|item| (self.listed(&route.plural, item), item.origin == Origin::Created))
    }

    /// What was created here, in order, each with its kind in the plural.
    pub fn created(&self) -> Vec<(String, Value)> {
        let all = self.kinds.iter().flat_map(|(plural, items)| items.values().map(move |item| (plural, item)));
        let mut created: Vec<_> = all.filter(|(_, item)| item.origin == Origin::Created).collect();
        created.sort_by_key(|(_, item)| item.order);
        created.into_iter().map(|(plural, item)| (plural.clone(), self.shown(plural, item))).collect()
    }

    /// Takes in an item of a real cloud's list, and returns it as the writes so far have left it.
    pub fn import(&mut self, route: &Route, listed: Value) -> Option<Value> {
        let (plural, mut fields) = (&route.plural, listed.get("keypair").unwrap_or(&listed).clone());
        let Some(id) = id_of(plural, route.parent.as_deref(), &fields) else { return Some(listed) };
        if self.is_deleted(&id) {
            return None;
        }
        let (rules, group) = (fields.get_mut(RULES).map(Value::take), json!({"security_group_id": id}));
        for mut rule in rules.as_ref().and_then(Value::as_array).cloned().unwrap_or_default() {
            merge(&mut rule, group.clone());
            self.import(&Route { plural: RULES.into(), ..Route::default() }, rule);
        }
        let items = self.kinds.entry(plural.clone()).or_default();
        if items.get(&id).is_none_or(|known| known.origin == Origin::Imported) {
            items.insert(id.clone(), Item { fields, parent: route.parent.clone(), origin: Origin::Imported, order: 0 });
        }
        Some(self.listed(plural, self.kinds.get(plural)?.get(&id)?))
    }

    pub(super) fn insert(&mut self, plural: &str, parent: Option<&str>, fields: Value) {
        let (id, order) = (id_of(plural, parent, &fields).unwrap_or_default(), self.next());
        let item = Item { fields, parent: parent.map(String::from), origin: Origin::Created, order };
        self.kinds.entry(plural.into()).or_default().insert(id, item);
    }

    pub fn edit(&mut self, plural: &str, id: &str, fields: Value) {
        if let Some(item) = self.kinds.get_mut(plural).and_then(|items| items.get_mut(id)) {
            merge(&mut item.fields, fields);
            if item.origin == Origin::Imported {
                item.origin = Origin::Edited;
            }
        }
    }

    pub(super) fn remove(&mut self, plural: &str, id: &str) -> Value {
        self.deleted.insert(id.into());
        self.kinds.get_mut(plural).and_then(|items| items.remove(id)).map(|item| item.fields).unwrap_or_default()
    }
}
