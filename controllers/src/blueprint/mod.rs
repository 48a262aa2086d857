//! The OpenStackBlueprint controller.

mod channel;
mod cni;
mod live;
mod prune;
mod rollout;

use capo_api::annotation::{ALLOW_OLDER, APPLIED_BY, GENERATED};
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::capi::{self, Cluster};
use capo_api::condition::{Condition, Reason};
use capo_api::{OpenStackBlueprint, validate};
use capo_render::blueprint::{Rendered, api_version};
use kube::ResourceExt;
use semver::Version;

use self::live::Live;
use self::rollout::Rollout;
use crate::generated::{Generated, Key};
use crate::reconcile::{Halt, Kind, Pass, Status, Step};
use crate::store::neighbour;

const PROVIDER_VERSION: &str = env!("CARGO_PKG_VERSION");

impl Status for BlueprintStatus {
    fn conditions(&mut self) -> &mut Vec<Condition> {
        &mut self.conditions
    }
}

impl Kind for OpenStackBlueprint {
    const FINALIZER: Option<&str> = Some("openstackblueprint.infrastructure.cluster.x-k8s.io");
    const LOOKBACK: std::time::Duration = std::time::Duration::ZERO;
    type Status = BlueprintStatus;

    fn current_status(&self) -> Option<&BlueprintStatus> {
        self.status.as_ref()
    }

    fn cluster_name(&self) -> Option<&str> {
        self.metadata.name.as_deref()
    }

    async fn apply(&self, pass: &Pass, cluster: Option<&Cluster>, status: &mut BlueprintStatus) -> Step {
        pass.check_record()?;
        require_recent_provider(self)?;
        validate::blueprint(&self.name_any(), &self.spec)?;
        let generated = generated(pass);
        require_cluster(self, &generated, cluster)?;
        let live = Live::read(self, pass, cluster);
        live.report(status);
        let rollout = Rollout { object: self, pass, generated, live: &live }.run(status).await;
        let cni = cni::ensure(self, pass, &live, status).await;
        rollout?;
        // Then it is the cause of whatever else is not ready.
        if live.machines.iter().any(|machine| machine.lacks_cni()) {
            cni.clone()?;
        }
        live.require_settled(status).and(cni)
    }

    /// Cluster API takes the cluster down in its own order. What it never came to own is pruned after that.
    async fn delete(&self, pass: &Pass, cluster: Option<&Cluster>) -> Step {
        let generated = generated(pass);
        if let Some(cluster) = cluster.filter(|cluster| generated.is_ours(&cluster.metadata)) {
            if cluster.metadata.deletion_timestamp.is_none() {
                generated.delete(&Key::new("Cluster", &self.name_any())).await?;
            }
            let why =
                Live::read(self, pass, Some(cluster)).trouble().map(|text| format!(": {text}")).unwrap_or_default();
            return Err(Halt::waiting(Reason::Deleting, format!("waiting for the Cluster to go{why}")));
        }
        generated.sync(&[]).await
    }
}

/// The objects that a pass would apply.
pub async fn preview(object: &OpenStackBlueprint, pass: &Pass) -> Step<Rendered> {
    let cluster = neighbour(&pass.context.stores.clusters, object, &object.name_any());
    let live = Live::read(object, pass, cluster.as_deref());
    Ok(Rollout { object, pass, generated: generated(pass), live: &live }
        .render(&mut BlueprintStatus::default())
        .await?
        .0)
}

/// The checks that a pass would make.
pub async fn check(object: &OpenStackBlueprint, pass: &Pass) -> Step {
    let (cluster, rendered) =
        (neighbour(&pass.context.stores.clusters, object, &object.name_any()), preview(object, pass).await?);
    let live = Live::read(object, pass, cluster.as_deref());
    Rollout { object, pass, generated: generated(pass), live: &live }
        .check(&rendered, &rendered.pools.iter().collect::<Vec<_>>())
        .await
}

fn generated(pass: &Pass) -> Generated<'_> {
    Generated {
        pass,
        client: pass.context.client.clone(),
        set: "object",
        namespace: Some(&pass.namespace),
        api_version,
    }
}

/// An older provider would drop the fields that it does not know, and roll the cluster back to that.
fn require_recent_provider(object: &OpenStackBlueprint) -> Step {
    let annotation = |key| capi::annotation(&object.metadata, key);
    let (theirs, ours) =
        (annotation(APPLIED_BY).and_then(|text| Version::parse(text).ok()), Version::parse(PROVIDER_VERSION).ok());
    match theirs {
        Some(newer)
            if ours.is_some_and(|ours| ours < newer)
                && annotation(ALLOW_OLDER).is_none_or(|value| value == "false") =>
        {
            let message = format!(
                "capo-rs {newer} has applied it, and this is {PROVIDER_VERSION}; upgrade, or set the annotation {ALLOW_OLDER}"
            );
            Err(Halt::needs_user(Reason::ProviderTooOld, message))
        }
        _ => Ok(()),
    }
}

/// A move brings the blueprint before its Cluster, so one that has been made is never made again.
fn require_cluster(object: &OpenStackBlueprint, generated: &Generated<'_>, cluster: Option<&Cluster>) -> Step {
    match cluster {
        None if capi::annotation(&object.metadata, GENERATED).is_some() => {
            let message = format!(
                "its Cluster has not arrived or was deleted; to make a new one, remove the annotation {GENERATED}"
            );
            Err(Halt::waiting(Reason::ClusterMissing, message))
        }
        Some(cluster) if !generated.is_ours(&cluster.metadata) => Err(Halt::needs_user(
            Reason::NotOwned,
            format!("Cluster {} exists but is not this blueprint's", cluster.name_any()),
        )),
        Some(cluster) if cluster.metadata.deletion_timestamp.is_some() => {
            Err(Halt::waiting(Reason::Deleting, "its Cluster is being deleted"))
        }
        _ => Ok(()),
    }
}
