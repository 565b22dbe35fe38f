apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/tenancy.cluster.x-k8s.io_namespacedtenantprofiles.yaml
- bases/tenancy.cluster.x-k8s.io_tenantaccessrequests.yaml
- bases/tenancy.cluster.x-k8s.io_tenantclusters.yaml
- bases/tenancy.cluster.x-k8s.io_tenantprofilerevisions.yaml
- bases/tenancy.cluster.x-k8s.io_tenantprofiles.yaml
- bases/tenancy.cluster.x-k8s.io_tenantquotas.yaml
