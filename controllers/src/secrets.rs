//! Reads Secrets. Only the credentials in use are kept, each until the watch says that it changed.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use capo_api::condition::Reason;
use capo_api::given;
use capo_api::identity::IdentityRef;
use capo_cloud::Credentials;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::{Api, Client};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use crate::context::Wake;
use crate::reconcile::{Halt, Step};

pub type Data = BTreeMap<String, ByteString>;

pub struct Secrets {
    client: Client,
    cached: Mutex<HashMap<(String, String), Cached>>,
}

#[derive(Default)]
struct Cached {
    data: Arc<OnceCell<Option<Data>>>,
    users: Vec<Weak<dyn Fn() + Send + Sync>>,
}

impl Secrets {
    pub fn new(client: Client) -> Self {
        Self { client, cached: Mutex::default() }
    }

    /// A Secret's data from the API server, or `None` if there is no such Secret.
    pub async fn read(&self, namespace: &str, name: &str) -> Step<Option<Data>> {
        // The client puts the name into the URL as it is.
        if !name.starts_with(|c: char| c.is_ascii_alphanumeric()) || !name.chars().all(is_name_character) {
            return Ok(None);
        }
        let secret = Api::<Secret>::namespaced(self.client.clone(), namespace).get_opt(name).await;
        let secret = secret.map_err(|error| Halt::kubernetes(format_args!("read Secret {name}"), &error))?;
        Ok(secret.map(|secret| secret.data.unwrap_or_default()))
    }

    /// `wake` is called when the Secret next changes.
    pub async fn credentials(&self, namespace: &str, identity: &IdentityRef, wake: &Wake) -> Step<Credentials> {
        let name = &identity.name;
        let cell = self.subscribe((namespace.into(), name.clone()), wake);
        let fail = |cause: String| {
            Halt::needs_user(Reason::OpenStackAuthenticationFailed, format!("identityRef: Secret {name} {cause}"))
        };
        let data = cell.get_or_try_init(|| self.read(namespace, name)).await?;
        let data = data.as_ref().ok_or_else(|| fail(format!("does not exist in namespace {namespace}")))?;
        let yaml = data.get("clouds.yaml").ok_or_else(|| fail("has no key clouds.yaml".into()))?;
        let cacert = data.get("cacert").map_or(&[][..], |pem| &pem.0);
        Credentials::parse(&yaml.0, &identity.cloud_name, given(&identity.region), cacert)
            .map_err(|cause| fail(format!("is not usable: {cause}")))
    }

    fn subscribe(&self, key: (String, String), wake: &Wake) -> Arc<OnceCell<Option<Data>>> {
        let mut cached = self.cached.lock();
        if !cached.contains_key(&key) {
            cached.retain(|_, secret| secret.users.iter().any(|user| user.strong_count() > 0));
        }
        let (secret, wake) = (cached.entry(key).or_default(), Arc::downgrade(wake));
        secret.users.retain(|user| user.strong_count() > 0 && !user.ptr_eq(&wake));
        secret.users.push(wake);
        secret.data.clone()
    }

    pub fn changed(&self, namespace: String, name: String) {
        self.cached.lock().remove(&(namespace, name)).into_iter().for_each(Cached::wake_users);
    }

    /// For when the watch may have missed a change.
    pub fn all_changed(&self) {
        self.cached.lock().drain().for_each(|(_, secret)| secret.wake_users());
    }
}

impl Cached {
    fn wake_users(self) {
        self.users.iter().filter_map(Weak::upgrade).for_each(|wake| wake());
    }
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '.'
}
