apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - openstackblueprints.yaml
  - openstackclusteridentities.yaml
  - openstackclusters.yaml
  - openstackclustertemplates.yaml
  - openstackfloatingippools.yaml
  - openstackippools.yaml
  - openstackmachines.yaml
  - openstackmachinetemplates.yaml
  - openstackregions.yaml
  - openstackremediations.yaml
  - openstackremediationtemplates.yaml
  - openstackrestores.yaml
  - openstackservers.yaml
