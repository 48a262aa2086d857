//! The commands that need real machines.

use super::cluster::*;
use crate::support::kubernetes::BLUEPRINT;
use crate::support::*;

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn the_tutorial_works_as_it_is_printed() {
    let (t, page) =
        (Tenant::new("tutorial").await, std::fs::read_to_string(lab::root().join("docs/tutorial.md")).unwrap());
    let folder = lab::state(&format!("tmp/{}", t.name));
    std::fs::create_dir(&folder).unwrap();
    let clouds = t.credentials(json!({"auth_url": cloud::auth_url()}));
    std::fs::write(folder.join("clouds.yaml"), text(&clouds["stringData"]["clouds.yaml"])).unwrap();
    std::os::unix::fs::symlink(lab::env("CAPO_RS_BINARY"), folder.join("capo-rs")).unwrap();
    let setup = format!(
        "cd {0}; kubectl config view --flatten >management; unset OS_CLOUD OS_CLIENT_CONFIG_FILE
        export KUBECONFIG={0}/management PATH={0}:$PATH CAPO_RS_REGISTRY_MIRROR=http://{REGISTRY}
        kubectl config set-context --current --namespace {1}\n",
        folder.display(),
        t.name
    );
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let printed = lab::run(&["bash", "-euc", &(setup + &String::from_iter(blocks))], "").await;
    for shown in page.split("```text\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        assert!(printed.contains(shown), "{shown} is not in {printed}");
    }
    assert!(printed.contains(" 3/3 ") && printed.contains("Nothing is broken."), "{printed}");
    t.finish(&[]).await;
}

#[tokio::test]
#[ignore = "needs the booted lab"]
async fn ssh_and_the_console_work_and_diagnose_sees_into_the_machines() {
    let demo = Demo::apply("inside", &[&SMALLEST[..], &["--bastion"]].concat(), |_| ()).await;
    let t = &demo.t;
    t.diagnosed_healthy().await;
    let machines = demo.machines().await;
    for (given, expected) in [(&[][..], &*machines[0]), (&["general"], &machines[1]), (&["bastion"], "demo-bastion")] {
        let arguments =
            [&["ssh", "demo", "-n", &t.name, "--user", "debian"], given, &["--", "hostname; exit 7"]].concat();
        let path = format!("PATH={}/e2e/ssh:{}", lab::root().display(), lab::env("PATH"));
        let (status, printed, complaint) =
            lab::try_run(&[&["env", &path, &lab::env("CAPO_RS_BINARY")], &arguments[..]].concat(), "").await;
        assert_eq!((status, printed.trim()), (7, expected), "{complaint}");
    }
    let log = t.run(&["console", "general"]).await;
    assert!(
        log.contains("This node has joined the cluster") && !log.contains(|it: char| it.is_control() && it != '\n'),
        "{log}"
    );
    assert_eq!(t.run(&["console", "general", "--lines", "3"]).await.lines().count(), 3);

    let spec = t.get(BLUEPRINT, "demo").await["spec"].take();
    let with_group = async |name: &str, fields: Value| {
        let group = with(with(spec["workers"][0].clone(), json!({"name": name, "drainTimeoutSeconds": 1})), fields);
        t.patch(BLUEPRINT, "demo", json!({"spec": {"workers": [spec["workers"][0], group]}})).await
    };
    with_group(
        "typo",
        json!({"preKubeadmCommands": ["systemctl stop containerd && tune-containerd && systemctl start containerd"]}),
    )
    .await;
    t.diagnosed("console", "pre-kubeadm-0.sh: 1: tune-containerd: not found").await;
    let says_so = |all: &Vec<Value>| {
        all.iter()
            .any(|it| condition(it, "NodeJoined")["message"].as_str().is_some_and(|it| it.contains("tune-containerd")))
    };
    until("the machine to say so", async || check(t.list(OSM).await, says_so)).await;

    let mut subnets = spec["infrastructure"]["managedSubnets"].clone();
    subnets[0]["dnsNameservers"] = json!([]);
    t.patch(
        BLUEPRINT,
        "demo",
        json!({"spec": {"infrastructure": {"managedSubnets": subnets}, "workers": spec["workers"]}}),
    )
    .await;
    until("the subnet", async || check(t.cloud.only("subnets").await, |it| it["dns_nameservers"] == json!([]))).await;
    t.diagnosed_healthy().await;
    with_group("deaf", json!({})).await;
    t.diagnosed("dns", REGISTRY).await;
    t.patch(BLUEPRINT, "demo", json!({"spec": {"workers": spec["workers"]}})).await;
    t.diagnosed_healthy().await;

    let worker = demo.list(&["nodes", "-l", "!node-role.kubernetes.io/control-plane"]).await.remove(0);
    on_server(server_id(&worker), "systemctl stop kubelet").await;
    t.diagnosed("nodes", "Kubelet stopped posting").await;
    demo.finish().await;
}
