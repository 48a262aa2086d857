//! The cluster controller's own reconciles, against a cloud in which writes only seem to happen.

use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use capo_api::capi::{self, Cluster};
use capo_api::condition::Reason;
use capo_api::finding::{Findings, Severity};
use capo_api::kind::Kind;
use capo_api::lifecycle::{Lifecycle, Phase};
use capo_api::{OpenStackBlueprint, OpenStackCluster, OpenStackServer};
use capo_cloud::Instant;
use capo_cloud::dry_run::{self, DryRun};
use capo_kinds::{blueprint, cluster, openstack_server};
use capo_runtime::{Context, Controllers, Reconcile, Reconciler};
use kube::ResourceExt;
use serde::Serialize;
use serde_json::{Value, json};

use super::causes;
use super::planned::Planned;
use super::rollouts::{self, Rollout};
use crate::applied;
use crate::manifests::{self, Manifest};
use crate::review::review;
use crate::session::Session;

/// More reconciles than the longest chain of waits has links.
const RECONCILES: usize = 60;

/// Those that can be planned.
const KINDS: &[fn(&mut Controllers)] = &[blueprint::setup, cluster::setup, openstack_server::setup];

#[derive(Debug, Default, Serialize)]
pub struct Plan {
    /// In an order in which they can be sent.
    pub actions: Vec<Planned>,
    pub pools: Vec<Rollout>,
    /// The other changes in the management cluster.
    pub objects: Vec<Rollout>,
    pub warnings: Vec<String>,
    /// Its name, for an export.
    #[serde(skip)]
    external_network: Option<String>,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.actions.is_empty() && self.pools.is_empty() && self.objects.is_empty()
    }
}

struct Planner<'a> {
    context: Arc<Context>,
    namespace: &'a str,
    manifests: &'a [Manifest],
    /// Plans as if nothing existed, and only what Terraform can hold.
    is_export: bool,
    plan: Plan,
}

pub async fn plan(session: &Session, manifests: &[Manifest], phase: Option<Phase>) -> Result<Plan> {
    let mut plan = run(session, manifests, &Arc::new(DryRun::new(false)), false).await?;
    if let Some(phase) = phase {
        plan.actions.retain(|action| action.phase == phase);
        plan.pools.retain(|_| phase == Phase::Cluster);
        plan.objects.retain(|_| phase == Phase::Cluster);
    }
    Ok(plan)
}

/// What the controller would do to the cloud for a cluster as it is.
pub async fn drift(session: &Session, object: &OpenStackCluster, cluster: &Cluster) -> Result<Plan> {
    let namespace = capo_api::kind::namespace_of(object);
    let context = session.context(KINDS, namespace, &[], Some(Arc::new(DryRun::new(false)))).await?;
    let mut planner = Planner { context, namespace, manifests: &[], is_export: false, plan: Plan::default() };
    Box::pin(planner.dry_run::<cluster::ClusterReconciler>(object, Some(cluster))).await?;
    Ok(planner.plan)
}

pub async fn terraform(session: &Session, manifests: &[Manifest]) -> Result<String> {
    if manifests.iter().filter(|it| ["OpenStackBlueprint", "OpenStackCluster"].contains(&it.kind())).count() != 1 {
        bail!("an export takes one blueprint or one OpenStackCluster");
    }
    let dry_run = Arc::new(DryRun::new(true));
    let plan = run(session, manifests, &dry_run, true).await?;
    let mut resources = dry_run.created();
    // Terraform names a floating IP's network, where Neutron takes its id.
    for (_, item) in resources.iter_mut().filter(|(kind, _)| kind == "floatingips") {
        item["floating_network_name"] = plan.external_network.clone().into();
    }
    Ok(capo_render::terraform::export(&resources, dry_run::is_planned)?)
}

