apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- role.yaml
- manager.yaml
- manage_machines.yaml
- resources.yaml
- user_roles.yaml
