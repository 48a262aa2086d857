# Machines with two VLANs on their port, and QoS policies. See docs/guides/ports.md.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: trunked
spec:
  template:
    spec:
      flavor: {filter: {name: large}}
      image: {filter: {name: ubuntu-k8s}}
      ports:
        - trunk: true
          qosPolicy: {filter: {name: standard}}
          subports:
            - segmentationID: 100
              network: {filter: {name: storage}}
              qosPolicy: {filter: {name: bulk, shared: true}}
            - segmentationID: 200
              network: {filter: {name: telemetry}}
              enablePortSecurity: false
