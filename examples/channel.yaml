# The channel of blueprint-options.yaml. See docs/guides/upgrades.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: channel
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
data:
  channel.yaml: |
    kubernetesVersions:
      - {range: ">=1.34.0", recommendedVersion: v1.34.3, requiredVersion: v1.34.1}
    images:
      - {kubernetesVersion: v1.34.3, image: {filter: {name: ubuntu-k8s}}}
      - {kubernetesVersion: v1.34.3, architecture: arm64, image: {filter: {name: ubuntu-k8s-arm}}}
      - {kubernetesVersion: v1.33.5, image: {filter: {name: ubuntu-k8s-1.33}}}
