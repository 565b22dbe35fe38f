export CGO_ENABLED := 0

$(if $(shell command -v go),,$(error go is not on the PATH: install Go, in the version that go.mod names or a later one))

# Specs mostly wait, so more processes than cores pay off.
PROCS ?= 4
# Vetting is left to `make lint`: from a cold cache it takes minutes.
GINKGO = cd test && go tool ginkgo --vet=off --timeout=70m $(GINKGO_ARGS)
# Whether to use Go's race detector, which needs a C compiler and its headers.
RACE ?= $(shell $$(go env CC) -E -include stdlib.h -x c /dev/null >/dev/null 2>&1 && echo true || echo false)
# As options of make: runs its targets side by side. Where make can, each suite's output is kept in one piece.
SIDE_BY_SIDE = -j $(if $(filter output-sync,$(.FEATURES)),--output-sync=target)
MAKEFLAGS += --no-print-directory
# Builds the named programs of test/tools into the user's cache folder, once, and links them into bin/.
PINNED = go -C test run ./cmd/programs
# What a local management cluster with in-memory machines runs.
CLUSTER_PROGRAMS = etcd kube-apiserver kube-controller-manager kubectl capi cabpk kcp capd
# Runs a command where it reaches the private Docker engine, if that is up.
BESIDE_ENGINE = test/machines/engine/engine.sh run
# How many of the specs with real machines run side by side. Each process keeps a core busy.
MACHINES_PROCS ?= 2
GENERATED = api config/crd config/rbac config/webhook docs/reference/autoscaler.md docs/reference/api.md

VERSION ?= v0.2.0
IMAGE ?= localhost/tenantry
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
DIST ?= dist
# false lets a release share the build cache with everything else, and leaves this machine's paths in it.
TRIMPATH ?= true

.PHONY: help
help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build the manager and the command line into bin/.
	@echo "Building bin/manager and bin/tenantry. The first time takes some minutes."
	@go build -ldflags '-s -w' -o bin/manager .
	@go build -ldflags '-s -w' -o bin/tenantry ./cmd/tenantry
	@ln -sf tenantry bin/kubectl-tenantry && ln -sf tenantry bin/kubectl_complete-tenantry

.PHONY: tools
tools: ## Build the programs of the local management cluster, and link them into bin/.
	@$(PINNED) $(CLUSTER_PROGRAMS) kube-scheduler clusterctl

.PHONY: generate
generate: ## Generate deep copies, CRDs, RBAC, the webhook configuration and the API reference.
	@$(PINNED) controller-gen
	bin/controller-gen object crd rbac:roleName=manager-role webhook \
		paths=./api/... paths=./controllers/... paths=./internal/admission/webhooks/... output:crd:dir=config/crd/bases
	go run ./internal/autoscaler/labeltable docs/reference/autoscaler.md
	go -C hack tool crd-ref-docs --source-path=../api --config=api-reference.yaml --renderer=markdown \
		--log-level=ERROR --output-path=../docs/reference/api.md

.PHONY: release
release: ## Write the release files into dist/. VERSION, IMAGE and PLATFORMS say which.
	@go -C hack run ./release -version '$(VERSION)' -image '$(IMAGE)' -platforms '$(PLATFORMS)' \
		-trimpath=$(TRIMPATH) -out '$(abspath $(DIST))'

.PHONY: check-generated
check-generated: ## Fail if `make generate` changes a file.
	@before=$$(find $(GENERATED) -type f -exec cksum {} + | sort) && $(MAKE) generate && \
		test "$$before" = "$$(find $(GENERATED) -type f -exec cksum {} + | sort)" || \
		{ echo "Generated files were out of date: commit what make generate has written." >&2; exit 1; }

# A cache that clones share keeps findings under the path of another clone, and so loses their nolint comments.
.PHONY: lint
lint: export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache
lint: ## Run go vet and golangci-lint on every module.
	@$(PINNED) golangci-lint
	go vet ./...
	go -C test vet ./...
	go -C hack vet ./...
	bin/golangci-lint run
	cd test && ../bin/golangci-lint run
	cd hack && ../bin/golangci-lint run

