# A class that uses every field that `tenantry import class` carries over.
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: everything}
spec:
  kubernetesVersions: [v1.34.2, v1.35.0]
  availabilityGates: [{conditionType: example.com/Audited, polarity: Positive}]
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevClusterTemplate, name: network}
    naming: {template: "{{ .cluster.name }}"}
  controlPlane:
    metadata:
      labels: {example.com/tier: control, example.com/from: class}
      annotations: {example.com/pager: platform}
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: kubeadm}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: small}
    naming: {template: "{{ .cluster.name }}"}
    deletion: {nodeDrainTimeoutSeconds: 600, nodeVolumeDetachTimeoutSeconds: 120, nodeDeletionTimeoutSeconds: 0}
    readinessGates: [{conditionType: example.com/Backup}]
    taints: [{key: example.com/system, effect: NoSchedule, propagation: Always}]
    healthCheck:
      checks:
        nodeStartupTimeoutSeconds: 900
        unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: 240}]
      remediation:
        triggerIf: {unhealthyLessThanOrEqualTo: 1}
  workers:
    machineDeployments:
    - class: general-worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: plain}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: small}
    - class: GPU_worker
      metadata:
        labels: {example.com/tier: gpu, node-role.kubernetes.io/gpu: ""}
        annotations: {example.com/pager: research}
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: drivers}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: large}
      minReadySeconds: 30
      readinessGates: [{conditionType: example.com/Drivers, polarity: Positive}]
      taints: [{key: example.com/gpu, value: "yes", effect: NoSchedule, propagation: OnInitialization}]
      deletion: {order: Oldest, nodeDrainTimeoutSeconds: 1800, nodeVolumeDetachTimeoutSeconds: 60, nodeDeletionTimeoutSeconds: 20}
      rollout:
        strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}}
      healthCheck:
        checks:
          unhealthyMachineConditions: [{type: example.com/Drivers, status: "False", timeoutSeconds: 60}]
        remediation:
          maxInFlight: 2
          triggerIf: {unhealthyInRange: "[1-3]"}
          templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: RebootTemplate, name: reboot}
    - class: control-plane
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: plain}
      infrastructure:
        templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: DevMachineTemplate, name: large}
      healthCheck:
        checks: {nodeStartupTimeoutSeconds: 0}
  variables:
  - name: registry
    required: true
    schema:
      openAPIV3Schema: {type: string, pattern: "^[a-z]+\\.example\\.com$", description: Where images come from}
  - name: greeting
    required: false
    schema:
      openAPIV3Schema: {type: string}
  - name: logLevel
    required: true
    schema:
      openAPIV3Schema: {type: integer, minimum: 0, maximum: 9, default: 2}
  - name: quotaBytes
    required: false
    schema:
      openAPIV3Schema: {type: integer, minimum: 1000000, maximum: 9000000000}
  - name: ratio
    required: false
    schema:
      openAPIV3Schema: {type: number, minimum: 0, maximum: 4}
  - name: surge
    required: false
    schema:
      openAPIV3Schema: {x-kubernetes-int-or-string: true}
  - name: audit
    required: false
    schema:
      openAPIV3Schema: {type: boolean, default: false}
  - name: tier
    required: false
    schema:
      openAPIV3Schema: {type: string, enum: [dev, prod], default: dev, x-metadata: {labels: {form: basics}}}
  - name: images
    required: false
    schema:
      openAPIV3Schema: {type: array, maxItems: 4, items: {type: string}, default: []}
  - name: env
    required: false
    schema:
      openAPIV3Schema: {type: object, maxProperties: 8, additionalProperties: {type: string}}
  - name: proxy
    required: false
    schema:
      openAPIV3Schema:
        type: object
        required: [url]
        x-kubernetes-validations: [{rule: "self.port != 22", message: that port is for SSH}]
        properties:
          url: {type: string, format: uri, maxLength: 256}
          port: {type: integer, minimum: 1, maximum: 65535, default: 3128}
          bypass: {type: array, minItems: 1, maxItems: 4, items: {type: string, format: cidr}}
  patches:
  - name: balancer
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DevClusterTemplate
        matchResources: {infrastructureCluster: true}
      jsonPatches:
      - {op: replace, path: /spec/template/spec/backend/docker/loadBalancer/imageRepository, valueFrom: {variable: registry}}
      - {op: remove, path: /spec/template/spec/backend/docker/loadBalancer/imageTag}
      - {op: add, path: /spec/template/metadata/labels/example.com~1tier, valueFrom: {variable: tier}}
  - name: images
    description: One selector for two targets, with a wildcard.
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
        kind: DevMachineTemplate
        matchResources: {controlPlane: true, machineDeploymentClass: {names: ["*worker"]}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/backend/docker/customImage
        valueFrom:
          template: |
            {{ .registry }}/node:{{ if .builtin.controlPlane }}{{ .builtin.controlPlane.version }}{{ else }}{{ .builtin.machineDeployment.version | trimPrefix "v" }}{{ end }}
      - {op: add, path: /spec/template/spec/backend/docker/preLoadImages, valueFrom: {variable: images}}
  - name: apiServer
    definitions:
    - selector: &controlPlane
        apiVersion: controlplane.cluster.x-k8s.io/v1beta2
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/0
        valueFrom:
          template: '{name: v, value: "{{ .logLevel }}"}'
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files
        valueFrom:
          template: |
            - path: /etc/cluster
              content: |
                {{ .builtin.cluster.namespace }}/{{ .builtin.cluster.name }} of {{ .builtin.cluster.topology.classRef.name }} at {{ .builtin.cluster.topology.version }}
                {{ .builtin.controlPlane.name }} on {{ .builtin.controlPlane.machineTemplate.infrastructureRef.name }}
                quota {{ .quotaBytes }} {{ .quotaBytes | default 0 | int64 }}, ratio {{ .ratio }}, surge {{ .surge }}
                {{- with .builtin.cluster.network }}
                pods {{ join "," .pods }}, services {{ toJson .services }}, domain {{ .serviceDomain }}
                {{- end }}
      # The topology controller puts the class's own value back.
      - {op: add, path: /spec/template/spec/machineTemplate, value: {spec: {deletion: {nodeDrainTimeoutSeconds: 1}}}}
      - {op: replace, path: /spec/template/spec/machineTemplate/spec/deletion/nodeDrainTimeoutSeconds, value: 2}
  - name: audit
    enabledIf: '{{ and .audit (semverCompare ">= 1.35.0" .builtin.controlPlane.version) }}'
    definitions:
    - selector: *controlPlane
      jsonPatches:
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/-, value: {name: audit-log-path, value: "-"}}
  - name: workers
    definitions:
    - selector: &workers
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: ["*"]}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/files
        valueFrom:
          template: |
            - path: /etc/pool
              content: {{ .builtin.machineDeployment.topologyName }} {{ .builtin.machineDeployment.name }} {{ .builtin.machineDeployment.infrastructureRef.name }}
            {{- range $name, $value := .env }}
            - path: /etc/env.d/{{ $name }}
              content: {{ printf "value=%s" $value | quote }}
            {{- end }}
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: [general-*]}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/preKubeadmCommands/-, valueFrom: {template: "echo {{ .builtin.machineDeployment.class }}"}}
      - {op: add, path: /spec/template/metadata, value: {annotations: {example.com/patched: "yes"}}}
  - name: greeting
    enabledIf: "{{ if .greeting }}true{{ end }}"
    definitions:
    - selector: *workers
      jsonPatches:
      - op: add
        path: /spec/template/spec/files/-
        valueFrom:
          template: |
            path: /etc/motd
            content: Welcome {{ .greeting }}
  - name: proxy
    enabledIf: "{{ not (empty .proxy) }}"
    definitions:
    - selector: *workers
      jsonPatches:
      - {op: add, path: /spec/template/spec/preKubeadmCommands/0, valueFrom: {template: "use-proxy {{ .proxy.url | quote }} {{ .proxy.port }}"}}
  - name: bypass
    enabledIf: "{{ if .proxy }}{{ hasKey .proxy \"bypass\" }}{{ end }}"
    definitions:
    - selector: *workers
      jsonPatches:
      - {op: add, path: /spec/template/spec/preKubeadmCommands/-, valueFrom: {variable: "proxy.bypass[0]"}}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevClusterTemplate
