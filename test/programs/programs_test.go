package programs

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestPrograms(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Programs")
}

var _ = Describe("KUBEBUILDER_ASSETS, with an empty cache", func() {
	var dir string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		GinkgoT().Setenv(assetsVariable, dir)
		GinkgoT().Setenv("XDG_CACHE_HOME", GinkgoT().TempDir())
		GinkgoT().Setenv("HOME", GinkgoT().TempDir())
	})
	// provide writes a script that answers the given arguments as the real program does.
	provide := func(p Program, args, output string) string {
		GinkgoHelper()
		path := filepath.Join(dir, string(p))
		Expect(os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\ntest \"$*\" = '%s' && echo '%s'\n", args, output), 0o755)).To(Succeed())
		return path
	}

	DescribeTable("gives a program of the pinned minor version, and nothing is built",
		func(ctx context.Context, p Program, args, output string) {
			minor, err := pinnedMinor(assets[p].module)
			Expect(err).NotTo(HaveOccurred())
			path := provide(p, args, fmt.Sprintf(output, minor))
			Expect(p.ensure(ctx, io.Discard)).To(Equal(path))
			Expect(p.Path()).To(Equal(path))
		},
		Entry(nil, Etcd, "--version", "etcd Version: %s.0\nGit SHA: f5d605a\nGo Version: go1.23.9"),
		Entry(nil, APIServer, "--version", "Kubernetes v%s.0"),
		Entry(nil, Kubectl, "version --client", "Client Version: v%s.0\nKustomize Version: v5.7.1"),
	)

	DescribeTable("is ignored, with the reason, if its API server",
		func(args, output, reason string) {
			provide(APIServer, args, output)
			Expect(APIServer.asset()).Error().To(MatchError(ContainSubstring(reason)))
			Expect(APIServer.Path()).Error().To(MatchError(ContainSubstring("kube-apiserver is not built")))
		},
		Entry("is too old", "--version", "Kubernetes v1.29.0", "has version 1.29.0"),
		Entry("prints no version", "--version", "Kubernetes", "prints no version"),
		Entry("fails", "other arguments", "", "exit status 1"),
	)

	It("is ignored for a program that it lacks, or that setup-envtest does not ship", func() {
		provide(CAPI, "--version", "v1.36.0")
		Expect(CAPI.Path()).Error().To(MatchError(ContainSubstring("capi is not built")))
		Expect(Etcd.Path()).Error().To(MatchError(ContainSubstring("etcd is not built")))
	})
})

var _ = It("exports a commit, and says how to get one that a shallow clone lacks", func(ctx context.Context) {
	full, shallow := GinkgoT().TempDir(), GinkgoT().TempDir()
	git := func(args ...string) string {
		GinkgoHelper()
		env := []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}
		out, err := run(ctx, full, env, "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
		Expect(err).NotTo(HaveOccurred())
		return string(out)
	}
	git("init")
	for _, text := range []string{"released", "today"} {
		Expect(os.WriteFile(filepath.Join(full, "file"), []byte(text), 0o644)).To(Succeed())
		git("add", "file")
		git("commit", "--message", text)
	}
	released := git("log", "--max-count=1", "--format=format:%H", "HEAD~")
	git("clone", "--depth=1", "file://"+full, shallow)

	dir := GinkgoT().TempDir()
	Expect(export(ctx, shallow, released, dir)).To(MatchError(ContainSubstring("git fetch --unshallow")))
	Expect(export(ctx, full, released, dir)).To(Succeed())
	Expect(os.ReadFile(filepath.Join(dir, "file"))).To(BeEquivalentTo("released"))
})
