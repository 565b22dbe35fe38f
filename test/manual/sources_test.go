package manual

import (
	"context"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/programs"
)

// Neither Docker nor Tilt is there to notice a folder that is missing from its list.
var _ = It("Docker and Tilt are given every folder of the manager's source", func(ctx context.Context) {
	packages, err := exec.CommandContext(ctx, "go", "-C", programs.Root(), "list", "-deps", ".").Output()
	Expect(err).NotTo(HaveOccurred())
	folders := unique(captures(`(?m)^github\.com/tenantry-io/tenantry/(\w+)`, string(packages)))
	Expect(folders).NotTo(BeEmpty())
	Expect(captures(`(?m)^!(\w+)$`, Text(".dockerignore"))).To(ContainElements(folders))
	Expect(captures(`(?m)^  - (\w+)$`, Text("tilt-provider.yaml"))).To(ContainElements(folders))
})
