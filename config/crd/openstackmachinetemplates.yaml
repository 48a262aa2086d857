# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    cert-manager.io/inject-ca-from: capo-system/capo-serving-cert
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
  name: openstackmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: capo-webhook-service
          namespace: capo-system
          path: /convert
      conversionReviewVersions:
      - v1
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
    - jsonPath: .status.capacity.cpu
      name: CPU
      type: string
    - jsonPath: .status.capacity.memory
      name: Memory
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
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
                      additionalBlockDevices:
                        description: More disks, which are deleted with the server.
                        items:
                          description: One more disk.
                          properties:
                            name:
                              description: The device's tag in the server's metadata. A volume is named `<server>-<name>`.
                              minLength: 1
                              type: string
                            sizeGiB:
                              description: Its size.
                              format: int32
                              minimum: 1.0
                              type: integer
                            storage:
                              description: What is behind it.
                              properties:
                                type:
                                  description: "`Local` takes from the flavor's ephemeral disk; `Volume` is from Cinder."
                                  enum:
                                  - Local
                                  - Volume
                                  type: string
                                volume:
                                  description: Settings for a volume.
                                  properties:
                                    availabilityZone:
                                      description: Its zone. By default Cinder chooses.
                                      properties:
                                        from:
                                          default: Name
                                          description: "`Machine` takes the server's zone, which must exist in Cinder too."
                                          enum:
                                          - Name
                                          - Machine
                                          type: string
                                        name:
                                          description: The zone's name.
                                          minLength: 1
                                          pattern: ^[^ ]+$
                                          type: string
                                      type: object
                                      x-kubernetes-validations:
                                      - message: "name is needed with from: Name, and only then"
                                        rule: has(self.name) == (!has(self.from) || self.from == 'Name')
                                    type:
                                      description: A volume type. The default is the project's.
                                      type: string
                                  type: object
                              required:
                              - type
                              type: object
                          required:
                          - name
                          - sizeGiB
                          - storage
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      configDrive:
                        description: Also offer the metadata and user data on a drive.
                        type: boolean
                      fallback:
                        description: What to try when Nova has no host for the server.
                        properties:
                          flavors:
                            description: In order of preference.
                            items:
                              description: A Nova flavor, by id or by name.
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
                            maxItems: 8
                            type: array
                          zones:
                            description: Likewise. A control-plane machine never leaves its zone.
                            items:
                              type: string
                            maxItems: 8
                            type: array
                        type: object
                      flavor:
                        description: The same as `flavor.filter.name` in v1beta2.
                        type: string
                      flavorID:
                        description: The same as `flavor.id` in v1beta2.
                        type: string
                      floatingIPPoolRef:
                        description: A pool from which the server gets a floating IP, normally an OpenStackFloatingIPPool.
                        properties:
                          apiGroup:
                            description: The pool's API group. The default is that of this object.
                            type: string
                          kind:
                            description: The pool's kind.
                            type: string
                          name:
                            description: The pool's name.
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                      identityRef:
                        description: The machine's own credentials. The default is the cluster's.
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
                          imageRef:
                            description: An `Image` of the OpenStack Resource Controller, in this namespace.
                            properties:
                              name:
                                default: ""
                                description: Its name.
                                type: string
                            type: object
                        type: object
                      managedServerGroup:
                        description: Join a Nova server group that is made for this machine's control plane or MachineDeployment.
                        properties:
                          policy:
                            default: soft-anti-affinity
                            description: How its servers are placed. With a soft policy Nova does what it can; with a hard one it may find no host.
                            enum:
                            - soft-anti-affinity
                            - anti-affinity
                            - soft-affinity
                            - affinity
                            type: string
                        type: object
                      ports:
                        description: The server's ports. The default is one, on the cluster's network.
                        items:
                          description: A Neutron port to create for the server.
                          properties:
                            adminStateUp:
                              description: False creates the port switched off.
                              type: boolean
                            allowedAddressPairs:
                              description: More addresses that the port may send from.
                              items:
                                description: An address that a port may use beside its own.
                                properties:
                                  ipAddress:
                                    description: An address or a CIDR.
                                    minLength: 1
                                    type: string
                                  macAddress:
                                    description: The default is the port's MAC address.
                                    type: string
                                required:
                                - ipAddress
                                type: object
                              type: array
                            description:
                              description: Text for the port's description. The owner mark follows it.
                              type: string
                            disablePortSecurity:
                              description: The opposite of `enablePortSecurity` in v1beta2.
                              type: boolean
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
                            hostID:
                              description: The host to bind the port to. Normally for administrators only.
                              type: string
                            ipPoolRef:
                              description: A pool of any Cluster API IPAM provider, from which the port takes an address on its network.
                              properties:
                                apiGroup:
                                  description: The pool's API group. The default is that of this object.
                                  type: string
                                kind:
                                  description: The pool's kind.
                                  type: string
                                name:
                                  description: The pool's name.
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                              x-kubernetes-map-type: atomic
                            macAddress:
                              description: The port's MAC address. By default Neutron chooses.
                              type: string
                            nameSuffix:
                              description: The end of its name. The default is a port's place in the list, from 0, and a subport's VLAN id.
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
                            profile:
                              description: Binding options. Normally for administrators only.
                              properties:
                                ovsHWOffload:
                                  description: Ask for Open vSwitch hardware offload.
                                  type: boolean
                                trustedVF:
                                  description: Make the virtual function a trusted one.
                                  type: boolean
                              type: object
                            propagateUplinkStatus:
                              description: Let a virtual function's link state follow that of its physical function.
                              type: boolean
                            qosPolicy:
                              description: The QoS policy for its traffic. The default is the network's.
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
                                    isDefault:
                                      description: Whether it is its project's default.
                                      type: boolean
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
                                    shared:
                                      description: Whether it is shared with all projects.
                                      type: boolean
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
                            subports:
                              description: Ports whose traffic goes through this one with a VLAN tag. They need `trunk`.
                              items:
                                description: A port on a trunk.
                                properties:
                                  adminStateUp:
                                    description: False creates the port switched off.
                                    type: boolean
                                  allowedAddressPairs:
                                    description: More addresses that the port may send from.
                                    items:
                                      description: An address that a port may use beside its own.
                                      properties:
                                        ipAddress:
                                          description: An address or a CIDR.
                                          minLength: 1
                                          type: string
                                        macAddress:
                                          description: The default is the port's MAC address.
                                          type: string
                                      required:
                                      - ipAddress
                                      type: object
                                    type: array
                                  description:
                                    description: Text for the port's description. The owner mark follows it.
                                    type: string
                                  disablePortSecurity:
                                    description: The opposite of `enablePortSecurity` in v1beta2.
                                    type: boolean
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
                                  hostID:
                                    description: The host to bind the port to. Normally for administrators only.
                                    type: string
                                  macAddress:
                                    description: The port's MAC address. By default Neutron chooses.
                                    type: string
                                  nameSuffix:
                                    description: The end of its name. The default is a port's place in the list, from 0, and a subport's VLAN id.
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
                                  profile:
                                    description: Binding options. Normally for administrators only.
                                    properties:
                                      ovsHWOffload:
                                        description: Ask for Open vSwitch hardware offload.
                                        type: boolean
                                      trustedVF:
                                        description: Make the virtual function a trusted one.
                                        type: boolean
                                    type: object
                                  propagateUplinkStatus:
                                    description: Let a virtual function's link state follow that of its physical function.
                                    type: boolean
                                  qosPolicy:
                                    description: The QoS policy for its traffic. The default is the network's.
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
                                          isDefault:
                                            description: Whether it is its project's default.
                                            type: boolean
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
                                          shared:
                                            description: Whether it is shared with all projects.
                                            type: boolean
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
                                  segmentationID:
                                    description: The VLAN id that the server sees.
                                    format: int32
                                    maximum: 4094.0
                                    minimum: 1.0
                                    type: integer
                                  segmentationType:
                                    description: The kind of tag. Neutron has only `vlan`, which is the default.
                                    enum:
                                    - vlan
                                    type: string
                                  tags:
                                    description: Tags for this port, beside the server's.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  valueSpecs:
                                    description: More fields for Neutron's create request.
                                    items:
                                      description: One more field for a request.
                                      properties:
                                        key:
                                          description: The field.
                                          minLength: 1
                                          type: string
                                        name:
                                          description: Identifies the entry in this list.
                                          minLength: 1
                                          type: string
                                        value:
                                          description: Its value.
                                          minLength: 1
                                          type: string
                                      required:
                                      - key
                                      - name
                                      - value
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  vnicType:
                                    description: The kind of interface, such as `direct` for SR-IOV. The default is `normal`.
                                    type: string
                                required:
                                - segmentationID
                                type: object
                              maxItems: 64
                              type: array
                            tags:
                              description: Tags for this port, beside the server's.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: set
                            trunk:
                              description: Make the port a trunk's parent. The default is the server's `trunk`.
                              type: boolean
                            valueSpecs:
                              description: More fields for Neutron's create request.
                              items:
                                description: One more field for a request.
                                properties:
                                  key:
                                    description: The field.
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Identifies the entry in this list.
                                    minLength: 1
                                    type: string
                                  value:
                                    description: Its value.
                                    minLength: 1
                                    type: string
                                required:
                                - key
                                - name
                                - value
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            vnicType:
                              description: The kind of interface, such as `direct` for SR-IOV. The default is `normal`.
                              type: string
                          type: object
                        type: array
                      providerID:
                        description: "`openstack:///<server id>`, filled in once the server runs. It holds the region if `identityRef` does."
                        type: string
                      rootVolume:
                        description: Boot from a Cinder volume, which is deleted with the server.
                        properties:
                          availabilityZone:
                            description: Its zone. By default Cinder chooses.
                            properties:
                              from:
                                default: Name
                                description: "`Machine` takes the server's zone, which must exist in Cinder too."
                                enum:
                                - Name
                                - Machine
                                type: string
                              name:
                                description: The zone's name.
                                minLength: 1
                                pattern: ^[^ ]+$
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: "name is needed with from: Name, and only then"
                              rule: has(self.name) == (!has(self.from) || self.from == 'Name')
                          sizeGiB:
                            description: Its size.
                            format: int32
                            minimum: 1.0
                            type: integer
                          type:
                            description: A volume type. The default is the project's.
                            type: string
                        required:
                        - sizeGiB
                        type: object
                      schedulerHintAdditionalProperties:
                        description: More hints for Nova's scheduler.
                        items:
                          description: One hint for Nova's scheduler.
                          properties:
                            name:
                              description: The hint's name.
                              minLength: 1
                              type: string
                            value:
                              description: Its value.
                              properties:
                                bool:
                                  description: For type `Bool`.
                                  type: boolean
                                number:
                                  description: For type `Number`.
                                  format: int32
                                  type: integer
                                string:
                                  description: For type `String`.
                                  maxLength: 255
                                  minLength: 1
                                  type: string
                                type:
                                  description: Which field is set.
                                  enum:
                                  - Bool
                                  - String
                                  - Number
                                  type: string
                              required:
                              - type
                              type: object
                              x-kubernetes-validations:
                              - message: set the one field that type names
                                rule: has(self.bool) == (self.type == 'Bool') && has(self.number) == (self.type == 'Number') && has(self.string) == (self.type == 'String')
                          required:
                          - name
                          - value
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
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
                      serverGroup:
                        description: An existing Nova server group to join.
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          filter:
                            description: Properties that the resource must have.
                            minProperties: 1
                            properties:
                              name:
                                description: The exact name.
                                type: string
                            type: object
                          id:
                            description: The resource's id.
                            format: uuid
                            type: string
                        type: object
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
                      trunk:
                        description: Make every port a trunk's parent, unless the port says otherwise.
                        type: boolean
                    required:
                    - image
                    type: object
                    x-kubernetes-validations:
                    - message: set flavor or flavorID
                      rule: has(self.flavor) || has(self.flavorID)
                required:
                - spec
                type: object
            required:
            - template
            type: object
            x-kubernetes-validations:
            - message: a template cannot set providerID
              rule: "!has(self.template.spec.providerID)"
          status:
            description: What a machine from this template would offer, so that the cluster autoscaler can scale up from zero.
            properties:
              capacity:
                additionalProperties:
                  description: IntOrString is a type that can hold an int32 or a string.  When used in JSON or YAML marshalling and unmarshalling, it produces or consumes the inner type.  This allows you to have, for example, a JSON field that can accept a name or number.
                  x-kubernetes-int-or-string: true
                description: Processors, memory, disks and GPUs, as Kubernetes quantities.
                type: object
              conditions:
                description: "`Ready` says whether the rest is known."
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
              nodeInfo:
                description: What the image says of itself.
                minProperties: 1
                properties:
                  architecture:
                    description: "`amd64`, `arm64`, `s390x` or `ppc64le`."
                    type: string
                  operatingSystem:
                    description: "`linux` or `windows`."
                    type: string
                type: object
            type: object
        required:
        - spec
        title: OpenStackMachineTemplate
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.capacity.cpu
      name: CPU
      type: string
    - jsonPath: .status.capacity.memory
      name: Memory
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
                  metadata:
                    description: Each machine's labels and annotations.
                    minProperties: 1
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Its annotations.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Its labels.
                        type: object
                    type: object
                  spec:
                    description: Each machine's spec.
                    properties:
                      additionalBlockDevices:
                        description: More disks, which are deleted with the server.
                        items:
                          description: One more disk.
                          properties:
                            name:
                              description: The device's tag in the server's metadata. A volume is named `<server>-<name>`.
                              minLength: 1
                              type: string
                            sizeGiB:
                              description: Its size.
                              format: int32
                              minimum: 1.0
                              type: integer
                            storage:
                              description: What is behind it.
                              properties:
                                type:
                                  description: "`Local` takes from the flavor's ephemeral disk; `Volume` is from Cinder."
                                  enum:
                                  - Local
                                  - Volume
                                  type: string
                                volume:
                                  description: Settings for a volume.
                                  properties:
                                    availabilityZone:
                                      description: Its zone. By default Cinder chooses.
                                      properties:
                                        from:
                                          default: Name
                                          description: "`Machine` takes the server's zone, which must exist in Cinder too."
                                          enum:
                                          - Name
                                          - Machine
                                          type: string
                                        name:
                                          description: The zone's name.
                                          minLength: 1
                                          pattern: ^[^ ]+$
                                          type: string
                                      type: object
                                      x-kubernetes-validations:
                                      - message: "name is needed with from: Name, and only then"
                                        rule: has(self.name) == (!has(self.from) || self.from == 'Name')
                                    type:
                                      description: A volume type. The default is the project's.
                                      type: string
                                  type: object
                              required:
                              - type
                              type: object
                          required:
                          - name
                          - sizeGiB
                          - storage
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      configDrive:
                        description: Also offer the metadata and user data on a drive.
                        type: boolean
                      fallback:
                        description: What to try when Nova has no host for the server.
                        properties:
                          flavors:
                            description: In order of preference.
                            items:
                              description: A Nova flavor, by id or by name.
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
                            maxItems: 8
                            type: array
                          zones:
                            description: Likewise. A control-plane machine never leaves its zone.
                            items:
                              type: string
                            maxItems: 8
                            type: array
                        type: object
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
                      floatingIPPoolRef:
                        description: A pool from which the server gets a floating IP, normally an OpenStackFloatingIPPool.
                        properties:
                          apiGroup:
                            description: The pool's API group. The default is that of this object.
                            type: string
                          kind:
                            description: The pool's kind.
                            type: string
                          name:
                            description: The pool's name.
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                      identityRef:
                        description: The machine's own credentials. The default is the cluster's.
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
                          imageRef:
                            description: An `Image` of the OpenStack Resource Controller, in this namespace.
                            properties:
                              name:
                                default: ""
                                description: Its name.
                                type: string
                            type: object
                        type: object
                      managedServerGroup:
                        description: Join a Nova server group that is made for this machine's control plane or MachineDeployment.
                        properties:
                          policy:
                            default: soft-anti-affinity
                            description: How its servers are placed. With a soft policy Nova does what it can; with a hard one it may find no host.
                            enum:
                            - soft-anti-affinity
                            - anti-affinity
                            - soft-affinity
                            - affinity
                            type: string
                        type: object
                      ports:
                        description: The server's ports. The default is one, on the cluster's network.
                        items:
                          description: A Neutron port to create for the server.
                          properties:
                            adminStateUp:
                              description: False creates the port switched off.
                              type: boolean
                            allowedAddressPairs:
                              description: More addresses that the port may send from.
                              items:
                                description: An address that a port may use beside its own.
                                properties:
                                  ipAddress:
                                    description: An address or a CIDR.
                                    minLength: 1
                                    type: string
                                  macAddress:
                                    description: The default is the port's MAC address.
                                    type: string
                                required:
                                - ipAddress
                                type: object
                              type: array
                            description:
                              description: Text for the port's description. The owner mark follows it.
                              type: string
                            enablePortSecurity:
                              description: False turns off security groups, address pairs and anti-spoofing. The default is the network's.
                              type: boolean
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
                            hostID:
                              description: The host to bind the port to. Normally for administrators only.
                              type: string
                            ipPoolRef:
                              description: A pool of any Cluster API IPAM provider, from which the port takes an address on its network.
                              properties:
                                apiGroup:
                                  description: The pool's API group. The default is that of this object.
                                  type: string
                                kind:
                                  description: The pool's kind.
                                  type: string
                                name:
                                  description: The pool's name.
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                              x-kubernetes-map-type: atomic
                            macAddress:
                              description: The port's MAC address. By default Neutron chooses.
                              type: string
                            nameSuffix:
                              description: The end of its name. The default is a port's place in the list, from 0, and a subport's VLAN id.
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
                            profile:
                              description: Binding options. Normally for administrators only.
                              properties:
                                ovsHWOffload:
                                  description: Ask for Open vSwitch hardware offload.
                                  type: boolean
                                trustedVF:
                                  description: Make the virtual function a trusted one.
                                  type: boolean
                              type: object
                            propagateUplinkStatus:
                              description: Let a virtual function's link state follow that of its physical function.
                              type: boolean
                            qosPolicy:
                              description: The QoS policy for its traffic. The default is the network's.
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
                                    isDefault:
                                      description: Whether it is its project's default.
                                      type: boolean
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
                                    shared:
                                      description: Whether it is shared with all projects.
                                      type: boolean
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
                            subports:
                              description: Ports whose traffic goes through this one with a VLAN tag. They need `trunk`.
                              items:
                                description: A port on a trunk.
                                properties:
                                  adminStateUp:
                                    description: False creates the port switched off.
                                    type: boolean
                                  allowedAddressPairs:
                                    description: More addresses that the port may send from.
                                    items:
                                      description: An address that a port may use beside its own.
                                      properties:
                                        ipAddress:
                                          description: An address or a CIDR.
                                          minLength: 1
                                          type: string
                                        macAddress:
                                          description: The default is the port's MAC address.
                                          type: string
                                      required:
                                      - ipAddress
                                      type: object
                                    type: array
                                  description:
                                    description: Text for the port's description. The owner mark follows it.
                                    type: string
                                  enablePortSecurity:
                                    description: False turns off security groups, address pairs and anti-spoofing. The default is the network's.
                                    type: boolean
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
                                  hostID:
                                    description: The host to bind the port to. Normally for administrators only.
                                    type: string
                                  macAddress:
                                    description: The port's MAC address. By default Neutron chooses.
                                    type: string
                                  nameSuffix:
                                    description: The end of its name. The default is a port's place in the list, from 0, and a subport's VLAN id.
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
                                  profile:
                                    description: Binding options. Normally for administrators only.
                                    properties:
                                      ovsHWOffload:
                                        description: Ask for Open vSwitch hardware offload.
                                        type: boolean
                                      trustedVF:
                                        description: Make the virtual function a trusted one.
                                        type: boolean
                                    type: object
                                  propagateUplinkStatus:
                                    description: Let a virtual function's link state follow that of its physical function.
                                    type: boolean
                                  qosPolicy:
                                    description: The QoS policy for its traffic. The default is the network's.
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
                                          isDefault:
                                            description: Whether it is its project's default.
                                            type: boolean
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
                                          shared:
                                            description: Whether it is shared with all projects.
                                            type: boolean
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
                                  segmentationID:
                                    description: The VLAN id that the server sees.
                                    format: int32
                                    maximum: 4094.0
                                    minimum: 1.0
                                    type: integer
                                  segmentationType:
                                    description: The kind of tag. Neutron has only `vlan`, which is the default.
                                    enum:
                                    - vlan
                                    type: string
                                  tags:
                                    description: Tags for this port, beside the server's.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: set
                                  valueSpecs:
                                    description: More fields for Neutron's create request.
                                    items:
                                      description: One more field for a request.
                                      properties:
                                        key:
                                          description: The field.
                                          minLength: 1
                                          type: string
                                        name:
                                          description: Identifies the entry in this list.
                                          minLength: 1
                                          type: string
                                        value:
                                          description: Its value.
                                          minLength: 1
                                          type: string
                                      required:
                                      - key
                                      - name
                                      - value
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  vnicType:
                                    description: The kind of interface, such as `direct` for SR-IOV. The default is `normal`.
                                    type: string
                                required:
                                - segmentationID
                                type: object
                              maxItems: 64
                              type: array
                            tags:
                              description: Tags for this port, beside the server's.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: set
                            trunk:
                              description: Make the port a trunk's parent. The default is the server's `trunk`.
                              type: boolean
                            valueSpecs:
                              description: More fields for Neutron's create request.
                              items:
                                description: One more field for a request.
                                properties:
                                  key:
                                    description: The field.
                                    minLength: 1
                                    type: string
                                  name:
                                    description: Identifies the entry in this list.
                                    minLength: 1
                                    type: string
                                  value:
                                    description: Its value.
                                    minLength: 1
                                    type: string
                                required:
                                - key
                                - name
                                - value
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            vnicType:
                              description: The kind of interface, such as `direct` for SR-IOV. The default is `normal`.
                              type: string
                          type: object
                        type: array
                      providerID:
                        description: "`openstack:///<server id>`, filled in once the server runs. It holds the region if `identityRef` does."
                        type: string
                      rootVolume:
                        description: Boot from a Cinder volume, which is deleted with the server.
                        properties:
                          availabilityZone:
                            description: Its zone. By default Cinder chooses.
                            properties:
                              from:
                                default: Name
                                description: "`Machine` takes the server's zone, which must exist in Cinder too."
                                enum:
                                - Name
                                - Machine
                                type: string
                              name:
                                description: The zone's name.
                                minLength: 1
                                pattern: ^[^ ]+$
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: "name is needed with from: Name, and only then"
                              rule: has(self.name) == (!has(self.from) || self.from == 'Name')
                          sizeGiB:
                            description: Its size.
                            format: int32
                            minimum: 1.0
                            type: integer
                          type:
                            description: A volume type. The default is the project's.
                            type: string
                        required:
                        - sizeGiB
                        type: object
                      schedulerHintAdditionalProperties:
                        description: More hints for Nova's scheduler.
                        items:
                          description: One hint for Nova's scheduler.
                          properties:
                            name:
                              description: The hint's name.
                              minLength: 1
                              type: string
                            value:
                              description: Its value.
                              properties:
                                bool:
                                  description: For type `Bool`.
                                  type: boolean
                                number:
                                  description: For type `Number`.
                                  format: int32
                                  type: integer
                                string:
                                  description: For type `String`.
                                  maxLength: 255
                                  minLength: 1
                                  type: string
                                type:
                                  description: Which field is set.
                                  enum:
                                  - Bool
                                  - String
                                  - Number
                                  type: string
                              required:
                              - type
                              type: object
                              x-kubernetes-validations:
                              - message: set the one field that type names
                                rule: has(self.bool) == (self.type == 'Bool') && has(self.number) == (self.type == 'Number') && has(self.string) == (self.type == 'String')
                          required:
                          - name
                          - value
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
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
                      serverGroup:
                        description: An existing Nova server group to join.
                        maxProperties: 1
                        minProperties: 1
                        properties:
                          filter:
                            description: Properties that the resource must have.
                            minProperties: 1
                            properties:
                              name:
                                description: The exact name.
                                type: string
                            type: object
                          id:
                            description: The resource's id.
                            format: uuid
                            type: string
                        type: object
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
                      trunk:
                        description: Make every port a trunk's parent, unless the port says otherwise.
                        type: boolean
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
          status:
            description: What a machine from this template would offer, so that the cluster autoscaler can scale up from zero.
            properties:
              capacity:
                additionalProperties:
                  description: IntOrString is a type that can hold an int32 or a string.  When used in JSON or YAML marshalling and unmarshalling, it produces or consumes the inner type.  This allows you to have, for example, a JSON field that can accept a name or number.
                  x-kubernetes-int-or-string: true
                description: Processors, memory, disks and GPUs, as Kubernetes quantities.
                type: object
              conditions:
                description: "`Ready` says whether the rest is known."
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
              nodeInfo:
                description: What the image says of itself.
                minProperties: 1
                properties:
                  architecture:
                    description: "`amd64`, `arm64`, `s390x` or `ppc64le`."
                    type: string
                  operatingSystem:
                    description: "`linux` or `windows`."
                    type: string
                type: object
            type: object
        required:
        - spec
        title: OpenStackMachineTemplate
        type: object
    served: true
    storage: true
    subresources:
      status: {}
