package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

const (
	componentsFile = "addon-components.yaml"
	metadataFile   = "metadata.yaml"
	// developmentImage is the image that config/manager names.
	developmentImage = "localhost/tenantry"
)

// addManifests adds the components, clusterctl's metadata, the profiles and the cluster templates.
func addManifests(o options, release files) error {
	components, err := buildComponents(o)
	if err != nil {
		return fmt.Errorf("building config/default: %w", err)
	}
	release[componentsFile] = file{components, 0o644}

	checkout := os.DirFS(o.root)
	templates, err := fs.Glob(checkout, "templates/*.yaml")
	if err != nil {
		return err
	}
	for _, path := range append(templates, metadataFile) {
		content, err := fs.ReadFile(checkout, path)
		if err != nil {
			return err
		}
		release[filepath.Base(path)] = file{content, 0o644}
	}
	return nil
}

func buildComponents(o options) ([]byte, error) {
	settings := krusty.MakeDefaultOptions()
	// The Namespace first and the webhooks last, as kubectl apply needs them.
	settings.Reorder = krusty.ReorderOptionLegacy
	objects, err := krusty.MakeKustomizer(settings).Run(filesys.MakeFsOnDisk(), filepath.Join(o.root, "config", "default"))
	if err != nil {
		return nil, err
	}
	image := types.Image{Name: developmentImage, NewName: o.image, NewTag: o.version}
	if err := objects.ApplyFilter(imagetag.LegacyFilter{ImageTag: image}); err != nil {
		return nil, err
	}
	return objects.AsYaml()
}
