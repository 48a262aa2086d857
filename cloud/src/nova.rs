//! Servers, flavors, key pairs and zones.

use std::collections::BTreeMap;
use std::time::Duration;

use reqwest::Method;
use serde::{Deserialize, Deserializer};

use crate::catalog::Service::Compute;
use crate::client::Client;
use crate::error::{Cause, Error, Result};
use crate::request::{Collection, Query, Request};
use crate::resource::{Metadata, Resource, or_default};

/// From here on a block device can carry a tag.
pub const DEVICE_TAGS_MICROVERSION: u16 = 42;
/// From here on a server can boot with a volume that allows several attachments.
pub const MULTIATTACH_MICROVERSION: u16 = 60;
/// From here on a create can carry tags.
pub const TAGS_MICROVERSION: u16 = 52;

/// From here on a list of flavors has their extra specs.
pub const EXTRA_SPECS_MICROVERSION: u16 = 61;
/// From here on a list with no filter has the servers of a cell that is down, with little more than their ids.
pub const DOWN_CELL_MICROVERSION: u16 = 69;

pub const SERVERS: Collection = Collection::new(Compute, "servers", "server", "servers");
pub const FLAVORS: Collection = Collection::new(Compute, "flavors/detail", "flavor", "flavors");
/// Below it: a flavor's id, then `os-extra_specs`.
const EXTRA_SPECS: Collection = Collection::new(Compute, "flavors", "extra_specs", "extra_specs");
pub const SERVER_GROUPS: Collection = Collection::new(Compute, "os-server-groups", "server_group", "server_groups");
pub const KEY_PAIRS: Collection = Collection::new(Compute, "os-keypairs", "keypair", "keypairs");
pub const ZONES: Collection =
    Collection::new(Compute, "os-availability-zone", "availability_zone", "availabilityZoneInfo");
const VERSION: Collection = Collection::new(Compute, "", "version", "versions");

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct Server {
    pub id: String,
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    #[serde(deserialize_with = "or_default")]
    pub status: String,
    #[serde(rename = "OS-EXT-STS:task_state")]
    pub task_state: Option<String>,
    #[serde(rename = "OS-SRV-USG:launched_at")]
    pub launched_at: Option<String>,
    pub metadata: Metadata,
    #[serde(deserialize_with = "or_default")]
    pub tags: Vec<String>,
    /// Those of each network, in the order of the networks' names.
    #[serde(deserialize_with = "without_names")]
    pub addresses: Box<[Vec<Address>]>,
    pub key_name: Option<String>,
    pub fault: Option<Fault>,
}

