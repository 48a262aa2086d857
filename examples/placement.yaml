# A generated SSH key, and machines that never share a host. See docs/guides/nodes.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: keyed
spec:
  identityRef: {name: cloud, cloudName: openstack}
  managedSubnets: [{cidr: 10.6.0.0/24}]
  managedSSHKey: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: spread
spec:
  template:
    spec:
      flavor: {filter: {name: small}}
      image: {filter: {name: ubuntu-k8s}}
      managedServerGroup: {policy: anti-affinity}
