package tooling

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/test/programs"
)

var _ = Describe("promtool", Label("promtool"), func() {
	It("finds the alert rules valid, and firing when they should", func(ctx context.Context) {
		var rule struct{ Spec json.RawMessage }
		Expect(yaml.Unmarshal(read(programs.Root(), "config", "monitoring", "alerts.yaml"), &rule)).To(Succeed())
		dir := GinkgoT().TempDir()
		output(exec.CommandContext(ctx, "promtool", "check", "rules", write(rule.Spec, dir, "rules.yaml")))
		cases := read("testdata", "alerts.yaml")
		output(exec.CommandContext(ctx, "promtool", "test", "rules", write(cases, dir, "cases.yaml")))

		for _, alert := range regexp.MustCompile(`"alert":"(\w+)"`).FindAllSubmatch(rule.Spec, -1) {
			Expect(string(cases)).To(ContainSubstring(`ALERTS{alertname="%s"`, alert[1]), "every alert has a case in which it fires")
		}
	})

	It("parses every query of the dashboard", func(ctx context.Context) {
		var dashboard struct {
			Panels []struct{ Targets []struct{ Expr string } }
		}
		Expect(json.Unmarshal(read(programs.Root(), "config", "monitoring", "dashboard.json"), &dashboard)).To(Succeed())
		var groups []map[string]any
		for i, panel := range dashboard.Panels {
			for j, target := range panel.Targets {
				groups = append(groups, map[string]any{"name": fmt.Sprint(i, "-", j), "rules": []map[string]string{{"record": "query", "expr": target.Expr}}})
			}
		}
		Expect(groups).NotTo(BeEmpty())
		rules, err := json.Marshal(map[string]any{"groups": groups})
		Expect(err).NotTo(HaveOccurred())
		output(exec.CommandContext(ctx, "promtool", "check", "rules", "--lint=none", write(rules, GinkgoT().TempDir(), "queries.yaml")))
	})
})
