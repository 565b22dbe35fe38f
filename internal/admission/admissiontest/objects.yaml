# Valid objects that set every field which a parser reads.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata: {name: parsed}
spec:
  clusterNames: PerNamespace
  namespaceSelector: &selector
    matchExpressions: [{key: example.com/stage, operator: NotIn, values: [closed]}]
  limits: {maxControlPlaneResources: {cpu: "4"}}
  access: {maxDuration: 8h}
  rollout:
    progressDeadline: 1h
    stages: [{name: dev, namespaceSelector: *selector, clusterSelector: *selector, soak: 24h}]
    windows: [{start: "0 22 * * *", duration: 4h, timeZone: Europe/Berlin}, {start: "0 18 * * FRI", end: "0 8 * * MON"}]
    freezes: [{from: "2098-12-20T00:00:00Z", to: "2099-01-03T00:00:00Z"}]
  versions: [{version: v1.35.0, expires: "2099-01-01T00:00:00Z"}]
  params:
  - {name: memory, type: string, pattern: ".*", default: 1Gi}
  - name: disk
    type: string
    default: 10Gi
    schema: {pattern: ".*", x-kubernetes-validations: [{rule: "isQuantity(self)"}]}
  patches:
  - name: disk
    enabledIf: '{{ semverCompare ">=1.30" .builtin.cluster.topology.version }}'
    definitions:
    - target: Infrastructure
      jsonPatches:
      - {op: add, path: /spec/template/spec/disk, valueFrom: {template: "{{ quote .disk }}"}}
      - {op: add, path: /spec/template/spec/memory, valueFrom: {variable: memory}}
  clusterNetwork: {pods: {cidrBlocks: [192.168.0.0/16]}}
  infrastructure:
    template: {apiVersion: infrastructure.example.com/v1, kind: CloudCluster, spec: {name: $(cluster.name)}}
  controlPlane:
    allowedOverrides: [resources, scheduling]
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1alpha2
      kind: KamajiControlPlane
      spec:
        apiServer: {resources: {requests: {cpu: 250m}}}
        kine: {resources: {limits: {memory: $(params.memory)}}}
  bootstrap:
    template: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, spec: {template: {spec: {format: cloud-config}}}}
  poolDefaults: &defaults
    rollout: {maxSurge: 10%, maxUnavailable: 10%}
    remediation: {maxInFlight: 10%}
  healthCheck: &check
    remediation: {triggerIf: {unhealthyLessThanOrEqualTo: 40%}}
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 4Gi}
    poolDefaults: *defaults
    healthCheck: *check
    template: {apiVersion: infrastructure.example.com/v1, kind: CloudMachineTemplate, spec: {template: {spec: {size: small}}}}
  autoscaler:
    deploy:
      images: [{version: v1.35, image: example.com/autoscaler}]
      resources: &resources {requests: {cpu: 100m}, limits: {cpu: "2"}}
  addons:
  - name: dns
    allowedOverrides: [resources]
    manifests: [{configMap: {namespace: default, name: parsed}}]
    components: [{name: dns, resources: *resources}]
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: NamespacedTenantProfile
metadata: {name: parsed}
spec:
  params: {disk: 20Gi}
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantQuota
metadata: {name: parsed}
spec:
  hard: {cpu: "100", memory: 800Gi}
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata: {name: parsed}
spec:
  profile: parsed
  version: v1.35.0
  params: {memory: 2Gi}
  controlPlane:
    scheduling:
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: zone
        whenUnsatisfiable: ScheduleAnyway
        labelSelector: {matchExpressions: [{key: app, operator: In, values: [api]}]}
    apiServer: &component {resources: {requests: {cpu: 500m}, limits: {cpu: "2"}}}
    controllerManager: *component
    scheduler: *component
  workers:
  - name: web
    version: v1.35.0
    autoscaling: {min: 1, max: 3}
    rollout: {maxSurge: 10%, maxUnavailable: 10%, after: "2099-01-01T00:00:00Z"}
  addons:
  - name: dns
    components: [{name: dns, resources: {requests: {cpu: 200m}, limits: {cpu: "2"}}}]
  maintenanceWindows: [{start: "0 2 * * *", duration: 4h, timeZone: Europe/Berlin}]
  hibernation:
    windows: [{start: "0 20 29 2 *", duration: 1h, timeZone: Europe/Berlin}]
---
# The add-on's manifest.
apiVersion: apps/v1
kind: Deployment
metadata: {name: dns, namespace: kube-system}
spec:
  selector: {matchLabels: {app: dns}}
  template:
    metadata: {labels: {app: dns}}
    spec:
      containers: [{name: dns, image: example.com/dns, resources: {requests: {memory: 70Mi}}}]
      volumes: [{name: cache, emptyDir: {sizeLimit: 1Gi}}]
