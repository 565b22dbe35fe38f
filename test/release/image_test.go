package release

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The image", func() {
	It("is a valid OCI image of one static program that does not run as root", func() {
		if runtime.GOOS != "linux" {
			Skip("the release under test is for this machine alone, and an image is for Linux")
		}
		image := releasedImage(dist)
		Expect(validate.Image(image)).To(Succeed())
		config, err := image.ConfigFile()
		Expect(err).NotTo(HaveOccurred())
		Expect(config.Platform().String()).To(Equal("linux/" + runtime.GOARCH))
		Expect(config.Config.User).To(Equal("65532:65532"))
		Expect(config.Config.Entrypoint).To(Equal([]string{"/manager"}))

		root := untar(mutate.Extract(image))
		Expect(os.ReadDir(root)).To(ConsistOf(HaveField("Name()", "manager")))
		program, err := elf.NewFile(bytes.NewReader(read(root, "manager")))
		Expect(err).NotTo(HaveOccurred())
		Expect(program.ImportedLibraries()).To(BeEmpty())

		By("carrying its own time zones, since the image has no other file")
		// The names of the zip archive that time/tzdata embeds are followed by their data.
		Expect(bytes.Contains(read(root, "manager"), []byte("Europe/BerlinTZif"))).To(BeTrue())
	})
})

// releasedImage is the one image of a release that was built for one platform.
func releasedImage(dir string) v1.Image {
	GinkgoHelper()
	archive, err := os.Open(filepath.Join(dir, "tenantry-image.tar"))
	Expect(err).NotTo(HaveOccurred())
	top, err := layout.ImageIndexFromPath(untar(archive))
	Expect(err).NotTo(HaveOccurred())
	named, err := top.IndexManifest()
	Expect(err).NotTo(HaveOccurred())
	Expect(named.Manifests).To(HaveLen(1))
	index, err := top.ImageIndex(named.Manifests[0].Digest)
	Expect(err).NotTo(HaveOccurred())
	images, err := partial.FindImages(index, func(v1.Descriptor) bool { return true })
	Expect(err).NotTo(HaveOccurred())
	Expect(images).To(HaveLen(1))
	return images[0]
}

// untar unpacks an archive of plain files into a new folder, and closes it.
func untar(archive io.ReadCloser) string {
	GinkgoHelper()
	defer archive.Close()
	dir := GinkgoT().TempDir()
	for reader := tar.NewReader(archive); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		Expect(err).NotTo(HaveOccurred())
		content, err := io.ReadAll(reader)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.Chmod(write(content, dir, header.Name), header.FileInfo().Mode())).To(Succeed())
	}
}
