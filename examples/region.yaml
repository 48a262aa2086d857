# A cluster with a project and a credential of its own. See docs/guides/tenants.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackRegion
metadata:
  name: europe
spec:
  endpoint: https://keystone.example.com:5000
  secretRef: {namespace: capo-system, name: domain-manager}
  roles: [member, load-balancer_member]
  namespaceSelector: {matchLabels: {region: europe}}
  rotation: {period: 720h}
  flavors:
    gpuDescriptors:
      - {property: "resources:VGPU", expression: '^(\d+)$'}
  images:
    requiredProperties: [k8s]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: regional
spec:
  identityRef: {type: Region, name: europe}
  managedSubnets: [{cidr: 10.6.0.0/24}]
  managedSecurityGroups: {}
  apiServer: {managedLoadBalancer: {}}
