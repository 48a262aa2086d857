//! CAPO's flags that have nothing to act on here. They are accepted, so that its arguments work, and each says so.

use clap::Args;

#[derive(Args, Clone, Debug)]
pub struct Retired {
    #[arg(long, hide = true)]
    openstackcluster_concurrency: Option<String>,
    #[arg(long, hide = true)]
    openstackmachine_concurrency: Option<String>,
    #[arg(long, hide = true)]
    openstackmachinetemplate_concurrency: Option<String>,
    #[arg(long, hide = true)]
    kube_api_qps: Option<String>,
    #[arg(long, hide = true)]
    kube_api_burst: Option<String>,
    #[arg(long, hide = true)]
    scope_cache_max_size: Option<String>,
    #[arg(long, hide = true)]
    profiler_address: Option<String>,
    #[arg(long, hide = true)]
    lb_provider: Option<String>,
    #[arg(long, hide = true)]
    vmodule: Option<String>,
    #[arg(long, hide = true)]
    log_flush_frequency: Option<String>,
}

impl Retired {
    pub fn warn(&self) {
        let (workers, kubernetes) = (
            "there is no pool of workers; --openstack-qps sets the pace",
            "the manager limits how many requests are under way",
        );
        for (value, flag, why) in [
            (&self.openstackcluster_concurrency, "openstackcluster-concurrency", workers),
            (&self.openstackmachine_concurrency, "openstackmachine-concurrency", workers),
            (&self.openstackmachinetemplate_concurrency, "openstackmachinetemplate-concurrency", workers),
            (&self.kube_api_qps, "kube-api-qps", kubernetes),
            (&self.kube_api_burst, "kube-api-burst", kubernetes),
            (&self.scope_cache_max_size, "scope-cache-max-size", "every login in use is kept"),
            (&self.profiler_address, "profiler-address", "there is no Go profiler"),
            (&self.lb_provider, "lb-provider", "each cluster chooses its provider"),
            (&self.vmodule, "vmodule", "--v applies everywhere"),
            (&self.log_flush_frequency, "log-flush-frequency", "logs are not buffered"),
        ] {
            if value.is_some() {
                tracing::warn!("--{flag} has no effect: {why}");
            }
        }
    }
}
