# Each case lists all that fires, so it also shows that the other series and the other alerts stay quiet.
rule_files: [rules.yaml]
evaluation_interval: 5m
tests:
- name: one replica is enough, and none is not
  interval: 5m
  input_series:
  - {series: 'up{job="tenantry-metrics",pod="a"}', values: 0x12}
  - {series: 'up{job="tenantry-metrics",pod="b"}', values: 1x6 0x5}
  promql_expr_test:
  - {expr: &firing 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: []}
  - expr: *firing
    eval_time: 45m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="TenantryDown",alertstate="firing",severity="critical"}'}

- name: limits and stalls, through a change of leader
  interval: 5m
  input_series:
  - &up {series: 'up{job="tenantry-metrics"}', values: 1x300}
  - {series: 'tenantry_cluster_nodes_desired{namespace="a",name="below"}', values: 7x20}
  - {series: 'tenantry_cluster_nodes_limit{namespace="a",name="below"}', values: 8x20}
  - {series: 'tenantry_cluster_nodes_desired{namespace="a",name="unlimited"}', values: 99x20}
  - {series: 'tenantry_cluster_nodes_desired{namespace="a",name="at",pod="a"}', values: 8x6 stale}
  - {series: 'tenantry_cluster_nodes_limit{namespace="a",name="at",pod="a"}', values: 8x6 stale}
  - {series: 'tenantry_cluster_nodes_desired{namespace="a",name="at",pod="b"}', values: _x6 8x14}
  - {series: 'tenantry_cluster_nodes_limit{namespace="a",name="at",pod="b"}', values: _x6 8x14}
  - {series: 'tenantry_cluster_nodes_desired{namespace="b",name="above"}', values: 9x20}
  - {series: 'tenantry_cluster_nodes_limit{namespace="b",name="above"}', values: 8x20}
  - {series: 'tenantry_cluster_stalled{namespace="b",name="shop",reason="NameConflict"}', values: 1x20}
  promql_expr_test:
  - {expr: *firing, eval_time: 10m, exp_samples: []}
  - expr: *firing
    eval_time: 65m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="TenantClusterAtNodeLimit",alertstate="firing",severity="info",namespace="a",name="at"}'}
    - {value: 1, labels: 'ALERTS{alertname="TenantClusterAboveNodeLimit",alertstate="firing",severity="warning",namespace="b",name="above"}'}
    - {value: 1, labels: 'ALERTS{alertname="TenantClusterStalled",alertstate="firing",severity="warning",namespace="b",name="shop",reason="NameConflict"}'}

- name: errors and drift that go on, against those that pass
  interval: 5m
  input_series:
  - *up
  - {series: 'controller_runtime_reconcile_errors_total{job="tenantry-metrics",controller="tenantcluster"}', values: 0+1x20}
  - {series: 'controller_runtime_reconcile_errors_total{job="tenantry-metrics",controller="tenantprofile"}', values: 0 5x20}
  - {series: 'controller_runtime_reconcile_errors_total{job="another",controller="machine"}', values: 0+9x20}
  - {series: 'tenantry_drift_repairs_total{kind="MachineDeployment"}', values: 0+20x20}
  - {series: 'tenantry_drift_repairs_total{kind="Cluster"}', values: 0+1x20}
  promql_expr_test:
  - expr: *firing
    eval_time: 70m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="TenantryReconcileErrors",alertstate="firing",severity="warning",controller="tenantcluster"}'}
    - {value: 1, labels: 'ALERTS{alertname="TenantryDriftKeepsComingBack",alertstate="firing",severity="warning",kind="MachineDeployment"}'}

- name: a rollout that stands, against one that moves and one that is held
  interval: 5m
  input_series:
  - *up
  - {series: 'tenantry_profile_clusters{profile="stuck",state="Rolling"}', values: 1x300}
  - {series: 'tenantry_profile_clusters{profile="stuck",state="Waiting"}', values: 9x300}
  - {series: 'tenantry_profile_clusters{profile="stuck",state="PassedOver"}', values: 2x300}
  - {series: 'tenantry_profile_clusters{profile="moving",state="Rolling"}', values: 1x300}
  - {series: 'tenantry_profile_clusters{profile="moving",state="UpToDate"}', values: 0+1x300}
  - {series: 'tenantry_profile_clusters{profile="held",state="Rolling"}', values: 0x300}
  - {series: 'tenantry_profile_clusters{profile="held",state="Waiting"}', values: 9x300}
  promql_expr_test:
  - {expr: *firing, eval_time: 55m, exp_samples: []}
  - expr: *firing
    eval_time: 24h30m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="TenantProfileRolloutStuck",alertstate="firing",severity="warning",profile="stuck"}'}
    - {value: 1, labels: 'ALERTS{alertname="TenantProfileClustersPassedOver",alertstate="firing",severity="info",profile="stuck"}'}

- name: a turn past its deadline, and versions that expire
  interval: 5m
  input_series:
  - *up
  - {series: 'tenantry_profile_stalled{profile="dev",reason="ProgressDeadlineExceeded"}', values: 1x20}
  - {series: 'tenantry_profile_stalled{profile="dev",reason="ClusterUnhealthy"}', values: 0x20}
  - {series: 'tenantry_cluster_version_expiry_timestamp_seconds{namespace="a",name="soon",version="v1.34.0"}', values: 864000x20}
  - {series: 'tenantry_cluster_version_expiry_timestamp_seconds{namespace="a",name="later",version="v1.35.0"}', values: 2592000x20}
  promql_expr_test:
  - {expr: *firing, eval_time: 10m, exp_samples: []}
  - expr: *firing
    eval_time: 65m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="TenantProfileStalled",alertstate="firing",profile="dev",reason="ProgressDeadlineExceeded",severity="warning"}'}
    - {value: 1, labels: 'ALERTS{alertname="TenantClusterVersionExpiring",alertstate="firing",namespace="a",name="soon",version="v1.34.0",severity="info"}'}

- name: quotas
  interval: 5m
  input_series:
  - *up
  - {series: 'tenantry_quota_hard{namespace="a",name="team",resource="cpu"}', values: 100x20}
  - {series: 'tenantry_quota_used{namespace="a",name="team",resource="cpu"}', values: 90x20}
  - {series: 'tenantry_quota_hard{namespace="a",name="team",resource="nodes"}', values: 10x20}
  - {series: 'tenantry_quota_used{namespace="a",name="team",resource="nodes"}', values: 8x20}
  - {series: 'tenantry_quota_hard{namespace="a",name="team",resource="nvidia.com/gpu"}', values: 0x20}
  - {series: 'tenantry_quota_used{namespace="a",name="team",resource="nvidia.com/gpu"}', values: 0x20}
  promql_expr_test:
  - expr: *firing
    eval_time: 65m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="TenantQuotaNearlyFull",alertstate="firing",namespace="a",name="team",resource="cpu",severity="info"}'}
