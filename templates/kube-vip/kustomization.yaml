# The endpoint is a floating IP on a virtual IP, which kube-vip keeps on one control-plane machine. It needs no Octavia.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - target: {kind: OpenStackCluster}
    patch: |
      - op: replace
        path: /spec/apiServer
        value: {virtualIP: {}, fixedIP: 10.6.0.10}
      # Neutron must not give the address to another port first.
      - op: add
        path: /spec/managedSubnets/0/allocationPools
        value: [{start: 10.6.0.20, end: 10.6.0.254}]
  - path: control-plane.yaml
