// Package tooling checks shipped files with programs that are not Go modules of this project: tilt and promtool.
package tooling

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestTooling(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Tooling")
}

// output runs a command that must succeed, and returns what it wrote to standard output.
func output(cmd *exec.Cmd) []byte {
	GinkgoHelper()
	cmd.Stderr = GinkgoWriter
	out, err := cmd.Output()
	Expect(err).NotTo(HaveOccurred(), "%s printed:\n%s", cmd, out)
	return out
}

func read(path ...string) []byte {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join(path...))
	Expect(err).NotTo(HaveOccurred())
	return content
}

// write writes a file with its folders, and returns its path.
func write(content []byte, path ...string) string {
	GinkgoHelper()
	file := filepath.Join(path...)
	Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
	Expect(os.WriteFile(file, content, 0o644)).To(Succeed())
	return file
}
