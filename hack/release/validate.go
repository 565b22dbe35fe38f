package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"golang.org/x/mod/semver"
	"sigs.k8s.io/yaml"
)

// validate refuses, before minutes of building, a release that clusterctl would refuse afterwards.
func (o options) validate() error {
	if !semver.IsValid(o.version) || semver.Canonical(o.version) != o.version {
		return fmt.Errorf("VERSION: %q is not a version that can be an image's tag: use one such as v0.2.0 or v0.2.0-rc.1", o.version)
	}
	if _, err := name.NewRepository(o.image, name.StrictValidation); err != nil {
		return fmt.Errorf("IMAGE: %w: give a registry and a repository with no tag, such as registry.example.com/tenantry", err)
	}
	if len(o.platforms) == 0 {
		return errors.New("PLATFORMS: none is given: name at least one, such as linux/amd64")
	}
	for _, platform := range o.platforms {
		if goos, arch, _ := strings.Cut(platform, "/"); goos == "" || arch == "" {
			return fmt.Errorf("PLATFORMS: %q is not OS/ARCH: use one such as linux/amd64", platform)
		}
	}
	return o.validateSeries()
}

func (o options) validateSeries() error {
	text, err := os.ReadFile(filepath.Join(o.root, metadataFile))
	if err != nil {
		return err
	}
	var metadata struct {
		ReleaseSeries []struct{ Major, Minor int }
	}
	if err := yaml.Unmarshal(text, &metadata); err != nil {
		return fmt.Errorf("%s: %w", metadataFile, err)
	}
	want := semver.MajorMinor(o.version)
	for _, series := range metadata.ReleaseSeries {
		if fmt.Sprintf("v%d.%d", series.Major, series.Minor) == want {
			return nil
		}
	}
	return fmt.Errorf("VERSION: %s has no series %s, so clusterctl would refuse the release: add it to releaseSeries", metadataFile, want)
}
