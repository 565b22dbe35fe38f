package tooling

import (
	"context"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/test/manual"
)

var _ = It("actionlint accepts the manual's workflow", Label("actionlint"), func(ctx context.Context) {
	workflows := manual.Examples("runs-on:", "docs/tasks/check-a-pull-request.md")
	Expect(workflows).To(HaveLen(1))
	Expect(output(exec.CommandContext(ctx, "actionlint", write([]byte(workflows[0].Text), GinkgoT().TempDir(), "plan.yaml")))).To(BeEmpty())
})
