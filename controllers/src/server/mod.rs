//! One server with its ports, for any kind of object that has one.

mod claims;
mod delegate;
mod floating;
mod group;
mod inherited;
mod placement;
mod ports;
mod report;
mod user_data;
mod volumes;

use std::collections::BTreeSet;
use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::machine::MachineSpec;
use capo_api::{given, validate};
use capo_cloud::Resource;
use capo_cloud::cinder::Volume;
use capo_cloud::neutron::{Port, Trunk};
use capo_cloud::nova::{Server, ServerGroup, TAGS_MICROVERSION};

pub use self::delegate::{note_status, take_over};
pub use self::inherited::Inherited;
pub use self::report::{Report, show_floating_ip};
pub use self::user_data::user_data;
use crate::reconcile::{Halt, Step, all, begun, each};
use crate::resources::server::WantedServer;
use crate::resources::{Scope, Slot, Wanted};
use crate::{region, resolve};

/// A server as its owner wants it.
pub struct Instance<'a> {
    pub name: &'a str,
    pub spec: &'a MachineSpec,
    /// The server that the owner has published as its own. That one is never replaced.
    pub published_id: Option<&'a str>,
    pub zone: Option<&'a str>,
    pub inherited: Inherited<'a>,
}

pub struct Running {
    pub server: Arc<Server>,
    pub ports: Vec<Arc<Port>>,
}

