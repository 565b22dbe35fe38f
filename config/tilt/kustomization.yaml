# Tilt takes the manager's security context away, to sync files into its pod. The restricted level would refuse that pod.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../default
patches:
- target: {kind: Namespace}
  patch: |-
    - op: replace
      path: /metadata/labels/pod-security.kubernetes.io~1enforce
      value: baseline
