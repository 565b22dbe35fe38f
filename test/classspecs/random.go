package classspecs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// awkward are strings that YAML, a template or a placeholder could read as something else.
var awkward = []string{
	"", "true", "null", "1e3", "007", "two words", "it's", `say "hi"`, `back\slash`, "a,b", "#1", "x # y", "Größe", "<a&b>", "$(cluster.name)",
	"key: value", "x\nextra: 1", "x'\nextra: 'y", "x\n- item", "[a, b]", "{a: b}", "x'\n  - 'y",
}

// CompareRandom changes a Cluster step by step, and builds it both ways after each. A step sets or unsets a few variables,
// for the cluster, its control plane or a pool, with random values from their schemas. One that is refused is undone, since
// a real class fails for most values. TENANTRY_CLASS_CASES and TENANTRY_CLASS_SEED give a longer or another run.
func (c *Class) CompareRandom(ctx context.Context, base *clusterv1.Cluster, cases int) {
	GinkgoHelper()
	cases, seed := fromEnvironment("TENANTRY_CLASS_CASES", cases), fromEnvironment("TENANTRY_CLASS_SEED", 1)
	g, outcomes := generator{rand.New(rand.NewPCG(uint64(seed), 0))}, map[Outcome]int{}
	for step := 0; outcomes[Same] < cases; step++ {
		Expect(step).To(BeNumerically("<", 5*cases), "too few cases could be compared: %v", outcomes)
		cluster := base.DeepCopy()
		topology := &cluster.Spec.Topology
		overrides := []*[]clusterv1.ClusterVariable{&topology.ControlPlane.Variables.Overrides}
		for i := range topology.Workers.MachineDeployments {
			overrides = append(overrides, &topology.Workers.MachineDeployments[i].Variables.Overrides)
		}
		g.change(&topology.Variables, c.Spec.Variables)
		g.change(&topology.Variables, c.Spec.Variables)
		g.change(overrides[g.IntN(len(overrides))], c.Spec.Variables)

		outcome := c.Compare(ctx, cluster, Profile(step%2))
		if outcomes[outcome]++; outcome == Same {
			base = cluster
		}
	}
	AddReportEntry("outcomes of seed "+strconv.Itoa(seed), fmt.Sprint(outcomes))
}

func fromEnvironment(name string, fallback int) int {
	GinkgoHelper()
	value, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(fallback)))
	Expect(err).NotTo(HaveOccurred(), name)
	return value
}

type generator struct{ *rand.Rand }

// change gives one of the variables a random value, or at times unsets it.
func (g generator) change(values *[]clusterv1.ClusterVariable, variables []clusterv1.ClusterClassVariable) {
	variable, before := variables[g.IntN(len(variables))], len(*values)
	*values = slices.DeleteFunc(*values, func(value clusterv1.ClusterVariable) bool { return value.Name == variable.Name })
	if wasSet := len(*values) < before; wasSet && !ptr.Deref(variable.Required, false) && g.IntN(3) == 0 {
		return
	}
	raw, err := json.Marshal(g.value(&variable.Schema.OpenAPIV3Schema))
	Expect(err).NotTo(HaveOccurred())
	*values = append(*values, clusterv1.ClusterVariable{Name: variable.Name, Value: apiextensionsv1.JSON{Raw: raw}})
}

func (g generator) value(schema *clusterv1.JSONSchemaProps) any {
	if len(schema.Enum) > 0 {
		return schema.Enum[g.IntN(len(schema.Enum))]
	}
	switch schema.Type {
	case "boolean":
		return g.IntN(2) == 0
	case "integer":
		return g.between(schema.Minimum, schema.Maximum, 9000)
	case "number":
		return max(float64(g.between(schema.Minimum, schema.Maximum, 100))-0.25, float64(ptr.Deref(schema.Minimum, 0)))
	case "string":
		return g.text(schema)
	case "array":
		items := make([]any, g.between(schema.MinItems, new(min(ptr.Deref(schema.MaxItems, 3), ptr.Deref(schema.MinItems, 0)+3)), 0))
		for i := range items {
			items[i] = g.value(schema.Items)
		}
		return items
	case "object":
		return g.object(schema)
	}
	if g.IntN(2) == 0 {
		return g.IntN(3)
	}
	return fmt.Sprintf("%d%%", g.IntN(100))
}

func (g generator) between(minimum, maximum *int64, span int64) int64 {
	low := ptr.Deref(minimum, min(0, ptr.Deref(maximum, 0)))
	return low + g.Int64N(ptr.Deref(maximum, low+span)-low+1)
}

func (g generator) object(schema *clusterv1.JSONSchemaProps) map[string]any {
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if slices.Contains(schema.Required, name) || g.IntN(5) > 0 {
			object[name] = g.value(new(schema.Properties[name]))
		}
	}
	if schema.AdditionalProperties != nil {
		for range g.IntN(3) {
			object[g.word()] = g.value(schema.AdditionalProperties)
		}
	}
	return object
}

func (g generator) text(schema *clusterv1.JSONSchemaProps) string {
	switch {
	case schema.Format == "ipv4":
		return fmt.Sprint("192.0.2.", g.IntN(256))
	case schema.Format == "cidr":
		return fmt.Sprintf("10.%d.0.0/16", g.IntN(256))
	case schema.Format == "uri":
		return "https://" + g.word() + ".example.com:8443/?a=b&c"
	case schema.Pattern != "":
		expression, err := syntax.Parse(schema.Pattern, syntax.Perl)
		Expect(err).NotTo(HaveOccurred())
		return g.matching(expression.Simplify())
	case g.IntN(6) == 0:
		return awkward[g.IntN(len(awkward))]
	}
	return g.word()
}

func (g generator) word() string { return fmt.Sprintf("w%x", g.IntN(1<<16)) }

func (g generator) matching(expression *syntax.Regexp) string {
	parts := expression.Sub
	switch expression.Op {
	case syntax.OpLiteral:
		return string(expression.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpCharClass:
		pair := 2 * g.IntN(len(expression.Rune)/2)
		low, high := expression.Rune[pair], expression.Rune[pair+1]
		return string(low + g.Int32N(min(high-low, 25)+1))
	case syntax.OpAlternate:
		parts = parts[g.IntN(len(parts)):][:1]
	case syntax.OpQuest:
		parts = parts[:g.IntN(2)]
	case syntax.OpStar:
		parts = slices.Repeat(parts, g.IntN(5))
	case syntax.OpPlus:
		parts = slices.Repeat(parts, 1+g.IntN(5))
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(g.matching(part))
	}
	return text.String()
}
