//! The credential that the cloud provider runs with: one of the cluster's own, in place of a person's password.

use std::time::Duration;

use capo_api::cloud_provider::CloudProvider;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::{OpenStackCluster, digest};
use capo_cloud::keystone::ApplicationCredential;
use capo_cloud::neutron::Common;
use capo_cloud::octavia::LOAD_BALANCERS;
use capo_cloud::{Credentials, Rights, dry_run};
use capo_resources::{Owned, Scope};
use capo_runtime::secrets::Data;
use capo_runtime::{Claim, Mark, NotReady, Retry, Step, Timer};
use k8s_openapi::ByteString;
use kube::ResourceExt;
use serde_json::json;

use super::rotation::{self, Rotation};
use super::scope::ClusterScope;
use super::state::State;

const SECRET: &str = "secret";
/// What clouds call the ordinary role, in lower case.
const MEMBER: [&str; 2] = ["member", "_member_"];
const LOAD_BALANCER_MEMBER: &str = "load-balancer_member";
/// For the Pods to restart with the new one.
const OVERLAP: Duration = Duration::from_secs(3600);
/// How often a cloud that has refused is asked again, while something else serves.
const ASK_AGAIN: Timer = Timer::new("credential refused", Duration::from_secs(3600));

fn secret_name(object: &OpenStackCluster) -> String {
    format!("{}-cloud-provider-credential", object.name_any())
}

/// `has_password` if the cluster was given this very password before, and would stop working without it.
pub async fn ensure(cluster: &ClusterScope<'_>, spec: &CloudProvider, has_password: bool) -> Step<Credentials> {
    let (scope, own) = (cluster.scope, cluster.scope.project.credentials());
    let rights = scope.project.rights().await.map_err(|error| NotReady::cloud("log in", &error))?;
    if !rights.may_create_credentials {
        let problem = "cannot apply, since identityRef is an application credential and may make no other";
        return match spec.roles {
            Some(_) => {
                Err(NotReady::needs_user(Reason::InvalidSpec, Finding::error("spec.cloudProvider.roles", problem)))
            }
            None => Ok(own.clone()),
        };
    }
    let may_fall_back = !own.is_password() || has_password || spec.allow_password == Some(true);
    let has_issued = !rotation::open(scope.reconcile, &secret_name(cluster.object)).await?.state().id.is_empty();
    let subject = digest::of(&json!([scope.project.user_id(), spec.roles]));
    if may_fall_back && !has_issued && !ASK_AGAIN.is_due(scope.reconcile, &subject) {
        scope.reconcile.requeue_after(ASK_AGAIN.left(scope.reconcile, &subject));
        return Ok(own.clone());
    }
    match issued(cluster, spec, &rights).await {
        Err(why) if why.retry != Retry::NeedsUser => {
            ASK_AGAIN.reset(scope.reconcile, &subject);
            Err(why)
        }
        Err(why) if may_fall_back && !has_issued => {
            let note = format!(
                "the cluster gets the credentials of identityRef, and none of its own: {}",
                why.without_request_id()
            );
            scope.reconcile.warn_once("CredentialRefused", note);
            scope.reconcile.requeue_after(ASK_AGAIN.duration);
            Ok(own.clone())
        }
        Err(why) => {
            let message = format!(
                "{why}; put an application credential into the Secret of identityRef, or set spec.cloudProvider.allowPassword to send its password to the cluster"
            );
            Err(why.with_message(message))
        }
        issued => issued,
    }
}

fn role_ids(spec: &CloudProvider, rights: &Rights) -> Step<Vec<String>> {
    let is_called = |role: &Common, names: &[&str]| names.iter().any(|name| role.name.eq_ignore_ascii_case(name));
    let has = |names: &[&str]| rights.roles.iter().any(|role| is_called(role, names));
    let (wanted, missing) = match &spec.roles {
        Some(names) => (
            Vec::from_iter(names.iter().map(String::as_str)),
            names.iter().map(String::as_str).find(|name| !has(&[name])),
        ),
        None => ([&MEMBER[..], &[LOAD_BALANCER_MEMBER]].concat(), (!has(&MEMBER)).then_some(MEMBER[0])),
    };
    if let Some(name) = missing {
        let known: Vec<&String> = rights.roles.iter().map(|role| &role.name).take(20).collect();
        let problem = format!("the user has no role {name:?}; choose among {known:?}");
        return Err(NotReady::needs_user(
            Reason::ReferenceNotFound,
            Finding::error("spec.cloudProvider.roles", problem),
        ));
    }
    let mut ids: Vec<String> =
        rights.roles.iter().filter(|role| is_called(role, &wanted)).map(|role| role.id.clone()).collect();
    ids.sort();
    Ok(ids)
}

