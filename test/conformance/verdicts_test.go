package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/tenantry-io/tenantry/internal/cli"
)

var _ = Describe("tenantry autoscaler check", func() {
	It("agrees with every verdict of cluster-autoscaler's own comparator", func(ctx context.Context) {
		file, err := os.Open(data("autoscaler", "verdicts.jsonl"))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(file.Close)

		var disagreements []string
		verdicts := map[bool]int{}
		for lines, line := json.NewDecoder(file), 1; lines.More(); line++ {
			// The Nodes go in as they are spelled: decoding them here would make their quantities canonical.
			var verdict struct {
				Case    string
				A, B    json.RawMessage
				Ignore  []string
				Similar bool
			}
			Expect(lines.Decode(&verdict)).To(Succeed())
			args := []string{"autoscaler", "check", "--nodes", "-"}
			for _, label := range verdict.Ignore {
				args = append(args, "--ignore-label", label)
			}
			var out strings.Builder
			code := cli.Run(ctx, args, cli.Streams{In: strings.NewReader(string(verdict.A) + string(verdict.B)), Out: &out, Err: &out})
			if code != map[bool]int{true: 0, false: 1}[verdict.Similar] || !strings.Contains(out.String(), "in 2 groups") {
				disagreements = append(disagreements, fmt.Sprintf("line %d, %s: exit code %d:\n%s", line, verdict.Case, code, &out))
			}
			verdicts[verdict.Similar]++
		}
		Expect(disagreements).To(BeEmpty())
		Expect(verdicts).To(HaveLen(2), "the file must hold verdicts of both kinds")
		AddReportEntry("verdicts", fmt.Sprintf("%d similar, %d not", verdicts[true], verdicts[false]))
	})
})