# The integration suite follows the suites with machines: beside them, on a few cores, a request can outlast a webhook's timeout.
.PHONY: test
test: tools build ## Run every test that needs nothing outside the repository.
	@echo "This takes a while, and a suite may print nothing until it ends."
	@$(MAKE) $(SIDE_BY_SIDE) suites-with-machines unit-tests-meanwhile
	@$(MAKE) test-integration

# In-memory machines use fixed ports, so these run one at a time.
.PHONY: suites-with-machines
suites-with-machines:
	@$(MAKE) test-e2e
	@$(MAKE) test-upgrade
	@$(MAKE) test-release

.PHONY: unit-tests-meanwhile
unit-tests-meanwhile:
	@nice $(MAKE) test-unit

.PHONY: test-unit
test-unit: ## Run the tests that need no API server. RACE=false leaves the race detector out.
	$(if $(filter true,$(RACE)),CGO_ENABLED=1 go test -race,go test) -vet=off -timeout=30m ./...
	$(if $(filter true,$(RACE)),go test -vet=off ./internal/cli -ginkgo.focus-file=parsers_test.go)
	go -C test test -vet=off -timeout=30m ./programs ./soak ./model

.PHONY: test-integration
test-integration: tools build ## Test the manager against a real API server. GINKGO_ARGS=--focus=TEXT picks specs.
ifeq ($(GINKGO_ARGS),)
	cd test && go tool ginkgo build --vet=off ./integration
	@$(MAKE) $(SIDE_BY_SIDE) integration-parallel integration-serial
else
	$(GINKGO) ./localcluster ./bootstrapdata ./classes
	$(GINKGO) --procs=$(PROCS) ./integration ./addons
endif

.PHONY: integration-parallel
integration-parallel:
	$(GINKGO) --procs=$(PROCS) --label-filter='!Serial' integration/integration.test
	$(GINKGO) --procs=$(PROCS) ./addons

# Serial specs restart managers. On a cluster of their own, those have no other spec's leftovers to reconcile.
.PHONY: integration-serial
integration-serial:
	export TENANTRY_TEST_RACE=$(RACE) && $(GINKGO) --label-filter=Serial integration/integration.test
	$(GINKGO) ./localcluster ./bootstrapdata ./classes

.PHONY: test-e2e
test-e2e: tools ## Test the manager with Cluster API's controllers and in-memory machines.
	$(GINKGO) --procs=$(PROCS) --skip-file=migration_ ./e2e

.PHONY: test-migration
test-migration: tools ## Take adopted, upgrading and sleeping clusters through clusterctl move and a restore, with in-memory machines. Slow.
	$(GINKGO) --focus-file=migration_ ./e2e

.PHONY: test-model
test-model: tools ## Run some of the model's histories on Cluster API's real controllers too, with in-memory machines.
	$(GINKGO) --procs=$(PROCS) ./model -- -test.run=RealControllers -real

.PHONY: test-upgrade
test-upgrade: tools ## Test the upgrade from the last release, and check the CRDs, flags and Go API against it.
	$(GINKGO) --procs=2 ./upgrade

.PHONY: test-release
test-release: tools ## Test the manual's links, and a release for this machine with the real clusterctl.
	$(GINKGO) ./manual ./release

.PHONY: test-alerts
test-alerts: ## Test the alert rules and the dashboard's queries. Needs promtool.
	@command -v promtool >/dev/null || { echo "promtool is not on the PATH: install it, for example with Debian's package prometheus." >&2; exit 1; }
	$(GINKGO) --label-filter=promtool ./tooling

.PHONY: test-tilt
test-tilt: tools ## Test tilt-provider.yaml with Cluster API's Tiltfile. Needs tilt.
	@command -v tilt >/dev/null || { echo "tilt is not on the PATH: install it, for example with conda-forge's package tilt." >&2; exit 1; }
	$(GINKGO) --label-filter=tilt ./tooling