impl Instance<'_> {
    fn tags(&self) -> Vec<String> {
        self.spec.tags.iter().chain(self.inherited.tags).cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Finds or creates the server, in whatever state. `user_data` is awaited only for a creation.
    pub async fn ensure(
        &self,
        scope: &Scope<'_>,
        user_data: impl Future<Output = Step<Option<String>>>,
    ) -> Step<Running> {
        let slot = Slot::new(self.name, &self.tags(), self.published_id);
        let found = match (scope.find::<Server>(&slot).await?, self.published_id) {
            (Some(server), Some(id)) if server.id != id => {
                let message = format!("spec.providerID: names server {id}, but this object's server is {}", server.id);
                return Err(Halt::needs_user(Reason::InvalidSpec, message));
            }
            (None, Some(id)) => return Err(lost(scope, id).await),
            (found, _) => found,
        };
        let running = match found {
            Some(server) => Running { ports: ports::find(scope, self, &server).await?, server },
            None => self.create(scope, slot, user_data).await?,
        };
        scope.watch(&*running.server);
        Ok(running)
    }

    /// Everything is resolved first, so that a mistake in the spec creates nothing.
    async fn create(
        &self,
        scope: &Scope<'_>,
        slot: Slot,
        user_data: impl Future<Output = Step<Option<String>>>,
    ) -> Step<Running> {
        let (spec, key_name) = (self.spec, given(&self.spec.ssh_key_name).or(self.inherited.ssh_key_name));
        validate::creatable(spec)?;
        let hardware =
            all(resolve::flavor(scope, "spec.flavor", &spec.flavor), resolve::image(scope, "spec.image", &spec.image));
        let access = all(resolve::key_pair(scope, "spec.sshKeyName", key_name), ports::resolve(scope, self));
        let rest = all(all(group::resolve(scope, self), self.claim_floating_ip(scope, claims::Read::Live)), user_data);
        let (((flavor, image), ((), wanted_ports)), ((group, _), user_data)) = all(all(hardware, access), rest).await?;
        if let Some(name) = self.inherited.region {
            region::require_signed(&scope.pass.context.stores, name, &image)?;
        }
        let wanted_volumes = volumes::wanted(self, &image.id)?;
        let tags_in_create = !slot.tags.is_empty() && {
            let newest = scope.project.compute_microversion().await;
            newest.map_err(|error| Halt::cloud("read Nova's version", &error))? >= TAGS_MICROVERSION
        };

        let (ports, volumes) =
            all(ports::ensure(scope, &wanted_ports), volumes::ensure(scope, &wanted_volumes)).await?;
        let wanted = WantedServer {
            slot,
            flavor_id: flavor.id,
            image_id: image.id,
            options: spec,
            key_name,
            group_id: group.as_ref().map(|group| group.id.clone()),
            volumes: &volumes,
            zone: self.zone,
            port_ids: ports.iter().map(|port| port.id.clone()).collect(),
            user_data,
            tags_in_create,
        };
        let turn = match &group {
            Some(group) => group::take_turn(scope, group).await?,
            None => None,
        };
        let created = scope.create(wanted.slot(), wanted.creation()).await;
        // It has a new member, or Nova may have refused because it is gone.
        if let Some(group) = group.filter(|_| turn.is_some() || created.is_err()) {
            scope.project.table::<ServerGroup>().doubt(&group.id);
        }
        drop(turn);
        // From here on they are in Nova's hands, and go when the server does.
        volumes.iter().for_each(|volume| scope.project.table::<Volume>().doubt(volume.id()));
        // Nova may have refused because one of them is gone.
        let doubt_ports = |_: &Halt| ports.iter().for_each(|port| scope.project.table::<Port>().doubt(&port.id));
        Ok(Running { server: created.inspect_err(doubt_ports)?, ports })
    }

    /// Done if the server is ACTIVE. One that failed to build shows its fault for a while, and is then built again.
    pub async fn require_active(&self, scope: &Scope<'_>, server: &Server) -> Step {
        let described = format!("Server {} ({})", server.name, server.id);
        let never_ran = self.published_id.is_none() && server.launched_at.is_none();
        match server.status.as_str() {
            "ACTIVE" if !server.is_deleting() => Ok(()),
            "BUILD" => Err(Halt::waiting(Reason::InstanceNotReady, format!("{described} is building"))),
            "ERROR" => {
                if never_ran && !server.is_deleting() && scope.pass.may_replace(&server.id) {
                    begun(scope.delete(server).await)?;
                }
                let fault =
                    server.fault.as_ref().and_then(|fault| fault.message.as_deref()).unwrap_or("no fault given");
                let reason = if fault.to_lowercase().contains("quota") {
                    Reason::QuotaExceeded
                } else {
                    Reason::InstanceStateError
                };
                let next = if never_ran { "; it will be built again" } else { "" };
                let message = format!("{described} is in ERROR: {}{next}", fault.trim().trim_end_matches('.'));
                let shortage =
                    if fault.contains("No valid host") { group::shortage(scope, self, server).await } else { None };
                Err(match shortage {
                    Some(shortage) => Halt::needs_user(Reason::NotEnoughHosts, format!("{shortage}. {message}")),
                    None => Halt::needs_user(reason, message),
                })
            }
            _ if server.is_deleting() => {
                Err(Halt::waiting(Reason::InstanceNotReady, format!("{described} is being deleted")))
            }
            "SOFT_DELETED" => Err(Halt::needs_user(Reason::InstanceDeleted, format!("{described} was deleted"))),
            // A server that is on the move still runs.
            "MIGRATING" | "PASSWORD" if !never_ran => Ok(()),
            other => Err(Halt::waiting(Reason::InstanceNotReady, format!("{described} is {other}"))),
        }
    }
}

async fn lost(scope: &Scope<'_>, id: &str) -> Halt {
    match scope.get::<Server>(id).await {
        Ok(None) => Halt::needs_user(Reason::InstanceDeleted, format!("Server {id} was deleted outside Cluster API")),
        Ok(Some(_)) => Halt::needs_user(Reason::NotOwned, format!("Server {id} is another object's")),
        Err(halt) => halt,
    }
}

/// Deletes the server first: its ports and volumes cannot go while it holds them.
pub async fn delete(scope: &Scope<'_>, name: &str, spec: &MachineSpec, published_id: Option<&str>) -> Step {
    let servers = scope.owned::<Server>(published_id).await?;
    for server in &servers {
        ports::note_attached(scope, name, spec, server).await?;
    }
    each(servers.iter().map(|server| scope.delete(&**server))).await?;
    let ports = async {
        // A trunk's subports are released with it. They are someone else's, so they stay.
        scope.remove::<Trunk>(None).await?;
        scope.remove::<Port>(None).await?;
        claims::release(scope, name, spec).await
    };
    all(ports, volumes::delete(scope)).await.map(drop)
}
