# Machines that reach only what the cluster needs, and one range. See docs/guides/egress.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackBlueprint
metadata:
  name: restricted
spec:
  version: v1.34.3
  infrastructure:
    identityRef: {name: cloud, cloudName: openstack}
    managedSubnets:
      - {cidr: 10.6.0.0/20, dnsNameservers: [192.0.2.53]}
    managedSecurityGroups:
      allowAllOutboundTraffic: false
      clusterNodesSecurityGroupRules:
        - {name: services, direction: egress, protocol: tcp, portRangeMin: 443, portRangeMax: 443, remoteIPPrefix: 198.51.100.0/24}
  registryMirrors:
    - {registry: _default, endpoint: "https://192.0.2.10"}
  ntpServers: [192.0.2.123]
  addons:
    cni: {type: Flannel}
  controlPlane:
    replicas: 3
    machine:
      flavor: {filter: {name: small}}
      image: {filter: {name: ubuntu-k8s}}
  workers:
    - name: general
      replicas: 2
      machine:
        flavor: {filter: {name: large}}
        image: {filter: {name: ubuntu-k8s}}
