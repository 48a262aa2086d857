//! A cluster's application credential, its Secret, and its rotation.

use std::collections::BTreeMap;
use std::time::Duration;

use capo_api::cluster_status::CredentialsStatus;
use capo_api::condition::Reason;
use capo_api::identity::IdentityRef;
use capo_api::region::Settings;
use capo_api::{OpenStackCluster, annotation, capi};
use capo_cloud::Method;
use capo_cloud::keystone::APPLICATION_CREDENTIALS;
use capo_cloud::neutron::Common;
use jiff::Timestamp;
use k8s_openapi::ByteString;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Tenancy;
use super::tenancy::Account;
use crate::reconcile::{Halt, Pass, Step, digest, random_id};
use crate::resources::{Action, Scope, Verb};
use crate::secrets::{self, Data};

/// The Secret's key for [`State`]. It is written together with the credential, so the two cannot disagree.
const STATE: &str = "rotation";
const KIND: &str = "ApplicationCredential";
const PREFIX: &str = "capo-rs-";
/// A credential that is refused is replaced no more often than this.
const REPAIR_AGAIN: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct State {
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

impl State {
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
pub async fn ensure(pass: &Pass, object: &OpenStackCluster, region: &str) -> Step<CredentialsStatus> {
    let (tenancy, identity) = (Tenancy::of_cluster(pass, object, region).await?, object.identity());
    let (settings, manager) = (super::settings(&tenancy.region)?, &tenancy.manager);
    let account = tenancy.ensure(&settings.roles).await?;
    let data = pass.context.secrets.follow(&pass.namespace, &identity.name, &pass.wake()).await?.unwrap_or_default();
    let before: State = data.get(STATE).and_then(|text| serde_json::from_slice(&text.0).ok()).unwrap_or_default();

    let file = |id: &str, secret: &str| manager.login.clouds_yaml(&identity.cloud_name, id, secret);
    let made_from = digest(
        &json!([file("", ""), manager.cacert, account.project.id, account.user.id, account.role_ids]).to_string(),
    );
    let (request, now) = (capi::annotation(&object.metadata, annotation::ROTATE), Timestamp::now());
    let is_due = before.is_due(&made_from, request, &settings, now)
        || (is_refused(pass, &identity, &account).await && pass.is_due(KIND, REPAIR_AGAIN));

    let (mut state, mut changes) = (before.clone(), Data::new());
    state.retiring.retain(|_, until| now < *until);
    if is_due || state != before {
        let scope = tenancy.enter(&account).await?;
        revoke_others(&scope, &account, &state).await?;
        if is_due {
            let (id, secret) = issue(&scope, &account).await?;
            changes.insert("clouds.yaml".into(), ByteString(file(&id, &secret).into()));
            changes.insert("cacert".into(), ByteString(manager.cacert.clone()));
            state.retiring.extend((!state.id.is_empty()).then(|| (state.id.clone(), after(now, settings.overlap))));
            state = State {
                id,
                issued_at: now,
                made_from,
                request: request.map_or(state.request, String::from),
                retiring: state.retiring,
            };
        }
        changes.insert(STATE.into(), ByteString(json!(state).to_string().into()));
        secrets::write(pass, &identity.name, "Opaque", changes).await?;
    }
    if let Some(next) = state.retiring.values().copied().chain(state.expiry(&settings)).min() {
        pass.recheck_in(next.duration_since(now).try_into().unwrap_or_default());
    }
    Ok(CredentialsStatus {
        project_id: account.project.id.clone(),
        user_id: account.user.id.clone(),
        secret_name: identity.name,
        application_credential_id: state.id,
        issued_at: format!("{:.0}", state.issued_at),
    })
}

async fn is_refused(pass: &Pass, identity: &IdentityRef, account: &Account) -> bool {
    match Scope::visit(pass, identity).await {
        Ok(scope) => scope.project.id() != account.project.id,
        Err(halt) => halt.reason == Reason::OpenStackAuthenticationFailed,
    }
}

/// Revokes those whose time is over, and any whose secret was lost on the way to the Secret.
async fn revoke_others(scope: &Scope<'_>, account: &Account, state: &State) -> Step {
    let below = [account.user.id.as_str(), APPLICATION_CREDENTIALS.plural];
    let all: Vec<Common> = scope.lookup(&APPLICATION_CREDENTIALS.list_below(&below), |_| false).await?;
    for other in
        all.iter().filter(|it| it.name.starts_with(PREFIX) && it.id != state.id && !state.retiring.contains_key(&it.id))
    {
        let request = APPLICATION_CREDENTIALS.call(Method::DELETE, &[below[0], below[1], &other.id], "delete");
        scope.act(&Action::new(Verb::Delete, KIND, &other.id, request)).await?;
    }
    Ok(())
}

/// A new credential's id and secret.
async fn issue(scope: &Scope<'_>, account: &Account) -> Step<(String, String)> {
    let (name, collection) = (format!("{PREFIX}{}", random_id()), APPLICATION_CREDENTIALS);
    let roles: Vec<_> = account.role_ids.iter().map(|id| json!({"id": id})).collect();
    let fields = json!({"name": name, "description": scope.mark.added_to(""), "roles": roles});
    let request = collection.call(Method::POST, &[&account.user.id, collection.plural], "create");
    let action = Action::new(Verb::Create, KIND, &name, request.with_body(json!({collection.singular: fields})));
    let reply = scope.attempt(&action).await?.map_err(|error| action.failure(&error))?;
    let text = |key: &str| Some(reply.as_ref()?.body[collection.singular][key].as_str()?.to_owned());
    let unreadable =
        || Halt::needs_user(Reason::OpenStackError, format!("the answer to `{action}` has no id or no secret"));
    text("id").zip(text("secret")).ok_or_else(unreadable)
}

#[cfg(test)]
mod tests {
    use super::*;

    // Stored Secrets carry this text, so every release must read it.
    #[test]
    fn a_credential_is_due_on_a_change_a_new_request_or_its_age() {
        let text = r#"{"id":"a","issuedAt":"1970-01-01T00:00:00Z","madeFrom":"d","request":"1","retiring":{"b":"1970-01-01T00:10:00Z"}}"#;
        let state: State = serde_json::from_str(text).unwrap();
        let settings = Settings { period: Some(Duration::from_secs(60)), ..Default::default() };
        let due = |made_from, request, second| {
            state.is_due(made_from, request, &settings, Timestamp::from_second(second).unwrap())
        };
        assert!(!due("d", Some("1"), 59) && !due("d", None, 59));
        assert!(due("e", None, 0) && due("d", Some("2"), 0) && due("d", None, 60));
        assert_eq!(state.retiring["b"].as_second(), 600);
    }
}
