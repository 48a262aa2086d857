//! The OpenStackRestore controller.
//!
//! A KubeadmControlPlane only ever joins machines to a cluster that answers. So its machines are deleted, it is made to
//! forget that it has run, and the machine that it then starts anew fills etcd from the backup first.

mod checks;
mod clean;
mod control_plane;

use capo_api::annotation::RESTORE;
use capo_api::blueprint::etcd::ETCD_LABEL;
use capo_api::capi::{self, Cluster, Machine};
use capo_api::condition::Reason;
use capo_api::restore::{Phase, Progress, RestoreStatus};
use capo_api::{OpenStackBlueprint, OpenStackMachine, OpenStackRestore, OpenStackServer, non_empty};
use capo_backup::catalogue;
use capo_runtime::workflow::{OwnAnnotation, Workflow};
use capo_runtime::{Controllers, EventType, NotReady, Reconcile, Reconciler, Retry, Step};
use jiff::SignedDuration;

use self::control_plane::{ControlPlane, waiting};
use crate::shared::backup::job;
use crate::shared::{identity, related};

/// For a store that does not answer, and for the backup of the present state.
const PATIENCE: SignedDuration = SignedDuration::from_mins(5);
/// After this, a first machine that has not come up is replaced.
const START_PATIENCE: SignedDuration = SignedDuration::from_mins(30);

pub fn setup(controllers: &mut Controllers) {
    let builder = controllers.add::<RestoreReconciler>().with(identity::watches).watches(related::wake_parts);
    builder.reads::<OpenStackBlueprint>().reads::<Machine>().reads::<OpenStackMachine>().reads::<OpenStackServer>();
}

pub struct RestoreReconciler;

impl Reconciler for RestoreReconciler {
    type Object = OpenStackRestore;

    async fn apply(
        object: &OpenStackRestore,
        reconcile: &Reconcile,
        cluster: Option<&Cluster>,
        status: &mut RestoreStatus,
    ) -> Step {
        let mut work = Workflow::open_or_restart(reconcile, OwnAnnotation { meta: &object.metadata, key: RESTORE });
        let step = Box::pin(proceed(object, reconcile, cluster, &mut work)).await;
        let Progress { phase, backup, .. } = work.state();
        (status.phase, status.backup) = (Some(*phase), Some(backup.clone()).filter(|name| !name.is_empty()));
        step
    }

    /// Half way there is no control plane, and the next machine would start an empty cluster. So it goes on to its end.
    async fn delete(object: &OpenStackRestore, reconcile: &Reconcile, cluster: Option<&Cluster>) -> Step {
        if !(object.is_active() && object.progress().has_begun) {
            return Ok(());
        }
        Self::apply(object, reconcile, cluster, &mut RestoreStatus::default()).await
    }
}

type Work<'a> = Workflow<'a, Progress, OwnAnnotation<'a>>;

async fn proceed(
    object: &OpenStackRestore,
    reconcile: &Reconcile,
    cluster: Option<&Cluster>,
    work: &mut Work<'_>,
) -> Step {
    let (state, now) = (work.state().clone(), reconcile.now());
    let next = match state.phase {
        Phase::Done => return Ok(()),
        Phase::Refused => return Err(NotReady::needs_user(Reason::RestoreRefused, state.refusal)),
        _ => match cluster.filter(|cluster| cluster.metadata.deletion_timestamp.is_none()) {
            Some(cluster) => step(object, reconcile, cluster, &state).await?,
            None => {
                if let Some(cluster) = cluster.filter(|_| state.has_begun) {
                    ControlPlane { reconcile, cluster }.release().await?;
                }
                let refusal = format!("there is no Cluster {}, or it is being deleted", object.spec.cluster_name);
                Progress { phase: Phase::Refused, refusal, ..state }
            }
        },
    };
    let phase = next.phase;
    work.advance(Progress { since: now, ..next }, ()).await?;
    reconcile.event(EventType::Normal, Reason::Restoring.to_string(), format!("the restore is at the step {phase:?}"));
    match phase {
        Phase::Done => Ok(()),
        Phase::Refused => Err(NotReady::needs_user(Reason::RestoreRefused, work.state().refusal.clone())),
        _ => Err(waiting("the next step")),
    }
}

/// The blueprint replaces a managed etcd. Until the old members are gone, a control plane would find their data.
fn etcd_is_new(object: &OpenStackRestore, reconcile: &Reconcile) -> Step {
    let (stores, namespace, name) = (&reconcile.context.stores, &reconcile.namespace, &object.spec.cluster_name);
    let is_managed = stores.get::<OpenStackBlueprint>(namespace, name).is_some_and(|it| it.spec.etcd.is_some());
    let Some(token) = object.etcd_token().filter(|_| is_managed) else { return Ok(()) };
    let servers = related::etcd_servers(stores, namespace, name);
    let is_new = !servers.is_empty() && servers.iter().all(|it| capi::label(&it.metadata, ETCD_LABEL) == Some(&token));
    if is_new { Ok(()) } else { Err(waiting("etcd's servers to be replaced")) }
}

/// The state after this step, or why it goes on.
async fn step(object: &OpenStackRestore, reconcile: &Reconcile, cluster: &Cluster, state: &Progress) -> Step<Progress> {
    let (control_plane, now) = (ControlPlane { reconcile, cluster }, reconcile.now());
    let to = |phase| Progress { phase, has_begun: state.has_begun || phase == Phase::Stopping, ..state.clone() };
    let is_other = non_empty(&object.spec.backup).is_some_and(|name| name != state.backup);
    match state.phase {
        Phase::Checking => match checks::prepare(object, reconcile, &control_plane, state).await {
            Ok(backup) => Ok(Progress {
                backup,
                ..to(if state.has_begun || object.keeps_etcd() { Phase::Stopping } else { Phase::Saving })
            }),
            Err(why) => {
                let age = object.metadata.creation_timestamp.as_ref().map(|it| now.duration_since(it.0));
                let may_pass = why.retry != Retry::NeedsUser && age.is_some_and(|age| age < PATIENCE);
                // A request that was refused must not start by itself when the cause is mended.
                if may_pass || state.has_begun {
                    Err(why)
                } else {
                    Ok(Progress { refusal: why.to_string(), ..to(Phase::Refused) })
                }
            }
        },
        _ if is_other => Ok(to(Phase::Checking)),
        Phase::Saving => {
            match job::take(reconcile, &object.spec.cluster_name, &catalogue::name(state.since, "before-restore")).await
            {
                Err(why) if why.is_waiting() && now.duration_since(state.since) < PATIENCE => Err(why),
                saved => {
                    saved.err().inspect(|why| {
                        reconcile.warn_once("NotSaved", format!("the present state is not saved first: {why}"))
                    });
                    Ok(to(Phase::Stopping))
                }
            }
        }
        Phase::Stopping => control_plane.stop().await.map(|()| to(Phase::Starting)),
        Phase::Starting => match async {
            etcd_is_new(object, reconcile)?;
            control_plane.start().await
        }
        .await
        {
            Err(_) if now.duration_since(state.since) > START_PATIENCE => Ok(to(Phase::Checking)),
            started => started.map(|()| to(Phase::Cleaning)),
        },
        Phase::Cleaning | Phase::Done | Phase::Refused => {
            clean::workload(reconcile, &control_plane).await?;
            control_plane.release().await?;
            // It holds keys, and the request may be kept for long.
            reconcile.delete_secret(&object.script_secret()).await.map(|()| to(Phase::Done))
        }
    }
}
