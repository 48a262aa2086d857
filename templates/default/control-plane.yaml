apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  version: ${KUBERNETES_VERSION}
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: ${CLUSTER_NAME}-control-plane
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs:
          - {name: cloud-provider, value: external}
    initConfiguration:
      # The kubelet sets the provider id, so a Node finds its Machine before any cloud controller manager runs.
      nodeRegistration: &registration
        name: "{{ local_hostname }}"
        kubeletExtraArgs:
          - {name: cloud-provider, value: external}
          - {name: provider-id, value: "openstack:///{{ instance_id }}"}
    joinConfiguration:
      nodeRegistration: *registration
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  template:
    spec:
      image:
        filter:
          name: ${OPENSTACK_IMAGE_NAME}
      flavor:
        filter:
          name: ${OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR}
      sshKeyName: ${OPENSTACK_SSH_KEY_NAME:=""}
      managedServerGroup:
        policy: soft-anti-affinity