/// A map for every server would take more memory than the addresses in it.
fn without_names<'de, D: Deserializer<'de>>(input: D) -> std::result::Result<Box<[Vec<Address>]>, D::Error> {
    Ok(or_default::<D, BTreeMap<String, _>>(input)?.into_values().collect())
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Address {
    pub addr: String,
    /// `fixed` or `floating`.
    #[serde(rename = "OS-EXT-IPS:type")]
    pub kind: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Fault {
    pub message: Option<String>,
}

/// A call such as `{"os-start": null}`.
pub fn server_action(id: &str, call: serde_json::Value) -> Request {
    Request { body: Some(call), ..SERVERS.call(Method::POST, &[id, "action"], "action") }
}

/// With no `lines`, all of it.
pub async fn console_log(client: &Client, id: &str, lines: Option<u32>) -> Result<String> {
    let call = Request {
        label: ("server", "console"),
        ..server_action(id, serde_json::json!({"os-getConsoleOutput": {"length": lines}}))
    };
    Ok(client.send(&call).await?.body["output"].as_str().unwrap_or_default().into())
}

pub fn is_shelved(status: &str) -> bool {
    matches!(status, "SHELVED" | "SHELVED_OFFLOADED")
}

impl Server {
    pub fn is_deleting(&self) -> bool {
        matches!(self.task_state.as_deref(), Some("deleting" | "soft-deleting"))
    }
}

impl Resource for Server {
    const COLLECTION: Collection = SERVERS;
    const OBSERVED: bool = true;
    const INCREMENTAL: bool = true;

    fn id(&self) -> &str {
        &self.id
    }

    fn in_project(_: &str) -> Query {
        SERVERS.list_below(&["detail"])
    }

    fn transition(&self) -> Option<&'static str> {
        match self.status.as_str() {
            _ if self.is_deleting() => Some("delete"),
            "BUILD" => Some("create"),
            _ => self.task_state.as_ref().map(|_| "change"),
        }
    }

    /// One that is deleted before it has a host never shows as deleted.
    fn may_be_silent(&self) -> Duration {
        match self.status.as_str() {
            "BUILD" if self.is_deleting() => Duration::ZERO,
            "BUILD" => Duration::from_secs(40),
            _ => Duration::MAX,
        }
    }

    fn is_gone(&self) -> bool {
        self.status == "DELETED"
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Flavor {
    pub id: String,
    pub name: String,
    pub vcpus: u64,
    /// In MiB.
    pub ram: u64,
    /// In GiB.
    pub disk: u64,
    /// In GiB.
    #[serde(default, rename = "OS-FLV-EXT-DATA:ephemeral")]
    pub ephemeral: u64,
    /// In MiB, or an empty text for none.
    #[serde(default)]
    pub swap: serde_json::Value,

    #[serde(default, rename = "OS-FLV-DISABLED:disabled")]
    pub disabled: bool,
    pub extra_specs: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct ServerGroup {
    pub id: String,
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub policies: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub members: Vec<String>,
}

impl ServerGroup {
    /// The policy, if Nova fails a server sooner than break it.
    pub fn hard_policy(&self) -> Option<&str> {
        self.policies.first().map(String::as_str).filter(|policy| !policy.starts_with("soft-"))
    }
}

impl Resource for ServerGroup {
    const COLLECTION: Collection = SERVER_GROUPS;

    fn id(&self) -> &str {
        &self.id
    }

    fn in_project(_: &str) -> Query {
        SERVER_GROUPS.list()
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(from = "KeyPairForm")]
pub struct KeyPair {
    pub name: String,
    pub public_key: String,
}

/// A list has a key around each one.
#[derive(Deserialize)]
#[serde(untagged)]
enum KeyPairForm {
    Listed { keypair: Box<KeyPair> },
    Bare { name: String, public_key: Option<String> },
}

impl From<KeyPairForm> for KeyPair {
    fn from(form: KeyPairForm) -> Self {
        match form {
            KeyPairForm::Listed { keypair } => *keypair,
            KeyPairForm::Bare { name, public_key } => Self { name, public_key: public_key.unwrap_or_default() },
        }
    }
}

impl Resource for KeyPair {
    const COLLECTION: Collection = KEY_PAIRS;

    fn id(&self) -> &str {
        &self.name
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Zone {
    pub zone_name: String,
    pub zone_state: ZoneState,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct ZoneState {
    pub available: bool,
}

pub async fn extra_specs(client: &Client, flavor_id: &str) -> Result<BTreeMap<String, String>> {
    client.send(&EXTRA_SPECS.call(Method::GET, &[flavor_id, "os-extra_specs"], "get")).await?.field("extra_specs")
}

pub(crate) async fn require_all_cells(client: &Client) -> Result<()> {
    let request = SERVERS.list().microversion(Some(DOWN_CELL_MICROVERSION)).request();
    let all: Vec<Server> = client.send(&request).await?.field(SERVERS.plural)?;
    match all.iter().find(|server| server.status == "UNKNOWN" && server.name.is_empty()) {
        Some(server) => {
            Err(Error::new(Cause::ServerError, format!("Nova cannot reach the cell of server {}", server.id)))
        }
        None => Ok(()),
    }
}

pub(crate) async fn newest_microversion(client: &Client) -> Result<u16> {
    #[derive(Deserialize)]
    struct Document {
        version: Option<String>,
    }
    let document: Document = client.send(&VERSION.call(Method::GET, &[], "get")).await?.field("version")?;
    Ok(document.version.and_then(|text| text.strip_prefix("2.")?.parse().ok()).unwrap_or(0))
}
