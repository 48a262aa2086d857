//! A project in a region's domain, with a user that has roles in it.

use std::sync::Arc;
use std::time::Duration;

use capo_api::annotation::RECORD;
use capo_api::cluster_status::CredentialsStatus;
use capo_api::condition::Reason;
use capo_api::{OpenStackCluster, OpenStackRegion, capi};
use capo_cloud::Method;
use capo_cloud::keystone::{GRANTS, PROJECTS, Project, ROLES, User};
use capo_cloud::neutron::Common;
use kube::ResourceExt;
use kube::api::ObjectMeta;
use kube::runtime::reflector::ObjectRef;

use super::{Manager, leftovers, refuse};
use crate::reconcile::{Entry, Halt, Kind, Pass, Record, Step, each};
use crate::resources::keystone::{WantedProject, WantedUser, password_reset};
use crate::resources::{Action, Scope, Slot, Verb};

/// Keystone's limit for a project's name, less the owner id.
const NAME_LIMIT: usize = 47;
/// In the record once the user has logged in. Before that, nothing can be in the project.
const ENTERED: &str = "login";
/// In the record once the project has been found empty.
const EMPTIED: &str = "emptied";
const RESET_AGAIN: Duration = Duration::from_secs(300);
/// Longer than a failed login is remembered.
const AFTER_RESET: Duration = Duration::from_secs(6);

pub struct Tenancy<'a> {
    pub(super) manager: Manager<'a>,
    pub(super) region: Arc<OpenStackRegion>,
    name: String,
    tags: Vec<String>,
    before: Option<&'a CredentialsStatus>,
}

pub struct Account {
    pub project: Arc<Project>,
    pub user: Arc<User>,
    pub role_ids: Vec<String>,
}

/// Whether the object has a project, or is about to.
pub fn is_on_record(meta: &ObjectMeta) -> bool {
    let record = capi::annotation(meta, RECORD).and_then(|text| Record::parse(text).ok());
    record.is_some_and(|record| !record.all(PROJECTS.singular).is_empty())
}

impl<'a> Tenancy<'a> {
    pub async fn of_region(pass: &'a Pass, region: &OpenStackRegion) -> Step<Self> {
        let name = region.name_any();
        Self::new(pass, Arc::new(region.clone()), format!("capo-rs-catalogue-{name}"), vec!["catalogue".into()], None)
            .await
    }

    /// A cluster that is being deleted is let in whatever the selector now says: it touches only what is its own.
    pub async fn of_cluster(pass: &'a Pass, object: &'a OpenStackCluster, region: &str) -> Step<Self> {
        let (stores, namespace) = (&pass.context.stores, &pass.namespace);
        let (found, cluster) = (super::get(stores, region)?, object.cluster_name().unwrap_or_default());
        if object.metadata.deletion_timestamp.is_none() {
            if !stores.namespaces.get(&ObjectRef::new(namespace)).is_some_and(|it| found.spec.admits(it.labels())) {
                return Err(refuse(format!(
                    "identityRef: the namespaceSelector of OpenStackRegion {region} does not admit {namespace}"
                )));
            }
            if found.metadata.deletion_timestamp.is_some() && !is_on_record(&object.metadata) {
                return Err(refuse(format!("identityRef: OpenStackRegion {region} is being deleted")));
            }
        }
        let tags = vec![format!("namespace={namespace}"), format!("cluster={cluster}")];
        let before = object.status.as_ref().and_then(|status| status.credentials.as_ref());
        Self::new(pass, found, format!("{namespace}-{cluster}"), tags, before).await
    }

    async fn new(
        pass: &'a Pass,
        region: Arc<OpenStackRegion>,
        name: String,
        mut tags: Vec<String>,
        before: Option<&'a CredentialsStatus>,
    ) -> Step<Self> {
        pass.check_record()?;
        let name = format!("{}-{}", &name[..name.floor_char_boundary(NAME_LIMIT)], pass.mark.owner_id());
        tags.push("capo-rs".into());
        Ok(Self { manager: Manager::connect(pass, &region).await?, region, name, tags, before })
    }

    fn project_id(&self) -> Option<&str> {
        self.before.map(|before| before.project_id.as_str())
    }

    fn user_id(&self) -> Option<&str> {
        self.before.map(|before| before.user_id.as_str())
    }

    pub async fn ensure(&self, roles: &[String]) -> Step<Account> {
        let scope = &self.manager.scope;
        let role_ids = each(roles.iter().map(|name| self.role_id(name))).await?;
        let slot = Slot::new(&self.name, &self.tags, self.project_id());
        let project = scope.ensure(&WantedProject { slot, domain_id: scope.project.id() }).await?;
        self.account(project, roles, role_ids).await
    }

