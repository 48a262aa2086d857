# The default template for Flatcar, which boots with Ignition instead of cloud-init.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - path: ignition.yaml
  - target: {kind: OpenStackMachineTemplate}
    patch: |
      - op: replace
        path: /spec/template/spec/image/filter/name
        value: ${OPENSTACK_FLATCAR_IMAGE_NAME}
# The control plane boots as the workers do.
replacements:
  - source: {kind: KubeadmConfigTemplate, fieldPath: spec.template.spec.format}
    targets:
      - select: {kind: KubeadmControlPlane}
        fieldPaths: [spec.kubeadmConfigSpec.format]
        options: {create: true}
  - source: {kind: KubeadmConfigTemplate, fieldPath: spec.template.spec.ignition}
    targets:
      - select: {kind: KubeadmControlPlane}
        fieldPaths: [spec.kubeadmConfigSpec.ignition]
        options: {create: true}
  - source: {kind: KubeadmConfigTemplate, fieldPath: spec.template.spec.preKubeadmCommands}
    targets:
      - select: {kind: KubeadmControlPlane}
        fieldPaths: [spec.kubeadmConfigSpec.preKubeadmCommands]
        options: {create: true}
  - source: {kind: KubeadmConfigTemplate, fieldPath: spec.template.spec.joinConfiguration.nodeRegistration}
    targets:
      - select: {kind: KubeadmControlPlane}
        fieldPaths:
          - spec.kubeadmConfigSpec.initConfiguration.nodeRegistration
          - spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration
