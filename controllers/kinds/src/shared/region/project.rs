//! A project in a region's domain, with a user that has roles in it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use capo_api::annotation::OWNER_ID;
use capo_api::cluster_status::CredentialsStatus;
use capo_api::condition::Reason;
use capo_api::finding::Finding;
use capo_api::kind::Kind;
use capo_api::{OpenStackCluster, OpenStackRegion};
use capo_cloud::keystone::{GRANTS, PROJECTS, Project, ROLES, User};
use capo_cloud::neutron::Common;
use capo_cloud::{Action, Method, ResourceKind, Verb};
use capo_resources::keystone::{WantedProject, WantedUser, password_reset};
use capo_resources::{Owned, Scope, Slot};
use capo_runtime::record::Field;
use capo_runtime::{Claim, NotReady, Reconcile, Record, Step, Timer, each};
use kube::ResourceExt;

use super::domain::Domain;
use super::leftovers;
use super::settings::{self, refuse};
use crate::shared::identity::NamespaceMeta;

/// Keystone's limit for a project's name, less the owner id.
const NAME_LIMIT: usize = 47;
const PASSWORD_RESET: Timer = Timer::new("password reset", Duration::from_secs(300));
/// Longer than a failed login is remembered.
const AFTER_RESET: Duration = Duration::from_secs(6);

pub struct ManagedProject<'a> {
    pub domain: Domain<'a>,
    pub region: Arc<OpenStackRegion>,
    name: String,
    tags: Vec<String>,
    before: Option<&'a CredentialsStatus>,
    /// The user's id, once it has logged in. Before that, nothing can be in the project.
    entered: Field,
    /// The project's id, once it has been found empty.
    emptied: Field,
}

pub struct Account {
    pub project: Arc<Project>,
    pub user: Arc<User>,
    pub role_ids: Vec<String>,
}

/// Whether the object has a project, or is about to.
pub fn is_on_record(object: &OpenStackCluster) -> bool {
    Record::of(object).is_ok_and(|record| !record.entries(PROJECTS.singular).is_empty())
}

impl<'a> ManagedProject<'a> {
    pub async fn of_region(reconcile: &'a Reconcile, region: &OpenStackRegion) -> Step<Self> {
        let name = region.name_any();
        Self::new(
            reconcile,
            Arc::new(region.clone()),
            format!("capo-rs-catalogue-{name}"),
            vec!["catalogue".into()],
            None,
        )
        .await
    }

    /// A cluster that is being deleted is let in whatever the selector now says: it touches only what is its own.
    pub async fn of_cluster(reconcile: &'a Reconcile, object: &'a OpenStackCluster, region: &str) -> Step<Self> {
        let (stores, namespace) = (&reconcile.context.stores, &reconcile.namespace);
        let (found, cluster) = (settings::get(stores, region)?, object.cluster_name().unwrap_or_default());
        if object.metadata.deletion_timestamp.is_none() {
            if !stores.get::<NamespaceMeta>("", namespace).is_some_and(|it| found.spec.admits(it.labels())) {
                return Err(refuse(Finding::error(
                    "identityRef",
                    format!("the namespaceSelector of OpenStackRegion {region} does not admit {namespace}"),
                )));
            }
            if found.metadata.deletion_timestamp.is_some() && !is_on_record(object) {
                return Err(refuse(Finding::error(
                    "identityRef",
                    format!("OpenStackRegion {region} is being deleted"),
                )));
            }
        }
        let tags = vec![format!("namespace={namespace}"), format!("cluster={cluster}")];
        let before = object.status.as_ref().and_then(|status| status.credentials.as_ref());
        Self::new(reconcile, found, format!("{namespace}-{cluster}"), tags, before).await
    }

