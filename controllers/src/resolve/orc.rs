//! Images of the OpenStack Resource Controller. They are read, not watched, so its CRD is needed only when one is used.

use std::time::Duration;

use capo_api::condition::Reason;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};

use crate::objects::is_name;
use crate::reconcile::{Halt, Pass, Step};

const LOOK_AGAIN: Duration = Duration::from_secs(10);

pub async fn image_id(pass: &Pass, field: &str, name: &str) -> Step<String> {
    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk("openstack.k-orc.cloud", "v1alpha1", "Image"));
    let api = Api::<DynamicObject>::namespaced_with(pass.context.client.clone(), &pass.namespace, &kind);
    let missing = || {
        let message =
            format!("{field}: there is no Image {name:?}, or the OpenStack Resource Controller is not installed");
        Halt::needs_user(Reason::ReferenceNotFound, message)
    };
    let image = match api.get(Some(name).filter(|name| is_name(name)).ok_or_else(missing)?).await {
        Ok(image) => image,
        Err(kube::Error::Api(status)) if status.code == 404 => return Err(missing()),
        Err(error) => return Err(Halt::kubernetes(format_args!("read Image {name}"), &error)),
    };
    let status = &image.data["status"];
    let available =
        status["conditions"].as_array().into_iter().flatten().find(|condition| condition["type"] == "Available");
    if let Some(id) = status["id"].as_str().filter(|_| available.is_some_and(|condition| condition["status"] == "True"))
    {
        return Ok(id.into());
    }
    let why = available.and_then(|condition| condition["message"].as_str()).unwrap_or("no reason given");
    Err(Halt::waiting_for(
        LOOK_AGAIN,
        Reason::WaitingForImage,
        format!("{field}: Image {name} is not Available: {why}"),
    ))
}
