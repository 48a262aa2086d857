apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - openstackclusteridentities.yaml
  - openstackclusters.yaml
  - openstackclustertemplates.yaml
  - openstackmachines.yaml
  - openstackmachinetemplates.yaml
  - openstackservers.yaml
