//! The OpenStackRemediation controller.

mod decide;
mod peers;

use std::time::Duration;

use capo_api::annotation::{OWNER_ID, REPAIR, REPAIRS, REQUESTED};
use capo_api::capi::{self, Cluster, Machine};
use capo_api::condition::{Condition, Reason, Truth};
use capo_api::remediation::{self, RemediationStatus, Remedy, Repair};
use capo_api::{OpenStackMachine, OpenStackRemediation, given, machine};
use capo_cloud::nova::{SERVERS, Server};
use capo_cloud::{Cause, Instant, Method, Request};
use jiff::Timestamp;
use kube::ResourceExt;
use kube::runtime::events::EventType;
use serde_json::{Value, json};

use self::decide::{Case, Decision, held};
use crate::objects;
use crate::reconcile::{Claim, Halt, Kind, Mark, Pass, Status, Step, waiting_for_owner};
use crate::resources::{Action, Owned, Scope, Verb};
use crate::store::{Stores, neighbour};

/// Entries beyond this are dropped, those of machines that are gone first.
const HISTORY_LIMIT: usize = 100;
const REFUSAL_LIMIT: usize = 300;
/// Whether a repair may go ahead depends on many objects and on the clock.
const LOOK_AGAIN: Duration = Duration::from_secs(10);

impl Status for RemediationStatus {
    fn conditions(&mut self) -> &mut Vec<Condition> {
        &mut self.conditions
    }
}

impl Kind for OpenStackRemediation {
    const FINALIZER: Option<&str> = None;
    type Status = RemediationStatus;

    fn current_status(&self) -> Option<&RemediationStatus> {
        self.status.as_ref()
    }

    /// A clone does not get its Machine's labels.
    fn watch_filter(&self, stores: &Stores) -> Option<String> {
        capi::label(&machine_of(stores, self)?.metadata, capi::WATCH_FILTER_LABEL).map(String::from)
    }

    async fn apply(&self, pass: &Pass, cluster: Option<&Cluster>, status: &mut RemediationStatus) -> Step {
        pass.recheck_in(LOOK_AGAIN);
        let (cluster, machine) = cluster.zip(machine_of(&pass.context.stores, self)).ok_or_else(waiting_for_owner)?;
        if machine.spec.cluster_name != cluster.name_any() {
            let message = format!("metadata.labels: its Machine is in the cluster {}", machine.spec.cluster_name);
            return Err(Halt::needs_user(Reason::InvalidSpec, message));
        }
        let history = remediation::history(cluster).map_err(|error| {
            let message = format!("the Cluster's annotation {REPAIRS} cannot be read ({error}); remove it");
            Halt::needs_user(Reason::InvalidSpec, message)
        })?;
        let mut job = Job { request: self, pass, cluster, machine: &machine, history };
        let step = job.run().await;
        status.history = job.history.into_iter().filter(|repair| repair.machine == machine.name_any()).collect();
        step
    }

    async fn delete(&self, _: &Pass, _: Option<&Cluster>) -> Step {
        Ok(())
    }
}

fn machine_of(stores: &Stores, request: &OpenStackRemediation) -> Option<std::sync::Arc<Machine>> {
    neighbour(&stores.machines, request, capi::owner(&request.metadata, "Machine")?)
}

struct Job<'a> {
    request: &'a OpenStackRemediation,
    pass: &'a Pass,
    cluster: &'a Cluster,
    machine: &'a Machine,
    history: Vec<Repair>,
}

