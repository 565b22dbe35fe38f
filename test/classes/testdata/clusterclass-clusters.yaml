# Clusters of clusterclass.yaml. This one sets all that a TenantCluster can.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shared}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [10.1.0.0/16, "fd00:1::/48"]}
    services: {cidrBlocks: [10.2.0.0/16]}
    serviceDomain: shop.local
  topology:
    classRef: {name: everything}
    version: v1.35.0
    variables:
    - {name: registry, value: images.example.com}
    - {name: quotaBytes, value: 8000000000}
    - {name: ratio, value: 1.5}
    - {name: surge, value: 20%}
    - {name: audit, value: true}
    - {name: env, value: {B: two words, A: "it's"}}
    - {name: proxy, value: {url: "https://proxy.example.com", bypass: [10.0.0.0/8]}}
    controlPlane:
      replicas: 3
      metadata:
        labels: {example.com/from: cluster}
      variables:
        overrides: [{name: logLevel, value: 5}, {name: images, value: [etcd]}, {name: registry, value: system.example.com}]
    workers:
      machineDeployments:
      - {name: web, class: general-worker, replicas: 2}
      - {name: spare, class: control-plane}
      - name: train
        class: GPU_worker
        failureDomain: zone-b
        replicas: 1
        minReadySeconds: 5
        metadata:
          labels: {node.cluster.x-k8s.io/team: research}
        deletion: {order: Newest, nodeDrainTimeoutSeconds: 0}
        rollout:
          strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}
        variables:
          overrides: [{name: proxy, value: {url: "http://gpu.example.com"}}, {name: greeting, value: researchers}]
---
# This one sets as little as it may.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: least}
spec:
  topology:
    classRef: {name: everything}
    version: v1.34.2
    variables: [{name: registry, value: images.example.com}]
---
# This one also sets what only a profile of its own can.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: own
  labels: {cni: cilium}
  annotations: {example.com/cost-center: "42"}
spec:
  availabilityGates: [{conditionType: example.com/Billed}]
  clusterNetwork:
    apiServerPort: 8443
    pods: {cidrBlocks: [10.1.0.0/16]}
  topology:
    classRef: {name: everything}
    version: v1.35.0
    variables: [{name: registry, value: images.example.com}]
    controlPlane:
      metadata:
        annotations: {example.com/pager: shop}
      deletion: {nodeDrainTimeoutSeconds: 30}
      readinessGates: [{conditionType: example.com/Licensed}]
      taints: [{key: example.com/shop, effect: PreferNoSchedule, propagation: Always}]
      healthCheck: {enabled: false}
    workers:
      machineDeployments:
      - name: web
        class: general-worker
        replicas: 1
        metadata:
          labels: {example.com/team: shop}
          annotations: {example.com/pager: shop}
        readinessGates: [{conditionType: example.com/Warm}]
        taints: [{key: example.com/web, effect: NoSchedule, propagation: Always}]
        healthCheck:
          checks: {nodeStartupTimeoutSeconds: 120}
          remediation: {maxInFlight: 50%}
      - name: train
        class: GPU_worker
        replicas: 0
        healthCheck:
          checks: {nodeStartupTimeoutSeconds: 1200}
