# The options of docs/guides/blueprints.md, all at once.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackBlueprint
metadata:
  name: options
spec:
  version: v1.34.3
  channel: {configMap: channel}
  infrastructure:
    identityRef: {name: cloud, cloudName: openstack}
    managedSubnets:
      - cidr: 10.6.0.0/24
        allocationPools: [{start: 10.6.0.20, end: 10.6.0.254}]
    apiServer:
      virtualIP: {}
      fixedIP: 10.6.0.10
    cloudProvider:
      csi: {volumeType: fast}
      config:
        LoadBalancer: {create-monitor: true}
  network:
    pods: [100.96.0.0/11]
    services: [100.64.0.0/13]
    nodeMaskSize: 25
  addons:
    cni: {type: Flannel, imageRepository: images.example.com/flannel}
  manifests:
    - {kind: ConfigMap, name: cni}
  imageRepository: images.example.com/kubernetes
  registryMirrors:
    - {registry: _default, endpoint: "https://mirror.example.com"}
  proxy:
    https: http://proxy.example.com:3128
    noProxy: [.example.com]
  ntpServers: [time.example.com]
  files:
    - {path: /etc/motd, content: "Managed by Cluster API\n"}
  preKubeadmCommands:
    - sysctl -w fs.inotify.max_user_instances=1024
  healthCheck: {unhealthyTimeoutSeconds: 600}
  controlPlane:
    replicas: 1
    certificateSANs: [api.example.com]
    machine:
      flavor: {filter: {name: small}}
  workers:
    - name: general
      replicas: 3
      zones: [az1, az2]
      labels: {node-role.kubernetes.io/worker: "", tier: general}
      rollout: {maxSurge: 2, maxUnavailable: 25%}
      machine:
        flavor: {filter: {name: small}}
    - name: gpu
      version: v1.33.5
      autoscaling: {min: 0, max: 4}
      taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
      machine:
        flavor: {filter: {name: gpu-pci}}
  patches:
    - kind: KubeadmControlPlane
      merge: {spec: {rollout: {before: {certificatesExpiryDays: 21}}}}
    - kind: KubeadmConfigTemplate
      pool: general
      json:
        - op: add
          path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
          value: {name: max-pods, value: "100"}
