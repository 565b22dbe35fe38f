# Cluster API's core and kubeadm control-plane controllers get this by aggregation.
# Bind it to whoever moves or restores clusters, and to a controller that creates Machines and is not a control plane's.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: manage-machines
  labels:
    cluster.x-k8s.io/aggregate-to-manager: "true"
    kubeadm.controlplane.cluster.x-k8s.io/aggregate-to-manager: "true"
rules:
- apiGroups: [tenancy.cluster.x-k8s.io]
  resources: [tenantclusters]
  verbs: [manage-machines]
