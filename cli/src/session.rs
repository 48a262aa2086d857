//! A command's way to the cloud and to the management cluster.

use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use capo_api::OpenStackRegion;
use capo_api::region::Catalogue;
use capo_cloud::dry_run::DryRun;
use capo_cloud::{Clouds, Credentials, Instant, Project, Settings, local};
use capo_runtime::{Context, Controllers, NotReady};
use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Api, Client, Config};
use prometheus::Registry;

use crate::access::Access;
use crate::manifests::Manifest;

pub struct Session {
    pub access: Access,
    /// `None` if the user has no kubeconfig.
    pub(crate) client: Option<Client>,
    /// Any list from since then is recent enough.
    pub began: Instant,
    /// Whether the user's own credentials stand in for a Secret that is missing.
    pub lends_credentials: bool,
}

/// An error of the management cluster, with what to do about it.
pub fn refusal(attempt: impl std::fmt::Display, error: &kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) if status.code == 403 => {
            anyhow!("you may not {attempt}; ask for that right, or choose another namespace with -n")
        }
        kube::Error::Api(status) if status.code == 401 => {
            anyhow!("the management cluster does not accept your login; log in again")
        }
        kube::Error::Api(status) if status.code == 404 => {
            anyhow!("cannot {attempt}; is this the management cluster, with capo-rs installed?")
        }
        kube::Error::Api(_) => NotReady::kubernetes(attempt, error).into(),
        _ => anyhow!("{}; check KUBECONFIG and --context", NotReady::kubernetes("reach the management cluster", error)),
    }
}

impl Session {
    /// For a command that needs only the cloud.
    pub fn without_kubernetes(access: Access) -> Self {
        Self { access, client: None, began: Instant::now(), lends_credentials: true }
    }

    pub async fn open(access: Access) -> Result<Self> {
        let is_asked_for =
            access.context.is_some() || std::env::var_os("KUBECONFIG").is_some_and(|paths| !paths.is_empty());
        let has_default = std::env::home_dir().is_some_and(|home| home.join(".kube/config").exists());
        let file = match &access.kubeconfig {
            Some(path) => Kubeconfig::read_from(path),
            None if is_asked_for || has_default => Kubeconfig::read(),
            None => {
                return Ok(Self {
                    access,
                    client: Config::incluster().ok().map(Client::try_from).transpose()?,
                    began: Instant::now(),
                    lends_credentials: true,
                });
            }
        };
        // The parser's own message can quote a key.
        let file = file.map_err(|error| {
            anyhow!("cannot use the kubeconfig: {}", error.to_string().lines().next().unwrap_or_default())
        })?;
        let options = KubeConfigOptions { context: access.context.clone(), ..KubeConfigOptions::default() };
        let mut config = Config::from_custom_kubeconfig(file, &options).await.context("cannot use the kubeconfig")?;
        config.connect_timeout = Some(std::time::Duration::from_secs(10));
        Ok(Self { access, client: Some(capo_runtime::client(config)?), began: Instant::now(), lends_credentials: true })
    }

    /// For a command that can do without a management cluster. Everything then looks new, so that is said.
    pub async fn open_or_warn(access: Access) -> Result<Self> {
        let session = Self::open(access).await?;
        if session.client.is_none() {
            eprintln!("capo-rs: there is no kubeconfig, so every object is taken to be new");
        }
        Ok(session)
    }

    pub fn kubernetes(&self) -> Result<&Client> {
        self.client.as_ref().context("this needs the management cluster; set KUBECONFIG or give --kubeconfig")
    }

    /// Finds out at once what every later request would, and says what to do about it.
    pub async fn require_access(&self) -> Result<()> {
        anyhow::ensure!(
            capo_api::syntax::is_object_name(self.namespace()),
            "{:?} is no name for a namespace",
            self.namespace()
        );
        let api = Api::<capo_api::capi::Cluster>::namespaced(self.kubernetes()?.clone(), self.namespace());
        let listed = api.list_metadata(&kube::api::ListParams::default().limit(1)).await;
        listed
            .map(drop)
            .map_err(|error| refusal(format_args!("list the clusters of namespace {}", self.namespace()), &error))
    }

