//! The commands that need neither a cloud nor a cluster, on files as people save them.

use std::io::Write;
use std::process::{Command, Stdio};

const EXAMPLE: &str = include_str!("../examples/blueprint.yaml");

/// The exit status, and all that it printed.
fn run(arguments: &[&str], input: &[u8]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_capo-rs"));
    command.args(arguments).env_clear().env("HOME", "/nonexistent");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // It stops reading at its limit.
    _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn render(input: impl AsRef<[u8]>) -> (i32, String) {
    run(&["render", "-f", "-"], input.as_ref())
}

#[test]
fn every_way_to_save_a_manifest_gives_the_same_objects() {
    let clean = render(EXAMPLE);
    assert!(clean.0 == 0 && clean.1.contains("kind: KubeadmControlPlane"), "{}", clean.1);
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{EXAMPLE}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    const JOB: &str = "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-, labels: {a: b, a: c}, mode: 0644}";
    const NEIGHBOUR: &str = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;
    let json = serde_saphyr::from_str::<serde_json::Value>(EXAMPLE).unwrap();
    for variant in [
        EXAMPLE.replace('\n', "\r\n").into_bytes(),
        EXAMPLE.replace('\n', "  \n").into_bytes(),
        format!("\u{feff}{EXAMPLE}").into_bytes(),
        format!("---\n---\n# nothing\n---\n{EXAMPLE}...\n---\n").into_bytes(),
        EXAMPLE.replace("  version:", "  proxy:\n  version:").into_bytes(),
        format!("{EXAMPLE}---\n{JOB}").into_bytes(),
        format!("{EXAMPLE}{}", "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n".repeat(1100))
            .into_bytes(),
        format!("{NEIGHBOUR}\n{json}{NEIGHBOUR}").into_bytes(),
        format!("apiVersion: v1\nkind: OpenStackBlueprintList\nitems: [{json}]").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(render(variant), clean);
    }
}

#[test]
fn what_cannot_be_read_names_its_cause_and_shows_no_secret() {
    let bomb: String =
        (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9))).collect();
    for (input, cause) in [
        (Vec::new(), "holds no object"),
        (vec![0xE9, b'\n'], "not UTF-8 or UTF-16"),
        (b"kind: Secret\nstringData: {password: hunter2\n".to_vec(), "not usable YAML"),
        (b"just text".to_vec(), "document 1 has no text at apiVersion"),
        (format!("{EXAMPLE}  version: v1.33.0\n").into_bytes(), "repeats a key, and so gives spec.version two values"),
        (format!("{EXAMPLE}  \"\\e[2J\": 1\n").into_bytes(), "spec. [2J: is not a known field"),
        (vec![b' '; 5 << 20], "over the limit of 4 MiB"),
        ("[".repeat(100_000).into_bytes(), "not usable YAML"),
        (format!("a0: &a0 x\n{bomb}").into_bytes(), "not usable YAML"),
        (EXAMPLE.replace("replicas: 3", "replica: 3").into_bytes(), "spec.controlPlane.replica: is not a known field"),
        (format!("{EXAMPLE}  channel: {{configMap: c}}\n").into_bytes(), "give ConfigMap c"),
        (format!("{EXAMPLE}  proxy: {{http: 'http://p'}}\n").into_bytes(), "to render offline"),
    ] {
        let (status, printed) = render(input);
        assert!(status == 1 && printed.contains(cause) && !printed.contains("hunter2"), "{printed} lacks {cause}");
    }
}

