# Azure runs the control plane and the node pools, through Azure Service Operator. Each cluster has a resource group of its own.
# Fill in: the regions and versions on offer. Credentials are Azure Service Operator's own. AKS brings its own CNI.
# Every cluster needs a pool of the type system. The API endpoint is public: see apiServerAccessProfile to restrict it.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata:
  name: aks
spec:
  # Resource groups are named after the clusters.
  clusterNames: Unique
  # People log in with tenantry login.
  access: {maxDuration: 1h}
  limits:
    maxNodesTotal: 30
  versions:
  - version: v1.34.1
  - version: v1.35.0
  params:
  - {name: region, type: string, enum: [westeurope, germanywestcentral, eastus2], default: westeurope, immutable: true}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedCluster
      spec:
        resources:
        - apiVersion: resources.azure.com/v1api20200601
          kind: ResourceGroup
          metadata: {name: $(cluster.name)}
          spec:
            location: $(params.region)
            tags: {tenant: $(cluster.namespace)}
  controlPlane:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedControlPlane
      spec:
        resources:
        - apiVersion: containerservice.azure.com/v1api20240901
          kind: ManagedCluster
          metadata: {name: $(cluster.name)}
          spec:
            owner: {name: $(cluster.name)}
            location: $(params.region)
            dnsPrefix: aks-$(cluster.id)
            identity: {type: SystemAssigned}
            servicePrincipalProfile: {clientId: msi}
            networkProfile: {networkPlugin: azure, networkPluginMode: overlay}
            # Versions come from this profile, in turns.
            autoUpgradeProfile: {upgradeChannel: none}
  # The provider fills in each pool's count and version. AKS cannot change a pool's VM size or zones: rename the pool.
  machineTypes:
  - name: system
    capacity: {cpu: "4", memory: 16Gi}
    machinePool: {cloudAutoscaling: true, noBootstrap: true, minReplicas: 1}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedMachinePool
      spec:
        resources:
        - apiVersion: containerservice.azure.com/v1api20240901
          kind: ManagedClustersAgentPool
          metadata: {name: $(cluster.name)-$(pool.id)}
          spec:
            owner: {name: $(cluster.name)}
            # AKS takes at most 12 letters and digits, and a letter first.
            azureName: p$(pool.id)
            mode: System
            type: VirtualMachineScaleSets
            vmSize: Standard_D4s_v5
            availabilityZones: $(pool.failureDomains)
            nodeLabels: $(pool.labels)
            nodeTaints: $(pool.taints)
            enableAutoScaling: $(pool.autoscaling.enabled)
            minCount: $(pool.autoscaling.min)
            maxCount: $(pool.autoscaling.max)
            upgradeSettings: {maxSurge: "1"}
  - name: large
    capacity: {cpu: "8", memory: 32Gi}
    machinePool: {cloudAutoscaling: true, noBootstrap: true}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureASOManagedMachinePool
      spec:
        resources:
        - apiVersion: containerservice.azure.com/v1api20240901
          kind: ManagedClustersAgentPool
          metadata: {name: $(cluster.name)-$(pool.id)}
          spec:
            owner: {name: $(cluster.name)}
            azureName: p$(pool.id)
            mode: User
            type: VirtualMachineScaleSets
            vmSize: Standard_D8s_v5
            availabilityZones: $(pool.failureDomains)
            nodeLabels: $(pool.labels)
            nodeTaints: $(pool.taints)
            enableAutoScaling: $(pool.autoscaling.enabled)
            minCount: $(pool.autoscaling.min)
            maxCount: $(pool.autoscaling.max)
            upgradeSettings: {maxSurge: "1"}
