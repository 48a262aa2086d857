apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef: null
  controlPlaneRef: null
  topology:
    classRef:
      name: openstack
    version: ${KUBERNETES_VERSION}
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT}
    workers:
      machineDeployments:
        - name: md-0
          class: default-worker
          replicas: ${WORKER_MACHINE_COUNT}
          failureDomain: ${OPENSTACK_FAILURE_DOMAIN}
    variables:
      - name: identityRef
        value:
          name: ${CLUSTER_NAME}-cloud-config
          cloudName: ${OPENSTACK_CLOUD}
      - name: imageName
        value: ${OPENSTACK_IMAGE_NAME}
      - name: controlPlaneFlavor
        value: ${OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR}
      - name: workerFlavor
        value: ${OPENSTACK_NODE_MACHINE_FLAVOR}
      - name: sshKeyName
        value: ${OPENSTACK_SSH_KEY_NAME:=""}
      - name: externalNetworkID
        value: ${OPENSTACK_EXTERNAL_NETWORK_ID}
      - name: dnsNameservers
        value:
          - ${OPENSTACK_DNS_NAMESERVERS}
