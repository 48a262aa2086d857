//! A write with no answer may have happened, and a short list proves nothing.

use crate::support::*;

const CREATES: [&str; 8] =
    ["/networks", "/subnets", "/routers", "/security-groups", "/ports", "/loadbalancers", "/floatingips", "/servers"];

/// Runs `work`, and kills the manager whenever a write has happened whose answer the proxy holds back.
pub async fn with_crashes<T>(t: &Tenant, set_rule: impl Fn(), work: impl Future<Output = T>) -> T {
    let (mut work, mut answered) = (std::pin::pin!(work), t.proxy.hung());
    set_rule();
    loop {
        tokio::select! {
            done = &mut work => return done,
            _ = until("a write", async || check(t.proxy.hung(), |now| *now > answered)) => {}
        }
        let stopped = lab::stop_manager().await;
        answered = t.proxy.hung();
        lab::delete_leases("kubeconfig").await;
        drop(stopped);
    }
}

pub async fn assert_one_of_each(t: &Tenant) {
    for kind in ["networks", "subnets", "routers", "loadbalancers", "floatingips", "servers"] {
        t.cloud.only(kind).await;
    }
    for (kind, name) in
        [("security_groups", "-worker"), ("security_groups", "-controlplane"), ("ports", "-vip"), ("ports", "m-0")]
    {
        t.cloud.named(kind, name).await;
    }
    assert_eq!(t.cloud.members(&t.cloud.only("pools").await).await.len(), 1);
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn losing_the_reply_to_every_write_duplicates_and_leaks_nothing() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("replies").await);
    let mut dice = fastrand::Rng::with_seed(8);
    t.proxy.on_first_writes(move |_| Some(if dice.bool() { Fault::LoseReply } else { Fault::Cut }));
    t.cluster("c", tenant::full()).await;
    t.control_plane_machine("m").await;
    t.ready(OSM, "m").await;
    assert_one_of_each(&t).await;
    assert_eq!(CREATES.map(|ending| t.proxy.count("POST", ending)), [1, 1, 1, 2, 2, 1, 1, 1]);
    for call in t.proxy.calls().iter().filter(|call| CREATES.iter().any(|ending| call.is("POST", ending))) {
        assert!(call.body.to_string().contains("capo-rs:"), "{} has no owner mark", call.path);
    }
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn crashes_at_a_sample_of_writes_and_short_lists_after_them_duplicate_nothing() {
    let (_manager, t) = (lab::own_manager().await, Tenant::new("crash").await);
    let crashes = || {
        let mut dice = fastrand::Rng::with_seed(8);
        t.proxy.on_first_writes(move |call| (dice.u8(..5) == 0 || call.is("POST", "/servers")).then_some(Fault::Hang));
    };
    t.cluster("c", tenant::full()).await;
    t.control_plane_machine("m").await;
    let machine = with_crashes(&t, crashes, t.ready(OSM, "m")).await;
    let cluster = t.ready(OSC, "c").await;
    assert_one_of_each(&t).await;

    // A new process, no status, and lists that show nothing: all is found by recorded id, with no write.
    lab::run(&["hack/lab", "stop", "capo"], "").await;
    t.patch_status(OSC, "c", Value::Null).await;
    t.patch_status(OSM, "m", Value::Null).await;
    t.proxy.forget_calls();
    t.proxy.set_rule(|call| {
        let empty = |body: &mut Value| body.as_object_mut().unwrap().values_mut().for_each(|list| *list = json!([]));
        (call.path.contains("?project_id=") || call.is("GET", "/servers/detail")).then_some(Fault::Edit(empty))
    });
    lab::run(&["hack/lab", "start", "capo"], "").await;
    let facts = |object: &Value| with(object["status"].clone(), json!({"conditions": null}));
    assert_eq!(facts(&t.ready(OSM, "m").await), facts(&machine));
    assert_eq!(facts(&t.ready(OSC, "c").await), facts(&cluster));
    assert_eq!(t.proxy.writes(), [""; 0]);
    with_crashes(&t, crashes, t.finish(&[])).await;
    assert!(t.proxy.hung() > 2);
}
