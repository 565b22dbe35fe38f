# A class whose workers are a MachinePool of fixtures.Cloud, and one Cluster of it.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevClusterTemplate
metadata: {name: pooled}
spec: {template: {spec: {backend: {inMemory: {}}}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: pooled}
spec: {template: {spec: {kubeadmConfigSpec: {clusterConfiguration: {apiServer: {certSANs: [localhost, 127.0.0.1]}}}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata: {name: pooled}
spec: {template: {spec: {backend: {inMemory: {vm: {provisioning: {startupDuration: 100ms}}}}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: CloudMachinePoolTemplate
metadata: {name: pooled}
spec: {template: {spec: {diskSize: 20, minSize: 0, maxSize: 10}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: pooled}
spec: {template: {spec: {preKubeadmCommands: [date]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: pooled}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: pooled}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: pooled}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: pooled}
  workers:
    machinePools:
    - class: group
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: pooled}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: CloudMachinePoolTemplate, name: pooled}
  patches:
  - name: image
    definitions:
    - selector: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: CloudMachinePoolTemplate, matchResources: {machinePoolClass: {names: [group]}}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/image, valueFrom: {template: "ubuntu-{{ .builtin.machinePool.version }}"}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: pooled-shop}
spec:
  clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}}
  topology:
    classRef: {name: pooled}
    version: v1.35.0
    controlPlane: {replicas: 1}
    workers:
      machinePools:
      - {name: web, class: group, replicas: 2}
