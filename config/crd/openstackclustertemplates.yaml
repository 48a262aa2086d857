# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    cert-manager.io/inject-ca-from: capo-system/capo-serving-cert
  labels:
    cluster.x-k8s.io/v1beta1: v1beta1
    cluster.x-k8s.io/v1beta2: v1beta2
  name: openstackclustertemplates.infrastructure.cluster.x-k8s.io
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
    kind: OpenStackClusterTemplate
    plural: openstackclustertemplates
    shortNames:
    - osct
    singular: openstackclustertemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta1
    schema:
      openAPIV3Schema:
        description: The pattern for the OpenStackClusters of a ClusterClass.
        properties:
          spec:
            description: What clusters are cloned from.
            properties:
              template:
                description: The cluster to clone.
                properties:
                  spec:
                    description: Each cluster's spec.
                    properties:
                      apiServerDNS:
                        description: The same as `apiServer.dns` in v1beta2.
                        properties:
                          name:
                            description: The endpoint's host name, in lower case.
                            maxLength: 253
                            minLength: 1
                            type: string
                          placeholder:
                            description: Stands in until the address is known, so that no resolver remembers the name as missing. The default is 203.0.113.123.
                            type: string
                          ttl:
                            description: Seconds for which resolvers may keep the address. The default is 60.
                            format: int32
                            minimum: 1.0
                            type: integer
                          zone:
                            description: The zone's name or id. The default is the project's longest zone that the name is in.
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      apiServerFixedIP:
                        description: The same as `apiServer.fixedIP` in v1beta2.
                        type: string
                      apiServerFloatingIP:
                        description: The same as `apiServer.floatingIP` in v1beta2.
                        type: string
                      apiServerLoadBalancer:
                        description: The same as `apiServer.managedLoadBalancer` in v1beta2.
                        properties:
                          additionalPorts:
                            description: More TCP ports to forward to the control plane.
                            items:
                              format: int32
                              type: integer
                            type: array
                            x-kubernetes-list-type: set
                          allowCrossAZLoadBalancerMembers:
                            description: Let each zone's load balancer send traffic to the machines of the other zones too. The default is false.
                            type: boolean
                          allowedCIDRs:
                            description: Who may connect. The cluster's subnets, router and bastion are added. The default is anyone.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: set
                          availabilityZone:
                            description: The name of an Octavia availability zone.
                            type: string
                          availabilityZoneSubnets:
                            description: A load balancer in each of these zones, in place of a single one. The endpoint must be a DNS name.
                            items:
                              description: The place of one zone's load balancer.
                              properties:
                                availabilityZone:
                                  description: The name of an Octavia availability zone. Its members are the machines in Nova's zone of that name.
                                  maxLength: 255
                                  minLength: 1
                                  type: string
                                subnet:
                                  description: The subnet for its address. The default is the zone's managed subnet, or else that of a single load balancer.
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
                              required:
                              - availabilityZone
                              type: object
                            maxItems: 8
                            type: array
                            x-kubernetes-list-map-keys:
                            - availabilityZone
                            x-kubernetes-list-type: map
                          enabled:
                            default: true
                            description: False is the same as leaving the load balancer out.
                            type: boolean
                          flavor:
                            description: The name of an Octavia flavor.
                            type: string
                          monitor:
                            description: The health check's timing.
                            properties:
                              delay:
                                description: Seconds between checks. The default is 10.
                                format: int32
                                minimum: 0.0
                                type: integer
                              maxRetries:
                                description: Good checks before a member gets traffic. The default is 5.
                                format: int32
                                maximum: 10.0
                                minimum: 0.0
                                type: integer
                              maxRetriesDown:
                                description: Failed checks before it gets none. The default is 3.
                                format: int32
                                maximum: 10.0
                                minimum: 1.0
                                type: integer
                              timeout:
                                description: Seconds to wait for an answer. The default is 5.
                                format: int32
                                minimum: 0.0
                                type: integer
                            type: object
                          network:
                            description: The network for the load balancer's address. The default is the cluster's.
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
                          provider:
                            description: An Octavia provider, such as `amphora` or `ovn`. The default is the cloud's.
                            type: string
                          subnets:
                            description: The first of these is the subnet for the load balancer's address.
                            items:
                              description: An existing resource, by id or by a filter.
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
                            type: array
                        type: object
                      apiServerPort:
                        description: The same as `apiServer.port` in v1beta2.
                        format: int32
                        maximum: 65535.0
                        minimum: 0.0
                        type: integer
                      apiServerVirtualIP:
                        description: The same as `apiServer.virtualIP` in v1beta2.
                        properties:
                          enabled:
                            default: true
                            description: False is the same as leaving it out.
                            type: boolean
                        type: object
                      bastion:
                        description: A server through which to reach the machines by SSH.
                        properties:
                          allowedCIDRs:
                            description: Who may reach it by SSH, under managed security groups. The default is anyone.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: set
                          availabilityZone:
                            description: Its zone. By default Nova chooses.
                            type: string
                          enabled:
                            default: true
                            description: False deletes the bastion.
                            type: boolean
                          floatingIP:
                            description: The floating IP to use. By default one is allocated.
                            format: ipv4
                            type: string
                          spec:
                            description: Its server. It always uses the cluster's credentials.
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
                        type: object
                        x-kubernetes-validations:
                        - message: an enabled bastion needs a spec
                          rule: "!self.enabled || has(self.spec)"
                      cleanup:
                        description: What is deleted, with the cluster, of the load balancers and volumes that its workload made.
                        properties:
                          clusterName:
                            description: The name that your own cloud controller manager and CSI driver use. No other cluster in the project may have it.
                            maxLength: 200
                            minLength: 1
                            type: string
                          loadBalancers:
                            description: The load balancers of Services, with their floating IPs and security groups, and the Pods' routes. The default is `Delete`.
                            enum:
                            - Keep
                            - Delete
                            type: string
                          volumes:
                            description: The Cinder CSI driver's volumes and snapshots, but for those that the workload wants retained. The default is `Keep`.
                            enum:
                            - Keep
                            - Delete
                            type: string
                        type: object
                      cloudProvider:
                        description: Write `cloud.conf`, and run the cloud controller manager with it. `{}` is enough.
                        properties:
                          allowPassword:
                            description: Where the cloud refuses to make an application credential, send the password of `identityRef` in its place.
                            type: boolean
                          clusterName:
                            description: The name in the cloud resources that the cluster makes. The default is unique. It cannot change once it is in use.
                            maxLength: 128
                            minLength: 1
                            type: string
                          config:
                            additionalProperties:
                              additionalProperties:
                                description: A text, a number, true or false, or a list of those.
                                x-kubernetes-preserve-unknown-fields: true
                              type: object
                            description: Keys of `cloud.conf` by section, in place of the generated ones. A list repeats its key, and `[]` drops it.
                            type: object
                          csi:
                            description: Install the Cinder CSI driver in the cluster. `{}` is enough.
                            properties:
                              availabilityZone:
                                description: The Cinder zone of every volume. The default is the node's zone, or Cinder's first where its zones are not Nova's.
                                type: string
                              defaultClass:
                                description: Whether claims that name no class get this one. The default is true.
                                type: boolean
                              storageClass:
                                description: The name of its StorageClass. The default is `cinder`.
                                type: string
                              volumeType:
                                description: The class's Cinder volume type. The default is the project's.
                                type: string
                            type: object
                          enabled:
                            default: true
                            description: False removes everything that was installed.
                            type: boolean
                          imageRepository:
                            description: Takes the place of the Kubernetes project's registry in every default image.
                            type: string
                          imageTags:
                            additionalProperties:
                              type: string
                            description: "The tag of the cloud controller manager and the Cinder CSI plugin for a Kubernetes minor version, as in `\"1.34\": v1.34.1`."
                            type: object
                          images:
                            additionalProperties:
                              type: string
                            description: Whole image references, by container name, in place of the defaults.
                            type: object
                          kubernetesVersion:
                            description: The version whose images are used. The default is that of the oldest control-plane machine.
                            type: string
                          mode:
                            default: InCluster
                            description: "Where the cloud controller manager runs: in the cluster, beside this object, or wherever you install it."
                            enum:
                            - InCluster
                            - Hosted
                            - ConfigOnly
                            type: string
                          proxy:
                            description: The proxy through which the programs in the cluster reach OpenStack. A blueprint's is the default, and `{}` is none.
                            properties:
                              http:
                                description: The proxy's URL for HTTP.
                                type: string
                              https:
                                description: The proxy's URL for HTTPS.
                                type: string
                              noProxy:
                                description: Hosts and ranges to reach directly. The cluster's own are added.
                                items:
                                  type: string
                                type: array
                            type: object
                          roles:
                            description: The roles of the cluster's application credential. The default is `member` and `load-balancer_member`, as far as the user has them.
                            items:
                              type: string
                            maxItems: 16
                            minItems: 1
                            type: array
                        type: object
                      controlPlaneAvailabilityZones:
                        description: The zones in which control-plane machines may run. The default is all of them.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                      controlPlaneEndpoint:
                        description: The Kubernetes API's address. It is filled in when left out, and can be set only once.
                        properties:
                          host:
                            description: An address or a DNS name.
                            maxLength: 512
                            type: string
                          port:
                            description: A TCP port.
                            format: int32
                            maximum: 65535.0
                            type: integer
                        type: object
                      controlPlaneOmitAvailabilityZone:
                        description: Offer no zone to the control plane, so that Nova chooses.
                        type: boolean
                      disableAPIServerFloatingIP:
                        description: The opposite of `apiServer.enableFloatingIP` in v1beta2.
                        type: boolean
                      disableExternalNetwork:
                        description: The opposite of `enableExternalNetwork` in v1beta2.
                        type: boolean
                      disablePortSecurity:
                        description: The opposite of `managedNetwork.enablePortSecurity` in v1beta2.
                        type: boolean
                      etcd:
                        description: Keep addresses and a security group for the servers of an etcd cluster. A blueprint sets this.
                        properties:
                          managedServerGroup:
                            description: A server group for them.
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
                        type: object
                      externalNetwork:
                        description: The network for the router's gateway and floating IPs. The default is the only external network.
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
                      externalRouterIPs:
                        description: The same as `managedRouter.externalIPs` in v1beta2.
                        items:
                          description: One address of a router.
                          properties:
                            fixedIP:
                              description: The address. By default Neutron chooses.
                              type: string
                            subnet:
                              description: A subnet of the external network.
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
                          required:
                          - subnet
                          type: object
                        type: array
                      identityRef:
                        description: The credentials for the cluster and its machines.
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
                      lifecycle:
                        description: For each type of resource, whether to sync it, only check it, or ignore it. The default is to sync all.
                        properties:
                          bastion:
                            description: The bastion's server, ports and volumes.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          dnsRecord:
                            description: The endpoint's DNS record.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          floatingIP:
                            description: The floating IPs of the endpoint and of the bastion.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          keyPair:
                            description: The managed key pair.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          loadBalancer:
                            description: The load balancer with its parts, and the port of the load balancer or of the virtual IP.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          network:
                            description: The managed network.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          phase:
                            description: Syncs one stage, checks the earlier ones and ignores the later ones. A field for a type wins over it.
                            enum:
                            - network
                            - security
                            - cluster
                            type: string
                          router:
                            description: The router and its interfaces.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          securityGroup:
                            description: The managed security groups and their rules.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          serverGroup:
                            description: The managed server groups.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          subnet:
                            description: Its subnets.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                        type: object
                      managedSSHKey:
                        description: Generate a key pair for the machines that name none. It is in the Secret `<this object's name>-ssh-key`.
                        properties:
                          enabled:
                            default: true
                            description: False is the same as leaving it out.
                            type: boolean
                        type: object
                      managedSecurityGroups:
                        description: Create security groups for the machines. `{}` is enough.
                        properties:
                          allNodesSecurityGroupRules:
                            description: The same as `clusterNodesSecurityGroupRules` in v1beta2.
                            items:
                              description: A rule. It has at most one kind of remote; with none, it covers every address.
                              properties:
                                description:
                                  description: Stored on the rule when it is created.
                                  type: string
                                direction:
                                  description: Whether the rule covers incoming or outgoing traffic.
                                  enum:
                                  - ingress
                                  - egress
                                  type: string
                                etherType:
                                  description: The address family. The default is that of `remoteIPPrefix`, or else IPv4.
                                  enum:
                                  - IPv4
                                  - IPv6
                                  type: string
                                name:
                                  description: Identifies the rule in this list.
                                  minLength: 1
                                  type: string
                                portRangeMax:
                                  description: The last port, or the ICMP code.
                                  format: int32
                                  type: integer
                                portRangeMin:
                                  description: The first port, or the ICMP type.
                                  format: int32
                                  type: integer
                                protocol:
                                  description: An IP protocol's name or number. The default is every protocol.
                                  type: string
                                remoteGroupID:
                                  description: The id of a group whose members are the remote side.
                                  type: string
                                remoteIPPrefix:
                                  description: The remote side as a CIDR or an address.
                                  type: string
                                remoteManagedGroups:
                                  description: The cluster's own groups whose members are the remote side.
                                  items:
                                    enum:
                                    - bastion
                                    - controlplane
                                    - worker
                                    type: string
                                  type: array
                              required:
                              - direction
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          allowAllInClusterTraffic:
                            default: false
                            description: Admit all traffic between the cluster's machines.
                            type: boolean
                          allowAllOutboundTraffic:
                            description: False lets the machines reach only what the cluster needs, and what your own egress rules allow. The default is true.
                            type: boolean
                          controlPlaneNodesSecurityGroupRules:
                            description: More rules for the control plane's group.
                            items:
                              description: A rule. It has at most one kind of remote; with none, it covers every address.
                              properties:
                                description:
                                  description: Stored on the rule when it is created.
                                  type: string
                                direction:
                                  description: Whether the rule covers incoming or outgoing traffic.
                                  enum:
                                  - ingress
                                  - egress
                                  type: string
                                etherType:
                                  description: The address family. The default is that of `remoteIPPrefix`, or else IPv4.
                                  enum:
                                  - IPv4
                                  - IPv6
                                  type: string
                                name:
                                  description: Identifies the rule in this list.
                                  minLength: 1
                                  type: string
                                portRangeMax:
                                  description: The last port, or the ICMP code.
                                  format: int32
                                  type: integer
                                portRangeMin:
                                  description: The first port, or the ICMP type.
                                  format: int32
                                  type: integer
                                protocol:
                                  description: An IP protocol's name or number. The default is every protocol.
                                  type: string
                                remoteGroupID:
                                  description: The id of a group whose members are the remote side.
                                  type: string
                                remoteIPPrefix:
                                  description: The remote side as a CIDR or an address.
                                  type: string
                                remoteManagedGroups:
                                  description: The cluster's own groups whose members are the remote side.
                                  items:
                                    enum:
                                    - bastion
                                    - controlplane
                                    - worker
                                    type: string
                                  type: array
                              required:
                              - direction
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          workerNodesSecurityGroupRules:
                            description: More rules for the workers' group.
                            items:
                              description: A rule. It has at most one kind of remote; with none, it covers every address.
                              properties:
                                description:
                                  description: Stored on the rule when it is created.
                                  type: string
                                direction:
                                  description: Whether the rule covers incoming or outgoing traffic.
                                  enum:
                                  - ingress
                                  - egress
                                  type: string
                                etherType:
                                  description: The address family. The default is that of `remoteIPPrefix`, or else IPv4.
                                  enum:
                                  - IPv4
                                  - IPv6
                                  type: string
                                name:
                                  description: Identifies the rule in this list.
                                  minLength: 1
                                  type: string
                                portRangeMax:
                                  description: The last port, or the ICMP code.
                                  format: int32
                                  type: integer
                                portRangeMin:
                                  description: The first port, or the ICMP type.
                                  format: int32
                                  type: integer
                                protocol:
                                  description: An IP protocol's name or number. The default is every protocol.
                                  type: string
                                remoteGroupID:
                                  description: The id of a group whose members are the remote side.
                                  type: string
                                remoteIPPrefix:
                                  description: The remote side as a CIDR or an address.
                                  type: string
                                remoteManagedGroups:
                                  description: The cluster's own groups whose members are the remote side.
                                  items:
                                    enum:
                                    - bastion
                                    - controlplane
                                    - worker
                                    type: string
                                  type: array
                              required:
                              - direction
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                        type: object
                      managedSubnets:
                        description: "Create a network with these subnets, and a router: for each address family one subnet, or one for each zone."
                        items:
                          description: A subnet to create.
                          properties:
                            allocationPools:
                              description: The parts of the range from which addresses are handed out. The default is all of it.
                              items:
                                description: A run of addresses.
                                properties:
                                  end:
                                    description: The last address.
                                    minLength: 1
                                    type: string
                                  start:
                                    description: The first address.
                                    minLength: 1
                                    type: string
                                required:
                                - end
                                - start
                                type: object
                              type: array
                            cidr:
                              description: The address range. The default is the next free eighth of `networkCIDR`, or the next /64 if that is IPv6.
                              minLength: 1
                              type: string
                            dnsNameservers:
                              description: The DNS servers that machines are told to use.
                              items:
                                type: string
                              type: array
                            failureDomain:
                              description: The zone whose machines use this subnet. One with no zone serves all the others.
                              minLength: 1
                              type: string
                            ipv6Mode:
                              description: How IPv6 machines get their addresses. The default is `dhcpv6-stateful` beside other subnets, and else none.
                              enum:
                              - dhcpv6-stateful
                              - dhcpv6-stateless
                              - slaac
                              type: string
                          type: object
                        maxItems: 16
                        type: array
                      network:
                        description: An existing network to use in place of `managedSubnets`.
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
                      networkCIDR:
                        description: The range from which managed subnets that have no `cidr` get theirs.
                        type: string
                      networkMTU:
                        description: The same as `managedNetwork.mtu` in v1beta2.
                        format: int32
                        type: integer
                      primarySubnet:
                        description: The one subnet for new machines' default ports and for a new load balancer's address.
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
                      router:
                        description: An existing router. A managed subnet is attached to it, and no router is created.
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
                      subnets:
                        description: Existing subnets of one network to use. The default is every subnet of `network`.
                        items:
                          description: An existing resource, by id or by a filter.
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
                        type: array
                      tags:
                        description: Tags for the cluster's resources and its machines' servers and ports.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                    required:
                    - identityRef
                    type: object
                    x-kubernetes-validations:
                    - message: with disableExternalNetwork, set disableAPIServerFloatingIP too
                      rule: "!has(self.disableExternalNetwork) || !self.disableExternalNetwork || (has(self.disableAPIServerFloatingIP) && self.disableAPIServerFloatingIP)"
                    - message: with disableExternalNetwork, the bastion can have no floatingIP
                      rule: "!has(self.disableExternalNetwork) || !self.disableExternalNetwork || (!has(self.bastion) || !has(self.bastion.floatingIP))"
                required:
                - spec
                type: object
            required:
            - template
            type: object
        required:
        - spec
        title: OpenStackClusterTemplate
        type: object
    served: true
    storage: false
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: The pattern for the OpenStackClusters of a ClusterClass.
        properties:
          spec:
            description: What clusters are cloned from.
            properties:
              template:
                description: The cluster to clone.
                properties:
                  metadata:
                    description: Each cluster's labels and annotations.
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
                    description: Each cluster's spec.
                    properties:
                      apiServer:
                        description: How the Kubernetes API is reached.
                        properties:
                          dns:
                            description: Publish a name for the endpoint, and keep its record in Designate.
                            properties:
                              name:
                                description: The endpoint's host name, in lower case.
                                maxLength: 253
                                minLength: 1
                                type: string
                              placeholder:
                                description: Stands in until the address is known, so that no resolver remembers the name as missing. The default is 203.0.113.123.
                                type: string
                              ttl:
                                description: Seconds for which resolvers may keep the address. The default is 60.
                                format: int32
                                minimum: 1.0
                                type: integer
                              zone:
                                description: The zone's name or id. The default is the project's longest zone that the name is in.
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          enableFloatingIP:
                            description: Give the endpoint a floating IP. The default is true.
                            type: boolean
                          fixedIP:
                            description: The load balancer's own address, or the virtual IP. With neither and no floating IP it is the endpoint, which you serve.
                            type: string
                          floatingIP:
                            description: The floating IP to use. One that exists already is kept when the cluster is deleted.
                            type: string
                          managedLoadBalancer:
                            description: Put an Octavia load balancer in front of the control plane.
                            properties:
                              additionalPorts:
                                description: More TCP ports to forward to the control plane.
                                items:
                                  format: int32
                                  type: integer
                                type: array
                                x-kubernetes-list-type: set
                              allowCrossAZLoadBalancerMembers:
                                description: Let each zone's load balancer send traffic to the machines of the other zones too. The default is false.
                                type: boolean
                              allowedCIDRs:
                                description: Who may connect. The cluster's subnets, router and bastion are added. The default is anyone.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: set
                              availabilityZone:
                                description: The name of an Octavia availability zone.
                                type: string
                              availabilityZoneSubnets:
                                description: A load balancer in each of these zones, in place of a single one. The endpoint must be a DNS name.
                                items:
                                  description: The place of one zone's load balancer.
                                  properties:
                                    availabilityZone:
                                      description: The name of an Octavia availability zone. Its members are the machines in Nova's zone of that name.
                                      maxLength: 255
                                      minLength: 1
                                      type: string
                                    subnet:
                                      description: The subnet for its address. The default is the zone's managed subnet, or else that of a single load balancer.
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
                                  required:
                                  - availabilityZone
                                  type: object
                                maxItems: 8
                                type: array
                                x-kubernetes-list-map-keys:
                                - availabilityZone
                                x-kubernetes-list-type: map
                              enabled:
                                default: true
                                description: False is the same as leaving the load balancer out.
                                type: boolean
                              flavor:
                                description: The name of an Octavia flavor.
                                type: string
                              monitor:
                                description: The health check's timing.
                                properties:
                                  delay:
                                    description: Seconds between checks. The default is 10.
                                    format: int32
                                    minimum: 0.0
                                    type: integer
                                  maxRetries:
                                    description: Good checks before a member gets traffic. The default is 5.
                                    format: int32
                                    maximum: 10.0
                                    minimum: 0.0
                                    type: integer
                                  maxRetriesDown:
                                    description: Failed checks before it gets none. The default is 3.
                                    format: int32
                                    maximum: 10.0
                                    minimum: 1.0
                                    type: integer
                                  timeout:
                                    description: Seconds to wait for an answer. The default is 5.
                                    format: int32
                                    minimum: 0.0
                                    type: integer
                                type: object
                              network:
                                description: The network for the load balancer's address. The default is the cluster's.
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
                              provider:
                                description: An Octavia provider, such as `amphora` or `ovn`. The default is the cloud's.
                                type: string
                              subnets:
                                description: The first of these is the subnet for the load balancer's address.
                                items:
                                  description: An existing resource, by id or by a filter.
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
                                type: array
                            type: object
                          port:
                            description: The API's port, on the load balancer and on the machines. The default is 6443.
                            format: int32
                            maximum: 65535.0
                            minimum: 0.0
                            type: integer
                          virtualIP:
                            description: Reserve an address that the control-plane machines may pass between them, as kube-vip does. It needs no Octavia.
                            properties:
                              enabled:
                                default: true
                                description: False is the same as leaving it out.
                                type: boolean
                            type: object
                        type: object
                      bastion:
                        description: A server through which to reach the machines by SSH.
                        properties:
                          allowedCIDRs:
                            description: Who may reach it by SSH, under managed security groups. The default is anyone.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: set
                          availabilityZone:
                            description: Its zone. By default Nova chooses.
                            type: string
                          enabled:
                            default: true
                            description: False deletes the bastion.
                            type: boolean
                          floatingIP:
                            description: The floating IP to use. By default one is allocated.
                            format: ipv4
                            type: string
                          spec:
                            description: Its server. It always uses the cluster's credentials.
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
                        type: object
                        x-kubernetes-validations:
                        - message: an enabled bastion needs a spec
                          rule: "!self.enabled || has(self.spec)"
                      cleanup:
                        description: What is deleted, with the cluster, of the load balancers and volumes that its workload made.
                        properties:
                          clusterName:
                            description: The name that your own cloud controller manager and CSI driver use. No other cluster in the project may have it.
                            maxLength: 200
                            minLength: 1
                            type: string
                          loadBalancers:
                            description: The load balancers of Services, with their floating IPs and security groups, and the Pods' routes. The default is `Delete`.
                            enum:
                            - Keep
                            - Delete
                            type: string
                          volumes:
                            description: The Cinder CSI driver's volumes and snapshots, but for those that the workload wants retained. The default is `Keep`.
                            enum:
                            - Keep
                            - Delete
                            type: string
                        type: object
                      cloudProvider:
                        description: Write `cloud.conf`, and run the cloud controller manager with it. `{}` is enough.
                        properties:
                          allowPassword:
                            description: Where the cloud refuses to make an application credential, send the password of `identityRef` in its place.
                            type: boolean
                          clusterName:
                            description: The name in the cloud resources that the cluster makes. The default is unique. It cannot change once it is in use.
                            maxLength: 128
                            minLength: 1
                            type: string
                          config:
                            additionalProperties:
                              additionalProperties:
                                description: A text, a number, true or false, or a list of those.
                                x-kubernetes-preserve-unknown-fields: true
                              type: object
                            description: Keys of `cloud.conf` by section, in place of the generated ones. A list repeats its key, and `[]` drops it.
                            type: object
                          csi:
                            description: Install the Cinder CSI driver in the cluster. `{}` is enough.
                            properties:
                              availabilityZone:
                                description: The Cinder zone of every volume. The default is the node's zone, or Cinder's first where its zones are not Nova's.
                                type: string
                              defaultClass:
                                description: Whether claims that name no class get this one. The default is true.
                                type: boolean
                              storageClass:
                                description: The name of its StorageClass. The default is `cinder`.
                                type: string
                              volumeType:
                                description: The class's Cinder volume type. The default is the project's.
                                type: string
                            type: object
                          enabled:
                            default: true
                            description: False removes everything that was installed.
                            type: boolean
                          imageRepository:
                            description: Takes the place of the Kubernetes project's registry in every default image.
                            type: string
                          imageTags:
                            additionalProperties:
                              type: string
                            description: "The tag of the cloud controller manager and the Cinder CSI plugin for a Kubernetes minor version, as in `\"1.34\": v1.34.1`."
                            type: object
                          images:
                            additionalProperties:
                              type: string
                            description: Whole image references, by container name, in place of the defaults.
                            type: object
                          kubernetesVersion:
                            description: The version whose images are used. The default is that of the oldest control-plane machine.
                            type: string
                          mode:
                            default: InCluster
                            description: "Where the cloud controller manager runs: in the cluster, beside this object, or wherever you install it."
                            enum:
                            - InCluster
                            - Hosted
                            - ConfigOnly
                            type: string
                          proxy:
                            description: The proxy through which the programs in the cluster reach OpenStack. A blueprint's is the default, and `{}` is none.
                            properties:
                              http:
                                description: The proxy's URL for HTTP.
                                type: string
                              https:
                                description: The proxy's URL for HTTPS.
                                type: string
                              noProxy:
                                description: Hosts and ranges to reach directly. The cluster's own are added.
                                items:
                                  type: string
                                type: array
                            type: object
                          roles:
                            description: The roles of the cluster's application credential. The default is `member` and `load-balancer_member`, as far as the user has them.
                            items:
                              type: string
                            maxItems: 16
                            minItems: 1
                            type: array
                        type: object
                      controlPlaneAvailabilityZones:
                        description: The zones in which control-plane machines may run. The default is all of them.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                      controlPlaneEndpoint:
                        description: The Kubernetes API's address. It is filled in when left out, and can be set only once.
                        minProperties: 1
                        properties:
                          host:
                            description: An address or a DNS name.
                            maxLength: 512
                            minLength: 1
                            type: string
                          port:
                            description: A TCP port.
                            format: int32
                            maximum: 65535.0
                            minimum: 1.0
                            type: integer
                        type: object
                      controlPlaneOmitAvailabilityZone:
                        description: Offer no zone to the control plane, so that Nova chooses.
                        type: boolean
                      enableExternalNetwork:
                        description: False uses no external network, and so creates no router or floating IP. The default is true.
                        type: boolean
                      etcd:
                        description: Keep addresses and a security group for the servers of an etcd cluster. A blueprint sets this.
                        properties:
                          managedServerGroup:
                            description: A server group for them.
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
                        type: object
                      externalNetwork:
                        description: The network for the router's gateway and floating IPs. The default is the only external network.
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
                        description: The credentials for the cluster and its machines.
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
                      lifecycle:
                        description: For each type of resource, whether to sync it, only check it, or ignore it. The default is to sync all.
                        properties:
                          bastion:
                            description: The bastion's server, ports and volumes.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          dnsRecord:
                            description: The endpoint's DNS record.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          floatingIP:
                            description: The floating IPs of the endpoint and of the bastion.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          keyPair:
                            description: The managed key pair.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          loadBalancer:
                            description: The load balancer with its parts, and the port of the load balancer or of the virtual IP.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          network:
                            description: The managed network.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          phase:
                            description: Syncs one stage, checks the earlier ones and ignores the later ones. A field for a type wins over it.
                            enum:
                            - network
                            - security
                            - cluster
                            type: string
                          router:
                            description: The router and its interfaces.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          securityGroup:
                            description: The managed security groups and their rules.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          serverGroup:
                            description: The managed server groups.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                          subnet:
                            description: Its subnets.
                            enum:
                            - Sync
                            - Ignore
                            - WarnIfInsufficientAccess
                            - ExistsAndValidates
                            - ExistsAndWarnIfChanges
                            type: string
                        type: object
                      managedNetwork:
                        description: Settings for the network that `managedSubnets` creates.
                        properties:
                          enablePortSecurity:
                            description: False turns off security groups and anti-spoofing on its ports. The default is true.
                            type: boolean
                          mtu:
                            description: The largest packet, in bytes. By default Neutron chooses.
                            format: int32
                            type: integer
                        type: object
                        x-kubernetes-validations:
                        - message: set mtu or enablePortSecurity
                          rule: has(self.mtu) || has(self.enablePortSecurity)
                      managedRouter:
                        description: Settings for the router that `managedSubnets` creates.
                        properties:
                          externalIPs:
                            description: Its addresses on the external network. Choosing them is normally left to administrators.
                            items:
                              description: One address of a router.
                              properties:
                                fixedIP:
                                  description: The address. By default Neutron chooses.
                                  type: string
                                subnet:
                                  description: A subnet of the external network.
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
                              required:
                              - subnet
                              type: object
                            minItems: 1
                            type: array
                        type: object
                        x-kubernetes-validations:
                        - message: set externalIPs
                          rule: has(self.externalIPs)
                      managedSSHKey:
                        description: Generate a key pair for the machines that name none. It is in the Secret `<this object's name>-ssh-key`.
                        properties:
                          enabled:
                            default: true
                            description: False is the same as leaving it out.
                            type: boolean
                        type: object
                      managedSecurityGroups:
                        description: Create security groups for the machines. `{}` is enough.
                        properties:
                          allowAllInClusterTraffic:
                            default: false
                            description: Admit all traffic between the cluster's machines.
                            type: boolean
                          allowAllOutboundTraffic:
                            description: False lets the machines reach only what the cluster needs, and what your own egress rules allow. The default is true.
                            type: boolean
                          clusterNodesSecurityGroupRules:
                            description: More rules for the control plane's and the workers' groups.
                            items:
                              description: A rule. It has at most one kind of remote; with none, it covers every address.
                              properties:
                                description:
                                  description: Stored on the rule when it is created.
                                  type: string
                                direction:
                                  description: Whether the rule covers incoming or outgoing traffic.
                                  enum:
                                  - ingress
                                  - egress
                                  type: string
                                etherType:
                                  description: The address family. The default is that of `remoteIPPrefix`, or else IPv4.
                                  enum:
                                  - IPv4
                                  - IPv6
                                  type: string
                                name:
                                  description: Identifies the rule in this list.
                                  minLength: 1
                                  type: string
                                portRangeMax:
                                  description: The last port, or the ICMP code.
                                  format: int32
                                  type: integer
                                portRangeMin:
                                  description: The first port, or the ICMP type.
                                  format: int32
                                  type: integer
                                protocol:
                                  description: An IP protocol's name or number. The default is every protocol.
                                  type: string
                                remoteGroupID:
                                  description: The id of a group whose members are the remote side.
                                  type: string
                                remoteIPPrefix:
                                  description: The remote side as a CIDR or an address.
                                  type: string
                                remoteManagedGroups:
                                  description: The cluster's own groups whose members are the remote side.
                                  items:
                                    enum:
                                    - bastion
                                    - controlplane
                                    - worker
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: set
                              required:
                              - direction
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          controlPlaneNodesSecurityGroupRules:
                            description: More rules for the control plane's group.
                            items:
                              description: A rule. It has at most one kind of remote; with none, it covers every address.
                              properties:
                                description:
                                  description: Stored on the rule when it is created.
                                  type: string
                                direction:
                                  description: Whether the rule covers incoming or outgoing traffic.
                                  enum:
                                  - ingress
                                  - egress
                                  type: string
                                etherType:
                                  description: The address family. The default is that of `remoteIPPrefix`, or else IPv4.
                                  enum:
                                  - IPv4
                                  - IPv6
                                  type: string
                                name:
                                  description: Identifies the rule in this list.
                                  minLength: 1
                                  type: string
                                portRangeMax:
                                  description: The last port, or the ICMP code.
                                  format: int32
                                  type: integer
                                portRangeMin:
                                  description: The first port, or the ICMP type.
                                  format: int32
                                  type: integer
                                protocol:
                                  description: An IP protocol's name or number. The default is every protocol.
                                  type: string
                                remoteGroupID:
                                  description: The id of a group whose members are the remote side.
                                  type: string
                                remoteIPPrefix:
                                  description: The remote side as a CIDR or an address.
                                  type: string
                                remoteManagedGroups:
                                  description: The cluster's own groups whose members are the remote side.
                                  items:
                                    enum:
                                    - bastion
                                    - controlplane
                                    - worker
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: set
                              required:
                              - direction
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          workerNodesSecurityGroupRules:
                            description: More rules for the workers' group.
                            items:
                              description: A rule. It has at most one kind of remote; with none, it covers every address.
                              properties:
                                description:
                                  description: Stored on the rule when it is created.
                                  type: string
                                direction:
                                  description: Whether the rule covers incoming or outgoing traffic.
                                  enum:
                                  - ingress
                                  - egress
                                  type: string
                                etherType:
                                  description: The address family. The default is that of `remoteIPPrefix`, or else IPv4.
                                  enum:
                                  - IPv4
                                  - IPv6
                                  type: string
                                name:
                                  description: Identifies the rule in this list.
                                  minLength: 1
                                  type: string
                                portRangeMax:
                                  description: The last port, or the ICMP code.
                                  format: int32
                                  type: integer
                                portRangeMin:
                                  description: The first port, or the ICMP type.
                                  format: int32
                                  type: integer
                                protocol:
                                  description: An IP protocol's name or number. The default is every protocol.
                                  type: string
                                remoteGroupID:
                                  description: The id of a group whose members are the remote side.
                                  type: string
                                remoteIPPrefix:
                                  description: The remote side as a CIDR or an address.
                                  type: string
                                remoteManagedGroups:
                                  description: The cluster's own groups whose members are the remote side.
                                  items:
                                    enum:
                                    - bastion
                                    - controlplane
                                    - worker
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: set
                              required:
                              - direction
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                        type: object
                      managedSubnets:
                        description: "Create a network with these subnets, and a router: for each address family one subnet, or one for each zone."
                        items:
                          description: A subnet to create.
                          properties:
                            allocationPools:
                              description: The parts of the range from which addresses are handed out. The default is all of it.
                              items:
                                description: A run of addresses.
                                properties:
                                  end:
                                    description: The last address.
                                    minLength: 1
                                    type: string
                                  start:
                                    description: The first address.
                                    minLength: 1
                                    type: string
                                required:
                                - end
                                - start
                                type: object
                              type: array
                            cidr:
                              description: The address range. The default is the next free eighth of `networkCIDR`, or the next /64 if that is IPv6.
                              minLength: 1
                              type: string
                            dnsNameservers:
                              description: The DNS servers that machines are told to use.
                              items:
                                type: string
                              type: array
                            failureDomain:
                              description: The zone whose machines use this subnet. One with no zone serves all the others.
                              minLength: 1
                              type: string
                            ipv6Mode:
                              description: How IPv6 machines get their addresses. The default is `dhcpv6-stateful` beside other subnets, and else none.
                              enum:
                              - dhcpv6-stateful
                              - dhcpv6-stateless
                              - slaac
                              type: string
                          type: object
                        maxItems: 16
                        type: array
                      network:
                        description: An existing network to use in place of `managedSubnets`.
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
                      networkCIDR:
                        description: The range from which managed subnets that have no `cidr` get theirs.
                        type: string
                      primarySubnet:
                        description: The one subnet for new machines' default ports and for a new load balancer's address.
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
                      router:
                        description: An existing router. A managed subnet is attached to it, and no router is created.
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
                      subnets:
                        description: Existing subnets of one network to use. The default is every subnet of `network`.
                        items:
                          description: An existing resource, by id or by a filter.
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
                        type: array
                      tags:
                        description: Tags for the cluster's resources and its machines' servers and ports.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: set
                    required:
                    - identityRef
                    type: object
                    x-kubernetes-validations:
                    - message: "with enableExternalNetwork: false, apiServer.enableFloatingIP must be false too"
                      rule: "!has(self.enableExternalNetwork) || self.enableExternalNetwork || (has(self.apiServer) && has(self.apiServer.enableFloatingIP) && !self.apiServer.enableFloatingIP)"
                    - message: "with enableExternalNetwork: false, the bastion can have no floatingIP"
                      rule: "!has(self.enableExternalNetwork) || self.enableExternalNetwork || !has(self.bastion) || !has(self.bastion.floatingIP)"
                required:
                - spec
                type: object
            required:
            - template
            type: object
        required:
        - spec
        title: OpenStackClusterTemplate
        type: object
    served: true
    storage: true