    pub fn namespace(&self) -> &str {
        self.access.namespace.as_deref().or(self.client.as_ref().map(Client::default_namespace)).unwrap_or("default")
    }

    pub fn credentials(&self) -> Result<Credentials> {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Ok(local::credentials(self.access.os_cloud.as_deref(), &variables.collect())?)
    }

    /// The project of the user's own credentials.
    pub async fn project(&self) -> Result<Project> {
        Ok(Clouds::new(Settings::default(), &Registry::new())?.connect(&self.credentials()?).await?)
    }

    /// From a region's status if one is named, and else from the cloud.
    pub async fn catalogue(&self, region: Option<&str>) -> Result<(Catalogue, Option<Project>)> {
        let Some(name) = region else {
            self.credentials().map_err(|error| anyhow!("{error}; if you have only a region, give --region"))?;
            let project = self.project().await?;
            return Ok((capo_kinds::shared::catalogue::read(&project, &Default::default()).await?, Some(project)));
        };
        let api = Api::<OpenStackRegion>::all(self.kubernetes()?.clone());
        let found = if capo_runtime::objects::is_name(name) { api.get_opt(name).await } else { Ok(None) };
        let Some(found) = found.map_err(|error| refusal(format_args!("read region {name}"), &error))? else {
            let all = api.list_metadata(&Default::default()).await.map(|it| it.items).unwrap_or_default();
            let names = Vec::from_iter(all.iter().filter_map(|it| it.metadata.name.as_deref()));
            anyhow::bail!("--region: there is no {name:?}; those that you can see are {names:?}");
        };
        Ok((found.status.with_context(|| format!("region {name} has no catalogue yet"))?.catalogue, None))
    }

    /// For a command that reads either the cloud or a region.
    pub async fn for_catalogue(access: Access, region: Option<&str>) -> Result<Self> {
        if region.is_some() { Self::open(access).await } else { Ok(Self::without_kubernetes(access)) }
    }

    /// What the controllers of `kinds` would see of `namespace`, with `manifests` as if they were applied. Their writes to
    /// Kubernetes only seem to happen, and with `dry_run` so do those to the cloud.
    pub async fn context(
        &self,
        kinds: &[fn(&mut Controllers)],
        namespace: &str,
        manifests: &[Manifest],
        dry_run: Option<Arc<DryRun>>,
    ) -> Result<Arc<Context>> {
        anyhow::ensure!(capo_api::syntax::is_object_name(namespace), "{namespace:?} is no name for a namespace");
        let (kubernetes, controllers) =
            (capo_runtime::dry_run::DryRun::new(self.client.clone()), Controllers::new(kinds));
        let (client, stores) = (kubernetes.client(), controllers.stores.clone());
        controllers.load(&client, namespace).await?;
        // A tenant may get its own namespace, and list none.
        let own = Api::<Namespace>::all(client.clone()).get_metadata_opt(namespace).await.unwrap_or_default();
        own.into_iter().for_each(|it| stores.insert(it));
        for manifest in manifests {
            let place = manifest.namespace().unwrap_or(self.namespace());
            match manifest.kind() {
                "Secret" => kubernetes.insert(place, &manifest.secret()?),
                "ConfigMap" if place == namespace => kubernetes.insert(place, &manifest.typed::<ConfigMap>()?),
                _ => controllers.insert_if_cluster_scoped(&manifest.object),
            }
        }
        let clouds = Clouds::new(Settings { dry_run, ..Settings::default() }, &Registry::new())?;
        Ok(Arc::new(Context {
            default_credentials: self.lends_credentials.then(|| self.credentials().map_err(|error| error.to_string())),
            // Only the manager knows its list.
            allowed_images: vec!["*".into()],
            workload_client: Some(capo_runtime::dry_run::DryRun::default().client()),
            ..Context::new(client, clouds, stores, None)
        }))
    }
}
