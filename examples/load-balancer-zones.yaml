# A load balancer in each zone, behind one name. See docs/guides/load-balancers.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: three-zones
spec:
  identityRef: {name: cloud, cloudName: openstack}
  managedSubnets:
    - cidr: 10.6.0.0/20
  managedSecurityGroups: {}
  apiServer:
    dns: {name: api.three-zones.example.com, ttl: 10}
    managedLoadBalancer:
      availabilityZoneSubnets:
        - availabilityZone: az1
        - availabilityZone: az2
        - availabilityZone: az3