.PHONY: test-actionlint
test-actionlint: ## Lint the manual's workflow for GitHub Actions. Needs actionlint.
	@command -v actionlint >/dev/null || { echo "actionlint is not on the PATH: install it, for example with conda-forge's package actionlint." >&2; exit 1; }
	$(GINKGO) --label-filter=actionlint ./tooling

.PHONY: test-flux
test-flux: tools ## Test with Flux's kustomize-controller, which takes some minutes to build the first time.
	go -C test/tools/flux build -ldflags '-s -w' -o '$(CURDIR)/bin/' github.com/fluxcd/kustomize-controller
	$(GINKGO) ./flux

.PHONY: test-autoscaler
test-autoscaler: ## Test with the real cluster-autoscaler, the program at AUTOSCALER. Slow.
	@test -f "$(AUTOSCALER)" -a -x "$(AUTOSCALER)" || { echo "Set AUTOSCALER to the path of a cluster-autoscaler 1.36 program that has the clusterapi provider." >&2; exit 1; }
	@$(MAKE) tools
	export AUTOSCALER='$(abspath $(AUTOSCALER))' && $(GINKGO) --procs=$(PROCS) ./autoscaler

.PHONY: test-machines
test-machines: docker tools ## Test on real kubeadm nodes in Docker, with the manager as a pod. Slow.
	$(BESIDE_ENGINE) go -C test tool ginkgo --vet=off --timeout=2h --procs=$(MACHINES_PROCS) -v $(GINKGO_ARGS) ./machines

.PHONY: conformance
conformance: tools ## Test against other providers' real CRDs, from the folder CONFORMANCE_DATA.
	@test -d "$(CONFORMANCE_DATA)/crds" || { echo "Set CONFORMANCE_DATA to a folder that holds the providers' CRDs in crds/." >&2; exit 1; }
	export CONFORMANCE_DATA="$$(cd "$(CONFORMANCE_DATA)" && pwd)" && $(GINKGO) --procs=$(PROCS) ./conformance

.PHONY: up
up: build ## Start the local management cluster, or update a running one to this checkout.
	@$(PINNED) $(CLUSTER_PROGRAMS) clusterctl
	@go -C test run ./cmd/localcluster up

.PHONY: down
down: ## Stop the local management cluster and remove its files.
	@go -C test run ./cmd/localcluster down

.PHONY: demo
demo: ## Run the main job on a management cluster of its own, and check each step.
	@$(PINNED) $(CLUSTER_PROGRAMS)
	@go -C test run ./demo

.PHONY: demo-machines
demo-machines: docker tools ## Start a management cluster and a workload cluster in Docker, to use with kubectl.
	@$(BESIDE_ENGINE) go -C test run ./machines/demo

.PHONY: demo-machines-down
demo-machines-down: docker ## Remove the clusters of demo-machines.
	@$(BESIDE_ENGINE) go -C test run ./machines/demo down

.PHONY: engine-up
engine-up: ## Start a private Docker engine with no route out, for a machine that can pull nothing. Needs root and debootstrap.
	@test/machines/engine/engine.sh up

.PHONY: engine-down
engine-down: ## Stop the private Docker engine, with its containers.
	@test/machines/engine/engine.sh down

.PHONY: node-image
node-image: engine-up tools ## Build the images that real machines need into the private engine.
	@for module in . test hack; do go -C $$module mod download; done
	@test/machines/engine/node-image.sh

.PHONY: docker
docker:
	@$(BESIDE_ENGINE) docker info >/dev/null 2>&1 || \
		{ echo "No Docker engine answers: start yours, or a private one with make node-image. See docs/contributing/real-machines.md." >&2; exit 1; }

.PHONY: bench
bench: tools ## Measure Tenantry against ClusterClass. BENCH_ARGS=-h lists the options.
	@go -C test run ./bench $(BENCH_ARGS)

.PHONY: soak
soak: tools ## Check the invariants through 20 minutes of random changes. SOAK_ARGS=-h lists the options.
	@go -C test run ./soak $(SOAK_ARGS)
