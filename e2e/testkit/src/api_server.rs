//! A stand-in for the Kubernetes API server: versions, finalizers, the status subresource, patches and watches.
//!
//! It has no schemas, defaults, webhooks or RBAC, and serves each kind in whatever version it was given.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::body::Body;
use base64::prelude::*;
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};
use http::Response;
use http::request::Parts;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::json::{items, text, with};

/// A kind in the plural, a namespace and a name. Either of the last two may be empty.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Key(pub String, pub String, pub String);

impl Key {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        let kind = kind.to_lowercase();
        let plural = match kind.strip_suffix('y') {
            Some(stem) => format!("{stem}ies"),
            None => format!("{kind}{}", if kind.ends_with('s') { "es" } else { "s" }),
        };
        Self(plural, namespace.into(), name.into())
    }

    pub fn of(object: &Value) -> Self {
        Self::new(text(&object["kind"]), text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"]))
    }

    /// Also whether the path is that of the status.
    pub fn parse(path: &str) -> (Self, bool) {
        let words: Vec<&str> = path.split('/').skip(if path.starts_with("/apis/") { 4 } else { 3 }).collect();
        let (namespace, rest) = match words[..] {
            ["namespaces", namespace, _, ..] => (namespace, &words[2..]),
            _ => ("", &words[..]),
        };
        (Self(rest[0].into(), namespace.into(), rest.get(1).copied().unwrap_or_default().into()), rest.len() > 2)
    }

    fn covers(&self, object: &Self) -> bool {
        self.0 == object.0 && (self.1.is_empty() || self.1 == object.1)
    }
}

#[derive(Clone, Default)]
pub struct ApiServer {
    pub objects: BTreeMap<Key, Arc<Value>>,
    /// What the last server-side apply of each object said.
    applied: BTreeMap<Key, Arc<Value>>,
    pub version: u64,
    pub now: Timestamp,
    history: Vec<(u64, Key, &'static str, Arc<Value>)>,
    watches: Vec<(Key, UnboundedSender<String>)>,
}

fn failure(code: u16, reason: &str) -> (u16, Value) {
    (code, json!({"kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": reason}))
}

fn event(kind: &str, object: &Value) -> String {
    format!("{{\"type\":\"{kind}\",\"object\":{object}}}\n")
}

/// Takes out of `object` what `before` applied and `now` does not.
fn withdraw(object: &mut Value, before: &Value, now: &Value) {
    for (key, was) in before.as_object().into_iter().flatten().filter(|(key, _)| *key != "uid") {
        match (object.get_mut(key), now.get(key)) {
            (Some(field), Some(is)) => withdraw(field, was, is),
            (Some(_), None) => _ = object.as_object_mut().unwrap().remove(key),
            (None, _) => {}
        }
    }
}

impl ApiServer {
    /// The same objects, with nobody watching.
    pub fn unwatched(&self) -> Self {
        Self {
            objects: self.objects.clone(),
            applied: self.applied.clone(),
            version: self.version,
            now: self.now,
            ..Self::default()
        }
    }

    pub fn all(&self, kind: &str) -> Vec<Arc<Value>> {
        let first = Key::new(kind, "", "");
        self.objects.range(&first..).take_while(|(key, _)| key.0 == first.0).map(|(_, it)| it.clone()).collect()
    }

    /// Stores the whole object. One that is being deleted goes with its last finalizer.
    pub fn put(&mut self, key: &Key, mut object: Value) -> Value {
        let before = self.objects.get(key).cloned();
        for (name, value) in
            object.as_object_mut().unwrap().remove("stringData").iter().flat_map(|it| it.as_object().unwrap())
        {
            object["data"][name] = BASE64_STANDARD.encode(text(value)).into();
        }
        let old = before.as_deref().unwrap_or(&Value::Null);
        let began_deleting = old["metadata"]["deletionTimestamp"] != object["metadata"]["deletionTimestamp"];
        let step = u64::from(before.is_none() || old["spec"] != object["spec"] || began_deleting);
        let meta = &mut object["metadata"];
        meta["generation"] = (old["metadata"]["generation"].as_u64().unwrap_or(0) + step).into();
        for (name, new) in [
            ("uid", format!("uid-{}", self.version)),
            ("creationTimestamp", format!("{:.0}", self.now)),
            ("resourceVersion", String::new()),
        ] {
            meta[name] = old["metadata"].get(name).cloned().unwrap_or(new.into());
        }
        if *old == object {
            return object;
        }
        self.version += 1;
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        let is_gone =
            object["metadata"]["deletionTimestamp"].is_string() && items(&object["metadata"]["finalizers"]).is_empty();
        let (stored, kind) = (
            Arc::new(object.clone()),
            if is_gone {
                "DELETED"
            } else if before.is_some() {
                "MODIFIED"
            } else {
                "ADDED"
            },
        );
        if is_gone {
            self.objects.remove(key);
            self.applied.remove(key);
        } else {
            self.objects.insert(key.clone(), stored.clone());
        }
        self.watches
            .retain(|(watched, sender)| !watched.covers(key) || sender.unbounded_send(event(kind, &object)).is_ok());
        self.history.push((self.version, key.clone(), kind, stored));
        object
    }

