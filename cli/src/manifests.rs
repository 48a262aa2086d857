//! Reads manifests as people save them, and brings ours into the version that the code takes.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::*;
use capo_api::convert::{self, Kind};
use capo_api::finding::Findings;
use capo_api::{GROUP, crd, validate};
use capo_runtime::secrets::Data;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, UserMessageFormatter};

use crate::applied::differences;

const SIZE_LIMIT: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Manifest {
    pub object: Value,
    /// Where one of ours does not fit its schema. Nothing more can be done with it then.
    pub misfits: Findings,
}

#[derive(clap::Args)]
pub struct Files {
    /// A file of YAML or JSON manifests, or `-` for standard input; at most 4 MiB
    #[arg(short, long = "filename", required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl Files {
    pub fn read(&self) -> Result<Vec<Manifest>> {
        let mut all = Vec::new();
        for path in &self.files {
            let read = |input| capo_cloud::text::read_at_most::<Box<dyn std::io::Read>>(input, SIZE_LIMIT);
            let bytes = if path.as_os_str() == "-" {
                read(Box::new(std::io::stdin()))
            } else {
                std::fs::File::open(path).and_then(|file| read(Box::new(file)))
            };
            all.extend(
                bytes
                    .map_err(Into::into)
                    .and_then(|bytes| parse(&bytes))
                    .with_context(|| format!("cannot read {}", path.display()))?,
            );
        }
        Ok(all)
    }
}

/// As with kubectl, what begins with a brace is JSON objects one after another, if it can be read so.
fn documents(text: &str, duplicate_keys: DuplicateKeyPolicy) -> Result<Vec<Value>> {
    if text.trim_start().starts_with('{')
        && let Ok(all) = serde_json::Deserializer::from_str(text).into_iter().collect()
    {
        return Ok(all);
    }
    // What a file of the largest size can hold. Aliases and depth have limits of their own.
    let budget = serde_saphyr::budget! {
    max_documents: SIZE_LIMIT, max_nodes: SIZE_LIMIT, max_events: 2 * SIZE_LIMIT, enforce_alias_anchor_ratio: false,
    };
    // A snippet could show a Secret.
    let options = serde_saphyr::options! { with_snippet: false, legacy_octal_numbers: true, duplicate_keys: duplicate_keys, budget: budget };
    let documents = serde_saphyr::from_str_multiple_with_options(text, options);
    documents.map_err(|error| anyhow!("it is not usable YAML: {}", error.render_with_formatter(&UserMessageFormatter)))
}

/// Each object, with the number of its document.
fn objects(documents: Vec<Value>) -> impl Iterator<Item = (usize, Value)> {
    documents.into_iter().filter(|document| !document.is_null()).zip(1..).flat_map(|(mut document, number)| {
        let is_list =
            document["kind"].as_str().is_some_and(|kind| kind.ends_with("List")) && document.get("items").is_some();
        let items =
            if is_list { serde_json::from_value(document["items"].take()).unwrap_or_default() } else { vec![document] };
        items.into_iter().map(move |object| (number, object))
    })
}

/// The objects of a YAML or JSON stream. Nesting is limited to 64 levels.
pub fn parse(bytes: &[u8]) -> Result<Vec<Manifest>> {
    if bytes.len() > SIZE_LIMIT {
        bail!("it is over the limit of {} MiB", SIZE_LIMIT >> 20);
    }
    let text = capo_cloud::text::decode(bytes).context("it is not UTF-8 or UTF-16 text")?;
    let (last, first) =
        (documents(&text, DuplicateKeyPolicy::LastWins)?, documents(&text, DuplicateKeyPolicy::FirstWins)?);
    let mut manifests = Vec::new();
    for ((number, object), (_, other)) in objects(last).zip(objects(first)) {
        let is_ours = object["apiVersion"].as_str().is_some_and(|text| text.starts_with(GROUP));
        let needs_name = is_ours || !object["metadata"]["generateName"].is_string();
        let needed = ["/apiVersion", "/kind"].into_iter().chain(needs_name.then_some("/metadata/name"));
        if let Some(path) = needed.into_iter().find(|path| object.pointer(path).is_none_or(|it| !it.is_string())) {
            bail!("document {number} has no text at {}", path[1..].replace('/', "."));
        }
        // kubectl would take the last, and drop the first in silence.
        if let Some(path) = differences(&object, &other).first().filter(|_| is_ours) {
            bail!("document {number} repeats a key, and so gives {path} two values");
        }
        manifests.push(Manifest::new(object));
    }
    if manifests.is_empty() {
        bail!("it holds no object");
    }
    Ok(manifests)
}

