# What tenants applied to the first release. Only fields that it has belong here.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: store, namespace: team-a}
spec:
  profile: fleet
  version: v1.35.0
  params: {region: us-1, diskGiB: 80}
  controlPlane:
    labels: {example.com/tier: gold}
    apiServer:
      args:
      - {name: oidc-client-id, value: store}
      # Refused when newly set.
      - {name: oidc-username-prefix, value: "first\u2028second"}
      env: [{name: GOGC, value: "50"}]
  workers:
  - name: fixed
    replicas: 2
    failureDomains: [a, b]
    labels: {example.com/workload: web, node-role.kubernetes.io/web: ""}
    taints: [{key: example.com/workload, value: web, effect: NoSchedule}]
    deletion: {nodeDrainTimeoutSeconds: 600}
  - name: free
    # Refused when newly set.
    rollout: {maxSurge: 2147483647}
  - name: elastic
    autoscaling: {min: 0, max: 4}
    failureDomains: [a, b]
  - name: outside
    autoscaling: {min: 0, max: 1}
  - name: pinned
    version: v1.34.0
    replicas: 0
    taints: [{key: example.com/legacy, effect: NoSchedule}]
    rollout: {maxUnavailable: 1}
  addons:
  - name: agent
    components:
    - {name: agent, replicas: 2, scheduling: {nodeSelector: {example.com/workload: web}}}
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: lab, namespace: team-a}
spec: {profile: lab, version: v1.35.0}
---
# The next two have the same $(cluster.id), so today the second could not be created.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: shop-124, namespace: team-3}
spec:
  profile: fleet
  version: v1.35.0
  controlPlane: {replicas: 1}
  workers: [{name: web, machineType: large, replicas: 2}]
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: shop-667, namespace: team-46}
spec:
  profile: fleet
  version: v1.35.0
  workers: [{name: web, machineType: large, replicas: 1}]
