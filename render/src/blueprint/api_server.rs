//! The API server's flags and files for login, the audit log and encryption.

use std::collections::BTreeSet;

use capo_api::blueprint::audit::Audit;
use capo_api::blueprint::control_plane::{Issuer, Oidc};
use capo_api::{non_empty, pem, version};
use serde_json::{Value, json};

use super::node::Node;
use crate::encryption::{self, ENCRYPTION_FILE, Keys};
use crate::text::without_empties;

const FOLDER: &str = "/etc/kubernetes/capo-rs";
const LOGS: &str = "/var/log/kubernetes/audit";

#[derive(Default)]
pub struct ApiServer {
    pub flags: Vec<(String, String)>,
    has_logs: bool,
}

impl ApiServer {
    fn flag(&mut self, name: &str, value: impl ToString) {
        self.flags.push((name.into(), value.to_string()));
    }

    fn file(&mut self, node: &mut Node, flag: &str, name: &str, mut contents: Value) {
        let path = format!("{FOLDER}/{name}.json");
        contents.sort_all_objects();
        node.write(&path, "0600", &format!("{contents}\n"));
        self.flag(flag, path);
    }

    pub fn add_oidc(&mut self, node: &mut Node, oidc: &Oidc, kubernetes: &str) {
        let api = if version::parse(kubernetes).is_some_and(|it| it.minor < 34) { "v1beta1" } else { "v1" };
        let contents = json!({
            "apiVersion": format!("apiserver.config.k8s.io/{api}"),
            "kind": "AuthenticationConfiguration",
            "jwt": Value::from_iter(oidc.issuers.iter().map(authenticator)),
        });
        self.file(node, "authentication-config", "authentication", without_empties(contents));
    }

    pub fn add_audit(&mut self, node: &mut Node, audit: &Audit) {
        let mut policy = audit.policy.as_ref().map_or_else(default_policy, |policy| json!(policy));
        (policy["apiVersion"], policy["kind"], policy["metadata"]) =
            ("audit.k8s.io/v1".into(), "Policy".into(), json!({}));
        self.file(node, "audit-policy-file", "audit-policy", policy);
        self.flag("audit-log-path", format!("{LOGS}/audit.log"));
        self.flag("audit-log-maxsize", audit.max_size_mib.unwrap_or(100));
        self.flag("audit-log-maxbackup", audit.max_backups.unwrap_or(10));
        self.flag("audit-log-maxage", audit.max_age_days.unwrap_or(30));
        self.has_logs = true;
    }

    pub fn add_encryption(&mut self, node: &mut Node, blueprint: &str, keys: &Keys) {
        if let Some(key) = keys.file_name() {
            node.copy(ENCRYPTION_FILE, &encryption::secret_name(blueprint), &key);
            self.flag("encryption-provider-config", ENCRYPTION_FILE);
        }
    }

    pub fn volumes(&self) -> Vec<Value> {
        let all = [("capo-rs", FOLDER, true, !self.flags.is_empty()), ("audit-logs", LOGS, false, self.has_logs)];
        let volume = |(name, path, is_read_only, _)| json!({"name": name, "hostPath": path, "mountPath": path, "readOnly": is_read_only, "pathType": "DirectoryOrCreate"});
        all.into_iter().filter(|(.., is_used)| *is_used).map(volume).collect()
    }
}

/// The flags, mounts and files of a control plane's spec without which those three would be off in silence.
pub fn settings(control_plane: &Value) -> BTreeSet<String> {
    let config = &control_plane["kubeadmConfigSpec"];
    let server = &config["clusterConfiguration"]["apiServer"];
    let mut all = BTreeSet::new();
    for (list, key, what) in [
        (&server["extraArgs"], "value", "the flag for"),
        (&server["extraVolumes"], "mountPath", "the mount"),
        (&config["files"], "path", "the file"),
    ] {
        let paths = list.as_array().into_iter().flatten().filter_map(|entry| entry[key].as_str());
        all.extend(paths.filter(|path| path.starts_with(FOLDER)).map(|path| format!("{what} {path}")));
    }
    all
}

fn authenticator(issuer: &Issuer) -> Value {
    let mapping = |claim, default, prefix: &Option<String>| json!({"claim": non_empty(claim).unwrap_or(default), "prefix": prefix.as_deref().unwrap_or("oidc:")});
    let rules = issuer.required_claims.iter().map(|(claim, value)| json!({"claim": claim, "requiredValue": value}));
    json!({
        "issuer": {
            "url": issuer.url,
            "audiences": issuer.audiences,
            "audienceMatchPolicy": "MatchAny",
            "certificateAuthority": non_empty(&issuer.ca).and_then(|ca| pem::certificates(ca).ok()),
        },
        "claimValidationRules": Value::from_iter(rules),
        "claimMappings": {
            "username": mapping(&issuer.username_claim, "sub", &issuer.username_prefix),
            "groups": mapping(&issuer.groups_claim, "groups", &issuer.groups_prefix),
        },
    })
}

/// Who did what, with no body that could hold a secret, and without the system's own heartbeat.
fn default_policy() -> Value {
    let (reads, of) =
        (["get", "list", "watch"], |group: &str, kinds: &[&str]| json!({"group": group, "resources": kinds}));
    let components = ["system:apiserver", "system:kube-controller-manager", "system:kube-scheduler"];
    let system = ["system:nodes", "system:serviceaccounts:kube-system"];
    let leases = [of("coordination.k8s.io", &["leases"])];
    let rules = json!([
        {"level": "Metadata", "resources": [of("", &["secrets", "serviceaccounts/token"])]},
        {"level": "None", "nonResourceURLs": ["/healthz*", "/livez*", "/readyz*", "/version"]},
        {"level": "None", "resources": [of("", &["events"]), of("events.k8s.io", &["events"])]},
        {"level": "None", "users": components, "verbs": reads},
        {"level": "None", "userGroups": system, "verbs": reads},
        {"level": "None", "users": components, "resources": leases},
        {"level": "None", "userGroups": system, "resources": leases},
        {"level": "Request", "verbs": ["create", "update", "patch"], "resources": [{"group": "rbac.authorization.k8s.io"}]},
        {"level": "Metadata"},
    ]);
    json!({"omitStages": ["RequestReceived"], "omitManagedFields": true, "rules": rules})
}
