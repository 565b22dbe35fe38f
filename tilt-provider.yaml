name: tenantry
config:
  # The image of config/manager, without its tag.
  image: localhost/tenantry
  label: Tenantry
  version: v0.2.99
  # The package, since the manager is more than main.go.
  go_main: .
  kustomize_folder: config/tilt
  live_reload_deps:
  - main.go
  - go.mod
  - go.sum
  - api
  # The manager embeds the CRDs.
  - config
  - controllers
  - internal
