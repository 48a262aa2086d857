//! `plan` and `check` against the lab, and a cluster's `lifecycle`.

use crate::support::*;

pub async fn plan(t: &Tenant, manifests: &str, more: &[&str]) -> (i32, Value) {
    let (status, printed, complaint) = t.cli(&[&["plan", "-f", "-", "-o", "json"], more].concat(), manifests).await;
    assert_ne!(status, 1, "{complaint}");
    (status, serde_json::from_str(&printed).unwrap())
}

pub fn manifests(spec: &Value) -> String {
    let spec = with(spec.clone(), json!({"identityRef": {"name": "cloud", "cloudName": "test"}}));
    let infrastructure =
        json!({"apiVersion": format!("{}/{}", OSC.0, OSC.1), "kind": OSC.2, "metadata": {"name": "c"}, "spec": spec});
    let spec = json!({"infrastructureRef": {"apiGroup": OSC.0, "kind": OSC.2, "name": "c"}});
    format!(
        "---\n{infrastructure}\n---\n{}",
        json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": {"name": "c"}, "spec": spec})
    )
}

pub async fn apply(t: &Tenant, manifests: &str) {
    lab::run(&["kubectl", "apply", "-n", &t.name, "-f", "-"], manifests).await;
}

/// Without what only the cloud or the controller can choose, and with lists in order.
fn comparable(value: &Value) -> Value {
    match value {
        Value::String(text) if text.contains("capo-rs:") || text.contains("(owner mark)") => "mark".into(),
        Value::String(text)
            if text.contains("known after")
                || text.starts_with("127.7")
                || (text.starts_with("10.6.0.") && !text.contains('/'))
                || (text.len() == 36 && text.matches('-').count() == 4) =>
        {
            "?".into()
        }
        Value::Array(items) => {
            let mut items: Vec<Value> = items.iter().map(comparable).collect();
            items.sort_by_key(Value::to_string);
            items.into()
        }
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), comparable(field))).collect(),
        other => other.clone(),
    }
}

