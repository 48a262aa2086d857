//! The tests' own view of OpenStack. It shares no code with the provider's client.

use std::collections::HashMap;

use reqwest::Method;

use super::{Value, items, json, lab, text, with};

pub const PASSWORD: &str = "lab-password";

/// Each kind's service, path, and the key around its list.
const KINDS: [(&str, &str, &str); 11] = [
    ("block-storage", "/snapshots/detail", "snapshots"),
    ("compute", "/os-server-groups", "server_groups"),
    ("block-storage", "/volumes/detail", "volumes"),
    ("network", "/v2.0/trunks", "trunks"),
    ("compute", "/servers/detail", "servers"),
    ("network", "/v2.0/networks", "networks"),
    ("network", "/v2.0/subnets", "subnets"),
    ("network", "/v2.0/routers", "routers"),
    ("network", "/v2.0/ports", "ports"),
    ("network", "/v2.0/floatingips", "floatingips"),
    ("network", "/v2.0/security-groups", "security_groups"),
];
const BALANCER_KINDS: [&str; 4] = ["loadbalancers", "listeners", "pools", "healthmonitors"];

pub struct Cloud {
    http: reqwest::Client,
    token: String,
    pub project_id: String,
    pub user_id: String,
    pub endpoints: HashMap<String, String>,
}

pub fn auth_url() -> String {
    let file: Value =
        serde_saphyr::from_str(&std::fs::read_to_string(lab::env("OS_CLIENT_CONFIG_FILE")).unwrap()).unwrap();
    text(&file["clouds"]["lab"]["auth"]["auth_url"]).into()
}

impl Cloud {
    /// Logs in as the user `name`, in the project `name`.
    pub async fn log_in(name: &str, password: &str) -> Self {
        let scope = json!({"project": {"name": name, "domain": {"id": "default"}}});
        Self::with_password(json!({"name": name, "domain": {"id": "default"}, "password": password}), scope).await
    }

    /// As the lab's domain manager. `project_id` is then the domain's.
    pub async fn manager() -> Self {
        let domain = json!({"name": "tenants"});
        Self::with_password(
            json!({"name": "manager", "domain": domain, "password": PASSWORD}),
            json!({"domain": domain}),
        )
        .await
    }

    async fn with_password(user: Value, scope: Value) -> Self {
        Self::try_log_in(json!({"identity": {"methods": ["password"], "password": {"user": user}}, "scope": scope}))
            .await
            .unwrap()
    }

    /// With the application credential in a clouds.yaml. `None` if Keystone refuses it.
    pub async fn with_file(file: &str) -> Option<Self> {
        let file: Value = serde_saphyr::from_str(file).unwrap();
        let auth = &file["clouds"]["openstack"]["auth"];
        let credential =
            json!({"id": auth["application_credential_id"], "secret": auth["application_credential_secret"]});
        Self::try_log_in(
            json!({"identity": {"methods": ["application_credential"], "application_credential": credential}}),
        )
        .await
    }

    async fn try_log_in(auth: Value) -> Option<Self> {
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        let reply = http.post(format!("{}/auth/tokens", auth_url())).json(&json!({"auth": auth})).send().await.unwrap();
        let reply = reply.error_for_status().ok()?;
        let token = reply.headers()["x-subject-token"].to_str().unwrap().into();
        let issued = reply.json::<Value>().await.unwrap()["token"].take();
        let endpoint = |service: &Value| (text(&service["type"]).into(), text(&service["endpoints"][0]["url"]).into());
        // Swift's URL has a project in it, so a domain's token gets none.
        let services = items(&issued["catalog"]).iter().filter(|it| it["endpoints"][0].is_object());
        let endpoints = services.map(endpoint).collect();
        let project_id = text(&issued.get("project").unwrap_or(&issued["domain"])["id"]).into();
        Some(Self { http, token, project_id, user_id: text(&issued["user"]["id"]).into(), endpoints })
    }

    pub async fn admin() -> Self {
        Self::log_in("admin", PASSWORD).await
    }

