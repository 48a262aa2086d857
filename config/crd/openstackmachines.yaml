# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: openstackmachines.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackMachine
    plural: openstackmachines
    shortNames:
    - osm
    singular: openstackmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.instanceState
      name: State
      type: string
    - jsonPath: .status.addresses[?(@.type=="InternalIP")].address
      name: Address
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
      name: Machine
      priority: 1
      type: string
    - jsonPath: .spec.providerID
      name: ProviderID
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: The Nova server and Neutron ports of one Cluster API machine.
        properties:
          spec:
            description: The server that a machine runs on.
            properties:
              configDrive:
                description: Also offer the metadata and user data on a drive.
                type: boolean
              flavor:
                description: The server's size.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: Must match one flavor.
                    minProperties: 1
                    properties:
                      name:
                        description: The exact name.
                        type: string
                    type: object
                  id:
                    description: The flavor's id, which need not be a UUID.
                    type: string
                type: object
              image:
                description: The image that the server boots.
                maxProperties: 1
                minProperties: 1
                properties:
                  filter:
                    description: Must match one active image.
                    minProperties: 1
                    properties:
                      name:
                        description: The exact name.
                        type: string
                      tags:
                        description: Has all of these tags.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                    type: object
                  id:
                    description: The image's id.
                    format: uuid
                    type: string
                type: object
              ports:
                description: The server's ports. The default is one, on the cluster's network.
                items:
                  description: A Neutron port to create for the server.
                  properties:
                    fixedIPs:
                      description: The port's addresses. By default Neutron chooses.
                      items:
                        description: One address of a port.
                        properties:
                          ipAddress:
                            description: The address. By default Neutron chooses.
                            type: string
                          subnet:
                            description: The subnet to take the address from.
                            maxProperties: 1
                            minProperties: 1
                            properties:
                              filter:
                                description: Properties that the resource must have.
                                minProperties: 1
                                properties:
                                  cidr:
                                    description: The address range.
                                    type: string
                                  description:
                                    description: The exact description.
                                    type: string
                                  gatewayIP:
                                    description: The gateway's address.
                                    type: string
                                  ipVersion:
                                    description: 4 or 6.
                                    format: int32
                                    type: integer
                                  ipv6AddressMode:
                                    description: How IPv6 addresses are assigned.
                                    type: string
                                  ipv6RAMode:
                                    description: How IPv6 routers advertise.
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
                        type: object
                      type: array
                    nameSuffix:
                      description: The port is named `<server>-<nameSuffix>`. The default is its place in the list, from 0.
                      type: string
                    network:
                      description: The port's network. The default is that of the subnets in `fixedIPs`, or else the cluster's.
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
                    securityGroups:
                      description: Groups that take the place of the cluster's managed group on this port.
                      items:
                        description: An existing resource, by id or by a filter.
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
                      type: array
                    tags:
                      description: Tags for this port, beside the server's.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: set
                  type: object
                type: array
              providerID:
                description: "`openstack:///<server id>`, filled in once the server runs."
                type: string
              securityGroups:
                description: More groups for every port. A filter may match several.
                items:
                  description: An existing resource, by id or by a filter.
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
                type: array
              serverMetadata:
                description: Nova metadata for the server.
                items:
                  description: One entry of a server's metadata.
                  properties:
                    key:
                      description: The entry's key.
                      maxLength: 255
                      minLength: 1
                      type: string
                    value:
                      description: The entry's value.
                      maxLength: 255
                      minLength: 1
                      type: string
                  required:
                  - key
                  - value
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - key
                x-kubernetes-list-type: map
              sshKeyName:
                description: A Nova key pair of the credential's user, to install on the server.
                type: string
              tags:
                description: Tags for the server and its ports, beside the cluster's.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: set
            required:
            - flavor
            - image
            type: object
            x-kubernetes-validations:
            - fieldPath: .flavor
              message: cannot be changed
              rule: "has(self.flavor) ? has(oldSelf.flavor) && self.flavor == oldSelf.flavor : !has(oldSelf.flavor)"
            - fieldPath: .image
              message: cannot be changed
              rule: "has(self.image) ? has(oldSelf.image) && self.image == oldSelf.image : !has(oldSelf.image)"
            - fieldPath: .sshKeyName
              message: cannot be changed
              rule: "has(self.sshKeyName) ? has(oldSelf.sshKeyName) && self.sshKeyName == oldSelf.sshKeyName : !has(oldSelf.sshKeyName)"
            - fieldPath: .ports
              message: cannot be changed
              rule: "has(self.ports) ? has(oldSelf.ports) && self.ports == oldSelf.ports : !has(oldSelf.ports)"
            - fieldPath: .securityGroups
              message: cannot be changed
              rule: "has(self.securityGroups) ? has(oldSelf.securityGroups) && self.securityGroups == oldSelf.securityGroups : !has(oldSelf.securityGroups)"
            - fieldPath: .serverMetadata
              message: cannot be changed
              rule: "has(self.serverMetadata) ? has(oldSelf.serverMetadata) && self.serverMetadata == oldSelf.serverMetadata : !has(oldSelf.serverMetadata)"
            - fieldPath: .configDrive
              message: cannot be changed
              rule: "has(self.configDrive) ? has(oldSelf.configDrive) && self.configDrive == oldSelf.configDrive : !has(oldSelf.configDrive)"
            - fieldPath: .providerID
              message: cannot be changed once it is set
              rule: "!(has(oldSelf.providerID)) || (has(self.providerID) && self.providerID == oldSelf.providerID)"
          status:
            description: The server as last seen in the cloud.
            properties:
              addresses:
                description: The server's addresses and name.
                items:
                  description: A way to reach a machine.
                  properties:
                    address:
                      description: The address or name.
                      type: string
                    type:
                      description: "`InternalIP`, `ExternalIP` or `InternalDNS`."
                      type: string
                  required:
                  - address
                  - type
                  type: object
                type: array
              conditions:
                description: The state of each part, and `Ready` for the whole.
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
              initialization:
                description: Read by Cluster API.
                properties:
                  provisioned:
                    description: Once true, it stays true.
                    type: boolean
                type: object
              instanceID:
                description: The server's id.
                type: string
              instanceState:
                description: The server's status in Nova.
                type: string
            type: object
        required:
        - spec
        title: OpenStackMachine
        type: object
    served: true
    storage: true
    subresources:
      status: {}
