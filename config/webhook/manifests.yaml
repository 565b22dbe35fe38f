---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /default
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: defaults.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - tenancy.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - tenantclusters
    - tenantprofiles
    - namespacedtenantprofiles
    - tenantquotas
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /admit-tenantaccessrequest
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: tenantaccessrequest.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - tenancy.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    resources:
    - tenantaccessrequests
  sideEffects: None
  timeoutSeconds: 10
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-growth
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: growth-elsewhere.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    - controlplane.cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - CREATE
    - UPDATE
    resources:
    - machinedeployments
    - machinedeployments/scale
    - machinepools
    - machinepools/scale
    - kubeadmcontrolplanes
    - kubeadmcontrolplanes/scale
  sideEffects: NoneOnDryRun
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-growth
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: growth.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    - controlplane.cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - CREATE
    - UPDATE
    resources:
    - machinedeployments
    - machinedeployments/scale
    - machinepools
    - machinepools/scale
    - kubeadmcontrolplanes
    - kubeadmcontrolplanes/scale
  sideEffects: NoneOnDryRun
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-hosted
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: hosted-elsewhere.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - controlplane.cluster.x-k8s.io
    apiVersions:
    - '*'
    operations:
    - UPDATE
    resources:
    - kamajicontrolplanes
    - kamajicontrolplanes/scale
    - stewardcontrolplanes
    - stewardcontrolplanes/scale
    - k0smotroncontrolplanes
    - k0smotroncontrolplanes/scale
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-hosted
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: hosted.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - controlplane.cluster.x-k8s.io
    apiVersions:
    - '*'
    operations:
    - UPDATE
    resources:
    - kamajicontrolplanes
    - kamajicontrolplanes/scale
    - stewardcontrolplanes
    - stewardcontrolplanes/scale
    - k0smotroncontrolplanes
    - k0smotroncontrolplanes/scale
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-infrastructure
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: infrastructure.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - infrastructure.cluster.x-k8s.io
    apiVersions:
    - '*'
    operations:
    - DELETE
    resources:
    - '*'
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-growth
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: machines-elsewhere.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - CREATE
    - UPDATE
    resources:
    - machinesets
    - machinesets/scale
    - machines
  sideEffects: NoneOnDryRun
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-growth
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: machines.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - cluster.x-k8s.io
    apiVersions:
    - v1beta2
    operations:
    - CREATE
    - UPDATE
    resources:
    - machinesets
    - machinesets/scale
    - machines
  sideEffects: NoneOnDryRun
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-namespace
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: namespace.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - UPDATE
    resources:
    - namespaces
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-namespaced-deletion
  failurePolicy: Ignore
  matchPolicy: Equivalent
  name: namespacedtenantprofile-delete.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - tenancy.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - DELETE
    resources:
    - namespacedtenantprofiles
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-namespacedtenantprofile
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: namespacedtenantprofile.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - tenancy.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - namespacedtenantprofiles
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-tenantcluster
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: tenantcluster.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - tenancy.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    - DELETE
    resources:
    - tenantclusters
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-tenantprofile
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: tenantprofile.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - tenancy.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    - DELETE
    resources:
    - tenantprofiles
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-tenantprofilerevision
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: tenantprofilerevision.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - tenancy.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - tenantprofilerevisions
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-tenantquota
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: tenantquota.tenancy.cluster.x-k8s.io
  rules:
  - apiGroups:
    - tenancy.cluster.x-k8s.io
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - tenantquotas
  sideEffects: None
  timeoutSeconds: 10