    pub fn request(&self, method: Method, service: &str, path: &str) -> reqwest::RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.endpoints[service]));
        request.header("x-auth-token", &self.token).header("x-openstack-nova-api-version", "2.60")
    }

    pub async fn call(&self, method: Method, service: &str, path: &str, body: Value) -> Value {
        let request = self.request(method.clone(), service, path);
        let reply = if body.is_null() { request } else { request.json(&body) }.send().await.unwrap();
        let (status, body) = (reply.status(), reply.text().await.unwrap());
        assert!(status.is_success(), "{method} {service} {path}: {status} {body}");
        serde_json::from_str(&body).unwrap_or_default()
    }

    pub async fn get(&self, service: &str, path: &str) -> Value {
        self.call(Method::GET, service, path, Value::Null).await
    }

    pub async fn post(&self, service: &str, path: &str, body: Value) -> Value {
        self.call(Method::POST, service, path, body).await
    }

    pub async fn put(&self, service: &str, path: &str, body: Value) -> Value {
        self.call(Method::PUT, service, path, body).await
    }

    pub async fn delete(&self, service: &str, path: &str) {
        self.call(Method::DELETE, service, path, Value::Null).await;
    }

    /// Creates a Neutron resource and returns it.
    pub async fn make(&self, kind: &str, fields: Value) -> Value {
        self.post("network", &format!("/v2.0/{}s", kind.replace('_', "-")), json!({kind: fields})).await[kind].take()
    }

    /// A network with one subnet. Both have `name`. Without DHCP, the range may be a loopback one.
    pub async fn make_network(&self, name: &str, cidr: &str) -> (Value, Value) {
        let network = self.make("network", json!({"name": name})).await;
        let version = if cidr.contains(':') { 6 } else { 4 };
        let fields = json!({"name": name, "network_id": network["id"], "cidr": cidr, "ip_version": version, "enable_dhcp": false});
        (network, self.make("subnet", fields).await)
    }

    /// A router between `subnet` and the public network.
    pub async fn make_router(&self, fields: Value, subnet: &Value) -> Value {
        let gateway = json!({"external_gateway_info": {"network_id": self.public_network().await}});
        let router = self.make("router", with(fields, gateway)).await;
        let path = format!("/v2.0/routers/{}/add_router_interface", text(&router["id"]));
        self.put("network", &path, json!({"subnet_id": subnet["id"]})).await;
        router
    }

    /// Waits until the resource at `path`, under `key`, has `field` at `value`, and returns it.
    pub async fn settled(&self, service: &str, path: &str, key: &str, (field, value): (&str, &str)) -> Value {
        let read = async || self.get(service, path).await[key].take();
        super::until(path, async || super::check(read().await, |it| it[field] == value)).await
    }

    pub async fn active_balancer(&self, id: &Value) -> Value {
        let path = format!("/v2/lbaas/loadbalancers/{}", text(id));
        self.settled("load-balancer", &path, "loadbalancer", ("provisioning_status", "ACTIVE")).await
    }

    pub async fn server_action(&self, id: &Value, action: Value) {
        self.post("compute", &format!("/servers/{}/action", text(id)), action).await;
    }

    pub async fn public_network(&self) -> Value {
        self.get("network", "/v2.0/networks?name=public").await["networks"][0]["id"].take()
    }

    pub async fn tiny_image(&self) -> Value {
        self.get("image", "/v2/images?name=tiny&visibility=public").await["images"][0]["id"].take()
    }

    pub async fn upload_image(&self, fields: Value) -> String {
        let image = self
            .post("image", "/v2/images", with(fields, json!({"disk_format": "raw", "container_format": "bare"})))
            .await;
        let upload = self.request(Method::PUT, "image", &format!("/v2/images/{}/file", text(&image["id"])));
        upload
            .header("content-type", "application/octet-stream")
            .body(vec![0; 1024])
            .send()
            .await
            .unwrap()
            .error_for_status()
            .unwrap();
        text(&image["id"]).into()
    }

    pub async fn make_key_pair(&self, name: &str) {
        let key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBERERERERERERERERERERERERERERERERERERERERER";
        self.post("compute", "/os-keypairs", json!({"keypair": {"name": name, "public_key": key}})).await;
    }

    pub async fn key_pairs(&self) -> Vec<Value> {
        items(&self.get("compute", "/os-keypairs").await["keypairs"]).iter().map(|it| it["keypair"].clone()).collect()
    }

    /// The project's own resources of one kind, less the automatic security group.
    pub async fn list(&self, kind: &str) -> Vec<Value> {
        let balancer_path = format!("/v2/lbaas/{kind}");
        let (service, path, _) =
            KINDS.into_iter().find(|it| it.2 == kind).unwrap_or(("load-balancer", &balancer_path, kind));
        let filter = if ["compute", "block-storage"].contains(&service) {
            String::new()
        } else {
            format!("?project_id={}", self.project_id)
        };
        let found = self.get(service, &format!("{path}{filter}")).await;
        items(&found[kind])
            .iter()
            .filter(|item| kind != "security_groups" || item["name"] != "default")
            .cloned()
            .collect()
    }

    /// The project's only resource of one kind.
    pub async fn only(&self, kind: &str) -> Value {
        let mut found = self.list(kind).await;
        assert_eq!(found.len(), 1, "{kind}: {found:#?}");
        found.remove(0)
    }

    pub async fn named(&self, kind: &str, suffix: &str) -> Value {
        let mut found = self.list(kind).await;
        found.retain(|item| text(&item["name"]).ends_with(suffix));
        assert_eq!(found.len(), 1, "{kind} called *{suffix}: {found:#?}");
        found.remove(0)
    }

    pub async fn members(&self, pool: &Value) -> Vec<Value> {
        items(&self.get("load-balancer", &format!("/v2/lbaas/pools/{}/members", text(&pool["id"]))).await["members"])
            .to_vec()
    }

    /// One request to Swift. Returns the status and the body.
    pub async fn swift(&self, method: Method, path: &str, headers: &[(&str, &str)], body: Vec<u8>) -> (u16, Vec<u8>) {
        let request = self.request(method, "object-store", &format!("/{path}")).body(body);
        let reply =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)).send().await.unwrap();
        (reply.status().as_u16(), reply.bytes().await.unwrap().into())
    }

    /// Those of a container's objects, or with `""` of the containers.
    pub async fn stored(&self, container: &str) -> Vec<String> {
        super::column(items(&self.get("object-store", &format!("/{container}?format=json")).await), "name")
    }

    /// Stores what `edit` makes of an object, and returns what was there.
    pub async fn alter(&self, path: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
        let (_, before) = self.swift(Method::GET, path, &[], Vec::new()).await;
        let mut after = before.clone();
        edit(&mut after);
        assert_eq!(self.swift(Method::PUT, path, &[], after).await.0, 201);
        before
    }

    /// A sorted line for everything in the project.
    pub async fn listing(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for kind in KINDS.map(|kind| kind.2).into_iter().chain(BALANCER_KINDS) {
            lines.extend(self.list(kind).await.iter().map(|item| format!("{kind} {} {}", item["name"], item["id"])));
        }
        lines.sort();
        lines
    }
}
