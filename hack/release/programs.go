package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const versionVariable = "github.com/tenantry-io/tenantry/internal/cli.version"

// addCommandLine adds tenantry-OS-ARCH for each platform.
func addCommandLine(o options, release files) error {
	for _, platform := range o.platforms {
		program, err := build(o, "./cmd/tenantry", platform)
		if err != nil {
			return err
		}
		release["tenantry-"+strings.ReplaceAll(platform, "/", "-")] = file{program, 0o755}
	}
	return nil
}

// build returns a static program.
func build(o options, pkg, platform string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "tenantry-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	fmt.Fprintln(os.Stderr, "building", pkg, "for", platform)
	program := filepath.Join(dir, "program")
	goos, arch, _ := strings.Cut(platform, "/")
	cmd := exec.Command("go", "build", fmt.Sprintf("-trimpath=%t", o.trimPath),
		"-ldflags", "-s -w -X "+versionVariable+"="+o.version, "-o", program, pkg)
	cmd.Dir = o.root
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+arch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("building %s for %s: %w", pkg, platform, err)
	}
	return os.ReadFile(program)
}
