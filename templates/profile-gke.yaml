# Google runs the control plane and the node pools, in one zone of the project's default network. GKE brings its own CNI.
# Fill in: the project, the regions on offer, and versions that GKE offers now. Credentials are the GCP provider's own, and
# it needs its feature gate GKE. For a regional cluster, give the region as the location: each pool's replicas must then
# divide by its zones.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: gke
spec:
  # People log in with tenantry login.
  access: {maxDuration: 1h}
  limits:
    maxNodesTotal: 30
  versions:
  - version: v1.34.1
  - version: v1.35.0
  params:
  - {name: project, type: string, setBy: Platform, default: example-project, immutable: true}
  - {name: region, type: string, enum: [europe-west1, europe-west4, us-central1], default: europe-west1, immutable: true}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: GCPManagedCluster
      spec:
        project: $(params.project)
        region: $(params.region)
        network: {name: default}
  controlPlane:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: GCPManagedControlPlane
      spec:
        project: $(params.project)
        location: $(params.region)-b
        # GKE takes at most 40 characters, and a letter first.
        clusterName: gke-$(cluster.longID)
  # The provider cannot change a pool's machine type or disk: rename the pool.
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 8Gi}
    machinePool: {cloudAutoscaling: true, noBootstrap: true}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: GCPManagedMachinePool
      spec:
        nodePoolName: pool-$(pool.id)
        machineType: e2-standard-2
        diskSizeGB: 50
        kubernetesLabels: $(pool.labels)
        kubernetesTaints: $(pool.taints)
        # Left out, the provider autoscales from 0 to 1, and ignores the replicas.
        scaling:
          enableAutoscaling: $(pool.autoscaling.enabled)
          minCount: $(pool.autoscaling.min)
          maxCount: $(pool.autoscaling.max)
  - name: large
    capacity: {cpu: "8", memory: 32Gi}
    machinePool: {cloudAutoscaling: true, noBootstrap: true}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: GCPManagedMachinePool
      spec:
        nodePoolName: pool-$(pool.id)
        machineType: e2-standard-8
        diskSizeGB: 50
        kubernetesLabels: $(pool.labels)
        kubernetesTaints: $(pool.taints)
        scaling:
          enableAutoscaling: $(pool.autoscaling.enabled)
          minCount: $(pool.autoscaling.min)
          maxCount: $(pool.autoscaling.max)
