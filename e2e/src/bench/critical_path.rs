//! What happens on a cluster's way to Ready, when, and who had to act for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::support::kubernetes::v1beta1;
use crate::support::*;

const LOOK: Duration = Duration::from_millis(400);
const STEP: Duration = Duration::from_millis(10);
const PATIENCE: Duration = Duration::from_secs(1800);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Actor {
    Provider,
    ClusterApi,
    /// With the machines in it.
    Cloud,
}

#[derive(Clone)]
pub struct Path {
    began: Instant,
    events: Arc<Mutex<Vec<(f64, Actor, String)>>>,
}

/// The name of a control-plane machine, from that of anything that is named after it.
fn control_plane(name: &Value) -> Option<String> {
    let (_, suffix) = name.as_str()?.split_once("-control-plane-")?;
    Some(format!("control-plane-{}", suffix.split('-').next()?))
}

fn has_machine(object: &Value) -> bool {
    object["metadata"]["ownerReferences"].as_array().into_iter().flatten().any(|it| it["kind"] == "Machine")
}

impl Path {
    pub fn begin(t: &Tenant) -> Self {
        let path = Self { began: Instant::now(), events: Arc::default() };
        let this = path.clone();
        t.proxy.set_rule(move |call| {
            if call.is("POST", "/loadbalancers") {
                this.note(Actor::Provider, "load balancer asked for");
            }
            // Only a member that had to wait for its load balancer holds the first machine up.
            let is_late = this.time("load balancer built") > this.time("server asked for");
            let member = (is_late && this.time("Node").is_none()).then_some("member");
            for kind in ["volume", "server"].into_iter().chain(member) {
                let Some(machine) = control_plane(&call.body[kind]["name"]) else { continue };
                // The provider may have seen what it waited for before the next look does.
                match kind {
                    "volume" => this.note(Actor::ClusterApi, &format!("{machine}: owner set")),
                    "server" => this.note(Actor::Cloud, &format!("{machine}: volume available")),
                    _ => {}
                }
                this.note(Actor::Provider, &format!("{machine}: {kind} asked for"));
            }
            None
        });
        path
    }

    /// Only the first time counts.
    fn note(&self, actor: Actor, what: &str) {
        if self.time(what).is_none() {
            self.events.lock().push((self.began.elapsed().as_secs_f64(), actor, what.into()));
        }
    }

    fn time(&self, ending: &str) -> Option<f64> {
        self.events.lock().iter().find(|event| event.2.ends_with(ending)).map(|event| event.0)
    }

    fn count(&self, ending: &str) -> usize {
        self.events.lock().iter().filter(|event| event.2.ends_with(ending)).count()
    }

    /// Until `size` Machines are Ready. The cloud is asked only while something is awaited, since that slows it.
    pub async fn follow(&self, t: &Tenant, size: usize) {
        while self.time("all Ready").is_none() {
            assert!(self.began.elapsed() < PATIENCE, "{:#?}", t.list(MACHINE).await);
            tokio::time::sleep(LOOK).await;
            if self.count("balancer asked for") > self.count("balancer built")
                && t.cloud.list("loadbalancers").await.iter().any(|it| it["provisioning_status"] == "ACTIVE")
            {
                self.note(Actor::Cloud, "load balancer built");
            }
            if self.count("volume asked for") > self.count("volume available") {
                let made = t.cloud.list("volumes").await.into_iter();
                let made = made.filter(|it| ["available", "reserved", "in-use"].contains(&text(&it["status"])));
                for machine in made.filter_map(|it| control_plane(&it["name"])) {
                    self.note(Actor::Cloud, &format!("{machine}: volume available"));
                }
            }
            self.look_at_objects(t, size).await;
        }
    }

    async fn look_at_objects(&self, t: &Tenant, size: usize) {
        let is_provisioned = |it: &Value| it["status"]["initialization"]["infrastructureProvisioned"] == true;
        if self.time("provisioned").is_none() && t.list(CLUSTER).await.iter().any(is_provisioned) {
            self.note(Actor::Provider, "infrastructure provisioned");
        }
        let machines = t.list(MACHINE).await;
        for machine in &machines {
            let Some(name) = control_plane(&machine["metadata"]["name"]) else { continue };
            self.note(Actor::ClusterApi, &format!("{name}: Machine made"));
            // No provider may act before Cluster API has made the Machine the owner of its OpenStackMachine.
            // CAPO serves no later version.
            let (owned, own) = (format!("{name}: owner set"), &machine["spec"]["infrastructureRef"]["name"]);
            if self.time(&owned).is_none() && has_machine(&t.get(v1beta1(OSM), text(own)).await) {
                self.note(Actor::ClusterApi, &owned);
            }
            if machine["status"]["nodeRef"].is_object() {
                self.note(Actor::Cloud, &format!("{name}: Node"));
            }
        }
        if machines.iter().filter(|it| condition(it, "Ready")["status"] == "True").count() == size {
            self.note(Actor::ClusterApi, "all Ready");
        }
    }

    pub fn seconds(&self) -> f64 {
        self.time("all Ready").unwrap()
    }

    /// The time before each event counts against whoever brought it about, but the cloud's work on a write is the cloud's.
    pub fn share(&self, t: &Tenant, actor: Actor) -> f64 {
        let (events, writes) = (self.events.lock(), t.proxy.write_times.lock());
        let actor_at = |time: Duration| match events.iter().find(|event| event.0 > time.as_secs_f64())?.1 {
            Actor::Provider if writes.iter().any(|it| it.contains(&(self.began + time))) => Some(Actor::Cloud),
            next => Some(next),
        };
        let actors = (0..).map_while(|step| actor_at(STEP * step));
        actors.filter(|it| *it == actor).count() as f64 * STEP.as_secs_f64()
    }

    pub fn print(&self) {
        self.events.lock().iter().for_each(|(time, actor, what)| eprintln!("  {time:>6.1} s  {what} ({actor:?})"));
    }
}
