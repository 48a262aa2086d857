//! Leaves a pool with the machines that it has: while its roll has to wait, and from an adoption until its first change.

use std::collections::BTreeMap;

use capo_api::annotation::ADOPTED;
use capo_api::digest;
use capo_render::blueprint::{Pool, Rendered};
use capo_runtime::Step;
use capo_runtime::generated::Key;
use serde_json::{Value, json};

use super::scope::BlueprintScope;

/// What Cluster API replaces machines for, in a KubeadmControlPlane and in a MachineDeployment.
const ROLLING: [(&str, &str); 8] = [
    ("/spec/rollout", "after"),
    ("/spec", "version"),
    ("/spec", "kubeadmConfigSpec"),
    ("/spec/machineTemplate/spec", "infrastructureRef"),
    ("/spec/template/spec", "version"),
    ("/spec/template/spec", "bootstrap"),
    ("/spec/template/spec", "infrastructureRef"),
    ("/spec/template/spec", "failureDomain"),
];

/// A digest of what the pool's machines are made from. They are replaced when it changes.
pub fn machines_digest(pool: &Pool) -> String {
    let fields = |owner: &Value| ROLLING.map(|(parent, field)| owner.pointer(&format!("{parent}/{field}")).cloned());
    digest::of(&json!(Vec::from_iter(pool.owners.iter().map(fields))))
}

/// The pool's owners with the machines that they have now, if those are not the wanted ones.
pub async fn owners(scope: &BlueprintScope<'_>, pool: &Pool) -> Step<Option<Vec<Value>>> {
    let mut owners = pool.owners.clone();
    for owner in &mut owners {
        if !scope.generated.is_changed(owner) {
            continue;
        }
        let Some(running) = scope.generated.get(&Key::of(owner)).await? else { continue };
        for (parent, field) in ROLLING {
            let Some(Value::Object(fields)) = owner.pointer_mut(parent) else { continue };
            match running.data.pointer(&format!("{parent}/{field}")) {
                Some(value) => fields.insert(field.into(), value.clone()),
                None => fields.remove(field),
            };
        }
        // Cluster API's schema refuses an empty one.
        owner["spec"]
            .as_object_mut()
            .into_iter()
            .for_each(|spec| spec.retain(|key, it| key != "rollout" || *it != json!({})));
    }
    Ok(Some(owners).filter(|owners| *owners != pool.owners))
}

pub fn keep(pool: &mut Pool, owners: Vec<Value>) {
    let text = json!(owners).to_string();
    pool.templates.retain(|template| text.contains(&template["metadata"]["name"].to_string()));
    pool.owners = owners;
}

fn adopted(scope: &BlueprintScope<'_>) -> BTreeMap<String, String> {
    scope.annotation(ADOPTED).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

pub async fn keep_adopted(scope: &BlueprintScope<'_>, rendered: &mut Rendered) -> Step {
    let adopted = adopted(scope);
    for pool in
        rendered.pools.iter_mut().filter(|pool| adopted.get(&pool.name).is_some_and(|it| *it == machines_digest(pool)))
    {
        if let Some(owners) = owners(scope, pool).await? {
            keep(pool, owners);
        }
    }
    Ok(())
}

/// Call before `pools` are applied. Once one has templates of ours, to undo the edit has to roll it again.
pub async fn end_adoption(scope: &BlueprintScope<'_>, pools: &[&Pool]) -> Step {
    let (before, mut left) = (adopted(scope), adopted(scope));
    left.retain(|name, _| pools.iter().all(|pool| pool.name != *name || pool.templates.is_empty()));
    if left == before {
        return Ok(());
    }
    scope.reconcile.set_annotation(ADOPTED, Some(json!(left).to_string()).filter(|_| !left.is_empty()).as_deref()).await
}
