# A whole cluster. See docs/guides/blueprints.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackBlueprint
metadata:
  name: demo
spec:
  version: v1.34.3
  infrastructure:
    identityRef: {name: cloud, cloudName: openstack}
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
