//! The cluster `demo` of one tenant, made as the README says, and a workload for it.

use std::time::Duration;

use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

pub const REGISTRY: &str = "registry.lab.test";
/// One control-plane machine and two workers.
pub const SMALL: [&str; 3] = ["--control-plane-count=1", "--worker-count=2", "--zones=az1"];

/// Likewise, with one worker.
pub const SMALLEST: [&str; 3] = ["--control-plane-count=1", "--worker-count=1", "--zones=az1"];

pub struct Demo {
    pub t: Tenant,
}

impl Demo {
    /// `edit` changes the spec that `capo-rs new` gives.
    pub async fn apply(prefix: &str, flags: &[&str], edit: impl FnOnce(&mut Value)) -> Self {
        Self::apply_as(Tenant::new(prefix).await, flags, edit).await
    }

    pub async fn apply_as(t: Tenant, flags: &[&str], edit: impl FnOnce(&mut Value)) -> Self {
        let mirror = format!("--registry-mirror=http://{REGISTRY}");
        let (status, printed, complaint) = t.cli(&[&["new", "demo", &mirror], flags].concat(), "").await;
        assert_eq!((status, complaint.as_str()), (0, ""));
        let mut objects: Vec<Value> = serde_saphyr::from_multiple(&printed).unwrap();
        edit(&mut objects[1]["spec"]);
        lab::run(&["kubectl", "apply", "-f", "-"], &list(&objects)).await;
        Self { t }
    }

    /// For a cluster in which capo-rs itself runs.
    pub async fn with_agent(t: Tenant, flags: &[&str], edit: impl FnOnce(&mut Value)) -> Self {
        lab::run(&["hack/lab", "images", &lab::env("CAPO_RS_BINARY")], "").await;
        Self::apply_as(t, flags, edit).await
    }

    /// Deletes in Nova the servers whose names hold `part`.
    pub async fn lose_servers(&self, part: &str) {
        for server in self.t.cloud.list("servers").await.iter().filter(|it| text(&it["name"]).contains(part)) {
            self.t.cloud.delete("compute", &format!("/servers/{}", text(&server["id"]))).await;
        }
    }

    pub async fn config_maps(&self) -> Vec<String> {
        self.list(&["configmaps"])
            .await
            .iter()
            .map(|it| name(it).into())
            .filter(|it| it != "kube-root-ca.crt")
            .collect()
    }

    /// Waits until the blueprint is Ready, and the cluster itself shows `nodes` Nodes, all Ready.
    pub async fn ready(&self, nodes: usize) {
        self.t.ready(BLUEPRINT, "demo").await;
        let is_ready = |node: &Value| condition(node, "Ready")["status"] == "True";
        let holds = |all: &Vec<Value>| all.len() == nodes && all.iter().all(is_ready);
        until("the Nodes", async || check(self.list(&["nodes"]).await, holds)).await;
    }

    pub async fn kubeconfig(&self) -> String {
        let path = lab::state(&format!("tmp/{}.kubeconfig", self.t.name));
        if !path.exists() {
            self.t.wait(SECRET, "demo-kubeconfig", "to exist", |secret| !secret.is_null()).await;
            std::fs::write(&path, self.t.secret("demo-kubeconfig", "value").await).unwrap();
        }
        path.to_str().unwrap().into()
    }

    pub async fn try_kubectl(&self, arguments: &[&str], input: &str) -> Result<String, String> {
        let argv = ["timeout", "30", "kubectl", "--kubeconfig", &self.kubeconfig().await];
        match lab::try_run(&[&argv, arguments].concat(), input).await {
            (0, printed, _) => Ok(printed),
            (_, printed, complaint) => Err(printed + &complaint),
        }
    }

    /// Tries until it works.
    pub async fn kubectl(&self, arguments: &[&str], input: &str) -> String {
        until(&format!("kubectl {arguments:?}"), async || self.try_kubectl(arguments, input).await).await
    }