    /// Merges `patch` into the object, if there is one.
    pub fn patch(&mut self, key: &Key, patch: Value) {
        if let Some(object) = self.objects.get(key).filter(|object| !has(object, &patch)) {
            self.put(key, with(Value::clone(object), patch));
        }
    }

    pub fn delete(&mut self, key: &Key) {
        if self.objects.get(key).is_some_and(|it| it["metadata"]["deletionTimestamp"].is_null()) {
            self.patch(key, json!({"metadata": {"deletionTimestamp": format!("{:.0}", self.now)}}));
        }
    }

    pub fn answer(&mut self, request: &Parts, body: &[u8]) -> Response<Body> {
        let (key, is_status) = Key::parse(request.uri.path());
        let query: BTreeMap<_, _> =
            request.uri.query().unwrap_or_default().split('&').filter_map(|it| it.split_once('=')).collect();
        if query.contains_key("watch") {
            let (sender, events) = unbounded();
            let since = query["resourceVersion"].parse().unwrap();
            let missed = self.history.iter().filter(|(version, other, ..)| *version > since && key.covers(other));
            missed.for_each(|(.., kind, object)| _ = sender.unbounded_send(event(kind, object)));
            self.watches.push((key, sender));
            return Response::new(Body::from_stream(events.map(Ok::<_, std::convert::Infallible>)));
        }
        let content = request.headers.get("content-type").and_then(|it| it.to_str().ok()).unwrap_or_default();
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let (code, reply) = match (request.method.as_str(), self.objects.get(&key).cloned()) {
            ("GET", None) if key.2.is_empty() => {
                let all: Vec<&Value> =
                    self.objects.iter().filter(|(other, _)| key.covers(other)).map(|(_, it)| &**it).collect();
                (
                    200,
                    json!({"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": self.version.to_string()}, "items": all}),
                )
            }
            ("GET", Some(object)) => (200, Value::clone(&object)),
            ("POST", _) => self.create(Key(key.0, key.1, text(&body["metadata"]["name"]).into()), body),
            ("DELETE", Some(object))
                if body["preconditions"]["uid"].as_str().is_some_and(|uid| object["metadata"]["uid"] != uid) =>
            {
                failure(409, "Conflict")
            }
            ("DELETE", Some(object)) => {
                self.delete(&key);
                (200, Value::clone(&object))
            }
            ("PATCH", before) => self.update(key, is_status, content, before.as_deref(), body),
            _ => failure(404, "NotFound"),
        };
        Response::builder().status(code).body(reply.to_string().into()).unwrap()
    }

    fn create(&mut self, key: Key, object: Value) -> (u16, Value) {
        if self.objects.contains_key(&key) {
            return failure(409, "AlreadyExists");
        }
        let namespace = Some(&key.1).filter(|it| !it.is_empty());
        (201, self.put(&key, with(object, json!({"metadata": {"namespace": namespace}, "status": null}))))
    }

    fn update(
        &mut self,
        key: Key,
        is_status: bool,
        content: &str,
        before: Option<&Value>,
        patch: Value,
    ) -> (u16, Value) {
        let is_apply = content.contains("apply-patch");
        let Some(before) = before else {
            return match (is_apply, patch["metadata"]["uid"].is_null()) {
                (true, true) => {
                    self.applied.insert(key.clone(), Arc::new(patch.clone()));
                    self.create(key, patch)
                }
                (true, false) => failure(409, "Conflict"),
                (false, _) => failure(404, "NotFound"),
            };
        };
        let mut object = before.clone();
        if let Some(last) = self.applied.get(&key).filter(|_| is_apply) {
            withdraw(&mut object, last, &patch);
        }
        match serde_json::from_value::<json_patch::Patch>(patch.clone()) {
            Ok(operations) => json_patch::patch(&mut object, &operations).unwrap(),
            Err(_) => json_patch::merge(&mut object, &patch),
        }
        if ["resourceVersion", "uid"]
            .iter()
            .any(|name| object["metadata"].get(name).is_some_and(|it| *it != before["metadata"][name]))
        {
            return failure(409, "Conflict");
        }
        if is_apply {
            self.applied.insert(key.clone(), Arc::new(patch));
        }
        let (mut kept, status) = if is_status {
            (before.clone(), object.get("status").cloned())
        } else {
            (object, before.get("status").cloned())
        };
        kept.as_object_mut().unwrap().remove("status");
        kept.as_object_mut().unwrap().extend(status.map(|status| ("status".into(), status)));
        (200, self.put(&key, kept))
    }
}

/// Whether merging `patch` would change nothing.
fn has(object: &Value, patch: &Value) -> bool {
    patch
        .as_object()
        .map_or(object == patch, |fields| object.is_object() && fields.iter().all(|(key, it)| has(&object[key], it)))
}
