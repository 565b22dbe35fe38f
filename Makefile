export CGO_ENABLED := 0

# Specs mostly wait, so more processes than cores pay off.
PROCS ?= 4
# Vetting is left to `make lint`: from a cold cache it takes minutes.
GINKGO = cd test && go tool ginkgo --vet=off --timeout=30m $(GINKGO_ARGS)
# Builds the named programs of test/tools into the user's cache folder, once, and links them into bin/.
PINNED = go -C test run ./cmd/programs
GENERATED = api config/crd config/rbac config/webhook

.PHONY: help
help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build the manager and the command line into bin/.
	@echo "Building bin/manager and bin/tenantry. The first time takes some minutes."
	@go build -ldflags '-s -w' -o bin/manager .
	@go build -ldflags '-s -w' -o bin/tenantry ./cmd/tenantry

.PHONY: tools
tools: ## Build the programs of the local management cluster, and link them into bin/.
	@$(PINNED) etcd kube-apiserver kube-controller-manager kube-scheduler kubectl capi cabpk kcp capd clusterctl

.PHONY: generate
generate: ## Generate deep copies, CRDs, RBAC and the webhook configuration.
	@$(PINNED) controller-gen
	bin/controller-gen object crd rbac:roleName=manager-role webhook \
		paths=./api/... paths=./controllers/... paths=./internal/webhooks/... output:crd:dir=config/crd/bases

.PHONY: check-generated
check-generated: ## Fail if `make generate` changes a file.
	@before=$$(find $(GENERATED) -type f -exec cksum {} + | sort) && $(MAKE) --no-print-directory generate && \
		test "$$before" = "$$(find $(GENERATED) -type f -exec cksum {} + | sort)" || \
		{ echo "Generated files were out of date: commit what make generate has written." >&2; exit 1; }

.PHONY: lint
lint: ## Run go vet and golangci-lint on both modules.
	@$(PINNED) golangci-lint
	go vet ./...
	go -C test vet ./...
	bin/golangci-lint run
	cd test && ../bin/golangci-lint run

.PHONY: test
test: test-unit test-integration test-e2e ## Run every test that needs nothing outside the repository.

.PHONY: test-unit
test-unit: ## Run the tests that need no API server.
	go test -vet=off ./...

.PHONY: test-integration
test-integration: tools ## Test the manager against a real API server. GINKGO_ARGS=--focus=TEXT picks specs.
	$(GINKGO) ./localcluster
	$(GINKGO) --procs=$(PROCS) ./integration

.PHONY: test-e2e
test-e2e: tools ## Test the manager with Cluster API's controllers and in-memory machines.
	$(GINKGO) --procs=$(PROCS) ./e2e

.PHONY: conformance
conformance: tools ## Test against other providers' real CRDs, from the folder CONFORMANCE_DATA.
	@test -d "$(CONFORMANCE_DATA)/crds" || { echo "Set CONFORMANCE_DATA to a folder that holds the providers' CRDs in crds/." >&2; exit 1; }
	export CONFORMANCE_DATA="$$(cd "$(CONFORMANCE_DATA)" && pwd)" && $(GINKGO) ./conformance

.PHONY: up
up: tools build ## Start the local management cluster, or those of its processes that are not running.
	@go -C test run ./cmd/localcluster up

.PHONY: down
down: ## Stop the local management cluster and remove its files.
	@go -C test run ./cmd/localcluster down

.PHONY: demo
demo: tools build ## Run the main job on a management cluster of its own, and check each step.
	@go -C test run ./demo

.PHONY: bench
bench: tools ## Measure Tenantry against ClusterClass. BENCH_ARGS=-h lists the options.
	@go -C test run ./bench $(BENCH_ARGS)

.PHONY: soak
soak: tools ## Check the invariants through 20 minutes of random changes. SOAK_ARGS=-h lists the options.
	@go -C test run ./soak $(SOAK_ARGS)
