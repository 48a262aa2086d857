//! From an `identityRef` to credentials.

use capo_api::condition::Reason;
use capo_api::given;
use capo_api::identity::{IdentityKind, IdentityRef};
use capo_cloud::Credentials;
use kube::ResourceExt;
use kube::runtime::reflector::ObjectRef;

use crate::context::{Context, Wake};
use crate::reconcile::{Halt, Step};

/// The credentials for an object in `namespace`. `wake` is called when their Secret changes.
pub async fn credentials(context: &Context, namespace: &str, identity: &IdentityRef, wake: &Wake) -> Step<Credentials> {
    let (namespace, name) = match identity.kind {
        IdentityKind::Secret => (namespace.into(), identity.name.clone()),
        IdentityKind::Region => {
            return Err(refuse("type Region is for clusters; name a cluster's Secret <cluster>-credentials".into()));
        }
        IdentityKind::ClusterIdentity => shared_secret(context, namespace, &identity.name)?,
    };
    let fail = |cause: &str| refuse(format!("Secret {name} {cause}"));
    let data = context.secrets.follow(&namespace, &name, wake).await?;
    if let (None, Some(detached)) = (&data, &context.detached) {
        let note = format!("Secret {name} is not at hand, so your own credentials stand in for it");
        let mut warnings = detached.warnings.lock();
        if !name.is_empty() && !warnings.contains(&note) {
            warnings.push(note);
        }
        return detached
            .credentials
            .clone()
            .map_err(|cause| fail(&format!("is not at hand, and nothing can stand in: {cause}")));
    }
    let data = data.ok_or_else(|| fail(&format!("does not exist in namespace {namespace}")))?;
    let yaml = data.get("clouds.yaml").ok_or_else(|| fail("has no key clouds.yaml"))?;
    let cacert = data.get("cacert").map_or(&context.ca_certs, |pem| &pem.0);
    Credentials::parse(&yaml.0, &identity.cloud_name, given(&identity.region), cacert)
        .map_err(|cause| fail(&format!("is not usable: {cause}")))
}

/// The namespace and name of an identity's Secret, if `namespace` may use it.
fn shared_secret(context: &Context, namespace: &str, name: &str) -> Step<(String, String)> {
    let identity = context.stores.identities.get(&ObjectRef::new(name));
    let identity = identity.ok_or_else(|| refuse(format!("OpenStackClusterIdentity {name} does not exist")))?;
    let user = context.stores.namespaces.get(&ObjectRef::new(namespace));
    if !user.is_some_and(|user| identity.spec.admits(user.labels())) {
        return Err(refuse(format!(
            "the namespaceSelector of OpenStackClusterIdentity {name} does not admit {namespace}"
        )));
    }
    Ok((identity.spec.secret_ref.namespace.clone(), identity.spec.secret_ref.name.clone()))
}

fn refuse(cause: String) -> Halt {
    Halt::needs_user(Reason::OpenStackAuthenticationFailed, format!("identityRef: {cause}"))
}
