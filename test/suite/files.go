package suite

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Output runs a command that must succeed, and returns what it wrote to standard output.
func Output(cmd *exec.Cmd) string {
	GinkgoHelper()
	cmd.Stderr = GinkgoWriter
	out, err := cmd.Output()
	Expect(err).NotTo(HaveOccurred(), "%s printed:\n%s", cmd, out)
	return string(out)
}

// Read reads a file that must be there.
func Read(path ...string) []byte {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join(path...))
	Expect(err).NotTo(HaveOccurred())
	return content
}

// Write writes a file with its folders, and returns its path.
func Write(content []byte, path ...string) string {
	GinkgoHelper()
	file := filepath.Join(path...)
	Expect(os.MkdirAll(filepath.Dir(file), 0o755)).To(Succeed())
	Expect(os.WriteFile(file, content, 0o644)).To(Succeed())
	return file
}
