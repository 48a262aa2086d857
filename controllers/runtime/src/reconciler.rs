//! What a kind supplies, and the order of a reconcile: settle pause and finalizer, then apply or delete.

use std::sync::Arc;
use std::time::Duration;

use capo_api::capi::{self, Cluster};
use capo_api::condition::{self, Condition, READY, Reason};
use capo_api::kind::Kind;
use kube::Resource;

use crate::not_ready::{NotReady, Step};
use crate::reconcile::Reconcile;
use crate::report::Outcome;
use crate::store::Stores;

pub trait Reconciler: 'static {
    type Object: Kind;

    /// How old a list may be and still show a new object what is in its way.
    const LOOKBACK: Duration = Duration::from_secs(30);
    /// Whether it stores its record before all that its deletion has to undo, so that the finalizer can go along.
    const RECORDS_FIRST: bool = false;
    /// The entry of `--feature-gates` that can turn it off.
    const FEATURE_GATE: Option<&str> = None;

    /// The `--watch-filter` of the manager that the object is meant for.
    fn watch_filter(object: &Self::Object, _stores: &Stores) -> Option<String> {
        capi::label(object.meta(), capi::WATCH_FILTER_LABEL).map(String::from)
    }

    /// Whether the object has the owners that it needs. Nothing is provisioned before that.
    fn is_owned(_object: &Self::Object, _reconcile: &Reconcile, _cluster: Option<&Cluster>) -> bool {
        true
    }

    /// Whether the object may have resources that an earlier provider made.
    fn has_evidence(_object: &Self::Object) -> bool {
        false
    }

    fn apply(
        object: &Self::Object,
        reconcile: &Reconcile,
        cluster: Option<&Cluster>,
        status: &mut <Self::Object as Kind>::Status,
    ) -> impl Future<Output = Step> + Send;

    /// All that is done while the object or its Cluster is paused.
    fn while_paused(
        _object: &Self::Object,
        _reconcile: &Reconcile,
        _cluster: Option<&Cluster>,
        _status: &mut <Self::Object as Kind>::Status,
    ) -> impl Future<Output = Step> + Send {
        async { Ok(()) }
    }

    /// Done when the finalizer may go.
    fn delete(
        _object: &Self::Object,
        _reconcile: &Reconcile,
        _cluster: Option<&Cluster>,
    ) -> impl Future<Output = Step> + Send {
        async { Ok(()) }
    }
}

pub async fn run<R: Reconciler>(
    object: &R::Object,
    reconcile: &Reconcile,
    status: &mut <R::Object as Kind>::Status,
) -> Step<Outcome> {
    let deleting = object.meta().deletion_timestamp.is_some();
    let cluster = cluster_of(reconcile, deleting).await?;
    if capi::is_paused(object.meta()) || cluster.as_ref().is_some_and(|cluster| cluster.spec.paused) {
        Box::pin(R::while_paused(object, reconcile, cluster.as_deref(), status)).await?;
        return Ok(Outcome::Paused);
    }
    for meta in [object.meta()].into_iter().chain(cluster.as_ref().map(|it| it.meta())) {
        if let Some(problem) = capi::annotation(meta, crate::watch::UNREADABLE) {
            return Err(NotReady::needs_user(Reason::InvalidSpec, problem));
        }
    }
    if deleting {
        Box::pin(R::delete(object, reconcile, cluster.as_deref())).await?;
        reconcile.set_finalizer(R::Object::FINALIZER, false).await?;
        return Ok(Outcome::Deleted);
    }
    if !R::is_owned(object, reconcile, cluster.as_deref()) {
        // A replace takes the owners and the finalizer away together.
        if reconcile.has_resources() || (R::has_evidence(object) && !object.conditions().is_empty()) {
            reconcile.set_finalizer(R::Object::FINALIZER, true).await?;
        }
        return Err(waiting_for_owner());
    }
    if R::RECORDS_FIRST && !reconcile.has_resources() && !R::has_evidence(object) {
        reconcile.owe_finalizer(R::Object::FINALIZER).await;
    } else {
        reconcile.set_finalizer(R::Object::FINALIZER, true).await?;
    }
    // The first reconcile can be long, and would leave the old reason beside all that it makes.
    if condition::get(object.conditions(), READY).and_then(Condition::known_reason) == Some(Reason::WaitingForOwner) {
        return Err(NotReady::waiting_for(
            Duration::ZERO,
            Reason::WaitingForOpenStack,
            "its resources are being set up",
        ));
    }
    Box::pin(R::apply(object, reconcile, cluster.as_deref(), status)).await?;
    Ok(Outcome::Applied)
}

pub fn waiting_for_owner() -> NotReady {
    NotReady::waiting(Reason::WaitingForOwner, "waiting for Cluster API to take ownership")
}

async fn cluster_of(reconcile: &Reconcile, deleting: bool) -> Step<Option<Arc<Cluster>>> {
    let Some(name) = &reconcile.cluster_name else { return Ok(None) };
    let cached = reconcile.context.stores.get(&reconcile.namespace, name);
    if cached.is_some() || !deleting {
        return Ok(cached);
    }
    // Deleting without a Cluster skips its pause, so the cache's word is not enough.
    let live = reconcile.api::<Cluster>().get_opt(name).await;
    Ok(live.map_err(|error| NotReady::kubernetes("read the Cluster", &error))?.map(Arc::new))
}
