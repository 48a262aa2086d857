# Workers with a fixed address and a floating IP from pools. See docs/guides/address-pools.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackIPPool
metadata:
  name: workers
spec:
  ranges:
    - {start: 10.6.0.200, end: 10.6.0.250, subnet: 10.6.0.0/24, gateway: 10.6.0.1}
  exclusions: [10.6.0.210-10.6.0.215]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackFloatingIPPool
metadata:
  name: egress
spec:
  identityRef: {name: cloud, cloudName: openstack}
  reclaimPolicy: Retain
  maxIPs: 10
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: pooled
spec:
  template:
    spec:
      flavor: {filter: {name: small}}
      image: {filter: {name: ubuntu-k8s}}
      floatingIPPoolRef: {kind: OpenStackFloatingIPPool, name: egress}
      ports:
        - ipPoolRef: {kind: OpenStackIPPool, name: workers}
