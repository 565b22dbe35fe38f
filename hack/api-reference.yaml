# Settings of crd-ref-docs, which writes docs/reference/api.md.
processor:
  ignoreTypes:
  # Only our own Lists: a field whose type is ignored, such as a ResourceList, would be left out too.
  - /v1alpha1\.\w+List$
  ignoreFields:
  # The renderer writes rows for apiVersion and kind itself.
  - \.TypeMeta$
render:
  kubernetesVersion: "1.36"
  knownTypes:
  - name: APIEndpoint
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#APIEndpoint
  - name: ClusterNetwork
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#ClusterNetwork
  - name: MachineHealthCheckChecks
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#MachineHealthCheckChecks
  - name: MachineHealthCheckRemediation
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#MachineHealthCheckRemediation
  - name: ClusterAvailabilityGate
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#ClusterAvailabilityGate
  - name: JSONPatch
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#JSONPatch
  - name: MachineDeploymentRemediationSpec
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#MachineDeploymentRemediationSpec
  - name: MachineReadinessGate
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#MachineReadinessGate
  - name: MachineSetDeletionOrder
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#MachineSetDeletionOrder
  - name: MachineTaint
    package: sigs.k8s.io/cluster-api/api/core/v1beta2
    link: https://pkg.go.dev/sigs.k8s.io/cluster-api/api/core/v1beta2#MachineTaint
  # With no link, these are plain text. They have no heading to point to.
  - {name: "map[string]LabelValue", package: github.com/tenantry-io/tenantry/api/v1alpha1}
