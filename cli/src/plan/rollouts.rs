//! Which pools would be created, scaled, rolled, upgraded or removed.

use std::collections::BTreeMap;

use anyhow::Result;
use capo_api::capi::{self, Machine};
use capo_api::kind::namespace_of;
use capo_render::blueprint::Rendered;
use capo_runtime::Context;
use capo_runtime::generated::{Key, covers};
use kube::ResourceExt;
use serde::Serialize;
use serde_json::{Value, json};

use crate::applied::{differences, last_applied, live};

#[derive(Debug, Serialize)]
pub struct Rollout {
    pub kind: String,
    pub name: String,
    /// Each starts with `create`, `scale`, `upgrade`, `roll`, `update`, `pause`, `resume` or `remove`.
    pub changes: Vec<String>,
    /// Those that a roll or an upgrade replaces, or a removal deletes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<String>,
}

/// What Cluster API replaces machines for, but for the version: a name for it, and where it is in any API version.
const ROLLING: [(&str, &[&str]); 4] = [
    (
        "machine template",
        &[
            "/spec/template/spec/infrastructureRef/name",
            "/spec/machineTemplate/spec/infrastructureRef/name",
            "/spec/machineTemplate/infrastructureRef/name",
        ],
    ),
    ("bootstrap template", &["/spec/template/spec/bootstrap/configRef/name"]),
    ("zone", &["/spec/template/spec/failureDomain"]),
    ("rollout time", &["/spec/rollout/after", "/spec/rolloutAfter"]),
];
const VERSION: [&str; 2] = ["/spec/version", "/spec/template/spec/version"];

fn text<'a>(object: &'a Value, paths: &[&str]) -> &'a str {
    paths.iter().find_map(|path| object.pointer(path)?.as_str()).unwrap_or("none")
}

/// `last` is what was applied before, if that is known. It shows a field that has been cleared.
fn compare(wanted: &Value, live: Option<&Value>, last: Option<&Value>) -> Option<Rollout> {
    let (key, replicas, version) = (Key::of(wanted), wanted["spec"]["replicas"].as_u64(), text(wanted, &VERSION));
    let mut changes = Vec::new();
    if let Some(live) = live {
        let (count, running) = (live["spec"]["replicas"].as_u64().unwrap_or(0), text(live, &VERSION));
        changes
            .extend(replicas.filter(|wanted| *wanted != count).map(|wanted| format!("scale from {count} to {wanted}")));
        changes.extend((running != version).then(|| format!("upgrade from {running} to {version}")));
        let differing = ROLLING.iter().filter(|(_, paths)| text(live, paths) != text(wanted, paths));
        changes.extend(
            differing
                .map(|(what, paths)| format!("roll: {what} {} becomes {}", text(live, paths), text(wanted, paths))),
        );
        let config = |object: &'_ Value| object["spec"].get("kubeadmConfigSpec").cloned().unwrap_or(json!({}));
        let is_same = covers(&config(live), &config(wanted)) && last.is_none_or(|last| config(last) == config(wanted));
        changes.extend((!is_same).then(|| "roll: its kubeadm settings change".into()));
    } else {
        changes.push(format!(
            "create at {version}{}",
            replicas.map(|count| format!(", with replicas: {count}")).unwrap_or_default()
        ));
    }
    (!changes.is_empty()).then_some(Rollout { machines: Vec::new(), kind: key.kind, name: key.name, changes })
}

pub async fn of_manifest(context: &Context, namespace: &str, wanted: &Value) -> Result<Option<Rollout>> {
    let live = live(context, namespace, wanted).await?;
    let last = live.as_ref().and_then(last_applied);
    Ok(compare(wanted, live.as_ref(), last.as_ref()).map(|it| it.with_machines(context, namespace)))
}

impl Rollout {
    fn with_machines(self, context: &Context, namespace: &str) -> Self {
        let replaces =
            self.changes.iter().any(|it| ["roll", "upgrade", "remove"].iter().any(|verb| it.starts_with(verb)));
        let label = if self.kind == "MachineDeployment" {
            capi::DEPLOYMENT_LABEL
        } else {
            "cluster.x-k8s.io/control-plane-name"
        };
        let is_its =
            |it: &Machine| namespace_of(it) == namespace && capi::label(&it.metadata, label) == Some(&self.name);
        let mut machines =
            Vec::from_iter(context.stores.filter(|it| replaces && is_its(it)).iter().map(|it| it.name_any()));
        machines.sort();
        Self { machines, ..self }
    }

