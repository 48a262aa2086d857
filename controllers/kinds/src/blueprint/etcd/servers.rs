//! The OpenStackServers of a managed etcd, with their certificates and user data.

use capo_api::annotation::ETCD;
use capo_api::blueprint::etcd::{ETCD_LABEL, ETCD_POOL, Members};
use capo_api::condition::Reason;
use capo_api::reference::{LocalReference, Reference};
use capo_api::server::ServerSpec;
use capo_api::{OpenStackCluster, OpenStackServer, non_empty};
use capo_etcd::certificates::{self, Pair};
use capo_render::blueprint::{EtcdMember, EtcdServer};
use capo_runtime::{NotReady, SecretData, Step, objects};
use k8s_openapi::ByteString;
use kube::ResourceExt;
use serde_json::Value;

use crate::blueprint::scope::BlueprintScope;

fn text(data: &SecretData, key: &str) -> Option<String> {
    String::from_utf8(data.get(key)?.0.clone()).ok()
}

fn data<const N: usize>(entries: [(&str, &str); N]) -> SecretData {
    entries.into_iter().map(|(key, text)| (key.into(), ByteString(text.into()))).collect()
}

fn unusable(scope: &BlueprintScope<'_>) -> NotReady {
    let message =
        format!("Secret {}-etcd-ca is gone or damaged; `capo-rs backup download --objects` has it", scope.name);
    NotReady::needs_user(Reason::EtcdUnhealthy, message)
}

/// Also makes the two Secrets that the control plane looks for. Neither may have the CA's key.
pub async fn authority(scope: &BlueprintScope<'_>, may_create: bool) -> Step<Pair> {
    let (reconcile, named) = (scope.reconcile, |purpose| format!("{}-{purpose}", scope.name));
    let read = async |purpose| {
        reconcile.context.secrets.follow(&reconcile.namespace, &named(purpose), &reconcile.wake()).await
    };
    let write = async |purpose, pair: &Pair| {
        reconcile
            .write_secret(&named(purpose), "Opaque", data([("tls.crt", &pair.certificate), ("tls.key", &pair.key)]))
            .await
    };
    if may_create && read("etcd-ca").await?.is_none() {
        write("etcd-ca", &certificates::authority(reconcile.now()).map_err(|_| unusable(scope))?).await?;
    }
    let stored = read("etcd-ca")
        .await?
        .and_then(|it| Some(Pair { certificate: text(&it, "tls.crt")?, key: text(&it, "tls.key")? }));
    let authority = stored.ok_or_else(|| unusable(scope))?;
    if read("etcd").await?.is_none_or(|it| text(&it, "tls.crt").as_ref() != Some(&authority.certificate)) {
        reconcile.write_secret(&named("etcd"), "Opaque", data([("tls.crt", &authority.certificate)])).await?;
    }
    if read("apiserver-etcd-client").await?.is_none() {
        let client = certificates::issue(&authority, "kube-apiserver-etcd-client", &[], reconcile.now());
        write("apiserver-etcd-client", &client.map_err(|_| unusable(scope))?).await?;
    }
    Ok(authority)
}

pub struct Servers<'a> {
    pub scope: &'a BlueprintScope<'a>,
    pub template: &'a EtcdServer,
    pub cluster: &'a OpenStackCluster,
    pub addresses: Vec<String>,
    pub restore_script: Option<String>,
}

impl Servers<'_> {
    /// With the contents that Secrets hold, which are in base64 already.
    async fn files(&self) -> Step<Vec<Value>> {
        let (reconcile, mut files) = (self.scope.reconcile, self.template.files.clone());
        for file in &mut files {
            let source = file["contentFrom"]["secret"].take();
            let (Some(name), Some(key)) = (source["name"].as_str(), source["key"].as_str()) else { continue };
            let content =
                reconcile.context.secrets.read(&reconcile.namespace, name).await?.and_then(|it| text(&it, key));
            let lack = || {
                NotReady::needs_user(
                    Reason::InvalidBootstrapData,
                    format!("there is no Secret {name} with the key {key}"),
                )
            };
            file["content"] = content.ok_or_else(lack)?.into();
        }
        Ok(files)
    }

    pub async fn create(&self, members: &Members, index: usize) -> Step {
        let (reconcile, member, address) = (self.scope.reconcile, &members.current[index], &self.addresses[index]);
        let mut metadata = reconcile.child(&member.name);
        // Without the blueprint's owner id, since it gets its own.
        metadata.annotations = Some([(ETCD.into(), member.settings.clone())].into());
        metadata.labels.get_or_insert_default().insert(ETCD_LABEL.into(), members.token.clone());
        let server = OpenStackServer { metadata, spec: self.spec(&member.name, index)?, status: None };
        let authority = authority(self.scope, false).await?;
        let own = certificates::issue(&authority, &member.name, &[address, "127.0.0.1"], reconcile.now());
        let own = own.map_err(|_| unusable(self.scope))?;
        let cluster =
            Vec::from_iter(members.current.iter().zip(&self.addresses).map(|(it, address)| (&*it.name, &**address)));
        let facts = EtcdMember {
            name: &member.name,
            address,
            cluster: &cluster,
            token: &members.token,
            is_initial: member.is_initial,
            pem: [&authority.certificate, &own.certificate, &own.key],
            restore_script: self.restore_script.as_deref(),
        };
        let user_data = self.template.user_data(self.files().await?, &facts);
        reconcile.write_secret(&member.name, "Opaque", data([("value", &user_data)])).await?;
        objects::create(&reconcile.api(), &server).await.map(drop)
    }

    fn spec(&self, name: &str, index: usize) -> Step<ServerSpec> {
        let waiting =
            |what| NotReady::waiting(Reason::WaitingForClusterInfrastructure, format!("waiting for etcd's {what}"));
        let (cluster, mut spec) = (self.cluster, self.template.spec.clone());
        let status = cluster.status.as_ref().ok_or_else(|| waiting("ports"))?;
        let port = status.etcd_ports.get(index).ok_or_else(|| waiting("ports"))?;
        if let Some(group) = cluster.spec.etcd.as_ref().and_then(|it| it.managed_server_group.as_ref()) {
            let id = status.server_group(ETCD_POOL, group.policy).ok_or_else(|| waiting("server group"))?;
            spec.options.server_group = Some(Reference { id: Some(id.into()), filter: None });
        }
        let managed_key =
            status.ssh_key.as_ref().filter(|_| cluster.spec.has_managed_ssh_key()).map(|key| key.name.as_str());
        spec.options.ssh_key_name = non_empty(&spec.options.ssh_key_name).or(managed_key).map(String::from);
        spec.options
            .tags
            .extend(cluster.spec.tags.iter().filter(|it| !self.template.spec.options.tags.contains(it)).cloned());
        Ok(ServerSpec {
            identity_ref: cluster.identity(),
            port_id: Some(port.id.clone()),
            availability_zone: port.failure_domain.clone(),
            user_data_ref: Some(LocalReference { name: name.into() }),
            ..spec
        })
    }

    pub async fn delete(&self, server: &OpenStackServer) -> Step {
        if server.metadata.deletion_timestamp.is_none() {
            self.scope.reconcile.delete_secret(&server.name_any()).await?;
        }
        objects::delete(&self.scope.reconcile.api::<OpenStackServer>(), &server.metadata).await
    }
}
