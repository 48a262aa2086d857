//! A cluster's objects in its management cluster, with its CAs and keys, as one encrypted List.
//!
//! A restore applies them with its user's rights, so they are signed too: a machine can encrypt, and cannot sign.

use base64::prelude::*;
use ring::hmac;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::key::{Key, Opener};
use crate::snapshot::{seal, unseal};
use crate::store::Store;

const OBJECT: &str = "cluster.json.gz.age";
const PLAIN_LIMIT: usize = 256 << 20;

pub async fn write(store: &Store, key: &Key, objects: Vec<Value>) -> Result<()> {
    let items = Value::from(objects);
    let signature = BASE64_STANDARD.encode(hmac::sign(&key.signer(), items.to_string().as_bytes()));
    let list = json!({"apiVersion": "v1", "kind": "List", "signature": signature, "items": items}).to_string();
    let ((), sealed) =
        seal(&key.recipient(), Vec::new(), |plain| plain.write_all(list.as_bytes()).map_err(Error::lasting))?;
    store.put(OBJECT, sealed).await
}

struct Bounded(Vec<u8>);

impl std::io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if self.0.len() > PLAIN_LIMIT { Ok(0) } else { self.0.write(bytes) }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub async fn read(store: &Store, key: &Key) -> Result<Vec<Value>> {
    let sealed = store.read(OBJECT).await?.ok_or_else(|| Error::lasting(format!("the store has no {OBJECT}")))?;
    let mut plain = Bounded(Vec::new());
    unseal(&Opener::Any(key.clone()), &sealed[..], &mut plain)?;
    let list: Value = serde_json::from_slice(&plain.0).unwrap_or_default();
    let signature = BASE64_STANDARD.decode(list["signature"].as_str().unwrap_or_default()).unwrap_or_default();
    hmac::verify(&key.signer(), list["items"].to_string().as_bytes(), &signature)
        .map_err(|_| Error::lasting(format!("{OBJECT} was not written by the holder of this key")))?;
    Ok(list["items"].as_array().cloned().unwrap_or_default())
}
