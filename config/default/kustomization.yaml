# What is built from here holds no clusterctl variable, so clusterctl, Tilt, Flux and kubectl all install the same.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tenantry-system
namePrefix: tenantry-

labels:
# In the selectors too: other providers' pods also have control-plane=controller-manager, and may share the namespace.
- includeSelectors: true
  pairs:
    cluster.x-k8s.io/provider: addon-tenantry

resources:
- namespace.yaml
- ../crd
- ../rbac
- ../manager
- ../webhook
- ../policy
- ../certmanager

replacements:
- source: {kind: Certificate, name: serving-cert, fieldPath: metadata.namespace}
  targets:
  - select: {kind: ValidatingWebhookConfiguration}
    fieldPaths: ["metadata.annotations.[cert-manager.io/inject-ca-from]"]
    options: {create: true, delimiter: /, index: 0}
  - select: {kind: MutatingWebhookConfiguration}
    fieldPaths: ["metadata.annotations.[cert-manager.io/inject-ca-from]"]
    options: {create: true, delimiter: /, index: 0}
- source: {kind: Certificate, name: serving-cert, fieldPath: metadata.name}
  targets:
  - select: {kind: ValidatingWebhookConfiguration}
    fieldPaths: ["metadata.annotations.[cert-manager.io/inject-ca-from]"]
    options: {create: true, delimiter: /, index: 1}
  - select: {kind: MutatingWebhookConfiguration}
    fieldPaths: ["metadata.annotations.[cert-manager.io/inject-ca-from]"]
    options: {create: true, delimiter: /, index: 1}
- source: {kind: Service, name: webhook-service, fieldPath: metadata.name}
  targets:
  - select: {kind: Certificate}
    fieldPaths: [spec.dnsNames.0, spec.dnsNames.1]
    options: {delimiter: ., index: 0}
- source: {kind: Service, name: webhook-service, fieldPath: metadata.namespace}
  targets:
  - select: {kind: Certificate}
    fieldPaths: [spec.dnsNames.0, spec.dnsNames.1]
    options: {delimiter: ., index: 1}