    /// In place of the names of generated templates, which tell a blueprint's user nothing.
    fn blame(mut self, fields: Option<&Vec<String>>) -> Self {
        if self.changes.iter().any(|it| it.starts_with("roll")) {
            self.changes.retain(|it| !it.starts_with("roll"));
            self.changes.push(match fields {
                Some(fields) => format!("roll, because of {}", fields.join(", ")),
                None => "roll, because of an earlier edit or of the channel".into(),
            });
        }
        self
    }
}

/// `before` is the rendering of the stored blueprint, and `causes` has the fields that make each pool roll.
pub async fn of_blueprint(
    context: &Context,
    namespace: &str,
    rendered: &Rendered,
    before: Option<&Rendered>,
    causes: &BTreeMap<String, Vec<String>>,
) -> Result<Vec<Rollout>> {
    let owners =
        |rendered: &'_ Rendered| rendered.pools.iter().flat_map(|pool| pool.owners.clone()).collect::<Vec<Value>>();
    let (wanted, mut earlier, mut all) = (owners(rendered), before.map(owners).unwrap_or_default(), Vec::new());
    for owner in &wanted {
        let last = earlier.iter().position(|it| Key::of(it) == Key::of(owner)).map(|place| earlier.remove(place));
        let fields =
            rendered.pools.iter().find(|pool| pool.owners.contains(owner)).and_then(|pool| causes.get(&pool.name));
        all.extend(
            compare(owner, live(context, namespace, owner).await?.as_ref(), last.as_ref()).map(|it| it.blame(fields)),
        );
    }
    all.extend(earlier.iter().map(Key::of).map(|key| Rollout {
        machines: Vec::new(),
        kind: key.kind,
        name: key.name,
        changes: vec!["remove, with its machines".into()],
    }));
    Ok(all.into_iter().map(|it| it.with_machines(context, namespace)).collect())
}

/// The edits of generated objects that `pools` does not tell of. A template is never edited, but replaced.
pub fn edits(rendered: &Rendered, before: &Rendered, pools: &[Rollout]) -> Vec<Rollout> {
    let is_told = |key: &Key| {
        key.kind.ends_with("Template") && !key.kind.contains("Remediation")
            || pools.iter().any(|it| it.kind == key.kind && it.name == key.name)
    };
    let find = |all: &Rendered, key: &Key| all.objects().find(|it| Key::of(it) == *key).cloned();
    let added = rendered.objects().map(Key::of).filter(|key| find(before, key).is_none());
    let edit = |key: Key| {
        let changes = match (find(before, &key), find(rendered, &key)) {
            (Some(old), Some(new)) => differences(&old, &new).iter().map(|path| format!("update {path}")).collect(),
            (None, _) => vec!["create".into()],
            (_, None) => vec!["remove".into()],
        };
        (!changes.is_empty()).then_some(Rollout { machines: Vec::new(), kind: key.kind, name: key.name, changes })
    };
    before.objects().map(Key::of).chain(added).filter(|key| !is_told(key)).filter_map(edit).collect()
}

/// Whether the manifest pauses or resumes its object.
pub async fn pause(context: &Context, namespace: &str, wanted: &Value) -> Result<Option<Rollout>> {
    let Some(live) = live(context, namespace, wanted).await? else { return Ok(None) };
    let (last, key) = (last_applied(&live).unwrap_or_default(), Key::of(wanted));
    let paths = ["/spec/paused", "/metadata/annotations/cluster.x-k8s.io~1paused"];
    let is_on = |value: Option<&Value>| value.is_some_and(|it| *it != false);
    let was = paths.iter().any(|path| is_on(live.pointer(path)));
    let is = paths
        .iter()
        .any(|path| is_on(wanted.pointer(path).or(live.pointer(path).filter(|_| last.pointer(path).is_none()))));
    Ok((was != is).then(|| Rollout {
        machines: Vec::new(),
        kind: key.kind,
        name: key.name,
        changes: vec![if is { "pause" } else { "resume" }.into()],
    }))
}
