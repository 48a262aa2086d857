//! What all parts of a blueprint's reconcile share.

use capo_api::OpenStackBlueprint;
use capo_api::blueprint::CONTROL_PLANE;
use capo_api::capi::Cluster;
use capo_render::blueprint::api_version;
use capo_resources::Scope;
use capo_runtime::generated::{Generated, Key};
use capo_runtime::{Reconcile, Step};
use kube::ResourceExt;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::live::Live;
use super::state::State;
use crate::shared::identity;

pub struct BlueprintScope<'a> {
    pub object: &'a OpenStackBlueprint,
    pub name: String,
    pub reconcile: &'a Reconcile,
    pub state: State,
    pub generated: Generated<'a>,
    pub live: Live<'a>,
    control_plane: OnceCell<Option<Value>>,
}

impl<'a> BlueprintScope<'a> {
    pub fn new(object: &'a OpenStackBlueprint, reconcile: &'a Reconcile, cluster: Option<&'a Cluster>) -> Self {
        let state = State::of(&reconcile.record);
        let generated = Generated {
            reconcile,
            client: reconcile.context.client.clone(),
            applied: state.objects.clone(),
            namespace: Some(&reconcile.namespace),
            api_version,
        };
        let (name, live) = (object.name_any(), Live::read(object, reconcile, cluster));
        Self { object, name, reconcile, state, generated, live, control_plane: OnceCell::new() }
    }

    /// The spec of the KubeadmControlPlane, as it was before this reconcile.
    pub async fn control_plane(&self) -> Step<Option<&Value>> {
        let read = async || {
            let key = Key::new("KubeadmControlPlane", &format!("{}-{CONTROL_PLANE}", self.name));
            Step::Ok(self.generated.get(&key).await?.map(|mut running| running.data["spec"].take()))
        };
        if self.live.cluster.is_none() {
            return Ok(None);
        }
        Ok(self.control_plane.get_or_try_init(read).await?.as_ref())
    }

    /// A region's credentials come with the cluster, so there its machines are checked after that.
    pub fn has_credentials(&self) -> bool {
        let status = self.live.infrastructure.as_ref().and_then(|it| it.status.as_ref());
        self.object.spec.infrastructure.region().is_none() || status.is_some_and(|status| status.credentials.is_some())
    }

    pub async fn cloud(&self) -> Step<Scope<'a>> {
        let identity =
            self.live.infrastructure.as_ref().filter(|it| it.spec.region().is_some()).map(|it| it.identity());
        identity::visit(self.reconcile, identity.as_ref().unwrap_or(&self.object.spec.infrastructure.identity_ref))
            .await
    }

    pub fn annotation(&self, key: &str) -> Option<&'a str> {
        capo_api::capi::annotation(&self.object.metadata, key)
    }
}
