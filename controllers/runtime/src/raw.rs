//! An object of any kind, as it is fetched. Fetching each kind as its own type would add megabytes of code.

use std::borrow::Cow;

use kube::api::{ApiResource, ObjectMeta};
use kube::core::DynamicResourceScope;
use kube::{Api, Client, Resource};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::not_ready::{NotReady, Step};
use crate::objects::Stored;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Raw {
    #[serde(deserialize_with = "without_bulk")]
    pub metadata: ObjectMeta,
    #[serde(default)]
    spec: Value,
    #[serde(default)]
    pub status: Value,
}

/// What is left out is most of an object, and nothing reads it.
fn without_bulk<'de, D: Deserializer<'de>>(input: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    struct Parts {
        #[serde(default, rename = "managedFields")]
        _skipped: IgnoredAny,
        #[serde(flatten)]
        rest: ObjectMeta,
    }
    let mut meta = Parts::deserialize(input)?.rest;
    meta.annotations.iter_mut().for_each(|all| _ = all.remove("kubectl.kubernetes.io/last-applied-configuration"));
    Ok(meta)
}

impl Raw {
    /// For the objects of kind `K` in one namespace, or in all.
    pub fn api<K: Stored>(client: &Client, namespace: Option<&str>) -> Api<Self> {
        Self::api_for(client, &ApiResource::erase::<K>(&()), namespace)
    }

    fn api_for(client: &Client, kind: &ApiResource, namespace: Option<&str>) -> Api<Self> {
        let client = client.clone();
        match namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, kind),
            None => Api::all_with(client, kind),
        }
    }

    /// Every object of a kind, in one namespace or in all. A kind that is not installed has none.
    pub async fn list(client: &Client, kind: &ApiResource, namespace: Option<&str>) -> Step<Vec<Self>> {
        match Self::api_for(client, kind, namespace).list(&Default::default()).await {
            Ok(all) => Ok(all.items),
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(Vec::new()),
            Err(error) => {
                Err(NotReady::kubernetes(format_args!("list {} in the management cluster", kind.plural), &error))
            }
        }
    }

    pub fn read<K: Stored>(self) -> Result<K, String> {
        let Self { metadata, spec, status } = self;
        let body = Value::from_iter([("metadata", json!({})), ("spec", spec), ("status", status)]);
        let mut object = K::deserialize(&body).map_err(|error| {
            let place = [&metadata.namespace, &metadata.name].map(Option::as_deref).into_iter().flatten();
            format!("cannot read the {} {}: {error}", K::kind(&()), place.collect::<Vec<_>>().join("/"))
        })?;
        *object.meta_mut() = metadata;
        Ok(object)
    }
}

impl Resource for Raw {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(of: &ApiResource) -> Cow<'_, str> {
        Cow::from(&of.kind)
    }

    fn group(of: &ApiResource) -> Cow<'_, str> {
        Cow::from(&of.group)
    }

    fn version(of: &ApiResource) -> Cow<'_, str> {
        Cow::from(&of.version)
    }

    fn plural(of: &ApiResource) -> Cow<'_, str> {
        Cow::from(&of.plural)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

#[cfg(test)]
mod tests {
    use capo_api::capi::Machine;

    use super::*;

    fn read(object: &Value) -> Result<Machine, String> {
        serde_json::from_str::<Raw>(&object.to_string()).unwrap().read()
    }

    #[test]
    fn only_the_bulk_is_left_out() {
        let mut object = json!({
            "metadata": {"name": "m", "generation": 2, "deletionTimestamp": "2026-01-01T00:00:00Z", "annotations": {"a": "b"}},
            "spec": {"clusterName": "c"},
            "status": {"nodeRef": {"name": "n"}},
        });
        let expected = Machine::deserialize(object.clone()).unwrap();
        object["metadata"]["managedFields"] = json!([{"manager": "kubectl"}]);
        object["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] = "{}".into();
        assert_eq!(json!(read(&object).unwrap()), json!(expected));
    }

    #[test]
    fn an_object_that_does_not_fit_is_named() {
        let error =
            read(&json!({"metadata": {"namespace": "a", "name": "m"}, "spec": {"clusterName": 1}})).unwrap_err();
        assert!(error.starts_with("cannot read the Machine a/m: invalid type"), "{error}");
    }
}
