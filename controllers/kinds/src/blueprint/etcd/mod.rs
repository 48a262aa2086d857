//! A managed etcd. Its members are OpenStackServers: a Machine that has no Node would stop `clusterctl move`.
//!
//! The manager has no route to them. It tells an agent on the control plane which members there should be, and reads
//! from that one's log which there are.

mod plan;
mod servers;

use std::sync::Arc;
use std::time::Duration;

use capo_api::annotation::ETCD;
use capo_api::blueprint::etcd::{ADDRESSES, ETCD_LABEL, Member, MemberStatus, Members, Stage, peer_url};
use capo_api::blueprint::status::BlueprintStatus;
use capo_api::condition::{self, ETCD_READY, READY, Reason};
use capo_api::kind::{Kind, Status};
use capo_api::{OpenStackRestore, OpenStackServer, capi};
use capo_etcd::members::{Member as Seen, Membership};
use capo_render::agent::MEMBERS;
use capo_render::blueprint::EtcdServer;
use capo_runtime::workflow::{OwnAnnotation, Workflow};
use capo_runtime::{EventType, NotReady, Step, objects, random_id};
use jiff::SignedDuration;
use kube::ResourceExt;
use kube::api::LogParams;
use serde_json::json;

use self::servers::Servers;
use super::failures::failure;
use super::scope::BlueprintScope;
use crate::shared::{agent, related, workload};

const WHILE_CHANGING: Duration = Duration::from_secs(3);
const WHILE_SETTLED: Duration = Duration::from_secs(60);

fn waiting(message: impl std::fmt::Display) -> NotReady {
    NotReady::waiting_for(WHILE_CHANGING, Reason::WaitingForEtcd, message.to_string())
}

pub struct Etcd<'a> {
    scope: &'a BlueprintScope<'a>,
    work: Workflow<'a, Members, OwnAnnotation<'a>>,
    servers: Servers<'a>,
}

/// The stored state.
pub fn members(scope: &BlueprintScope<'_>) -> Option<Members> {
    serde_json::from_str(scope.annotation(ETCD)?).ok()
}

/// It has a condition of its own.
pub async fn ensure(
    scope: &BlueprintScope<'_>,
    template: Option<&EtcdServer>,
    may_roll: bool,
    status: &mut BlueprintStatus,
) -> Step {
    let Some(template) = template else { return Ok(()) };
    let step = scope
        .reconcile
        .with_condition(ETCD_READY, async { Etcd::open(scope, template).await?.keep(may_roll, status).await })
        .await;
    scope.reconcile.requeue_after(step.as_ref().map_or_else(NotReady::delay, |()| WHILE_SETTLED).min(WHILE_SETTLED));
    step
}

/// Replaces all members with ones that start from the backup, once the restore asks for that.
pub async fn restore(
    scope: &BlueprintScope<'_>,
    template: &EtcdServer,
    restore: &OpenStackRestore,
    token: String,
) -> Step {
    let (reconcile, mut etcd) = (scope.reconcile, Etcd::open(scope, template).await?);
    let script = reconcile.context.secrets.read(&reconcile.namespace, &restore.script_secret()).await?;
    let script = script.and_then(|mut data| String::from_utf8(data.remove("member")?.0).ok());
    etcd.servers.restore_script = Some(script.ok_or_else(|| waiting("waiting for the restore's script"))?);
    if etcd.work.state().token != token {
        etcd.start(token, true).await?;
    }
    etcd.sync_servers(None).await
}

impl<'a> Etcd<'a> {
    async fn open(scope: &'a BlueprintScope<'a>, template: &'a EtcdServer) -> Step<Self> {
        let addresses = scope.live.etcd_addresses();
        let cluster =
            scope.live.infrastructure.as_deref().filter(|it| it.status.as_ref().is_some_and(Status::is_provisioned));
        let cluster = cluster.filter(|_| addresses.len() == ADDRESSES);
        let cluster = cluster
            .ok_or_else(|| NotReady::waiting(Reason::WaitingForClusterInfrastructure, "waiting for etcd's ports"))?;
        let work =
            Workflow::<Members, _>::open(scope.reconcile, OwnAnnotation { meta: &scope.object.metadata, key: ETCD });
        let work = work.ok().filter(|it| it.state().current.len() <= ADDRESSES);
        let work = work
            .ok_or_else(|| NotReady::needs_user(Reason::EtcdUnhealthy, format!("the annotation {ETCD} is damaged")))?;
        let servers = Servers { scope, template, cluster, addresses, restore_script: None };
        Ok(Self { scope, work, servers })
    }

    fn live(&self) -> Vec<Arc<OpenStackServer>> {
        related::etcd_servers(&self.scope.reconcile.context.stores, &self.scope.reconcile.namespace, &self.scope.name)
    }

    fn new_member(&self, index: usize) -> Member {
        let name = format!("{}-etcd-{index}-{}", self.scope.name, &random_id()[..5]);
        Member { name, settings: self.servers.template.settings.clone(), ..Member::default() }
    }

