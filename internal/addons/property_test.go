package addons_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

var (
	nodesOwn = []int{2379, 2380, 2381, 6443, 10248, 10249, 10250, 10256, 10257, 10259}
	// Few, so that most cases clash.
	wanted = append([]int{80, 443, 8080, 9402, 9403, 20000}, nodesOwn...)
)

// generated is one workload: a container for each of its ports, with a flag and a probe for it, and a Service.
type generated struct {
	kind, name string
	ports      []int
	movable    []int
}

func (g generated) documents(ports []int, onHostNetwork bool) []string {
	var spec, pod, env string
	if g.kind == "Deployment" || g.kind == "StatefulSet" {
		spec = map[bool]string{false: "replicas: 2", true: "replicas: 1"}[onHostNetwork]
	}
	if onHostNetwork {
		pod, env = onHost, endpointEnv+", "
		if g.kind == "Deployment" {
			spec += ", strategy: {type: Recreate}"
		}
	}
	var containers, targets []string
	for i, port := range ports {
		name, target := "", fmt.Sprint(port)
		if onHostNetwork && slices.Contains(g.movable, g.ports[i]) {
			target = fmt.Sprint("tcp-", g.ports[i])
			name = ", name: " + target
		}
		containers = append(containers, fmt.Sprintf(`{name: c%d, future: [1], env: [%s{name: A}], args: [--port=%d, --v=2],
			ports: [{containerPort: %[3]d%[4]s}], readinessProbe: {httpGet: {port: %[3]d}}}`, i, env, port, name))
		targets = append(targets, fmt.Sprintf("{port: %d, targetPort: %s}", i+1, target))
	}
	return []string{
		workload(g.kind, g.name, spec, pod+"future: {a: b}, containers: ["+strings.Join(containers, ", ")+"]"),
		service(g.name, "app: "+g.name, strings.Join(targets, ", ")),
	}
}

func portsOf(document json.RawMessage) []int {
	var ports []int
	for _, container := range podOf(string(document))["containers"].([]any) {
		declared, _, _ := unstructured.NestedSlice(container.(map[string]any), "ports")
		ports = append(ports, int(declared[0].(map[string]any)["containerPort"].(float64)))
	}
	return ports
}

var _ = Describe("Bootstrap mode, for any add-ons", func() {
	It("gives each port to one listener, the same every time, and changes nothing else", func() {
		var delivered, refused int
		for seed := range uint64(150) {
			random := rand.New(rand.NewPCG(seed, 0))
			c, all, fixed := newCluster().bootstrapping(), []generated{}, slices.Clone(nodesOwn)
			for a := range 1 + random.IntN(3) {
				var documents, components []string
				for w := range 1 + random.IntN(3) {
					g := generated{kind: []string{"Deployment", "StatefulSet", "DaemonSet", "CronJob"}[random.IntN(4)], name: fmt.Sprintf("w%d%d", a, w)}
					var ways []string
					for _, i := range random.Perm(len(wanted))[:1+random.IntN(3)] {
						if g.ports = append(g.ports, wanted[i]); random.IntN(10) == 0 {
							fixed = append(fixed, wanted[i])
						} else {
							g.movable = append(g.movable, wanted[i])
							ways = append(ways, fmt.Sprintf(`{port: %d, arg: "--port=$(port)"}`, wanted[i]))
						}
					}
					all, documents = append(all, g), append(documents, g.documents(g.ports, false)...)
					components = append(components, fmt.Sprintf("{name: %s, ports: [%s]}", g.name, strings.Join(ways, ", ")))
				}
				c.with(fmt.Sprint("a", a), fmt.Sprintf("{%s, components: [%s]}", early, strings.Join(components, ", ")), documents...)
			}

			results := c.build()
			slices.Reverse(c.Addons)
			Expect(c.build()).To(ConsistOf(results), "seed %d", seed)
			slices.Reverse(c.Addons)
			if hasTwice(fixed) {
				Expect(results).To(ContainElement(HaveField("Blocked", ContainSubstring("on the host"))), "seed %d", seed)
				refused++
				continue
			}
			objects, taken := c.objects(), slices.Clone(nodesOwn)
			for i, g := range all {
				ports := portsOf(objects[2*i])
				want := g.documents(ports, true)
				Expect(objects[2*i:2*i+2]).To(HaveExactElements(sameAs(want[0]), sameAs(want[1])), "seed %d", seed)
				taken = append(taken, ports...)
			}
			Expect(hasTwice(taken)).To(BeFalse(), "seed %d: %v", seed, taken)
			for _, g := range all {
				Expect(taken).To(ContainElements(g.ports), "seed %d: a port moved that nobody else has", seed)
			}
			delivered++
		}
		Expect(min(delivered, refused)).To(BeNumerically(">", 30), "the cases must try both outcomes")
	})
})

func hasTwice(ports []int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(ports)))) < len(ports)
}
