//! The application credential that a region gives a cluster, and its Secret.

use std::time::Duration;

use capo_api::cluster_status::CredentialsStatus;
use capo_api::condition::Reason;
use capo_api::identity::IdentityRef;
use capo_api::region::Settings;
use capo_api::{OpenStackCluster, annotation, capi};
use capo_runtime::secrets::Data;
use capo_runtime::{Reconcile, Step, Timer};
use jiff::Timestamp;
use k8s_openapi::ByteString;
use serde_json::json;

use super::rotation::{self, PREFIX, Rotation, after};
use crate::shared::region::{Account, ManagedProject};
use crate::shared::{identity, region};

/// A credential that is refused is replaced no more often than this.
const REPAIR: Timer = Timer::new("credential repair", Duration::from_secs(60));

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
    let mut rotation = rotation::open(reconcile, &identity.name).await?;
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
        state.revoke_others(&scope, |it| it.name.starts_with(PREFIX)).await?;
        if is_due {
            let (id, secret) = rotation::issue(&scope, &account.role_ids).await?;
            changes.insert("clouds.yaml".into(), ByteString(file(&id, &secret).into()));
            changes.insert("cacert".into(), ByteString(domain.cacert.clone()));
            state.replace(id, made_from, now, settings.overlap);
            state.request = request.map_or(state.request, String::from);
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
