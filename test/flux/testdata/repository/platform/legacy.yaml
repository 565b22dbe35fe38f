# A class at v1beta1, whose patch relies on that version's map of args. Its other templates are in named.yaml.
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: legacy, namespace: platform}
spec: {template: {spec: {kubeadmConfigSpec: {clusterConfiguration: {apiServer: {certSANs: [localhost, 127.0.0.1], extraArgs: {v: "2", profiling: "false"}}}}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: legacy, namespace: platform}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {max-pods: "110"}}}}}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: legacy, namespace: platform}
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: named}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: legacy}
    machineInfrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: small}
  workers:
    machineDeployments:
    - class: worker
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: legacy}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: small}
  patches:
  - name: site
    definitions:
    - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [worker]}}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/node-labels, valueFrom: {template: "site={{ .builtin.cluster.name }}"}}
