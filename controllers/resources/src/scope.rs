//! A reconcile's way into its cloud project: reading, watching and acting.

use std::sync::Arc;

use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::identity::IdentityRef;
use capo_api::lifecycle::Lifecycle;
use capo_cloud::{Action, Cause, Collection, Credentials, Instant, Project, Query, Reply, Resource, Verb, Watcher};
use capo_runtime::record::Location;
use capo_runtime::{Mark, NotReady, Reconcile, Record, Sent, Step};
use serde::de::DeserializeOwned;

/// A share of an object's resources that comes and goes by itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Main,
    Bastion,
}

impl Part {
    pub const ALL: [Self; 2] = [Self::Main, Self::Bastion];

    /// Where this part keeps `key` in the record.
    pub fn key(self, key: &str) -> String {
        if self == Self::Bastion { format!("bastion-{key}") } else { key.into() }
    }
}

#[derive(Clone)]
pub struct Scope<'a> {
    pub reconcile: &'a Reconcile,
    pub project: Project,
    pub mark: Mark,
    pub(crate) part: Part,
    /// A cluster's, and else that of syncing everything.
    pub(crate) lifecycle: Lifecycle,
    watcher: Arc<Watcher>,
}

impl<'a> Scope<'a> {
    /// `source` says in a failure where the credentials are from.
    pub async fn open(reconcile: &'a Reconcile, credentials: &Credentials, source: &str) -> Step<Self> {
        let (project, wake) = (reconcile.context.clouds.connect(credentials).await, reconcile.wake());
        let project = project.map_err(|error| NotReady::cloud(format_args!("use {source}"), &error))?;
        let watcher = Watcher::new(&project.client, move || wake());
        reconcile.keep(watcher.clone());
        Ok(Self {
            reconcile,
            project,
            mark: reconcile.mark.clone(),
            part: Part::Main,
            lifecycle: Lifecycle::default(),
            watcher,
        })
    }

    /// Done if this is the project in which the resources of `record` are. In another, all would look deleted, and be
    /// made again or left behind.
    pub fn require_location(&self, record: &Record) -> Step {
        let (before, project) = (record.location(), &self.project);
        for (what, then, now) in
            [("project", &before.project, Some(project.id())), ("region", &before.region, project.region())]
        {
            if let (Some(then), Some(now), false) = (then, now, record.is_empty())
                && then != now
            {
                let problem = format!("the credentials are for {what} {now}, but the resources are in {then}");
                return Err(NotReady::needs_user(
                    Reason::OpenStackAuthenticationFailed,
                    Finding::error("identityRef", problem),
                ));
            }
        }
        Ok(())
    }

    /// Makes this the project of the object's own resources.
    pub fn record_location(&self, identity: &IdentityRef) -> Step {
        let (record, project) = (&self.reconcile.record, &self.project);
        let before = record.location();
        self.require_location(record)?;
        let region = project.region().map(String::from).or(before.region);
        record.set_location(Location { identity: Some(identity.clone()), project: Some(project.id().into()), region });
        Ok(())
    }

    pub fn part(&self) -> Part {
        self.part
    }

    pub fn under(&self, lifecycle: Option<&Lifecycle>) -> Self {
        Self { lifecycle: lifecycle.cloned().unwrap_or_default(), ..self.clone() }
    }

    pub fn for_mark(&self, mark: Mark) -> Self {
        Self { mark, ..self.clone() }
    }

    /// The bastion's resources have their own mark, so that they can be deleted apart from the cluster's.
    pub fn for_bastion(&self) -> Self {
        Self { mark: self.mark.for_part("Bastion"), part: Part::Bastion, ..self.clone() }
    }

    /// The project's resources that `wanted` accepts.
    pub async fn select<T: Resource>(&self, wanted: impl Fn(&T) -> bool) -> Step<Vec<Arc<T>>> {
        self.select_since(self.reconcile.since(), wanted).await
    }

    pub async fn select_since<T: Resource>(&self, since: Instant, wanted: impl Fn(&T) -> bool) -> Step<Vec<Arc<T>>> {
        let found = self.project.table::<T>().select(&self.project.client, since, wanted).await;
        found.map_err(|error| NotReady::cloud(format_args!("list {}", T::COLLECTION.plural), &error))
    }

    /// `None` if the cloud says that there is no such resource.
    pub async fn get<T: Resource>(&self, id: &str) -> Step<Option<Arc<T>>> {
        let found = self.project.table::<T>().get(&self.project.client, self.reconcile.since(), id).await;
        found.map_err(|error| NotReady::cloud(format_args!("read {} {id}", T::COLLECTION.singular), &error))
    }

    /// A filtered list. A cached answer is used only if it is `enough`, so whatever calls for action is seen afresh.
    pub async fn lookup<T: DeserializeOwned>(&self, query: &Query, enough: impl Fn(&[T]) -> bool) -> Step<Vec<T>> {
        self.lookup_since(self.reconcile.lookups_since(), query, enough).await
    }

    pub async fn lookup_since<T: DeserializeOwned>(
        &self,
        since: Instant,
        query: &Query,
        enough: impl Fn(&[T]) -> bool,
    ) -> Step<Vec<T>> {
        let found = self.project.lookup(query, since, enough).await;
        found.map_err(|error| NotReady::cloud(format_args!("list {}", query.collection.plural), &error))
    }

    pub async fn has_extension(&self, alias: &str) -> Step<bool> {
        self.project
            .has_extension(alias, self.reconcile.lookups_since())
            .await
            .map_err(|error| NotReady::cloud("list extensions", &error))
    }

    /// False only if the cloud has no such service or extension.
    pub async fn offers(&self, collection: Collection) -> Step<bool> {
        self.project
            .offers(collection)
            .await
            .map_err(|error| NotReady::cloud(format_args!("look for {}", collection.plural), &error))
    }

    /// Starts another reconcile when `seen` changes.
    pub fn watch<T: Resource>(&self, seen: &T) {
        self.project.table::<T>().watch(seen, &self.watcher);
    }

    /// The only way in which a controller writes to the cloud. The inner result is the cloud's.
    pub async fn attempt(&self, action: &Action) -> Step<capo_cloud::Result<Option<Reply>>> {
        self.permit(action)?;
        match action.verb {
            Verb::Delete => self.reconcile.save_record().await?,
            _ => self.reconcile.save_intents().await?,
        }
        Ok(match self.project.client.send(&action.request).await {
            Ok(reply) => {
                let (lifecycle_type, before) = (self.type_of(action.kind), reply.before.clone());
                let sent = Sent { action: action.clone(), lifecycle_type, before };
                self.reconcile.note_sent(sent, reply.request_id.as_deref());
                Ok(Some(reply))
            }
            Err(error) if error.cause == Cause::NotFound && action.verb == Verb::Delete => Ok(None),
            Err(error) => match self.excuse(self.type_of(action.kind), NotReady::action(action, &error)) {
                excused if excused.reason == Reason::NotManaged => return Err(excused),
                _ => Err(error),
            },
        })
    }

    pub async fn act(&self, action: &Action) -> Step {
        self.attempt(action).await?.map(drop).map_err(|error| NotReady::action(action, &error))
    }
}
