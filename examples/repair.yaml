apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: OpenStackRemediationTemplate
metadata:
  name: restart-first
spec:
  template:
    spec:
      timeoutSeconds: 300
      maxConcurrent: 2
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata:
  name: demo-workers
spec:
  clusterName: demo
  selector:
    matchLabels:
      cluster.x-k8s.io/deployment-name: demo-md-0
  checks:
    unhealthyNodeConditions:
      - {type: Ready, status: Unknown, timeoutSeconds: 120}
      - {type: Ready, status: "False", timeoutSeconds: 300}
  remediation:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: OpenStackRemediationTemplate
      name: restart-first
