# Bind in a team's namespace. It reads no Secret: bind the Role tenantry-kubeconfigs there too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tenant
rules:
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantclusters]
  verbs: [get, list, watch, create, update, patch, delete]
# For tenantry login.
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantclusters]
  verbs: [admin, view]
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantaccessrequests]
  verbs: [create, get]
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [namespacedtenantprofiles, tenantquotas]
  verbs: [get, list, watch]
- apiGroups: [cluster.x-k8s.io, controlplane.cluster.x-k8s.io, addons.cluster.x-k8s.io]
  resources: ["*"]
  verbs: [get, list, watch]
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedeployments/scale, machinepools/scale]
  verbs: [update, patch]
# Another kind might run on machines, and the limit's webhook would not see it grow.
- apiGroups: [controlplane.cluster.x-k8s.io]
  resources: [kubeadmcontrolplanes/scale, kamajicontrolplanes/scale, stewardcontrolplanes/scale, k0smotroncontrolplanes/scale]
  verbs: [update, patch]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
# Its own Namespace's labels choose a cluster's stage.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: viewer
rules:
- apiGroups: [tenancy.cluster.x-k8s.io, cluster.x-k8s.io, controlplane.cluster.x-k8s.io, addons.cluster.x-k8s.io]
  resources: ["*"]
  verbs: [get, list, watch]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
# Their labels choose the clusters' stages.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list]
---
# Bind in a team's namespace, for a login to its workload clusters that can only read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: login-viewer
rules:
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantclusters]
  verbs: [get, list, view]
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantaccessrequests]
  verbs: [create, get]
---
# For tenantry plan in CI. It writes nothing, and reads no Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: planner
rules:
- apiGroups: [tenancy.cluster.x-k8s.io, cluster.x-k8s.io, controlplane.cluster.x-k8s.io, addons.cluster.x-k8s.io, infrastructure.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io]
  resources: ["*"]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [namespaces, configmaps]
  verbs: [get, list]
---
# For the platform team. Only Tenantry's manager writes revisions.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: admin
rules:
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantclusters, tenantprofiles, namespacedtenantprofiles, tenantquotas]
  verbs: [create, update, patch, delete, deletecollection]
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantclusters]
  verbs: [manage-machines]
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [namespacedtenantprofiles]
  verbs: [raise-limits]
- apiGroups: [tenancy.cluster.x-k8s.io, cluster.x-k8s.io, controlplane.cluster.x-k8s.io, addons.cluster.x-k8s.io]
  resources: ["*"]
  verbs: [get, list, watch]
# To pause a Cluster, and to give it a rollout turn.
- apiGroups: [cluster.x-k8s.io]
  resources: [clusters]
  verbs: [update, patch]
# To have a broken Machine replaced.
- apiGroups: [cluster.x-k8s.io]
  resources: [machines]
  verbs: [delete]
# For tenantry plan.
- apiGroups: [infrastructure.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io]
  resources: ["*"]
  verbs: [get, list, watch]
- apiGroups: [cluster.x-k8s.io]
  resources: [machinedeployments/scale, machinepools/scale]
  verbs: [update, patch]
- apiGroups: [controlplane.cluster.x-k8s.io]
  resources: ["*/scale"]
  verbs: [update, patch]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
# Their labels choose the clusters' stages.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list]
---
# These are cluster-scoped, so no binding in a team's namespace can let it read them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: profile-reader
rules:
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantprofiles, tenantprofilerevisions]
  verbs: [get, list, watch]
# clusterctl reads the CRDs of Clusters and of control planes, of any provider, to learn their contract version.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: profile-reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: profile-reader}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
