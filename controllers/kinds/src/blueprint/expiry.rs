//! The metric of when each control plane's certificates expire.

use capo_api::OpenStackBlueprint;
use capo_api::kind::namespace_of;
use capo_runtime::Stores;
use jiff::Timestamp;
use kube::ResourceExt;
use prometheus::core::{Collector, Desc};
use prometheus::proto::MetricFamily;
use prometheus::{IntGaugeVec, Opts};

/// It is read from the stores at each scrape, so that a blueprint's series goes with it.
pub struct Expiry {
    stores: Stores,
    described: IntGaugeVec,
}

fn gauge() -> Option<IntGaugeVec> {
    let help = "When the first certificate of a blueprint's control plane expires.";
    IntGaugeVec::new(Opts::new("capo_certificate_expiry_timestamp_seconds", help), &["cluster_namespace", "cluster"])
        .ok()
}

impl Expiry {
    pub fn new(stores: Stores) -> Option<Self> {
        Some(Self { stores, described: gauge()? })
    }
}

impl Collector for Expiry {
    fn desc(&self) -> Vec<&Desc> {
        self.described.desc()
    }

    fn collect(&self) -> Vec<MetricFamily> {
        let Some(gauge) = gauge() else { return Vec::new() };
        for object in self.stores.all::<OpenStackBlueprint>() {
            let time =
                object.status.as_ref().and_then(|it| it.certificates_expire_at.as_ref()?.parse::<Timestamp>().ok());
            if let Some(time) = time {
                gauge.with_label_values(&[namespace_of(&*object), &object.name_any()]).set(time.as_second());
            }
        }
        gauge.collect()
    }
}
