# A class whose patches put the machine template's name into a file, and one Cluster of it.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevClusterTemplate
metadata: {name: named}
# The in-memory backend panics on a DevCluster that has no annotation, as an exported one would be.
spec: {template: {metadata: {annotations: {example.com/owner: platform}}, spec: {backend: {inMemory: {}}}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: named}
spec: {template: {spec: {kubeadmConfigSpec: {clusterConfiguration: {apiServer: {certSANs: [localhost, 127.0.0.1]}}}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata: {name: small}
spec: {template: {spec: {backend: {inMemory: {vm: {provisioning: {startupDuration: 100ms}}}}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata: {name: large}
spec: {template: {spec: {backend: {inMemory: {vm: {provisioning: {startupDuration: 200ms}}}}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: named}
spec: {template: {spec: {preKubeadmCommands: [date]}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: named}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: named}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: named}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: small}
  workers:
    machineDeployments:
    - class: small
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: named}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: small}
    - class: large
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: named}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: large}
  patches:
  - name: templateNames
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files
        valueFrom: {template: "[{path: /etc/template, content: '{{ .builtin.controlPlane.machineTemplate.infrastructureRef.name }}'}]"}
    - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [small, large]}}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/files
        valueFrom: {template: "[{path: /etc/template, content: '{{ .builtin.machineDeployment.infrastructureRef.name }}'}]"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: shop, labels: {team: shop}}
spec:
  clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}}
  topology:
    classRef: {name: named}
    version: v1.35.0
    controlPlane: {replicas: 1, deletion: {nodeDrainTimeoutSeconds: 60}}
    workers:
      machineDeployments:
      - {name: web, class: small, replicas: 1}
