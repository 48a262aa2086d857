apiVersion: v1
kind: Secret
metadata:
  name: ${CLUSTER_NAME}-cloud-config
  labels:
    clusterctl.cluster.x-k8s.io/move: "true"
data:
  clouds.yaml: ${OPENSTACK_CLOUD_YAML_B64}
  cacert: ${OPENSTACK_CLOUD_CACERT_B64:=""}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: OpenStackCluster
    name: ${CLUSTER_NAME}
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: ${CLUSTER_NAME}-control-plane
  clusterNetwork:
    serviceDomain: cluster.local
    pods:
      cidrBlocks: [192.168.0.0/16]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  identityRef:
    name: ${CLUSTER_NAME}-cloud-config
    cloudName: ${OPENSTACK_CLOUD}
  externalNetwork:
    id: ${OPENSTACK_EXTERNAL_NETWORK_ID}
  managedSubnets:
    - cidr: 10.6.0.0/24
      dnsNameservers:
        - ${OPENSTACK_DNS_NAMESERVERS}
  apiServer:
    managedLoadBalancer:
      enabled: true
  managedSecurityGroups:
    # Calico's defaults. Another CNI needs its own rules here.
    clusterNodesSecurityGroupRules:
      - name: calico-bgp
        direction: ingress
        protocol: tcp
        portRangeMin: 179
        portRangeMax: 179
        remoteManagedGroups: [controlplane, worker]
      - name: calico-ip-in-ip
        direction: ingress
        protocol: "4"
        remoteManagedGroups: [controlplane, worker]
