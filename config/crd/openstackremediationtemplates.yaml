# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
  name: openstackremediationtemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackRemediationTemplate
    plural: openstackremediationtemplates
    shortNames:
    - osremt
    singular: openstackremediationtemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The pattern for a MachineHealthCheck's OpenStackRemediations.
        properties:
          spec:
            description: What requests are cloned from.
            properties:
              template:
                description: The request to clone.
                properties:
                  spec:
                    description: Each request's spec. `{}` is enough.
                    properties:
                      hardReboot:
                        description: True cuts the power, and does not wait for the guest to shut down.
                        type: boolean
                      maxConcurrent:
                        description: How many machines of the cluster may be under repair at a time. The default is 1.
                        format: int32
                        maximum: 20.0
                        minimum: 1.0
                        type: integer
                      recurrenceSeconds:
                        description: A machine that fails again this soon after a restart is replaced at once. The default is 3600.
                        format: int32
                        minimum: 0.0
                        type: integer
                      timeoutSeconds:
                        description: How long a restarted machine has to become healthy. The default is 300.
                        format: int32
                        minimum: 1.0
                        type: integer
                    type: object
                required:
                - spec
                type: object
            required:
            - template
            type: object
        required:
        - spec
        title: OpenStackRemediationTemplate
        type: object
    served: true
    storage: true