/// The API server drops them too. In a patch they mean something.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields
                .iter_mut()
                .filter(|(key, _)| !["merge", "json"].contains(&key.as_str()))
                .for_each(|(_, field)| drop_nulls(field));
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

pub fn without_nulls(mut value: Value) -> Value {
    drop_nulls(&mut value);
    value
}

impl Manifest {
    pub fn new(mut object: Value) -> Self {
        drop_nulls(&mut object);
        let (mut found, kind) = (Findings::default(), object["kind"].as_str().unwrap_or_default());
        let api_version = object["apiVersion"].as_str().unwrap_or_default();
        match crd::spec_schema(&object) {
            Some(schema) => {
                validate::shape(&mut found, "spec", &object["spec"], schema);
                // The rules take the types for granted.
                let broken = found
                    .0
                    .is_empty()
                    .then(|| kube::core::cel::Validator::new().validate(schema, &object["spec"], None).err());
                for rule in broken.flatten().into_iter().flat_map(|all| all.into_vec()) {
                    found.add(format!("spec.{}", rule.field_path).trim_end_matches('.'), rule.message);
                }
            }
            None if crd::is_ours(kind) => found.add("apiVersion", format_args!("{api_version} is not served")),
            None => found.require(
                !(api_version.starts_with(GROUP) && kind.starts_with("OpenStack")),
                "kind",
                "is not one of ours",
            ),
        }
        if found.0.is_empty() && object["kind"].as_str().and_then(Kind::named).is_some() {
            object = convert::convert(object.clone(), &format!("{GROUP}/{}", convert::NEW)).unwrap_or(object);
        }
        Self { object, misfits: found }
    }

    pub fn kind(&self) -> &str {
        self.object["kind"].as_str().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.object["metadata"]["name"].as_str().unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.object["metadata"]["namespace"].as_str()
    }

    /// As in `Cluster/demo`.
    pub fn title(&self) -> String {
        format!("{}/{}", self.kind(), self.name())
    }

    pub fn require_fit(&self) -> Result<()> {
        self.misfits.clone().into_result().map_err(|misfits| anyhow!("{misfits}"))
    }

    pub fn typed<K: DeserializeOwned>(&self) -> Result<K> {
        self.require_fit().with_context(|| self.title())?;
        K::deserialize(&self.object).with_context(|| self.title())
    }

    pub fn secret(&self) -> Result<Secret> {
        let values = |key: &str| {
            self.object[key]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(key, value)| (key.clone(), value.as_str().unwrap_or_default()))
        };
        let mut data = Data::new();
        for (key, text) in values("data") {
            let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok();
            data.insert(
                key.clone(),
                ByteString(bytes.with_context(|| format!("{}: data.{key} is not base64", self.title()))?),
            );
        }
        data.extend(values("stringData").map(|(key, text)| (key, ByteString(text.into()))));
        let metadata = ObjectMeta { name: Some(self.name().into()), ..ObjectMeta::default() };
        Ok(Secret {
            metadata,
            type_: self.object["type"].as_str().map(String::from),
            data: Some(data),
            ..Secret::default()
        })
    }
}

/// The one with that kind and name in the namespace of `beside`.
pub fn find<'a>(all: &'a [Manifest], beside: &Manifest, kind: &str, name: &str) -> Option<&'a Manifest> {
    all.iter().find(|it| {
        it.kind() == kind && it.name() == name && (it.namespace() == beside.namespace() || it.namespace().is_none())
    })
}
