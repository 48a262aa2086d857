apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: ${CLUSTER_NAME}-md-0
spec:
  template:
    spec:
      format: ignition
      ignition:
        containerLinuxConfig:
          additionalConfig: |
            systemd:
              units:
                - name: kubeadm.service
                  enabled: true
                  dropins:
                    - name: 10-openstack-metadata.conf
                      contents: |
                        [Unit]
                        Requires=coreos-metadata.service containerd.service
                        After=coreos-metadata.service containerd.service
                        [Service]
                        EnvironmentFile=/run/metadata/flatcar
                # Installs the server's key pair.
                - name: coreos-metadata-sshkeys@.service
                  enabled: true
      # Ignition has no templating, so the machine fills in the two placeholders from what coreos-metadata fetched.
      # clusterctl turns $$ into $.
      preKubeadmCommands:
        - sed -i "s/__HOSTNAME__/$${COREOS_OPENSTACK_HOSTNAME%%.*}/" /etc/kubeadm.yml
        - sed -i "s/__SERVER_ID__/$${COREOS_OPENSTACK_INSTANCE_UUID}/" /etc/kubeadm.yml
      joinConfiguration:
        nodeRegistration:
          name: __HOSTNAME__
          kubeletExtraArgs:
            - {name: cloud-provider, value: external}
            - {name: provider-id, value: "openstack:///__SERVER_ID__"}
