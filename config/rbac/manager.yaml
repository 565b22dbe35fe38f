apiVersion: v1
kind: ServiceAccount
metadata:
  name: manager
  namespace: system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: manager-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: manager-role}
subjects:
- {kind: ServiceAccount, name: manager, namespace: system}
---
# Leader election, and the Leases of clusters and quotas in which growth is reserved.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lease-role
  namespace: system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update, delete]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lease-rolebinding
  namespace: system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lease-role}
subjects:
- {kind: ServiceAccount, name: manager, namespace: system}
