//! An application credential that is kept in a Secret. A new one is stored before the old one is revoked.

use std::collections::BTreeMap;
use std::time::Duration;

use capo_api::condition::Reason;
use capo_cloud::ExposeSecret;
use capo_cloud::keystone::ApplicationCredential;
use capo_resources::keystone::WantedCredential;
use capo_resources::{Scope, Slot, Wanted};
use capo_runtime::workflow::{SecretKey, Workflow};
use capo_runtime::{NotReady, Reconcile, Step, random_id};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The Secret's key for [`Rotation`]. It is written together with the credential, so the two cannot disagree.
const STATE: &str = "rotation";
pub const PREFIX: &str = "capo-rs-";

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Rotation {
    pub id: String,
    pub issued_at: Timestamp,
    /// A digest of what the credential and its file were made from.
    pub made_from: String,
    /// The last request that was met.
    pub request: String,
    /// Earlier credentials, and when each is revoked.
    pub retiring: BTreeMap<String, Timestamp>,
}

pub async fn open<'a>(reconcile: &'a Reconcile, secret: &str) -> Step<Workflow<'a, Rotation, SecretKey>> {
    Ok(Workflow::open_or_restart(reconcile, SecretKey::follow(reconcile, secret, STATE).await?))
}

pub fn after(time: Timestamp, duration: Duration) -> Timestamp {
    time.saturating_add(duration).unwrap_or(Timestamp::MAX)
}

impl Rotation {
    /// The present credential works for `overlap` more.
    pub fn replace(&mut self, id: String, made_from: String, now: Timestamp, overlap: Duration) {
        let old = std::mem::replace(&mut self.id, id);
        self.retiring.extend((!old.is_empty()).then(|| (old, after(now, overlap))));
        (self.issued_at, self.made_from) = (now, made_from);
    }

    /// Revokes those whose time is over, and any whose secret was lost on the way to the Secret.
    pub async fn revoke_others(&self, scope: &Scope<'_>, is_ours: impl Fn(&ApplicationCredential) -> bool) -> Step {
        for other in scope.list_now::<ApplicationCredential>("").await? {
            if is_ours(&other) && other.id != self.id && !self.retiring.contains_key(&other.id) {
                scope.delete(&ApplicationCredential { user_id: scope.project.user_id().into(), ..other }).await?;
            }
        }
        Ok(())
    }
}

/// A new credential of the scope's user: its id and its secret.
pub async fn issue(scope: &Scope<'_>, role_ids: &[String]) -> Step<(String, String)> {
    let slot = Slot::new(format!("{PREFIX}{}", random_id()), &[], None);
    let wanted = WantedCredential { slot, user_id: scope.project.user_id(), role_ids };
    let issued = scope.create::<ApplicationCredential>(wanted.slot(), wanted.creation()).await?;
    let lacking =
        || NotReady::needs_user(Reason::OpenStackError, format!("Keystone gave no secret for {}", issued.name));
    Ok((issued.id.clone(), issued.secret.as_ref().ok_or_else(lacking)?.expose_secret().into()))
}
