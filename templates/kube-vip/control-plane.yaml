apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-control-plane
spec:
  kubeadmConfigSpec:
    # On the first machine admin.conf has no rights until kubeadm has reached the API, which needs kube-vip.
    preKubeadmCommands:
      - "test ! -f /run/kubeadm/kubeadm.yaml || sed -i 's|path: /etc/kubernetes/admin|path: /etc/kubernetes/super-admin|' /etc/kubernetes/manifests/kube-vip.yaml"
    postKubeadmCommands:
      - "sed -i 's|path: /etc/kubernetes/super-admin|path: /etc/kubernetes/admin|' /etc/kubernetes/manifests/kube-vip.yaml"
    files:
      # In place of hostAliases, which the kubelets of 1.29 to 1.31 skip until the cloud provider runs.
      - path: /etc/kube-vip.hosts
        owner: root:root
        permissions: "0644"
        content: |
          127.0.0.1 localhost kubernetes
      - path: /etc/kubernetes/manifests/kube-vip.yaml
        owner: root:root
        permissions: "0644"
        content: |
          apiVersion: v1
          kind: Pod
          metadata:
            name: kube-vip
            namespace: kube-system
          spec:
            hostNetwork: true
            containers:
              - name: kube-vip
                image: ${KUBE_VIP_IMAGE:=ghcr.io/kube-vip/kube-vip:v0.8.9}
                args: [manager]
                env:
                  - {name: address, value: 10.6.0.10}
                  - {name: port, value: "6443"}
                  - {name: cp_enable, value: "true"}
                  - {name: cp_namespace, value: kube-system}
                  - {name: vip_arp, value: "true"}
                  - {name: vip_cidr, value: "32"}
                  - {name: vip_leaderelection, value: "true"}
                  - {name: vip_leaseduration, value: "15"}
                  - {name: vip_renewdeadline, value: "10"}
                  - {name: vip_retryperiod, value: "2"}
                securityContext:
                  capabilities:
                    add: [NET_ADMIN, NET_RAW]
                volumeMounts:
                  - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf}
                  - {name: hosts, mountPath: /etc/hosts}
            volumes:
              - name: hosts
                hostPath: {path: /etc/kube-vip.hosts, type: File}
              - name: kubeconfig
                hostPath:
                  path: /etc/kubernetes/admin.conf
                  type: FileOrCreate
