# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: openstackmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackMachineTemplate
    plural: openstackmachinetemplates
    shortNames:
    - osmt
    singular: openstackmachinetemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.template.spec.flavor.filter.name
      name: Flavor
      type: string
    - jsonPath: .spec.template.spec.image.filter.name
      name: Image
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: The pattern for the OpenStackMachines of a control plane or MachineDeployment.
        properties:
          spec:
            description: What machines are cloned from.
            properties:
              template:
                description: The machine to clone.
                properties:
                  spec:
                    description: Each machine's spec.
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
                required:
                - spec
                type: object
            required:
            - template
            type: object
            x-kubernetes-validations:
            - message: a template cannot set providerID
              rule: "!has(self.template.spec.providerID)"
        required:
        - spec
        title: OpenStackMachineTemplate
        type: object
    served: true
    storage: true
