//! One test's own namespace and OpenStack project, with a proxy between the provider and that project.

use std::ops::Deref;
use std::sync::Arc;

use base64::prelude::*;

use super::cloud::{self, Cloud};
use super::kubernetes::{EVENT, Namespace};
use super::proxy::Proxy;
use super::{CLUSTER, MACHINE, OSC, OSM, SECRET, Value, json, lab, text, with};

pub const PASSWORD: &str = "tenant-secret-7391";
pub const USER_DATA: &str = "#!/bin/sh\n# bootstrap-secret-5518\n";

pub struct Tenant {
    pub namespace: Namespace,
    /// The project's and the user's name.
    pub user: String,
    pub cloud: Cloud,
    pub proxy: Arc<Proxy>,
}

impl Deref for Tenant {
    type Target = Namespace;

    fn deref(&self) -> &Namespace {
        &self.namespace
    }
}

impl Tenant {
    pub async fn new(prefix: &str) -> Self {
        Self::with_roles(prefix, &["member"]).await
    }

    pub async fn with_roles(prefix: &str, roles: &[&str]) -> Self {
        let (namespace, admin) = (Namespace::new(prefix).await, Cloud::admin().await);
        let fields = json!({"name": namespace.name, "domain_id": "default"});
        let project = admin.post("identity", "/projects", json!({"project": fields})).await;
        let user = admin.post("identity", "/users", json!({"user": with(fields, json!({"password": PASSWORD}))})).await;
        for role in roles {
            let role = admin.get("identity", &format!("/roles?name={role}")).await;
            let [project, user, role] =
                [&project["project"], &user["user"], &role["roles"][0]].map(|it| text(&it["id"]));
            admin.put("identity", &format!("/projects/{project}/users/{user}/roles/{role}"), Value::Null).await;
        }
        let user = namespace.name.clone();
        Self::in_project(namespace, user).await
    }

    /// Another namespace with the same project.
    pub async fn in_same_project(&self, prefix: &str) -> Self {
        Self::in_project(Namespace::new(prefix).await, self.user.clone()).await
    }

    /// A namespace of the same name in the second management cluster, with the same project.
    pub async fn namesake(&self) -> Self {
        let second = Namespace::through("second-kubeconfig", "").await;
        Self::in_project(second.sibling(&self.name).await, self.user.clone()).await
    }

    async fn in_project(namespace: Namespace, user: String) -> Self {
        let cloud = Cloud::log_in(&user, PASSWORD).await;
        let proxy = Proxy::start(cloud.endpoints.values()).await;
        let tenant = Self { namespace, user, cloud, proxy };
        tenant.create(SECRET, "cloud", tenant.credentials(json!({}))).await;
        tenant.create(SECRET, "bootstrap", json!({"stringData": {"value": USER_DATA}})).await;
        tenant
    }

    /// A Secret's contents, with `changes` made to the `auth` section.
    pub fn credentials(&self, changes: Value) -> Value {
        let auth = json!({
            "auth_url": self.proxy.reroute(&cloud::auth_url()),
            "username": self.user,
            "password": PASSWORD,
            "project_name": self.user,
            "user_domain_name": "Default",
            "project_domain_name": "Default",
        });
        let file = json!({"clouds": {"test": {"auth": with(auth, changes), "region_name": "RegionOne"}}});
        json!({"stringData": {"clouds.yaml": file.to_string()}})
    }

    /// A template for the cluster `demo`, filled in for this project. `arguments` go to `clusterctl generate cluster`.
    pub async fn template(&self, variables: &[&str], arguments: &[&str]) -> String {
        let file = BASE64_STANDARD.encode(text(&self.credentials(json!({}))["stringData"]["clouds.yaml"]));
        let credentials = ["env", "OPENSTACK_CLOUD=test", &format!("OPENSTACK_CLOUD_YAML_B64={file}")];
        let command = ["hack/lab-template", "demo", "--target-namespace", &self.name];
        lab::run(&[&credentials[..], variables, &command, arguments].concat(), "").await
    }

    pub async fn apply_template(&self, variables: &[&str], arguments: &[&str]) {
        self.cloud.make_key_pair("lab").await;
        lab::run(&["kubectl", "apply", "-f", "-"], &self.template(variables, arguments).await).await;
    }

    /// A Cluster with no control plane. By default it has a managed network, and an endpoint that nobody serves.
    pub async fn cluster(&self, name: &str, spec: Value) {
        self.cluster_with(name, json!({}), spec).await;
    }

    pub async fn cluster_with(&self, name: &str, metadata: Value, spec: Value) {
        let base = json!({
            "identityRef": {"name": "cloud", "cloudName": "test"},
            "managedSubnets": [{"cidr": "10.6.0.0/24"}],
            "enableExternalNetwork": false,
            "apiServer": {"enableFloatingIP": false, "fixedIP": "127.0.0.9"},
        });
        self.create(OSC, name, json!({"metadata": metadata, "spec": with(base, spec)})).await;
        let reference = json!({"apiGroup": OSC.0, "kind": OSC.2, "name": name});
        self.create(CLUSTER, name, json!({"spec": {"infrastructureRef": reference}})).await;
    }

    /// A worker of the cluster `c`.
    pub async fn machine(&self, name: &str, spec: Value) {
        self.machine_with(name, json!({}), json!({}), spec).await;
    }

    pub async fn control_plane_machine(&self, name: &str) {
        self.machine_with(name, json!({"cluster.x-k8s.io/control-plane": ""}), json!({}), json!({})).await;
    }

