# The endpoint is a floating IP on one machine, so there is one control-plane machine.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - target: {kind: OpenStackCluster}
    patch: |
      - {op: remove, path: /spec/apiServer}
  - target: {kind: KubeadmControlPlane}
    patch: |
      - {op: replace, path: /spec/replicas, value: 1}
