# The deletion guards. The API server evaluates each policy once for every TenantCluster in the request's namespace, as
# params. So they need no manager and no mark on any object, and they end with the TenantCluster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- cluster_deletion.yaml
- namespace_deletion.yaml
- deletion_order.yaml
- fail_closed.yaml
