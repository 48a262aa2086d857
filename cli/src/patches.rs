//! A blueprint's patches of Cluster API's objects, whose schemas only the management cluster has.

use capo_api::blueprint::BlueprintSpec;
use capo_api::finding::Findings;
use capo_render::blueprint::Rendered;
use capo_runtime::generated::{FIELD_MANAGER, Key};
use kube::Client;
use kube::api::{Patch, PatchParams};
use serde_json::json;

use crate::applied;

/// What a dry run of the apply finds misspelt or mistyped. Whatever else it says is for other checks.
pub async fn unknown_fields(client: &Client, namespace: &str, spec: &BlueprintSpec, rendered: &Rendered) -> Findings {
    let mut found = Findings::default();
    let is_patched =
        |kind: &str| !kind.starts_with("OpenStack") && spec.patches.iter().any(|it| json!(it.kind) == kind);
    for object in rendered.objects().filter(|object| is_patched(&Key::of(object).kind)).collect::<Vec<_>>() {
        let (key, params) = (Key::of(object), PatchParams::apply(FIELD_MANAGER).force().dry_run());
        let Ok(api) = applied::api(client, namespace, object) else { continue };
        let Err(kube::Error::Api(status)) = api.patch(&key.name, &params, &Patch::Apply(object)).await else {
            continue;
        };
        if status.code == 403 {
            found.warn(
                "spec.patches",
                format_args!("you may not try an apply of a {}, so its fields are not checked", key.kind),
            );
        } else if let Some((_, cause)) =
            status.message.split_once("): ").filter(|(start, _)| start.contains("typed patch object"))
        {
            found.add("spec.patches", format_args!("the patched {}: {cause}", key.kind));
        }
    }
    found.0.dedup();
    found
}
