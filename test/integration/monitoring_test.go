package integration

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/manual"
	"github.com/tenantry-io/tenantry/test/programs"
)

// Serial, since only the process that started the cluster knows the manager.
var _ = Describe("The manager's metrics", Serial, Ordered, ContinueOnFailure, func() {
	var (
		namespace, profile string
		// served are the label names of each metric.
		served map[string]sets.Set[string]
	)

	BeforeAll(func(ctx context.Context) {
		namespace, profile = newNamespace(ctx), create(ctx, fixtures.Profile().With(fixtures.Stages(0, "dev")).With(func(spec *tenancyv1.TenantProfileSpec) {
			spec.Versions[1].Expires.Time = time.Unix(4e9, 0)
		}).Build()).Name
		shop := create(ctx, fixtures.Tenant(namespace, "shop", profile).Pool("web", 2).Build())
		Eventually(fixtures.Live(ctx, admin, shop)).Should(HaveField("Status.Provisioning", true))
		startStandIn(management, namespace)
		Eventually(fixtures.Live(ctx, admin, shop)).Should(fixtures.BeReady())
		pool, err := fixtures.Pool(ctx, admin, shop, "web")()
		Expect(err).NotTo(HaveOccurred())
		Expect(fixtures.Scale(ctx, admin, pool, 30)).NotTo(Succeed())
		Expect(fixtures.Scale(ctx, admin, pool, 1)).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, pool)).Should(fixtures.HaveReplicas(2))
		// Being Ready again, after a repair or an edit, is not being first Ready.
		Expect(fixtures.Edit(ctx, admin, shop, func(t *tenancyv1.TenantCluster) { t.Spec.Workers[0].Replicas = new(int32(3)) })).To(Succeed())
		Eventually(fixtures.Live(ctx, admin, shop)).Should(fixtures.BeReady())
		quota := create(ctx, fixtures.Quota(namespace, "cpu=20"))
		Eventually(fixtures.Live(ctx, admin, quota)).Should(fixtures.BeReady())
		create(ctx, fixtures.ForeignCluster(namespace, "taken"))
		create(ctx, fixtures.Tenant(namespace, "taken", profile).Build())

		Eventually(metricsText).WithArguments(management.Manager).Should(And(
			ContainSubstring(`tenantry_cluster_stalled{name="taken",namespace=%q,reason="NameConflict"} 1`, namespace),
			MatchRegexp(`tenantry_drift_repairs_total\{kind="MachineDeployment"\} [1-9]`),
		))
		// Prometheus itself makes the metric up and the label job.
		served = map[string]sets.Set[string]{"up": sets.New("job")}
		for _, series := range regexp.MustCompile(`(?m)^(\w+)(\{.*\})? `).FindAllStringSubmatch(metricsText(management.Manager), -1) {
			served[series[1]] = served[series[1]].Union(sets.New(submatches(`(\w+)="`, series[2])...)).Insert("job")
		}
	})

	It("report nodes against the limit, refusals, rollouts and the time to Ready", func() {
		// Only this spec's lines, so that a failure shows them.
		Eventually(func() []string {
			return submatches(`(?m)^(tenantry_(?:admission.*|.*(?:`+namespace+`|`+profile+`).*))$`, metricsText(management.Manager))
		}).Should(ContainElements(
			fmt.Sprintf(`tenantry_cluster_nodes_desired{name="shop",namespace=%q} 4`, namespace),
			fmt.Sprintf(`tenantry_cluster_nodes_limit{name="shop",namespace=%q} 20`, namespace),
			fmt.Sprintf(`tenantry_quota_hard{name="team",namespace=%q,resource="cpu"} 20`, namespace),
			fmt.Sprintf(`tenantry_quota_used{name="team",namespace=%q,resource="cpu"} 8`, namespace),
			MatchRegexp(`tenantry_admission_refusals_total\{kind="MachineDeployment",reason="\w+"\} [1-9]`),
			fmt.Sprintf(`tenantry_profile_clusters{profile=%q,state="Waiting"} 0`, profile),
			fmt.Sprintf(`tenantry_profile_stage_clusters{profile=%q,stage="rest",state="UpToDate"} 1`, profile),
			fmt.Sprintf(`tenantry_profile_stalled{profile=%q,reason="ProgressDeadlineExceeded"} 0`, profile),
			fmt.Sprintf(`tenantry_cluster_version_expiry_timestamp_seconds{name="shop",namespace=%q,version="v1.35.0"} 4e+09`, namespace),
			fmt.Sprintf(`tenantry_cluster_time_to_ready_seconds_count{profile=%q} 1`, profile),
		))
	})

	DescribeTable("hold every metric and label that is asked for by", func(file string) {
		text, err := os.ReadFile(filepath.Join(programs.Root(), "config", "monitoring", file))
		Expect(err).NotTo(HaveOccurred())
		var tree any
		Expect(yaml.Unmarshal(text, &tree)).To(Succeed())
		queries := queriesIn(tree)
		Expect(queries).NotTo(BeEmpty())
		for _, query := range queries {
			metrics, labels := namesInQuery(query)
			Expect(metrics).NotTo(BeEmpty(), query)
			for _, metric := range metrics {
				Expect(served).To(HaveKey(metric), query)
				Expect(sets.List(served[metric])).To(ContainElements(labels), "the labels of %s, for %s", metric, query)
			}
		}
	},
		Entry("the dashboard", "dashboard.json"),
		Entry("the alert rules", "alerts.yaml"),
	)

	It("are all in the manual", func() {
		own := sets.New(submatches(`(?m)^# TYPE (tenantry_\w+)`, metricsText(management.Manager))...)
		Expect(submatches("(?m)^\\| `(tenantry_\\w+)`", manual.Text("docs/tasks/monitor.md"))).To(ConsistOf(sets.List(own)))
	})
})

func metricsText(manager *localcluster.Manager) string {
	GinkgoHelper()
	response, err := http.Get(manager.MetricsURL)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func submatches(pattern, text string) []string {
	var found []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// queriesIn finds the PromQL of rules, of panels and of a dashboard's variables.
func queriesIn(tree any) []string {
	var queries []string
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			queries = append(queries, queriesIn(item)...)
		}
	case map[string]any:
		for key, item := range tree {
			if key == "expr" {
				queries = append(queries, item.(string))
			} else if key == "query" && tree["type"] == "query" {
				queries = append(queries, regexp.MustCompile(`label_values\((\w+), (\w+)\)`).ReplaceAllString(item.(string), "sum by ($2) ($1)"))
			}
			queries = append(queries, queriesIn(item)...)
		}
	}
	return queries
}

// namesInQuery takes every word that is no label, function or operator for a metric, so a misspelt one is not missed.
func namesInQuery(query string) (metrics, labels []string) {
	groups := submatches(`by \(([^)]*)\)`, query)
	labels = sets.List(sets.New(slices.Concat(submatches(`(\w+)(?:=|!=|=~|!~)"`, query), submatches(`(\w+)`, strings.Join(groups, ",")))...))
	rest := regexp.MustCompile(`\{[^}]*\}|\[[^]]*\]|\w+ by \([^)]*\)|\w+\(|\b(or|and|unless)\b`).ReplaceAllString(query, " ")
	return submatches(`\b([a-z_]\w*)`, rest), labels
}
