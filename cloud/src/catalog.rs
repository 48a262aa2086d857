//! Finds each service's versioned root in Keystone's catalog.

use std::collections::BTreeSet;

use reqwest::Url;
use serde::Deserialize;

use crate::credentials::Interface;

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Service {
    Identity,
    Compute,
    Network,
    Image,
    LoadBalancer,
    BlockStorage,
    Dns,
    ObjectStore,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Entry {
    #[serde(rename = "type")]
    kind: Option<String>,
    endpoints: Option<Vec<Endpoint>>,
}

#[derive(Debug, Deserialize)]
struct Endpoint {
    interface: Option<String>,
    region: Option<String>,
    region_id: Option<String>,
    url: Option<String>,
}

impl Service {
    pub(crate) const CALLED: [Self; 8] = [
        Self::Identity,
        Self::Dns,
        Self::Compute,
        Self::Network,
        Self::Image,
        Self::LoadBalancer,
        Self::BlockStorage,
        Self::ObjectStore,
    ];

    /// The official type, then its aliases, and the API version that we speak.
    fn facts(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Identity => (&["identity"], "v3"),
            Self::Compute => (&["compute", "computev21"], "v2.1"),
            Self::Network => (&["network"], "v2.0"),
            Self::Dns => (&["dns"], "v2"),
            Self::ObjectStore => (&["object-store"], "v1"),
            Self::Image => (&["image"], "v2"),
            Self::LoadBalancer => (&["load-balancer", "load-balancing"], "v2"),
            Self::BlockStorage => (&["block-storage", "volumev3", "block-store", "volume"], "v3"),
        }
    }

    pub(crate) fn official_type(self) -> &'static str {
        self.facts().0[0]
    }

    /// Keeps a path prefix and a project id, and adds the version only if there is none.
    pub(crate) fn root(self, text: &str) -> Result<Url, &'static str> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("is not an http or https URL")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("must not hold a user or password");
        }
        let mut segments: Vec<&str> = url.path().split('/').filter(|segment| !segment.is_empty()).collect();
        if !segments.iter().any(|segment| is_version(segment)) {
            segments.push(self.facts().1);
        }
        url.set_path(&segments.join("/"));
        url.set_query(None);
        url.set_fragment(None);
        Ok(url)
    }
}

pub(crate) fn is_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|rest| rest.split('.').all(|number| number.parse::<u8>().is_ok()))
}

pub(crate) fn has_type(catalog: &[Entry], kind: &str) -> bool {
    catalog.iter().any(|entry| entry.kind.as_deref() == Some(kind))
}

/// Whether the catalog has the service at all, though perhaps nowhere that we may call.
pub(crate) fn lists(catalog: &[Entry], service: Service, region: Option<&str>) -> bool {
    let entries =
        catalog.iter().filter(|entry| entry.kind.as_deref().is_some_and(|kind| service.facts().0.contains(&kind)));
    entries.flat_map(|entry| entry.endpoints.iter().flatten()).any(|endpoint| endpoint.is_in(region))
}

impl Endpoint {
    fn is_in(&self, region: Option<&str>) -> bool {
        region.is_none() || [&self.region, &self.region_id].map(Option::as_deref).contains(&region)
    }
}

pub(crate) fn find(
    catalog: &[Entry],
    service: Service,
    region: Option<&str>,
    interface: &Interface,
) -> Result<Url, String> {
    let name = service.official_type();
    let region_of = |endpoint: &'_ Endpoint| endpoint.region_id.clone().or_else(|| endpoint.region.clone());
    let interfaces = [Some(interface.name), interface.or_public.then_some("public")];
    for (interface, kind) in interfaces.iter().flatten().flat_map(|i| service.facts().0.iter().map(move |k| (*i, *k))) {
        let entries = catalog.iter().filter(|entry| entry.kind.as_deref() == Some(kind));
        let offered: Vec<&Endpoint> = entries
            .flat_map(|entry| entry.endpoints.iter().flatten())
            .filter(|endpoint| endpoint.interface.as_deref() == Some(interface))
            .filter(|endpoint| endpoint.is_in(region))
            .collect();
        let regions: BTreeSet<String> = offered.iter().filter_map(|endpoint| region_of(endpoint)).collect();
        if region.is_none() && regions.len() > 1 {
            return Err(format!("the catalog offers {name} in {regions:?}; choose one with region_name"));
        }
        if let Some(url) = offered.iter().find_map(|endpoint| endpoint.url.as_deref()) {
            return service.root(url).map_err(|cause| format!("the catalog's {name} endpoint {cause}"));
        }
    }
    let place = region.map(|region| format!(" in region {region:?}")).unwrap_or_default();
    Err(format!("the catalog has no {} endpoint for {name}{place}", interface.name))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn roots_keep_their_prefix_and_gain_a_version_once() {
        for (service, url, root) in [
            (Service::Network, "https://h:9696/", "https://h:9696/v2.0"),
            (Service::Network, "https://h/networking/v2.0/", "https://h/networking/v2.0"),
            (Service::Compute, "https://h/compute/v2.1/abc", "https://h/compute/v2.1/abc"),
            (Service::Image, "https://h/vendor", "https://h/vendor/v2"),
        ] {
            assert_eq!(service.root(url).unwrap().as_str(), root);
        }
    }

    #[test]
    fn endpoints_are_chosen_by_type_region_and_interface() {
        let at = |interface, region, host| json!({"interface": interface, "region": region, "url": format!("https://{host}")});
        let catalog: Vec<Entry> = serde_json::from_value(json!([
            {"type": "compute"},
            {"type": "computev21", "endpoints": [at("public", "A", "alias"), at("public", "C", "alias")]},
            {"type": "compute", "endpoints": [at("public", "A", "a"), at("internal", "A", "in"), at("public", "B", "b")]},
        ]))
        .unwrap();
        let host = |region, name, or_public| {
            find(&catalog, Service::Compute, region, &Interface { name, or_public })
                .map(|url| url.host_str().unwrap().to_owned())
        };
        assert_eq!(host(Some("A"), "public", false).unwrap(), "a");
        assert_eq!(host(Some("A"), "internal", false).unwrap(), "in");
        assert_eq!(host(Some("B"), "internal", true).unwrap(), "b");
        assert_eq!(host(Some("C"), "public", false).unwrap(), "alias");
        let missing = host(Some("B"), "internal", false).unwrap_err();
        assert_eq!(missing, r#"the catalog has no internal endpoint for compute in region "B""#);
        assert!(host(None, "public", false).unwrap_err().contains("choose one with region_name"));
    }
}
