apiVersion: v1
kind: Service
metadata:
  name: tenantry-metrics
  labels:
    app.kubernetes.io/name: tenantry-metrics
spec:
  clusterIP: None
  selector:
    cluster.x-k8s.io/provider: addon-tenantry
    control-plane: controller-manager
  ports:
  - name: metrics
    port: 8443
    targetPort: metrics
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: tenantry
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: tenantry-metrics
  endpoints:
  - port: metrics
    scheme: https
    # Otherwise the manager's namespace would overwrite the label that holds the cluster's.
    honorLabels: true
    # The manager lets in whoever may get the URL /metrics, as Prometheus's ServiceAccount usually may.
    bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
    tlsConfig:
      # The diagnostics port makes a certificate of its own at every start.
      insecureSkipVerify: true