async fn run(session: &Session, manifests: &[Manifest], dry_run: &Arc<DryRun>, is_export: bool) -> Result<Plan> {
    for manifest in manifests {
        manifest.require_fit().with_context(|| manifest.title())?;
    }
    let (mut plan, mut planned) = (Plan::default(), 0);
    for manifest in manifests {
        let namespace = manifest.namespace().unwrap_or(session.namespace());
        if ![
            "OpenStackBlueprint",
            "Cluster",
            "OpenStackCluster",
            "OpenStackServer",
            "KubeadmControlPlane",
            "MachineDeployment",
        ]
        .contains(&manifest.kind())
        {
            if ["OpenStackMachine", "OpenStackFloatingIPPool", "OpenStackRegion", "ClusterClass"]
                .contains(&manifest.kind())
            {
                plan.warnings.push(format!("{} is not planned", manifest.title()));
            }
            continue;
        }
        let context = session.context(KINDS, namespace, manifests, Some(dry_run.clone())).await?;
        let mut planner = Planner { context, namespace, manifests, is_export, plan };
        planner.one(manifest).await.with_context(|| manifest.title())?;
        (plan, planned) = (planner.plan, planned + usize::from(manifest.kind() != "Cluster"));
    }
    if planned == 0 && plan.is_empty() {
        bail!("there is no blueprint, OpenStackCluster, OpenStackServer, control plane or MachineDeployment to plan");
    }
    Ok(plan)
}

