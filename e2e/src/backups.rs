//! Backups in Swift and in S3. The played machines run no Pods, so the tests run the agent, beside an etcd of their own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use reqwest::Method;

use crate::blueprints::example;
use crate::slow::blueprint::apply;
use crate::support::kubernetes::{BLUEPRINT, CONTROL_PLANE, Kind};
use crate::support::stores::{OwnEtcd, start_s3};
use crate::support::*;

const JOB: Kind = ("batch", "v1", "Job");
const WORDS: &str = "plain-words-7731";

struct Node {
    folder: PathBuf,
    etcd: OwnEtcd,
    settings: Value,
}

impl Node {
    async fn start(t: &Tenant, backup: Value) -> Self {
        let mut blueprint = example("blueprint");
        (blueprint["spec"]["controlPlane"]["replicas"], blueprint["spec"]["workers"]) = (1.into(), json!([]));
        blueprint["spec"]["backup"] = backup;
        apply(t, &blueprint).await;

        let folder = lab::state(&format!("tmp/{}", t.name));
        let etcd = OwnEtcd::start(&folder);
        etcd.put("words", WORDS.as_bytes()).await;

        t.wait(BLUEPRINT, "demo", "to have a store", |it| it["status"]["backup"].is_object()).await;
        let mut settings: Value =
            serde_json::from_str(&t.workload("demo").await.secret("capo-rs-backup", "settings.json").await).unwrap();
        settings["etcd"] = json!(etcd.access);
        Self { folder, etcd, settings }
    }

    fn path(&self, name: &str) -> String {
        self.folder.join(name).to_str().unwrap().into()
    }

    async fn save(&self, day: u8) -> Result<String, String> {
        let name = format!("202001{day:02}-000000-test");
        std::fs::write(self.path("settings"), self.settings.to_string()).unwrap();
        match lab::try_run(&[&lab::env("CAPO_RS_BINARY"), "agent", "save", &self.path("settings"), &name], "").await {
            (0, ..) => Ok(name),
            (.., complaint) => Err(complaint),
        }
    }

