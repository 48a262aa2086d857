//! Applies a blueprint's objects: after the checks, and the control plane before the workers.

use std::time::Duration;

use capo_api::annotation::{ADOPT, APPLIED_BY, GENERATED, REPAIR, ROTATE};
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::blueprint::{BlueprintSpec, CONTROL_PLANE};
use capo_api::condition::{CHECKS_PASSED, Reason};
use capo_api::finding::Findings;
use capo_api::{OpenStackBlueprint, capi, version};
use capo_render::blueprint::{AUTOSCALER_MIN, Facts, KUBE_VIP_HOSTS, Pool, Rendered, needs_hosts_file, render};
use capo_runtime::generated::{Generated, Key};
use capo_runtime::{NotReady, Reconcile, Step, Timer};
use kube::ResourceExt;
use serde_json::{Value, json};

use super::checks::{self, Growth};
use super::live::Live;
use super::state::State;
use super::{channel, cni, handover, prune};
use crate::shared::identity;

pub const PROVIDER_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Cluster API's counts are of the old spec for a moment after an apply.
const TAKE_EFFECT: Timer = Timer::new("applied", Duration::from_secs(5));

pub struct Rollout<'a> {
    pub object: &'a OpenStackBlueprint,
    pub reconcile: &'a Reconcile,
    pub generated: Generated<'a>,
    pub live: &'a Live<'a>,
}

pub fn version_of(pool: &Pool) -> Option<&str> {
    let spec = &pool.owners.first()?["spec"];
    spec["version"].as_str().or(spec["template"]["spec"]["version"].as_str())
}

/// How many more machines than its size a control plane or a MachineDeployment has while it rolls.
fn surge(owner: &Value, size: u64) -> u64 {
    let given = &owner["spec"]["rollout"]["strategy"]["rollingUpdate"]["maxSurge"];
    let percent = given.as_str().and_then(|text| text.strip_suffix('%')?.parse::<u64>().ok());
    given.as_u64().or(percent.map(|percent| size.saturating_mul(percent).div_ceil(100))).unwrap_or(1).min(size)
}

/// Such a control plane gets the file with its next version, which rolls it anyway.
fn lacks_hosts_file(running: &Value, spec: &BlueprintSpec) -> bool {
    let mut files = running["kubeadmConfigSpec"]["files"].as_array().into_iter().flatten();
    running["version"] == spec.version && files.all(|file| file["path"] != KUBE_VIP_HOSTS)
}

fn lacks_dns_repository(running: &Value) -> bool {
    let settings = &running["kubeadmConfigSpec"]["clusterConfiguration"];
    settings["imageRepository"].is_string() && settings["dns"]["imageRepository"].is_null()
}

