//! Checks against the live cloud, before anything is created. Every finding is reported at once, with its field.

mod infrastructure;
mod machine;
mod quota;

use capo_api::OpenStackBlueprint;
use capo_api::blueprint::{CONTROL_PLANE, ManifestKind};
use capo_api::condition::Reason;
use capo_api::machine::MachineSpec;
use capo_api::validate::{self, Findings};
use capo_render::blueprint::Pool;
use kube::ResourceExt;
use serde::Deserialize;

pub use self::machine::Wanted;
use self::quota::Demand;
use crate::reconcile::{Halt, Pass, Retry, Step};
use crate::resources::Scope;

/// A pool that is new, grows or rolls.
pub struct Growth<'a> {
    pub pool: &'a Pool,
    /// How many machines more there will be at the peak.
    pub more: u64,
    /// Whether it does not exist yet.
    pub first: bool,
    /// The most that one of its server groups will hold.
    pub largest: u64,
}

#[derive(Default)]
pub struct Report {
    found: Findings,
    demand: Demand,
}

impl Report {
    /// Checks a cluster that has yet to be made. Returns the ranges of the existing subnets that it would use.
    pub async fn cluster(
        &mut self,
        scope: &Scope<'_>,
        path: &str,
        spec: &capo_api::cluster::ClusterSpec,
    ) -> Step<Vec<ipnet::IpNet>> {
        infrastructure::check(scope, path, spec, self).await
    }

    /// Checks the sum of all that was checked before.
    pub async fn quotas(&mut self, scope: &Scope<'_>) -> Step {
        self.demand.check(scope, &mut self.found).await
    }

    /// The findings since the last call.
    pub fn drain(&mut self) -> Vec<String> {
        std::mem::take(&mut self.found.0)
    }

    /// A mistake becomes a finding under `path`. Whatever keeps us from seeing ends the checks.
    fn take<T>(&mut self, path: &str, step: Step<T>) -> Step<Option<T>> {
        match step {
            Ok(value) => Ok(Some(value)),
            Err(halt) if halt.is_blind() || halt.retry == Retry::Outdated => Err(halt),
            // Something that is on its way is no mistake.
            Err(halt) if halt.is_waiting() => Ok(None),
            Err(halt) => {
                self.found.0.push(validate::under(path, &halt.message));
                Ok(None)
            }
        }
    }
}

/// `is_new` if the infrastructure has yet to be made.
pub async fn blueprint(scope: &Scope<'_>, object: &OpenStackBlueprint, growth: &[Growth<'_>], is_new: bool) -> Step {
    let (spec, cluster, mut report) = (&object.spec, object.spec.cluster_spec(), Report::default());
    if is_new {
        let subnets = report.cluster(scope, "spec.infrastructure", &cluster).await?;
        report.found.0.extend(validate::overlaps(spec, subnets.into_iter()).0);
    }
    for Growth { pool, more, first, largest } in growth {
        let template = pool.templates.first().map(|template| &template["spec"]["template"]["spec"]);
        let Some(machine) = template.and_then(|spec| MachineSpec::deserialize(spec).ok()) else { continue };
        let given = spec.pools().find(|(name, ..)| *name == pool.name).map(|(_, _, given, _)| given);
        let group = spec.workers.iter().find(|group| group.name == pool.name);
        machine::zones(scope, &format!("{}.zones", pool.path), group.map_or(&[], |group| &group.zones), &mut report)
            .await?;
        let wanted = Wanted {
            spec: &machine,
            count: *more,
            is_control_plane: pool.name == CONTROL_PLANE,
            architecture: given.and_then(|given| given.architecture),
            region: cluster.region(),
        };
        wanted.check(scope, &format!("{}.machine", pool.path), &mut report).await?;
        if machine.managed_server_group.is_some() {
            report.demand.add_server_groups(if *first { pool.owners.len() as u64 } else { 0 }, *largest);
        }
    }
    neighbours(scope.pass, object, &mut report.found).await?;
    report.quotas(scope).await?;
    report.found.0.dedup();
    report.found.into_result().map_err(|found| Halt::needs_user(Reason::ChecksFailed, found.to_string()))
}

/// The Secrets and ConfigMaps that Cluster API would wait for without a word.
async fn neighbours(pass: &Pass, object: &OpenStackBlueprint, found: &mut Findings) -> Step {
    let (spec, secrets) = (&object.spec, &pass.context.secrets);
    for purpose in ["etcd", "apiserver-etcd-client"].into_iter().filter(|_| spec.external_etcd.is_some()) {
        let name = format!("{}-{purpose}", object.name_any());
        found.require(
            secrets.get(&pass.namespace, &name).await?.is_some(),
            "spec.externalEtcd",
            format_args!("Secret {name} does not exist"),
        );
    }
    for (index, manifest) in spec.manifests.iter().enumerate() {
        const TYPE: &str = "addons.cluster.x-k8s.io/resource-set";
        let (field, name) = (format!("spec.manifests[{index}]"), &manifest.name);
        let cause = match manifest.kind {
            ManifestKind::ConfigMap => {
                pass.config_map(name).await?.is_none().then(|| format!("ConfigMap {name} does not exist"))
            }
            ManifestKind::Secret => {
                let kind = secrets.get(&pass.namespace, name).await?.and_then(|secret| secret.type_);
                (kind.as_deref() != Some(TYPE)).then(|| format!("there is no Secret {name} of type {TYPE}"))
            }
        };
        found.refuse(&field, cause);
    }
    Ok(())
}
