//! Metrics of the reconciles, under the names that controller-runtime gives them, so that CAPO's dashboards work.

use std::time::Duration;

use capo_api::condition::Reason;
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry};

/// Counts one for as long as it lives.
pub struct Counted(IntGauge);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

#[derive(Clone)]
pub struct Metrics {
    total: IntCounterVec,
    errors: IntCounterVec,
    duration: HistogramVec,
    not_ready: IntGaugeVec,
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let counter = |name, help, labels| IntCounterVec::new(Opts::new(name, help), labels);
        let duration = HistogramOpts::new("controller_runtime_reconcile_time_seconds", "Time taken by reconciles.");
        let metrics = Self {
            total: counter(
                "controller_runtime_reconcile_total",
                "Reconciles, by how they ended.",
                &["controller", "result"],
            )?,
            errors: counter("controller_runtime_reconcile_errors_total", "Reconciles that failed.", &["controller"])?,
            duration: HistogramVec::new(duration, &["controller"])?,
            not_ready: IntGaugeVec::new(
                Opts::new("capo_objects_not_ready", "Objects whose last reconcile did not finish."),
                &["kind", "reason", "deleting"],
            )?,
        };
        registry.register(Box::new(metrics.total.clone()))?;
        registry.register(Box::new(metrics.errors.clone()))?;
        registry.register(Box::new(metrics.duration.clone()))?;

        registry.register(Box::new(metrics.not_ready.clone()))?;

        Ok(metrics)
    }

    pub fn not_ready(&self, kind: &str, reason: Reason, deleting: bool) -> Counted {
        let gauge = self.not_ready.with_label_values(&[kind, &reason.to_string(), &deleting.to_string()]);
        gauge.inc();
        Counted(gauge)
    }

    pub fn observe(&self, kind: &str, result: &str, took: Duration) {
        let controller = kind.to_lowercase();
        self.total.with_label_values(&[&controller, result]).inc();
        self.errors.with_label_values(&[&controller]).inc_by((result == "error").into());
        self.duration.with_label_values(&[&controller]).observe(took.as_secs_f64());
    }
}
