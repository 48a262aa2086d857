//! The watches, and the queues that they feed.

use std::sync::Arc;

use capo_api::{
    OpenStackBlueprint, OpenStackCluster, OpenStackFloatingIPPool, OpenStackIPPool, OpenStackMachine,
    OpenStackMachineTemplate, OpenStackRegion, OpenStackRemediation, OpenStackServer,
};
use futures::future::OptionFuture;
use tokio_util::sync::CancellationToken;

use super::Options;
use super::queue::Queue;
use super::wakers::Wakers;
use super::watch::{follow, follow_secrets};
use crate::context::Context;
use crate::store::Writers;

#[derive(Default)]
pub struct Queues {
    clusters: Queue<OpenStackCluster>,
    machines: Queue<OpenStackMachine>,
    templates: Queue<OpenStackMachineTemplate>,
    servers: Queue<OpenStackServer>,
    regions: Queue<OpenStackRegion>,
    blueprints: Queue<OpenStackBlueprint>,
    remediations: Queue<OpenStackRemediation>,
    ip_pools: Queue<OpenStackIPPool>,
    floating_pools: Queue<OpenStackFloatingIPPool>,
}

impl Queues {
    /// Starts the watches, and returns once all are in sync.
    pub async fn watch(writers: Writers, context: &Arc<Context>, namespace: Option<&str>) -> Self {
        let queues = Self::default();
        let wakers = Wakers {
            context: context.clone(),
            clusters: queues.clusters.waker.clone(),
            machines: queues.machines.waker.clone(),
            templates: queues.templates.waker.clone(),
            servers: queues.servers.waker.clone(),
            regions: queues.regions.waker.clone(),
            blueprints: queues.blueprints.waker.clone(),
            remediations: queues.remediations.waker.clone(),
            ip_pools: queues.ip_pools.waker.clone(),
            floating_pools: queues.floating_pools.waker.clone(),
        };
        let (watched, everywhere) = ((&context.client, namespace), (&context.client, None));
        futures::future::join_all([
            follow(watched, writers.clusters, wakers.on(Wakers::cluster)),
            follow(watched, writers.machines, wakers.on(Wakers::machine)),
            follow(watched, writers.deployments, wakers.on(Wakers::deployment)),
            follow(watched, writers.claims, wakers.on(Wakers::claim)),
            follow(watched, writers.addresses, wakers.on(Wakers::address)),
            follow(watched, writers.openstack_clusters, wakers.on(Wakers::openstack_cluster)),
            follow(watched, writers.openstack_machines, wakers.on(Wakers::openstack_machine)),
            follow(watched, writers.templates, wakers.on(Wakers::template)),
            follow(watched, writers.servers, wakers.on(Wakers::server)),
            follow(watched, writers.blueprints, wakers.on(Wakers::blueprint)),
            follow(watched, writers.remediations, wakers.on(Wakers::remediation)),
            follow(watched, writers.ip_pools, wakers.on(Wakers::ip_pool)),
            follow(watched, writers.floating_pools, wakers.on(Wakers::floating_pool)),
            follow(everywhere, writers.identities, wakers.on(Wakers::identity)),
            follow(everywhere, writers.regions, wakers.on(Wakers::region)),
            follow(everywhere, writers.namespaces, wakers.on(Wakers::namespace)),
            follow_secrets(context.clone(), namespace),
        ])
        .await;
        queues
    }

    /// Runs the controllers until `stop`.
    pub async fn run(self, context: &Arc<Context>, options: &Options, stop: &CancellationToken) {
        let stores = &context.stores;
        let templates = options.reports_capacity().then(|| self.templates.run(context, &stores.templates, stop));
        // A manager that sees one namespace cannot tell whether a region is in use.
        let regions = options.namespace().is_none().then(|| self.regions.run(context, &stores.regions, stop));
        tokio::join!(
            self.clusters.run(context, &stores.openstack_clusters, stop),
            self.machines.run(context, &stores.openstack_machines, stop),
            self.servers.run(context, &stores.servers, stop),
            self.blueprints.run(context, &stores.blueprints, stop),
            self.remediations.run(context, &stores.remediations, stop),
            self.ip_pools.run(context, &stores.ip_pools, stop),
            self.floating_pools.run(context, &stores.floating_pools, stop),
            OptionFuture::from(templates),
            OptionFuture::from(regions),
            stop.run_until_cancelled(context.protection.run(context, options.namespace())),
        );
    }
}
