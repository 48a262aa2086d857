//! The times in each blueprint's status, as metrics.

use capo_api::OpenStackBlueprint;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::kind::namespace_of;
use capo_runtime::Stores;
use jiff::Timestamp;
use kube::ResourceExt;
use prometheus::core::{Collector, Desc};
use prometheus::proto::MetricFamily;
use prometheus::{IntGaugeVec, Opts};

/// It is read from the stores at each scrape, so that a blueprint's series goes with it.
pub struct Time {
    stores: Stores,
    options: Opts,
    described: IntGaugeVec,
    read: fn(&BlueprintStatus) -> Option<&str>,
}

fn gauge(options: &Opts) -> Option<IntGaugeVec> {
    IntGaugeVec::new(options.clone(), &["cluster_namespace", "cluster"]).ok()
}

pub fn all(stores: &Stores) -> Vec<Time> {
    let time = |name, help, read| {
        let options = Opts::new(name, help);
        Some(Time { stores: stores.clone(), described: gauge(&options)?, options, read })
    };
    let all = [
        time(
            "capo_certificate_expiry_timestamp_seconds",
            "When the first certificate of a blueprint's control plane expires.",
            |status| status.certificates_expire_at.as_deref(),
        ),
        time(
            "capo_last_backup_timestamp_seconds",
            "When the newest good backup of a blueprint's cluster was taken, or 0.",
            |status| Some(status.backup.as_ref()?.last_time.as_deref().unwrap_or("1970-01-01T00:00:00Z")),
        ),
    ];
    all.into_iter().flatten().collect()
}

impl Collector for Time {
    fn desc(&self) -> Vec<&Desc> {
        self.described.desc()
    }

    fn collect(&self) -> Vec<MetricFamily> {
        let Some(gauge) = gauge(&self.options) else { return Vec::new() };
        for object in self.stores.all::<OpenStackBlueprint>() {
            if let Some(time) = object.status.as_ref().and_then(|it| (self.read)(it)?.parse::<Timestamp>().ok()) {
                gauge.with_label_values(&[namespace_of(&*object), &object.name_any()]).set(time.as_second());
            }
        }
        gauge.collect()
    }
}
