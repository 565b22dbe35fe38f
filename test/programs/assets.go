package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

// assetsVariable names the folder in which setup-envtest keeps its etcd, API server and kubectl.
const assetsVariable = "KUBEBUILDER_ASSETS"

// assets are the programs that may come from that folder: the module that pins each, and how to ask for its version.
var assets = map[Program]struct {
	module      string
	versionArgs []string
}{
	Etcd:      {"go.etcd.io/etcd/server/v3", []string{"--version"}},
	APIServer: {"k8s.io/kubernetes", []string{"--version"}},
	Kubectl:   {"k8s.io/kubernetes", []string{"version", "--client"}},
}

var minorVersion = regexp.MustCompile(`(\d+\.\d+)\.\d+`)

// asset is the program's path in KUBEBUILDER_ASSETS. It is empty if the variable is unset, or the program is never
// taken from there. The error says why the one there is not suitable: it must have the pinned minor version.
func (p Program) asset() (string, error) {
	dir := os.Getenv(assetsVariable)
	asset, ok := assets[p]
	if dir == "" || !ok {
		return "", nil
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(), dir) // Where make runs.
	}
	pinned, err := pinnedMinor(asset.module)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, string(p))
	out, err := exec.Command(path, asset.versionArgs...).Output()
	if err != nil {
		return "", fmt.Errorf("asking %s for its version: %w", path, err)
	}
	found := minorVersion.FindStringSubmatch(string(out))
	if found == nil {
		return "", fmt.Errorf("%s prints no version", path)
	}
	if found[1] != pinned {
		return "", fmt.Errorf("%s has version %s, but %s.x is needed", path, found[0], pinned)
	}
	return path, nil
}

func pinnedMinor(module string) (string, error) {
	file := filepath.Join(toolsModule(), "go.mod")
	pins, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	found := regexp.MustCompile(`(?m)^\t` + regexp.QuoteMeta(module) + ` v` + minorVersion.String()).FindSubmatch(pins)
	if found == nil {
		return "", fmt.Errorf("%s does not require %s", file, module)
	}
	return string(found[1]), nil
}
