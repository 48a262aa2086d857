//! The ranges of a new cluster, for each choice of address families.

use std::net::Ipv6Addr;

use anyhow::{Result, ensure};
use capo_api::digest;
use ipnet::Ipv6Net;
use serde_json::{Value, json};

pub const SUBNET: &str = "10.6.0.0/20";

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum IpFamily {
    #[default]
    Ipv4,
    /// IPv4 first, and IPv6 beside it
    DualStack,
    /// IPv6 only. The API has no floating IP, so its address must be routed
    Ipv6,
}

/// A part of a unique local /40 that follows from the cluster's name. Hexadecimal digits follow the 40 bits.
fn local(name: &str, rest: &str) -> String {
    let own = digest::of_text(name);
    let text = format!("fd{}:{}:{}{rest}", &own[..2], &own[2..6], &own[6..8]);
    text.parse::<Ipv6Net>().map_or(text, |range| range.to_string())
}

impl IpFamily {
    /// `routed` is an IPv6 range that the cloud routes to the cluster.
    pub fn subnets(self, name: &str, routed: Option<Ipv6Net>, dns_servers: &[String]) -> Result<Value> {
        ensure!(self != Self::Ipv4 || routed.is_none(), "--ipv6-cidr needs --ip-family dual-stack or ipv6");
        ensure!(
            self != Self::Ipv6 || routed.is_some(),
            "--ip-family ipv6 needs --ipv6-cidr with a range that is routed to the cluster, or --network"
        );
        let servers =
            |is_ipv6| Vec::from_iter(dns_servers.iter().filter(|it| it.parse::<Ipv6Addr>().is_ok() == is_ipv6));
        let ipv4 = json!({"cidr": SUBNET, "dnsNameservers": if self == Self::Ipv4 { dns_servers.iter().collect() } else { servers(false) }});
        let range = routed.map_or(local(name, "00::/64"), |range| range.trunc().to_string());
        let ipv6 = json!({"cidr": range, "ipv6Mode": "dhcpv6-stateful", "dnsNameservers": servers(true)});
        Ok(self.pick(ipv4, ipv6))
    }

    /// A blueprint's `network`. `avoids_usual` if the usual IPv4 ranges are taken.
    pub fn ranges(self, name: &str, avoids_usual: bool) -> Value {
        let (pods, services) =
            if avoids_usual { ("100.96.0.0/11", "100.64.0.0/13") } else { ("192.168.0.0/16", "10.96.0.0/12") };
        let ranges = json!({
            "pods": self.pick(pods.into(), local(name, "01::/48").into()),
            "services": self.pick(services.into(), local(name, "02::/108").into()),
        });
        if self == Self::Ipv4 && !avoids_usual { Value::Null } else { ranges }
    }

    fn pick(self, ipv4: Value, ipv6: Value) -> Value {
        match self {
            Self::Ipv4 => json!([ipv4]),
            Self::DualStack => json!([ipv4, ipv6]),
            Self::Ipv6 => json!([ipv6]),
        }
    }
}
