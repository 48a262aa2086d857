//! What the tests share.

pub mod cloud;
pub mod kubernetes;
pub mod lab;
pub mod manager;
pub mod proxy;
pub mod region;
pub mod simulator;
pub mod stores;
pub mod tenant;

use std::fmt::Debug;
use std::time::{Duration, Instant};

pub use serde_json::{Value, json};

pub use self::kubernetes::{CLUSTER, MACHINE, OSC, OSM, SECRET, condition};
pub use self::proxy::Fault;
pub use self::tenant::Tenant;

pub const PAUSED: &str = "cluster.x-k8s.io/paused";

const PATIENCE: Duration = Duration::from_secs(600);

/// Polls until `probe` gives `Ok`, and fails with its last `Err` if it never does.
pub async fn until<T, E: Debug>(what: &str, mut probe: impl AsyncFnMut() -> Result<T, E>) -> T {
    let began = Instant::now();
    loop {
        match probe().await {
            Ok(value) => return value,
            Err(last) if began.elapsed() > PATIENCE => panic!("gave up waiting for {what}; last saw {last:#?}"),
            Err(_) => {
                tokio::time::sleep((began.elapsed() / 10).clamp(Duration::from_millis(100), Duration::from_secs(1)))
                    .await
            }
        }
    }
}

/// `Ok` if `holds` accepts the value, for [`until`].
pub fn check<T>(value: T, holds: impl FnOnce(&T) -> bool) -> Result<T, T> {
    if holds(&value) { Ok(value) } else { Err(value) }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One field of each item, sorted.
pub fn column(values: &[Value], key: &str) -> Vec<String> {
    let mut column: Vec<String> = values.iter().map(|value| text(&value[key]).into()).collect();
    column.sort();
    column
}

/// A list of texts, sorted.
pub fn sorted(list: &Value) -> Vec<String> {
    let mut texts: Vec<String> = items(list).iter().map(|item| text(item).into()).collect();
    texts.sort();
    texts
}

/// What a request is counted under: its method, and its path without the service, the ids and the query.
pub fn request_kind(method: &reqwest::Method, path: &str) -> String {
    let words = path.split('?').next().unwrap().split('/').skip(2);
    let words: Vec<&str> = words.map(|word| if word.len() == 36 { "ID" } else { word }).collect();
    format!("{method} {}", words.join("/"))
}

/// Asserts that `value` has these fields, whatever else it has.
#[track_caller]
pub fn assert_has(value: &Value, fields: Value) {
    for (key, expected) in fields.as_object().unwrap() {
        assert_eq!(&value[key], expected, "{key} of {value:#}");
    }
}

/// `base` with the top-level fields of `fields` in place of its own.
pub fn with(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    base
}
