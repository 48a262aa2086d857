//! The charts that Cluster API's Helm add-on provider installs.

use capo_api::blueprint::addons::{Chart, CniAddon};
use capo_api::blueprint::{BlueprintSpec, Cni};
use capo_api::non_empty;
use serde_json::{Value, json};

use super::{BLUEPRINT_LABEL, Renderer};
use crate::text::without_empties;

pub const CHART_KIND: &str = "HelmChartProxy";

pub fn chart_name(blueprint: &str, release: &str) -> String {
    // With a dot, since neither name has one: no two blueprints can then come to the same.
    format!("{blueprint}.{release}")
}

/// The release of a plugin that is a chart.
pub fn cni_release(addon: &CniAddon) -> Option<&'static str> {
    match addon.plugin() {
        Cni::Cilium => Some("cilium"),
        Cni::Calico => Some("calico"),
        Cni::Flannel | Cni::None => None,
    }
}

/// Each node's range comes from Kubernetes, since Cilium's own 10.0.0.0/8 holds most subnets.
fn cilium(spec: &BlueprintSpec, registry: Option<&str>) -> Value {
    let has = |is_ipv6| spec.pods().iter().any(|range| range.contains(':') == is_ipv6);
    let image = |name| json!({"repository": registry.map(|registry| format!("{registry}/{name}"))});
    json!({
        "ipam": {"mode": "kubernetes"},
        "routingMode": "tunnel",
        "tunnelProtocol": "vxlan",
        "tunnelPort": 8472,
        "underlayProtocol": (!has(false)).then_some("ipv6"),
        "ipv4": {"enabled": has(false)},
        "ipv6": {"enabled": has(true)},
        "image": image("cilium"),
        "operator": {"image": image("operator"), "replicas": spec.control_plane_replicas().min(2)},
        "envoy": {"image": image("cilium-envoy")},
    })
}

/// VXLAN within a subnet too, since port security drops a packet from a Pod's own address.
fn calico(spec: &BlueprintSpec, registry: Option<&str>) -> Value {
    let ranges = spec.pods();
    let pools = ranges.iter().map(|cidr| json!({"cidr": cidr, "encapsulation": "VXLAN", "natOutgoing": "Enabled"}));
    // The first address that it found could be the control plane's virtual IP.
    let address =
        |is_ipv6| ranges.iter().any(|it| it.contains(':') == is_ipv6).then(|| json!({"kubernetes": "NodeInternalIP"}));
    let network = json!({
        "bgp": "Disabled",
        "ipPools": Value::from_iter(pools),
        "nodeAddressAutodetectionV4": address(false),
        "nodeAddressAutodetectionV6": address(true),
    });
    json!({
        "installation": {"cni": {"type": "Calico"}, "calicoNetwork": network, "registry": registry.map(|it| format!("{it}/"))},
        "tigeraOperator": {"registry": registry},
    })
}

impl Renderer<'_> {
    pub(super) fn charts(&self) -> Vec<Value> {
        let own = self.spec.charts().iter().map(|chart| self.chart(chart, chart.values.as_ref().map(|it| &it.0), true));
        self.spec.cni_addon().and_then(|addon| self.cni(addon)).into_iter().chain(own).collect()
    }

    fn cni(&self, addon: &CniAddon) -> Option<Value> {
        let (name, registry) =
            (cni_release(addon)?, non_empty(&addon.image_repository).map(|it| it.trim_end_matches('/')));
        let (repository, chart, version, namespace, values) = match addon.plugin() {
            Cni::Cilium => ("https://helm.cilium.io", name, "1.19.6", "kube-system", cilium(self.spec, registry)),
            // From 3.32 on the chart has no CRDs, and cannot be installed alone.
            _ => (
                "https://docs.tigera.io/calico/charts",
                "tigera-operator",
                "v3.31.7",
                "tigera-operator",
                calico(self.spec, registry),
            ),
        };
        let mut values = without_empties(values);
        addon.values.iter().for_each(|given| json_patch::merge(&mut values, &given.0));
        let chart = Chart {
            name: name.into(),
            repository: non_empty(&addon.repository).unwrap_or(repository).into(),
            chart: Some(chart.into()),
            version: non_empty(&addon.version).unwrap_or(version).into(),
            namespace: Some(namespace.into()),
            ..Chart::default()
        };
        // Some of its Pods need workers, which may come much later.
        Some(self.chart(&chart, Some(&values), false))
    }

    fn chart(&self, chart: &Chart, values: Option<&Value>, waits: bool) -> Value {
        // The provider reads them as a Go template. In JSON two braces can open only inside a string.
        let values = values.map(|values| values.to_string().replace("{{", "\\u007b\\u007b"));
        let fields = json!({
            "clusterSelector": {"matchLabels": {BLUEPRINT_LABEL: self.name}},
            "repoURL": chart.repository,
            "chartName": non_empty(&chart.chart).unwrap_or(&chart.name),
            "version": chart.version,
            "releaseName": chart.name,
            "namespace": non_empty(&chart.namespace).unwrap_or(&chart.name),
            "valuesTemplate": values,
            "options": {"wait": waits.then_some(true), "install": {"createNamespace": true}},
            "credentials": chart.credentials.as_ref().map(|it| json!({"secret": {"name": it.name}, "key": it.key})),
        });
        self.bare(CHART_KIND, &chart_name(self.name, &chart.name), without_empties(fields))
    }
}
