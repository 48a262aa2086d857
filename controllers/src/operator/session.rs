//! A command's way to the cloud and to the management cluster.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow};
use capo_cloud::rehearsal::Rehearsal;
use capo_cloud::{Clouds, Credentials, Project, Settings, local};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::runtime::watcher::Event;
use kube::{Api, Client, Config};
use prometheus::Registry;
use serde_json::{Value, json};

use super::manifests::Manifest;
use crate::context::{Context, Detached};
use crate::manager::Metrics;
use crate::objects::Stored;
use crate::raw::Raw;
use crate::reconcile::{Halt, Kind, Memories, Pass};
use crate::secrets::Secrets;
use crate::store::{Writer, Writers};

/// The flags that say where to look.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Access")]
pub struct Access {
    /// The entry of clouds.yaml; by default OS_CLOUD, the OS_* variables, or the only entry
    #[arg(long, value_name = "NAME")]
    os_cloud: Option<String>,
    /// The management cluster's kubeconfig; by default KUBECONFIG or ~/.kube/config
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The namespace of objects that name none; by default the context's
    #[arg(short, long)]
    pub(super) namespace: Option<String>,
}

pub struct Session {
    pub(super) access: Access,
    /// `None` if the user has no kubeconfig.
    client: Option<Client>,
}

impl From<Halt> for anyhow::Error {
    fn from(halt: Halt) -> Self {
        anyhow!(halt.message)
    }
}

/// Stands in for a management cluster when there is none: it has nothing.
fn empty_cluster() -> Client {
    let answer = async |_| {
        let status = json!({"kind": "Status", "status": "Failure", "code": 404, "reason": "NotFound", "message": "there is no kubeconfig"});
        let mut response = http::Response::new(kube::client::Body::from(status.to_string().into_bytes()));
        *response.status_mut() = http::StatusCode::NOT_FOUND;
        Ok::<_, Infallible>(response)
    };
    Client::new(tower::service_fn(answer), "default")
}

/// A kind that is not installed has no objects.
pub(super) async fn list<K: Stored>(client: &Client, namespace: Option<&str>) -> Result<Vec<K>> {
    match Raw::api::<K>(client, namespace).list(&Default::default()).await {
        Ok(all) => all.into_iter().map(|it| it.read().map_err(anyhow::Error::msg)).collect(),
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(Vec::new()),
        Err(error) => {
            Err(Halt::kubernetes(format_args!("list {} in the management cluster", K::plural(&())), &error).into())
        }
    }
}

fn fill<K: Stored>(writer: &mut Writer<K>, objects: impl IntoIterator<Item = K>) {
    objects.into_iter().for_each(|object| _ = writer.apply(&Event::Apply(object)));
}

impl Session {
    /// For a command that needs only the cloud.
    pub fn without_kubernetes(access: Access) -> Self {
        Self { access, client: None }
    }

    pub async fn open(access: Access) -> Result<Self> {
        let is_asked_for =
            access.context.is_some() || std::env::var_os("KUBECONFIG").is_some_and(|paths| !paths.is_empty());
        let has_default = std::env::home_dir().is_some_and(|home| home.join(".kube/config").exists());
        let file = match &access.kubeconfig {
            Some(path) => Kubeconfig::read_from(path),
            None if is_asked_for || has_default => Kubeconfig::read(),
            None => return Ok(Self { access, client: Config::incluster().ok().map(Client::try_from).transpose()? }),
        };
        // The parser's own message can quote a key.
        let file = file.map_err(|error| {
            anyhow!("cannot use the kubeconfig: {}", error.to_string().lines().next().unwrap_or_default())
        })?;
        let options = KubeConfigOptions { context: access.context.clone(), ..KubeConfigOptions::default() };
        let mut config = Config::from_custom_kubeconfig(file, &options).await.context("cannot use the kubeconfig")?;
        config.connect_timeout = Some(std::time::Duration::from_secs(10));
        Ok(Self { access, client: Some(Client::try_from(config)?) })
    }

    pub fn has_kubernetes(&self) -> bool {
        self.client.is_some()
    }

    pub(super) fn kubernetes(&self) -> Result<&Client> {
        self.client.as_ref().context("this needs the management cluster; set KUBECONFIG or give --kubeconfig")
    }

    pub(super) fn namespace(&self) -> &str {
        self.access.namespace.as_deref().or(self.client.as_ref().map(Client::default_namespace)).unwrap_or("default")
    }

    pub(super) fn credentials(&self) -> Result<Credentials> {
        let variables =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        Ok(local::credentials(self.access.os_cloud.as_deref(), &variables.collect())?)
    }

