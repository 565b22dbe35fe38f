# What a team applied to the last release. Only fields that it has belong here.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: canary, namespace: team-b, labels: {example.com/stage: dev}}
spec:
  profile: staged
  version: v1.35.0
  workers: [{name: web, autoscaling: {min: 1, max: 3}}]
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: prod, namespace: team-b}
spec:
  profile: staged
  version: v1.35.0
  workers: [{name: web, replicas: 1}]
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: nightly, namespace: team-b}
spec:
  profile: pinned
  version: v1.35.0
  workers:
  - {name: fixed, replicas: 1}
  - {name: batch, autoscaling: {min: 0, max: 3}}
  hibernation: {enabled: true}
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: legacy, namespace: team-b}
spec:
  profile: dev
  version: v1.35.0
  adopt: true
  deletionPolicy: Protect
  workers: [{name: web, replicas: 1, machineDeployments: [legacy-md-0]}]