impl Planner<'_> {
    async fn one(&mut self, manifest: &Manifest) -> Result<()> {
        let (context, namespace, name) = (self.context.clone(), self.namespace, manifest.name());
        if !self.is_export {
            self.plan.objects.extend(rollouts::pause(&context, namespace, &manifest.object).await?);
        }
        match manifest.kind() {
            "Cluster" => Ok(()),
            "OpenStackBlueprint" => Box::pin(self.blueprint(manifest)).await,
            "OpenStackCluster" => {
                let is_its =
                    |it: &&Manifest| it.kind() == "Cluster" && it.object["spec"]["infrastructureRef"]["name"] == name;
                let cluster = self
                    .manifests
                    .iter()
                    .find(is_its)
                    .and_then(|it| manifests::find(self.manifests, manifest, "Cluster", it.name()));
                self.cluster(&manifest.object, None, cluster.map(Manifest::name)).await
            }
            _ if self.is_export => Ok(()),
            "OpenStackServer" => {
                let live = context.stores.get::<OpenStackServer>(namespace, name);
                let object: OpenStackServer = self.admitted(&manifest.object, None, live.as_deref()).await?;
                self.dry_run::<openstack_server::ServerReconciler>(&object, None).await.map(drop)
            }
            _ => rollouts::of_manifest(&context, namespace, &manifest.object)
                .await
                .map(|change| self.plan.pools.extend(change)),
        }
    }

    /// The object as it would be stored, if the webhook would let it be.
    /// `last` is what a blueprint generated before, if one does.
    async fn admitted<K: Kind + Serialize>(
        &mut self,
        wanted: &Value,
        last: Option<&Value>,
        live: Option<&K>,
    ) -> Result<K> {
        let object: K = match last {
            Some(last) => applied::by_blueprint(wanted, self.namespace, live, last)?,
            None => applied::by_user(&self.context, wanted, self.namespace, live).await?,
        };
        let found = review(&K::kind(&()), &json!(object), live.map(|live| json!(live)).as_ref());
        let (errors, warnings) = found.0.into_iter().partition(|finding| finding.severity == Severity::Error);
        self.plan.warnings.extend(Findings(warnings).lines());
        Findings(errors).into_result().map(|()| object).map_err(|errors| anyhow::anyhow!("{errors}"))
    }

    async fn blueprint(&mut self, manifest: &Manifest) -> Result<()> {
        let live =
            self.context.stores.get::<OpenStackBlueprint>(self.namespace, manifest.name()).filter(|_| !self.is_export);
        let object: OpenStackBlueprint = self.admitted(&manifest.object, None, live.as_deref()).await?;
        let reconcile = Reconcile::once(&object, &self.context, Instant::now());
        let rendered = Box::pin(blueprint::preview(&object, &reconcile)).await?;
        let before = match &live {
            Some(live) => Box::pin(blueprint::preview(live, &reconcile)).await.ok(),
            None => None,
        };
        if !self.is_export {
            blueprint::require_own(&object, &reconcile, &rendered).await?;
            let causes = match &live {
                Some(live) => Box::pin(causes::of(live, &object, &rendered, &reconcile)).await,
                None => Default::default(),
            };
            let pools =
                rollouts::of_blueprint(&self.context, self.namespace, &rendered, before.as_ref(), &causes).await?;
            self.plan.objects.extend(before.iter().flat_map(|before| rollouts::edits(&rendered, before, &pools)));
            self.plan.pools.extend(pools);
            self.warn(Box::pin(blueprint::course(&object, &reconcile)).await?.lines());
        }
        self.warn(reconcile.take_journal().1);
        let last = before.map(|before| before.infrastructure).unwrap_or_default();
        self.cluster(&rendered.infrastructure, Some(&last), Some(manifest.name())).await
    }

    async fn cluster(&mut self, wanted: &Value, last: Option<&Value>, cluster_name: Option<&str>) -> Result<()> {
        let context = self.context.clone();
        let live = context
            .stores
            .get::<OpenStackCluster>(self.namespace, wanted["metadata"]["name"].as_str().unwrap_or_default());
        let mut object: OpenStackCluster =
            self.admitted(wanted, last, live.as_deref().filter(|_| !self.is_export)).await?;
        let name = object.cluster_name().or(cluster_name).map_or(object.name_any(), String::from);
        object.labels_mut().insert(capi::CLUSTER_NAME_LABEL.into(), name.clone());
        let mut new = Cluster::new(&name, Default::default());
        new.metadata.namespace = Some(self.namespace.into());
        let cluster =
            context.stores.get::<Cluster>(self.namespace, &name).filter(|_| !self.is_export).unwrap_or(Arc::new(new));
        if self.is_export {
            anyhow::ensure!(
                object.spec.region().is_none(),
                "a region's project comes with its cluster, so nothing can be exported for it"
            );
            let (lifecycle, ignore) = (Lifecycle::default(), Some(capo_api::lifecycle::Policy::Ignore));
            object.spec.lifecycle = Some(Lifecycle {
                bastion: ignore,
                key_pair: ignore,
                server_group: ignore,
                dns_record: ignore,
                ..lifecycle
            });
        } else if object.is_externally_managed() {
            self.plan.warnings.push(format!("OpenStackCluster/{} is managed externally", object.name_any()));
            return Ok(());
        } else if cluster.spec.paused || capi::is_paused(&object.metadata) {
            self.plan.warnings.push(format!("Cluster/{name} is paused, so nothing happens until it is resumed"));
        }
        self.plan.external_network = self
            .dry_run::<cluster::ClusterReconciler>(&object, Some(&cluster))
            .await?
            .external_network
            .map(|network| network.name);
        Ok(())
    }

    fn warn(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            if !self.plan.warnings.contains(&warning) {
                self.plan.warnings.push(warning);
            }
        }
    }

    /// Runs reconciles until one that does nothing ends well, or two in a row have done nothing.
    async fn dry_run<R: Reconciler>(
        &mut self,
        object: &R::Object,
        cluster: Option<&Cluster>,
    ) -> Result<<R::Object as Kind>::Status> {
        let (reconcile, mut status, mut idle) = (
            Reconcile::once(object, &self.context, Instant::now()),
            object.current_status().cloned().unwrap_or_default(),
            0,
        );

        for _ in 0..RECONCILES {
            reconcile.look_afresh();
            let step = Box::pin(R::apply(object, &reconcile, cluster, &mut status)).await;
            let (actions, warnings) = reconcile.take_journal();
            idle = if actions.is_empty() { idle + 1 } else { 0 };
            self.plan.actions.extend(actions.iter().map(Planned::new));
            self.warn(warnings);
            match step {
                // A cluster in service stays ready while its load balancer takes one change after another.
                Ok(()) if idle == 0 => {}
                Ok(()) => return Ok(status),
                Err(why) if why.is_waiting() && idle < 2 => {}
                Err(why) if why.reason == Reason::NotManaged => return Ok(status),
                Err(why) if why.is_waiting() => {
                    self.plan.warnings.push(format!("the plan for {} ends early: {why}", object.name_any()));
                    return Ok(status);
                }
                Err(why) => return Err(why.into()),
            }
        }
        bail!("the plan does not come to an end")
    }
}
