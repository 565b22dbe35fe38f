// Package programs builds and finds the programs that the tests run: the pinned ones of test/tools and Tenantry's last
// release, in a cache outside the clone, and this clone's own, in bin/. It imports only the standard library, so make
// can run it at once.
package programs

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Program is the name of a pinned program.
type Program string

// The pinned programs.
const (
	Etcd              Program = "etcd"
	APIServer         Program = "kube-apiserver"
	ControllerManager Program = "kube-controller-manager"
	Scheduler         Program = "kube-scheduler"
	Kubectl           Program = "kubectl"
	Clusterctl        Program = "clusterctl"
	CAPI              Program = "capi"
	CABPK             Program = "cabpk"
	KCP               Program = "kcp"
	CAPD              Program = "capd"
	ControllerGen     Program = "controller-gen"
	GolangCILint      Program = "golangci-lint"
)

var packages = map[Program]string{
	Etcd:              "go.etcd.io/etcd/server/v3",
	APIServer:         "k8s.io/kubernetes/cmd/kube-apiserver",
	ControllerManager: "k8s.io/kubernetes/cmd/kube-controller-manager",
	Scheduler:         "k8s.io/kubernetes/cmd/kube-scheduler",
	Kubectl:           "k8s.io/kubernetes/cmd/kubectl",
	Clusterctl:        "sigs.k8s.io/cluster-api/cmd/clusterctl",
	CAPI:              "sigs.k8s.io/cluster-api/core",
	CABPK:             "sigs.k8s.io/cluster-api/bootstrap/kubeadm",
	KCP:               "sigs.k8s.io/cluster-api/controlplane/kubeadm",
	CAPD:              "sigs.k8s.io/cluster-api/test/infrastructure/docker",
	ControllerGen:     "sigs.k8s.io/controller-tools/cmd/controller-gen",
	GolangCILint:      "github.com/golangci/golangci-lint/v2/cmd/golangci-lint",
}

// golangCILintVersion is pinned here because the linter's dependencies must not mix with those of test/tools.
const golangCILintVersion = "v2.12.2"

// Root is the top folder of the clone that this code was compiled from.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Path is where the built program is. If it is not built, the error says how to build it.
func (p Program) Path() (string, error) {
	// Build reports an unsuitable asset, and compiles the pinned program in its place.
	if asset, _ := p.asset(); asset != "" {
		return asset, nil
	}
	return p.find("")
}

// Manifest is the file that holds a Cluster API provider's config/default, rendered.
func (p Program) Manifest() (string, error) { return p.find(".yaml") }

func (p Program) find(suffix string) (string, error) {
	path, err := p.cachePath()
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(path + suffix); err != nil {
		return "", fmt.Errorf("%s is not built: run `make tools` in %s (%w)", p, Root(), err)
	}
	return path + suffix, nil
}

func (p Program) cachePath() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder to keep %s in: %w", p, err)
	}
	if p == GolangCILint {
		return filepath.Join(cache, "tenantry", golangCILintVersion+"-"+runtime.Version(), string(p)), nil
	}
	pins, err := os.ReadFile(filepath.Join(toolsModule(), "go.mod"))
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, "tenantry", fmt.Sprintf("%.6x", sha256.Sum256(pins)), string(p)), nil
}

func (p Program) isProvider() bool { return p == CAPI || p == CABPK || p == KCP || p == CAPD }

func toolsModule() string { return filepath.Join(Root(), "test", "tools") }