    /// The project of the user's own credentials.
    pub(super) async fn project(&self) -> Result<Project> {
        Ok(Clouds::new(Settings::default(), &Registry::new())?.connect(&self.credentials()?).await?)
    }

    /// What the controllers would see of `namespace`, with `manifests` as if they were applied.
    pub(super) async fn context(
        &self,
        namespace: &str,
        manifests: &[Manifest],
        rehearsal: Option<Arc<Rehearsal>>,
    ) -> Result<Arc<Context>> {
        anyhow::ensure!(capo_api::validate::is_object_name(namespace), "{namespace:?} is no name for a namespace");
        let (client, mut writers, registry) =
            (self.client.clone().unwrap_or_else(empty_cluster), Writers::default(), Registry::new());
        async fn load<K: Stored>(writer: &mut Writer<K>, client: &Client, namespace: &str) -> Result<()> {
            list(client, Some(namespace)).await.map(|all| fill(writer, all))
        }
        tokio::try_join!(
            load(&mut writers.clusters, &client, namespace),
            load(&mut writers.machines, &client, namespace),
            load(&mut writers.deployments, &client, namespace),
            load(&mut writers.openstack_clusters, &client, namespace),
            load(&mut writers.openstack_machines, &client, namespace),
            load(&mut writers.servers, &client, namespace),
            load(&mut writers.blueprints, &client, namespace),
            load(&mut writers.claims, &client, namespace),
            load(&mut writers.addresses, &client, namespace),
        )?;
        // A tenant may not read these, and needs them only if an identity is shared.
        fill(&mut writers.identities, list(&client, None).await.unwrap_or_default());
        fill(&mut writers.regions, list(&client, None).await.unwrap_or_default());
        fill(
            &mut writers.namespaces,
            Api::<k8s_openapi::api::core::v1::Namespace>::all(client.clone())
                .get_metadata_opt(namespace)
                .await
                .unwrap_or_default(),
        );

        let secrets = Secrets::new(client.clone(), None);
        let mut config_maps = Vec::new();
        for manifest in manifests {
            let place = manifest.namespace().unwrap_or(self.namespace());
            match manifest.kind() {
                "Secret" => secrets.suppose(place, manifest.name(), manifest.object["type"].as_str(), manifest.data()?),
                "ConfigMap" if place == namespace => config_maps.push(manifest.typed()?),
                "OpenStackClusterIdentity" => fill(&mut writers.identities, manifest.typed().ok()),
                "OpenStackRegion" => fill(&mut writers.regions, manifest.typed().ok()),
                _ => {}
            }
        }
        let settings = Settings { rehearsal, ..Settings::default() };
        Ok(Arc::new(Context {
            detached: Some(Detached {
                config_maps,
                credentials: self.credentials().map_err(|error| error.to_string()),
                actions: Default::default(),
                warnings: Default::default(),
            }),
            sync_period: settings.max_age,
            clouds: Clouds::new(settings, &registry)?,
            metrics: Metrics::register(&registry)?,
            reporter: "capo-rs".into(),
            gate: Default::default(),
            stores: writers.stores(),
            memories: Memories::new(),
            protection: Default::default(),
            turns: Default::default(),
            watch_filter: None,
            ca_certs: Vec::new(),
            secrets,
            client,
        }))
    }
}

pub(super) fn pass<K: Kind>(object: &K, context: &Arc<Context>) -> Pass {
    context.memories.forget(object.meta().uid.as_deref().unwrap_or_default());
    Pass::new(object, context.clone(), Arc::new(|| ()))
}

/// `wanted` as it would be stored: with what the controllers have put on `live`.
pub(super) fn as_applied<K: Stored + serde::Serialize>(wanted: &Value, namespace: &str, live: Option<&K>) -> Result<K> {
    let mut object = live.map_or(json!({"metadata": {}}), |live| json!(live));
    let published = object["spec"].get("controlPlaneEndpoint").cloned();
    for key in ["labels", "annotations"] {
        for (name, value) in wanted["metadata"][key].as_object().into_iter().flatten() {
            object["metadata"][key][name] = value.clone();
        }
    }
    for key in ["apiVersion", "kind", "spec"] {
        object[key] = wanted[key].clone();
    }
    if let Some(endpoint) = published.filter(|_| wanted["spec"].get("controlPlaneEndpoint").is_none()) {
        object["spec"]["controlPlaneEndpoint"] = endpoint;
    }
    (object["metadata"]["name"], object["metadata"]["namespace"]) =
        (wanted["metadata"]["name"].clone(), namespace.into());
    Ok(K::deserialize(&object)?)
}
