# The provider's writes, refused ones included, one line each.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    userGroups: ["system:serviceaccounts:capo-system"]
    verbs: [create, update, patch, delete, deletecollection]
