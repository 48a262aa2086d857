apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - openstackclusters.yaml
  - openstackmachines.yaml
  - openstackmachinetemplates.yaml