impl Job<'_> {
    async fn run(&mut self) -> Step {
        let (stores, now) = (&self.pass.context.stores, Timestamp::now());
        if self.machine.metadata.deletion_timestamp.is_some() {
            return Err(Halt::waiting(Reason::Replacing, "the Machine is being deleted"));
        }
        self.require_calm()?;
        let infrastructure =
            stores.openstack_machine(self.machine).ok_or_else(|| held("it has no OpenStackMachine"))?;
        if capi::is_paused(&infrastructure.metadata) {
            return Err(held("the OpenStackMachine is paused"));
        }
        let name = self.machine.name_any();
        let noted = capi::annotation(&self.request.metadata, REQUESTED).and_then(|text| text.parse().ok());
        let requested = noted.or(self.request.creation_timestamp().map(|time| time.0)).unwrap_or(now);
        let case = Case {
            spec: &self.request.spec,
            requested,
            last_restart: self.history.iter().rfind(|it| it.machine == name && it.action != Remedy::Replace),
            peers: peers::of(stores, self.machine, self.cluster, &self.history, &self.request.spec, now),
            is_blind: self.cluster.verdict("RemoteConnectionProbe") == Some(Truth::False),
            has_replacer: self.machine.owner_references().iter().any(|owner| owner.controller == Some(true)),
            now,
        };
        case.require_turn()?;

        let identity = infrastructure.spec.identity_ref.clone();
        let identity = identity.or(stores.openstack_cluster(self.cluster).map(|it| it.identity()));
        let scope = Scope::visit(self.pass, &identity.ok_or_else(|| held("it has no OpenStackCluster"))?).await?;
        // A request that is held back costs the cloud nothing. Any action needs the cloud's word of this moment.
        case.decide(server(&scope, &infrastructure, self.pass.since()).await?.as_deref())?;
        let server = server(&scope, &infrastructure, Instant::now()).await?;
        let Decision { remedy, cause, call } = case.decide(server.as_deref())?;

        self.pass.annotate(REQUESTED, &requested.to_string()).await?;
        // Never before the request, whatever our clock says: that would make it an earlier request's.
        let repair = Repair { machine: name, action: remedy, time: seconds(now).max(requested), cause, refusal: None };
        // Stored first, under the Cluster's resource version, so that two requests cannot both take the last turn.
        if !self.history.iter().any(|it| it.machine == repair.machine && it.action == Remedy::Replace) {
            self.store(self.cluster, |history| history.push(repair.clone())).await?;
        }
        match server.zip(call) {
            Some((server, call)) => self.restart(&scope, &server, call, repair).await,
            None => self.replace(&repair).await,
        }
    }

    fn require_calm(&self) -> Step {
        let (cluster, machine) = (&self.cluster.metadata, &self.machine.metadata);
        let is_off = |meta| capi::annotation(meta, REPAIR) == Some("false");
        let holds = [
            (is_off(cluster) || is_off(machine), &*format!("the annotation {REPAIR} is false")),
            (capi::annotation(machine, capi::SKIP_REMEDIATION_ANNOTATION).is_some(), "the Machine skips remediation"),
            (capi::is_paused(machine), "the Machine is paused"),
            (cluster.deletion_timestamp.is_some(), "the cluster is being deleted"),
            (self.cluster.verdict("RollingOut") == Some(Truth::True), "the cluster is rolling out"),
        ];
        holds.iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, why)| Err(held(why)))
    }

    async fn store(&mut self, cluster: &Cluster, edit: impl FnOnce(&mut Vec<Repair>)) -> Step {
        let mut history = remediation::history(cluster).unwrap_or_default();
        edit(&mut history);
        if history.len() > HISTORY_LIMIT {
            let is_gone = |it: &Repair| neighbour(&self.pass.context.stores.machines, cluster, &it.machine).is_none();
            history.remove(history[..HISTORY_LIMIT / 2].iter().position(is_gone).unwrap_or(0));
        }
        let patch = json!({"metadata": {"annotations": {REPAIRS: json!(history).to_string()}}});
        objects::update(&self.pass.api::<Cluster>(), &cluster.metadata, patch).await?;
        self.history = history;
        Ok(())
    }

    /// If this fails, the entry stands as a restart that did not help.
    async fn amend(&mut self, repair: &Repair, with: Option<Repair>) -> Step {
        let cluster = objects::get(&self.pass.api::<Cluster>(), &self.cluster.name_any()).await?;
        self.store(&cluster.ok_or_else(waiting_for_owner)?, |history| {
            history.retain(|other| other != repair);
            history.extend(with);
        })
        .await
    }

    async fn restart(&mut self, scope: &Scope<'_>, server: &Server, call: Value, repair: Repair) -> Step {
        let request = Request { body: Some(call), ..SERVERS.call(Method::POST, &[&server.id, "action"], "action") };
        let action = Action::new(Verb::Restart, Server::KIND, &server.name, request);
        let sent = scope.attempt(&action).await?;
        scope.project.table::<Server>().doubt(&server.id);
        match sent {
            Err(error) if matches!(error.cause, Cause::Unreachable | Cause::Throttled(_) | Cause::Unauthorized) => {
                self.amend(&repair, None).await?;
                return Err(action.failure(&error));
            }
            Err(error) if !error.may_have_happened() => {
                let refusal = Some(error.to_string().chars().take(REFUSAL_LIMIT).collect());
                self.amend(&repair, Some(Repair { refusal, ..repair.clone() })).await?;
                return Err(action.failure(&error));
            }
            _ => {}
        }
        self.pass.context.metrics.repaired(repair.action);
        Err(decide::waiting_for_health(&repair, &self.request.spec))
    }

    /// Its owner makes another. A KubeadmControlPlane takes the member out of etcd before the server goes.
    async fn replace(&self, repair: &Repair) -> Step {
        objects::delete(&self.pass.api::<Machine>(), &self.machine.metadata).await?;
        self.pass.context.metrics.repaired(repair.action);
        let note = format!("Machine {} is replaced: {}", repair.machine, repair.cause);
        self.pass.event(EventType::Warning, Reason::Replacing.to_string(), note.clone());
        Err(Halt::waiting(Reason::Replacing, note))
    }
}

fn seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// The machine's own server, as listed at `since` or later. It fails if the cloud does not answer.
async fn server(scope: &Scope<'_>, object: &OpenStackMachine, since: Instant) -> Step<Option<std::sync::Arc<Server>>> {
    scope.select_since(since, |_: &Server| false).await?;
    let Some(id) = given(&object.spec.provider_id).and_then(machine::server_id) else { return Ok(None) };
    let owner_id = capi::annotation(&object.metadata, OWNER_ID).unwrap_or_default();
    let mark = Mark::new(owner_id, "OpenStackMachine", &scope.pass.namespace, &object.name_any());
    Ok(scope.get::<Server>(id).await?.filter(|server| mark.claim(server.mark_field()) != Claim::Foreign))
}