    pub async fn list(&self, arguments: &[&str]) -> Vec<Value> {
        let printed = self.kubectl(&[&["get", "-o", "json"], arguments].concat(), "").await;
        items(&serde_json::from_str::<Value>(&printed).unwrap()["items"]).to_vec()
    }

    /// Two Pods on different Nodes, behind the Service `web`. Each answers with its name, and logs its clients.
    pub async fn deploy_web(&self) -> Vec<Value> {
        let labels = json!({"app": "web"});
        let container = json!({
            "name": "web",
            "image": format!("{REGISTRY}/busybox:1"),
            "command": ["sh", "-c", "mkdir /www && cd /www && hostname >index.html && head -c 1000000 /dev/urandom >large && exec httpd -f -v -p 8080"],
            "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 2},
            // Until every kube-proxy has dropped it.
            "lifecycle": {"preStop": {"exec": {"command": ["sleep", "8"]}}},
        });
        let apart = json!([{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}}]);
        let pod = json!({
            "containers": [container],
            "terminationGracePeriodSeconds": 9,
            "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": apart}},
        });
        let object = |version, kind, spec| json!({"apiVersion": version, "kind": kind, "metadata": {"name": "web"}, "spec": spec});
        let (selector, template) =
            (json!({"matchLabels": labels}), json!({"metadata": {"labels": labels}, "spec": pod}));
        let objects = [
            object("apps/v1", "Deployment", json!({"replicas": 2, "selector": selector, "template": template})),
            object("policy/v1", "PodDisruptionBudget", json!({"minAvailable": 1, "selector": selector})),
            object("v1", "Service", json!({"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]})),
        ];
        self.kubectl(&["apply", "-f", "-"], &list(&objects)).await;
        self.kubectl(&["rollout", "status", "deployment/web"], "").await;
        self.list(&["pods"]).await
    }

    pub async fn try_in_pod(&self, pod: &Value, script: &str) -> Result<String, String> {
        self.try_kubectl(&["exec", name(pod), "--", "timeout", "5", "sh", "-c", script], "").await
    }

    pub async fn in_pod(&self, pod: &Value, script: &str) -> String {
        until(script, async || self.try_in_pod(pod, script).await).await
    }

    pub async fn control_plane_node(&self) -> Value {
        self.list(&["nodes", "-l", "node-role.kubernetes.io/control-plane"]).await.remove(0)
    }

    pub async fn machines(&self) -> Vec<String> {
        let mut names: Vec<String> = self.t.list(MACHINE).await.iter().map(|machine| name(machine).into()).collect();
        names.sort();
        names
    }

    /// The project must be as empty as it began, and nothing of its servers may be left on the host.
    pub async fn finish(&self) {
        let servers = self.t.cloud.list("servers").await;
        self.t.delete(BLUEPRINT, "demo").await;
        self.t.finish(&[]).await;
        assert_eq!(self.t.cloud.get("compute", "/os-keypairs").await["keypairs"], json!([]));
        assert!(servers.iter().all(|server| !lab::state(&format!("servers/{}", text(&server["id"]))).exists()));
    }
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn list(objects: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

pub fn server_id(node: &Value) -> &str {
    text(&node["spec"]["providerID"]).strip_prefix("openstack:///").unwrap()
}

pub fn address(node: &Value) -> &str {
    text(&items(&node["status"]["addresses"]).iter().find(|it| it["type"] == "InternalIP").unwrap()["address"])
}

pub async fn try_on_server(id: &str, script: &str) -> Result<String, String> {
    match lab::try_run(&["hack/lab", "enter", id, "timeout", "5", "bash", "-c", script], "").await {
        (0, printed, _) => Ok(printed),
        (status, printed, complaint) => Err(format!("{status}: {printed}{complaint}")),
    }
}

pub async fn on_server(id: &str, script: &str) -> String {
    until(script, async || try_on_server(id, script).await).await
}

/// From outside the cloud.
pub async fn fetch(url: &str) -> Result<String, reqwest::Error> {
    let client = reqwest::Client::builder().no_proxy().timeout(Duration::from_secs(5)).build()?;
    client.get(url).send().await?.error_for_status()?.text().await
}