    async fn new(
        reconcile: &'a Reconcile,
        region: Arc<OpenStackRegion>,
        name: String,
        mut tags: Vec<String>,
        before: Option<&'a CredentialsStatus>,
    ) -> Step<Self> {
        reconcile.check_record()?;
        let name = format!("{}-{}", &name[..name.floor_char_boundary(NAME_LIMIT)], reconcile.mark.owner_id());
        tags.push("capo-rs".into());
        let (entered, emptied) =
            (reconcile.record.field("login", "user"), reconcile.record.field("emptied", "project"));
        let managed =
            Self { domain: Domain::connect(reconcile, &region).await?, region, name, tags, before, entered, emptied };
        managed.require_same_owner().await.map(|()| managed)
    }

    /// Otherwise the project would look deleted, and be made again or left behind.
    async fn require_same_owner(&self) -> Step {
        let (scope, record) = (&self.domain.scope, &self.domain.scope.reconcile.record);
        let (domain, now) = (record.field("domain", "project"), scope.project.id());
        if let Some(then) = domain.get().filter(|then| then != now && !scope.entries::<Project>().is_empty()) {
            let region = self.region.name_any();
            return Err(refuse(format!(
                "OpenStackRegion {region} now manages domain {now}, but the project is in {then}"
            )));
        }
        if let Some(id) = self.project_id().filter(|_| scope.entry::<Project>(&self.name).id().is_none())
            && let Some(project) = scope.get::<Project>(id).await?
            && scope.mark.claim(&project.description) == Claim::Namesake
        {
            let message = format!(
                "Project {} was made under another owner id, which ends its name; put that back into the annotation {OWNER_ID}",
                project.name
            );
            return Err(NotReady::needs_user(Reason::NotOwned, message));
        }
        // It is noted only with a project, so that a record with nothing in it stays empty.
        if !scope.entries::<Project>().is_empty() {
            domain.set(now);
        }
        Ok(())
    }

    fn project_id(&self) -> Option<&str> {
        self.before.map(|before| before.project_id.as_str())
    }

    fn user_id(&self) -> Option<&str> {
        self.before.map(|before| before.user_id.as_str())
    }

    pub async fn ensure(&self, roles: &[String]) -> Step<Account> {
        let scope = &self.domain.scope;
        let role_ids = each(roles.iter().map(|name| self.role_id(name))).await?;
        let slot = Slot::new(&self.name, &self.tags, self.project_id());
        let project = scope.ensure(&WantedProject { slot, domain_id: scope.project.id() }).await?;
        self.require_same_owner().await?;
        self.account(project, roles, role_ids).await
    }

    async fn role_id(&self, name: &str) -> Step<String> {
        let query = ROLES.list().filter("name", name);
        let found: Vec<Common> = self.domain.scope.lookup(&query, |found| !found.is_empty()).await?;
        let message =
            || format!("OpenStackRegion {}: spec.roles: Keystone has no role {name:?}", self.region.name_any());
        found
            .into_iter()
            .next()
            .map(|role| role.id)
            .ok_or_else(|| NotReady::needs_user(Reason::ReferenceNotFound, message()))
    }

    async fn account(&self, project: Arc<Project>, roles: &[String], role_ids: Vec<String>) -> Step<Account> {
        let (scope, slot) = (&self.domain.scope, Slot::new(&self.name, &[], self.user_id()));
        let user =
            scope.ensure(&WantedUser { slot, domain_id: scope.project.id(), manager: &self.domain.login }).await?;
        let account = Account { project, user, role_ids };
        // Either may have been deleted, as when a region that was copied in a move is deleted on the other side.
        let invalidate = |_: &NotReady| {
            scope.project.table::<Project>().invalidate(&account.project.id);
            scope.project.table::<User>().invalidate(&account.user.id);
        };
        self.grant(&account, roles).await.inspect_err(invalidate)?;
        Ok(account)
    }

