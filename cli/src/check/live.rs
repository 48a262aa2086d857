//! The checks of one namespace's manifests that need the cloud or the management cluster.

use std::sync::Arc;

use anyhow::Result;
use capo_api::finding::Findings;
use capo_api::identity::IdentityRef;
use capo_api::machine::MachineSpec;
use capo_api::{OpenStackBlueprint, OpenStackCluster, OpenStackMachine, OpenStackMachineTemplate, OpenStackServer};
use capo_cloud::Instant;
use capo_kinds::blueprint;
use capo_kinds::shared::checks::{self, Report, Wanted};
use capo_kinds::shared::identity;
use capo_runtime::{Context, Reconcile, Step};
use kube::ResourceExt;
use serde_json::json;

use super::{Row, rows};
use crate::applied;
use crate::manifests::Manifest;
use crate::patches::unknown_fields;
use crate::review::review;

/// The machines that one manifest stands for.
struct Machines {
    /// Of the spec in the manifest.
    path: &'static str,
    spec: MachineSpec,
    /// How many are new.
    count: u64,
    is_control_plane: bool,
    version: Option<String>,
}

pub struct Live<'a> {
    /// Unlike the context's, it passes dry runs on to the API server.
    pub client: Option<&'a kube::Client>,
    pub context: Arc<Context>,
    pub began: Instant,
    pub namespace: &'a str,
    pub group: Vec<&'a Manifest>,
}

fn ended(object: &str, step: Step) -> Vec<Row> {
    step.err().map(|why| rows(object, why.to_findings())).unwrap_or_default()
}

