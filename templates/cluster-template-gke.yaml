# A cluster of the profile gke, which must be applied first:
#   GCP_REGION=europe-west1 clusterctl generate cluster NAME --from cluster-template-gke.yaml --kubernetes-version v1.35.0 --worker-machine-count 3
apiVersion: tenancy.cluster.x-k8s.io/v1alpha1
kind: TenantCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  profile: gke
  version: "${KUBERNETES_VERSION}"
  params:
    region: "${GCP_REGION}"
  workers:
  - name: default
    replicas: ${WORKER_MACHINE_COUNT}
