# An API server that has just started may not know the kind TenantCluster yet, and so cannot evaluate the guards.
# They fail open, to leave other people's namespaces alone. This policy fails in their place, in Tenantry's only.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: guards-fail-closed
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: tenancy.cluster.x-k8s.io/v1alpha1, kind: TenantCluster}
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - {key: tenancy.cluster.x-k8s.io/managed, operator: Exists}
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [namespaces], operations: [DELETE]}
    - apiGroups: [cluster.x-k8s.io]
      apiVersions: ["*"]
      resources: [clusters, machinedeployments, machinepools]
      operations: [DELETE]
    - apiGroups: [infrastructure.cluster.x-k8s.io, controlplane.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io]
      apiVersions: ["*"]
      resources: ["*"]
      operations: [DELETE]
      scope: Namespaced
  validations:
  - expression: "true"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: guards-fail-closed
spec:
  policyName: guards-fail-closed
  # Looking up one name is enough to fail while TenantClusters cannot be read.
  paramRef: {name: any, parameterNotFoundAction: Allow}
  validationActions: [Deny]
