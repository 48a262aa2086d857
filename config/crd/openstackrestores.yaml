# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackrestores.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackRestore
    plural: openstackrestores
    shortNames:
    - osrst
    singular: openstackrestore
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterName
      name: Cluster
      type: string
    - jsonPath: .status.backup
      name: Backup
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A request to take a blueprint's cluster back to a backup.
        properties:
          spec:
            description: Which cluster goes back to which backup. Its control-plane machines are replaced.
            properties:
              backup:
                description: The default is the newest. While a restore is under way, another one starts it again.
                type: string
              clusterName:
                description: The name of the blueprint.
                maxLength: 63
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: cannot be changed
                  rule: self == oldSelf
              keepEtcd:
                description: True takes no backup, and starts a new control plane on the cluster's `etcd` or `externalEtcd` as it is.
                type: boolean
                x-kubernetes-validations:
                - message: cannot be changed
                  rule: self == oldSelf
              startBy:
                description: It does not start later than this, so that a manifest that is applied again destroys nothing.
                format: date-time
                type: string
            required:
            - clusterName
            - startBy
            type: object
          status:
            description: How far it has come.
            properties:
              backup:
                description: The backup that was chosen.
                type: string
              conditions:
                description: "`Ready` says that it is done, or why not."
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
              phase:
                description: The step.
                enum:
                - Checking
                - Saving
                - Stopping
                - Starting
                - Cleaning
                - Done
                - Refused
                type: string
            type: object
        required:
        - spec
        title: OpenStackRestore
        type: object
    served: true
    storage: true
    subresources:
      status: {}
