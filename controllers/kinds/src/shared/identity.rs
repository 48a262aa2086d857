//! From an `identityRef` to credentials, and to a project.

use capo_api::condition::{AUTHENTICATED, Reason};
use capo_api::finding::Finding;
use capo_api::identity::{IdentityKind, IdentityRef, SecretReference};
use capo_api::kind::{Kind, namespace_of};
use capo_api::{OpenStackClusterIdentity, OpenStackRegion, non_empty};
use capo_cloud::Credentials;
use capo_resources::Scope;
use capo_runtime::{Builder, Change, NotReady, Reconcile, Record, SecretName, Step, Stores, Waker};
use k8s_openapi::api::core::v1::Namespace;
use kube::ResourceExt;
use kube::core::PartialObjectMeta;

pub type NamespaceMeta = PartialObjectMeta<Namespace>;

/// For a kind whose objects have credentials.
pub fn watches<K: Kind>(builder: Builder<'_, K>) -> Builder<'_, K> {
    // A reconcile that finds nothing to do costs nothing.
    builder
        .watches(|waker, change: &Change<'_, OpenStackClusterIdentity>| {
            if change.differs(|it| &it.spec) {
                waker.wake_all()
            }
        })
        .watches(|waker, change: &Change<'_, OpenStackRegion>| {
            if change.differs(|it| &it.spec) {
                waker.wake_all()
            }
        })
        .watches(on_namespace)
        .holds_secret_by(|change: &Change<'_, OpenStackClusterIdentity>| change.differs(|it| &it.spec))
        .holds_secret_by(|change: &Change<'_, NamespaceMeta>| change.differs(|it| it.labels()))
}

/// Its labels say which identities and regions it may use.
fn on_namespace<K: Kind>(waker: &Waker<K>, change: &Change<'_, NamespaceMeta>) {
    let has_selectors =
        || waker.stores.all::<OpenStackClusterIdentity>().count() + waker.stores.all::<OpenStackRegion>().count() > 0;
    if change.after.is_some() && change.differs(|it| it.labels()) && has_selectors() {
        waker.wake_in(&change.object.name_any(), |_| true);
    }
}

pub fn secret_name(secret: &SecretReference) -> SecretName {
    (secret.namespace.clone(), secret.name.clone())
}

/// The Secret that `identity` leads to from `object`.
pub fn secret_of(stores: &Stores, object: &impl Kind, identity: &IdentityRef) -> Option<SecretName> {
    match identity.kind {
        IdentityKind::Secret => Some((object.namespace()?, identity.name.clone())),
        IdentityKind::ClusterIdentity => shared_secret(stores, namespace_of(object), &identity.name).ok(),
        IdentityKind::Region => None,
    }
}

/// The project in which the object's own resources are.
pub async fn connect<'a>(reconcile: &'a Reconcile, identity: &IdentityRef) -> Step<Scope<'a>> {
    reconcile.check_record()?;
    let log_in = async {
        let scope = visit(reconcile, identity).await?;
        scope.record_location(identity).map(|()| scope)
    };
    reconcile.with_condition(AUTHENTICATED, log_in).await
}

/// The project in which the resources of `owner`, another object, are.
pub async fn visit_owner<'a>(reconcile: &'a Reconcile, owner: &impl Kind, identity: &IdentityRef) -> Step<Scope<'a>> {
    let scope = visit(reconcile, identity).await?;
    scope.require_location(&Record::of(owner)?).map(|()| scope)
}

/// A project in which the object has a part in someone else's resource.
pub async fn visit<'a>(reconcile: &'a Reconcile, identity: &IdentityRef) -> Step<Scope<'a>> {
    let credentials = Box::pin(credentials(reconcile, identity)).await?;
    Box::pin(Scope::open(reconcile, &credentials, &format!("{:?} {}", identity.kind, identity.name))).await
}

/// A change of their Secret wakes the object.
async fn credentials(reconcile: &Reconcile, identity: &IdentityRef) -> Step<Credentials> {
    let (context, namespace, wake) = (&reconcile.context, reconcile.namespace.as_str(), &reconcile.wake());
    let (namespace, name) = match identity.kind {
        IdentityKind::Secret => (namespace.into(), identity.name.clone()),
        IdentityKind::Region => {
            return Err(refuse("type Region is for clusters; name a cluster's Secret <cluster>-credentials".into()));
        }
        IdentityKind::ClusterIdentity => shared_secret(&context.stores, namespace, &identity.name)?,
    };
    let fail = |cause: &str| refuse(format!("Secret {name} {cause}"));
    let data = context.secrets.follow(&namespace, &name, wake).await?;
    if let (None, Some(own)) = (&data, &context.default_credentials) {
        if !name.is_empty() {
            reconcile.warn_once(
                "DefaultCredentials",
                format!("Secret {name} is not at hand, so your own credentials stand in for it"),
            );
        }
        return own.clone().map_err(|cause| fail(&format!("is not at hand, and nothing can stand in: {cause}")));
    }
    let data = data.ok_or_else(|| fail(&format!("does not exist in namespace {namespace}")))?;
    let yaml = data.get("clouds.yaml").ok_or_else(|| fail("has no key clouds.yaml"))?;
    let cacert = data.get("cacert").map_or(&context.ca_certs, |pem| &pem.0);
    Credentials::parse(&yaml.0, &identity.cloud_name, non_empty(&identity.region), cacert)
        .map_err(|cause| fail(&format!("is not usable: {cause}")))
}

/// The namespace and name of an identity's Secret, if `namespace` may use it.
fn shared_secret(stores: &Stores, namespace: &str, name: &str) -> Step<SecretName> {
    let identity = stores.get::<OpenStackClusterIdentity>("", name);
    let identity = identity.ok_or_else(|| refuse(format!("OpenStackClusterIdentity {name} does not exist")))?;
    let user = stores.get::<NamespaceMeta>("", namespace);
    if !user.is_some_and(|user| identity.spec.admits(user.labels())) {
        return Err(refuse(format!(
            "the namespaceSelector of OpenStackClusterIdentity {name} does not admit {namespace}"
        )));
    }
    Ok(secret_name(&identity.spec.secret_ref))
}

fn refuse(cause: String) -> NotReady {
    NotReady::needs_user(Reason::OpenStackAuthenticationFailed, Finding::error("identityRef", cause))
}
