use crate::objects::*;

standing_checks!(|| {
    let ports = json!([{"network": {"filter": {"name": "public"}}}]);
    let spec =
        json!({"identityRef": identity(), "flavor": "tiny", "image": {"filter": {"name": "tiny"}}, "ports": ports});
    Scenario {
        kinds: &[capo_kinds::openstack_server::setup],
        given: namespace,
        objects: vec![object("OpenStackServer", "s", json!({"spec": spec}))],
        verify: |kit| {
            assert_eq!(stored(kit, "OpenStackServer", "s")["status"]["instanceID"], only(kit, "servers")["id"])
        },
    }
});
