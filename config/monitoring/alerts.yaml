apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: tenantry
spec:
  groups:
  # Every rule aggregates the pod away, so that a change of leader does not start its wait again.
  - name: tenantry
    rules:
    - alert: TenantryDown
      expr: absent(up{job="tenantry-metrics"} == 1)
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: No Tenantry manager answers.
        description: Pools cannot grow and TenantClusters cannot be changed until one is back.
    - alert: TenantryReconcileErrors
      expr: sum by (controller) (rate(controller_runtime_reconcile_errors_total{job="tenantry-metrics"}[30m])) > 0
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: The controller {{ $labels.controller }} keeps failing.
        description: Read the leader's log.
    - alert: TenantClusterStalled
      expr: max by (namespace, name, reason) (tenantry_cluster_stalled) == 1
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: "{{ $labels.namespace }}/{{ $labels.name }} is stalled: {{ $labels.reason }}."
        description: The message of its Stalled condition gives the way out.
    - alert: TenantClusterAtNodeLimit
      expr: max by (namespace, name) (tenantry_cluster_nodes_desired) == max by (namespace, name) (tenantry_cluster_nodes_limit)
      for: 1h
      labels: {severity: info}
      annotations:
        summary: "{{ $labels.namespace }}/{{ $labels.name }} has no room for another node."
        description: Growth is refused, the autoscaler's too. Shrink a pool or raise the limit.
    - alert: TenantClusterAboveNodeLimit
      expr: max by (namespace, name) (tenantry_cluster_nodes_desired) > max by (namespace, name) (tenantry_cluster_nodes_limit)
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: "{{ $labels.namespace }}/{{ $labels.name }} has more nodes than its limit."
        description: Tenantry removes no machine for a lowered limit. Shrink a pool or raise the limit.
    - alert: TenantryDriftKeepsComingBack
      expr: sum by (kind) (increase(tenantry_drift_repairs_total[15m])) > 10
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Something keeps changing {{ $labels.kind }} objects that Tenantry built.
        description: The TenantCluster's events name the fields and the manager that changed them.
    - alert: TenantProfileRolloutStuck
      expr: |
        max by (profile) (tenantry_profile_clusters{state="Rolling"}) > 0
        unless
        sum by (profile) (changes(tenantry_profile_clusters{state=~"UpToDate|Waiting"}[1h])) > 0
      for: 1h
      labels: {severity: warning}
      annotations:
        summary: The rollout of the profile {{ $labels.profile }} does not move.
        description: A cluster holds a turn and does not become Ready. tenantry rollout status names it.
    - alert: TenantProfileClustersPassedOver
      expr: max by (profile) (tenantry_profile_clusters{state="PassedOver"}) > 0
      for: 1d
      labels: {severity: info}
      annotations:
        summary: Clusters of the profile {{ $labels.profile }} cannot take its newest revision.
        description: tenantry rollout status names them.
    - alert: TenantProfileStalled
      expr: max by (profile, reason) (tenantry_profile_stalled) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: "The rollout of the profile {{ $labels.profile }} is stalled: {{ $labels.reason }}."
        description: tenantry rollout status names the cluster and the cause. Revert the profile, fix the cluster, or skip it.
    - alert: TenantClusterVersionExpiring
      expr: min by (namespace, name, version) (tenantry_cluster_version_expiry_timestamp_seconds) - time() < 14 * 86400
      for: 1h
      labels: {severity: info}
      annotations:
        summary: "{{ $labels.namespace }}/{{ $labels.name }} runs {{ $labels.version }}, which expires within 14 days or has expired."
        description: Upgrade it at a time of your choice, or it is upgraded in its first turn and window afterwards.
    - alert: TenantQuotaNearlyFull
      expr: max by (namespace, name, resource) (tenantry_quota_used / (tenantry_quota_hard > 0)) >= 0.9
      for: 1h
      labels: {severity: info}
      annotations:
        summary: "TenantQuota {{ $labels.namespace }}/{{ $labels.name }} has little or no {{ $labels.resource }} left."
        description: Its clusters cannot grow past it. Raise the quota, or have the team scale down.
