//! A cluster's application credential, its Secret, and its rotation.

use std::collections::BTreeMap;
use std::time::Duration;

use capo_api::cluster_status::CredentialsStatus;
use capo_api::condition::Reason;
use capo_api::identity::IdentityRef;
use capo_api::region::Settings;
use capo_api::{OpenStackCluster, annotation, capi};
use capo_cloud::ExposeSecret;
use capo_cloud::keystone::ApplicationCredential;
use capo_resources::keystone::WantedCredential;
use capo_resources::{Scope, Slot, Wanted};
use capo_runtime::secrets::Data;
use capo_runtime::workflow::{SecretKey, Workflow};
use capo_runtime::{NotReady, Reconcile, Step, Timer, random_id};
use jiff::Timestamp;
use k8s_openapi::ByteString;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::shared::region::{Account, ManagedProject};
use crate::shared::{identity, region};

/// The Secret's key for [`Rotation`]. It is written together with the credential, so the two cannot disagree.
const STATE: &str = "rotation";

const PREFIX: &str = "capo-rs-";
/// A credential that is refused is replaced no more often than this.
const REPAIR: Timer = Timer::new("credential repair", Duration::from_secs(60));

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Rotation {
    id: String,
    issued_at: Timestamp,
    /// A digest of what the credential and its file were made from.
    made_from: String,
    /// The last request that was met.
    request: String,
    /// Earlier credentials, and when each is revoked.
    retiring: BTreeMap<String, Timestamp>,
}

fn after(time: Timestamp, duration: Duration) -> Timestamp {
    time.saturating_add(duration).unwrap_or(Timestamp::MAX)
}

impl Rotation {
    fn expiry(&self, settings: &Settings) -> Option<Timestamp> {
        settings.period.map(|period| after(self.issued_at, period))
    }

    fn is_due(&self, made_from: &str, request: Option<&str>, settings: &Settings, now: Timestamp) -> bool {
        self.made_from != made_from
            || request.is_some_and(|request| request != self.request)
            || self.expiry(settings).is_some_and(|expiry| expiry <= now)
    }
}

/// Makes the cluster's Secret hold a working, current credential. A new one is in it before the old one is revoked.
pub async fn ensure(reconcile: &Reconcile, object: &OpenStackCluster, region: &str) -> Step<CredentialsStatus> {
    let (managed, identity) = (ManagedProject::of_cluster(reconcile, object, region).await?, object.identity());
    let (settings, domain) = (region::settings(&managed.region)?, &managed.domain);
    let account = managed.ensure(&settings.roles).await?;
    let mut rotation: Workflow<Rotation, _> =
        Workflow::open_or_restart(reconcile, SecretKey::follow(reconcile, &identity.name, STATE).await?);
    let before = rotation.state().clone();

    let file = |id: &str, secret: &str| domain.login.clouds_yaml(&identity.cloud_name, id, secret);
    let made_from = capo_api::digest::of_text(
        &json!([file("", ""), domain.cacert, account.project.id, account.user.id, account.role_ids]).to_string(),
    );
    let (request, now) = (capi::annotation(&object.metadata, annotation::ROTATE), reconcile.now());
    let is_due = before.is_due(&made_from, request, &settings, now)
        || (is_refused(reconcile, &identity, &account).await && REPAIR.is_due(reconcile, ""));

    let (mut state, mut changes) = (before.clone(), Data::new());
    state.retiring.retain(|_, until| now < *until);
    if is_due || state != before {
        let scope = managed.enter(&account).await?;
        revoke_others(&scope, &account, &state).await?;
        if is_due {
            let (id, secret) = issue(&scope, &account).await?;
            changes.insert("clouds.yaml".into(), ByteString(file(&id, &secret).into()));
            changes.insert("cacert".into(), ByteString(domain.cacert.clone()));
            state.retiring.extend((!state.id.is_empty()).then(|| (state.id.clone(), after(now, settings.overlap))));
            state = Rotation {
                id,
                issued_at: now,
                made_from,
                request: request.map_or(state.request, String::from),
                retiring: state.retiring,
            };
        }
        rotation.advance(state.clone(), changes).await?;
    }
    rotation.requeue_at(state.retiring.values().copied().chain(state.expiry(&settings)));
    Ok(CredentialsStatus {
        project_id: account.project.id.clone(),
        user_id: account.user.id.clone(),
        secret_name: identity.name,
        application_credential_id: state.id,
        issued_at: format!("{:.0}", state.issued_at),
    })
}

async fn is_refused(reconcile: &Reconcile, identity: &IdentityRef, account: &Account) -> bool {
    match identity::visit(reconcile, identity).await {
        Ok(scope) => scope.project.id() != account.project.id,
        Err(why) => why.reason == Reason::OpenStackAuthenticationFailed,
    }
}

/// Revokes those whose time is over, and any whose secret was lost on the way to the Secret.
async fn revoke_others(scope: &Scope<'_>, account: &Account, state: &Rotation) -> Step {
    for other in scope.list_now::<ApplicationCredential>("").await? {
        if other.name.starts_with(PREFIX) && other.id != state.id && !state.retiring.contains_key(&other.id) {
            scope.delete(&ApplicationCredential { user_id: account.user.id.clone(), ..other }).await?;
        }
    }
    Ok(())
}

/// A new credential's id and secret.
async fn issue(scope: &Scope<'_>, account: &Account) -> Step<(String, String)> {
    let slot = Slot::new(format!("{PREFIX}{}", random_id()), &[], None);
    let wanted = WantedCredential { slot, user_id: &account.user.id, role_ids: &account.role_ids };
    let issued = scope.create::<ApplicationCredential>(wanted.slot(), wanted.creation()).await?;
    let lacking =
        || NotReady::needs_user(Reason::OpenStackError, format!("Keystone gave no secret for {}", issued.name));
    Ok((issued.id.clone(), issued.secret.as_ref().ok_or_else(lacking)?.expose_secret().into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    // Stored Secrets carry this text, so every release must read it.
    #[test]
    fn a_credential_is_due_on_a_change_a_new_request_or_its_age() {
        let text = r#"{"id":"a","issuedAt":"1970-01-01T00:00:00Z","madeFrom":"d","request":"1","retiring":{"b":"1970-01-01T00:10:00Z"}}"#;
        let state: Rotation = serde_json::from_str(text).unwrap();
        let settings = Settings { period: Some(Duration::from_secs(60)), ..Default::default() };
        let due = |made_from, request, second| {
            state.is_due(made_from, request, &settings, Timestamp::from_second(second).unwrap())
        };
        assert!(!due("d", Some("1"), 59) && !due("d", None, 59));
        assert!(due("e", None, 0) && due("d", Some("2"), 0) && due("d", None, 60));
        assert_eq!(state.retiring["b"].as_second(), 600);
    }
}
