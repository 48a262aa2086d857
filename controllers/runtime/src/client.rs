//! A client for a Kubernetes API, which uses a proxy where Kubernetes' own programs do.

use std::net::IpAddr;

use kube::{Client, Config};

pub fn client(mut config: Config) -> kube::Result<Client> {
    let host = config.cluster_url.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    let from_environment = |proxy: &http::Uri| {
        let mut values = ["HTTPS_PROXY", "https_proxy"].into_iter().filter_map(|name| std::env::var(name).ok());
        values.any(|value| value.parse::<http::Uri>().is_ok_and(|it| it == *proxy))
    };
    config.proxy_url = match config.proxy_url {
        Some(proxy) if is_local && from_environment(&proxy) => None,
        Some(proxy) if proxy.scheme().is_none() => format!("http://{proxy}").parse().ok(),
        proxy => proxy,
    };
    Client::try_from(config)
}
