//! `check`: what the API server, the webhook and the controllers would find.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use capo_api::admission::Review;
use capo_api::identity::IdentityRef;
use capo_api::machine::MachineSpec;
use capo_api::{OpenStackBlueprint, OpenStackCluster, OpenStackMachine, OpenStackMachineTemplate, OpenStackServer};
use kube::ResourceExt;
use serde::Serialize;
use serde_json::{Value, json};

use super::dns_servers;
use super::manifests::Manifest;
use super::session::{Session, as_applied, pass};
use crate::checks::{Report, Wanted};
use crate::context::Context;
use crate::reconcile::Step;
use crate::resources::Scope;
use crate::store::named;
use crate::{blueprint, webhooks};

#[derive(Debug, PartialEq, Serialize)]
pub struct Finding {
    /// `error` or `warning`.
    pub severity: &'static str,
    pub object: String,
    pub field: String,
    pub problem: String,
}

/// Splits a message at the places where a new finding starts.
fn findings(object: &str, message: &str) -> Vec<Finding> {
    let mut all: Vec<Finding> = Vec::new();
    for part in message.split("; ") {
        let starts = ["spec", "quota ", "metadata.", "apiVersion", "kind:", "identityRef"]
            .iter()
            .any(|start| part.starts_with(start));
        match (part.split_once(": ").filter(|_| starts), all.last_mut()) {
            (None, Some(last)) => last.problem = format!("{}; {part}", last.problem),
            (split, _) => {
                let (field, problem) = split.unwrap_or(("", part));
                let severity = if problem.starts_with("has no effect") { "warning" } else { "error" };
                all.push(Finding { severity, object: object.into(), field: field.into(), problem: problem.into() });
            }
        }
    }
    all
}

/// What the webhook says of the object, as a creation or as an edit of `before`.
pub(super) fn review(kind: &str, object: &Value, before: Option<&Value>) -> Vec<Finding> {
    let title = format!("{kind}/{}", object["metadata"]["name"].as_str().unwrap_or_default());
    let said = webhooks::decide(&Review { kind, object, before, dry_run: false }).unwrap_or_else(|refused| refused.0);
    said.iter().flat_map(|message| findings(&title, message)).collect()
}

fn subnets_without_dns(manifest: &Manifest) -> Result<Vec<Finding>> {
    let (path, spec) = match manifest.kind() {
        "OpenStackBlueprint" => ("spec.infrastructure", manifest.typed::<OpenStackBlueprint>()?.spec.cluster_spec()),
        "OpenStackCluster" => ("spec", manifest.typed::<OpenStackCluster>()?.spec),
        _ => return Ok(Vec::new()),
    };
    let warning = |index| Finding {
        severity: "warning",
        object: manifest.title(),
        field: format!("{path}.managedSubnets[{index}].dnsNameservers"),
        problem: "is empty, so the machines resolve names only if the cloud has default DNS servers".into(),
    };
    Ok(dns_servers::missing(&spec).map(warning).collect())
}

const REVIEWED: [&str; 8] = [
    "OpenStackBlueprint",
    "OpenStackCluster",
    "OpenStackClusterTemplate",
    "OpenStackMachine",
    "OpenStackMachineTemplate",
    "OpenStackServer",
    "OpenStackRegion",
    "OpenStackIPPool",
];

/// With no session, only what needs no cloud.
pub async fn check(session: Option<&Session>, manifests: &[Manifest]) -> Result<Vec<Finding>> {
    let mut all = Vec::new();
    for manifest in manifests {
        all.extend(manifest.misfits.iter().flat_map(|misfit| findings(&manifest.title(), misfit)));
        if manifest.misfits.is_empty() && REVIEWED.contains(&manifest.kind()) {
            all.extend(review(manifest.kind(), &manifest.object, None));
            all.extend(subnets_without_dns(manifest)?);
        }
    }
    if all.is_empty() && manifests.iter().all(|manifest| !manifest.kind().starts_with("OpenStack")) {
        anyhow::bail!("there is no object of capo-rs to check");
    }
    let Some(session) = session else { return Ok(all) };
    let mut by_namespace = BTreeMap::<&str, Vec<&Manifest>>::new();
    for manifest in manifests.iter().filter(|manifest| manifest.misfits.is_empty()) {
        by_namespace.entry(manifest.namespace().unwrap_or(session.namespace())).or_default().push(manifest);
    }
    for (namespace, group) in by_namespace {
        let live = Live { context: session.context(namespace, manifests, None).await?, namespace, group };
        for finding in live.check().await? {
            if !all.contains(&finding) {
                all.push(finding);
            }
        }
    }
    Ok(all)
}

struct Live<'a> {
    context: Arc<Context>,
    namespace: &'a str,
    group: Vec<&'a Manifest>,
}

