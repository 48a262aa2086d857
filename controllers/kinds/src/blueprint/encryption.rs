//! The keys that encrypt a cluster's Secrets, and the way from one to the next.
//!
//! Every API server learns the new key before any writes with it, and the old one goes only when nothing needs it.
//! To turn encryption on or off is the same way, from or to no key.

use std::time::Duration;

use base64::prelude::*;
use capo_api::annotation::ROTATE_KEY;
use capo_api::blueprint::CONTROL_PLANE;
use capo_api::blueprint::status::{BlueprintStatus, EncryptionStatus, PoolStatus, RotationPhase};
use capo_api::condition::Reason;
use capo_render::encryption::{ENCRYPTION_FILE, Keys, PLAIN, file_of, key_name, secret_name};
use capo_runtime::workflow::{SecretKey, Workflow};
use capo_runtime::{EventType, NotReady, SecretData, Step};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::ByteString;
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use ring::rand::SystemRandom;
use serde::{Deserialize, Serialize};

use super::scope::BlueprintScope;
use crate::shared::rewrite;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
    phase: Option<RotationPhase>,
    old: u32,
    new: u32,
    created_at: Timestamp,
    /// The last request that was met.
    request: String,
    /// Where the rewriting goes on.
    next_page: Option<String>,
}

impl State {
    fn keys(&self) -> Keys {
        match self.phase {
            Some(RotationPhase::Add) => Keys::new(&[self.old, self.new]),
            Some(RotationPhase::Promote | RotationPhase::Rewrite) => Keys::new(&[self.new, self.old]),
            Some(RotationPhase::Retire) | None => Keys::new(&[self.new]),
        }
    }
}

pub struct Encryption<'a> {
    scope: &'a BlueprintScope<'a>,
    work: Workflow<'a, State, SecretKey>,
    data: SecretData,
}

impl<'a> Encryption<'a> {
    pub async fn open(scope: &'a BlueprintScope<'a>) -> Step<Self> {
        let (reconcile, name) = (scope.reconcile, secret_name(&scope.name));
        let lost = || {
            let message = format!(
                "Secret {name} lacks the keys that the control plane uses; restore it, since no other key can read the \
                 cluster's Secrets. Each control-plane machine has them in {ENCRYPTION_FILE}"
            );
            NotReady::needs_user(Reason::EncryptionKeyLost, message)
        };
        let data =
            reconcile.context.secrets.follow(&reconcile.namespace, &name, &reconcile.wake()).await?.unwrap_or_default();
        let work = Workflow::<State, _>::open(reconcile, SecretKey::follow(reconcile, &name, "rotation").await?)
            .map_err(|_| lost())?;
        let has_state = *work.state() != State::default();
        if has_state || scope.object.spec.control_plane.encryption.is_some() || scope.state.has_keys.get().is_some() {
            let used = scope.control_plane().await?.and_then(|it| file_of(&it["kubeadmConfigSpec"]));
            if used.is_some_and(|file| !has_state || !data.contains_key(file)) {
                return Err(lost());
            }
        }
        Ok(Self { scope, work, data })
    }

    /// The state with which a rotation, or a new cluster, starts now.
    async fn start(&self) -> Step<Option<State>> {
        let (state, now) = (self.work.state(), self.scope.reconcile.now());
        let wanted = self.scope.object.spec.control_plane.encryption.as_ref();
        let request = self.scope.annotation(ROTATE_KEY).unwrap_or(&state.request);
        let age =
            wanted.and_then(|it| it.rotate_after_days).map(|days| SignedDuration::from_hours(i64::from(days) * 24));
        let due = age.and_then(|age| state.created_at.checked_add(age).ok());
        self.work.requeue_at(due);
        let new = match wanted {
            _ if state.phase.is_some() => return Ok(None),
            None if state.new != PLAIN => PLAIN,
            Some(_) if state.new == PLAIN || request != state.request || due.is_some_and(|due| due <= now) => (1
                ..=u32::MAX)
                .find(|number| *number > state.new && !self.data.contains_key(&key_name(*number)))
                .unwrap_or(1),
            _ => return Ok(None),
        };
        let is_first = state.new == PLAIN && self.scope.control_plane().await?.is_none();
        let phase = (!is_first).then_some(RotationPhase::Add);
        Ok(Some(State { phase, old: state.new, new, created_at: now, request: request.into(), next_page: None }))
    }

