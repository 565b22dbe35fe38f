# Settings of crd-ref-docs, which writes docs/api.md.
processor:
  ignoreTypes:
  - List$
render:
  kubernetesVersion: "1.36"
