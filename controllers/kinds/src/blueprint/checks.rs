//! What is checked before a blueprint's objects are applied.

use capo_api::blueprint::node::SecretKey;
use capo_api::blueprint::{CONTROL_PLANE, ManifestKind};
use capo_api::condition::{CHECKS_PASSED, Reason};
use capo_api::finding::{Findings, Severity};
use capo_api::{OpenStackBlueprint, validate};
use capo_render::blueprint::{Pool, Rendered};
use capo_resources::Scope;
use capo_runtime::generated::Key;
use capo_runtime::{NotReady, Reconcile, Step};
use kube::ResourceExt;

use super::growth::{self, Growth};
use super::scope::BlueprintScope;
use crate::shared::checks::{self, Report, Wanted};

pub fn is_new(scope: &BlueprintScope<'_>, rendered: &Rendered) -> bool {
    (!scope.generated.has(&Key::of(&rendered.infrastructure)) && scope.live.infrastructure.is_none())
        || scope.live.cluster.is_none()
}

/// Checks what is new or grows, and nothing else: a pool that stays as it is must not hold up another.
pub async fn of_pools(scope: &BlueprintScope<'_>, rendered: &Rendered, pools: &[&Pool]) -> Step<Findings> {
    if !scope.has_credentials() {
        return Ok(Findings::default());
    }
    let growth: Vec<Growth<'_>> = pools.iter().filter_map(|pool| growth::of(scope, pool)).collect();
    let is_new = is_new(scope, rendered);
    let has_manifests = rendered.resource_set.as_ref().is_some_and(|set| scope.generated.is_changed(set));
    let checks = async {
        if growth.is_empty() && !is_new && !has_manifests {
            return Ok(Findings::default());
        }
        run(&scope.cloud().await?, scope.object, &growth, is_new).await
    };
    scope.reconcile.with_condition(CHECKS_PASSED, checks).await
}

/// `is_new` if the infrastructure has yet to be made. Returns the warnings.
async fn run(scope: &Scope<'_>, object: &OpenStackBlueprint, growth: &[Growth<'_>], is_new: bool) -> Step<Findings> {
    let (spec, cluster, mut report) = (&object.spec, object.spec.cluster_spec(), Report::default());
    if is_new {
        let subnets = checks::cluster(scope, "spec.infrastructure", &cluster, &mut report).await?;
        report.found.0.extend(validate::families(spec, &subnets).0);
        report.found.0.extend(validate::overlaps(spec, subnets.into_iter()).0);
        if let Some(etcd) = &spec.etcd {
            let (count, region) = (etcd.size() as u64, cluster.region());
            let wanted = Wanted {
                spec: &etcd.machine,
                count,
                is_control_plane: false,
                architecture: None,
                region,
                version: None,
            };
            wanted.check(scope, "spec.etcd.machine", &mut report).await?;
        }
    }
    for Growth { pool, more, first, largest, version } in growth {
        let Some(machine) = pool.machine() else { continue };
        let given = spec.pools().find(|(name, ..)| *name == pool.name).map(|(_, _, given, _)| given);
        let group = spec.workers.iter().find(|group| group.name == pool.name);
        checks::zones(scope, &format!("{}.zones", pool.path), group.map_or(&[], |group| &group.zones), &mut report)
            .await?;
        let wanted = Wanted {
            spec: &machine,
            count: *more,
            is_control_plane: pool.name == CONTROL_PLANE,
            architecture: given.and_then(|given| given.architecture),
            region: cluster.region(),
            version: *version,
        };
        wanted.check(scope, &format!("{}.machine", pool.path), &mut report).await?;
        if machine.managed_server_group.is_some() {
            report.demand.add_server_groups(if *first { pool.owners.len() as u64 } else { 0 }, *largest);
            let shares = group.map(|group| group.shares(&object.name_any())).unwrap_or_default();
            if let Some((_, most)) = shares.iter().filter_map(|share| share.bounds).max_by_key(|(_, max)| *max) {
                report.demand.add_ceiling(format!("{}.autoscaling.max", pool.path), most.unsigned_abs().into());
            }
        }
    }
    referenced_objects(scope.reconcile, object, &mut report.found).await?;
    report.quotas(scope).await?;
    report.found.0.dedup();
    verdict(report.found)
}

/// The warnings, unless there is an error among them.
pub fn verdict(found: Findings) -> Step<Findings> {
    match found.0.iter().any(|finding| finding.severity == Severity::Error) {
        true => Err(NotReady::findings(Reason::ChecksFailed, found)),
        false => Ok(found),
    }
}

/// The Secrets and ConfigMaps that Cluster API would wait for without a word.
pub async fn referenced_objects(reconcile: &Reconcile, object: &OpenStackBlueprint, found: &mut Findings) -> Step {
    let (spec, secrets) = (&object.spec, &reconcile.context.secrets);
    for purpose in ["etcd", "apiserver-etcd-client"].into_iter().filter(|_| spec.external_etcd.is_some()) {
        let name = format!("{}-{purpose}", object.name_any());
        found.require(
            secrets.get(&reconcile.namespace, &name).await?.is_some(),
            "spec.externalEtcd",
            format_args!("Secret {name} does not exist"),
        );
    }
    let setups = spec.pools().map(|(_, path, pool, _)| (path, &pool.setup)).chain([("spec".into(), &spec.setup)]);
    for (path, setup) in setups.collect::<Vec<_>>() {
        for (index, file) in setup.files.iter().enumerate() {
            let Some(SecretKey { name, key }) = &file.base64_from_secret else { continue };
            let data = secrets.get(&reconcile.namespace, name).await?.and_then(|secret| secret.data);
            found.require(
                data.is_some_and(|data| data.contains_key(key)),
                &format!("{path}.files[{index}].base64FromSecret"),
                format_args!("there is no Secret {name} with the key {key}"),
            );
        }
    }
    for (index, manifest) in spec.manifests.iter().enumerate() {
        const TYPE: &str = "addons.cluster.x-k8s.io/resource-set";
        let (field, name) = (format!("spec.manifests[{index}]"), &manifest.name);
        let cause = match manifest.kind {
            ManifestKind::ConfigMap => {
                reconcile.config_map(name).await?.is_none().then(|| format!("ConfigMap {name} does not exist"))
            }
            ManifestKind::Secret => {
                let kind = secrets.get(&reconcile.namespace, name).await?.and_then(|secret| secret.type_);
                (kind.as_deref() != Some(TYPE)).then(|| format!("there is no Secret {name} of type {TYPE}"))
            }
        };
        found.refuse(&field, cause);
    }
    Ok(())
}
