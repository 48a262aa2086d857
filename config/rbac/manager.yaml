apiVersion: v1
kind: ServiceAccount
metadata:
  name: capo-manager
  namespace: capo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: capo-manager-role
rules:
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources:
      - openstackblueprints
      - openstackclusters
      - openstackfloatingippools
      - openstackippools
      - openstackmachines
      - openstackmachinetemplates
      - openstackregions
      - openstackremediations
      - openstackrestores
    verbs: [get, list, watch, patch]
  # Deleted are only a managed etcd's, and those that CAPO made for machines and bastions.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [openstackservers]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources:
      - openstackblueprints/status
      - openstackclusters/status
      - openstackfloatingippools/status
      - openstackippools/status
      - openstackmachines/status
      - openstackmachinetemplates/status
      - openstackregions/status
      - openstackremediations/status
      - openstackrestores/status
      - openstackservers/status
    verbs: [patch]
  # For owner references that block their owner's deletion.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources:
      - openstackblueprints/finalizers
      - openstackclusters/finalizers
      - openstackfloatingippools/finalizers
      - openstackippools/finalizers
      - openstackmachines/finalizers
      - openstackservers/finalizers
    verbs: [update]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims/finalizers]
    verbs: [update]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims, ipaddresses]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [ipam.cluster.x-k8s.io]
    resources: [ipaddressclaims/status]
    verbs: [patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [openstackclusteridentities]
    verbs: [list, watch]
  # For the namespaceSelector of an identity or a region, and the label of deletion protection.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch, patch]
  - apiGroups: [openstack.k-orc.cloud]
    resources: [images]
    verbs: [get]
  # For migrating stored objects.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [openstackclustertemplates]
    verbs: [list, patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: &converted
      - openstackclusters.infrastructure.cluster.x-k8s.io
      - openstackclustertemplates.infrastructure.cluster.x-k8s.io
      - openstackmachines.infrastructure.cluster.x-k8s.io
      - openstackmachinetemplates.infrastructure.cluster.x-k8s.io
    verbs: [get]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions/status]
    resourceNames: *converted
    verbs: [patch]
  # For checking who asks for metrics.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters]
    verbs: [get, list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines, machinedeployments]
    verbs: [list, watch]
  # For replacing one that a restart did not repair, and for the labels of a fallback.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines]
    verbs: [delete, patch]
  # Credentials, their finalizer, generated keys and bootstrap data. The list and the watch ask for metadata only.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, patch, delete]
  # For the cloud provider's configuration and its hosted mode, and for a blueprint's channel and manifests.
  - apiGroups: [""]
    resources: [configmaps, serviceaccounts]
    verbs: &generate [get, create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: *generate
  # For a blueprint's objects.
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [openstackclusters, openstackmachinetemplates, openstackremediationtemplates]
    verbs: *generate
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machinedeployments, machinehealthchecks]
    verbs: *generate
  - apiGroups: [controlplane.cluster.x-k8s.io]
    resources: [kubeadmcontrolplanes]
    verbs: *generate
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [kubeadmconfigtemplates]
    verbs: *generate
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [clusterresourcesets]
    verbs: *generate
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [helmchartproxies]
    verbs: [get, list, create, patch, delete]
  # For telling which encryption keys a machine has, and for backups.
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [kubeadmconfigs]
    verbs: [get, list]
  # For a restore, which pauses a control plane and makes it start anew.
  - apiGroups: [cluster.x-k8s.io, controlplane.cluster.x-k8s.io]
    resources: [machinehealthchecks, kubeadmcontrolplanes]
    verbs: [list]
  - apiGroups: [cluster.x-k8s.io, controlplane.cluster.x-k8s.io]
    resources: [clusters/status, kubeadmcontrolplanes/status]
    verbs: [patch]
  # For the autoscaler's Role. Kubernetes lets nobody grant more than they have.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: *generate
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinesets, machinepools]
    verbs: [list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [machines, machinedeployments/scale]
    verbs: [get, patch, update]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: capo-manager-rolebinding
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: capo-manager-role
subjects:
  - kind: ServiceAccount
    name: capo-manager
    namespace: capo-system
