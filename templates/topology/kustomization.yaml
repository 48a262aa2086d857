# The default template's Secret and Cluster. The ClusterClass `openstack` supplies the rest.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - path: cluster.yaml
  - target: {kind: OpenStack.*|Kubeadm.*|MachineDeployment}
    patch: |
      {$patch: delete, kind: any, metadata: {name: any}}
