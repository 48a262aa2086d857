# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
  name: openstackregions.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackRegion
    plural: openstackregions
    shortNames:
    - osr
    singular: openstackregion
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.endpoint
      name: Endpoint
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
        description: A cloud in which each cluster gets its own project, user and application credential.
        properties:
          spec:
            description: The cloud, who manages it, and who may use it.
            properties:
              cloudName:
                description: The entry of `clouds.yaml` to use. The default is the only one.
                type: string
              endpoint:
                description: Keystone's URL. It takes the place of the `auth_url` of a `clouds.yaml`.
                minLength: 1
                type: string
              flavors:
                description: Which flavors the catalogue shows, and how.
                properties:
                  excludeExtraSpecs:
                    description: A flavor that has one of these extra specs is left out.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: set
                  gpuDescriptors:
                    description: How to count GPUs; the first that matches wins. By default PCI aliases and resources with GPU names count.
                    items:
                      description: Where a flavor says how many GPUs it has.
                      properties:
                        expression:
                          description: A regular expression for its value, whose one group is the count.
                          type: string
                        property:
                          description: An extra spec's key.
                          type: string
                      required:
                      - expression
                      - property
                      type: object
                    maxItems: 32
                    type: array
                type: object
              images:
                description: Which images the catalogue shows, and which may be booted.
                properties:
                  requiredProperties:
                    description: An image that lacks one of these properties is left out.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: set
                  signingKey:
                    description: A PEM public key, ECDSA on P-256 or P-384. Only images that it has signed are shown, and only those boot.
                    minLength: 1
                    type: string
                type: object
              namespaceSelector:
                description: The namespaces that may use the region, by their labels. The default is none; `{}` is all.
                properties:
                  matchExpressions:
                    description: Other tests.
                    items:
                      description: A test of one label.
                      properties:
                        key:
                          description: The label.
                          type: string
                        operator:
                          description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                          type: string
                        values:
                          description: For `In` and `NotIn`.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must have these values.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              regionName:
                description: The region in Keystone's catalog. The default is that of the `clouds.yaml`, or else the only one.
                maxLength: 255
                minLength: 1
                type: string
              roles:
                description: The roles that a cluster gets in its project. The default is `member`.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
              rotation:
                description: When clusters get new credentials.
                properties:
                  overlap:
                    description: How long the old credential goes on working. The default is `10m`.
                    type: string
                  period:
                    description: A credential's life. By default it is replaced only on request.
                    type: string
                type: object
              secretRef:
                description: "A domain manager's Secret: `domain-id`, `user-id` and `password`, or `clouds.yaml`, and optionally `cacert`."
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                required:
                - name
                - namespace
                type: object
            required:
            - endpoint
            - secretRef
            type: object
            x-kubernetes-validations:
            - message: regionName cannot be changed
              rule: "has(self.regionName) ? has(oldSelf.regionName) && self.regionName == oldSelf.regionName : !has(oldSelf.regionName)"
          status:
            description: What the region offers.
            properties:
              computeZones:
                description: Nova's available zones. At most 50.
                items:
                  type: string
                type: array
              conditions:
                description: "`Ready` says whether the catalogue is current."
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
              externalNetworks:
                description: The external networks, by name. At most 50.
                items:
                  description: A resource in the cloud.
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
                type: array
              flavors:
                description: Flavors that can run a node, the smallest first. At most 200.
                items:
                  description: A flavor.
                  properties:
                    cpus:
                      description: Its processors.
                      format: int64
                      type: integer
                    diskGiB:
                      description: Its root disk. With 0 a server needs a `rootVolume`.
                      format: int64
                      type: integer
                    gpus:
                      description: Its GPUs.
                      format: int64
                      type: integer
                    id:
                      description: Its id.
                      type: string
                    memoryMiB:
                      description: Its memory.
                      format: int64
                      type: integer
                    name:
                      description: Its name.
                      type: string
                  required:
                  - cpus
                  - diskGiB
                  - gpus
                  - id
                  - memoryMiB
                  - name
                  type: object
                type: array
              images:
                description: Active images, the newest first. At most 100.
                items:
                  description: An image.
                  properties:
                    architecture:
                      description: "`amd64`, `arm64`, `s390x` or `ppc64le`, if it says."
                      type: string
                    created:
                      description: When it was created.
                      type: string
                    id:
                      description: Its id.
                      type: string
                    kubernetesVersion:
                      description: From its property `k8s`, or else `kube_version`.
                      type: string
                    name:
                      description: Its name.
                      type: string
                  required:
                  - id
                  - name
                  type: object
                type: array
              lacksLoadBalancers:
                description: True if the cloud has no Octavia.
                type: boolean
              omitted:
                additionalProperties:
                  format: int64
                  type: integer
                description: How many entries each list that is over its limit leaves out.
                type: object
              volumeZones:
                description: Cinder's available zones. At most 50.
                items:
                  type: string
                type: array
            type: object
        required:
        - spec
        title: OpenStackRegion
        type: object
    served: true
    storage: true
    subresources:
      status: {}