    fn size(&self) -> usize {
        self.scope.object.spec.etcd.as_ref().map_or(0, |etcd| etcd.size())
    }

    async fn store(&mut self, next: Members) -> Step {
        if next == *self.work.state() { Ok(()) } else { self.work.advance(next, ()).await }
    }

    async fn start(&mut self, token: String, is_in_use: bool) -> Step {
        let current = (0..self.size()).map(|index| Member { is_initial: true, ..self.new_member(index) }).collect();
        self.store(Members { token, is_in_use, current, retired: Vec::new() }).await
    }

    /// With no stored state it is new, unless `kubectl replace` has dropped that. Its servers then tell its members.
    async fn recall(&mut self) -> Step {
        let (reconcile, live) = (self.scope.reconcile, self.live());
        let has_authority =
            reconcile.context.secrets.get(&reconcile.namespace, &format!("{}-etcd", self.scope.name)).await?.is_some();
        if live.is_empty() && !has_authority {
            return self.start(random_id()[..8].into(), false).await;
        }
        let ports = self.servers.cluster.status.iter().flat_map(|it| &it.etcd_ports);
        let token = live.first().and_then(|it| capi::label(&it.metadata, ETCD_LABEL)).unwrap_or("lost").into();
        let on = |id: &String| live.iter().find(|it| it.spec.port_id.as_ref() == Some(id));
        let current = Vec::from_iter(ports.map_while(|port| on(&port.id)).map(|server| Member {
            name: server.name_any(),
            settings: capi::annotation(&server.metadata, ETCD).unwrap_or_default().into(),
            stage: Stage::Joined,
            ..Member::default()
        }));
        if current.len() != live.len() {
            let message = format!(
                "the annotation {ETCD} is gone, and so is one of etcd's servers; put the annotation back from `capo-rs backup download --objects`"
            );
            return Err(NotReady::needs_user(Reason::EtcdUnhealthy, message));
        }
        self.store(Members { token, is_in_use: true, current, retired: Vec::new() }).await
    }

    /// Asked of the API server, since a cache may not have a new one yet.
    async fn lost(&self) -> Step<Vec<String>> {
        let (mut lost, live, api) = (Vec::new(), self.live(), self.scope.reconcile.api::<OpenStackServer>());
        for member in self.work.state().current.iter().filter(|it| it.stage > Stage::Planned) {
            let is_lost = match live.iter().find(|it| it.name_any() == member.name) {
                Some(server) => {
                    let reason = condition::get(server.conditions(), READY).and_then(|it| it.known_reason());
                    server.metadata.deletion_timestamp.is_some() || reason == Some(Reason::InstanceDeleted)
                }
                None => objects::get(&api, &member.name).await?.is_none(),
            };
            lost.extend(is_lost.then(|| member.name.clone()));
        }
        Ok(lost)
    }

    async fn keep(&mut self, may_roll: bool, status: &mut BlueprintStatus) -> Step {
        let BlueprintScope { live, reconcile, object, .. } = self.scope;
        let (has_run, settings) =
            (live.cluster.is_some_and(|it| it.control_plane_initialized()), &self.servers.template.settings);
        if self.work.state().token.is_empty() {
            self.recall().await?;
        }
        let state = self.work.state();
        servers::authority(self.scope, !state.is_in_use && state.current.iter().all(|it| it.stage == Stage::Planned))
            .await?;
        let (state, lost) = (self.work.state().clone(), self.lost().await?);
        if !state.is_in_use && !has_run {
            // It is empty, so a mistake in its spec is mended by starting again.
            if !lost.is_empty() || state.current.iter().any(|it| it.settings != *settings) {
                self.start(random_id()[..8].into(), false).await?;
            }
            self.sync_servers(None).await?;
            self.report(&[], status);
            self.require_servers()?;
            return Err(NotReady::waiting(
                Reason::WaitingForControlPlane,
                "waiting for the control plane, which tells etcd's health",
            ));
        }
        self.store(Members { is_in_use: true, ..state }).await?;
        let (left, count) = (self.work.state().current.len() - lost.len(), self.work.state().current.len());
        let seen = self.observe().await;
        if 2 * left <= count && seen.iter().flatten().filter(|it| it.is_healthy).count() < 2 {
            let message =
                format!("{left} of etcd's {count} servers are left, which is no quorum. Run `capo-rs restore`");
            return Err(NotReady::needs_user(Reason::ControlPlaneLost, message));
        }
        let seen = seen?;
        let is_healthy = |member: &Member| {
            seen.iter().any(|it| it.name == member.name && it.is_healthy) && !lost.contains(&member.name)
        };
        let check = object.spec.health_check.as_ref();
        let seconds = [
            check.and_then(|it| it.node_startup_timeout_seconds).or(Some(600)).filter(|it| *it > 0),
            check.and_then(|it| it.unhealthy_timeout_seconds).or(Some(300)),
        ];
        let patience =
            seconds.map(|it| Some(SignedDuration::from_secs(it?.into())).filter(|_| check.is_none_or(|it| it.enabled)));
        let next = {
            let wanted =
                plan::Wanted { size: self.size(), settings, may_roll, patience, new: &|index| self.new_member(index) };
            let (mut state, servers) = (self.work.state().clone(), self.live());
            state.retired.retain(|name| {
                seen.iter().any(|it| it.name == *name) || servers.iter().any(|it| it.name_any() == *name)
            });
            plan::next(&state, &wanted, is_healthy, |it| lost.contains(&it.name), reconcile.now())
        };
        let has_joined = |(old, new): &(&Member, &Member)| old.stage < Stage::Joined && new.stage == Stage::Joined;
        for (member, _) in Vec::from_iter(self.work.state().current.iter().zip(&next.current).filter(has_joined)) {
            // Without its user data, a server that is lost cannot be made again, as it might be after a move.
            reconcile.delete_secret(&member.name).await?;
        }
        let leaving = Vec::from_iter(next.retired.iter().filter(|it| !self.work.state().retired.contains(it)).cloned());
        self.store(next).await?;
        leaving
            .iter()
            .for_each(|name| reconcile.event(EventType::Normal, "Retiring".into(), format!("{name} leaves etcd")));
        self.sync_servers(Some(&seen)).await?;
        self.report(&seen, status);
        self.require_servers()?;
        let state = self.work.state();
        match (state.current.iter().find(|it| !is_healthy(it)), state.retired.first()) {
            (Some(member), _) if member.stage == Stage::Joined => {
                let why = NotReady::needs_user(
                    Reason::EtcdUnhealthy,
                    format!("etcd's member {} is not healthy", member.name),
                );
                Err(why.passing(WHILE_CHANGING))
            }
            (Some(member), _) => Err(waiting(format!("waiting for {} to join etcd", member.name))),
            (None, Some(name)) => Err(waiting(format!("waiting for {name} to leave etcd"))),
            (None, None) => Ok(()),
        }
    }

