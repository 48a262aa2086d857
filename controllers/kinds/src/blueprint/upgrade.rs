//! An upgrade over several minor versions: one at a time, each only once the cluster is healthy at the one before.

use std::collections::BTreeMap;
use std::time::Duration;

use capo_api::annotation::UPGRADE;
use capo_api::blueprint::status::{BlueprintStatus, StepState, UpgradeStep};
use capo_api::blueprint::{BlueprintSpec, CONTROL_PLANE};
use capo_api::condition::Reason;
use capo_api::reference::ImageReference;
use capo_api::{digest, version};
use capo_render::channel::Channel;
use capo_runtime::workflow::{OwnAnnotation, Workflow};
use capo_runtime::{EventType, NotReady, Step};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::scope::BlueprintScope;
use super::upgrade_path::{self, Stop};

/// How long a step may go with no machine coming, going or becoming ready.
const PATIENCE: Duration = Duration::from_secs(1800);

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    /// A digest of what the steps were planned for.
    made_for: String,
    /// The last is the spec's own version.
    steps: Vec<Stop>,
    done: usize,
    /// A digest of the pools' counts, and the time by which they have to change.
    progress: String,
    deadline: Option<Timestamp>,
}

pub struct Upgrade<'a> {
    scope: &'a BlueprintScope<'a>,
    work: Workflow<'a, Option<State>, OwnAnnotation<'a>>,
}

impl<'a> Upgrade<'a> {
    pub fn open(scope: &'a BlueprintScope<'a>) -> Self {
        let place = OwnAnnotation { meta: &scope.object.metadata, key: UPGRADE };
        Self { scope, work: Workflow::open_or_restart(scope.reconcile, place) }
    }

    fn current(&self) -> Option<&Stop> {
        self.work.state().as_ref().and_then(|state| state.steps.get(state.done))
    }

    /// Finds the steps and their images, unless those that are stored still lead to `spec`.
    pub async fn plan(&mut self, spec: &BlueprintSpec, channel: Option<&Channel>) -> Step {
        let pools: BTreeMap<_, _> =
            spec.pools().map(|(name, _, it, version)| (name, (it.architecture, version))).collect();
        let made_for = digest::of(&json!(pools));
        if self.work.state().as_ref().is_some_and(|state| state.made_for == made_for) {
            return Ok(());
        }
        let planned = upgrade_path::plan(self.scope, spec, channel, self.current()).await;
        let steps = planned.clone().unwrap_or_default();
        // After a failure the steps that are stored stay, but lead no further.
        if planned.is_ok() {
            self.work.advance((!steps.is_empty()).then(|| State { made_for, steps, ..State::default() }), ()).await?;
        }
        planned.map(drop)
    }

    /// `spec` at the present step. The channel is asked each time, so that a bad image can be replaced there.
    pub fn step_of(&self, spec: &BlueprintSpec, channel: Option<&Channel>) -> BlueprintSpec {
        let mut now = spec.clone();
        let Some((stop, step)) = self.current().and_then(|it| Some((it, version::parse(&it.version)?))) else {
            return now;
        };
        let is_ahead = |text: &str| version::parse(text).is_some_and(|it| version::is_older(&step, &it));
        let image = |name: &str, architecture: Option<_>| -> ImageReference {
            let listed = channel.and_then(|channel| channel.image(&step, architecture.unwrap_or_default()));
            listed.or(stop.images.get(name)).cloned().unwrap_or_default()
        };
        if !is_ahead(&spec.version) {
            return now;
        }
        now.maintenance.iter_mut().for_each(|it| it.auto_update = None);
        now.version = stop.version.clone();
        now.control_plane.pool.machine.options.image = image(CONTROL_PLANE, spec.control_plane.pool.architecture);
        for group in now.workers.iter_mut().filter(|group| is_ahead(spec.version_of(group))) {
            group.version.iter_mut().for_each(|own| own.clone_from(&stop.version));
            group.pool.machine.options.image = image(&group.name, group.pool.architecture);
        }
        now
    }

    pub fn report(&self, status: &mut BlueprintStatus) {
        let State { steps, done, .. } = self.work.state().clone().unwrap_or_default();
        let state = |index: usize| match index.cmp(&done) {
            std::cmp::Ordering::Less => StepState::Done,
            std::cmp::Ordering::Equal => StepState::InProgress,
            std::cmp::Ordering::Greater => StepState::Pending,
        };
        let steps = steps.into_iter().enumerate();
        status.upgrade =
            steps.map(|(index, stop)| UpgradeStep { version: stop.version, state: state(index) }).collect();
    }

    /// Takes the next step once `health` is done. A step that `is_held` has no deadline.
    pub async fn proceed(&mut self, health: Step, is_held: bool, status: &mut BlueprintStatus) -> Step {
        let (Some(mut state), Some(version)) = (self.work.state().clone(), self.current().map(|it| it.version.clone()))
        else {
            return health;
        };
        let (reconcile, now) = (self.scope.reconcile, self.scope.reconcile.now());
        if health.is_ok() && !is_held {
            let next = State { done: state.done + 1, progress: String::new(), deadline: None, ..state };
            self.work.advance(Some(next).filter(|it| it.done < it.steps.len()), ()).await?;
            reconcile.event(EventType::Normal, "Upgraded".into(), format!("the cluster is healthy at {version}"));
            self.report(status);
            let Some(next) = self.current() else { return Ok(()) };
            return Err(NotReady::waiting_for(Duration::ZERO, Reason::RollingOut, format!("{} is next", next.version)));
        }
        let progress = if is_held { String::new() } else { digest::of(&json!(status.pools)) };
        if progress != state.progress {
            (state.progress, state.deadline) = (progress, now.checked_add(PATIENCE).ok().filter(|_| !is_held));
            self.work.advance(Some(state.clone()), ()).await?;
        }
        self.work.requeue_at(state.deadline);
        health.map_err(|why| {
            let message = format!("the upgrade stops at {version} until this is mended: {why}");
            match why.is_waiting() {
                true if state.deadline.is_some_and(|it| it <= now) => {
                    NotReady::needs_user(Reason::UpgradeStalled, message)
                }
                true => why,
                false => why.with_message(message),
            }
        })
    }
}
