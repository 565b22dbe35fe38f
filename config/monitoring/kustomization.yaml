# For the Prometheus Operator and Grafana's dashboard sidecar. Applied beside an installation, however that was made.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tenantry-system
resources:
- scrape.yaml
- alerts.yaml
configMapGenerator:
- name: tenantry-dashboard
  files:
  - tenantry.json=dashboard.json
  options:
    disableNameSuffixHash: true
    labels:
      grafana_dashboard: "1"
