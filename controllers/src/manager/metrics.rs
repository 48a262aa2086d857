//! Metrics of the passes, under the names that controller-runtime gives them, so that CAPO's dashboards work.

use std::time::Duration;

use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, IntGauge, Opts, Registry};

#[derive(Clone)]
pub struct Metrics {
    total: IntCounterVec,
    errors: IntCounterVec,
    duration: HistogramVec,
    pub leading: IntGauge,
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let counter = |name, help, labels| IntCounterVec::new(Opts::new(name, help), labels);
        let duration = HistogramOpts::new("controller_runtime_reconcile_time_seconds", "Time taken by passes.");
        let metrics = Self {
            total: counter(
                "controller_runtime_reconcile_total",
                "Passes, by how they ended.",
                &["controller", "result"],
            )?,
            errors: counter("controller_runtime_reconcile_errors_total", "Passes that failed.", &["controller"])?,
            duration: HistogramVec::new(duration, &["controller"])?,
            leading: IntGauge::new("leader_election_master_status", "1 while this manager runs the controllers.")?,
        };
        registry.register(Box::new(metrics.total.clone()))?;
        registry.register(Box::new(metrics.errors.clone()))?;
        registry.register(Box::new(metrics.duration.clone()))?;
        registry.register(Box::new(metrics.leading.clone()))?;
        Ok(metrics)
    }

    pub fn observe(&self, kind: &str, result: &str, took: Duration) {
        let controller = kind.to_lowercase();
        self.total.with_label_values(&[&controller, result]).inc();
        self.errors.with_label_values(&[&controller]).inc_by((result == "error").into());
        self.duration.with_label_values(&[&controller]).observe(took.as_secs_f64());
    }
}
