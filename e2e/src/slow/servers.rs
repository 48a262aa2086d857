//! Volumes, trunks, port options and scheduling, on machines and on stand-alone servers.

use crate::support::kubernetes::{OSMT, OSS};
use crate::support::*;

#[tokio::test]
#[ignore = "needs the lab"]
async fn volumes_groups_and_hints_reach_nova_and_cinder() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("disks").await);
    let group = t
        .cloud
        .post("compute", "/os-server-groups", json!({"server_group": {"name": "g", "policies": ["soft-affinity"]}}))
        .await;
    let theirs = t.cloud.listing().await;
    t.cluster("c", json!({})).await;
    let volume = json!({"type": "Volume", "volume": {"availabilityZone": {"name": "az2"}}});
    let spec = json!({
        "flavor": {"filter": {"name": "diskless"}},
        "rootVolume": {"sizeGiB": 2, "type": "fast", "availabilityZone": {"from": "Machine"}},
        "additionalBlockDevices": [{"name": "data", "sizeGiB": 3, "storage": volume}],
        "serverGroup": {"filter": {"name": "g"}},
        "schedulerHintAdditionalProperties": [{"name": "weight", "value": {"type": "Number", "number": 7}}],
    });
    t.machine_with("m", json!({}), json!({"failureDomain": "az3"}), spec).await;
    let id = t.ready(OSM, "m").await["status"]["instanceID"].take();
    assert_has(
        &t.cloud.named("volumes", "m-root").await,
        json!({"size": 2, "volume_type": "fast", "availability_zone": "az3", "bootable": "true", "status": "in-use"}),
    );
    assert_has(
        &t.cloud.named("volumes", "m-data").await,
        json!({"size": 3, "availability_zone": "az2", "status": "in-use"}),
    );
    assert_eq!(t.cloud.only("servers").await["image"], "");
    let members = t.cloud.get("compute", &format!("/os-server-groups/{}", text(&group["server_group"]["id"]))).await;
    assert_eq!(members["server_group"]["members"], json!([id]));
    let create = t.proxy.calls().into_iter().find(|call| call.is("POST", "/servers")).unwrap().body;
    assert_eq!(
        (&create["os:scheduler_hints"]["weight"], &create["server"]["block_device_mapping_v2"][1]["tag"]),
        (&json!(7), &json!("data"))
    );

    // Nova refuses this server after it has reserved the volume, and leaves that to us to free and to delete.
    let devices = json!([{"name": "data", "sizeGiB": 1, "storage": {"type": "Volume"}}, {"name": "scratch", "sizeGiB": 1, "storage": {"type": "Local"}}]);
    t.machine("refused", json!({"additionalBlockDevices": devices})).await;
    t.reason(OSM, "refused", "OpenStackError", &["cannot create Server", "Ephemeral disks requested are larger"]).await;
    until("a second attempt", async || check(t.proxy.count("POST", "/servers"), |count| *count > 2)).await;
    t.cloud.named("volumes", "refused-data").await;
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_stand_alone_server_gets_every_port_option() {
    // Binding options are for administrators and services.
    let (_manager, t) = (lab::share_manager().await, Tenant::with_roles("ports", &["admin", "service"]).await);
    let (network, _) = t.cloud.make_network("net", "10.8.0.0/24").await;
    let subport = t.cloud.make("port", json!({"name": "subport", "network_id": network["id"]})).await;
    let flavor = json!({"name": t.name, "vcpus": 1, "ram": 512, "disk": 1, "OS-FLV-EXT-DATA:ephemeral": 2});
    let flavor = t.cloud.post("compute", "/flavors", json!({"flavor": flavor})).await["flavor"]["id"].take();
    let theirs = t.cloud.listing().await;
    let port = |fields| with(json!({"network": {"id": network["id"]}}), fields);
    let first = |pair: &str| {
        port(json!({
            "description": "text",
            "macAddress": "fa:16:3e:00:00:07",
            "allowedAddressPairs": [{"ipAddress": pair}],
            "propagateUplinkStatus": false,
            "valueSpecs": [{"name": "dns", "key": "dns_name", "value": "s"}],
        }))
    };
    let profile = json!({"ovsHWOffload": true, "trustedVF": true});
    let second = port(
        json!({"trunk": false, "disablePortSecurity": true, "adminStateUp": false, "vnicType": "normal", "profile": profile}),
    );
    let spec = json!({
        "identityRef": {"name": "cloud", "cloudName": "test"},
        "flavorID": flavor,
        "image": {"id": t.cloud.tiny_image().await},
        "availabilityZone": "az2",
        "userDataRef": {"name": "bootstrap"},
        "trunk": true,
        "additionalBlockDevices": [{"name": "scratch", "sizeGiB": 2, "storage": {"type": "Local"}}],
        "ports": [first("10.8.0.200"), second],
    });
    t.create(OSS, "s", json!({"spec": spec})).await;
    assert_has(&t.ready(OSS, "s").await["status"], json!({"ready": true, "instanceState": "ACTIVE"}));
    assert_eq!(t.cloud.only("servers").await["OS-EXT-AZ:availability_zone"], "az2");
    let (parent, plain) = (t.cloud.named("ports", "s-0").await, t.cloud.named("ports", "s-1").await);
    assert!(text(&parent["description"]).starts_with("text capo-rs:"));
    assert_has(&parent, json!({"mac_address": "fa:16:3e:00:00:07", "propagate_uplink_status": false, "dns_name": "s"}));
    assert_has(
        &plain,
        json!({"port_security_enabled": false, "security_groups": [], "admin_state_up": false, "trusted": true}),
    );
    assert_eq!(plain["binding:profile"]["capabilities"], json!(["switchdev"]));
    let trunk = t.cloud.only("trunks").await;
    assert_eq!(trunk["port_id"], parent["id"]);

    // A new pair replaces ours, and one that someone else added stays.
    let pairs = json!([{"ip_address": "10.8.0.200"}, {"ip_address": "192.168.1.0/24"}]);
    t.cloud
        .put(
            "network",
            &format!("/v2.0/ports/{}", text(&parent["id"])),
            json!({"port": {"allowed_address_pairs": pairs}}),
        )
        .await;
    t.patch(OSS, "s", json!({"spec": {"ports": [first("10.8.0.201"), second]}})).await;
    t.ready(OSS, "s").await;
    assert_eq!(
        column(items(&t.cloud.named("ports", "s-0").await["allowed_address_pairs"]), "ip_address"),
        ["10.8.0.201", "192.168.1.0/24"]
    );

    // Nova binds a port to the server's host, so `hostID` shows only until then. Here Nova refuses the zone.
    let unbooted = json!({"availabilityZone": "none", "trunk": false, "ports": [port(json!({"hostID": "compute1", "vnicType": "direct"}))]});
    t.create(OSS, "bound", json!({"spec": with(spec, unbooted)})).await;
    t.reason(OSS, "bound", "OpenStackError", &["cannot create Server"]).await;
    assert_has(
        &t.cloud.named("ports", "bound-0").await,
        json!({"binding:host_id": "compute1", "binding:vnic_type": "direct"}),
    );

    let subports =
        json!({"sub_ports": [{"port_id": subport["id"], "segmentation_type": "vlan", "segmentation_id": 7}]});
    t.cloud.put("network", &format!("/v2.0/trunks/{}/add_subports", text(&trunk["id"])), subports).await;
    tokio::join!(t.delete(OSS, "s"), t.delete(OSS, "bound"));
    t.finish(&theirs).await;
}

