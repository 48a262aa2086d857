# The class's templates are the default template's objects, less their clusterctl variables.
# The class's patches replace each `unset`.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
  - class.yaml
patches:
  - target: {kind: Secret|Cluster|MachineDeployment}
    patch: |
      {$patch: delete, kind: any, metadata: {name: any}}
  - target: {kind: OpenStackCluster}
    patch: |
      - {op: replace, path: /kind, value: OpenStackClusterTemplate}
      - {op: replace, path: /metadata/name, value: openstack}
      - {op: replace, path: /spec/identityRef, value: {name: unset, cloudName: unset}}
      - {op: remove, path: /spec/externalNetwork}
      - {op: remove, path: /spec/managedSubnets/0/dnsNameservers}
  - target: {kind: KubeadmControlPlane}
    patch: |
      - {op: replace, path: /kind, value: KubeadmControlPlaneTemplate}
      - {op: remove, path: /spec/version}
      - {op: remove, path: /spec/replicas}
      - {op: remove, path: /spec/machineTemplate}
  - target: {kind: OpenStackClusterTemplate|KubeadmControlPlaneTemplate}
    patch: |
      - {op: add, path: /template, value: {}}
      - {op: move, from: /spec, path: /template/spec}
      - {op: add, path: /spec, value: {}}
      - {op: move, from: /template, path: /spec/template}
  - target: {kind: OpenStackMachineTemplate}
    patch: |
      - {op: replace, path: /spec/template/spec/image/filter/name, value: unset}
      - {op: replace, path: /spec/template/spec/flavor/filter/name, value: unset}
      - {op: remove, path: /spec/template/spec/sshKeyName}
  - target: {name: .*-control-plane}
    patch: |
      - {op: replace, path: /metadata/name, value: openstack-control-plane}
  - target: {name: .*-md-0}
    patch: |
      - {op: replace, path: /metadata/name, value: openstack-default-worker}
