# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
  name: openstackippools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackIPPool
    plural: openstackippools
    shortNames:
    - osipp
    singular: openstackippool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.used
      name: Used
      type: string
    - jsonPath: .status.free
      name: Free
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
        description: Hands out fixed addresses from a set of ranges to IPAddressClaims.
        properties:
          spec:
            description: The addresses to hand out. An edit never takes an address away from its claim.
            properties:
              exclusions:
                description: "Never handed out: each an address, a CIDR or `FIRST-LAST`."
                items:
                  type: string
                maxItems: 256
                type: array
              ranges:
                description: Ranges of one address family that do not overlap. The lowest free address goes first.
                items:
                  description: A run of addresses in one subnet.
                  properties:
                    end:
                      description: The last address.
                      type: string
                    gateway:
                      description: The subnet's gateway. It is never handed out.
                      type: string
                    start:
                      description: The first address.
                      type: string
                    subnet:
                      description: The CIDR of their subnet. Its network and broadcast addresses are never handed out.
                      type: string
                  required:
                  - end
                  - start
                  - subnet
                  type: object
                maxItems: 64
                minItems: 1
                type: array
            required:
            - ranges
            type: object
          status:
            description: How full the pool is.
            properties:
              conditions:
                description: "`Ready` says whether every claim can be served."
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
              free:
                description: The addresses that are left, up to 2^53 - 1.
                format: int64
                type: integer
              used:
                description: The addresses that claims hold.
                format: int64
                type: integer
            type: object
        required:
        - spec
        title: OpenStackIPPool
        type: object
    served: true
    storage: true
    subresources:
      status: {}
