//! CAPO's three request metrics under its names, and the time of each poll.

use prometheus::core::Collector;
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, IntGaugeVec, Opts, Registry};
use tokio::time::Instant;

use crate::error::{Cause, Result};

#[derive(Clone)]
pub(crate) struct Metrics {
    total: IntCounterVec,
    errors: IntCounterVec,
    duration: HistogramVec,
    pub polled: IntGaugeVec,
}

pub fn registered<M: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<M>,
) -> prometheus::Result<M> {
    metric.and_then(|metric| registry.register(Box::new(metric.clone())).map(|()| metric))
}

impl Metrics {
    pub fn register(registry: &Registry) -> prometheus::Result<Self> {
        let counter = |name, help| registered(registry, IntCounterVec::new(Opts::new(name, help), &["request"]));
        let duration = HistogramOpts::new("capo_openstack_api_request_duration_seconds", "Time taken by requests.");
        let polled =
            Opts::new("capo_openstack_last_poll_timestamp_seconds", "When a project's resources were last listed.");
        Ok(Self {
            total: counter("capo_openstack_api_requests_total", "Requests sent to OpenStack.")?,
            errors: counter("capo_openstack_api_request_errors_total", "Requests to OpenStack that failed.")?,
            duration: registered(registry, HistogramVec::new(duration, &["request"]))?,
            polled: registered(registry, IntGaugeVec::new(polled, &["project", "region", "resource"]))?,
        })
    }

    pub async fn measure<T>(&self, (resource, verb): (&str, &str), call: impl Future<Output = Result<T>>) -> Result<T> {
        let began = Instant::now();
        let result = call.await;
        let label = [format!("{resource}_{verb}")];
        // Finding that something is gone is an answer, not a fault.
        let gone = |cause| cause == Cause::NotFound && matches!(verb, "get" | "delete");
        let failed = result.as_ref().is_err_and(|error| !gone(error.cause));
        self.total.with_label_values(&label).inc();
        self.errors.with_label_values(&label).inc_by(failed.into());
        self.duration.with_label_values(&label).observe(began.elapsed().as_secs_f64());
        result
    }
}
