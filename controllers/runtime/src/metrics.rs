//! Metrics of the reconciles, under the names that controller-runtime gives them, so that CAPO's dashboards work.

use std::time::Duration;

use capo_api::condition::Reason;
use capo_cloud::registered;
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry};

/// Counts one for as long as it lives.
pub struct Counted(IntGauge);

impl Counted {
    fn new(gauge: IntGauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

const SECONDS_TO_READY: [f64; 12] = [5.0, 10.0, 20.0, 40.0, 60.0, 90.0, 120.0, 180.0, 300.0, 600.0, 1200.0, 3600.0];

#[derive(Clone)]
pub struct Metrics {
    total: IntCounterVec,
    errors: IntCounterVec,
    duration: HistogramVec,
    not_ready: IntGaugeVec,
    depth: IntGaugeVec,
    wait: HistogramVec,
    to_ready: HistogramVec,
    pub(crate) synced: IntGaugeVec,
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let counter = |name, help, labels| registered(registry, IntCounterVec::new(Opts::new(name, help), labels));
        let gauge = |name, help, labels| registered(registry, IntGaugeVec::new(Opts::new(name, help), labels));
        let histogram = |options, label| registered(registry, HistogramVec::new(options, &[label]));
        let duration = HistogramOpts::new("controller_runtime_reconcile_time_seconds", "Time taken by reconciles.");
        let wait = HistogramOpts::new("workqueue_queue_duration_seconds", "Time for which a due reconcile waited.");
        let to_ready = HistogramOpts::new("capo_time_to_ready_seconds", "Time from an object's creation to Ready.");
        Ok(Self {
            total: counter(
                "controller_runtime_reconcile_total",
                "Reconciles, by how they ended.",
                &["controller", "result"],
            )?,
            errors: counter("controller_runtime_reconcile_errors_total", "Reconciles that failed.", &["controller"])?,
            duration: histogram(duration, "controller")?,
            not_ready: gauge(
                "capo_objects_not_ready",
                "Objects whose last reconcile did not finish.",
                &["kind", "reason", "deleting"],
            )?,
            depth: gauge("workqueue_depth", "Reconciles that are due and have not begun.", &["name"])?,
            wait: histogram(wait, "name")?,
            to_ready: histogram(to_ready.buckets(SECONDS_TO_READY.into()), "kind")?,
            synced: gauge("capo_watch_synced", "1 while a watch has listed its objects and works.", &["resource"])?,
        })
    }

    pub fn not_ready(&self, kind: &str, reason: Reason, deleting: bool) -> Counted {
        Counted::new(self.not_ready.with_label_values(&[kind, &reason.to_string(), &deleting.to_string()]))
    }

    /// Counts and times a wait, until it is dropped.
    pub fn queued(&self, kind: &str) -> impl Send + use<> {
        let name = [kind.to_lowercase()];
        (Counted::new(self.depth.with_label_values(&name)), self.wait.with_label_values(&name).start_timer())
    }

    pub fn became_ready(&self, kind: &str, age: jiff::SignedDuration) {
        self.to_ready.with_label_values(&[kind]).observe(age.as_secs_f64().max(0.0));
    }

    pub fn observe(&self, kind: &str, result: &str, took: Duration) {
        let controller = kind.to_lowercase();
        self.total.with_label_values(&[&controller, result]).inc();
        self.errors.with_label_values(&[&controller]).inc_by((result == "error").into());
        self.duration.with_label_values(&[&controller]).observe(took.as_secs_f64());
    }
}
