version: "2"

linters:
  default: standard
  # make lint runs go vet itself.
  disable: [govet]
  enable:
  - bodyclose
  - depguard
  - errorlint
  - ginkgolinter
  - misspell
  - nolintlint
  - revive
  - unconvert
  - unparam
  settings:
    depguard:
      rules:
        pure:
          files:
          - "**/api/**"
          - "**/internal/{access,addons,autoscaler,clusterclass,encoding,provider}/**"
          - "**/internal/admission/admit/**"
          - "**/internal/limits/**"
          - "**/internal/pipeline/{adoption,blueprint,impact,pace,placement,plan,quorum,render,revisions,snapshot,stall,status,turns}/**"
          - "!$test"
          deny:
          - {pkg: sigs.k8s.io/controller-runtime, desc: a pure package talks to no API server}
          - {pkg: k8s.io/client-go/rest, desc: a pure package talks to no API server}
          - {pkg: k8s.io/client-go/dynamic, desc: a pure package talks to no API server}
          - {pkg: k8s.io/client-go/discovery, desc: a pure package talks to no API server}
          - {pkg: k8s.io/client-go/kubernetes$, desc: a pure package talks to no API server}
          - {pkg: net/http, desc: a pure package talks to no API server}
        observe:
          files: ["**/internal/pipeline/observe/**", "!$test"]
          deny:
          - {pkg: github.com/tenantry-io/tenantry/internal/pipeline/turns, desc: observe reads and decides nothing}
          - {pkg: github.com/tenantry-io/tenantry/internal/pipeline/render, desc: observe reads and decides nothing}
        pipeline:
          files: ["**/internal/pipeline/**", "!$test"]
          deny:
          - {pkg: github.com/tenantry-io/tenantry/internal/admission, desc: a rule that both apply belongs in impact or placement}
        limits:
          files: ["**/internal/limits/**", "!$test"]
          deny:
          - {pkg: github.com/tenantry-io/tenantry/internal/pipeline, desc: the pipeline builds on limits}
        wiring:
          files: ["**/internal/admission/**", "**/controllers/**", "!$test"]
          deny:
          - {pkg: github.com/tenantry-io/tenantry/internal/manager, desc: the manager wires these up}
        no-fake-client:
          deny:
          - {pkg: sigs.k8s.io/controller-runtime/pkg/client/fake, desc: test against a real API server}
          - {pkg: k8s.io/client-go/kubernetes/fake, desc: test against a real API server}
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, os.RemoveAll, (*os.File).Close, (io.ReadCloser).Close]
    revive:
      rules:
      - name: exported
      - name: package-comments
      - name: error-strings
      - name: indent-error-flow
      - name: superfluous-else
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega, github.com/onsi/gomega/gstruct]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/tenantry-io/tenantry]
