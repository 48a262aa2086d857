use crate::objects::*;

standing_checks!(|| {
    let owner = json!({"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "name": "c", "uid": ""});
    let template = json!({"metadata": {"ownerReferences": [owner]}, "spec": {"template": {"spec": hardware()}}});
    Scenario {
        kinds: &[capo_kinds::machine_template::setup],
        given: |kit| {
            namespace(kit);
            kit.apply(&cluster("c", json!({})));
        },
        objects: vec![object("OpenStackMachineTemplate", "t", template)],
        verify: |kit| assert_eq!(stored(kit, "OpenStackMachineTemplate", "t")["status"]["capacity"]["cpu"], "2"),
    }
});