    pub async fn machine_with(&self, name: &str, labels: Value, machine: Value, spec: Value) {
        let base = json!({"flavor": {"filter": {"name": "tiny"}}, "image": {"filter": {"name": "tiny"}}});
        self.create(OSM, name, json!({"metadata": {"labels": labels}, "spec": with(base, spec)})).await;
        let reference = json!({"apiGroup": OSM.0, "kind": OSM.2, "name": name});
        let base =
            json!({"clusterName": "c", "bootstrap": {"dataSecretName": "bootstrap"}, "infrastructureRef": reference});
        self.create(MACHINE, name, json!({"metadata": {"labels": labels}, "spec": with(base, machine)})).await;
    }

    /// `OS_*` variables for this project, as arguments for `env`.
    pub fn variables(&self) -> Vec<String> {
        let url = self.proxy.reroute(&cloud::auth_url());
        let pairs = [
            ("AUTH_URL", &*url),
            ("USERNAME", &self.user),
            ("PASSWORD", PASSWORD),
            ("PROJECT_NAME", &self.user),
            ("CLOUD", ""),
        ];
        let domains = [("USER_DOMAIN_NAME", "Default"), ("PROJECT_DOMAIN_NAME", "Default")];
        pairs.into_iter().chain(domains).map(|(name, value)| format!("OS_{name}={value}")).collect()
    }

    /// Runs `capo-rs` as this tenant, in its namespace.
    pub async fn cli(&self, arguments: &[&str], input: &str) -> (i32, String, String) {
        let (variables, binary) = (self.variables(), lab::env("CAPO_RS_BINARY"));
        let variables: Vec<&str> = variables.iter().map(String::as_str).collect();
        lab::try_run(&[&["env"], &variables[..], &[&binary], arguments, &["-n", &self.name]].concat(), input).await
    }

    /// Runs a command that has to succeed.
    pub async fn run(&self, arguments: &[&str]) -> String {
        let (status, printed, complaint) = self.cli(arguments, "").await;
        assert_eq!(status, 0, "{arguments:?}: {printed}{complaint}");
        printed.trim().into()
    }

    /// Waits until `diagnose` names `link` first, with `words` in its evidence.
    pub async fn diagnosed(&self, link: &str, words: &str) {
        let is_it = |(status, printed, _): &(i32, String, String)| {
            let first = &serde_json::from_str::<Value>(printed).unwrap_or_default()["faults"][0];
            *status == 2 && first["link"] == link && text(&first["evidence"]).contains(words)
        };
        super::until(words, async || super::check(self.cli(&["diagnose", "demo", "-o", "json"], "").await, is_it))
            .await;
    }

    /// Waits until the blueprint is Ready, and then `diagnose` must find nothing.
    pub async fn diagnosed_healthy(&self) {
        self.ready(super::kubernetes::BLUEPRINT, "demo").await;
        super::until("no fault", async || {
            super::check(self.cli(&["diagnose", "demo"], "").await, |it| it.0 == 0 && !it.1.contains("unchecked"))
        })
        .await;
    }

    /// `clusterctl move`. Returns the namespace in the second management cluster.
    pub async fn move_to_second(&self) -> Namespace {
        let kubeconfig = lab::state("second-kubeconfig");
        lab::run(&["clusterctl", "move", "-n", &self.name, "--to-kubeconfig", kubeconfig.to_str().unwrap()], "").await;
        Namespace::through("second-kubeconfig", &self.name).await
    }

    /// Makes the provider run a reconcile, and waits until it has: a status that is taken away comes back.
    pub async fn rebuild_status(&self, kind: super::kubernetes::Kind, name: &str) -> Value {
        self.patch_status(kind, name, Value::Null).await;
        self.ready(kind, name).await
    }

    /// The application credentials that the provider has made for this user.
    pub async fn issued_credentials(&self) -> Vec<Value> {
        let all = self.cloud.get("identity", &format!("/users/{}/application_credentials", self.cloud.user_id)).await;
        super::items(&all["application_credentials"])
            .iter()
            .filter(|it| text(&it["name"]).starts_with("capo-rs-"))
            .cloned()
            .collect()
    }

    /// Deletes every cluster. The project must then hold exactly `left`, and nothing may have shown a secret.
    pub async fn finish(&self, left: &[String]) {
        self.finish_beside(left, &[]).await;
    }

    /// The same, for a user who has `credentials` through another tenant.
    pub async fn finish_beside(&self, left: &[String], credentials: &[Value]) {
        let objects = json!([self.list(OSC).await, self.list(OSM).await, self.list(EVENT).await]);
        let shown = objects.to_string() + &lab::log("capo") + &lab::metrics().await;
        for secret in [PASSWORD, cloud::PASSWORD, "bootstrap-secret", "IyEvYmluL3No", "gAAAAA", "Aa1!", "PRIVATE KEY"] {
            assert!(!shown.contains(secret), "{secret} is in a status, an event or the log");
        }
        let clusters = self.list(CLUSTER).await;
        futures::future::join_all(
            clusters.iter().map(|cluster| self.delete(CLUSTER, text(&cluster["metadata"]["name"]))),
        )
        .await;
        assert_eq!(self.cloud.listing().await, left);
        assert_eq!(self.issued_credentials().await, credentials);
        let refused: Vec<_> =
            lab::audit(&self.name).into_iter().filter(|event| event["responseStatus"]["code"] == 403).collect();
        assert_eq!(refused, [] as [Value; 0]);
    }
}

/// The spec of a cluster with everything that we can manage.
pub fn full() -> Value {
    json!({"enableExternalNetwork": true, "apiServer": {"managedLoadBalancer": {}}, "managedSecurityGroups": {}})
}