metadata: {name: network}
spec:
  template:
    metadata:
      labels: {example.com/owner: platform}
      annotations: {example.com/note: from the template}
    spec:
      backend:
        docker:
          loadBalancer: {imageRepository: unset, imageTag: unset}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: kubeadm}
spec:
  template:
    metadata:
      labels: {example.com/from: template, example.com/kind: kubeadm}
    spec:
      machineTemplate:
        metadata:
          labels: {example.com/from: machine-template, example.com/machine: "yes"}
      rollout:
        before: {certificatesExpiryDays: 21}
      kubeadmConfigSpec:
        clusterConfiguration:
          apiServer:
            extraArgs: [{name: profiling, value: "false"}]
        preKubeadmCommands: ["echo $(cluster.name) is not a placeholder here"]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  name: small
  labels: {example.com/size: small}
spec:
  template:
    metadata:
      labels: {example.com/disk: ssd}
    spec:
      backend:
        docker: {customImage: unset}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachineTemplate
metadata:
  name: large
  annotations: {example.com/size: large}
spec:
  template:
    spec:
      backend:
        docker:
          extraMounts: [{containerPath: /data, hostPath: /srv/$(pool.name)}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: plain}
spec:
  template:
    spec:
      preKubeadmCommands: ["echo $(params.sh --list) $(hostname)"]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: drivers}
spec:
  template:
    spec:
      preKubeadmCommands: [install-drivers]
      joinConfiguration:
        nodeRegistration:
          name: "{{ local_hostname }}"
          kubeletExtraArgs: [{name: node-labels, value: example.com/gpu=yes}]