impl Rollout<'_> {
    pub async fn render(&self, status: &mut BlueprintStatus) -> Step<(Rendered, Facts)> {
        let (spec, live) = (&self.object.spec, self.live);
        let channel = channel::read(self.reconcile, spec).await?;
        let runs = |pool: &str, text: &str| {
            live.machines_of(pool).any(|machine| machine.spec.version.as_deref() == Some(text))
        };
        channel::advise(self.reconcile, spec, channel.as_ref(), status, runs)?;
        let running = self.running_control_plane().await?;
        let facts = Facts {
            omits_hosts_file: running.as_ref().is_some_and(|it| lacks_hosts_file(it, spec)),
            omits_dns_repository: running.as_ref().is_some_and(lacks_dns_repository),
            without_cni: cni::pools_without(self.object, live),
            ..Facts::new(&spec.cluster_spec(), live.infrastructure.as_deref())
        };
        let mut rendered = render(&self.object.name_any(), spec, &facts, channel.as_ref())?;
        self.adjust(&mut rendered);
        Ok((rendered, facts))
    }

    /// Its spec, where what is rendered depends on that.
    async fn running_control_plane(&self) -> Step<Option<Value>> {
        let spec = &self.object.spec;
        if !(needs_hosts_file(spec) || spec.image_repository.is_some()) || self.live.cluster.is_none() {
            return Ok(None);
        }
        let key = Key::new("KubeadmControlPlane", &format!("{}-{CONTROL_PLANE}", self.object.name_any()));
        Ok(self.generated.get(&key).await?.map(|mut running| running.data["spec"].take()))
    }

    /// A region's credentials come with the cluster, so there its machines are checked after that.
    pub fn has_credentials(&self) -> bool {
        let status = self.live.infrastructure.as_ref().and_then(|it| it.status.as_ref());
        self.object.spec.infrastructure.region().is_none() || status.is_some_and(|status| status.credentials.is_some())
    }

    pub async fn run(&self, status: &mut BlueprintStatus) -> Step {
        let ((mut rendered, facts), live) = (self.render(status).await?, self.live);
        let growing = State::of(&self.reconcile.record).growing;
        handover::hold_sizes(&mut rendered, live, &growing);
        let lack =
            facts.lack(&self.object.spec).or((!self.has_credentials()).then_some("the cluster has no credentials yet"));
        // Before all that may hold a pool back: these checks must let go whatever else is wrong.
        let spares = |pool: &&Pool| facts.without_cni.contains(&pool.name);
        let lenient = rendered.pools.iter().filter(spares).flat_map(|pool| &pool.health_check);
        self.apply(lenient.filter(|check| self.generated.has(&Key::of(check)))).await?;
        let mut held = Ok(());
        let mut pools: Vec<&Pool> = rendered
            .pools
            .iter()
            .filter(|pool| self.may_go(pool).inspect_err(|why| held = Err(why.clone())).is_ok())
            .collect();
        let checked = self.check(&rendered, &pools).await;
        checked.iter().flat_map(Findings::lines).for_each(|warning| self.reconcile.warn_once("CheckWarning", warning));
        if let Err(why) = &checked {
            if self.is_new(&rendered) {
                return Err(why.clone());
            }
            // What asks nothing more of the cloud goes ahead.
            pools.retain(|pool| self.growth(pool).is_none());
        }
        let is_checked = |object: &&Value| checked.is_ok() || Some(*object) != rendered.resource_set.as_ref();
        let mut is_changed = self.apply(rendered.common().filter(is_checked)).await?;
        let held = checked.clone().and(held);
        self.reconcile.annotate(GENERATED, "true").await?;
        if let Some(lack) = lack {
            return Err(NotReady::waiting(
                Reason::WaitingForClusterInfrastructure,
                live.trouble().unwrap_or(lack.into()),
            ));
        }
        for pool in pools {
            is_changed |= self.apply(pool.objects()).await?;
            status
                .pools
                .iter_mut()
                .filter(|it| it.name == pool.name)
                .for_each(|it| it.version = version_of(pool).map(String::from));
        }
        let held = held.and(handover::require_successors(&rendered, live, &self.generated, &growing));
        let pruned = prune::surplus(self.reconcile, &self.generated, &rendered, live, held.is_ok()).await;
        held.and(pruned)?;
        if is_changed {
            TAKE_EFFECT.reset(self.reconcile, "");
        }
        let left = TAKE_EFFECT.left(self.reconcile, "");
        if !left.is_zero() && (is_changed || !self.was_ready()) {
            return Err(NotReady::waiting_for(
                left,
                Reason::RollingOut,
                "waiting for Cluster API to take up the change",
            ));
        }
        Ok(())
    }

    fn was_ready(&self) -> bool {
        let conditions = self.object.status.as_ref().map_or(&[][..], |status| &status.conditions);
        capo_api::condition::get(conditions, capo_api::condition::READY)
            .is_some_and(|ready| ready.reason.as_deref() == Some("Ready"))
    }

    /// What only the controller knows.
    fn adjust(&self, rendered: &mut Rendered) {
        // So that a move takes both, and a Cluster outlives no blueprint.
        rendered.cluster["metadata"]["ownerReferences"] = json!([self.reconcile.owner_reference()]);
        if self.live.cluster.is_none() {
            self.generated.surplus([].iter()).iter().for_each(|key| self.generated.invalidate(key));
        }
        for deployment in rendered.pools.iter_mut().skip(1).flat_map(|pool| &mut pool.owners) {
            let (key, scaled) =
                (Key::of(deployment), deployment["metadata"]["annotations"][AUTOSCALER_MIN].is_string());
            let live = self.live.deployment(&key.name);
            if scaled && (live.is_some() || self.generated.has(&key)) {
                deployment["spec"].as_object_mut().and_then(|spec| spec.remove("replicas"));
            }
            if live.is_none_or(|live| !scaled && json!(live.spec.replicas) != deployment["spec"]["replicas"]) {
                self.generated.invalidate(&key);
            }
        }
        for (key, is_of_cluster) in [(ROTATE, false), (ADOPT, false), (REPAIR, true)] {
            if let Some(value) = capi::annotation(&self.object.metadata, key) {
                let reader = if is_of_cluster { &mut rendered.cluster } else { &mut rendered.infrastructure };
                reader["metadata"]["annotations"][key] = value.into();
            }
        }
        if let Some(filter) = capi::label(&self.object.metadata, capi::WATCH_FILTER_LABEL) {
            rendered
                .objects_mut()
                .for_each(|object| object["metadata"]["labels"][capi::WATCH_FILTER_LABEL] = filter.into());
        }
    }

    /// A pool that has to wait is left whole as it is, since its new image goes with its new version.
    fn may_go(&self, pool: &Pool) -> Step {
        let (Some(running), Some(wanted)) =
            (self.live.control_plane_version(), version_of(pool).and_then(version::parse))
        else {
            return Ok(());
        };
        let cause = if pool.name != CONTROL_PLANE {
            version::is_older(&running, &wanted).then(|| format!("the control plane is still at v{running}"))
        } else if running == wanted {
            None
        } else {
            let behind = self.live.oldest_worker_version().and_then(|worker| version::bad_skew(&worker, &wanted));
            version::bad_step(&running, &wanted).or(behind.map(|cause| format!("a worker's {cause}")))
        };
        cause.map_or(Ok(()), |cause| {
            Err(NotReady::waiting(Reason::RollingOut, format!("{} waits to go to v{wanted}: {cause}", pool.name)))
        })
    }

    fn is_new(&self, rendered: &Rendered) -> bool {
        !self.generated.has(&Key::of(&rendered.infrastructure)) || self.live.cluster.is_none()
    }

    /// Checks what is new or grows, and nothing else: a pool that stays as it is must not hold up another.
    pub async fn check(&self, rendered: &Rendered, pools: &[&Pool]) -> Step<Findings> {
        if !self.has_credentials() {
            return Ok(Findings::default());
        }
        let growth: Vec<Growth<'_>> = pools.iter().filter_map(|pool| self.growth(pool)).collect();
        let is_new = self.is_new(rendered);
        let has_manifests = rendered.resource_set.as_ref().is_some_and(|set| self.generated.is_changed(set));
        self.reconcile
            .with_condition(CHECKS_PASSED, async {
                if growth.is_empty() && !is_new && !has_manifests {
                    return Ok(Findings::default());
                }
                let identity =
                    self.live.infrastructure.as_ref().filter(|it| it.spec.region().is_some()).map(|it| it.identity());
                let scope = identity::visit(
                    self.reconcile,
                    identity.as_ref().unwrap_or(&self.object.spec.infrastructure.identity_ref),
                )
                .await?;
                checks::run(&scope, self.object, &growth, is_new).await
            })
            .await
    }

    fn growth<'p>(&self, pool: &'p Pool) -> Option<Growth<'p>> {
        if !pool.templates.iter().chain(&pool.owners).any(|object| self.generated.is_changed(object)) {
            return None;
        }
        let size = |owner: &Value| {
            let live = self.live.deployment(&Key::of(owner).name).and_then(|live| live.spec.replicas);
            let least = owner["metadata"]["annotations"][AUTOSCALER_MIN].as_str().and_then(|text| text.parse().ok());
            owner["spec"]["replicas"].as_u64().or(live.and_then(|count| count.try_into().ok())).or(least).unwrap_or(0)
        };
        let (sizes, existing): (Vec<u64>, _) =
            (pool.owners.iter().map(size).collect(), self.live.machines_of(&pool.name).count() as u64);
        let is_new = |template: &Value| !self.generated.has(&Key::of(template));
        let upgrades =
            self.live.machines_of(&pool.name).any(|machine| machine.spec.version.as_deref() != version_of(pool));
        let rolls = existing > 0 && (upgrades || pool.templates.iter().any(is_new));
        let peak = |(owner, size): (&Value, &u64)| size.saturating_add(if rolls { surge(owner, *size) } else { 0 });
        let peaks: Vec<u64> = pool.owners.iter().zip(&sizes).map(peak).collect();
        let (total, peak) = (sizes.iter().sum::<u64>(), peaks.iter().sum::<u64>());
        let more = total.saturating_sub(existing) + (peak - total);
        let first = !pool.owners.iter().any(|owner| self.generated.has(&Key::of(owner)));
        (more > 0 || rolls || pool.templates.iter().any(is_new)).then(|| Growth {
            pool,
            more,
            first,
            largest: peaks.into_iter().max().unwrap_or(0),
            version: version_of(pool).filter(|_| first || upgrades || pool.templates.first().is_some_and(is_new)),
        })
    }

    /// Whether any of them changed.
    async fn apply(&self, objects: impl Iterator<Item = &Value>) -> Step<bool> {
        let mut is_changed = false;
        for object in objects.collect::<Vec<_>>() {
            if self.generated.is_changed(object) {
                is_changed = true;
                self.reconcile.annotate(APPLIED_BY, PROVIDER_VERSION).await?;
            }
            self.generated.apply(object).await?;
        }
        Ok(is_changed)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_surge_is_a_number_or_a_share_rounded_up_and_never_more_than_the_size() {
        for (given, expected) in [(json!(null), 1), (json!(3), 3), (json!("25%"), 3), (json!(99), 10)] {
            let owner = json!({"spec": {"rollout": {"strategy": {"rollingUpdate": {"maxSurge": given}}}}});
            assert_eq!(super::surge(&owner, 10), expected);
        }
    }
}
