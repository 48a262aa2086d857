//! Where a command finds a cluster's backups: through its blueprint, or by a location and a key alone.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use capo_api::OpenStackBlueprint;
use capo_backup::key::Key;
use capo_backup::s3::Folder;
use capo_backup::store::{Place, Store};
use capo_backup::swift::{self, Container};
use capo_cloud::direct;
use capo_kinds::shared::backup::{Access, NO_OBJECT_STORE, PREFIX};
use capo_runtime::{Reconcile, objects};
use kube::Api;

use crate::session::Session;
use crate::target::Target;

#[derive(clap::Args)]
pub struct Source {
    /// The blueprint's name
    #[arg(add = crate::complete::clusters())]
    pub cluster: String,
    /// Without the management cluster: the container's name, or an S3 folder's URL with the AWS_* variables
    #[arg(long, value_name = "LOCATION")]
    pub from: Option<String>,
    /// The age key; by default that in the management cluster
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
}

pub async fn blueprint(session: &Session, name: &str) -> Result<OpenStackBlueprint> {
    let api = Api::namespaced(session.kubernetes()?.clone(), session.namespace());
    let found = if objects::is_name(name) { objects::get(&api, name).await? } else { None };
    match found {
        Some(object) => Ok(object),
        None => Box::pin(Target::find(session, name)).await?.require_blueprint().cloned(),
    }
}

impl Source {
    pub fn has_key_file(&self) -> bool {
        self.key_file.is_some()
    }

    /// The key is an error only for those who need it.
    pub async fn open(&self, session: &Session) -> Result<(Store, Result<Key>)> {
        let given = self.key_file.as_ref().map(|path| {
            let text = capo_cloud::text::decode(&std::fs::read(path)?).context("is not UTF-8 text")?;
            Ok(text.parse::<Key>()?)
        });
        let given = given.map(|key: Result<Key>| key.context("--key-file")).transpose()?;
        if let Some(location) = &self.from {
            let store = if location.contains("://") { bucket(location) } else { container(session, location).await };
            return Ok((store.context("--from")?, given.context("--from needs --key-file")));
        }
        let object = Box::pin(blueprint(session, &self.cluster)).await?;
        let context = session.context(&[capo_kinds::restore::setup], session.namespace(), &[], None).await?;
        let reconcile = Reconcile::once(&object, &context, session.began);
        let access = Access::new(&reconcile, &object)?;
        let key = match given {
            Some(key) => Ok(key),
            None => access.require_key().await.map_err(Into::into),
        };
        Ok((Box::pin(access.require_store()).await?.store, key))
    }
}

async fn container(session: &Session, name: &str) -> Result<Store> {
    let account = direct::swift_account(&session.project().await?).await?.context(NO_OBJECT_STORE)?;
    let found = if capo_api::syntax::is_object_name(name) { Container::find(&account, name).await? } else { None };
    let Some(container) = found else {
        let others: String =
            swift::containers(&account, PREFIX).await?.iter().take(30).map(|(it, _)| format!("\n  {it}")).collect();
        bail!("there is no container {name:?}{}{others}", if others.is_empty() { "" } else { "; choose one of" });
    };
    Ok(Store { http: account.http, place: Place::Swift(container) })
}

fn bucket(location: &str) -> Result<Store> {
    let [prefix, bucket, endpoint] = location.trim_end_matches('/').rsplitn(3, '/').collect::<Vec<_>>()[..] else {
        bail!("is not ENDPOINT/BUCKET/FOLDER");
    };
    let variable = |name| std::env::var(name).with_context(|| format!("an S3 folder needs {name}"));
    let ca = std::env::var_os("AWS_CA_BUNDLE").map(std::fs::read_to_string).transpose().context("AWS_CA_BUNDLE")?;
    let http = direct::client(&endpoint.parse().context("is not ENDPOINT/BUCKET/FOLDER")?, ca.as_deref(), false, &[])?;
    let folder = Folder {
        endpoint: endpoint.into(),
        bucket: bucket.into(),
        region: variable("AWS_REGION").unwrap_or("us-east-1".into()),
        prefix: prefix.into(),
        access_key: variable("AWS_ACCESS_KEY_ID")?,
        secret_key: variable("AWS_SECRET_ACCESS_KEY")?,
    };
    Ok(Store { http, place: Place::S3(folder) })
}
