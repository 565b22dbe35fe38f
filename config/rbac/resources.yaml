# The manager may build a profile's resources of the kinds that a ClusterRole with this label names.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manager-resources
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      tenancy.cluster.x-k8s.io/aggregate-to-manager: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: manager-resources
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: manager-resources}
subjects:
- {kind: ServiceAccount, name: manager, namespace: system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: common-resources
  labels:
    tenancy.cluster.x-k8s.io/aggregate-to-manager: "true"
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [addons.cluster.x-k8s.io]
  resources: [helmchartproxies]
  verbs: [get, list, watch, create, patch, delete]
---
# For whoever adds resources to profiles. It reads every Secret, so it is not part of tenantry-admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: resource-writer
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [addons.cluster.x-k8s.io]
  resources: [helmchartproxies]
  verbs: [create]
