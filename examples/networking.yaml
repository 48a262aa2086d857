# An IPv4 subnet for each zone beside one IPv6 subnet, and a named virtual IP. See docs/guides/networking.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: zoned
spec:
  identityRef: {name: cloud, cloudName: openstack}
  networkCIDR: 10.8.0.0/16
  managedSubnets:
    - failureDomain: az1
    - failureDomain: az2
    - failureDomain: az3
    - cidr: fd00:8::/64
  managedSecurityGroups: {}
  apiServer:
    virtualIP: {}
    dns: {name: api.zoned.example.com}
