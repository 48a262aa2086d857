apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: capo-leader-election-role
  namespace: capo-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: capo-leader-election-rolebinding
  namespace: capo-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: capo-leader-election-role
subjects:
  - kind: ServiceAccount
    name: capo-manager
    namespace: capo-system
