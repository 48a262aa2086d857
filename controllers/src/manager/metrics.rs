//! Metrics of the passes, under the names that controller-runtime gives them, so that CAPO's dashboards work.

use std::time::Duration;

use capo_api::condition::Reason;
use capo_api::remediation::Remedy;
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
    repairs: IntCounterVec,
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
            not_ready: IntGaugeVec::new(
                Opts::new("capo_objects_not_ready", "Objects whose last pass halted."),
                &["kind", "reason", "deleting"],
            )?,
            repairs: counter("capo_repairs_total", "Restarts and replacements of unhealthy machines.", &["action"])?,
            leading: IntGauge::new("leader_election_master_status", "1 while this manager runs the controllers.")?,
        };
        registry.register(Box::new(metrics.total.clone()))?;
        registry.register(Box::new(metrics.errors.clone()))?;
        registry.register(Box::new(metrics.duration.clone()))?;
        registry.register(Box::new(metrics.leading.clone()))?;
        registry.register(Box::new(metrics.not_ready.clone()))?;
        registry.register(Box::new(metrics.repairs.clone()))?;
        // A series that starts at 1 shows no increase.
        for remedy in [Remedy::Start, Remedy::Reboot, Remedy::Replace] {
            metrics.repairs.with_label_values(&[format!("{remedy:?}")]);
        }
        Ok(metrics)
    }

    pub fn not_ready(&self, kind: &str, reason: Reason, deleting: bool) -> Counted {
        let gauge = self.not_ready.with_label_values(&[kind, &reason.to_string(), &deleting.to_string()]);
        gauge.inc();
        Counted(gauge)
    }

    pub fn repaired(&self, remedy: Remedy) {
        self.repairs.with_label_values(&[format!("{remedy:?}")]).inc();
    }

    pub fn observe(&self, kind: &str, result: &str, took: Duration) {
        let controller = kind.to_lowercase();
        self.total.with_label_values(&[&controller, result]).inc();
        self.errors.with_label_values(&[&controller]).inc_by((result == "error").into());
        self.duration.with_label_values(&[&controller]).observe(took.as_secs_f64());
    }
}
