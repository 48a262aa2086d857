apiVersion: v1
kind: Service
metadata:
  name: capo-webhook-service
  namespace: capo-system
spec:
  selector:
    cluster.x-k8s.io/provider: infrastructure-openstack
    control-plane: capo-controller-manager
  ports:
    - port: 443
      targetPort: webhook-server
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: capo-selfsigned-issuer
  namespace: capo-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: capo-serving-cert
  namespace: capo-system
spec:
  secretName: capo-webhook-service-cert
  issuerRef:
    kind: Issuer
    name: capo-selfsigned-issuer
  dnsNames:
    - capo-webhook-service.capo-system.svc
    - capo-webhook-service.capo-system.svc.cluster.local
