//! Holds back a pool's roll: outside the window, while it is paused, and until its turn.

use std::time::Duration;

use capo_api::annotation::ROLL_NOW;
use capo_api::blueprint::CONTROL_PLANE;
use capo_api::blueprint::pool::RolloutKind;
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::condition::Reason;
use capo_api::version;
use capo_render::blueprint::{Pool, RENEWAL_DAYS, Rendered};
use capo_runtime::{NotReady, Step};
use jiff::SignedDuration;
use serde_json::Value;

use super::rollout::TAKE_EFFECT;
use super::running;
use super::scope::BlueprintScope;

const EXPIRY_DAYS: &str = "/rollout/before/certificatesExpiryDays";
/// This close to the end, certificates are renewed whatever holds the control plane.
const LAST_DAYS: i64 = 7;

pub struct Maintenance<'a> {
    scope: &'a BlueprintScope<'a>,
    /// Why no roll starts now.
    closed: Option<(Reason, String)>,
    /// Whether the control plane has the backup that its next version needs.
    pub backup: Step,
}

/// The rolls that have not started.
pub struct Held {
    /// Those that wait as the user asked. The cluster is ready without them.
    pub by_request: Step,
    /// Those that wait for another pool, or for a backup.
    pub for_turn: Step,
}

impl Held {
    pub fn any(&self) -> Step {
        self.by_request.clone().and(self.for_turn.clone())
    }
}

impl<'a> Maintenance<'a> {
    pub fn new(scope: &'a BlueprintScope<'a>, is_hibernating: bool) -> Step<Self> {
        let now = scope.reconcile.now();
        let position = scope.object.spec.maintenance.as_ref().map(|it| it.position(now)).transpose()?.flatten();
        if let Some(position) = position {
            scope.reconcile.requeue_after(position.until.duration_since(now).unsigned_abs());
        }
        let is_asked = scope.annotation(ROLL_NOW).is_some_and(|it| scope.state.rolled_for.get().as_deref() != Some(it));
        let closed = match position.filter(|it| !it.is_open && !is_asked) {
            _ if is_hibernating => Some((Reason::Hibernating, "the cluster to wake".into())),
            Some(position) => Some((Reason::WaitingForMaintenanceWindow, format!("the window at {}", position.until))),
            None => None,
        };
        Ok(Self { scope, closed, backup: Ok(()) })
    }

    /// Call when nothing is left to roll.
    pub fn finish(&self) {
        self.scope.annotation(ROLL_NOW).inspect(|request| self.scope.state.rolled_for.set(request));
    }

    fn obstacle(&self, pool: &str) -> Option<NotReady> {
        let paused = self.scope.object.spec.pools().find(|(name, _, it, _)| *name == pool && it.paused == Some(true));
        let paused = paused.map(|(_, path, ..)| (Reason::PoolPaused, format!("{path}.paused to be lifted")));
        let (reason, event) = paused.or(self.closed.clone())?;
        Some(NotReady::waiting(reason, format!("the roll of {pool} waits for {event}")))
    }

    pub fn may_start(&self, pool: &str) -> bool {
        self.obstacle(pool).is_none()
    }

    /// Why a pool has to wait for another. `starting` is one that is about to roll.
    fn turn(&self, pool: &str, starting: Option<&str>, status: &BlueprintStatus) -> Option<NotReady> {
        let BlueprintScope { object, reconcile, live, .. } = self.scope;
        object.spec.maintenance.as_ref().filter(|it| it.sequential == Some(true))?;
        let is_by_hand = |name: &str| {
            let group = object.spec.workers.iter().find(|it| it.name == name);
            group.and_then(|it| it.rollout.as_ref()?.kind) == Some(RolloutKind::OnDelete)
        };
        let mut others = status.pools.iter().filter(|it| it.name != pool && !is_by_hand(&it.name));
        let rolling = others.find(|it| it.up_to_date_replicas < it.replicas).map(|it| it.name.as_str());
        let is_unsure = !TAKE_EFFECT.has_expired(reconcile, "") || !live.has_read_deployments();
        let other = starting.or(rolling).or(is_unsure.then_some("the last change"))?;
        let delay = if is_unsure { TAKE_EFFECT.duration } else { Duration::MAX };
        Some(NotReady::waiting_for(delay, Reason::RollingOut, format!("the roll of {pool} waits for {other}")))
    }

    /// Leaves each pool that may not roll with the machines that it has. All else about it is still applied.
    pub async fn hold(&self, rendered: &mut Rendered, status: &BlueprintStatus) -> Step<Held> {
        let (mut held, mut starting) = (Vec::new(), None);
        // A group cannot get ahead of a control plane that is held.
        let mut ceiling: Option<(version::Version, NotReady)> = None;
        let is_sequential = self.scope.object.spec.maintenance.as_ref().is_some_and(|it| it.sequential == Some(true));
        for pool in &mut rendered.pools {
            let version_of = |pool: &Pool| pool.version().and_then(version::parse);
            let is_ahead = |(highest, _): &&(_, _)| version_of(pool).is_some_and(|it| version::is_older(highest, &it));
            let why = self.obstacle(&pool.name).or(ceiling.as_ref().filter(is_ahead).map(|(_, why)| why.clone()));
            let why = why.or(self.backup.clone().err().filter(|_| pool.name == CONTROL_PLANE));
            let why = why.or(self.turn(&pool.name, starting.as_deref(), status));
            if why.is_none() && !is_sequential {
                continue;
            }
            let Some(owners) = running::owners(self.scope, pool).await? else { continue };
            let Some(why) = why else {
                starting = self.scope.live.require_turn(pool).is_ok().then(|| pool.name.clone());
                continue;
            };
            running::keep(pool, owners);
            if pool.name == CONTROL_PLANE {
                ceiling = version_of(pool).zip(Some(why.clone()));
            }
            held.push(why);
        }
        held.extend(self.time_renewal(&mut rendered.pools[0].owners[0]["spec"]).await?);
        let all = |is_turn| {
            let requests = [Reason::PoolPaused, Reason::WaitingForMaintenanceWindow, Reason::Hibernating];
            let chosen = held.iter().filter(|why| requests.contains(&why.reason) != is_turn);
            chosen.cloned().reduce(NotReady::and).map_or(Ok(()), Err)
        };
        Ok(Held { by_request: all(false), for_turn: all(true) })
    }

    /// Cluster API starts a renewal by itself, so its time is put off until a roll may start.
    async fn time_renewal(&self, control_plane: &mut Value) -> Step<Option<NotReady>> {
        let BlueprintScope { object, reconcile, live, .. } = self.scope;
        let (has_window, why) =
            (object.spec.maintenance.as_ref().is_some_and(|it| it.window.is_some()), self.obstacle(CONTROL_PLANE));
        let Some(days) = control_plane.pointer_mut(EXPIRY_DAYS).filter(|days| **days == RENEWAL_DAYS) else {
            return Ok(None);
        };
        if !has_window && why.is_none() {
            return Ok(None);
        }
        let left = live.certificates_expiry().map(|time| time.duration_since(reconcile.now()));
        if left.is_none_or(|left| left > SignedDuration::from_hours(RENEWAL_DAYS * 24)) {
            *days = LAST_DAYS.into();
            return Ok(None);
        }
        let has_started = self.scope.control_plane().await?.and_then(|it| it.pointer(EXPIRY_DAYS)) == Some(days);
        let why = why.filter(|why| !has_started || why.reason != Reason::WaitingForMaintenanceWindow);
        why.iter().for_each(|_| *days = LAST_DAYS.into());
        Ok(why)
    }
}
