# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackremediations.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackRemediation
    plural: openstackremediations
    shortNames:
    - osrem
    singular: openstackremediation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A MachineHealthCheck's request to repair the Machine of the same name.
        properties:
          spec:
            description: "How to repair: the server is started or rebooted, and the Machine is replaced if that does not last."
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
          status:
            description: How the repair stands.
            properties:
              conditions:
                description: "`Ready` says what it waits for. A MachineHealthCheck deletes the object once the machine is healthy."
                items:
                  description: One aspect of an object's state.
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    observedGeneration:
                      description: The generation of the spec that this describes.
                      format: int64
                      type: integer
                    reason:
                      description: The cause, as one word.
                      type: string
                    severity:
                      description: Kept for clients of v1beta1. capo-rs sets none.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: The aspect.
                      type: string
                  required:
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              history:
                description: What has been done to this machine, the oldest first.
                items:
                  description: One thing that was done to a machine.
                  properties:
                    action:
                      description: What was done.
                      enum:
                      - Start
                      - Reboot
                      - Replace
                      type: string
                    cause:
                      description: Why.
                      type: string
                    machine:
                      description: The Machine's name.
                      type: string
                    refusal:
                      description: The cloud's words, if it refused.
                      type: string
                    time:
                      description: When.
                      format: date-time
                      type: string
                  required:
                  - action
                  - cause
                  - machine
                  - time
                  type: object
                type: array
            type: object
        required:
        - spec
        title: OpenStackRemediation
        type: object
    served: true
    storage: true
    subresources:
      status: {}
