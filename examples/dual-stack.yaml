# Machines, Pods and Services with both address families. See docs/guides/ipv6.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackBlueprint
metadata:
  name: dual-stack
spec:
  version: v1.34.3
  infrastructure:
    identityRef: {name: cloud, cloudName: openstack}
    managedSubnets:
      - {cidr: 10.6.0.0/20, dnsNameservers: [192.0.2.53]}
      - {cidr: "fd12:3456:7800::/64"}
  network:
    pods: [192.168.0.0/16, "fd12:3456:7801::/48"]
    services: [10.96.0.0/12, "fd12:3456:7802::/108"]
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
