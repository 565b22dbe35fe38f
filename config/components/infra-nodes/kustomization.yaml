# Runs the manager on the nodes labelled node-role.kubernetes.io/infra, whatever the label's value.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: Deployment, labelSelector: cluster.x-k8s.io/provider=addon-tenantry}
  patch: |-
    - op: add
      path: /spec/template/spec/affinity
      value:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - {key: node-role.kubernetes.io/infra, operator: Exists}
    - op: add
      path: /spec/template/spec/tolerations/-
      value: {key: node-role.kubernetes.io/infra, operator: Exists}
