package cli

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/cli/preview"
	"github.com/tenantry-io/tenantry/internal/pipeline/plan"
)

var _ = Describe("a plan in Markdown", func() {
	It("fits a comment however many clusters differ in however many ways, and leads with what is lost", func() {
		var report preview.Report
		var warnings []string
		for i := range 2000 {
			name, long := fmt.Sprint("cluster-", i), fmt.Sprint(i, strings.Repeat(" a|b", 1000))
			report.Edits = append(report.Edits, preview.Change{Kind: "TenantCluster", Name: name})
			report.Deletions = append(report.Deletions, preview.Deletion{Kind: "TenantCluster", Name: "gone-" + name, DeletesMachines: true, MachineCount: 3})
			report.Clusters = append(report.Clusters, preview.Cluster{Name: name, Stage: name, Blocked: long, Notes: []string{long}, Changes: []preview.Change{
				{Action: plan.Update, Kind: "MachineDeployment", ReplacesMachines: i%2 == 0, Machines: []string{"a"}[:1-i%2]},
			}})
			warnings = append(warnings, long)
		}
		text := markdown(report, warnings)
		Expect(len(text)).To(BeNumerically("<", 60000))
		Expect(text).To(MatchRegexp(`(?s)^## Tenantry plan\n\n\*\*2000 clusters would be deleted.*7000 machines.*### Deleted.*more:.*### Blocked.*### Machines replaced`))
	})

	It("keeps a tenant's text as text", func() {
		Expect(code("` @team | <img>\n# title\\")).To(Equal("`' @team \\| <img> # title/`"))
	})
})