    /// Stores three, of which two are kept. Returns their location and the newest.
    async fn fill(&self, t: &Tenant) -> (String, String) {
        let names = [self.save(1).await.unwrap(), self.save(2).await.unwrap(), self.save(3).await.unwrap()];
        t.patch(BLUEPRINT, "demo", json!({"spec": {"backup": {"keep": 2}}})).await;
        let status = t.ready(BLUEPRINT, "demo").await["status"]["backup"].take();
        assert_has(&status, json!({"count": 2, "last": names[2], "lastTime": "2020-01-03T00:00:00Z"}));
        let listed = t.cli(&["backup", "list", "demo", "-o", "json"], "").await;
        assert_eq!(column(items(&serde_json::from_str(&listed.1).expect(&listed.2)), "name"), names[1..]);
        assert_eq!(t.cli(&["backup", "download", "demo", "--to", &self.path("snapshot")], "").await.0, 0);
        assert!(String::from_utf8_lossy(&std::fs::read(self.path("snapshot")).unwrap()).contains(WORDS));
        std::fs::write(self.path("age"), t.secret("demo-backup-key", "key").await).unwrap();
        (text(&status["location"]).into(), names[2].clone())
    }
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn swift_keeps_them_beyond_their_cluster_and_damage_is_noticed() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("swift").await);
    let node = Node::start(&t, json!({})).await;
    let (container, newest) = node.fill(&t).await;
    let objects = t.cloud.stored(&container).await;
    assert_eq!((objects.len(), t.cloud.stored("").await), (5, vec![container.clone()]));
    let series =
        format!("capo_last_backup_timestamp_seconds{{cluster=\"demo\",cluster_namespace=\"{}\"}} 1578009600", t.name);
    assert!(lab::metrics().await.contains(&series));

    // What the manager asks of the store in a quiet hour: the container, its list to the empty page, and the newest backup.
    t.proxy.forget_calls();
    t.rebuild_status(BLUEPRINT, "demo").await;
    let reads = t.proxy.calls().into_iter().filter(|it| it.path.contains("/AUTH_") && it.method != "PUT");
    let reads = BTreeSet::from_iter(reads.map(|it| format!("{} {}", it.method, it.path)));
    assert_eq!(reads.len(), 4, "{reads:?}");

    // What the machines have lets them add a snapshot, and no more.
    let snapshot = objects.iter().find(|it| it.contains(&newest) && it.ends_with(".age")).unwrap();
    let (url, query) = text(&node.settings["place"]["tempUrl"]).split_once('?').unwrap();
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    for (method, path) in
        [("GET", ""), ("GET", snapshot), ("DELETE", snapshot), ("PUT", "cluster.json.gz.age"), ("PUT", "../other")]
    {
        let reply = http
            .request(method.parse().unwrap(), format!("{url}/{path}?{query}"))
            .header("content-length", 0)
            .send()
            .await;
        assert_eq!(reply.unwrap().status(), 401, "{method} {path}");
    }

    let verify = async |more: &[&str]| t.cli(&[&["backup", "verify", "demo"], more].concat(), "").await;
    let path = format!("{container}/{snapshot}");
    let whole = t.cloud.alter(&path, |bytes| bytes.truncate(bytes.len() - 9)).await;
    assert!(whole.starts_with(b"age-encryption.org/v1\n"));
    assert!(verify(&[]).await.2.contains("truncated or has been altered"));
    assert_ne!(t.cli(&["backup", "download", "demo", "--to", &node.path("cut")], "").await.0, 0);
    assert!(!node.folder.join("cut").exists() && !node.folder.join("cut.part").exists());
    t.cloud.alter(&path, |bytes| *bytes = whole).await;
    assert!(verify(&["--backup", "none"]).await.2.contains(&format!("the newest are {newest}")));
    std::fs::write(node.path("other"), capo_backup::key::Key::generate().to_text()).unwrap();
    assert!(verify(&["--key-file", &node.path("other")]).await.2.contains("encrypted for another key"));
    t.cloud.swift(Method::POST, &container, &[("x-container-meta-quota-bytes", "1")], Vec::new()).await;
    assert!(node.save(4).await.unwrap_err().contains("the store is full"));
    t.proxy.set_rule(|call| call.path.contains("/AUTH_").then_some(Fault::Refuse(503, Value::Null)));
    assert!(verify(&[]).await.2.contains("HTTP 503"));
    t.proxy.heal();

    t.delete(BLUEPRINT, "demo").await;
    t.finish(&[]).await;
    assert_eq!((t.cloud.stored(&container).await, t.get(SECRET, "demo-backup-key").await.is_object()), (objects, true));
    assert!(verify(&["--from", &container, "--key-file", &node.path("age")]).await.1.contains("is whole"));
    assert!(t.cli(&["orphans"], "").await.1.contains(&container));
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn s3_takes_one_in_parts_an_upgrade_waits_for_one_and_they_can_go_with_their_cluster() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("bucket").await);
    let (endpoint, _server) = start_s3();
    let login = json!({"AWS_ACCESS_KEY_ID": "lab", "AWS_SECRET_ACCESS_KEY": cloud::PASSWORD});
    t.create(SECRET, "s3", json!({"stringData": login})).await;
    let s3 = json!({"endpoint": endpoint, "bucket": "backups", "secretName": "s3"});
    let node = Node::start(&t, json!({"s3": s3, "deleteWithCluster": true})).await;
    node.etcd.fill(0..10).await;
    let (location, newest) = node.fill(&t).await;

    // An upgrade waits for the Job that takes its backup.
    let (inside, version) =
        (t.workload("demo").await, async || t.get(CONTROL_PLANE, "demo-control-plane").await["spec"]["version"].take());
    t.patch(BLUEPRINT, "demo", json!({"spec": {"version": "v1.34.9"}})).await;
    t.reason(BLUEPRINT, "demo", "WaitingForBackup", &["the upgrade to v1.34.9 waits for its backup"]).await;
    assert_ne!(version().await, "v1.34.9");
    let job = inside.list(JOB).await.into_iter().find(|it| it.to_string().contains("-before-v1-34-9")).unwrap();
    let (now, is) = (format!("{:.0}", jiff::Timestamp::now()), |kind| json!({"type": kind, "status": "True"}));
    let done = json!({"startTime": now, "completionTime": now, "succeeded": 1, "conditions": [is("SuccessCriteriaMet"), is("Complete")]});
    inside.patch_status(JOB, text(&job["metadata"]["name"]), done).await;
    until("the upgrade", async || check(version().await, |it| it == "v1.34.9")).await;

    let from_outside = async |verb: &str, password: &str| {
        let login =
            ["env", "AWS_ACCESS_KEY_ID=lab", &format!("AWS_SECRET_ACCESS_KEY={password}"), &lab::env("CAPO_RS_BINARY")];
        lab::try_run(
            &[&login[..], &["backup", verb, "demo", "--from", &location, "--key-file", &node.path("age")]].concat(),
            "",
        )
        .await
    };
    assert!(from_outside("verify", cloud::PASSWORD).await.1.starts_with(&format!("{newest} is whole")));
    assert!(from_outside("list", "wrong").await.2.contains("does not accept the credential"));
    t.delete(BLUEPRINT, "demo").await;
    t.finish(&[]).await;
    assert!(from_outside("verify", cloud::PASSWORD).await.2.contains("there is no backup yet"));
    assert_eq!(t.cloud.stored("").await, [""; 0]);
}
