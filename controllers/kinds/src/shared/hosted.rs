//! Programs that run in the management cluster on a workload's behalf.

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_runtime::generated::{Generated, Key};
use capo_runtime::{NotReady, Step};
use serde_json::Value;

/// Whoever may edit a cluster need not be allowed to run programs here. `field` says where an image was asked for.
pub async fn require_allowed_image(
    generated: &Generated<'_>,
    objects: &[Value],
    default: &str,
    field: impl FnOnce(&str) -> String,
) -> Step {
    let image_of =
        |object: &Value| object.pointer("/spec/template/spec/containers/0/image")?.as_str().map(String::from);
    let Some((key, image)) = objects.iter().find_map(|it| Some((Key::of(it), image_of(it)?))) else { return Ok(()) };
    let admits = |entry: &String| entry.strip_suffix('*').map_or(*entry == image, |start| image.starts_with(start));
    if image == default || generated.reconcile.context.allowed_images.iter().any(admits) {
        return Ok(());
    }
    let running = generated.get(&key).await?.filter(|it| generated.is_ours(&it.metadata));
    if running.is_some_and(|it| image_of(&it.data).as_ref() == Some(&image)) {
        return Ok(());
    }
    let problem =
        format!("{image} would run in the management cluster, and is not among the manager's --allowed-hosted-images");
    Err(NotReady::needs_user(Reason::InvalidSpec, Finding::error(field(&image), problem)))
}