fn ended(object: &str, step: Step) -> Vec<Finding> {
    step.err().map(|halt| findings(object, &halt.message)).unwrap_or_default()
}

impl Live<'_> {
    fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Manifest> {
        self.group.iter().copied().filter(move |manifest| manifest.kind() == kind)
    }

    async fn check(&self) -> Result<Vec<Finding>> {
        let (mut all, stores) = (Vec::new(), &self.context.stores);
        for manifest in self.of_kind("OpenStackBlueprint") {
            let live = named(&stores.blueprints, self.namespace, manifest.name());
            let object: OpenStackBlueprint = as_applied(&manifest.object, self.namespace, live.as_deref())?;
            all.extend(live.iter().flat_map(|live| review(manifest.kind(), &json!(object), Some(&json!(**live)))));
            all.extend(ended(&manifest.title(), blueprint::check(&object, &pass(&object, &self.context)).await));
        }
        // Plain manifests share one sum against the quotas.
        let (mut report, mut identity) = (Report::default(), None);
        let anchor: OpenStackCluster = OpenStackCluster::new("check", Default::default());
        let anchor = OpenStackCluster {
            metadata: kube::api::ObjectMeta { namespace: Some(self.namespace.into()), ..anchor.metadata.clone() },
            ..anchor
        };
        let pass = pass(&anchor, &self.context);
        for manifest in self.of_kind("OpenStackCluster") {
            let live = named(&stores.openstack_clusters, self.namespace, manifest.name());
            let object: OpenStackCluster = as_applied(&manifest.object, self.namespace, live.as_deref())?;
            all.extend(live.iter().flat_map(|live| review(manifest.kind(), &json!(object), Some(&json!(**live)))));
            // A region's cluster has no credentials before it exists.
            if object.spec.region().is_some() && live.is_none() {
                continue;
            }
            identity = Some(object.identity());
            let step = async {
                let scope = Scope::visit(&pass, &object.identity()).await?;
                if live.is_none() { report.cluster(&scope, "spec", &object.spec).await.map(drop) } else { Ok(()) }
            };
            all.extend(ended(&manifest.title(), step.await));
            all.extend(report.drain().iter().flat_map(|message| findings(&manifest.title(), message)));
        }
        for manifest in &self.group {
            let Some((path, spec, count, is_control_plane)) = self.machine(manifest)? else { continue };
            let Some(credentials) = spec.identity_ref.clone().or(identity.clone()).or_else(|| self.any_identity())
            else {
                continue;
            };
            let wanted = Wanted { spec: &spec, count, is_control_plane, architecture: None, region: None };
            let step = async { wanted.check(&Scope::visit(&pass, &credentials).await?, path, &mut report).await };
            all.extend(ended(&manifest.title(), step.await));
            all.extend(report.drain().iter().flat_map(|message| findings(&manifest.title(), message)));
            identity = identity.or(Some(credentials));
        }
        if let Some(scope) = futures::future::OptionFuture::from(identity.as_ref().map(|it| Scope::visit(&pass, it)))
            .await
            .and_then(Result::ok)
        {
            all.extend(ended("", report.quotas(&scope).await));
            all.extend(report.drain().iter().flat_map(|message| findings("", message)));
        }
        Ok(all)
    }

    /// For a machine that comes without its cluster: that of the namespace's only one, or else the user's own.
    fn any_identity(&self) -> Option<IdentityRef> {
        match &self.context.stores.openstack_clusters.state()[..] {
            _ if self.of_kind("OpenStackCluster").next().is_some() => None,
            [only] => Some(only.identity()),
            _ => Some(IdentityRef::default()),
        }
    }

    /// Where its spec is, the spec, how many new servers it stands for, and whether they are a control plane's.
    fn machine(&self, manifest: &Manifest) -> Result<Option<(&'static str, MachineSpec, u64, bool)>> {
        let (stores, name) = (&self.context.stores, manifest.name());
        Ok(match manifest.kind() {
            "OpenStackMachine" => Some((
                "spec",
                manifest.typed::<OpenStackMachine>()?.spec,
                named(&stores.openstack_machines, self.namespace, name).is_none().into(),
                false,
            )),
            "OpenStackServer" => Some((
                "spec",
                manifest.typed::<OpenStackServer>()?.spec.as_machine(),
                named(&stores.servers, self.namespace, name).is_none().into(),
                false,
            )),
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
                let count = wanted.saturating_sub(stores.openstack_machines.state_filter(is_clone).len() as u64);
                let spec = manifest.typed::<OpenStackMachineTemplate>()?.spec.template.spec;
                Some((
                    "spec.template.spec",
                    spec,
                    count,
                    owners.iter().any(|owner| owner.kind() == "KubeadmControlPlane"),
                ))
            }
            _ => None,
        })
    }
}
