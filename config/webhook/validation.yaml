apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: capo-validating-webhook-configuration
  annotations:
    cert-manager.io/inject-ca-from: capo-system/capo-serving-cert
webhooks:
  - name: validation.openstackcluster.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    # Most updates are to metadata. Those need no call, and so work while the manager is down.
    matchConditions: &spec-changes
      - name: spec-changes
        expression: oldObject == null || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta2-openstackcluster
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [openstackclusters]
        operations: [CREATE, UPDATE]
  - name: validation.openstackclustertemplate.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    matchConditions: *spec-changes
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta2-openstackclustertemplate
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [openstackclustertemplates]
        operations: [CREATE, UPDATE]
  - name: validation.openstackmachine.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    matchConditions: *spec-changes
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta2-openstackmachine
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [openstackmachines]
        operations: [CREATE, UPDATE]
  - name: validation.openstackmachinetemplate.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    matchConditions: *spec-changes
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /validate-infrastructure-cluster-x-k8s-io-v1beta2-openstackmachinetemplate
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1beta2]
        resources: [openstackmachinetemplates]
        operations: [CREATE, UPDATE]
  - name: validation.openstackserver.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    matchConditions: *spec-changes
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /validate-infrastructure-cluster-x-k8s-io-v1alpha1-openstackserver
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1alpha1]
        resources: [openstackservers]
        operations: [CREATE, UPDATE]
  - name: validation.openstackregion.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    matchConditions: *spec-changes
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /validate-infrastructure-cluster-x-k8s-io-v1alpha1-openstackregion
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1alpha1]
        resources: [openstackregions]
        operations: [CREATE, UPDATE]
  - name: validation.openstackippool.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    matchConditions: *spec-changes
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /validate-infrastructure-cluster-x-k8s-io-v1alpha1-openstackippool
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1alpha1]
        resources: [openstackippools]
        operations: [CREATE, UPDATE]
  - name: validation.openstackblueprint.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchPolicy: Equivalent
    matchConditions: *spec-changes
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /validate-infrastructure-cluster-x-k8s-io-v1alpha1-openstackblueprint
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1alpha1]
        resources: [openstackblueprints]
        operations: [CREATE, UPDATE]
  # These two are asked only about what a blueprint protects, so other deletions work while the manager is down.
  - name: protection.openstackblueprint.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    matchConditions:
      - name: protected
        expression: has(oldObject.spec) && has(oldObject.spec.deletionProtection) && oldObject.spec.deletionProtection
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /protect
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1alpha1]
        resources: [openstackblueprints]
        operations: [DELETE]
  - name: protection.parts.infrastructure.cluster.x-k8s.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    objectSelector:
      matchExpressions:
        - {key: capo-rs.cluster.x-k8s.io/deletion-protection, operator: Exists}
    clientConfig:
      service:
        name: capo-webhook-service
        namespace: capo-system
        path: /protect
    rules:
      - apiGroups: ["", cluster.x-k8s.io, controlplane.cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]
        apiVersions: ["*"]
        resources: [namespaces, clusters, kubeadmcontrolplanes, openstackclusters]
        operations: [DELETE]
