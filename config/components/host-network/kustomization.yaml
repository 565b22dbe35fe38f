# Runs the manager on the host network of a single node that has no pod network yet.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- path: deployment.yaml
  target: {kind: Deployment, labelSelector: cluster.x-k8s.io/provider=addon-tenantry}
# Only this Pod Security level allows the host network.
- target: {kind: Namespace, labelSelector: cluster.x-k8s.io/provider=addon-tenantry}
  patch: |-
    - op: replace
      path: /metadata/labels/pod-security.kubernetes.io~1enforce
      value: privileged
