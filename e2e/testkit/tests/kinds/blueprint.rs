use crate::objects::*;

standing_checks!(|| {
    let infrastructure = json!({
        "identityRef": identity(),
        "enableExternalNetwork": false,
        "apiServer": {"enableFloatingIP": false, "virtualIP": {}},
        "cloudProvider": {"kubernetesVersion": "v1.34.3"},
    });
    let spec = json!({
        "version": "v1.34.3",
        "infrastructure": infrastructure,
        "addons": {"cni": {"type": "Flannel"}},
        "controlPlane": {"replicas": 1, "machine": hardware()},
        "workers": [{"name": "general", "replicas": 1, "machine": hardware()}],
    });
    Scenario {
        kinds: &[capo_kinds::blueprint::setup, capo_kinds::cluster::setup],
        given: namespace,
        objects: vec![object("OpenStackBlueprint", "c", json!({"spec": spec}))],
        verify: |kit| {
            assert!(is_ready(kit, "OpenStackBlueprint", "c"));
            assert_eq!(stored(kit, "KubeadmControlPlane", "c-control-plane")["spec"]["version"], "v1.34.3");
            assert_eq!(
                kit.world(|world| ["DaemonSet", "Deployment"].map(|kind| world.workload.all(kind).len())),
                [1, 1]
            );
        },
    }
});
