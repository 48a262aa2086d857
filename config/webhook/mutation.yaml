apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: capo-mutating-webhook-configuration
  annotations:
    cert-manager.io/inject-ca-from: capo-system/capo-serving-cert
webhooks:
  - name: replace.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    # Only an update such as `kubectl replace`, which would make the object forget its resources.
    matchConditions:
      - name: had-an-owner-id
        expression: >-
          has(oldObject.metadata.annotations) && 'capo-rs.cluster.x-k8s.io/owner-id' in oldObject.metadata.annotations
      - name: drops-it
        expression: >-
          !has(object.metadata.annotations) || !('capo-rs.cluster.x-k8s.io/owner-id' in object.metadata.annotations)
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /mutate
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [openstackclusters, openstackmachines]
        operations: [UPDATE]
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1alpha1]
        resources:
          - openstackblueprints
          - openstackfloatingippools
          - openstackippools
          - openstackregions
          - openstackservers
        operations: [UPDATE]