    /// Tells the agent what is wanted, and returns the members that it sees.
    async fn observe(&self) -> Step<Vec<Seen>> {
        let (BlueprintScope { object, reconcile, live, state, name, .. }, addresses) =
            (self.scope, &self.servers.addresses);
        let Members { current, retired, .. } = self.work.state();
        let wanted = current.iter().zip(addresses).map(|(it, address)| (it.name.clone(), peer_url(address))).collect();
        let settings =
            json!(Membership { etcd: agent::etcd(&object.spec, addresses), wanted, retired: retired.clone() });
        let deployment = capo_render::agent::members(&object.spec, agent::image(reconcile, &object.spec)?, &settings);
        workload::deliver(reconcile, live.cluster, &state.etcd_objects, &[deployment]).await?;

        let client = workload::client(reconcile, name).await?;
        let pod = agent::newest_pod(&client, &format!("app.kubernetes.io/name={MEMBERS}")).await.unwrap_or_default();
        let last = LogParams { tail_lines: Some(1), limit_bytes: Some(1 << 14), ..LogParams::default() };
        let line = agent::pods(&client).logs(&pod.name_any(), &last).await.unwrap_or_default();
        match serde_json::from_str::<Vec<Seen>>(&line) {
            Ok(seen) if seen.is_empty() => Err(waiting("etcd does not answer the control plane")),
            Ok(seen) => Ok(seen),
            Err(_) => {
                let cause = agent::trouble(pod).map(|it| format!(": {it}")).unwrap_or_default();
                Err(waiting(format!("waiting for the Deployment {MEMBERS} in kube-system to report{cause}")))
            }
        }
    }

    /// A server goes once it is no member, and its successor comes once the port is free. Nothing is `seen` at a start.
    async fn sync_servers(&mut self, seen: Option<&[Seen]>) -> Step {
        let (mut state, live) = (self.work.state().clone(), self.live());
        let others =
            Vec::from_iter(live.iter().filter(|server| state.current.iter().all(|it| it.name != server.name_any())));
        for server in &others {
            if seen.is_none_or(|all| all.iter().all(|it| it.name != server.name_any())) {
                self.servers.delete(server).await?;
            }
        }
        for index in 0..state.current.len() {
            if state.current[index].stage == Stage::Planned && others.is_empty() {
                self.servers.create(&state, index).await?;
                state.current[index].stage = Stage::Created;
            }
        }
        self.store(state).await
    }

    fn require_servers(&self) -> Step {
        self.live().iter().try_for_each(|it| failure(&it.name_any(), it.conditions(), READY))
    }

    fn report(&self, seen: &[Seen], status: &mut BlueprintStatus) {
        let describe = |(member, address): (&Member, &String)| MemberStatus {
            name: member.name.clone(),
            address: address.clone(),
            healthy: seen.iter().any(|it| it.name == member.name && it.is_healthy),
        };
        status.etcd = self.work.state().current.iter().zip(&self.servers.addresses).map(describe).collect();
    }
}
