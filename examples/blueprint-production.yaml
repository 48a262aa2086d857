# The options for a cluster that is left to run by itself. See docs/guides/production.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackBlueprint
metadata:
  name: production
spec:
  version: v1.34.3
  channel: {configMap: channel}
  infrastructure:
    identityRef: {name: cloud, cloudName: openstack}
  deletionProtection: true
  repair: {}
  maintenance:
    window: {days: [Saturday, Sunday], start: "02:00", end: "06:00", timeZone: Europe/Berlin}
    autoUpdate: true
    sequential: true
  registryCredentials: {name: registry}
  kubelet:
    autoReserve: true
    evictionHard: {memory.available: 500Mi}
  addons:
    cni: {type: Cilium}
    metricsServer: {}
    autoscaler: {scaleDownUnneededSeconds: 1200}
    charts:
      - name: ingress
        repository: oci://charts.example.com/platform
        version: 1.4.0
        values: {replicas: 2}
  controlPlane:
    replicas: 3
    audit: {}
    encryption: {rotateAfterDays: 180}
    oidc:
      issuers:
        - {url: "https://login.example.com", audiences: [kubernetes], usernameClaim: email}
    extraArgs:
      apiServer: {event-ttl: 6h}
    featureGates: {MutatingAdmissionPolicy: false}
    etcdVolume: {sizeGiB: 20, type: fast}
    machine:
      flavor: {filter: {name: small}}
  workers:
    - name: general
      zones: [az1, az2]
      autoscaling: {min: 2, max: 8}
      kubelet: {maxPods: 200}
      containerdVolume: {sizeGiB: 100}
      drainTimeoutSeconds: 900
      volumeDetachTimeoutSeconds: 300
      machine:
        flavor: {filter: {name: large}}
        fallback:
          flavors: [{filter: {name: small}}]
