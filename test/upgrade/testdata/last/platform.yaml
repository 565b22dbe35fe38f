# What a platform team applied to the last release. Only fields that it has belong here.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantQuota
metadata: {name: team, namespace: team-b}
spec:
  hard: {nodes: 20, cpu: 18}
---
apiVersion: v1
kind: Secret
metadata: {name: cloud-team-b, namespace: platform}
data: {password: Zmlyc3Q=}
---
# It has no scope, so the release pinned none of its sources.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata: {name: staged}
spec:
  rollout:
    stages:
    - {name: dev, clusterSelector: {matchLabels: {example.com/stage: dev}}, soak: 24h}
  params:
  - {name: region, type: string, setBy: Platform, default: eu-1}
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
  infrastructure:
    template: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevCluster, spec: {backend: {inMemory: {}}}}
  controlPlane:
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      spec: {kubeadmConfigSpec: {format: cloud-config}}
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfigTemplate
      spec: {template: {spec: {preKubeadmCommands: [prepare --new]}}}
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 4Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevMachineTemplate
      spec: {template: {spec: {backend: {inMemory: {vm: {provisioning: {startupDuration: 100ms}}}}}}}
  resources:
  - name: credentials
    copyOf: {secret: {namespace: platform, name: cloud-$(cluster.namespace)}}
  - name: settings
    object: {apiVersion: v1, kind: ConfigMap, data: {cluster: $(cluster.name)}}
  autoscaler:
    deploy: {balanceBy: Shape}
  addons:
  - name: agent
    manifests: [{configMap: {namespace: platform, name: agent}}]
    substitute: true
---
# Its revision has the digest of the add-on's source, and its cluster keeps a copy.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata: {name: pinned}
spec:
  rollout: {scope: AllChanges}
  params:
  - {name: region, type: string, setBy: Platform, default: eu-1}
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
  infrastructure:
    template: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevCluster, spec: {backend: {inMemory: {}}}}
  controlPlane:
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      spec: {kubeadmConfigSpec: {format: cloud-config}}
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfigTemplate
      spec: {template: {spec: {format: cloud-config}}}
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 4Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevMachineTemplate
      spec: {template: {spec: {backend: {inMemory: {vm: {provisioning: {startupDuration: 100ms}}}}}}}
  autoscaler:
    deploy: {balanceBy: Labels}
  addons:
  - name: agent
    manifests: [{configMap: {namespace: platform, name: agent}}]
    substitute: true