async fn issued(cluster: &ClusterScope<'_>, spec: &CloudProvider, rights: &Rights) -> Step<Credentials> {
    let (scope, reconcile, name) = (cluster.scope, cluster.scope.reconcile, secret_name(cluster.object));
    let (role_ids, now) = (role_ids(spec, rights)?, reconcile.now());
    let made_from = digest::of(&json!([scope.project.id(), scope.project.user_id(), role_ids]));
    let mut rotation = rotation::open(reconcile, &name).await?;
    let stored = reconcile.context.secrets.follow(&reconcile.namespace, &name, &reconcile.wake()).await?;
    let mut secret = stored.and_then(|mut data| String::from_utf8(data.remove(SECRET)?.0).ok()).unwrap_or_default();
    let (mut state, mut changes) = (rotation.state().clone(), Data::new());
    state.retiring.retain(|_, until| now < *until);
    let current = find(scope, &state.id).await?.inspect(|it| note_owner(scope, it));
    let is_due = state.made_from != made_from || secret.is_empty() || current.is_none();
    note_user(scope);

    if is_due || state != *rotation.state() {
        state.revoke_others(scope, |it| is_ours(scope, it)).await?;
        if is_due {
            let (id, new) = rotation::issue(scope, &role_ids).await?;
            if let Err(why) = try_out(scope, &id, &new).await {
                return state.revoke_others(scope, |it| is_ours(scope, it)).await.and(Err(why));
            }
            changes.insert(SECRET.into(), ByteString(new.clone().into()));
            state.replace(id, made_from, now, OVERLAP);
            secret = new;
        }
        rotation.advance(state.clone(), changes).await?;
    }
    rotation.requeue_at(state.retiring.values().copied());
    Ok(scope.project.credentials().with_application_credential(&state.id, &secret))
}

/// That of an adopted cluster is ours too.
fn is_ours(scope: &Scope<'_>, credential: &ApplicationCredential) -> bool {
    let earlier = State::of(&scope.reconcile.record).earlier_owners;
    match scope.mark.claim(&credential.description) {
        Claim::Namesake => Mark::parse(&credential.description).is_some_and(|it| earlier.contains(it.owner_id())),
        claim => claim == Claim::Ours,
    }
}

/// The credential in the cluster's Secret is the cluster's, even if the owner id has changed since.
fn note_owner(scope: &Scope<'_>, credential: &ApplicationCredential) {
    if let Some(mark) =
        Mark::parse(&credential.description).filter(|_| scope.mark.claim(&credential.description) == Claim::Namesake)
    {
        State::of(&scope.reconcile.record).earlier_owners.insert(mark.owner_id());
    }
}

/// Keystone deletes it when its user loses a role.
async fn find(scope: &Scope<'_>, id: &str) -> Step<Option<ApplicationCredential>> {
    let Some(query) = ApplicationCredential::lookup(&scope.project, "").filter(|_| !id.is_empty()) else {
        return Ok(None);
    };
    let all = scope.lookup(&query, |all: &[ApplicationCredential]| all.iter().any(|it| it.id == id)).await?;
    Ok(all.into_iter().find(|it| it.id == id))
}

/// Octavia's policy may ask for a role that was left out. A cluster that works must not lose its load balancers to that.
async fn try_out(scope: &Scope<'_>, id: &str, secret: &str) -> Step {
    if dry_run::is_planned(id) || !scope.offers(LOAD_BALANCERS).await? {
        return Ok(());
    }
    let credentials = scope.project.credentials().with_application_credential(id, secret);
    let new = Scope::open(scope.reconcile, &credentials, "the new application credential").await?;
    let query = LOAD_BALANCERS.list().filter("name", rotation::PREFIX);
    let Err(error) = new.project.client.list::<Common>(&query).await else { return Ok(()) };
    if error.is_forbidden() && scope.project.client.list::<Common>(&query).await.is_ok() {
        let problem = "the credential's roles may not use Octavia; add one that may";
        return Err(NotReady::needs_user(Reason::OpenStackError, Finding::error("spec.cloudProvider.roles", problem)));
    }
    Ok(())
}

/// Only its own user can revoke a credential.
fn note_user(scope: &Scope<'_>) {
    let (user, now) = (State::of(&scope.reconcile.record).credential_user, scope.project.user_id());
    if let Some(then) = user.get().filter(|then| then != now) {
        let note = format!(
            "only user {then} can delete the cluster's earlier application credential, which has {} in its description",
            scope.mark.owner_id()
        );
        scope.reconcile.warn_once("Kept", note);
    }
    user.set(now);
}

/// Call once nothing uses it.
pub async fn delete(scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
    let user = State::of(&scope.reconcile.record).credential_user;
    let may_have =
        scope.reconcile.must_search && object.spec.cloud_provider().is_some() && object.spec.region().is_none();
    if user.get().is_some() || may_have {
        note_user(scope);
        Rotation::default().revoke_others(scope, |it| is_ours(scope, it)).await?;
        user.clear();
    }
    Ok(())
}
