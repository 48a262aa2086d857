//! Keystone's resources, as a domain manager sees them.

use capo_cloud::keystone::{APPLICATION_CREDENTIALS, ApplicationCredential, GRANTS, PROJECTS, Project, ROLES, USERS};
use capo_cloud::neutron::Common;
use capo_cloud::{Cause, Clouds, Credentials, DomainManager, ExposeSecret, Method, Place, Settings};

use crate::support::*;

pub async fn manages_a_domain(endpoint: &str, domain: &str, manager: &str, name: &str) {
    let manager =
        DomainManager::new(domain, manager, cloud::PASSWORD, &Place { endpoint, region: None, cacert: b"" }).unwrap();
    // A failed login is remembered, so each gets its own client.
    let log_in = async |it: &Credentials| {
        Clouds::new(Settings::default(), &prometheus::Registry::new()).unwrap().connect(it).await
    };
    let client = log_in(manager.credentials()).await.unwrap().client;
    let create = PROJECTS.create(json!({"name": name, "domain_id": domain}));
    let project = client.send(&create).await.unwrap().body;
    assert_eq!(client.send(&create).await.err().unwrap().cause, Cause::Conflict);
    let user = json!({"name": name, "domain_id": domain, "password": manager.password_for(name).expose_secret()});
    let user = client.send(&USERS.create(user)).await.unwrap().body;
    let (project, user) = (text(&project["project"]["id"]), text(&user["user"]["id"]));
    let login = manager.user(name, user, project);
    assert_eq!(log_in(&login).await.err().unwrap().cause, Cause::Unauthorized);

    let role = client.list::<Common>(&ROLES.list().filter("name", "member")).await.unwrap().remove(0).id;
    client.send(&GRANTS.call(Method::PUT, &[project, "users", user, "roles", &role], "create")).await.unwrap();
    assert_eq!(
        client.list::<Common>(&GRANTS.list_below(&[project, "users", user, "roles"])).await.unwrap()[0].id,
        role
    );
    let (own, below) = (log_in(&login).await.unwrap().client, [user, APPLICATION_CREDENTIALS.plural]);
    let issue = APPLICATION_CREDENTIALS
        .call(Method::POST, &below, "create")
        .with_body(json!({"application_credential": {"name": "a"}}));
    let issued = own.send(&issue).await.unwrap().body["application_credential"].take();
    let listed: Vec<ApplicationCredential> = own.list(&APPLICATION_CREDENTIALS.list_below(&below)).await.unwrap();
    assert!(listed[0].secret.is_none());
    let file = manager.clouds_yaml("a", text(&issued["id"]), text(&issued["secret"]));
    let credential = Credentials::parse(file.as_bytes(), "a", None, b"").unwrap();
    assert_eq!(log_in(&credential).await.unwrap().id(), project);

    client.send(&USERS.delete(user)).await.unwrap();
    assert_eq!(log_in(&credential).await.err().unwrap().cause, Cause::Unauthorized);
    client.send(&PROJECTS.delete(project)).await.unwrap();
    // Policy hides a project that is gone from a domain manager, so only a list shows that.
    let named = PROJECTS.list().filter("domain_id", domain).filter("name", name);
    assert_eq!(client.list::<Project>(&named).await.unwrap(), []);
}
