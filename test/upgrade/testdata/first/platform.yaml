# What a platform team applied to the first release. Only fields that it has belong here.
apiVersion: v1
kind: Namespace
metadata: {name: platform}
---
apiVersion: v1
kind: Namespace
metadata: {name: team-a}
---
apiVersion: v1
kind: Namespace
metadata: {name: team-3}
---
apiVersion: v1
kind: Namespace
metadata: {name: team-46}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: agent, namespace: platform}
data:
  agent.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: agent, namespace: kube-system}
    data:
      cluster: $(cluster.namespace)/$(cluster.name)
      server: https://$(cluster.endpoint.host):$(cluster.endpoint.port)
      pods: $(cluster.podCIDR)
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: agent, namespace: kube-system}
    spec:
      selector: {matchLabels: {app: agent}}
      template:
        metadata: {labels: {app: agent}}
        spec:
          containers:
          - {name: agent, image: "registry.example.com/agent:1", args: [--region=$(params.region)]}
---
# One object of each stage but Jobs. An in-memory API server lacks some of these kinds.
apiVersion: v1
kind: ConfigMap
metadata: {name: database, namespace: platform}
data:
  database.yaml: |
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: database, namespace: default}
    ---
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: database, namespace: default}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: database, namespace: default}
    spec: {ports: [{port: 443}]}
    ---
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: database}
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata: {name: fleet}
spec:
  limits: {maxNodesTotal: 20}
  rollout: {maxConcurrentClusters: 1}
  versions: [{version: v1.34.0}, {version: v1.35.0}]
  params:
  - {name: region, type: string, enum: [eu-1, us-1], default: eu-1, immutable: true}
  - {name: diskGiB, type: integer, default: 50}
  - {name: network, type: string, setBy: Platform, default: shared}
  # A placeholder in a value is text.
  - {name: motd, type: string, setBy: Platform, default: "Welcome to $(cluster.name)"}
  clusterMetadata:
    labels: {example.com/region: $(params.region)}
  clusterNetwork:
    pods: {cidrBlocks: [192.168.0.0/16]}
  infrastructure:
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevCluster
      spec: {backend: {inMemory: {}}}
  controlPlane:
    allowedOverrides: [labels, env, "args.oidc-*"]
    template:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlane
      spec:
        kubeadmConfigSpec:
          clusterConfiguration:
            apiServer:
              certSANs: [127.0.0.1, $(cluster.id).example.com]
  bootstrap:
    template:
      apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
      kind: KubeadmConfigTemplate
      spec:
        template:
          spec:
            preKubeadmCommands:
            - prepare $(pool.name) --zone=$(pool.failureDomain) --disk=$(params.diskGiB) --network=$(params.network) --host=$(hostname)
            files: [{path: /etc/motd, content: $(params.motd)}, {path: /etc/typo, content: $(param.region)}]
  machineTypes:
  - name: small
    capacity: {cpu: "2", memory: 4Gi}
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevMachineTemplate
      spec: {template: {spec: {backend: {inMemory: {vm: {provisioning: {startupDuration: 100ms}}}}}}}
  - name: large
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevMachineTemplate
      spec: {template: {spec: {backend: {inMemory: {vm: {provisioning: {startupDuration: 200ms}}}}}}}
  healthCheck:
    checks:
      unhealthyNodeConditions: [{type: DiskBroken, status: "True", timeoutSeconds: 300}]
  addons:
  - name: agent
    manifests: [{configMap: {namespace: platform, name: agent}}]
    substitute: true
    allowedOverrides: [scheduling, replicas]
---
# Its machines never boot, so its add-on is built but not delivered.
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantProfile
metadata: {name: lab}
spec:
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
  - name: broken
    template:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: DevMachineTemplate
      spec: {template: {spec: {backend: {inMemory: {vm: {provisioning: {startupDuration: 24h0m0s}}}}}}}
  addons:
  - name: database
    manifests: [{configMap: {namespace: platform, name: database}}]
---
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: NamespacedTenantProfile
metadata: {name: fleet, namespace: team-a}
spec:
  limits: {maxNodesTotal: 9}
  params: {network: team-a}
