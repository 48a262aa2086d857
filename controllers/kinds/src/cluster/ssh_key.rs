//! A cluster's generated key pair: a Secret, and its public half in Nova.

use capo_api::OpenStackCluster;
use capo_api::cluster_status::SshKeyStatus;
use capo_api::condition::{Reason, SSH_KEY_READY};
use capo_api::finding::Finding;
use capo_api::kind::namespace_of;
use capo_api::lifecycle::Type;
use capo_cloud::nova::KeyPair;
use capo_resources::key_pair::WantedKeyPair;
use capo_resources::{Scope, Slot, Wanted};
use capo_runtime::secrets::Data;
use capo_runtime::{NotReady, Step, is_owner_id};
use k8s_openapi::ByteString;
use kube::ResourceExt;
use ring::signature::{Ed25519KeyPair, KeyPair as _};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{LineEnding, PrivateKey};

use super::scope::ClusterScope;
use super::state::State;

const PUBLIC: &str = "ssh-publickey";
const PRIVATE: &str = "ssh-privatekey";

/// The name of the key pair that we have made, or were about to.
fn known(scope: &Scope<'_>, object: &OpenStackCluster) -> Option<String> {
    // A key pair has no mark, so a name from the record counts only if it is one that this object would choose.
    let is_ours = |name: &String| name.strip_prefix(&name_for(object, "")).is_some_and(is_owner_id);
    let recorded = State::of(&scope.reconcile.record).key_pair_name.get().filter(is_ours);
    recorded.or_else(|| Some(object.status.as_ref()?.ssh_key.as_ref()?.name.clone()))
}

fn name_for(object: &OpenStackCluster, owner_id: &str) -> String {
    // Older Novas take no dot.
    format!("{}-{:.128}-{owner_id}", namespace_of(object), object.name_any().replace('.', "-"))
}

pub async fn ensure(cluster: &ClusterScope<'_>) -> Step {
    if cluster.spec.has_managed_ssh_key() {
        let key = cluster.scope.reconcile.with_condition(SSH_KEY_READY, import(cluster.scope, cluster.object)).await?;
        cluster.status.lock().ssh_key = Some(key);
        return Ok(());
    }
    delete(cluster.scope, cluster.object).await?;
    let mut status = cluster.status.lock();
    status.ssh_key = None;
    status.conditions.retain(|condition| condition.kind != SSH_KEY_READY);
    Ok(())
}

async fn import(scope: &Scope<'_>, object: &OpenStackCluster) -> Step<SshKeyStatus> {
    let (name, secret_name) = (
        known(scope, object).unwrap_or_else(|| name_for(object, scope.mark.owner_id())),
        format!("{}-ssh-key", object.name_any()),
    );
    State::of(&scope.reconcile.record).key_pair_name.set(&name);
    let public = public_key(scope, &secret_name, &name).await?;

    let wanted = WantedKeyPair { slot: Slot::new(&name, &[], Some(&name)), public_key: &public };
    let seen = scope.find::<KeyPair>(wanted.slot()).await?;
    if seen.as_ref().is_none_or(|seen| seen.public_key.trim() != public) {
        if let Some(seen) = seen {
            scope.delete(&*seen).await?;
        }
        scope.create::<KeyPair>(wanted.slot(), wanted.creation()).await?;
    }
    Ok(SshKeyStatus { name, secret_name })
}

/// The Secret is written first, so Nova never has a key whose private half is lost.
async fn public_key(scope: &Scope<'_>, secret: &str, comment: &str) -> Step<String> {
    let reconcile = scope.reconcile;
    let fail = |cause: &str| {
        NotReady::needs_user(
            Reason::InvalidSpec,
            Finding::error("spec.managedSSHKey", format!("Secret {secret} {cause}")),
        )
    };
    let data = match reconcile.context.secrets.follow(&reconcile.namespace, secret, &reconcile.wake()).await? {
        Some(data) => data,
        None => {
            let data =
                generate(comment).ok_or_else(|| fail("cannot be generated: the system gave no random numbers"))?;
            reconcile.save_record().await?;
            reconcile.write_secret(secret, "kubernetes.io/ssh-auth", data.clone()).await?;
            data
        }
    };
    let text = data.get(PUBLIC).and_then(|key| str::from_utf8(&key.0).ok());
    Ok(text.ok_or_else(|| fail(&format!("has no key {PUBLIC}")))?.trim().into())
}

fn generate(comment: &str) -> Option<Data> {
    let seed: [u8; 32] = ring::rand::generate(&ring::rand::SystemRandom::new()).ok()?.expose();
    let pair = Ed25519KeyPair::from_seed_unchecked(&seed).ok()?;
    let bytes: [u8; 64] = [&seed, pair.public_key().as_ref()].concat().try_into().ok()?;
    let key = PrivateKey::new(Ed25519Keypair::from_bytes(&bytes).ok()?.into(), comment).ok()?;
    let (private, public) = (key.to_openssh(LineEnding::LF).ok()?, key.public_key().to_openssh().ok()?);
    Some([(PRIVATE.into(), ByteString(private.as_bytes().into())), (PUBLIC.into(), ByteString(public.into()))].into())
}

/// The Secret stays until the cluster goes, because running machines still take its key.
pub async fn delete(scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
    let searched = (scope.reconcile.must_search && object.spec.has_managed_ssh_key())
        .then(|| name_for(object, scope.mark.owner_id()));
    if let Some(name) = known(scope, object).or(searched).filter(|_| object.spec.policy(Type::KeyPair).writes()) {
        scope.delete(&KeyPair { name, public_key: String::new() }).await?;
        State::of(&scope.reconcile.record).key_pair_name.clear();
    }
    Ok(())
}

/// Those of the objects whose resources the cluster has adopted. Nova has them from before the cluster's own.
pub async fn delete_adopted(scope: &Scope<'_>, object: &OpenStackCluster) -> Step {
    let earlier = State::of(&scope.reconcile.record).earlier_owners.all();
    for id in earlier.iter().filter(|_| object.spec.has_managed_ssh_key() && object.spec.policy(Type::KeyPair).writes())
    {
        scope.delete(&KeyPair { name: name_for(object, id), public_key: String::new() }).await?;
    }
    Ok(())
}
