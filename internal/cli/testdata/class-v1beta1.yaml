apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: prod
  namespace: platform
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: prod}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: prod}
    nodeDrainTimeout: 10m
    machineInfrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: prod}
  workers:
    machineDeployments:
    - class: general
      machineHealthCheck:
        maxUnhealthy: 40%
        unhealthyConditions: [{type: Ready, status: "False", timeout: 5m}]
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: prod}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: prod}
  variables:
  - name: image
    required: true
    schema:
      openAPIV3Schema: {type: string, enum: [stable, edge]}
  patches:
  - name: image
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DevMachineTemplate
        matchResources: {machineDeploymentClass: {names: [general]}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/backend/docker/customImage
        valueFrom:
          template: |
            {{ .image }}:{{ .builtin.machineDeployment.version }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevClusterTemplate
metadata: {name: prod}
spec: {template: {spec: {backend: {docker: {}}}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: prod}
spec: {template: {spec: {kubeadmConfigSpec: {preKubeadmCommands: [date]}}}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata: {name: prod}
spec: {template: {spec: {backend: {docker: {}}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: prod}
spec: {template: {spec: {preKubeadmCommands: [date]}}}
