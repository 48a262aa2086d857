//! A Kubernetes client whose writes only seem to happen. Reads go to the real cluster, and show what they would leave.

use std::collections::HashMap;
use std::sync::Arc;

use http::{Method, Request, Response, StatusCode};
use kube::client::Body;
use kube::{Client, ResourceExt};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use crate::objects::Stored;

#[derive(Clone, Default)]
pub struct DryRun {
    /// With none, the cluster is empty.
    real: Option<Client>,
    /// What has been read or written, by path. Null is deleted.
    objects: Arc<Mutex<HashMap<String, Value>>>,
}

impl DryRun {
    pub fn new(real: Option<Client>) -> Self {
        Self { real, objects: Arc::default() }
    }

    /// Makes it seem that `object` has been applied.
    pub fn insert<K: Stored + Serialize>(&self, namespace: &str, object: &K) {
        self.objects
            .lock()
            .insert(format!("{}/{}", K::url_path(&(), Some(namespace)), object.name_any()), json!(object));
    }

    pub fn client(&self) -> Client {
        let this = self.clone();
        Client::new(tower::service_fn(move |request| this.clone().answer(request)), "default")
    }

    async fn answer(self, request: Request<Body>) -> kube::Result<Response<Body>> {
        let path = request.uri().path().trim_end_matches("/status").to_owned();
        let known = self.objects.lock().get(&path).cloned();
        if request.method() == Method::GET {
            return match (known, &self.real) {
                (None, Some(real)) => self.read(real, request, path).await,
                (known, _) => Ok(reply(&known.unwrap_or_default())),
            };
        }
        let method = request.method().clone();
        let body: Value = serde_json::from_slice(&request.into_body().collect_bytes().await?).unwrap_or_default();
        let (path, object) = match (method, known) {
            (Method::POST, _) => (format!("{path}/{}", body["metadata"]["name"].as_str().unwrap_or_default()), body),
            (Method::DELETE, _) => {
                self.objects.lock().insert(path, Value::Null);
                return Ok(reply(&json!({"kind": "Status", "status": "Success"})));
            }
            (_, Some(mut object)) => {
                json_patch::merge(&mut object, &body);
                (path, object)
            }
            // Whoever patches what it has not read needs only its own fields back.
            (_, None) => {
                let mut object = json!({"metadata": {}});
                json_patch::merge(&mut object, &body);
                return Ok(reply(&object));
            }
        };
        let response = reply(&object);
        self.objects.lock().insert(path, object);
        Ok(response)
    }

    /// Keeps a whole object, for a later patch to be merged into.
    async fn read(&self, real: &Client, request: Request<Body>, path: String) -> kube::Result<Response<Body>> {
        let (head, body) = real.send(request).await?.into_parts();
        let bytes = body.collect_bytes().await?;
        let object: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if object["metadata"]["name"].is_string() && object["kind"] != "PartialObjectMetadata" {
            self.objects.lock().insert(path, object);
        }
        Ok(Response::from_parts(head, bytes.into()))
    }
}

fn reply(object: &Value) -> Response<Body> {
    let missing =
        json!({"kind": "Status", "status": "Failure", "code": 404, "reason": "NotFound", "message": "not found"});
    let (status, body) = if object.is_null() { (StatusCode::NOT_FOUND, &missing) } else { (StatusCode::OK, object) };
    let mut response = Response::new(body.to_string().into_bytes().into());
    *response.status_mut() = status;
    response
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::ConfigMap;
    use kube::Api;

    use super::*;
    use crate::objects;

    #[tokio::test]
    async fn writes_show_in_later_reads_and_never_reach_the_real_cluster() {
        let map = |name| {
            serde_json::from_value::<ConfigMap>(json!({"metadata": {"name": name}, "data": {"a": "1"}})).unwrap()
        };
        let real = DryRun::default();
        ["edited", "deleted"].iter().for_each(|name| real.insert("n", &map(*name)));
        let [real, dry] =
            [real.client(), DryRun::new(Some(real.client())).client()].map(|it| Api::<ConfigMap>::namespaced(it, "n"));

        objects::create(&dry, &map("created")).await.unwrap();
        objects::update(&dry, &dry.get("edited").await.unwrap().metadata, json!({"data": {"b": "2"}})).await.unwrap();
        objects::delete(&dry, &map("deleted").metadata).await.unwrap();
        for (api, expected) in [(real, [None, Some(1), Some(1)]), (dry, [Some(1), Some(2), None])] {
            for (name, keys) in ["created", "edited", "deleted"].into_iter().zip(expected) {
                assert_eq!(api.get_opt(name).await.unwrap().map(|it| it.data.unwrap().len()), keys, "{name}");
            }
        }
    }
}
