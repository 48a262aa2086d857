//! From a blueprint to its store, its key and its image.

use std::time::Duration;

use capo_api::annotation::OWNER_ID;
use capo_api::blueprint::backup::{Backup, S3, key_secret};
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::{OpenStackBlueprint, capi, digest, non_empty};
use capo_backup::agent::Trust;
use capo_backup::key::Key;
use capo_backup::s3::Folder;
use capo_backup::store::{Place, Store};
use capo_backup::swift::Container;
use capo_cloud::direct;
use capo_runtime::{Claim, Mark, NotReady, Reconcile, Step, random_id};
use kube::ResourceExt;

use crate::shared::identity;

/// Of every container's and every folder's name.
pub const PREFIX: &str = "capo-rs-";
pub const NO_OBJECT_STORE: &str = "the cloud has no object store; set s3, or leave backups out";

pub fn failed(error: capo_backup::Error) -> NotReady {
    let why = NotReady::needs_user(Reason::BackupFailed, error.message);
    if error.is_transient { why.passing(Duration::from_secs(30)) } else { why }
}

fn refuse(field: &str, problem: impl std::fmt::Display) -> NotReady {
    NotReady::needs_user(Reason::BackupFailed, Finding::error(format!("spec.backup{field}"), problem))
}

pub struct Access<'a> {
    pub reconcile: &'a Reconcile,
    pub name: String,
    pub spec: &'a Backup,
    object: &'a OpenStackBlueprint,
    mark: Mark,
}

#[derive(Clone)]
pub struct Opened {
    pub store: Store,
    pub trust: Trust,
}

impl<'a> Access<'a> {
    /// `reconcile` may be that of another object of the namespace.
    pub fn new(reconcile: &'a Reconcile, object: &'a OpenStackBlueprint) -> Step<Self> {
        let spec = object.spec.backup.as_ref().ok_or_else(|| refuse("", "is not set"))?;
        let id = capi::annotation(&object.metadata, OWNER_ID).filter(|id| capo_runtime::is_owner_id(id));
        let id = id.ok_or_else(|| NotReady::waiting(Reason::WaitingForControlPlane, "waiting for the cluster"))?;
        let (name, mark) =
            (object.name_any(), Mark::new(id, "OpenStackBlueprint", &reconcile.namespace, &object.name_any()));
        Ok(Self { reconcile, name, spec, object, mark })
    }

    /// With the owner id, so that a new cluster of the same name neither mixes with the old backups nor prunes them.
    fn folder(&self) -> String {
        format!("{PREFIX}{}-{}-{}", self.reconcile.namespace, self.name, &self.mark.owner_id()[..8])
    }

    pub fn location(&self) -> String {
        match &self.spec.s3 {
            Some(s3) => format!("{}/{}/{}", s3.endpoint.trim_end_matches('/'), s3.bucket, self.folder()),
            None => self.folder(),
        }
    }

    async fn secret(&self, name: &str) -> Step<Option<capo_runtime::SecretData>> {
        self.reconcile.context.secrets.follow(&self.reconcile.namespace, name, &self.reconcile.wake()).await
    }

    /// `None` if its Secret does not exist.
    pub async fn key(&self) -> Step<Option<Key>> {
        let name = key_secret(&self.name);
        let Some(data) = self.secret(&name).await? else { return Ok(None) };
        let text = data.get("key").map(|text| String::from_utf8_lossy(&text.0)).unwrap_or_default();
        text.parse().map(Some).map_err(|cause| refuse("", format_args!("`key` in Secret {name} {cause}")))
    }

    pub async fn require_key(&self) -> Step<Key> {
        let lost = || {
            refuse(
                "",
                format_args!(
                    "Secret {} is gone; create it again, with your copy of the key as `key`",
                    key_secret(&self.name)
                ),
            )
        };
        self.key().await?.ok_or_else(lost)
    }

    /// What tells this cluster's snapshots from another's. `None` until it has a CA.
    pub async fn cluster_id(&self) -> Step<Option<String>> {
        let certificate = self.secret(&format!("{}-ca", self.name)).await?.and_then(|mut data| data.remove("tls.crt"));
        Ok(certificate.map(|it| digest::of_text(String::from_utf8_lossy(&it.0).trim())))
    }

    /// `None` if its container does not exist, and it `may_create` none.
    pub async fn open(&self, may_create: bool) -> Step<Option<Opened>> {
        if let Some(s3) = &self.spec.s3 {
            return self.bucket(s3).await.map(Some);
        }
        let identity = self.spec.identity_ref.as_ref().unwrap_or(&self.object.spec.infrastructure.identity_ref);
        let project = identity::visit(self.reconcile, identity).await?.project;
        let account =
            direct::swift_account(&project).await.map_err(|error| NotReady::cloud("use the object store", &error))?;
        let account = account.ok_or_else(|| refuse("", NO_OBJECT_STORE))?;
        let (name, found) = (self.folder(), Container::find(&account, &self.folder()).await.map_err(failed)?);
        if found.as_ref().is_some_and(|it| self.mark.claim(&it.mark) != Claim::Ours) {
            return Err(NotReady::needs_user(
                Reason::NotOwned,
                format!("container {name} exists but is not this blueprint's"),
            ));
        }
        let container = match found.filter(|it| it.has_key() || !may_create) {
            None if !may_create => return Ok(None),
            None => {
                let key = [(); 4].map(|()| random_id()).concat();
                Container::create(&account, &name, &self.mark.added_to(""), key).await.map_err(failed)?
            }
            Some(container) => container,
        };
        let trust = Trust {
            ca: project.credentials().ca().map(String::from),
            is_insecure: project.credentials().is_insecure(),
        };
        Ok(Some(Opened { store: Store { http: account.http, place: Place::Swift(container) }, trust }))
    }

    pub async fn require_store(&self) -> Step<Opened> {
        self.open(false).await?.ok_or_else(|| refuse("", format_args!("container {} does not exist", self.folder())))
    }

    async fn bucket(&self, s3: &S3) -> Step<Opened> {
        let fail = |problem: &str| refuse(".s3.secretName", format_args!("Secret {} {problem}", s3.secret_name));
        let data = self.secret(&s3.secret_name).await?.ok_or_else(|| fail("does not exist"))?;
        let text = |key: &str| data.get(key).map(|it| String::from_utf8_lossy(&it.0).trim().to_owned());
        let needed = |key: &str| text(key).ok_or_else(|| fail(&format!("has no key {key}")));
        let (trust, url) = (Trust { ca: text("ca.crt"), is_insecure: false }, s3.endpoint.parse::<reqwest::Url>());
        let url = url.map_err(|error| refuse(".s3.endpoint", error))?;
        let http = direct::client(&url, trust.ca.as_deref(), false, self.reconcile.context.clouds.allowed());
        let folder = Folder {
            endpoint: s3.endpoint.clone(),
            bucket: s3.bucket.clone(),
            region: non_empty(&s3.region).unwrap_or("us-east-1").into(),
            prefix: self.folder(),
            access_key: needed("AWS_ACCESS_KEY_ID")?,
            secret_key: needed("AWS_SECRET_ACCESS_KEY")?,
        };
        Ok(Opened {
            store: Store { http: http.map_err(|error| refuse(".s3", error))?, place: Place::S3(folder) },
            trust,
        })
    }
}
