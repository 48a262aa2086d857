//! The proxy through which machines and add-ons reach the outside.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::finding::Findings;
use crate::non_empty;

/// An HTTP proxy.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Proxy {
    /// The proxy's URL for HTTP.
    pub http: Option<String>,
    /// The proxy's URL for HTTPS.
    pub https: Option<String>,
    /// Hosts and ranges to reach directly. The cluster's own are added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub no_proxy: Vec<String>,
}

impl Proxy {
    pub(crate) fn check(&self, found: &mut Findings, path: &str) {
        // They can hold a password, so they are not quoted.
        for (field, url) in [("http", &self.http), ("https", &self.https)] {
            let is_url = non_empty(url).is_none_or(|url| url.contains("://") && !url.contains('\0'));
            found.require(is_url, &format!("{path}.{field}"), "is not a URL");
        }
        let is_one = |text: &str| !text.is_empty() && !text.contains([',', '\0']);
        found.each(&format!("{path}.noProxy"), &self.no_proxy, is_one, "one host or range");
    }
}
