//! What the cluster's own objects say has failed.

use capo_api::condition::{self, Condition, READY, Reason, Truth};
use capo_api::finding::Severity;
use capo_api::kind::Kind;
use capo_api::{OpenStackBlueprint, capi};
use capo_kinds::blueprint;
use capo_runtime::Reconcile;
use kube::ResourceExt;

use super::report::{Link, Report};
use crate::target::Target;

/// Longer than a provider that runs takes to say anything of an object.
const SILENCE: jiff::SignedDuration = jiff::SignedDuration::from_mins(1);

const RAISE: &str = "Raise that quota, or free some of it. The cluster goes on by itself.";
const MEND: &str = "Mend the field or the resource that is named.";
pub const RENEW: &str = "Put working credentials into the Secret. The cluster goes on by itself.";

/// `None` for what only follows from another failure, or is looked into at its source.
fn meaning(reason: Reason) -> Option<(Link, &'static str)> {
    use Reason::*;
    Some(match reason {
        OpenStackAuthenticationFailed => (Link::Credentials, RENEW),
        QuotaExceeded => (Link::Quota, RAISE),
        InvalidSpec | ReferenceNotFound | ReferenceAmbiguous | NotOwned | InvalidBootstrapData | ImageNotSigned => {
            (Link::Spec, MEND)
        }
        InstanceStateError | NotEnoughHosts | VolumeError => {
            (Link::Servers, "Mend what Nova or Cinder says, or choose another flavor or zone.")
        }
        InstanceDeleted => (
            Link::Servers,
            "Delete its Machine, unless most of the control plane is gone with it; then run `capo-rs restore`.",
        ),
        ControlPlaneLost => (Link::Servers, "Delete no Machine. Run `capo-rs restore`."),
        LoadBalancerError | FloatingIPError => {
            (Link::LoadBalancer, "Do what the message says, or ask the cloud's operator.")
        }
        AddonFailed | HelmProviderMissing | BackupFailed | EtcdUnhealthy | EncryptionKeyLost => {
            (Link::Addons, "Mend what the message names.")
        }
        ProviderTooOld => (Link::Provider, "Upgrade capo-rs."),
        _ => return None,
    })
}

fn of<K: Kind>(object: &K, report: &mut Report) {
    let title = format!("{} {}", K::kind(&()), object.name_any());
    let is_old = object
        .meta()
        .creation_timestamp
        .as_ref()
        .is_some_and(|it| jiff::Timestamp::now().duration_since(it.0) > SILENCE);
    if object.conditions().is_empty() && is_old {
        report.add(
            Link::Provider,
            format!("no controller has seen {title}"),
            "Look at the Pods in the namespace capo-system.",
        );
    }
    for it in object.conditions().iter().filter(|it| it.status != Truth::True) {
        if let Some((link, fix)) = it.known_reason().and_then(meaning) {
            report.add(link, format!("{title}: {}", it.message.as_deref().unwrap_or_default()), fix);
        }
    }
}

/// They are made again, since their condition has them only as text.
async fn failed_checks(object: &OpenStackBlueprint, target: &Target, report: &mut Report) {
    let reconcile = Reconcile::once(object, &target.context, capo_cloud::Instant::now());
    let checked =
        async { blueprint::check(object, &reconcile, &Box::pin(blueprint::preview(object, &reconcile)).await?).await };
    let all =
        Box::pin(checked).await.err().filter(|why| why.reason == Reason::ChecksFailed).map(|why| why.to_findings().0);
    for finding in all.into_iter().flatten().filter(|it| it.severity == Severity::Error) {
        let (link, fix) = match &finding.field {
            field if field.starts_with("quota") => (Link::Quota, RAISE),
            field if field.ends_with(".image") => {
                (Link::Images, "Name an image that exists, and holds the pool's Kubernetes version.")
            }
            _ => (Link::Spec, MEND),
        };
        report.add(link, finding, fix);
    }
}

pub async fn check(target: &Target, report: &mut Report) {
    let is_paused = target.cluster.as_ref().is_some_and(|it| it.spec.paused || capi::is_paused(&it.metadata));
    if is_paused || target.blueprint.as_ref().is_some_and(|it| capi::is_paused(&it.metadata)) {
        let fix = "Set the Cluster's spec.paused to false, and remove any annotation cluster.x-k8s.io/paused.";
        report.add(Link::Provider, "the cluster is paused, so nothing is created or mended", fix);
    }
    target.infrastructure.iter().for_each(|it| of(&**it, report));
    target.machines().iter().for_each(|it| of(&**it, report));
    target.etcd_servers().iter().for_each(|it| of(&**it, report));
    target.blueprint.iter().for_each(|it| of(&**it, report));
    let has_failed = |it: &Condition| it.known_reason() == Some(Reason::ChecksFailed);
    if let Some(object) = target.blueprint.as_ref().filter(|it| it.conditions().iter().any(has_failed)) {
        failed_checks(object, target, report).await;
    }
    let own = target
        .blueprint
        .as_ref()
        .map(|it| it.conditions())
        .or(target.infrastructure.as_ref().map(|it| it.conditions()));
    report.waiting_for = own
        .and_then(|all| condition::get(all, READY))
        .filter(|it| it.status != Truth::True)
        .and_then(|it| it.message.clone());
}
