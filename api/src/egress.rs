//! What machines have to reach outside their cluster, for when their egress is restricted.

use std::net::IpAddr;

use url::Url;

use crate::digest;
use crate::proxy::Proxy;
use crate::security::{Direction, SecurityGroupRule};

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Destination {
    /// The field that names it, or what it is.
    pub source: String,
    /// A name or an address.
    pub host: String,
    pub protocol: &'static str,
    pub port: i32,
}

fn rule_name(source: &str) -> String {
    format!("egress-{}", digest::of_text(source))
}

impl Destination {
    pub fn new(source: impl Into<String>, host: &str, protocol: &'static str, port: i32) -> Self {
        Self { source: source.into(), host: host.trim_matches(['[', ']']).into(), protocol, port }
    }

    pub fn of_url(source: impl Into<String>, text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        Some(Self::new(source, url.host_str()?, "tcp", url.port_or_known_default()?.into()))
    }

    pub fn of_proxy<'a>(field: &'a str, proxy: &'a Proxy) -> impl Iterator<Item = Self> + 'a {
        let urls = [("http", &proxy.http), ("https", &proxy.https)].into_iter();
        urls.filter_map(move |(key, url)| Self::of_url(format!("{field}.{key}"), url.as_ref()?))
    }

    /// `None` for a name, which no rule can hold.
    pub fn rule(&self) -> Option<SecurityGroupRule> {
        let address: IpAddr = self.host.parse().ok()?;
        let rule = SecurityGroupRule::new(&rule_name(&self.source), Some((self.protocol, (self.port, self.port))), &[]);
        Some(SecurityGroupRule {
            description: Some(self.source.clone()),
            ..rule.egress().with_prefix(&address.to_string())
        })
    }

    /// Whether `rule` is the user's own, and for outgoing traffic.
    pub(crate) fn is_users(rule: &SecurityGroupRule) -> bool {
        rule.direction == Direction::Egress && rule.description.as_deref().is_none_or(|it| rule.name != rule_name(it))
    }

    /// What to tell the user about one that has no rule.
    pub fn advice(&self) -> String {
        let Self { host, protocol, port, .. } = self;
        format!(
            "{host} is a name, so with allowAllOutboundTraffic: false it needs an egress rule of yours for {protocol} {port}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_gives_a_rule_only_if_its_host_is_an_address() {
        let rule = |url| {
            let rule = Destination::of_url("field", url)?.rule()?;
            Some(format!("{} {}", rule.remote_ip_prefix?, rule.port_range_min?))
        };
        assert_eq!(rule("https://192.0.2.1/v2").unwrap(), "192.0.2.1 443");
        assert_eq!(rule("http://user:secret@[2001:db8::1]:3128").unwrap(), "2001:db8::1 3128");
        assert_eq!((rule("https://mirror.example.com"), rule("no URL")), (None, None));
    }
}
