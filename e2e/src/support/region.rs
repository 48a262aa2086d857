//! A test's own OpenStackRegion, in the domain of the lab's domain manager.

use super::cloud::{self, Cloud};
use super::kubernetes::{Namespace, REGION};
use super::{SECRET, Tenant, Value, items, json, text, with};

impl Tenant {
    /// A region with this namespace's name that admits this namespace, and reaches Keystone through the proxy.
    pub async fn region(&self, spec: Value) {
        let manager = Cloud::manager().await;
        let keys = json!({"domain-id": manager.project_id, "user-id": manager.user_id, "password": format!("{}\n", cloud::PASSWORD)});
        self.create(SECRET, "manager", json!({"stringData": keys})).await;
        let base = json!({
            "endpoint": self.proxy.reroute(&cloud::auth_url()),
            "secretRef": {"namespace": self.name, "name": "manager"},
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.name}},
        });
        self.create(REGION, &self.name, json!({"spec": with(base, spec)})).await;
    }

    pub fn region_identity(&self) -> Value {
        json!({"identityRef": {"type": "Region", "name": self.name}})
    }

    /// Deletes the region. Nothing of this namespace's or of the region's may then be in the domain.
    pub async fn finish_region(&self) {
        self.delete(REGION, &self.name).await;
        assert_eq!(in_domain(&self.name).await, [] as [Value; 0]);
    }
}

impl Namespace {
    /// The project that a region made for the cluster, through the cluster's own credential.
    pub async fn project_of(&self, cluster: &str) -> Cloud {
        Cloud::with_file(&self.secret(&format!("{cluster}-credentials"), "clouds.yaml").await).await.unwrap()
    }
}

/// The domain's projects, then its users, that have `word` in their names.
pub async fn in_domain(word: &str) -> Vec<Value> {
    let (manager, mut found) = (Cloud::manager().await, Vec::new());
    for kind in ["projects", "users"] {
        let all = manager.get("identity", &format!("/{kind}?domain_id={}", manager.project_id)).await;
        found.extend(items(&all[kind]).iter().filter(|it| text(&it["name"]).contains(word)).cloned());
    }
    found
}
