# A cluster of the profile aks, which must be applied first:
#   AZURE_LOCATION=westeurope clusterctl generate cluster NAME --from cluster-template-aks.yaml --kubernetes-version v1.35.0 --worker-machine-count 3
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  profile: aks
  version: "${KUBERNETES_VERSION}"
  params:
    region: "${AZURE_LOCATION}"
  workers:
  - name: default
    machineType: system
    replicas: ${WORKER_MACHINE_COUNT}
