//! The Cinder CSI driver and its StorageClass.

use capo_api::cloud_provider::Csi;
use capo_api::non_empty;
use serde_json::{Value, json};

use super::{NAMESPACE, Provider, SECRET, Size, images, parts};
use crate::text::without_empties;
use crate::workload::{self, Rule};

const DRIVER: &str = "cinder.csi.openstack.org";
const CONTROLLER: &str = "cinder-csi-controller";
const NODE: &str = "cinder-csi-node";
const SOCKET: &str = "--csi-address=/csi/csi.sock";
const READ: &str = "get list watch";
const EVENTS: Rule = ("", "events", "get list watch create update patch");
const CONTROLLER_RULES: [Rule; 12] = [
    EVENTS,
    ("coordination.k8s.io", "leases", "get list watch create update delete"),
    ("", "persistentvolumes", "get list watch create delete patch"),
    ("", "persistentvolumeclaims", "get list watch update"),
    ("", "persistentvolumeclaims/status", "patch"),
    ("", "nodes pods", READ),
    ("storage.k8s.io", "storageclasses csinodes volumeattributesclasses", READ),
    ("storage.k8s.io", "volumeattachments", "get list watch patch"),
    ("storage.k8s.io", "volumeattachments/status", "patch"),
    ("snapshot.storage.k8s.io", "volumesnapshots volumesnapshotclasses", READ),
    ("snapshot.storage.k8s.io", "volumesnapshotcontents", "get list watch create update patch delete"),
    ("snapshot.storage.k8s.io", "volumesnapshotcontents/status", "update patch"),
];

pub fn objects(provider: &Provider<'_>, options: &Csi, size: &Size) -> Vec<Value> {
    let driver =
        json!({"spec": {"attachRequired": true, "podInfoOnMount": true, "volumeLifecycleModes": ["Persistent"]}});
    let class = json!({
        "metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": (options.default_class != Some(false)).to_string()}},
        "provisioner": DRIVER,
        "parameters": {"type": non_empty(&options.volume_type), "availability": provider.cloud.volume_zone},
        "allowVolumeExpansion": true,
        // A volume is made in its first Pod's zone.
        "volumeBindingMode": "WaitForFirstConsumer",
    });
    let mut objects = [workload::account(CONTROLLER, &CONTROLLER_RULES), workload::account(NODE, &[EVENTS])].concat();
    objects.extend([
        workload::object("CSIDriver", None, DRIVER, driver),
        workload::object(
            "StorageClass",
            None,
            non_empty(&options.storage_class).unwrap_or("cinder"),
            without_empties(class),
        ),
        controller(provider, size),
        node(provider, size),
    ]);
    objects
}

fn socket_mount() -> Value {
    json!({"name": "socket", "mountPath": "/csi"})
}

fn plugin(provider: &Provider<'_>, size: &Size, more: &[&str], mounts: &[Value]) -> Value {
    let (config, mounts) = (parts::config_argument(), [&[socket_mount(), parts::config_mount()], mounts].concat());
    let arguments = [&["--endpoint=unix:///csi/csi.sock", &config], more].concat();
    let mut plugin = parts::container(provider, size, "cinder-csi-plugin", &arguments, &mounts);
    plugin["command"] = json!(["/bin/cinder-csi-plugin"]);
    plugin["livenessProbe"] = json!({"httpGet": {"path": "/healthz", "port": 9808}, "initialDelaySeconds": 10, "periodSeconds": 60, "timeoutSeconds": 10, "failureThreshold": 5});
    // Older ones look for Cinder under that name alone.
    if provider.cloud.lacks_volumev3 {
        plugin["image"] = images::image(provider.spec, "cinder-csi-plugin", size.minor_version.max(34)).into();
    }
    parts::with_proxy(provider, plugin)
}

fn controller(provider: &Provider<'_>, size: &Size) -> Value {
    let sidecar = |name: &str, more: &[&str]| {
        parts::container(
            provider,
            size,
            name,
            &[&[SOCKET, "--timeout=3m", "--leader-election"], more].concat(),
            &[socket_mount()],
        )
    };
    let cluster = format!("--cluster={}", provider.unique_name);
    let arguments: Vec<&str> =
        [Some(&*cluster), (size.minor_version >= 32).then_some("--pvc-annotations")].into_iter().flatten().collect();
    // From its version 5, the provisioner has this on.
    let topology = (size.minor_version < 32).then_some("--feature-gates=Topology=true");
    let containers = [
        plugin(provider, size, &arguments, &[]),
        sidecar("csi-attacher", &["--default-fstype=ext4"]),
        sidecar(
            "csi-provisioner",
            &[&["--default-fstype=ext4", "--extra-create-metadata"], topology.as_slice()].concat(),
        ),
        sidecar("csi-snapshotter", &["--extra-create-metadata"]),
        sidecar("csi-resizer", &["--handle-volume-inuse-error=false"]),
        parts::container(provider, size, "livenessprobe", &[SOCKET], &[socket_mount()]),
    ];
    let pod = json!({
        "serviceAccountName": CONTROLLER,
        "priorityClassName": "system-cluster-critical",
        "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "operator": "Exists", "effect": "NoSchedule"}],
        "containers": containers,
        "volumes": [{"name": "socket", "emptyDir": {}}, {"name": "config", "secret": {"secretName": SECRET}}],
    });
    parts::deployment(provider, size, CONTROLLER, pod)
}

fn node(provider: &Provider<'_>, size: &Size) -> Value {
    let folder = format!("/var/lib/kubelet/plugins/{DRIVER}");
    let mounts = [
        json!({"name": "kubelet", "mountPath": "/var/lib/kubelet", "mountPropagation": "Bidirectional"}),
        json!({"name": "devices", "mountPath": "/dev", "mountPropagation": "HostToContainer"}),
    ];
    let mut plugin = plugin(
        provider,
        size,
        (size.minor_version >= 30).then_some("--provide-controller-service=false").as_slice(),
        &mounts,
    );
    plugin["securityContext"] = json!({"privileged": true});
    let (registration, mount) = (
        format!("--kubelet-registration-path={folder}/csi.sock"),
        json!({"name": "registration", "mountPath": "/registration"}),
    );
    let host = |name: &str, path: &str| json!({"name": name, "hostPath": {"path": path, "type": "DirectoryOrCreate"}});
    let pod = json!({
        "serviceAccountName": NODE,
        "priorityClassName": "system-node-critical",
        "hostNetwork": true,
        "tolerations": [{"operator": "Exists"}],
        "containers": [
            plugin,
            parts::container(provider, size, "csi-node-driver-registrar", &[SOCKET, &registration], &[socket_mount(), mount]),
            parts::container(provider, size, "livenessprobe", &[SOCKET], &[socket_mount()]),
        ],
        "volumes": [
            host("socket", &folder),
            host("registration", "/var/lib/kubelet/plugins_registry"),
            host("kubelet", "/var/lib/kubelet"),
            host("devices", "/dev"),
            {"name": "config", "secret": {"secretName": SECRET}},
        ],
    });
    workload::object("DaemonSet", Some(NAMESPACE), NODE, json!({"spec": parts::pods(provider, NODE, pod)}))
}
