# A class whose variable changes the workers' bootstrap config, and two Clusters of it.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevClusterTemplate
metadata: {name: prod}
spec: {template: {spec: {backend: {inMemory: {}}}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: prod}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer: {certSANs: [localhost, 127.0.0.1], extraArgs: [{name: v, value: "2"}, {name: profiling, value: "false"}]}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata: {name: prod}
spec:
  template:
    spec:
      backend:
        inMemory:
          vm: {provisioning: {startupDuration: 100ms}}
          node: {provisioning: {startupDuration: 100ms}}
          apiServer: {provisioning: {startupDuration: 100ms}}
          etcd: {provisioning: {startupDuration: 100ms}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: prod}
spec: {template: {spec: {preKubeadmCommands: [date]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: prod}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: prod}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: prod}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: prod}
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: prod}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: prod}
      healthCheck:
        checks: {nodeStartupTimeoutSeconds: 900}
  variables:
  - name: team
    required: true
    schema: {openAPIV3Schema: {type: string, pattern: "^[a-z]+$", maxLength: 20}}
  patches:
  - name: team
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: [worker]}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/preKubeadmCommands/-, valueFrom: {template: "echo {{ .team }}"}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop, labels: {cni: once}}
spec:
  clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}}
  topology:
    classRef: {name: prod}
    version: v1.35.0
    variables: [{name: team, value: shop}]
    controlPlane: {replicas: 1}
    workers:
      machineDeployments:
      - {name: web, class: worker, replicas: 1}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: bank, labels: {cni: once, tier: gold}}
spec:
  clusterNetwork: {pods: {cidrBlocks: [10.2.0.0/16]}}
  topology:
    classRef: {name: prod}
    version: v1.35.0
    variables: [{name: team, value: bank}]
    controlPlane: {replicas: 1}
    workers:
      machineDeployments:
      - {name: web, class: worker, replicas: 0}
      - {name: audit, class: worker, replicas: 1, variables: {overrides: [{name: team, value: auditors}]}}
