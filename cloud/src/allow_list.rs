//! The places to which a Secret, or the catalog behind it, may lead.

use std::net::IpAddr;
use std::str::FromStr;

use reqwest::Url;

/// `scheme://host`, with an optional port, where the host may start with `*.`.
#[derive(Clone, Debug)]
pub struct Allowed {
    url: Url,
    subdomains: bool,
    any_port: bool,
}

impl FromStr for Allowed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let form = "must be like https://cloud.example.com, https://*.example.com or https://192.0.2.1:5000";
        let (scheme, place) = text.strip_suffix('/').unwrap_or(text).split_once("://").ok_or(form)?;
        let host = place.strip_prefix("*.").unwrap_or(place);
        let url = Url::parse(&format!("{scheme}://{host}")).map_err(|_| form)?;
        let subdomains = host != place;
        let is_plain = !host.contains(['*', '/', '\\', '@', '?', '#']) && (url.domain().is_some() || !subdomains);
        if !is_plain || !matches!(url.scheme(), "http" | "https") {
            return Err(form);
        }
        // The parser drops a scheme's own port, so the text has to tell.
        Ok(Self { url, subdomains, any_port: host.ends_with(']') || !host.contains(':') })
    }
}

impl Allowed {
    fn admits(&self, url: &Url) -> bool {
        let is_below = || url.domain()?.strip_suffix(self.url.domain()?)?.strip_suffix('.');
        url.scheme() == self.url.scheme()
            && (self.any_port || url.port_or_known_default() == self.url.port_or_known_default())
            && if self.subdomains { is_below().is_some() } else { url.host() == self.url.host() }
    }
}

fn address_of(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

/// An address on which a metadata service may answer is admitted only by an entry that has that very address.
pub(crate) fn check_address(list: &[Allowed], address: IpAddr) -> Result<(), String> {
    let is_link_local = match address.to_canonical() {
        IpAddr::V4(address) => address.is_link_local(),
        // The other two are 169.254.0.0/16 through NAT64, and EC2's metadata service.
        IpAddr::V6(address) => {
            address.is_unicast_link_local()
                || matches!(address.segments(), [0x64, 0xff9b, .., 0xa9fe, _] | [0xfd00, 0xec2, ..])
        }
    };
    if is_link_local && list.iter().all(|allowed| address_of(&allowed.url) != Some(address)) {
        return Err(format!("{address} is link-local, and not among the manager's --allowed-endpoints"));
    }
    Ok(())
}

/// An empty list admits everything but link-local addresses.
pub(crate) fn check(list: &[Allowed], url: Url) -> Result<Url, String> {
    address_of(&url).map_or(Ok(()), |address| check_address(list, address))?;
    if list.is_empty() || list.iter().any(|allowed| allowed.admits(&url)) {
        return Ok(url);
    }
    Err(format!("{} is not among the manager's --allowed-endpoints", url.origin().ascii_serialization()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_local_addresses_need_an_entry_of_their_own() {
        for host in ["169.254.7.7", "0xa9fe0707", "[fe80::7]", "[::ffff:169.254.7.7]", "[64:ff9b::169.254.7.7]"] {
            let url: Url = format!("http://{host}").parse().unwrap();
            assert!(check(&[], url.clone()).unwrap_err().contains("link-local"), "{host}");
            assert!(check(&[format!("http://{host}").parse().unwrap()], url).is_ok(), "{host}");
        }
        assert!(check_address(&["https://*.a.test".parse().unwrap()], [169, 254, 7, 7].into()).is_err());
    }

    #[test]
    fn scheme_host_and_port_all_count() {
        for (pattern, url, admitted) in [
            ("https://a.test", "https://A.test:5000/v3", true),
            ("https://a.test", "http://a.test", false),
            ("https://a.test", "https://a.test.b.test", false),
            ("https://a.test:443", "https://a.test:5000", false),
            ("https://a.test:443/", "https://a.test", true),
            ("https://*.a.test", "https://x.y.a.test", true),
            ("https://*.a.test", "https://xa.test", false),
            ("https://*.a.test", "https://a.test", false),
            ("http://[::1]", "http://[0::1]:80", true),
        ] {
            assert_eq!(check(&[pattern.parse().unwrap()], url.parse().unwrap()).is_ok(), admitted, "{pattern} {url}");
        }
        for pattern in
            ["a.test", "ftp://a.test", "https://a.test/v3", "https://*", "https://u@a.test", "https://*.0.0.1"]
        {
            assert!(pattern.parse::<Allowed>().is_err(), "{pattern}");
        }
    }
}