impl Live<'_> {
    fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Manifest> {
        self.group.iter().copied().filter(move |manifest| manifest.kind() == kind)
    }

    pub async fn check(&self) -> Result<Vec<Row>> {
        let (mut all, stores) = (Vec::new(), &self.context.stores);
        for manifest in self.of_kind("OpenStackBlueprint") {
            let live = stores.get::<OpenStackBlueprint>(self.namespace, manifest.name());
            let object: OpenStackBlueprint =
                applied::by_user(&self.context, &manifest.object, self.namespace, live.as_deref()).await?;
            all.extend(live.iter().flat_map(|live| {
                rows(&manifest.title(), review(manifest.kind(), &json!(object), Some(&json!(**live))))
            }));
            let reconcile = Reconcile::once(&object, &self.context, self.began);
            let step = async {
                let rendered = Box::pin(blueprint::preview(&object, &reconcile)).await?;
                let mut found =
                    blueprint::check(&object, &reconcile, &rendered).await.unwrap_or_else(|why| why.to_findings());
                if let Some(client) = self.client {
                    found.0.extend(unknown_fields(client, self.namespace, &object.spec, &rendered).await.0);
                }
                Step::Ok(found)
            };
            all.extend(rows(&manifest.title(), step.await.unwrap_or_else(|why| why.to_findings())));
        }
        // Plain manifests share one sum against the quotas.
        let (mut report, mut identity, mut region) = (Report::default(), None, None);
        let mut anchor = OpenStackCluster::new("check", Default::default());
        anchor.metadata.namespace = Some(self.namespace.into());
        let reconcile = Reconcile::once(&anchor, &self.context, self.began);
        for manifest in self.of_kind("OpenStackCluster") {
            let live = stores.get::<OpenStackCluster>(self.namespace, manifest.name());
            let object: OpenStackCluster =
                applied::by_user(&self.context, &manifest.object, self.namespace, live.as_deref()).await?;
            all.extend(live.iter().flat_map(|live| {
                rows(&manifest.title(), review(manifest.kind(), &json!(object), Some(&json!(**live))))
            }));
            // A region's cluster has no credentials before it exists.
            if let Some(name) = object.spec.region().filter(|_| live.is_none()) {
                let mut found = Findings::default();
                checks::region::admits(stores, self.namespace, name, "spec", &mut found);
                all.extend(rows(&manifest.title(), found));
                region = Some(name.to_owned());
                continue;
            }
            identity = Some(object.identity());
            let step = async {
                let scope = identity::visit(&reconcile, &object.identity()).await?;
                if live.is_none() {
                    checks::cluster(&scope, "spec", &object.spec, &mut report).await.map(drop)
                } else {
                    Ok(())
                }
            };
            all.extend(ended(&manifest.title(), step.await));
            all.extend(rows(&manifest.title(), report.drain()));
        }
        for manifest in &self.group {
            let Some(Machines { path, spec, count, is_control_plane, version }) = self.machine(manifest)? else {
                continue;
            };
            if let Some(name) = region.as_ref().filter(|_| identity.is_none() && spec.identity_ref.is_none()) {
                let mut found = Findings::default();
                checks::region::offers(stores, name, path, &spec, version.as_deref(), &mut found);
                all.extend(rows(&manifest.title(), found));
            }
            let Some(credentials) = spec.identity_ref.clone().or(identity.clone()).or_else(|| self.any_identity())
            else {
                continue;
            };
            let wanted = Wanted {
                spec: &spec,
                count,
                is_control_plane,
                architecture: None,
                region: None,
                version: version.as_deref(),
            };
            let step =
                async { wanted.check(&identity::visit(&reconcile, &credentials).await?, path, &mut report).await };
            all.extend(ended(&manifest.title(), step.await));
            all.extend(rows(&manifest.title(), report.drain()));
            identity = identity.or(Some(credentials));
        }
        if let Some(scope) =
            futures::future::OptionFuture::from(identity.as_ref().map(|it| identity::visit(&reconcile, it)))
                .await
                .and_then(Result::ok)
        {
            all.extend(ended("", report.quotas(&scope).await));
            all.extend(rows("", report.drain()));
        }
        Ok(all)
    }

    /// For a machine that comes without its cluster: that of the namespace's only one, or else the user's own.
    fn any_identity(&self) -> Option<IdentityRef> {
        match &Vec::from_iter(self.context.stores.all::<OpenStackCluster>())[..] {
            _ if self.of_kind("OpenStackCluster").next().is_some() => None,
            [only] => Some(only.identity()),
            _ => Some(IdentityRef::default()),
        }
    }

    fn machine(&self, manifest: &Manifest) -> Result<Option<Machines>> {
        let (stores, name) = (&self.context.stores, manifest.name());
        let one = |spec, is_new: bool| {
            Some(Machines { path: "spec", spec, count: is_new.into(), is_control_plane: false, version: None })
        };
        Ok(match manifest.kind() {
            "OpenStackMachine" => one(
                manifest.typed::<OpenStackMachine>()?.spec,
                stores.get::<OpenStackMachine>(self.namespace, name).is_none(),
            ),
            "OpenStackServer" => one(
                manifest.typed::<OpenStackServer>()?.spec.as_machine(),
                stores.get::<OpenStackServer>(self.namespace, name).is_none(),
            ),
            // A ClusterClass patches its templates, so they are not whole.
            "OpenStackMachineTemplate" if self.of_kind("ClusterClass").next().is_none() => {
                let paths = ["/spec/template/spec", "/spec/machineTemplate/spec", "/spec/machineTemplate"];
                let uses = |owner: &&&Manifest| {
                    paths.iter().any(|path| {
                        owner.object.pointer(path).is_some_and(|it| it["infrastructureRef"]["name"] == name)
                    })
                };
                let owners: Vec<_> = self.group.iter().filter(uses).collect();
                let wanted: u64 =
                    owners.iter().map(|owner| owner.object["spec"]["replicas"].as_u64().unwrap_or(1)).sum();
                let is_clone = |it: &OpenStackMachine| {
                    it.annotations().get(capo_api::capi::CLONED_FROM_ANNOTATION).is_some_and(|from| from == name)
                };
                let count = wanted.saturating_sub(stores.filter::<OpenStackMachine>(is_clone).len() as u64);
                let spec = manifest.typed::<OpenStackMachineTemplate>()?.spec.template.spec;
                let is_control_plane = owners.iter().any(|owner| owner.kind() == "KubeadmControlPlane");
                let specs = owners.iter().map(|owner| &owner.object["spec"]);
                let mut versions =
                    specs.filter_map(|it| it["version"].as_str().or(it["template"]["spec"]["version"].as_str()));
                Some(Machines {
                    path: "spec.template.spec",
                    spec,
                    count,
                    is_control_plane,
                    version: versions.next().map(String::from),
                })
            }
            _ => None,
        })
    }
}