    /// A grant is never taken back: Keystone would delete the user's application credentials with it.
    async fn grant(&self, Account { project, user, role_ids }: &Account, roles: &[String]) -> Step {
        let (scope, query) = (&self.domain.scope, GRANTS.list_below(&[&project.id, "users", &user.id, "roles"]));
        let has = |granted: &[Common], id: &String| granted.iter().any(|role| role.id == *id);
        let granted = scope.lookup(&query, |granted| role_ids.iter().all(|id| has(granted, id))).await?;
        for (name, id) in roles.iter().zip(role_ids).filter(|(_, id)| !has(&granted, id)) {
            let request = GRANTS.call(Method::PUT, &[&project.id, "users", &user.id, "roles", id], "create");
            scope
                .act(&Action::new(
                    Verb::Create,
                    ResourceKind::RoleGrant,
                    &format!("{name} on {}", project.name),
                    request,
                ))
                .await?;
        }
        Ok(())
    }

    /// Logs in to the project as its user.
    pub async fn enter(&self, Account { project, user, .. }: &Account) -> Step<Scope<'a>> {
        let (Domain { scope, login, .. }, reconcile) = (&self.domain, self.domain.scope.reconcile);
        if capo_cloud::dry_run::is_planned(&user.id) {
            return Err(NotReady::waiting(
                Reason::WaitingForClusterInfrastructure,
                "the rest can be planned once the project exists",
            ));
        }
        match Scope::open(reconcile, &login.user(&user.name, &user.id, &project.id), &format!("User {}", user.name))
            .await
        {
            Ok(entered) => {
                self.entered.set(&user.id);
                Ok(entered)
            }
            Err(why) if why.reason == Reason::OpenStackAuthenticationFailed => {
                // They may be gone. If not, the user's password came from an earlier one of the manager's.
                scope.reread(&**project).await?;
                scope.reread(&**user).await?;
                if !PASSWORD_RESET.is_due(reconcile, "") {
                    return Err(why);
                }
                scope
                    .act(&user.action(Verb::Update, password_reset(user, login)))
                    .await
                    .inspect_err(|_| PASSWORD_RESET.reset(reconcile, ""))?;
                Err(NotReady::waiting_for(AFTER_RESET, why.reason, format!("User {} has a new password", user.name)))
            }
            Err(why) => Err(why),
        }
    }

    /// For deletion. `None` if there is no project, or nobody can have put anything into it.
    pub async fn enter_if_used(&self) -> Step<Option<Scope<'a>>> {
        let reconcile = self.domain.scope.reconcile;
        let was_entered = self.entered.get().is_some();
        let project = self.domain.scope.owned::<Project>(self.project_id()).await?.pop();
        let Some(project) = project.filter(|_| was_entered || reconcile.must_search || self.before.is_some()) else {
            return Ok(None);
        };
        // Making the user again only to look again could go on for ever.
        let is_emptied = self.emptied.get().is_some();
        if is_emptied && self.domain.scope.owned::<User>(self.user_id()).await?.is_empty() {
            return Ok(None);
        }
        let roles = self.region.spec.roles();
        let role_ids = each(roles.iter().map(|name| self.role_id(name))).await?;
        self.enter(&self.account(project, &roles, role_ids).await?).await.map(Some)
    }

    /// Keystone would leave a project's resources behind, running and out of reach. So it goes only once it is empty.
    /// If it holds something that is `kept`, it stays, without its user.
    pub async fn remove(&self, entered: Option<&Scope<'_>>, kept: &BTreeSet<String>) -> Step {
        if let Some(scope) = entered {
            leftovers::require_none(scope, kept).await?;
            self.emptied.set(scope.project.id());
        }
        self.domain.scope.remove::<User>(self.user_id()).await?;
        if !kept.is_empty() {
            let note = format!("Project {} stays, since it holds what the workload may want kept", self.name);
            self.domain.scope.reconcile.warn_once("Kept", note);
            return Ok(());
        }
        self.domain.scope.remove::<Project>(self.project_id()).await
    }
}
