apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: NamespacedTenantProfile
metadata: {name: dev, namespace: team-a}
spec:
  limits: {maxNodesTotal: 6}
