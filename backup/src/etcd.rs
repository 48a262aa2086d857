//! A snapshot, as etcd gives it.

use std::io::{BufRead, BufReader, Read, Write};

use base64::prelude::*;
use capo_etcd::Etcd;
use serde::Deserialize;

use crate::error::{Error, Result};

/// A member that has lost its leader still gives one: that is the state to keep before a restore.
pub(crate) async fn snapshot(etcd: &Etcd) -> Result<reqwest::Response> {
    let (http, mut failure) = (etcd.client().map_err(Error::lasting)?, Error::lasting("etcd has no endpoint"));
    for endpoint in &etcd.endpoints {
        let url = format!("{}/v3/maintenance/snapshot", endpoint.trim_end_matches('/'));
        failure = match http.post(url).body("{}").send().await {
            Ok(response) if response.status().is_success() => return Ok(response),
            Ok(response) => Error::transient(format!("etcd gives no snapshot (HTTP {})", response.status().as_u16())),
            Err(error) => Error::unanswered("ask etcd for a snapshot", &error),
        };
    }
    Err(failure)
}

/// Each line is one piece, in base64.
pub(crate) fn copy(input: &mut dyn Read, output: &mut dyn Write) -> Result<()> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(borrow)]
        result: Piece<'a>,
    }
    #[derive(Deserialize)]
    struct Piece<'a> {
        #[serde(default)]
        blob: &'a str,
    }
    for line in BufReader::new(input).lines() {
        let line = line.map_err(Error::transient)?;
        let piece =
            serde_json::from_str::<Line<'_>>(&line).ok().and_then(|it| BASE64_STANDARD.decode(it.result.blob).ok());
        output
            .write_all(&piece.ok_or_else(|| Error::transient("etcd broke off its snapshot"))?)
            .map_err(Error::transient)?;
    }
    Ok(())
}
