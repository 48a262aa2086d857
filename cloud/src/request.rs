//! Requests as plain data.

use std::fmt;

use reqwest::Method;
use serde_json::{Value, json};

use crate::catalog::Service;

/// A kind of resource in one service.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Collection {
    pub service: Service,
    /// The path below the service's root.
    pub path: &'static str,
    /// The key around one resource in a body.
    pub singular: &'static str,
    /// The key around a list.
    pub plural: &'static str,
}

/// One call. Its path is a list of segments, so that no id or name can add to it.
#[derive(Clone, PartialEq)]
pub struct Request {
    pub service: Service,
    pub method: Method,
    /// Empty for the service's version document.
    pub path: Vec<String>,
    pub query: Vec<(String, String)>,
    pub body: Option<Value>,
    /// Nova's or Cinder's microversion, as the number after the dot.
    pub microversion: Option<u16>,
    /// The `request` label of the metrics: resource and verb.
    pub label: (&'static str, &'static str),
}

/// A filtered list.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Query {
    pub collection: Collection,
    path: Vec<String>,
    filters: Vec<(String, String)>,
    microversion: Option<u16>,
}

impl Collection {
    pub const fn new(service: Service, path: &'static str, singular: &'static str, plural: &'static str) -> Self {
        Self { service, path, singular, plural }
    }

    /// A call to the collection's path followed by `below`.
    pub fn call(self, method: Method, below: &[&str], verb: &'static str) -> Request {
        Request {
            service: self.service,
            method,
            path: self.segments(below),
            query: Vec::new(),
            body: None,
            microversion: None,
            label: (self.singular, verb),
        }
    }

    pub fn list(self) -> Query {
        self.list_below(&[])
    }

    pub fn list_below(self, below: &[&str]) -> Query {
        Query { collection: self, path: self.segments(below), filters: Vec::new(), microversion: None }
    }

    pub fn get(self, id: &str) -> Request {
        self.call(Method::GET, &[id], "get")
    }

    pub fn create(self, fields: Value) -> Request {
        self.call(Method::POST, &[], "create").with_body(json!({self.singular: fields}))
    }

    /// The one resource in a body. Designate has no key around it.
    pub fn fields(self, body: &mut Value) -> &mut Value {
        if self.service == Service::Dns || !body.is_object() { body } else { &mut body[self.singular] }
    }

    pub fn update(self, id: &str, fields: Value) -> Request {
        self.call(Method::PUT, &[id], "update").with_body(json!({self.singular: fields}))
    }

    pub fn delete(self, id: &str) -> Request {
        self.call(Method::DELETE, &[id], "delete")
    }

    fn segments(self, below: &[&str]) -> Vec<String> {
        self.path.split_terminator('/').chain(below.iter().copied()).map(String::from).collect()
    }
}

impl Request {
    /// Null fields are left out, so that an unset option is not sent.
    pub fn with_body(mut self, mut body: Value) -> Self {
        drop_nulls(&mut body);
        self.body = Some(body);
        self
    }

    pub fn with_query(mut self, key: &str, value: &str) -> Self {
        self.query.push((key.into(), value.into()));
        self
    }

    /// What the cloud must not be quoted on if it echoes it.
    pub(crate) fn secret(&self) -> Option<&str> {
        let body = self.body.as_ref()?;
        ["/server/user_data", "/user/password"].into_iter().find_map(|path| body.pointer(path))?.as_str()
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

// The body can hold bootstrap data, so it is never shown.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} /{}", self.service.official_type(), self.method, self.path.join("/"))
    }
}

impl Query {
    pub fn filter(mut self, key: &str, value: impl ToString) -> Self {
        self.filters.push((key.into(), value.to_string()));
        self
    }

    pub fn filter_if(self, key: &str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.filter(key, value),
            None => self,
        }
    }

    pub fn microversion(self, microversion: Option<u16>) -> Self {
        Self { microversion, ..self }
    }

    pub fn filters(&self) -> &[(String, String)] {
        &self.filters
    }

    pub(crate) fn request(&self) -> Request {
        let request = self.collection.call(Method::GET, &[], "list");
        Request { path: self.path.clone(), query: self.filters.clone(), microversion: self.microversion, ..request }
    }
}
