//! `kubeconfig`: a credential for a workload cluster.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use capo_api::non_empty;
use capo_render::text::yaml;
use capo_render::workload::NAMESPACE;
use capo_runtime::{NotReady, objects};
use jiff::SignedDuration;
use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::ClusterRoleBinding;
use kube::Api;
use serde_json::{Value, json};

use crate::access::Access;
use crate::output::Objects;
use crate::session::Session;
use crate::target::Target;
use crate::{complete, private};

/// To delete this ServiceAccount revokes all tokens.
const ACCOUNT: &str = "capo-rs-admin";
pub const USUAL_LIFETIME: SignedDuration = SignedDuration::from_hours(8);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Credential {
    /// An administrator's token, which expires
    Token,
    /// Your own login, through kubelogin
    Oidc,
    /// Cluster API's own certificate, which lasts up to a year and cannot be revoked
    Admin,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(add = complete::clusters())]
    cluster: String,
    /// By default oidc if the cluster has an issuer, and else token
    #[arg(long, value_enum)]
    credential: Option<Credential>,
    /// How long a token lasts, at least 10m; by default 8h
    #[arg(long, value_name = "TIME")]
    ttl: Option<SignedDuration>,
    /// Add it to your own kubeconfig as the context NAMESPACE-CLUSTER, in place of printing it
    #[arg(long)]
    merge: bool,
    #[command(flatten)]
    output: Objects,
    #[command(flatten)]
    access: Access,
}

pub async fn run(Args { cluster, credential, ttl, merge, output, access }: Args) -> Result<()> {
    let session = Session::open(access).await?;
    let credential = credential.or(ttl.map(|_| Credential::Token));
    ensure!(ttl.is_none() || credential == Some(Credential::Token), "--ttl is only for a token");
    let file =
        Box::pin(issue(&Target::find(&session, &cluster).await?, credential, ttl.unwrap_or(USUAL_LIFETIME))).await?;
    if !merge {
        private::restrict_output()?;
        return crate::print(&if output.output == "json" { format!("{file:#}\n") } else { yaml(&[file])? });
    }
    let listed = std::env::var_os("KUBECONFIG")
        .and_then(|all| std::env::split_paths(&all).find(|it| !it.as_os_str().is_empty()));
    let path =
        session.access.kubeconfig.clone().or(listed).or(std::env::home_dir().map(|home| home.join(".kube/config")));
    let path: PathBuf = path.context("there is no home folder; give --kubeconfig")?;
    merge_into(&path, &file).with_context(|| format!("cannot merge into {}", path.display()))?;
    eprintln!(
        "{} has it now. Use it with `kubectl --context {}`.",
        path.display(),
        file["current-context"].as_str().unwrap_or_default()
    );
    Ok(())
}

pub async fn issue(target: &Target, credential: Option<Credential>, lifetime: SignedDuration) -> Result<Value> {
    let (name, namespace) = (&target.name, &target.reconcile.namespace);
    let stored = target
        .context
        .secrets
        .read(namespace, &format!("{name}-kubeconfig"))
        .await?
        .and_then(|mut it| it.remove("value"));
    let stored: Option<Value> = stored.and_then(|it| serde_saphyr::from_slice(&it.0).ok());
    let stored =
        stored.with_context(|| format!("{name} has no kubeconfig yet; `capo-rs status {name}` says how far it is"))?;
    // Its Secret is a tenant's input, and must not name a program or a file on this machine.
    let only = |fields: &Value, keys: [&str; 2]| Value::from_iter(keys.map(|key| (key, fields[key].clone())));
    let issuer = target.blueprint.as_ref().and_then(|it| it.spec.control_plane.oidc.as_ref()?.issuers.first());
    let user = match credential.unwrap_or(if issuer.is_some() { Credential::Oidc } else { Credential::Token }) {
        Credential::Admin => only(&stored["users"][0]["user"], ["client-certificate-data", "client-key-data"]),
        Credential::Token => json!({"token": Box::pin(token(target, lifetime)).await?}),
        Credential::Oidc => {
            let issuer = issuer.with_context(|| format!("{name} has no blueprint with controlPlane.oidc"))?;
            let mut arguments =
                vec!["oidc-login".into(), "get-token".into(), format!("--oidc-issuer-url={}", issuer.url)];
            arguments.extend(issuer.audiences.first().map(|it| format!("--oidc-client-id={it}")));
            arguments.extend(
                non_empty(&issuer.ca)
                    .map(|pem| format!("--certificate-authority-data={}", BASE64_STANDARD.encode(pem))),
            );
            json!({"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": "kubectl", "args": arguments, "interactiveMode": "IfAvailable"}})
        }
    };
    let context = format!("{namespace}-{name}");
    Ok(json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": context, "cluster": only(&stored["clusters"][0]["cluster"], ["server", "certificate-authority-data"])}],
        "users": [{"name": context, "user": user}],
        "contexts": [{"name": context, "context": {"cluster": context, "user": context}}],
        "current-context": context,
    }))
}

async fn token(target: &Target, lifetime: SignedDuration) -> Result<String> {
    ensure!(lifetime >= SignedDuration::from_mins(10), "--ttl is at least 10m");
    let (client, metadata) = (target.workload().await?, json!({"name": ACCOUNT}));
    let binding = json!({
        "metadata": metadata,
        "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "cluster-admin"},
        "subjects": [{"kind": "ServiceAccount", "namespace": NAMESPACE, "name": ACCOUNT}],
    });
    let accounts = Api::<ServiceAccount>::namespaced(client.clone(), NAMESPACE);
    objects::create(&accounts, &serde_json::from_value(json!({"metadata": metadata}))?).await?;
    objects::create(&Api::<ClusterRoleBinding>::all(client), &serde_json::from_value(binding)?).await?;
    let request = serde_json::from_value(json!({"spec": {"audiences": [], "expirationSeconds": lifetime.as_secs()}}))?;
    let issued = accounts.create_token_request(ACCOUNT, &Default::default(), &request).await;
    let issued = json!(issued.map_err(|error| NotReady::kubernetes("ask the cluster for a token", &error))?);
    Ok(issued["status"]["token"].as_str().context("the cluster gave no token")?.into())
}

/// The current context stays, since that is the way to the management cluster.
fn merge_into(path: &Path, own: &Value) -> Result<()> {
    let path = path.canonicalize().unwrap_or(path.into());
    let mut file = match std::fs::read(&path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Value::Null,
        // The parser's own message can quote a key.
        read => capo_cloud::text::decode(&read?)
            .and_then(|text| serde_saphyr::from_str(&text).ok())
            .context("it is not YAML")?,
    };
    if file.is_null() {
        file = own.clone();
    }
    ensure!(file.is_object(), "it is not a kubeconfig");
    for key in ["clusters", "users", "contexts"] {
        let others = file[key].as_array().into_iter().flatten().filter(|it| it["name"] != own[key][0]["name"]);
        file[key] = others.chain([&own[key][0]]).cloned().collect();
    }
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(yaml(&[file])?.as_bytes())?;
    Ok(draft.persist(&path).map(drop)?)
}
