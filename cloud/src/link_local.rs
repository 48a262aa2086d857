//! Keeps names that a tenant gives from leading to a metadata service.

use std::net::SocketAddr;
use std::sync::Arc;

use reqwest::dns::{Name, Resolve, Resolving};

use crate::allow_list::{self, Allowed};

/// The addresses of `host`, unless one is link-local and not in `allowed`.
pub async fn require_routable(allowed: &[Allowed], host: &str) -> Result<Vec<SocketAddr>, String> {
    let resolved = tokio::net::lookup_host((host.trim_matches(['[', ']']), 0)).await;
    let addresses: Vec<SocketAddr> = resolved.map_err(|error| error.to_string())?.collect();
    addresses.iter().try_for_each(|address| allow_list::check_address(allowed, address.ip()))?;
    Ok(addresses)
}

/// The connection goes to the very addresses that were checked.
pub(crate) struct Resolver(pub Arc<[Allowed]>);

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let allowed = self.0.clone();
        Box::pin(async move { Ok(Box::new(require_routable(&allowed, name.as_str()).await?.into_iter()) as _) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // The C library reads these spellings by itself, so nothing is sent anywhere.
    #[tokio::test]
    async fn a_host_is_judged_by_what_it_resolves_to() {
        for host in ["169.254.7.7", "0xa9fe0707", "[fe80::7]"] {
            assert!(require_routable(&[], host).await.unwrap_err().contains("link-local"), "{host}");
        }
        assert!(require_routable(&["http://169.254.7.7".parse().unwrap()], "0xa9fe0707").await.is_ok());
        assert!(require_routable(&[], "localhost").await.is_ok());
    }
}
