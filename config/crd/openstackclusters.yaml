# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    cluster.x-k8s.io/v1beta2: v1beta2
  name: openstackclusters.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackCluster
    plural: openstackclusters
    shortNames:
    - osc
    singular: openstackcluster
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
    - jsonPath: .spec.controlPlaneEndpoint.host
      name: Endpoint
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.network.id
      name: Network
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1beta2
    schema:
      openAPIV3Schema:
        description: The network, security groups and API endpoint of a Cluster API cluster on OpenStack.
        properties:
          spec:
            description: What the cluster needs in OpenStack, apart from its machines.
            properties:
              apiServer:
                description: How the Kubernetes API is reached.
                properties:
                  enableFloatingIP:
                    description: Give the endpoint a floating IP. The default is true.
                    type: boolean
                  fixedIP:
                    description: The balancer's own address. With no balancer and no floating IP it is the endpoint, which you must serve.
                    type: string
                  floatingIP:
                    description: The floating IP to use. One that exists already is kept when the cluster is deleted.
                    type: string
                  managedLoadBalancer:
                    description: Put an Octavia load balancer in front of the control plane.
                    properties:
                      enabled:
                        default: true
                        description: False is the same as leaving the balancer out.
                        type: boolean
                    type: object
                  port:
                    description: The API's port, on the balancer and on the machines. The default is 6443.
                    format: int32
                    maximum: 65535.0
                    minimum: 0.0
                    type: integer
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
                    description: The entry of `clouds.yaml` to use.
                    minLength: 1
                    type: string
                  name:
                    description: A Secret in this namespace, with the key `clouds.yaml` and optionally `cacert`.
                    minLength: 1
                    type: string
                  region:
                    description: Takes the place of the entry's `region_name`.
                    type: string
                  type:
                    default: Secret
                    description: What `name` refers to.
                    enum:
                    - Secret
                    type: string
                required:
                - cloudName
                - name
                type: object
                x-kubernetes-validations:
                - message: region cannot be changed
                  rule: "has(self.region) ? has(oldSelf.region) && self.region == oldSelf.region : !has(oldSelf.region)"
              managedSecurityGroups:
                description: Create security groups for the machines. `{}` is enough.
                properties:
                  allowAllInClusterTraffic:
                    default: false
                    description: Admit all traffic between the cluster's machines.
                    type: boolean
                  clusterNodesSecurityGroupRules:
                    description: More rules for both groups.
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
                description: Create a network with this subnet, and a router if there is an external network.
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
                      description: The address range.
                      minLength: 1
                      type: string
                    dnsNameservers:
                      description: The DNS servers that machines are told to use.
                      items:
                        type: string
                      type: array
                  required:
                  - cidr
                  type: object
                maxItems: 1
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
            - fieldPath: .network
              message: cannot be changed
              rule: "has(self.network) ? has(oldSelf.network) && self.network == oldSelf.network : !has(oldSelf.network)"
            - fieldPath: .subnets
              message: cannot be changed
              rule: "has(self.subnets) ? has(oldSelf.subnets) && self.subnets == oldSelf.subnets : !has(oldSelf.subnets)"
            - fieldPath: .router
              message: cannot be changed
              rule: "has(self.router) ? has(oldSelf.router) && self.router == oldSelf.router : !has(oldSelf.router)"
            - fieldPath: .externalNetwork
              message: cannot be changed
              rule: "has(self.externalNetwork) ? has(oldSelf.externalNetwork) && self.externalNetwork == oldSelf.externalNetwork : !has(oldSelf.externalNetwork)"
            - fieldPath: .enableExternalNetwork
              message: cannot be changed
              rule: "has(self.enableExternalNetwork) ? has(oldSelf.enableExternalNetwork) && self.enableExternalNetwork == oldSelf.enableExternalNetwork : !has(oldSelf.enableExternalNetwork)"
            - fieldPath: .apiServer
              message: cannot be changed
              rule: "has(self.apiServer) ? has(oldSelf.apiServer) && self.apiServer == oldSelf.apiServer : !has(oldSelf.apiServer)"
            - fieldPath: .controlPlaneEndpoint.host
              message: cannot be changed once it is set
              rule: "!(has(oldSelf.controlPlaneEndpoint) && has(oldSelf.controlPlaneEndpoint.host)) || (has(self.controlPlaneEndpoint) && has(self.controlPlaneEndpoint.host) && self.controlPlaneEndpoint.host == oldSelf.controlPlaneEndpoint.host)"
            - fieldPath: .controlPlaneEndpoint.port
              message: cannot be changed once it is set
              rule: "!(has(oldSelf.controlPlaneEndpoint) && has(oldSelf.controlPlaneEndpoint.port)) || (has(self.controlPlaneEndpoint) && has(self.controlPlaneEndpoint.port) && self.controlPlaneEndpoint.port == oldSelf.controlPlaneEndpoint.port)"
            - fieldPath: .managedSubnets
              message: only dnsNameservers can be changed
              rule: "(has(oldSelf.managedSubnets) && size(oldSelf.managedSubnets) > 0) ? (has(self.managedSubnets) && size(self.managedSubnets) > 0) && (has(self.managedSubnets[0].cidr) ? has(oldSelf.managedSubnets[0].cidr) && self.managedSubnets[0].cidr == oldSelf.managedSubnets[0].cidr : !has(oldSelf.managedSubnets[0].cidr)) && (has(self.managedSubnets[0].allocationPools) ? has(oldSelf.managedSubnets[0].allocationPools) && self.managedSubnets[0].allocationPools == oldSelf.managedSubnets[0].allocationPools : !has(oldSelf.managedSubnets[0].allocationPools)) : !(has(self.managedSubnets) && size(self.managedSubnets) > 0)"
            - fieldPath: .managedSecurityGroups
              message: cannot be removed
              rule: has(self.managedSecurityGroups) || !has(oldSelf.managedSecurityGroups)
          status:
            description: The cluster as last seen in the cloud.
            properties:
              apiServerManagedLoadBalancer:
                description: The API's load balancer.
                properties:
                  id:
                    description: Its id.
                    type: string
                  internalIP:
                    description: Its address on its own network.
                    type: string
                  ip:
                    description: Its floating IP, if it has one.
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
              controlPlaneSecurityGroup:
                description: The control plane's managed group.
                properties:
                  id:
                    description: Its id.
                    type: string
                  name:
                    description: Its name.
                    type: string
                required:
                - id
                - name
                type: object
              externalNetwork:
                description: The network that floating IPs come from.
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
              failureDomains:
                description: Nova's available zones, by name.
                items:
                  description: A zone in which machines can run.
                  properties:
                    controlPlane:
                      description: Whether control-plane machines may run there.
                      type: boolean
                    name:
                      description: The zone's name.
                      maxLength: 256
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              initialization:
                description: Read by Cluster API.
                properties:
                  provisioned:
                    description: Once true, it stays true.
                    type: boolean
                type: object
              network:
                description: The machines' network.
                properties:
                  id:
                    description: Its id.
                    type: string
                  name:
                    description: Its name.
                    type: string
                  subnets:
                    description: The subnets.
                    items:
                      description: A subnet.
                      properties:
                        cidr:
                          description: Its address range.
                          type: string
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
                      - cidr
                      - id
                      - name
                      type: object
                    type: array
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
              router:
                description: The router between the two.
                properties:
                  id:
                    description: Its id.
                    type: string
                  ips:
                    description: Its addresses on the external network.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: set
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
              workerSecurityGroup:
                description: The workers' managed group.
                properties:
                  id:
                    description: Its id.
                    type: string
                  name:
                    description: Its name.
                    type: string
                required:
                - id
                - name
                type: object
            type: object
        required:
        - spec
        title: OpenStackCluster
        type: object
    served: true
    storage: true
    subresources:
      status: {}
