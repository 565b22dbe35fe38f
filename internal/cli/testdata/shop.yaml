apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: shop
  namespace: team-a
spec:
  profile: dev
  version: v1.35.0
  workers:
  - name: web
    replicas: 2
  - name: batch
    machineType: large
    autoscaling: {min: 0, max: 6}
    failureDomains: [a, b]
