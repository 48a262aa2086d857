# Generated from api/. Run hack/generate after a change there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  labels:
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
  name: openstackblueprints.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  names:
    categories:
    - cluster-api
    kind: OpenStackBlueprint
    plural: openstackblueprints
    shortNames:
    - osb
    singular: openstackblueprint
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.endpoint
      name: Endpoint
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.hibernation
      name: Hibernation
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A whole Cluster API cluster on OpenStack, from one short spec.
        properties:
          spec:
            description: The cluster. Its Cluster and the other generated objects take their names from this one.
            properties:
              addons:
                description: What is installed in the cluster and kept current.
                properties:
                  autoscaler:
                    description: The cluster autoscaler, for the groups that have `autoscaling`. `{}` is enough.
                    properties:
                      expander:
                        description: How it chooses among the groups that could grow. The default is `least-waste`.
                        enum:
                        - least-waste
                        - least-nodes
                        - most-pods
                        - priority
                        - random
                        type: string
                      image:
                        description: By default that of the control plane's minor version. Another must be among `--allowed-hosted-images`.
                        type: string
                      scaleDownUnneededSeconds:
                        description: How long a Node is not needed before it goes. The default is 600.
                        format: int32
                        minimum: 0.0
                        type: integer
                      scaleDownUtilizationPercent:
                        description: A Node whose Pods request less of it than this may go. The default is 50.
                        format: int32
                        maximum: 100.0
                        minimum: 0.0
                        type: integer
                    type: object
                  charts:
                    description: Helm charts. They need Cluster API's Helm add-on provider.
                    items:
                      description: A Helm release in the cluster. Removing it here uninstalls it.
                      properties:
                        chart:
                          description: The chart's name. The default is the release's.
                          type: string
                        credentials:
                          description: A Docker configuration with the login to an OCI repository.
                          properties:
                            key:
                              description: The value's key.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        name:
                          description: The release's name.
                          maxLength: 53
                          minLength: 1
                          type: string
                        namespace:
                          description: It is created if need be. The default is the release's name.
                          type: string
                        repository:
                          description: An `https://`, `http://` or `oci://` URL.
                          type: string
                        values:
                          description: Helm values. They are not a template.
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          description: The chart's version.
                          type: string
                      required:
                      - name
                      - repository
                      - version
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  cni:
                    description: The plugin that gives Pods their network. The condition `CNIReady` tells its health.
                    properties:
                      imageRepository:
                        description: Takes the place of the plugin's own registry and project, such as `ghcr.io/flannel-io`.
                        type: string
                      repository:
                        description: Takes the place of the Helm repository of Cilium or Calico.
                        type: string
                      type:
                        description: The default is `Flannel`. `Cilium` and `Calico` need Cluster API's Helm add-on provider.
                        enum:
                        - Flannel
                        - Cilium
                        - Calico
                        type: string
                      values:
                        description: Helm values, merged over the generated ones.
                        x-kubernetes-preserve-unknown-fields: true
                      version:
                        description: The version of that chart.
                        type: string
                    type: object
                  metricsServer:
                    description: metrics-server, and kubelet certificates that the cluster's CA signs. `{}` is enough.
                    properties:
                      image:
                        description: By default one that fits the Kubernetes version, from `imageRepository`.
                        type: string
                    type: object
                type: object
              agentImage:
                description: The image of capo-rs that runs in the cluster, for `backup` and `etcd`. The default is the manager's own.
                type: string
              backup:
                description: Backups of the cluster. `{}` is enough.
                properties:
                  deleteWithCluster:
                    description: True deletes the backups with the cluster.
                    type: boolean
                  identityRef:
                    description: The credentials of the project that has the container. The default is the cluster's.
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
                  keep:
                    description: How many are kept. The default is 28.
                    format: int32
                    maximum: 1000.0
                    minimum: 1.0
                    type: integer
                  maxAgeDays:
                    description: Older ones go too, but never the newest.
                    format: int32
                    maximum: 36500.0
                    minimum: 1.0
                    type: integer
                  s3:
                    description: An S3 bucket, in place of Swift.
                    properties:
                      bucket:
                        description: Its name.
                        type: string
                      endpoint:
                        description: Such as `https://s3.example.com`.
                        type: string
                      region:
                        description: The default is `us-east-1`.
                        type: string
                      secretName:
                        description: A Secret with `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and optionally `ca.crt`. The control plane gets them.
                        type: string
                    required:
                    - bucket
                    - endpoint
                    - secretName
                    type: object
                  schedule:
                    description: Five fields of cron, in UTC. The default is `0 */6 * * *`.
                    type: string
                type: object
              channel:
                description: A document that gives recommended and required versions, and an image for each version.
                properties:
                  configMap:
                    description: The ConfigMap's name.
                    type: string
                  key:
                    description: The default is `channel.yaml`.
                    type: string
                required:
                - configMap
                type: object
              controlPlane:
                description: The control plane's machines.
                properties:
                  architecture:
                    description: Chooses among the channel's images, and is checked against the image. The channel's default is `amd64`.
                    enum:
                    - amd64
                    - arm64
                    type: string
                  audit:
                    description: Logs the API's requests on each control-plane machine. `{}` is enough.
                    properties:
                      maxAgeDays:
                        description: How long they are kept. The default is 30.
                        format: int32
                        minimum: 1.0
                        type: integer
                      maxBackups:
                        description: How many rotated logs are kept. The default is 10.
                        format: int32
                        minimum: 1.0
                        type: integer
                      maxSizeMiB:
                        description: The size at which the log is rotated. The default is 100.
                        format: int32
                        minimum: 1.0
                        type: integer
                      policy:
                        description: What is logged. The default has every change and every read of a Secret, and never a Secret's content.
                        properties:
                          apiVersion:
                            description: May be left out.
                            type: string
                          kind:
                            description: May be left out.
                            type: string
                          omitManagedFields:
                            description: Leaves `managedFields` out of the bodies.
                            type: boolean
                          omitStages:
                            description: The stages that are never logged.
                            items:
                              enum:
                              - RequestReceived
                              - ResponseStarted
                              - ResponseComplete
                              - Panic
                              type: string
                            type: array
                          rules:
                            default: []
                            description: The first that matches a request counts.
                            items:
                              description: Some requests, and how much of them is logged. A list that is left out matches all.
                              properties:
                                level:
                                  description: How much.
                                  enum:
                                  - None
                                  - Metadata
                                  - Request
                                  - RequestResponse
                                  type: string
                                namespaces:
                                  description: In these namespaces.
                                  items:
                                    type: string
                                  type: array
                                nonResourceURLs:
                                  description: For these paths, which are no resources. One may end in `*`.
                                  items:
                                    type: string
                                  type: array
                                omitManagedFields:
                                  description: Takes the place of the policy's.
                                  type: boolean
                                omitStages:
                                  description: More stages that are not logged.
                                  items:
                                    enum:
                                    - RequestReceived
                                    - ResponseStarted
                                    - ResponseComplete
                                    - Panic
                                    type: string
                                  type: array
                                resources:
                                  description: For these resources.
                                  items:
                                    description: Resources of one API group.
                                    properties:
                                      group:
                                        description: The default is the core group.
                                        type: string
                                      resourceNames:
                                        description: Only those with these names.
                                        items:
                                          type: string
                                        type: array
                                      resources:
                                        description: Such as `pods` or `pods/log`.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                userGroups:
                                  description: By members of these groups.
                                  items:
                                    type: string
                                  type: array
                                users:
                                  description: By these users.
                                  items:
                                    type: string
                                  type: array
                                verbs:
                                  description: With these verbs.
                                  items:
                                    type: string
                                  type: array
                              required:
                              - level
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  certificateSANs:
                    description: More names and addresses for the API's certificate.
                    items:
                      type: string
                    type: array
                  containerdVolume:
                    description: A Cinder volume for containerd's images and containers.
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
                  drainTimeoutSeconds:
                    description: How long a machine's drain may take before it is deleted anyway. By default there is no limit.
                    format: int32
                    minimum: 0.0
                    type: integer
                  encryption:
                    description: Encrypts Secrets in etcd, with a generated key. `{}` is enough.
                    properties:
                      rotateAfterDays:
                        description: Replaces the key when it is this old. By default that happens only on request.
                        format: int32
                        maximum: 3650.0
                        minimum: 1.0
                        type: integer
                    type: object
                  etcdVolume:
                    description: A Cinder volume for etcd's data.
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
                  extraArgs:
                    description: More flags for each component, by name and without the dashes.
                    properties:
                      apiServer:
                        additionalProperties:
                          type: string
                        description: For kube-apiserver.
                        type: object
                      controllerManager:
                        additionalProperties:
                          type: string
                        description: For kube-controller-manager.
                        type: object
                      etcd:
                        additionalProperties:
                          type: string
                        description: For etcd.
                        type: object
                      scheduler:
                        additionalProperties:
                          type: string
                        description: For kube-scheduler.
                        type: object
                    type: object
                  featureGates:
                    additionalProperties:
                      type: boolean
                    description: Feature gates for the API server, the controller manager and the scheduler.
                    type: object
                  files:
                    description: Files to write.
                    items:
                      description: A file. It has `content` or `base64FromSecret`.
                      properties:
                        base64FromSecret:
                          description: A Secret's value that holds the file's content in base64.
                          properties:
                            key:
                              description: The value's key.
                              type: string
                            name:
                              description: The Secret's name.
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        content:
                          description: Its text.
                          type: string
                        owner:
                          description: "`USER:GROUP`. The default is root."
                          type: string
                        path:
                          description: An absolute path.
                          type: string
                        permissions:
                          description: In octal. The default is `0644`, or `0600` for one from a Secret.
                          type: string
                      required:
                      - path
                      type: object
                    type: array
                  kubelet:
                    description: The kubelet's settings, over the cluster's.
                    properties:
                      allowedUnsafeSysctls:
                        description: Further sysctls that Pods may set, such as `net.core.somaxconn`.
                        items:
                          type: string
                        type: array
                      autoReserve:
                        description: Computes `kubeReserved` from the flavor's CPUs and memory.
                        type: boolean
                      containerLogMaxFiles:
                        description: How many of a container's logs are kept.
                        format: int32
                        minimum: 2.0
                        type: integer
                      containerLogMaxSize:
                        description: The size at which a container's log is rotated, such as `50Mi`.
                        type: string
                      cpuCFSQuota:
                        description: False does not enforce CPU limits.
                        type: boolean
                      cpuManagerPolicy:
                        description: "`static` gives Guaranteed Pods CPUs of their own. It needs CPU to be reserved."
                        enum:
                        - none
                        - static
                        type: string
                      evictionHard:
                        additionalProperties:
                          type: string
                        description: "When Pods are evicted at once, such as `memory.available: 500Mi`. The other signals keep their defaults."
                        type: object
                      evictionMaxPodGracePeriod:
                        description: The most seconds that a Pod gets to end in a soft eviction.
                        format: int32
                        type: integer
                      evictionSoft:
                        additionalProperties:
                          type: string
                        description: When Pods are evicted after a grace period.
                        type: object
                      evictionSoftGracePeriod:
                        additionalProperties:
                          type: string
                        description: That period for each signal, such as `1m30s`.
                        type: object
                      featureGates:
                        additionalProperties:
                          type: boolean
                        description: The kubelet's feature gates.
                        type: object
                      imageGCHighThresholdPercent:
                        description: How full the disk is when images are removed. The default is 85.
                        format: int32
                        maximum: 100.0
                        minimum: 1.0
                        type: integer
                      imageGCLowThresholdPercent:
                        description: How full it is when that stops. The default is 80.
                        format: int32
                        maximum: 99.0
                        minimum: 0.0
                        type: integer
                      kubeReserved:
                        additionalProperties:
                          description: IntOrString is a type that can hold an int32 or a string.  When used in JSON or YAML marshalling and unmarshalling, it produces or consumes the inner type.  This allows you to have, for example, a JSON field that can accept a name or number.
                          x-kubernetes-int-or-string: true
                        description: Amounts of `cpu`, `memory`, `ephemeral-storage` and `pid` to keep for Kubernetes' own daemons.
                        type: object
                      maxParallelImagePulls:
                        description: How many.
                        format: int32
                        minimum: 1.0
                        type: integer
                      maxPods:
                        description: The most Pods on a Node. The default is 110.
                        format: int32
                        minimum: 1.0
                        type: integer
                      podPidsLimit:
                        description: The most processes in a Pod.
                        format: int64
                        minimum: -1.0
                        type: integer
                      reservedSystemCPUs:
                        description: The CPUs that no Pod gets, such as `0-1`.
                        type: string
                      seccompDefault:
                        description: True gives every Pod the runtime's seccomp profile.
                        type: boolean
                      serializeImagePulls:
                        description: False pulls several images at once.
                        type: boolean
                      shutdownGracePeriod:
                        description: How long Pods get to end when the machine shuts down, such as `30s`.
                        type: string
                      systemReserved:
                        additionalProperties:
                          description: IntOrString is a type that can hold an int32 or a string.  When used in JSON or YAML marshalling and unmarshalling, it produces or consumes the inner type.  This allows you to have, for example, a JSON field that can accept a name or number.
                          x-kubernetes-int-or-string: true
                        description: Likewise for the rest of the system.
                        type: object
                      topologyManagerPolicy:
                        description: How a Pod's CPUs, memory and devices are kept on one NUMA node.
                        enum:
                        - none
                        - best-effort
                        - restricted
                        - single-numa-node
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels for the Nodes.
                    type: object
                  machine:
                    description: An OpenStackMachine's spec. With a `channel`, `image` may be left out.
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
                    type: object
                  maxSurge:
                    description: 1 adds a new machine before an old one goes. 0 needs no spare host, and 3 replicas. The default is 1.
                    format: int32
                    maximum: 1.0
                    minimum: 0.0
                    type: integer
                  oidc:
                    description: Lets people log in with tokens from OpenID Connect issuers.
                    properties:
                      issuers:
                        description: Those whose tokens are accepted.
                        items:
                          description: One issuer of tokens.
                          properties:
                            audiences:
                              description: A token's `aud` must have one of these, which is usually the client id.
                              items:
                                type: string
                              minItems: 1
                              type: array
                            ca:
                              description: The CA of the issuer's certificate, in PEM. The default is the machine's CAs.
                              type: string
                            groupsClaim:
                              description: The claim that lists the user's groups. The default is `groups`.
                              type: string
                            groupsPrefix:
                              description: Put before each group. The default is `oidc:`.
                              type: string
                            requiredClaims:
                              additionalProperties:
                                type: string
                              description: Claims that a token must have, with their values.
                              type: object
                            url:
                              description: Its HTTPS URL, as in a token's `iss`.
                              type: string
                            usernameClaim:
                              description: The claim that names the user. The default is `sub`.
                              type: string
                            usernamePrefix:
                              description: Put before that name. The default is `oidc:`, so that no token can name one of Kubernetes' own users.
                              type: string
                          required:
                          - audiences
                          - url
                          type: object
                        maxItems: 64
                        minItems: 1
                        type: array
                        x-kubernetes-list-map-keys:
                        - url
                        x-kubernetes-list-type: map
                    required:
                    - issuers
                    type: object
                  paused:
                    description: True starts no roll. The pool is still scaled and repaired.
                    type: boolean
                  postKubeadmCommands:
                    description: Likewise, after kubeadm.
                    items:
                      type: string
                    type: array
                  preKubeadmCommands:
                    description: Shell commands to run before kubeadm, each as a script of its own.
                    items:
                      type: string
                    type: array
                  replicas:
                    description: How many machines. The default is 1. With `autoscaling` it is only the number to start with.
                    format: int32
                    maximum: 10000.0
                    minimum: 0.0
                    type: integer
                  rolloutAfter:
                    description: Machines that are older than this are replaced, once that time has come. `capo-rs roll` sets it.
                    format: date-time
                    type: string
                  taints:
                    description: Taints for the Nodes. On the control plane they replace kubeadm's, so `[]` lets it run anything.
                    items:
                      description: A Node's taint.
                      properties:
                        effect:
                          description: What it does to Pods that do not tolerate it.
                          enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                          type: string
                        key:
                          description: Its key.
                          type: string
                        value:
                          description: Its value.
                          type: string
                      required:
                      - effect
                      - key
                      type: object
                    type: array
                  volumeDetachTimeoutSeconds:
                    description: Likewise for the wait until its volumes are detached.
                    format: int32
                    minimum: 0.0
                    type: integer
                required:
                - machine
                type: object
              deletionProtection:
                description: True refuses the deletion of this object, its Cluster, OpenStackCluster and control plane, and the namespace.
                type: boolean
              etcd:
                description: Machines for etcd alone, in place of an etcd on the control plane.
                properties:
                  image:
                    description: etcd's container image. The default is the one that the machine's kubeadm would take.
                    type: string
                  machine:
                    description: An OpenStackMachine's spec. Its image needs cloud-init, containerd and kubeadm, as a node's has.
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
                  replicas:
                    description: 3, the default, or 5.
                    format: int32
                    type: integer
                required:
                - machine
                type: object
              externalEtcd:
                description: An etcd of your own, in place of one on the control plane.
                properties:
                  endpoints:
                    description: Its members' HTTPS URLs.
                    items:
                      type: string
                    maxItems: 50
                    minItems: 1
                    type: array
                required:
                - endpoints
                type: object
              files:
                description: Files to write.
                items:
                  description: A file. It has `content` or `base64FromSecret`.
                  properties:
                    base64FromSecret:
                      description: A Secret's value that holds the file's content in base64.
                      properties:
                        key:
                          description: The value's key.
                          type: string
                        name:
                          description: The Secret's name.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    content:
                      description: Its text.
                      type: string
                    owner:
                      description: "`USER:GROUP`. The default is root."
                      type: string
                    path:
                      description: An absolute path.
                      type: string
                    permissions:
                      description: In octal. The default is `0644`, or `0600` for one from a Secret.
                      type: string
                  required:
                  - path
                  type: object
                type: array
              healthCheck:
                description: When machines are replaced for being unhealthy.
                properties:
                  enabled:
                    default: true
                    description: False generates none.
                    type: boolean
                  nodeStartupTimeoutSeconds:
                    description: How long a machine may take to become a Node. The default is 600, and 0 is for ever.
                    format: int32
                    minimum: 0.0
                    type: integer
                  unhealthyTimeoutSeconds:
                    description: How long a Node may be not Ready. The default is 300.
                    format: int32
                    minimum: 0.0
                    type: integer
                type: object
              hibernation:
                description: Gives up the cluster's servers for a while, and keeps its data.
                properties:
                  enabled:
                    description: True hibernates the cluster and false keeps it awake, whatever the schedules say.
                    type: boolean
                  schedules:
                    description: It hibernates during each of these.
                    items:
                      description: A time that comes every week.
                      properties:
                        days:
                          description: The days on which it begins. The default is every day.
                          items:
                            enum:
                            - Monday
                            - Tuesday
                            - Wednesday
                            - Thursday
                            - Friday
                            - Saturday
                            - Sunday
                            type: string
                          type: array
                        end:
                          description: Up to `24:00`. One before the start is on the next day.
                          type: string
                        start:
                          description: Such as `22:00`.
                          type: string
                        timeZone:
                          description: Such as `Europe/Berlin`. The default is UTC.
                          type: string
                      required:
                      - end
                      - start
                      type: object
                    maxItems: 16
                    type: array
                type: object
              imageRepository:
                description: Takes the place of the Kubernetes project's registry, for kubeadm and the cloud provider.
                type: string
              infrastructure:
                description: The OpenStackCluster's spec. By default it has a network, security groups, a load balancer and the cloud provider.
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
              kubeVIPImage:
                description: The image of kube-vip, which runs when `infrastructure.apiServer.virtualIP` is set.
                type: string
              kubelet:
                description: The kubelet's settings on every machine.
                properties:
                  allowedUnsafeSysctls:
                    description: Further sysctls that Pods may set, such as `net.core.somaxconn`.
                    items:
                      type: string
                    type: array
                  autoReserve:
                    description: Computes `kubeReserved` from the flavor's CPUs and memory.
                    type: boolean
                  containerLogMaxFiles:
                    description: How many of a container's logs are kept.
                    format: int32
                    minimum: 2.0
                    type: integer
                  containerLogMaxSize:
                    description: The size at which a container's log is rotated, such as `50Mi`.
                    type: string
                  cpuCFSQuota:
                    description: False does not enforce CPU limits.
                    type: boolean
                  cpuManagerPolicy:
                    description: "`static` gives Guaranteed Pods CPUs of their own. It needs CPU to be reserved."
                    enum:
                    - none
                    - static
                    type: string
                  evictionHard:
                    additionalProperties:
                      type: string
                    description: "When Pods are evicted at once, such as `memory.available: 500Mi`. The other signals keep their defaults."
                    type: object
                  evictionMaxPodGracePeriod:
                    description: The most seconds that a Pod gets to end in a soft eviction.
                    format: int32
                    type: integer
                  evictionSoft:
                    additionalProperties:
                      type: string
                    description: When Pods are evicted after a grace period.
                    type: object
                  evictionSoftGracePeriod:
                    additionalProperties:
                      type: string
                    description: That period for each signal, such as `1m30s`.
                    type: object
                  featureGates:
                    additionalProperties:
                      type: boolean
                    description: The kubelet's feature gates.
                    type: object
                  imageGCHighThresholdPercent:
                    description: How full the disk is when images are removed. The default is 85.
                    format: int32
                    maximum: 100.0
                    minimum: 1.0
                    type: integer
                  imageGCLowThresholdPercent:
                    description: How full it is when that stops. The default is 80.
                    format: int32
                    maximum: 99.0
                    minimum: 0.0
                    type: integer
                  kubeReserved:
                    additionalProperties:
                      description: IntOrString is a type that can hold an int32 or a string.  When used in JSON or YAML marshalling and unmarshalling, it produces or consumes the inner type.  This allows you to have, for example, a JSON field that can accept a name or number.
                      x-kubernetes-int-or-string: true
                    description: Amounts of `cpu`, `memory`, `ephemeral-storage` and `pid` to keep for Kubernetes' own daemons.
                    type: object
                  maxParallelImagePulls:
                    description: How many.
                    format: int32
                    minimum: 1.0
                    type: integer
                  maxPods:
                    description: The most Pods on a Node. The default is 110.
                    format: int32
                    minimum: 1.0
                    type: integer
                  podPidsLimit:
                    description: The most processes in a Pod.
                    format: int64
                    minimum: -1.0
                    type: integer
                  reservedSystemCPUs:
                    description: The CPUs that no Pod gets, such as `0-1`.
                    type: string
                  seccompDefault:
                    description: True gives every Pod the runtime's seccomp profile.
                    type: boolean
                  serializeImagePulls:
                    description: False pulls several images at once.
                    type: boolean
                  shutdownGracePeriod:
                    description: How long Pods get to end when the machine shuts down, such as `30s`.
                    type: string
                  systemReserved:
                    additionalProperties:
                      description: IntOrString is a type that can hold an int32 or a string.  When used in JSON or YAML marshalling and unmarshalling, it produces or consumes the inner type.  This allows you to have, for example, a JSON field that can accept a name or number.
                      x-kubernetes-int-or-string: true
                    description: Likewise for the rest of the system.
                    type: object
                  topologyManagerPolicy:
                    description: How a Pod's CPUs, memory and devices are kept on one NUMA node.
                    enum:
                    - none
                    - best-effort
                    - restricted
                    - single-numa-node
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              maintenance:
                description: When and in which order pools roll.
                properties:
                  autoUpdate:
                    description: Follows the patch version that the channel recommends, with the channel's image for it.
                    type: boolean
                  sequential:
                    description: "Rolls one pool at a time: the control plane, and then the groups in their order."
                    type: boolean
                  window:
                    description: No roll starts outside it. By default a roll starts at once.
                    properties:
                      days:
                        description: The days on which it begins. The default is every day.
                        items:
                          enum:
                          - Monday
                          - Tuesday
                          - Wednesday
                          - Thursday
                          - Friday
                          - Saturday
                          - Sunday
                          type: string
                        type: array
                      end:
                        description: Up to `24:00`. One before the start is on the next day.
                        type: string
                      start:
                        description: Such as `22:00`.
                        type: string
                      timeZone:
                        description: Such as `Europe/Berlin`. The default is UTC.
                        type: string
                    required:
                    - end
                    - start
                    type: object
                type: object
              manifests:
                description: Manifests to apply to the cluster, such as a CNI plugin that `addons` does not offer.
                items:
                  description: An object in this namespace, each of whose values holds manifests.
                  properties:
                    kind:
                      description: A Secret must have the type `addons.cluster.x-k8s.io/resource-set`.
                      enum:
                      - ConfigMap
                      - Secret
                      type: string
                    name:
                      description: Its name.
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                type: array
              network:
                description: The network inside the cluster. Only `cni` can change.
                properties:
                  cni:
                    description: "The plugin whose traffic the managed security groups admit. This does not install it. The default is\nthat of `addons.cni`, and else `Calico`."
                    enum:
                    - Calico
                    - Cilium
                    - Flannel
                    - None
                    type: string
                  nodeMaskSize:
                    description: The prefix length of each node's part of the IPv4 pod range. The default is 24.
                    format: int32
                    maximum: 30.0
                    minimum: 8.0
                    type: integer
                  pods:
                    description: One CIDR, or one of each address family. The default is 192.168.0.0/16.
                    items:
                      type: string
                    type: array
                  serviceDomain:
                    description: The default is `cluster.local`.
                    type: string
                  services:
                    description: Likewise. The default is 10.96.0.0/12.
                    items:
                      type: string
                    type: array
                type: object
              ntpServers:
                description: Time servers for every machine.
                items:
                  type: string
                type: array
              patches:
                description: Changes to the generated objects, applied in order.
                items:
                  description: A change to generated objects. It has `merge`, `json`, or both.
                  properties:
                    json:
                      description: JSON Patch operations, which can add to a list.
                      items:
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    kind:
                      description: The kind of the objects.
                      enum:
                      - Cluster
                      - OpenStackCluster
                      - KubeadmControlPlane
                      - MachineDeployment
                      - KubeadmConfigTemplate
                      - OpenStackMachineTemplate
                      - MachineHealthCheck
                      - ClusterResourceSet
                      type: string
                    merge:
                      description: A JSON merge patch. It replaces a list whole.
                      x-kubernetes-preserve-unknown-fields: true
                    pool:
                      description: Only those of this worker group, or of `control-plane`. The default is all of the kind.
                      type: string
                  required:
                  - kind
                  type: object
                type: array
              postKubeadmCommands:
                description: Likewise, after kubeadm.
                items:
                  type: string
                type: array
              preKubeadmCommands:
                description: Shell commands to run before kubeadm, each as a script of its own.
                items:
                  type: string
                type: array
              proxy:
                description: An HTTP proxy for containerd.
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
              registryCredentials:
                description: A Secret of type `kubernetes.io/dockerconfigjson`, with which containerd logs in to registries and mirrors.
                properties:
                  name:
                    default: ""
                    description: Its name.
                    type: string
                type: object
              registryMirrors:
                description: Where containerd pulls from first.
                items:
                  description: A mirror of one registry.
                  properties:
                    ca:
                      description: The mirror's CA, in PEM.
                      type: string
                    endpoint:
                      description: The mirror's URL. One with a path is taken to include the API's `/v2`.
                      type: string
                    insecureSkipVerify:
                      description: Accept any certificate.
                      type: boolean
                    registry:
                      description: The registry's host, or `_default` for all others.
                      type: string
                  required:
                  - endpoint
                  - registry
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - registry
                x-kubernetes-list-type: map
              repair:
                description: Start or reboot an unhealthy machine before replacing it. `{}` is enough.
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
              serverGroups:
                description: False gives no server group to a pool whose machine asks for none. The default is soft anti-affinity for each.
                type: boolean
              trustedCAs:
                description: More CAs for every machine to trust, in PEM.
                items:
                  type: string
                type: array
              version:
                description: The Kubernetes version, such as `v1.34.3`. An upgrade goes through each minor version on the way.
                type: string
              workers:
                description: The groups of workers.
                items:
                  description: A group of workers.
                  properties:
                    architecture:
                      description: Chooses among the channel's images, and is checked against the image. The channel's default is `amd64`.
                      enum:
                      - amd64
                      - arm64
                      type: string
                    autoscaling:
                      description: Leaves the number of machines to the cluster autoscaler.
                      properties:
                        max:
                          description: The most.
                          format: int32
                          maximum: 10000.0
                          minimum: 1.0
                          type: integer
                        min:
                          description: The fewest machines.
                          format: int32
                          maximum: 10000.0
                          minimum: 0.0
                          type: integer
                      required:
                      - max
                      - min
                      type: object
                    containerdVolume:
                      description: A Cinder volume for containerd's images and containers.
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
                    drainTimeoutSeconds:
                      description: How long a machine's drain may take before it is deleted anyway. By default there is no limit.
                      format: int32
                      minimum: 0.0
                      type: integer
                    files:
                      description: Files to write.
                      items:
                        description: A file. It has `content` or `base64FromSecret`.
                        properties:
                          base64FromSecret:
                            description: A Secret's value that holds the file's content in base64.
                            properties:
                              key:
                                description: The value's key.
                                type: string
                              name:
                                description: The Secret's name.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          content:
                            description: Its text.
                            type: string
                          owner:
                            description: "`USER:GROUP`. The default is root."
                            type: string
                          path:
                            description: An absolute path.
                            type: string
                          permissions:
                            description: In octal. The default is `0644`, or `0600` for one from a Secret.
                            type: string
                        required:
                        - path
                        type: object
                      type: array
                    kubelet:
                      description: The kubelet's settings, over the cluster's.
                      properties:
                        allowedUnsafeSysctls:
                          description: Further sysctls that Pods may set, such as `net.core.somaxconn`.
                          items:
                            type: string
                          type: array
                        autoReserve:
                          description: Computes `kubeReserved` from the flavor's CPUs and memory.
                          type: boolean
                        containerLogMaxFiles:
                          description: How many of a container's logs are kept.
                          format: int32
                          minimum: 2.0
                          type: integer
                        containerLogMaxSize:
                          description: The size at which a container's log is rotated, such as `50Mi`.
                          type: string
                        cpuCFSQuota:
                          description: False does not enforce CPU limits.
                          type: boolean
                        cpuManagerPolicy:
                          description: "`static` gives Guaranteed Pods CPUs of their own. It needs CPU to be reserved."
                          enum:
                          - none
                          - static
                          type: string
                        evictionHard:
                          additionalProperties:
                            type: string
                          description: "When Pods are evicted at once, such as `memory.available: 500Mi`. The other signals keep their defaults."
                          type: object
                        evictionMaxPodGracePeriod:
                          description: The most seconds that a Pod gets to end in a soft eviction.
                          format: int32
                          type: integer
                        evictionSoft:
                          additionalProperties:
                            type: string
                          description: When Pods are evicted after a grace period.
                          type: object
                        evictionSoftGracePeriod:
                          additionalProperties:
                            type: string
                          description: That period for each signal, such as `1m30s`.
                          type: object
                        featureGates:
                          additionalProperties:
                            type: boolean
                          description: The kubelet's feature gates.
                          type: object
                        imageGCHighThresholdPercent:
                          description: How full the disk is when images are removed. The default is 85.
                          format: int32
                          maximum: 100.0
                          minimum: 1.0
                          type: integer
                        imageGCLowThresholdPercent:
                          description: How full it is when that stops. The default is 80.
                          format: int32
                          maximum: 99.0
                          minimum: 0.0
                          type: integer
                        kubeReserved:
                          additionalProperties:
                            description: IntOrString is a type that can hold an int32 or a string.  When used in JSON or YAML marshalling and unmarshalling, it produces or consumes the inner type.  This allows you to have, for example, a JSON field that can accept a name or number.
                            x-kubernetes-int-or-string: true
                          description: Amounts of `cpu`, `memory`, `ephemeral-storage` and `pid` to keep for Kubernetes' own daemons.
                          type: object
                        maxParallelImagePulls:
                          description: How many.
                          format: int32
                          minimum: 1.0
                          type: integer
                        maxPods:
                          description: The most Pods on a Node. The default is 110.
                          format: int32
                          minimum: 1.0
                          type: integer
                        podPidsLimit:
                          description: The most processes in a Pod.
                          format: int64
                          minimum: -1.0
                          type: integer
                        reservedSystemCPUs:
                          description: The CPUs that no Pod gets, such as `0-1`.
                          type: string
                        seccompDefault:
                          description: True gives every Pod the runtime's seccomp profile.
                          type: boolean
                        serializeImagePulls:
                          description: False pulls several images at once.
                          type: boolean
                        shutdownGracePeriod:
                          description: How long Pods get to end when the machine shuts down, such as `30s`.
                          type: string
                        systemReserved:
                          additionalProperties:
                            description: IntOrString is a type that can hold an int32 or a string.  When used in JSON or YAML marshalling and unmarshalling, it produces or consumes the inner type.  This allows you to have, for example, a JSON field that can accept a name or number.
                            x-kubernetes-int-or-string: true
                          description: Likewise for the rest of the system.
                          type: object
                        topologyManagerPolicy:
                          description: How a Pod's CPUs, memory and devices are kept on one NUMA node.
                          enum:
                          - none
                          - best-effort
                          - restricted
                          - single-numa-node
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels for the Nodes.
                      type: object
                    machine:
                      description: An OpenStackMachine's spec. With a `channel`, `image` may be left out.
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
                      type: object
                    name:
                      description: Its MachineDeployment is `<blueprint>-<name>`, followed by the zone if it has zones.
                      maxLength: 63
                      minLength: 1
                      type: string
                    paused:
                      description: True starts no roll. The pool is still scaled and repaired.
                      type: boolean
                    postKubeadmCommands:
                      description: Likewise, after kubeadm.
                      items:
                        type: string
                      type: array
                    preKubeadmCommands:
                      description: Shell commands to run before kubeadm, each as a script of its own.
                      items:
                        type: string
                      type: array
                    replicas:
                      description: How many machines. The default is 1. With `autoscaling` it is only the number to start with.
                      format: int32
                      maximum: 10000.0
                      minimum: 0.0
                      type: integer
                    rollout:
                      description: How its machines are replaced.
                      properties:
                        maxSurge:
                          description: How many more machines there may be, or a percentage. The default is 1.
                          x-kubernetes-int-or-string: true
                        maxUnavailable:
                          description: How many may be missing, or a percentage. The default is 0.
                          x-kubernetes-int-or-string: true
                        type:
                          description: With `OnDelete`, a machine is replaced only when you delete it. The default is `RollingUpdate`.
                          enum:
                          - RollingUpdate
                          - OnDelete
                          type: string
                      type: object
                    rolloutAfter:
                      description: Machines that are older than this are replaced, once that time has come. `capo-rs roll` sets it.
                      format: date-time
                      type: string
                    taints:
                      description: Taints for the Nodes. On the control plane they replace kubeadm's, so `[]` lets it run anything.
                      items:
                        description: A Node's taint.
                        properties:
                          effect:
                            description: What it does to Pods that do not tolerate it.
                            enum:
                            - NoSchedule
                            - PreferNoSchedule
                            - NoExecute
                            type: string
                          key:
                            description: Its key.
                            type: string
                          value:
                            description: Its value.
                            type: string
                        required:
                        - effect
                        - key
                        type: object
                      type: array
                    version:
                      description: Its Kubernetes version. The default is the cluster's.
                      type: string
                    volumeDetachTimeoutSeconds:
                      description: Likewise for the wait until its volumes are detached.
                      format: int32
                      minimum: 0.0
                      type: integer
                    zones:
                      description: A MachineDeployment for each, with the replicas divided among them. By default there is one, and Nova chooses.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: set
                  required:
                  - machine
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - controlPlane
            - infrastructure
            - version
            type: object
          status:
            description: The generated cluster.
            properties:
              backup:
                description: Where the backups are, and the newest.
                properties:
                  count:
                    description: How many there are.
                    format: int32
                    type: integer
                  last:
                    description: The name of the newest good one.
                    type: string
                  lastTime:
                    description: When that was taken.
                    format: date-time
                    type: string
                  location:
                    description: What `capo-rs restore --from` takes.
                    type: string
                required:
                - count
                - location
                type: object
              certificatesExpireAt:
                description: When the first of the control plane's certificates expires.
                format: date-time
                type: string
              conditions:
                description: "`Ready` says that the cluster is available and matches the spec."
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
              encryption:
                description: The key that encrypts Secrets.
                properties:
                  createdAt:
                    description: When it was made.
                    format: date-time
                    type: string
                  key:
                    description: The name of the newest key, in the Secret `<name>-encryption`. Absent while Secrets are being decrypted.
                    type: string
                  rotation:
                    description: The step that a rotation is at.
                    enum:
                    - Add
                    - Promote
                    - Rewrite
                    - Retire
                    type: string
                type: object
              endpoint:
                description: The API's address.
                type: string
              etcd:
                description: The members of a managed etcd.
                items:
                  description: One member of a managed etcd.
                  properties:
                    address:
                      description: Its successor has the same.
                      type: string
                    healthy:
                      description: Whether it votes, and can read from a quorum.
                      type: boolean
                    name:
                      description: That of its OpenStackServer too.
                      type: string
                  required:
                  - address
                  - healthy
                  - name
                  type: object
                type: array
              hibernation:
                description: Absent while the cluster is awake.
                enum:
                - RemovingWorkers
                - Shelving
                - Hibernated
                - Unshelving
                - RestoringWorkers
                type: string
              observedGeneration:
                description: The generation of the spec that this describes.
                format: int64
                type: integer
              pools:
                description: The control plane, then the worker groups.
                items:
                  description: The control plane or a worker group.
                  properties:
                    desiredReplicas:
                      description: How many machines it should have.
                      format: int32
                      type: integer
                    name:
                      description: "`control-plane`, or the group's name."
                      type: string
                    readyReplicas:
                      description: How many of those are ready.
                      format: int32
                      type: integer
                    replicas:
                      description: How many it has.
                      format: int32
                      type: integer
                    upToDateReplicas:
                      description: How many need no replacing.
                      format: int32
                      type: integer
                    version:
                      description: The version that its new machines get.
                      type: string
                  required:
                  - desiredReplicas
                  - name
                  - readyReplicas
                  - replicas
                  - upToDateReplicas
                  type: object
                type: array
              recommendedVersion:
                description: A newer version that the channel recommends.
                type: string
              upgrade:
                description: The steps of an upgrade over several minor versions, while it lasts.
                items:
                  description: One version of an upgrade.
                  properties:
                    state:
                      description: How far the cluster has come with it.
                      enum:
                      - Done
                      - InProgress
                      - Pending
                      type: string
                    version:
                      description: The version.
                      type: string
                  required:
                  - state
                  - version
                  type: object
                type: array
              version:
                description: The version of the oldest control-plane machine.
                type: string
            type: object
        required:
        - spec
        title: OpenStackBlueprint
        type: object
    served: true
    storage: true
    subresources:
      status: {}
