//! A pass's way into its cloud project: reading, watching and acting.

use std::sync::Arc;

use capo_api::condition::{AUTHENTICATED, Reason};
use capo_api::identity::IdentityRef;
use capo_api::lifecycle::Lifecycle;
use capo_cloud::{Cause, Credentials, Instant, Project, Query, Reply, Resource, Watcher, neutron};
use kube::runtime::events::EventType;
use serde::de::DeserializeOwned;

use super::{Action, Verb};
use crate::identity;
use crate::reconcile::{Halt, Mark, Pass, Planned, Step};

#[derive(Clone)]
pub struct Scope<'a> {
    pub pass: &'a Pass,
    pub project: Project,
    pub mark: Mark,
    /// Goes before each kind in the record.
    pub(super) prefix: &'static str,
    /// A cluster's, and else that of syncing everything.
    pub(super) lifecycle: Lifecycle,
    watcher: Arc<Watcher>,
}

impl<'a> Scope<'a> {
    /// The project in which the object's own resources are.
    pub async fn connect(pass: &'a Pass, identity: &IdentityRef) -> Step<Self> {
        pass.check_record()?;
        let log_in = async {
            let scope = Self::visit(pass, identity).await?;
            note_project(pass, identity, &scope.project).map(|()| scope)
        };
        pass.part(AUTHENTICATED, log_in).await
    }

    /// A project in which the object has a part in someone else's resource.
    pub async fn visit(pass: &'a Pass, identity: &IdentityRef) -> Step<Self> {
        let credentials = identity::credentials(&pass.context, &pass.namespace, identity, &pass.wake()).await?;
        Self::open(pass, &credentials, &format!("{:?} {}", identity.kind, identity.name)).await
    }

    /// `source` says in a failure where the credentials are from.
    pub async fn open(pass: &'a Pass, credentials: &Credentials, source: &str) -> Step<Self> {
        let (project, wake) = (pass.context.clouds.connect(credentials).await, pass.wake());
        let project = project.map_err(|error| Halt::cloud(format_args!("use {source}"), &error))?;
        let watcher = Watcher::new(&project.client, move || wake());
        pass.keep(watcher.clone());
        Ok(Self { pass, project, mark: pass.mark.clone(), prefix: "", lifecycle: Lifecycle::default(), watcher })
    }

    pub fn under(&self, lifecycle: Option<&Lifecycle>) -> Self {
        Self { lifecycle: lifecycle.cloned().unwrap_or_default(), ..self.clone() }
    }

    pub fn for_mark(&self, mark: Mark) -> Self {
        Self { mark, ..self.clone() }
    }

    /// The bastion's resources have their own mark, so that they can be deleted apart from the cluster's.
    pub fn for_bastion(&self) -> Self {
        Self { mark: self.mark.for_part("Bastion"), prefix: "bastion-", ..self.clone() }
    }

    /// The project's resources that `wanted` accepts.
    pub async fn select<T: Resource>(&self, wanted: impl Fn(&T) -> bool) -> Step<Vec<Arc<T>>> {
        self.select_since(self.pass.since(), wanted).await
    }

    pub async fn select_since<T: Resource>(&self, since: Instant, wanted: impl Fn(&T) -> bool) -> Step<Vec<Arc<T>>> {
        let found = self.project.table::<T>().select(&self.project.client, since, wanted).await;
        found.map_err(|error| Halt::cloud(format_args!("list {}", T::COLLECTION.plural), &error))
    }

    /// `None` if the cloud says that there is no such resource.
    pub async fn get<T: Resource>(&self, id: &str) -> Step<Option<Arc<T>>> {
        let found = self.project.table::<T>().get(&self.project.client, self.pass.since(), id).await;
        found.map_err(|error| Halt::cloud(format_args!("read {} {id}", T::COLLECTION.singular), &error))
    }

    /// A filtered list. A cached answer is used only if it is `enough`, so whatever calls for action is seen afresh.
    pub async fn lookup<T: DeserializeOwned>(&self, query: &Query, enough: impl Fn(&[T]) -> bool) -> Step<Vec<T>> {
        self.lookup_since(self.pass.lookups_since(), query, enough).await
    }

    pub async fn lookup_since<T: DeserializeOwned>(
        &self,
        since: Instant,
        query: &Query,
        enough: impl Fn(&[T]) -> bool,
    ) -> Step<Vec<T>> {
        let found = self.project.lookup(query, since, enough).await;
        found.map_err(|error| Halt::cloud(format_args!("list {}", query.collection.plural), &error))
    }

    pub async fn has_extension(&self, alias: &str) -> Step<bool> {
        let all: Vec<neutron::Extension> = self.lookup(&neutron::EXTENSIONS.list(), |_| true).await?;
        Ok(all.iter().any(|extension| extension.alias == alias))
    }

    /// Starts another pass when `seen` changes.
    pub fn watch<T: Resource>(&self, seen: &T) {
        self.project.table::<T>().watch(seen, &self.watcher);
    }

    /// The only way in which a controller writes to the cloud. The inner result is the cloud's.
    pub async fn attempt(&self, action: &Action) -> Step<capo_cloud::Result<Option<Reply>>> {
        self.permit(action)?;
        self.pass.save_record().await?;
        Ok(match self.project.client.send(&action.request).await {
            Ok(reply) => {
                if let Some(detached) = &self.pass.context.detached {
                    detached.actions.lock().push(Planned::new(
                        action,
                        self.type_of(action.kind),
                        reply.before.as_ref(),
                    ));
                }
                let request = reply.request_id.as_ref().map(|id| format!(" (request id {id})")).unwrap_or_default();
                let reason = format!("Successful{:?}{}", action.verb, action.kind);
                self.pass.event(EventType::Normal, reason, format!("{action}{request}"));
                Ok(Some(reply))
            }
            Err(error) if error.cause == Cause::NotFound && action.verb == Verb::Delete => Ok(None),
            Err(error) => match self.excuse(self.type_of(action.kind), action.failure(&error)) {
                excused if excused.reason == Reason::NotManaged => return Err(excused),
                _ => Err(error),
            },
        })
    }

    pub async fn act(&self, action: &Action) -> Step {
        self.attempt(action).await?.map(drop).map_err(|error| action.failure(&error))
    }
}

impl Action {
    pub fn failure(&self, error: &capo_cloud::Error) -> Halt {
        let halt = Halt::cloud(self, error);
        match (self.verb, error.cause) {
            (Verb::Delete, Cause::Conflict) => Halt { reason: Reason::DeletionBlocked, ..halt },
            _ => halt,
        }
    }
}

/// In another project every resource would look deleted, and be made again or left behind.
fn note_project(pass: &Pass, identity: &IdentityRef, project: &Project) -> Step {
    let mut record = pass.record.lock();
    for (what, then, now) in
        [("project", &record.project, Some(project.id())), ("region", &record.region, project.region())]
    {
        if let (Some(then), Some(now), false) = (then, now, record.is_empty())
            && then != now
        {
            let message = format!("identityRef: the credentials are for {what} {now}, but the resources are in {then}");
            return Err(Halt::needs_user(Reason::OpenStackAuthenticationFailed, message));
        }
    }
    record.identity = Some(identity.clone());
    record.project = Some(project.id().into());
    record.region = project.region().map(String::from).or(record.region.take());
    Ok(())
}