#[test]
fn check_lists_every_finding_of_every_document_with_its_field() {
    let old = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1\nkind: OpenStackCluster\nmetadata: {name: old}\n\
               spec: {identityRef: {name: s, cloudName: c}, managedSubnets: [{cidr: wide}], apiServerFixedIP: 10.0.0.1}";
    let typed = "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1\nkind: OpenStackMachine\nmetadata: {name: m}\nspec: {flavor: 1, trunc: true}";
    let input = [&EXAMPLE.replace("replicas: 3", "replicas: 2"), old, typed].join("\n---\n");
    let (status, printed) = run(&["check", "--offline", "-f", "-", "-o", "json"], input.as_bytes());
    let findings: Vec<serde_json::Value> = serde_json::from_str(&printed).unwrap();
    let lines: Vec<String> = findings
        .iter()
        .map(|it| ["severity", "object", "field"].map(|key| it[key].as_str().unwrap()).join(" "))
        .collect();
    let expected = [
        "error OpenStackBlueprint/demo spec.controlPlane.replicas",
        "warning OpenStackBlueprint/demo spec.infrastructure.managedSubnets[0].dnsNameservers",
        "warning OpenStackCluster/old spec.apiServer.fixedIP",
        "error OpenStackCluster/old spec.managedSubnets[0].cidr",
        "warning OpenStackCluster/old spec.managedSubnets[0].dnsNameservers",
        "error OpenStackMachine/m spec.image",
        "error OpenStackMachine/m spec.flavor",
        "error OpenStackMachine/m spec.trunc",
    ];
    assert_eq!((status, lines), (1, expected.map(String::from).to_vec()));
    let subnets = "  infrastructure:\n    managedSubnets: [{cidr: 10.6.0.0/24, dnsNameservers: [192.0.2.53]}]\n";
    let rendered = render(EXAMPLE.replace("  infrastructure:\n", subnets)).1;
    assert_eq!(run(&["check", "--offline", "-f", "-"], rendered.as_bytes()), (0, "No findings.\n".into()));
    assert_eq!(run(&["check", "--offline", "-f", "-"], EXAMPLE.as_bytes()).0, 0, "a warning fails nothing");
}

#[test]
fn a_wrong_flag_never_looks_like_a_plan_with_changes() {
    assert_eq!(run(&["plan", "--nonsense"], b"").0, 1);
}

#[test]
fn a_shell_asks_the_program_for_completions() {
    assert!(run(&["completion", "bash"], b"").1.contains("CAPO_RS_COMPLETE="));
    let mut command = Command::new(env!("CARGO_BIN_EXE_capo-rs"));
    let output = command.args(["--", "capo-rs", "new", "--os"]).env("CAPO_RS_COMPLETE", "fish").output().unwrap();
    assert!(output.stdout.starts_with(b"--os-cloud\t"));
}

#[test]
fn check_finds_what_a_patch_drops_and_what_is_misspelt() {
    let arguments = "{joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: v, value: '2'}]}}}";
    let patches = format!(
        "  patches:\n  - {{kind: KubeadmConfigTemplate, merge: {{spec: {{template: {{spec: {arguments}}}}}}}}}\n  - {{kind: OpenStackCluster, merge: {{spec: {{tag: [a]}}}}}}\n"
    );
    let config = "  infrastructure:\n    cloudProvider: {config: {LoadBalancer: {create-monitors: true}}}\n";
    for (input, finding) in [
        (format!("{EXAMPLE}{patches}"), "drops cloud-provider, provider-id"),
        (format!("{EXAMPLE}{patches}"), "spec.tag: is not a known field"),
        (EXAMPLE.replace("  infrastructure:\n", config), "did you mean create-monitor?"),
    ] {
        let (status, printed) = run(&["check", "--offline", "-f", "-"], input.as_bytes());
        assert!(status == 1 && printed.contains(finding), "{printed} lacks {finding}");
    }
    assert_eq!(render(format!("{EXAMPLE}{patches}")).0, 0, "one that is stored is still rendered");
}

#[test]
fn a_blueprint_with_no_way_to_an_endpoint_is_refused() {
    let none = "  infrastructure:\n    apiServer: {enableFloatingIP: false, managedLoadBalancer: {enabled: false}}\n";
    let (status, printed) = render(EXAMPLE.replace("  infrastructure:\n", none));
    assert!(status == 1 && printed.contains("spec.infrastructure.apiServer: with no load balancer"), "{printed}");
}

#[test]
fn check_runs_the_rules_of_the_crds() {
    let server =
        "{apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1, kind: OpenStackServer, metadata: {name: a}, spec:
        {identityRef: {name: a, cloudName: a}, image: {filter: {name: a}}, flavor: a, portID: a, trunk: true}}";
    let (status, printed) = run(&["check", "--offline", "-f", "-"], server.as_bytes());
    assert!(status == 1 && printed.contains("portID excludes ports"), "{printed}");
}
