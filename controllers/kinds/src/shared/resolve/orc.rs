//! Images of the OpenStack Resource Controller. They are read, not watched, so its CRD is needed only when one is used.

use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_runtime::objects::is_name;
use capo_runtime::{NotReady, Reconcile, Step};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};

const LOOK_AGAIN: Duration = Duration::from_secs(10);

pub async fn image_id(reconcile: &Reconcile, field: &str, name: &str) -> Step<String> {
    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk("openstack.k-orc.cloud", "v1alpha1", "Image"));
    let api = Api::<DynamicObject>::namespaced_with(reconcile.context.client.clone(), &reconcile.namespace, &kind);
    let missing = || {
        let message = Finding::error(
            field,
            format!("there is no Image {name:?}, or the OpenStack Resource Controller is not installed"),
        );
        NotReady::needs_user(Reason::ReferenceNotFound, message)
    };
    let image = match api.get(Some(name).filter(|name| is_name(name)).ok_or_else(missing)?).await {
        Ok(image) => image,
        Err(kube::Error::Api(status)) if status.code == 404 => return Err(missing()),
        Err(error) => return Err(NotReady::kubernetes(format_args!("read Image {name}"), &error)),
    };
    let status = &image.data["status"];
    let available =
        status["conditions"].as_array().into_iter().flatten().find(|condition| condition["type"] == "Available");
    if let Some(id) = status["id"].as_str().filter(|_| available.is_some_and(|condition| condition["status"] == "True"))
    {
        return Ok(id.into());
    }
    let why = available.and_then(|condition| condition["message"].as_str()).unwrap_or("no reason given");
    Err(NotReady::waiting_for(
        LOOK_AGAIN,
        Reason::WaitingForImage,
        Finding::error(field, format!("Image {name} is not Available: {why}")),
    ))
}
