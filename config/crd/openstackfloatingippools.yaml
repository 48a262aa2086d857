# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
  name: openstackfloatingippools.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    kind: OpenStackFloatingIPPool
    plural: openstackfloatingippools
    singular: openstackfloatingippool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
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
        description: Hands out Neutron floating IPs to IPAddressClaims.
        properties:
          spec:
            description: Where the addresses come from, and what becomes of them.
            properties:
              floatingIPNetwork:
                description: The network that new addresses come from. The default is the only external network.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: Properties that the resource must have.
                    minProperties: 1
                    properties:
                      description:
                        description: The exact description.
                        type: string
                      name:
                        description: The exact name.
                        type: string
                      notTags:
                        description: Lacks at least one of these tags.
                        items:
                          minLength: 1
                          pattern: ^[^,]+$
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                      notTagsAny:
                        description: Has none of these tags.
                        items:
                          minLength: 1
                          pattern: ^[^,]+$
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                      projectID:
                        description: The project that owns the resource.
                        type: string
                      tags:
                        description: Has all of these tags.
                        items:
                          minLength: 1
                          pattern: ^[^,]+$
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                      tagsAny:
                        description: Has at least one of these tags.
                        items:
                          minLength: 1
                          pattern: ^[^,]+$
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                    type: object
                  id:
                    description: The resource's id.
                    format: uuid
                    type: string
                type: object
              identityRef:
                description: The credentials. They must be for the project of the servers that use the pool.
                properties:
                  cloudName:
                    description: The entry of `clouds.yaml` to use. With a region it is the entry to write, by default `openstack`.
                    minLength: 1
                    type: string
                  name:
                    description: "A Secret in this namespace with the key `clouds.yaml` and optionally `cacert`, an OpenStackClusterIdentity, or, on a\ncluster, an OpenStackRegion."
                    minLength: 1
                    type: string
                  region:
                    description: Takes the place of the entry's `region_name`.
                    maxLength: 255
                    type: string
                  type:
                    default: Secret
                    description: What `name` refers to.
                    enum:
                    - Secret
                    - ClusterIdentity
                    - Region
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: region cannot be changed
                  rule: "has(self.region) ? has(oldSelf.region) && self.region == oldSelf.region : !has(oldSelf.region)"
                - message: cloudName is required
                  rule: has(self.cloudName) || (has(self.type) && self.type == 'Region')
              maxIPs:
                description: Once this many are claimed, no new one is allocated. The default, or a negative number, is no limit.
                format: int64
                type: integer
              preAllocatedFloatingIPs:
                description: Floating IPs of the project to hand out first. They are never freed.
                items:
                  type: string
                type: array
              reclaimPolicy:
                description: "`Retain` keeps a returned address for the next claim, until the pool is deleted. `Delete` frees it at once."
                enum:
                - Retain
                - Delete
                type: string
            required:
            - identityRef
            - reclaimPolicy
            type: object
          status:
            description: The pool's addresses.
            properties:
              availableIPs:
                default: []
                description: Those that are ready for the next claims.
                items:
                  type: string
                type: array
              claimedIPs:
                default: []
                description: Those that claims hold.
                items:
                  type: string
                type: array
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
              failedIPs:
                description: Those of `preAllocatedFloatingIPs` that the project does not have.
                items:
                  type: string
                type: array
              floatingIPNetwork:
                description: The network that new addresses come from.
                properties:
                  id:
                    description: Its id.
                    type: string
                  name:
                    description: Its name.
                    type: string
                  tags:
                    description: Its tags.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: set
                required:
                - id
                - name
                type: object
            type: object
        required:
        - spec
        title: OpenStackFloatingIPPool
        type: object
    served: true
    storage: true
    subresources:
      status: {}
