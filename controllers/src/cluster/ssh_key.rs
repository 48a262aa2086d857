//! A cluster's generated key pair: a Secret, and its public half in Nova.

use capo_api::OpenStackCluster;
use capo_api::cluster_status::SshKeyStatus;
use capo_api::condition::{Reason, SSH_KEY_READY};
use capo_api::lifecycle::Type;
use capo_cloud::nova::{KEY_PAIRS, KeyPairEntry};
use k8s_openapi::ByteString;
use kube::ResourceExt;
use ring::signature::{Ed25519KeyPair, KeyPair};
use serde_json::json;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{LineEnding, PrivateKey};

use super::Build;
use crate::reconcile::{Entry, Halt, Step};
use crate::resources::{Action, Scope, Verb};
use crate::secrets::{self, Data};

const KIND: &str = "KeyPair";
const PUBLIC: &str = "ssh-publickey";
const PRIVATE: &str = "ssh-privatekey";

/// The names that a key pair of ours may have. A key pair has no other field for a mark, and its name is its id.
fn known(scope: &Scope<'_>, object: &OpenStackCluster) -> Option<String> {
    let recorded = scope.pass.record.lock().get(KEY_PAIRS.singular, "ssh");
    recorded.id().map(String::from).or_else(|| Some(object.status.as_ref()?.ssh_key.as_ref()?.name.clone()))
}

fn new_name(scope: &Scope<'_>, object: &OpenStackCluster) -> String {
    // Older Novas take no dot.
    format!("{}-{:.128}-{}", scope.pass.namespace, object.name_any().replace('.', "-"), scope.mark.owner_id())
}

pub async fn ensure(build: &Build<'_>) -> Step {
    if build.spec.has_managed_ssh_key() {
        let key = build.scope.pass.part(SSH_KEY_READY, import(build.scope, build.object)).await?;
        build.status.lock().ssh_key = Some(key);
        return Ok(());
    }
    delete(build.scope, build.object).await?;
    let mut status = build.status.lock();
    status.ssh_key = None;
    status.conditions.retain(|condition| condition.kind != SSH_KEY_READY);
    Ok(())
}

async fn import(scope: &Scope<'_>, object: &OpenStackCluster) -> Step<SshKeyStatus> {
    let (name, secret_name) =
        (known(scope, object).unwrap_or_else(|| new_name(scope, object)), format!("{}-ssh-key", object.name_any()));
    scope.pass.record.lock().set(KEY_PAIRS.singular, "ssh", Entry::Id(name.clone()));
    let public = public_key(scope, &secret_name, &name).await?;

    let query = KEY_PAIRS.list();
    let is_current = |entry: &KeyPairEntry| entry.keypair.name == name && entry.keypair.public_key.trim() == public;
    let all = scope.lookup(&query, |all| all.iter().any(is_current)).await?;
    if !all.iter().any(is_current) {
        if all.iter().any(|entry| entry.keypair.name == name) {
            scope.act(&Action::new(Verb::Delete, KIND, &name, KEY_PAIRS.delete(&name))).await?;
        }
        let request = KEY_PAIRS.create(json!({"name": name, "public_key": public}));
        scope.act(&Action::new(Verb::Create, KIND, &name, request)).await?;
    }
    Ok(SshKeyStatus { name, secret_name })
}

/// The Secret is written first, so Nova never has a key whose private half is lost.
async fn public_key(scope: &Scope<'_>, secret: &str, comment: &str) -> Step<String> {
    let pass = scope.pass;
    let fail =
        |cause: &str| Halt::needs_user(Reason::InvalidSpec, format!("spec.managedSSHKey: Secret {secret} {cause}"));
    let data = match pass.context.secrets.follow(&pass.namespace, secret, &pass.wake()).await? {
        Some(data) => data,
        None => {
            let data =
                generate(comment).ok_or_else(|| fail("cannot be generated: the system gave no random numbers"))?;
            pass.save_record().await?;
            secrets::write(pass, secret, "kubernetes.io/ssh-auth", data.clone()).await?;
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
    let searched = (scope.pass.must_search && object.spec.has_managed_ssh_key()).then(|| new_name(scope, object));
    if let Some(name) = known(scope, object).or(searched).filter(|_| object.spec.policy(Type::KeyPair).writes()) {
        scope
            .managed(Type::KeyPair, scope.act(&Action::new(Verb::Delete, KIND, &name, KEY_PAIRS.delete(&name))))
            .await?;
        scope.project.forget(&KEY_PAIRS.list());
        scope.pass.record.lock().set(KEY_PAIRS.singular, "ssh", Entry::Absent);
    }
    Ok(())
}