    async fn role_id(&self, name: &str) -> Step<String> {
        let query = ROLES.list().filter("name", name);
        let found: Vec<Common> = self.manager.scope.lookup(&query, |found| !found.is_empty()).await?;
        let message =
            || format!("OpenStackRegion {}: spec.roles: Keystone has no role {name:?}", self.region.name_any());
        found
            .into_iter()
            .next()
            .map(|role| role.id)
            .ok_or_else(|| Halt::needs_user(Reason::ReferenceNotFound, message()))
    }

    async fn account(&self, project: Arc<Project>, roles: &[String], role_ids: Vec<String>) -> Step<Account> {
        let (scope, slot) = (&self.manager.scope, Slot::new(&self.name, &[], self.user_id()));
        let user =
            scope.ensure(&WantedUser { slot, domain_id: scope.project.id(), manager: &self.manager.login }).await?;
        let account = Account { project, user, role_ids };
        // Either may have been deleted, as when a region that was copied in a move is deleted on the other side.
        let doubt = |_: &Halt| {
            scope.project.table::<Project>().doubt(&account.project.id);
            scope.project.table::<User>().doubt(&account.user.id);
        };
        self.grant(&account, roles).await.inspect_err(doubt)?;
        Ok(account)
    }

    /// A grant is never taken back: Keystone would delete the user's application credentials with it.
    async fn grant(&self, Account { project, user, role_ids }: &Account, roles: &[String]) -> Step {
        let (scope, query) = (&self.manager.scope, GRANTS.list_below(&[&project.id, "users", &user.id, "roles"]));
        let has = |granted: &[Common], id: &String| granted.iter().any(|role| role.id == *id);
        let granted = scope.lookup(&query, |granted| role_ids.iter().all(|id| has(granted, id))).await?;
        for (name, id) in roles.iter().zip(role_ids).filter(|(_, id)| !has(&granted, id)) {
            let request = GRANTS.call(Method::PUT, &[&project.id, "users", &user.id, "roles", id], "create");
            scope.act(&Action::new(Verb::Create, "RoleGrant", &format!("{name} on {}", project.name), request)).await?;
        }
        Ok(())
    }

    /// Logs in to the project as its user.
    pub async fn enter(&self, Account { project, user, .. }: &Account) -> Step<Scope<'a>> {
        let (Manager { scope, login, .. }, pass) = (&self.manager, self.manager.scope.pass);
        if capo_cloud::rehearsal::is_planned(&user.id) {
            return Err(Halt::waiting(
                Reason::WaitingForClusterInfrastructure,
                "the rest can be planned once the project exists",
            ));
        }
        match Scope::open(pass, &login.user(&user.name, &user.id, &project.id), &format!("User {}", user.name)).await {
            Ok(entered) => {
                pass.record.lock().set(ENTERED, "user", Entry::Id(user.id.clone()));
                Ok(entered)
            }
            Err(halt) if halt.reason == Reason::OpenStackAuthenticationFailed => {
                // They may be gone. If not, the user's password came from an earlier one of the manager's.
                scope.reread(&**project).await?;
                scope.reread(&**user).await?;
                if !pass.is_due("password", RESET_AGAIN) {
                    return Err(halt);
                }
                scope
                    .act(&Action::on(Verb::Update, &**user, password_reset(user, login)))
                    .await
                    .inspect_err(|_| pass.reset_timer("password"))?;
                Err(Halt::waiting_for(AFTER_RESET, halt.reason, format!("User {} has a new password", user.name)))
            }
            Err(halt) => Err(halt),
        }
    }

    /// For deletion. `None` if there is no project, or nobody can have put anything into it.
    pub async fn enter_if_used(&self) -> Step<Option<Scope<'a>>> {
        let pass = self.manager.scope.pass;
        let was_entered = pass.record.lock().get(ENTERED, "user") != Entry::Absent;
        let project = self.manager.scope.owned::<Project>(self.project_id()).await?.pop();
        let Some(project) = project.filter(|_| was_entered || pass.must_search || self.before.is_some()) else {
            return Ok(None);
        };
        // Making the user again only to look again could go on for ever.
        let is_emptied = pass.record.lock().get(EMPTIED, "project") != Entry::Absent;
        if is_emptied && self.manager.scope.owned::<User>(self.user_id()).await?.is_empty() {
            return Ok(None);
        }
        let roles = self.region.spec.roles();
        let role_ids = each(roles.iter().map(|name| self.role_id(name))).await?;
        self.enter(&self.account(project, &roles, role_ids).await?).await.map(Some)
    }

    /// Keystone would leave a project's resources behind, running and out of reach. So it goes only once it is empty.
    pub async fn remove(&self, entered: Option<&Scope<'_>>) -> Step {
        if let Some(scope) = entered {
            leftovers::require_none(scope).await?;
            scope.pass.record.lock().set(EMPTIED, "project", Entry::Id(scope.project.id().into()));
        }
        self.manager.scope.remove::<User>(self.user_id()).await?;
        self.manager.scope.remove::<Project>(self.project_id()).await
    }
}
