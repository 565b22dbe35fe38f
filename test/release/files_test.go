package release

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/programs"
)

var _ = Describe("make release", func() {
	It("writes every template, and a checksum of every file", func() {
		templates, err := filepath.Glob(filepath.Join(programs.Root(), "templates", "*.yaml"))
		Expect(err).NotTo(HaveOccurred())
		for _, template := range templates {
			Expect(read(dist, filepath.Base(template))).To(Equal(read(template)))
		}

		entries, err := os.ReadDir(dist)
		Expect(err).NotTo(HaveOccurred())
		var sums []string
		for _, entry := range entries {
			if !entry.IsDir() && entry.Name() != "checksums.txt" {
				sums = append(sums, fmt.Sprintf("%x  %s", sha256.Sum256(read(dist, entry.Name())), entry.Name()))
			}
		}
		Expect(sums).To(ContainElements(HaveSuffix(" addon-components.yaml"), HaveSuffix(" metadata.yaml"), HaveSuffix(" profile-dev.yaml")))
		Expect(strings.Split(strings.TrimSpace(string(read(dist, "checksums.txt"))), "\n")).To(ConsistOf(sums))
	})

	DescribeTable("refuses, and writes nothing", func(ctx context.Context, variable, message string) {
		dir := GinkgoT().TempDir()
		out, err := makeRelease(ctx, dir, variable).CombinedOutput()
		Expect(err).To(HaveOccurred())
		Expect(string(out)).To(ContainSubstring(message))
		Expect(os.ReadDir(dir)).To(BeEmpty())
	},
		Entry("a version without its v", "VERSION=0.2.0", "use one such as v0.2.0"),
		Entry("a version that cannot be a tag", "VERSION=v0.2.0+build", "use one such as v0.2.0"),
		Entry("a series that metadata.yaml lacks", "VERSION=v7.3.0", "has no series v7.3"),
		Entry("an image with a tag", "IMAGE=registry.example.com/tenantry:v1", "a repository with no tag"),
		Entry("a platform that is only an OS", "PLATFORMS=linux", "is not OS/ARCH"),
		Entry("a platform that Go lacks", "PLATFORMS=linux/abacus", "building ./cmd/tenantry for linux/abacus"),
	)
})
