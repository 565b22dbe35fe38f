package programs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Manager builds Tenantry's manager from this clone and returns its path.
func Manager(ctx context.Context) (string, error) { return buildOwn(ctx, "manager", ".") }

// ManagerWithRaceDetector is the same with Go's race detector, which needs a C compiler.
func ManagerWithRaceDetector(ctx context.Context) (string, error) {
	path := filepath.Join(Root(), "bin", "manager-race")
	_, err := run(ctx, Root(), []string{"CGO_ENABLED=1"}, "go", "build", "-race", "-ldflags", "-s -w", "-o", path, ".")
	return path, err
}

// CLI builds Tenantry's command line from this clone and returns its path.
func CLI(ctx context.Context) (string, error) { return buildOwn(ctx, "tenantry", "./cmd/tenantry") }

func buildOwn(ctx context.Context, name, pkg string) (string, error) {
	path := filepath.Join(Root(), "bin", name)
	_, err := run(ctx, Root(), nil, "go", "build", "-ldflags", "-s -w", "-o", path, pkg)
	return path, err
}

// Kustomize renders a kustomization folder.
func Kustomize(ctx context.Context, dir string) ([]byte, error) {
	kubectl, err := Kubectl.Path()
	if err != nil {
		return nil, err
	}
	return run(ctx, dir, nil, kubectl, "kustomize", ".")
}

// Build builds the program unless KUBEBUILDER_ASSETS or the cache has it, and links it into bin/. A long build is reported to progress.
func (p Program) Build(ctx context.Context, progress io.Writer) error {
	if packages[p] == "" {
		return fmt.Errorf("%q is not a pinned program: name one of %v", p, slices.Sorted(maps.Keys(packages)))
	}
	path, err := p.ensure(ctx, progress)
	if err != nil {
		return err
	}
	if p.isProvider() {
		if err := Kubectl.Build(ctx, progress); err != nil {
			return err
		}
		if err := fill(path+".yaml", func(draft string) error { return p.render(ctx, draft) }); err != nil {
			return err
		}
	}
	return link(path, filepath.Join(Root(), "bin", string(p)))
}

// ensure returns the program's path, after compiling it if there is none to use.
func (p Program) ensure(ctx context.Context, progress io.Writer) (string, error) {
	asset, unsuitable := p.asset()
	if asset != "" {
		return asset, nil
	}
	path, err := p.cachePath()
	if err != nil {
		return "", err
	}
	return path, fill(path, func(draft string) error {
		if unsuitable != nil {
			fmt.Fprintf(progress, "Not using %s from %s: %v.\n", p, assetsVariable, unsuitable)
		}
		fmt.Fprintf(progress, "Building %s into %s. This happens once, and can take some minutes.\n", p, filepath.Dir(path))
		return p.compile(ctx, draft)
	})
}

// fill creates a missing file or folder. write writes to a temporary path, so that an interrupted build leaves nothing partial.
func fill(path string, write func(draft string) error) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	draft := filepath.Join(dir, filepath.Base(path))
	if err := write(draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

func link(target, name string) error {
	if old, err := os.Readlink(name); err == nil && old == target {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Symlink(target, name)
}

func (p Program) compile(ctx context.Context, output string) error {
	if p == GolangCILint {
		_, err := run(ctx, toolsModule(), []string{"GOBIN=" + filepath.Dir(output)}, "go", "install", packages[p]+"@"+golangCILintVersion)
		return err
	}
	// Kubernetes and Cluster API learn their own versions from the linker, and check each other's.
	ldflags := "-s -w"
	for _, stamp := range [][2]string{
		{"k8s.io/kubernetes", "k8s.io/component-base/version"},
		{"sigs.k8s.io/cluster-api", "sigs.k8s.io/cluster-api/version"},
	} {
		out, err := run(ctx, toolsModule(), nil, "go", "list", "-m", "-f", "{{.Version}}", stamp[0])
		if err != nil {
			return err
		}
		version := string(bytes.TrimSpace(out))
		parts := strings.Split(strings.TrimPrefix(version, "v"), ".")
		ldflags += fmt.Sprintf(" -X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=%[3]s -X %[1]s.gitMinor=%[4]s", stamp[1], version, parts[0], parts[1])
	}
	_, err := run(ctx, toolsModule(), nil, "go", "build", "-ldflags", ldflags, "-o", output, packages[p])
	return err
}

func (p Program) render(ctx context.Context, output string) error {
	dir, err := run(ctx, toolsModule(), nil, "go", "list", "-find", "-f", "{{.Dir}}", packages[p])
	if err != nil {
		return err
	}
	manifest, err := Kustomize(ctx, filepath.Join(string(bytes.TrimSpace(dir)), "config", "default"))
	if err != nil {
		return err
	}
	return os.WriteFile(output, manifest, 0o644)
}

func run(ctx context.Context, dir string, env []string, name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = dir
	cmd.Env = append(append(cmd.Environ(), "CGO_ENABLED=0"), env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s in %s: %w\n%s", cmd, dir, err, &stderr)
	}
	return out, nil
}