#[tokio::test]
#[ignore = "needs the lab"]
async fn a_template_reports_capacity_and_passes_on_its_address_pairs() {
    let (_manager, t) = (lab::share_manager().await, Tenant::new("capacity").await);
    t.cluster("c", json!({})).await;
    let image = t.cloud.upload_image(json!({"name": "arm", "architecture": "aarch64", "os_type": "linux"})).await;
    let owner = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": "c", "uid": t.get(CLUSTER, "c").await["metadata"]["uid"]});
    for (flavor, cpu, memory) in [("gpu-pci", "8", "16384Mi"), ("gpu-vgpu", "4", "8192Mi")] {
        let spec =
            json!({"flavor": {"filter": {"name": flavor}}, "image": {"id": image}, "rootVolume": {"sizeGiB": 50}});
        t.create(OSMT, flavor, json!({"metadata": {"ownerReferences": [owner]}, "spec": {"template": {"spec": spec}}}))
            .await;
        let capacity = json!({"cpu": cpu, "memory": memory, "storage": "50Gi", "nvidia.com/gpu": "1"});
        let node = json!({"architecture": "arm64", "operatingSystem": "linux"});
        assert_has(&t.ready(OSMT, flavor).await["status"], json!({"capacity": capacity, "nodeInfo": node}));
    }

    t.machine("m", json!({})).await;
    t.annotate(OSM, "m", "cluster.x-k8s.io/cloned-from-name", "gpu-pci".into()).await;
    t.ready(OSM, "m").await;
    let ports = json!([{"allowedAddressPairs": [{"ipAddress": "10.6.0.250"}]}]);
    t.patch(OSMT, "gpu-pci", json!({"spec": {"template": {"spec": {"ports": ports}}}})).await;
    until("the pair", async || {
        check(t.cloud.only("ports").await, |port| port["allowed_address_pairs"][0]["ip_address"] == "10.6.0.250")
    })
    .await;
    t.finish(&[]).await;
}
