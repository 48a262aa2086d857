//! One server with its ports, for any kind of object that has one.

mod claims;
mod delegate;
mod fallback;
mod floating;
mod group;
mod inherited;
mod instance;
mod placement;
mod ports;
mod rebuild;
mod report;
mod user_data;
mod volumes;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::machine::MachineSpec;
use capo_api::{non_empty, validate};
use capo_cloud::Resource;
use capo_cloud::cinder::Volume;
use capo_cloud::neutron::{Port, Trunk};
use capo_cloud::nova::{Server, ServerGroup, TAGS_MICROVERSION};
use capo_resources::server::WantedServer;
use capo_resources::{Scope, Slot, Wanted};
use capo_runtime::{NotReady, Step, all, each};
use futures::FutureExt;
use futures::future::ready;

pub use self::claims::watch_claims;
pub use self::delegate::{delegate_arrived, note_status, take_over};
pub use self::fallback::Choice;
pub use self::inherited::Inherited;
pub use self::instance::{Instance, Running};
pub use self::report::{Report, show_floating_ip};
pub use self::user_data::{Prelude, user_data};
use crate::shared::{region, resolve};

impl Instance<'_> {
    /// Finds or creates the server, in whatever state. `user_data` is awaited only for a creation.
    pub async fn ensure(
        &self,
        scope: &Scope<'_>,
        user_data: impl Future<Output = Step<Option<String>>>,
    ) -> Step<Running> {
        let slot = Slot::new(self.name, &self.tags(), self.published_id);
        let found = match (scope.find::<Server>(&slot).await?, self.published_id) {
            (Some(server), Some(id)) if server.id != id => {
                let message = Finding::error(
                    "spec.providerID",
                    format!("names server {id}, but this object's server is {}", server.id),
                );
                return Err(NotReady::needs_user(Reason::InvalidSpec, message));
            }
            (None, Some(id)) => return Err(lost(scope, id).await),
            (found, _) => found,
        };
        let running = match found {
            Some(server) => Running { ports: ports::find(scope, self, &server).await?, server },
            None => {
                let choice = self.choose(scope).await?;
                Box::pin(Instance { zone: choice.zone, ..self.clone() }.create(scope, slot, &choice, user_data)).await?
            }
        };
        scope.watch(&*running.server);
        Ok(running)
    }

    /// A port's subnet and a volume's place can follow from the zone, so those of another zone go first.
    async fn choose(&self, scope: &Scope<'_>) -> Step<Choice<'_>> {
        let choice = self.best_choice(scope);
        if choice.zone != self.choice(scope).zone {
            all!(remove_ports(scope), volumes::delete(scope, self.spec))?;
        }
        self.record_choice(scope, &choice);
        Ok(choice)
    }

    /// Everything is resolved first, so that a mistake in the spec creates nothing. Ports and volumes do not wait for
    /// user data that is still to come.
    async fn create(
        &self,
        scope: &Scope<'_>,
        slot: Slot,
        choice: &Choice<'_>,
        user_data: impl Future<Output = Step<Option<String>>>,
    ) -> Step<Running> {
        let (spec, key_name) = (self.spec, non_empty(&self.spec.ssh_key_name).or(self.inherited.ssh_key_name));
        validate::creatable(spec)?;
        let (flavor, image, _key_pair, wanted_ports, group, _floating_ip, user_data) = all!(
            resolve::flavor(scope, &choice.field, choice.flavor),
            resolve::image(scope, "spec.image", &spec.image),
            resolve::key_pair(scope, "spec.sshKeyName", key_name),
            ports::resolve(scope, self),
            group::resolve(scope, self),
            self.claim_floating_ip(scope, claims::Read::Live),
            user_data.map(unless_failed),
        )?;
        if let Some(name) = self.inherited.region {
            region::require_signed(&scope.reconcile.context.stores, name, &image)?;
        }
        let wanted_volumes = volumes::wanted(self, &image.id)?;
        let tags_in_create = !slot.tags.is_empty() && {
            let newest = scope.project.compute_microversion().await;
            newest.map_err(|error| NotReady::cloud("read Nova's version", &error))? >= TAGS_MICROVERSION
        };

        let (user_data, ports, volumes) =
            all!(ready(user_data), ports::ensure(scope, &wanted_ports), volumes::ensure(scope, &wanted_volumes))?;
        let wanted = WantedServer {
            slot,
            flavor_id: flavor.id,
            image_id: image.id,
            options: spec,
            key_name,
            group_id: group.as_ref().map(|group| group.id.clone()),
            volumes: &volumes,
            zone: self.zone,
            port_ids: ports
                .iter()
                .map(|port| port.id.as_str())
                .chain(self.inherited.port_id)
                .map(String::from)
                .collect(),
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
            scope.project.table::<ServerGroup>().invalidate(&group.id);
        }
        drop(turn);
        // From here on they are in Nova's hands, and go when the server does.
        volumes.iter().for_each(|volume| scope.project.table::<Volume>().invalidate(volume.id()));
        // Nova may have refused because one of them is gone.
        let invalidate_ports =
            |_: &NotReady| ports.iter().for_each(|port| scope.project.table::<Port>().invalidate(&port.id));
        Ok(Running { server: created.inspect_err(invalidate_ports)?, ports })
    }

    /// Done if the server is ACTIVE. One that failed to build shows its fault for a while, and is then built again.
    pub async fn require_active(&self, scope: &Scope<'_>, server: &Server) -> Step {
        let described = format!("Server {} ({})", server.name, server.id);
        let never_ran = self.published_id.is_none() && server.launched_at.is_none();
        match server.status.as_str() {
            "ACTIVE" if !server.is_deleting() => {
                rebuild::history(scope).clear();
                Ok(())
            }
            "BUILD" => Err(NotReady::waiting(Reason::InstanceNotReady, format!("{described} is building"))),
            "ERROR" => rebuild::report(scope, self, server, never_ran).await,
            _ if server.is_deleting() => {
                Err(NotReady::waiting(Reason::InstanceNotReady, format!("{described} is being deleted")))
            }
            "SOFT_DELETED" => Err(NotReady::needs_user(Reason::InstanceDeleted, format!("{described} was deleted"))),
            // A server that is on the move still runs.
            "MIGRATING" | "PASSWORD" if !never_ran => Ok(()),
            other => Err(NotReady::waiting(Reason::InstanceNotReady, format!("{described} is {other}"))),
        }
    }
}

/// Keeps a wait for later.
fn unless_failed<T>(step: Step<T>) -> Step<Step<T>> {
    match step {
        Err(why) if !why.is_waiting() => Err(why),
        step => Ok(step),
    }
}

async fn lost(scope: &Scope<'_>, id: &str) -> NotReady {
    match scope.get::<Server>(id).await {
        Ok(None) => {
            NotReady::needs_user(Reason::InstanceDeleted, format!("Server {id} was deleted outside Cluster API"))
        }
        Ok(Some(_)) => NotReady::needs_user(Reason::NotOwned, format!("Server {id} is another object's")),
        Err(why) => why,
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
        remove_ports(scope).await?;
        claims::release(scope, name, spec).await
    };
    all!(ports, volumes::delete(scope, spec)).map(drop)
}

/// A trunk's subports are released with it. Those that are someone else's then stay.
async fn remove_ports(scope: &Scope<'_>) -> Step {
    scope.remove::<Trunk>(None).await?;
    scope.remove::<Port>(None).await
}
