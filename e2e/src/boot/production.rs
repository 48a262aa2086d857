//! What `capo-rs new --production` turns on, with logins and a private registry.

use std::cell::RefCell;
use std::collections::BTreeSet;

use base64::prelude::*;
use futures::future::select;

use super::cluster::*;
use super::outside::{LOGIN, Outside};
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

const WORDS: &str = "plain-words-4417";

async fn production(t: Tenant, edit: impl FnOnce(&mut Value)) -> Demo {
    let demo = Demo::with_agent(t, &[&SMALLEST[..], &["--production"]].concat(), edit).await;
    demo.ready(2).await;
    demo
}

async fn finish(demo: &Demo) {
    demo.t.patch(BLUEPRINT, "demo", json!({"spec": {"deletionProtection": false}})).await;
    demo.finish().await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_token_logs_in_and_is_audited_and_a_private_image_is_pulled() {
    let (t, issuer, registry) = (Tenant::new("login").await, Outside::serve().await, Outside::serve().await);
    let logins = json!({"auths": {&registry.host: {"username": LOGIN.0, "password": LOGIN.1}}});
    t.create(SECRET, "logins", json!({"stringData": {".dockerconfigjson": logins.to_string()}})).await;
    let demo = production(t, |spec| {
        let url = format!("https://{}", issuer.host);
        let known = json!({"url": url, "audiences": ["kubectl"], "ca": issuer.ca, "requiredClaims": {"team": "a"}});
        spec["controlPlane"]["oidc"] = json!({"issuers": [known]});
        spec["controlPlane"]["extraArgs"] = json!({"apiServer": {"service-node-port-range": "30000-30010"}});
        spec["controlPlane"]["featureGates"] = json!({"ContextualLogging": false});
        (spec["trustedCAs"], spec["registryCredentials"]) = (json!([registry.ca]), json!({"name": "logins"}));
    })
    .await;

    let server = format!("--server=https://{}", text(&demo.t.get(BLUEPRINT, "demo").await["status"]["endpoint"]));
    let as_holder = async |claims: Value, arguments: &[&str]| {
        let token = format!("--token={}", issuer.token(claims));
        let own = ["kubectl", "--kubeconfig=/dev/null", "--insecure-skip-tls-verify", &server, &token];
        let (status, printed, complaint) = lab::try_run(&[&own, arguments].concat(), "").await;
        if status == 0 { Ok(printed) } else { Err(complaint) }
    };
    let claims = json!({"aud": "kubectl", "sub": "tester", "team": "a", "groups": ["system:masters", "admins"]});
    let said = until("the login", async || as_holder(claims.clone(), &["auth", "whoami"]).await).await;
    assert!(said.contains("oidc:tester") && said.contains("[oidc:system:masters oidc:admins "), "{said}");
    let create = ["create", "secret", "generic", "kept", &format!("--from-literal=a={WORDS}")];
    assert!(as_holder(claims.clone(), &create).await.unwrap_err().contains("forbidden"));
    for wrong in [json!({"aud": "other"}), json!({"team": "b"})] {
        assert!(
            as_holder(with(claims.clone(), wrong), &["auth", "whoami"]).await.unwrap_err().contains("Unauthorized")
        );
    }
    demo.kubectl(&["create", "rolebinding", "admins", "--clusterrole=admin", "--group=oidc:admins"], "").await;
    until("the right", async || as_holder(claims.clone(), &create).await).await;
    let node = demo.control_plane_node().await;
    let log = "/var/log/kubernetes/audit/audit.log";
    let line =
        on_server(server_id(&node), &format!("grep oidc:tester {log} | grep '\"code\":201' | grep secrets")).await;
    assert_has(&serde_json::from_str(&line).unwrap(), json!({"verb": "create", "level": "Metadata"}));
    on_server(server_id(&node), &format!("! grep -q {} {log}", BASE64_STANDARD.encode(WORDS))).await;

    let flags = demo
        .kubectl(&["get", "pods", "-n", "kube-system", "-l", "tier=control-plane", "-o", "jsonpath={..command}"], "")
        .await;
    assert_eq!(flags.matches("--feature-gates=ContextualLogging=false").count(), 3, "{flags}");
    let outside_range =
        demo.try_kubectl(&["create", "service", "nodeport", "s", "--tcp=80", "--node-port=30011"], "").await;
    assert!(outside_range.unwrap_err().contains("30000-30010"));
    demo.kubectl(&["run", "private", &format!("--image={}/busybox:1", registry.host), "--", "sleep", "600"], "").await;
    demo.kubectl(&["wait", "--for=condition=Ready", "pod/private"], "").await;
    finish(&demo).await;
}

/// The Secret `kept`, as etcd itself gives it.
async fn in_etcd(demo: &Demo) -> String {
    let script = format!(
        "cd /etc/kubernetes/pki/etcd && python3 -c \"
import json, ssl, urllib.request
tls = ssl.create_default_context(cafile='ca.crt')
tls.load_cert_chain('healthcheck-client.crt', 'healthcheck-client.key')
asked = json.dumps(dict(key='{}')).encode()
print(json.load(urllib.request.urlopen('https://127.0.0.1:2379/v3/kv/range', asked, context=tls))['kvs'][0]['value'])\"",
        BASE64_STANDARD.encode("/registry/secrets/default/kept")
    );
    let value = on_server(server_id(&demo.control_plane_node().await), &script).await;
    String::from_utf8_lossy(&BASE64_STANDARD.decode(value.trim()).unwrap()).into()
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn a_secret_is_ciphertext_in_etcd_and_readable_all_through_a_rotation() {
    let demo = production(Tenant::new("keys").await, |_| ()).await;
    demo.kubectl(&["create", "secret", "generic", "kept", &format!("--from-literal=a={WORDS}")], "").await;
    let stored = in_etcd(&demo).await;
    assert!(stored.starts_with("k8s:enc:secretbox:v1:key-1:") && !stored.contains(WORDS), "{stored}");

    let (read, phases) = (["get", "secret", "kept", "-o", "jsonpath={.data.a}"], RefCell::new(BTreeSet::new()));
    let reader = async {
        loop {
            let phase = demo.t.get(BLUEPRINT, "demo").await["status"]["encryption"]["rotation"].take();
            match demo.try_kubectl(&read, "").await {
                Ok(value) => {
                    assert_eq!(value, BASE64_STANDARD.encode(WORDS));
                    phases.borrow_mut().extend(phase.as_str().map(String::from));
                }
                // kubectl itself fails while the API moves.
                Err(said) => assert!(!said.contains("transform") && !said.contains("NotFound"), "{said}"),
            }
            tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        }
    };
    let rotation = async {
        demo.t.annotate(BLUEPRINT, "demo", "capo-rs.cluster.x-k8s.io/rotate-encryption-key", "1".into()).await;
        for phase in [json!("Promote"), json!("Retire"), Value::Null] {
            let is_there = |it: &Value| {
                it["status"]["encryption"]["key"] == "key-2" && it["status"]["encryption"]["rotation"] == phase
            };
            demo.t.wait(BLUEPRINT, "demo", "to take the next step", is_there).await;
        }
        demo.ready(2).await;
    };
    select(Box::pin(reader), Box::pin(rotation)).await;

    assert!(["Add", "Promote", "Retire"].iter().all(|phase| phases.borrow().contains(*phase)), "{phases:?}");
    assert_eq!(demo.kubectl(&read, "").await, BASE64_STANDARD.encode(WORDS));
    assert!(in_etcd(&demo).await.starts_with("k8s:enc:secretbox:v1:key-2:"));
    demo.kubectl(&["get", "secrets", "--all-namespaces"], "").await;
    let file =
        on_server(server_id(&demo.control_plane_node().await), "cat /etc/kubernetes/capo-rs/encryption.json").await;
    assert!(file.contains("key-2") && !file.contains("key-1"));
    let key = demo.t.secret("demo-encryption", "key-2").await;
    let shown = lab::run(&["kubectl", "get", "cluster-api,events", "-n", &demo.t.name, "-o", "json"], "").await;
    assert!(!shown.contains(&key) && !lab::log("capo").contains(&key));
    finish(&demo).await;
}