/// Plans, applies, and compares the plan with the writes that the controller then sends. Returns the plan.
async fn assert_plan_is_kept(t: &Tenant, manifests: &str) -> Value {
    t.proxy.forget_calls();
    let (status, planned) = plan(t, manifests, &[]).await;
    assert_eq!((status, t.proxy.writes()), (2, Vec::new()));
    apply(t, manifests).await;
    t.ready(OSC, "c").await;
    let next =
        until("the next plan to be empty", async || check(plan(t, manifests, &[]).await, |(status, _)| *status == 0))
            .await;
    assert_eq!(next.1["actions"], json!([]));

    let line = |method: &str, path: &str, fields: &Value| {
        let path: Vec<Value> = path.split('/').map(|segment| comparable(&segment.into())).collect();
        format!("{method} {} {}", json!(path), comparable(fields))
    };
    let mut expected: Vec<String> = items(&planned["actions"])
        .iter()
        .map(|it| line(text(&it["method"]), text(&it["path"]), &it["fields"]))
        .collect();
    let sent = |call: &proxy::Call| {
        let body = if call.body.is_null() { json!({}) } else { call.body.clone() };
        let inner = body.as_object().unwrap().values().next().filter(|inner| inner.is_object());
        line(call.method.as_str(), call.path.splitn(3, '/').nth(2).unwrap(), inner.unwrap_or(&body))
    };
    let mut sent: Vec<String> = t.proxy.calls().iter().filter(|call| call.is_write()).map(sent).collect();
    expected.sort();
    sent.sort();
    assert_eq!(sent, expected);
    planned
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_plan_is_exactly_what_the_controller_then_sends() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("plan").await);
    let rule = |port: u16| json!({"workerNodesSecurityGroupRules": [{"name": "a", "direction": "ingress", "protocol": "tcp", "portRangeMin": port, "portRangeMax": port}]});
    let mut spec =
        with(tenant::full(), json!({"managedSubnets": [{"cidr": "10.6.0.0/24"}], "managedSecurityGroups": rule(80)}));
    let network = plan(&t, &manifests(&spec), &["--phase", "network"]).await.1;
    assert_eq!(column(items(&network["actions"]), "kind"), ["Network", "Router", "RouterInterface", "Subnet"]);
    assert_plan_is_kept(&t, &manifests(&spec)).await;

    spec["managedSubnets"][0]["dnsNameservers"] = json!(["127.0.0.53"]);
    spec["apiServer"]["managedLoadBalancer"] = json!({"additionalPorts": [8443], "monitor": {"delay": 20}});
    let spec = with(spec, json!({"managedSecurityGroups": rule(81)}));
    let edit = assert_plan_is_kept(&t, &manifests(&spec)).await;
    let subnet = items(&edit["actions"]).iter().find(|action| action["kind"] == "Subnet").unwrap();
    assert_has(
        subnet,
        json!({"verb": "update", "before": {"dns_nameservers": []}, "fields": {"dns_nameservers": ["127.0.0.53"]}}),
    );

    let (status, _, complaint) = t
        .cli(&["plan", "-f", "-"], &manifests(&with(spec, json!({"managedSubnets": [{"cidr": "10.7.0.0/24"}]}))))
        .await;
    assert!(status == 1 && complaint.contains("spec.managedSubnets[0].cidr: cannot be changed"), "{complaint}");
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn check_adds_up_a_template_against_the_cloud() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("check").await);
    let limits = json!({"quota_set": {"instances": 4}});
    cloud::Cloud::admin().await.put("compute", &format!("/os-quota-sets/{}", t.cloud.project_id), limits).await;
    let template = t.template(&["OPENSTACK_NODE_MACHINE_FLAVOR=none", "OPENSTACK_SSH_KEY_NAME="], &[]).await;
    let (status, printed, _) = t.cli(&["check", "-f", "-", "-o", "json"], &template).await;
    let findings: Vec<Value> = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        (status, column(&findings, "field")),
        (1, vec!["quota instances".into(), "spec.template.spec.flavor".into()])
    );
    assert_has(&findings[0], json!({"object": "OpenStackMachineTemplate/demo-md-0"}));
    assert_has(&findings[1], json!({"problem": "5 are needed, and 4 of 4 are left"}));
    assert_eq!(t.proxy.writes(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_lifecycle_leaves_another_owner_s_network_alone_to_the_end() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("staged").await);
    let spec = |lifecycle: Value| {
        manifests(&json!({
            "managedSubnets": [{"cidr": "10.6.0.0/24", "dnsNameservers": ["127.0.0.53"]}],
            "managedSecurityGroups": {},
            "enableExternalNetwork": false,
            "apiServer": {"enableFloatingIP": false, "fixedIP": "127.0.0.9"},
            "lifecycle": lifecycle,
        }))
    };
    apply(&t, &spec(json!({"phase": "cluster"}))).await;
    t.reason(OSC, "c", "LifecycleViolation", &["ExistsAndValidates does not let us create Network"]).await;
    t.cloud.make_network(&format!("k8s-clusterapi-cluster-{}-c", t.name), "10.6.0.0/24").await;
    let theirs = t.cloud.listing().await;
    t.reason(OSC, "c", "LifecycleViolation", &["update Subnet", "127.0.0.53"]).await;
    assert_eq!(t.proxy.writes(), [""; 0]);

    let security = spec(json!({"phase": "security"}));
    let planned = plan(&t, &security, &[]).await.1;
    assert!(column(items(&planned["actions"]), "kind").iter().all(|kind| kind.starts_with("SecurityGroup")));
    assert!(planned["warnings"].to_string().contains("update Subnet"), "{planned}");
    apply(&t, &security).await;
    t.reason(OSC, "c", "NotManaged", &["Security is done"]).await;
    assert_eq!(t.cloud.list("security_groups").await.len(), 2);

    // The rules may not be touched now, and the subnet is not even looked at.
    let refusal = json!({"NeutronError": {"message": "disallowed by policy"}});
    t.proxy.set_rule(move |call| call.is("POST", "/security-group-rules").then(|| Fault::Refuse(403, refusal.clone())));
    let lenient =
        spec(json!({"network": "ExistsAndValidates", "subnet": "Ignore", "securityGroup": "WarnIfInsufficientAccess"}));
    apply(
        &t,
        &lenient
            .replace(r#""managedSecurityGroups":{}"#, r#""managedSecurityGroups":{"allowAllInClusterTraffic":true}"#),
    )
    .await;
    t.ready(OSC, "c").await;
    t.event("InsufficientAccess", "disallowed by policy").await;
    t.proxy.heal();

    // Having looked at it is no claim to it.
    apply(&t, &spec(json!({}))).await;
    t.reason(OSC, "c", "NotOwned", &["Network"]).await;
    t.finish(&theirs).await;
    assert_has(&t.cloud.only("subnets").await, json!({"description": "", "dns_nameservers": []}));
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn new_takes_the_cloud_s_dns_servers_and_says_when_it_finds_none() {
    let t = Tenant::new("dns").await;
    let new = async |flags: &[&str]| {
        let (status, printed, complaint) = t.cli(&[&["new", "demo"], flags].concat(), "").await;
        assert_eq!(status, 0, "{complaint}");
        let spec = serde_saphyr::from_multiple::<Value>(&printed).unwrap()[1]["spec"].take();
        (
            spec["infrastructure"]["managedSubnets"][0]["dnsNameservers"].clone(),
            spec["network"]["pods"].clone(),
            complaint,
        )
    };
    assert_eq!(new(&[]).await, (json!(["127.0.0.53"]), Value::Null, String::new()));
    // The default pod range would hide this one.
    let chosen = new(&["--dns-servers", "192.168.1.1"]).await;
    assert_eq!(chosen, (json!(["192.168.1.1"]), json!(["100.96.0.0/11"]), String::new()));
    t.proxy.set_rule(|call| call.is("GET", "/subnets").then(|| Fault::Refuse(200, json!({"subnets": []}))));
    let (servers, _, complaint) = new(&[]).await;
    assert!(servers.is_null() && complaint.contains("give --dns-servers"), "{complaint}");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn new_writes_a_secret_only_to_a_file_that_others_cannot_read() {
    let t = Tenant::new("private").await;
    let script = r#"cd "$(mktemp -d)" && trap 'rm -r "$PWD"' EXIT && umask 022 && touch secret
        "$0" new demo >both && "$0" new demo --secret-file secret >blueprint
        stat -c '%n %a' * && grep -l "$OS_PASSWORD" *"#;
    let (variables, binary) = (t.variables(), lab::env("CAPO_RS_BINARY"));
    let variables: Vec<&str> = variables.iter().map(String::as_str).collect();
    let printed = lab::run(&[&["env"], &variables[..], &["sh", "-c", script, &binary]].concat(), "").await;
    assert_eq!(printed, "blueprint 644\nboth 600\nsecret 600\nboth\nsecret\n");
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_plan_and_a_check_understand_zones_and_restricted_egress() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("zoned").await);
    let spec = |zone: &str| {
        let zones = json!({"availabilityZoneSubnets": [{"availabilityZone": "az1"}, {"availabilityZone": zone}]});
        let own = json!({
            "controlPlaneEndpoint": {"host": "api.localhost", "port": 6443},
            "apiServer": {"managedLoadBalancer": zones},
            "managedSecurityGroups": {"allowAllOutboundTraffic": false},
        });
        manifests(&with(with(tenant::full(), json!({"managedSubnets": [{"cidr": "10.6.0.0/24"}]})), own))
    };
    let (status, printed, _) = t.cli(&["check", "-f", "-"], &spec("az9")).await;
    assert!(
        status != 0 && printed.contains("availabilityZoneSubnets[1].availabilityZone   Octavia has no zone"),
        "{printed}"
    );
    let planned = assert_plan_is_kept(&t, &spec("az2")).await;
    assert_eq!(items(&planned["actions"]).iter().filter(|it| it["kind"] == "LoadBalancer").count(), 2);
    assert_eq!(column(&t.cloud.list("loadbalancers").await, "availability_zone"), ["az1", "az2"]);
    t.finish(&[]).await;
}
