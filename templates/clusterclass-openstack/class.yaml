apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: openstack
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackClusterTemplate
      name: openstack
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: openstack-control-plane
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: OpenStackMachineTemplate
        name: openstack-control-plane
  workers:
    machineDeployments:
      - class: default-worker
        bootstrap:
          templateRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            name: openstack-default-worker
        infrastructure:
          templateRef:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            name: openstack-default-worker
  variables:
    - name: identityRef
      required: true
      schema:
        openAPIV3Schema:
          description: The credentials for the cluster and its machines.
          type: object
          required: [name, cloudName]
          properties:
            type:
              description: The kind of object that name refers to. Unset means Secret.
              type: string
              enum: [Secret, ClusterIdentity]
            name:
              description: The Secret that holds clouds.yaml, or the OpenStackClusterIdentity.
              type: string
              minLength: 1
            cloudName:
              description: The entry of clouds.yaml to use.
              type: string
              minLength: 1
            region:
              description: A region to use instead of the entry's own.
              type: string
    - name: imageName
      required: true
      schema:
        openAPIV3Schema:
          description: The Glance image that the machines boot.
          type: string
          minLength: 1
    - name: controlPlaneFlavor
      required: true
      schema:
        openAPIV3Schema:
          description: The Nova flavor of the control-plane machines.
          type: string
          minLength: 1
    - name: workerFlavor
      required: true
      schema:
        openAPIV3Schema:
          description: The Nova flavor of the workers. A MachineDeployment can override it.
          type: string
          minLength: 1
    - name: sshKeyName
      required: false
      schema:
        openAPIV3Schema:
          description: The Nova key pair to install on the machines. Unset or empty means none.
          type: string
    - name: externalNetworkID
      required: false
      schema:
        openAPIV3Schema:
          description: The network for the router's gateway and floating IPs. Needed if the cloud has several.
          type: string
    - name: dnsNameservers
      required: false
      schema:
        openAPIV3Schema:
          description: The DNS servers of the machines' subnet.
          type: array
          items: {type: string, minLength: 1}
    - name: nodeCIDR
      required: false
      schema:
        openAPIV3Schema:
          description: The address range of the machines' subnet.
          type: string
          minLength: 1
          default: 10.6.0.0/24
    - name: apiServerAllowedCIDRs
      required: false
      schema:
        openAPIV3Schema:
          description: The address ranges that may reach the API server's load balancer. Unset or empty means all.
          type: array
          items: {type: string, minLength: 1}
    - name: tags
      required: false
      schema:
        openAPIV3Schema:
          description: Tags for the cluster's OpenStack resources.
          type: array
          items: {type: string, minLength: 1}
  patches:
    - name: identityRef
      definitions:
        - selector: &cluster
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackClusterTemplate
            matchResources: {infrastructureCluster: true}
          jsonPatches:
            - op: add
              path: /spec/template/spec/identityRef
              valueFrom: {variable: identityRef}
    - name: imageName
      definitions:
        - selector: &machines
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: {controlPlane: true, machineDeploymentClass: {names: [default-worker]}}
          jsonPatches:
            - op: add
              path: /spec/template/spec/image/filter/name
              valueFrom: {variable: imageName}
    - name: controlPlaneFlavor
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: {controlPlane: true}
          jsonPatches:
            - op: add
              path: /spec/template/spec/flavor/filter/name
              valueFrom: {variable: controlPlaneFlavor}
    - name: workerFlavor
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: OpenStackMachineTemplate
            matchResources: {machineDeploymentClass: {names: [default-worker]}}
          jsonPatches:
            - op: add
              path: /spec/template/spec/flavor/filter/name
              valueFrom: {variable: workerFlavor}
    - name: sshKeyName
      enabledIf: "{{ if .sshKeyName }}true{{ end }}"
      definitions:
        - selector: *machines
          jsonPatches:
            - op: add
              path: /spec/template/spec/sshKeyName
              valueFrom: {variable: sshKeyName}
    - name: externalNetworkID
      enabledIf: "{{ if .externalNetworkID }}true{{ end }}"
      definitions:
        - selector: *cluster
          jsonPatches:
            - op: add
              path: /spec/template/spec/externalNetwork
              value: {}
            - op: add
              path: /spec/template/spec/externalNetwork/id
              valueFrom: {variable: externalNetworkID}
    - name: dnsNameservers
      enabledIf: "{{ if .dnsNameservers }}true{{ end }}"
      definitions:
        - selector: *cluster
          jsonPatches:
            - op: add
              path: /spec/template/spec/managedSubnets/0/dnsNameservers
              valueFrom: {variable: dnsNameservers}
    - name: nodeCIDR
      definitions:
        - selector: *cluster
          jsonPatches:
            - op: add
              path: /spec/template/spec/managedSubnets/0/cidr
              valueFrom: {variable: nodeCIDR}
    - name: apiServerAllowedCIDRs
      enabledIf: "{{ if .apiServerAllowedCIDRs }}true{{ end }}"
      definitions:
        - selector: *cluster
          jsonPatches:
            - op: add
              path: /spec/template/spec/apiServer/managedLoadBalancer/allowedCIDRs
              valueFrom: {variable: apiServerAllowedCIDRs}
    - name: tags
      enabledIf: "{{ if .tags }}true{{ end }}"
      definitions:
        - selector: *cluster
          jsonPatches:
            - op: add
              path: /spec/template/spec/tags
              valueFrom: {variable: tags}
