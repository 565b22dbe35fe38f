package main

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// addImage adds an OCI archive with one image for each Linux platform, under one name.
func addImage(o options, release files) error {
	var images []mutate.IndexAddendum
	for _, platform := range o.platforms {
		arch, linux := strings.CutPrefix(platform, "linux/")
		if !linux {
			continue
		}
		manager, err := build(o, ".", platform)
		if err != nil {
			return err
		}
		image, err := managerImage(manager, arch, o.version)
		if err != nil {
			return err
		}
		images = append(images, mutate.IndexAddendum{
			Add:        image,
			Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: arch}},
		})
	}
	if len(images) == 0 {
		return nil
	}
	archive, err := ociArchive(mutate.AppendManifests(empty.Index, images...), o)
	if err != nil {
		return err
	}
	release["tenantry-image.tar"] = file{archive, 0o644}
	return nil
}

// managerImage holds one file, as the Dockerfile's does. The manager talks only to its own API server,
// so it needs no root certificates.
func managerImage(manager []byte, arch, version string) (v1.Image, error) {
	content, err := files{"manager": {manager, 0o755}}.tar()
	if err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil },
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	base, err = mutate.ConfigFile(base, &v1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/manager"},
			// A number, because the kubelet cannot tell whether a name is root.
			User:   "65532:65532",
			Labels: map[string]string{"org.opencontainers.image.version": version},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func ociArchive(index v1.ImageIndex, o options) ([]byte, error) {
	dir, err := os.MkdirTemp("", "tenantry-image")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return nil, err
	}
	// containerd, and so kind, names an imported image by the second annotation.
	if err := path.AppendIndex(index, layout.WithAnnotations(map[string]string{
		"org.opencontainers.image.ref.name": o.version,
		"io.containerd.image.name":          o.image + ":" + o.version,
	})); err != nil {
		return nil, err
	}

	tree, content := os.DirFS(dir), files{}
	if err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		content[name] = file{data, 0o644}
		return err
	}); err != nil {
		return nil, err
	}
	return content.tar()
}