    pub async fn begin(&mut self) -> Step {
        let Some(next) = self.start().await? else { return Ok(()) };
        if next.new != PLAIN {
            let key = ring::rand::generate::<[u8; 32]>(&SystemRandom::new())
                .map_err(|_| NotReady::needs_user(Reason::KubernetesError, "the system gives no random numbers"))?;
            self.data.insert(key_name(next.new), ByteString(BASE64_STANDARD.encode(key.expose()).into()));
        }
        self.scope.state.has_keys.set("true");
        self.store(next).await
    }

    /// A key, the file that holds it and the step are one write. Retired keys stay, for the backups that need them.
    async fn store(&mut self, next: State) -> Step {
        if let Some(name) = next.keys().file_name() {
            let file = next.keys().file(|key| str::from_utf8(&self.data.get(key)?.0).ok()).ok_or_else(|| {
                let message =
                    format!("Secret {} has lost a key that is in use; restore it", secret_name(&self.scope.name));
                NotReady::needs_user(Reason::EncryptionKeyLost, message)
            })?;
            self.data.insert(name, ByteString(file.into()));
        }
        self.work.advance(next, self.data.clone()).await
    }

    pub fn keys(&self) -> Keys {
        self.work.state().keys()
    }

    /// As they will be once [`Self::begin`] has run.
    pub async fn next_keys(&self) -> Step<Keys> {
        Ok(self.start().await?.map_or(self.keys(), |state| state.keys()))
    }

    pub fn report(&self, status: &mut BlueprintStatus) {
        let State { phase, new, created_at, .. } = *self.work.state();
        status.encryption = (new != PLAIN || phase.is_some()).then(|| EncryptionStatus {
            key: (new != PLAIN).then(|| key_name(new)),
            created_at: (new != PLAIN).then(|| format!("{created_at:.0}")),
            rotation: phase,
        });
    }

    /// Done when no rotation is under way.
    pub async fn proceed(&mut self, status: &mut BlueprintStatus) -> Step {
        let (state, reconcile) = (self.work.state().clone(), self.scope.reconcile);
        let Some(phase) = state.phase else { return Ok(()) };
        let message = format!("the encryption key's rotation is at the step {phase:?}");
        if !status.pool(CONTROL_PLANE).is_some_and(PoolStatus::is_settled) || !self.is_on_all_machines().await? {
            return Err(NotReady::waiting(Reason::RollingOut, message));
        }
        let (phase, next_page) = match phase {
            RotationPhase::Add => (Some(RotationPhase::Promote), None),
            RotationPhase::Promote => (Some(RotationPhase::Rewrite), None),
            RotationPhase::Rewrite => {
                match rewrite::secrets(reconcile, &self.scope.name, state.next_page.as_deref()).await? {
                    None => (Some(RotationPhase::Retire), None),
                    more => (Some(phase), more),
                }
            }
            RotationPhase::Retire => (None, None),
        };
        self.store(State { phase, next_page, ..state }).await?;
        self.report(status);
        if phase.is_none() {
            reconcile.event(EventType::Normal, "KeyRotated".into(), "every Secret is stored anew".into());
        }
        Err(NotReady::waiting_for(Duration::ZERO, Reason::RollingOut, message))
    }

    /// By what each machine was booted with, since counts can lag and a mistake here loses data.
    async fn is_on_all_machines(&self) -> Step<bool> {
        let BlueprintScope { object, reconcile, live, .. } = self.scope;
        let kind =
            ApiResource::from_gvk(&GroupVersionKind::gvk("bootstrap.cluster.x-k8s.io", "v1beta2", "KubeadmConfig"));
        let api = Api::<DynamicObject>::namespaced_with(reconcile.context.client.clone(), &reconcile.namespace, &kind);
        let (machines, wanted) = (Vec::from_iter(live.machines_of(CONTROL_PLANE)), self.keys().file_name());
        for machine in &machines {
            let name = machine.spec.bootstrap.config_ref.as_ref().map(|it| it.name.as_str());
            let Some(name) = name.filter(|name| capo_runtime::objects::is_name(name)) else { return Ok(false) };
            let config = api
                .get_opt(name)
                .await
                .map_err(|error| NotReady::kubernetes(format_args!("read KubeadmConfig {name}"), &error))?;
            if !machine.has_joined() || config.is_none_or(|it| file_of(&it.data["spec"]) != wanted.as_deref()) {
                return Ok(false);
            }
        }
        Ok(i32::try_from(machines.len()) == Ok(object.spec.control_plane_replicas()))
    }
}
