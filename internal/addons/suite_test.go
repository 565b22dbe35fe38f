package addons_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	"github.com/tenantry-io/tenantry/internal/encoding/placeholders"
)

func TestAddons(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Add-ons")
}

// cluster builds the input of one cluster. Each add-on has one source, of its own name.
type cluster struct{ addons.Input }

func newCluster() *cluster {
	return &cluster{addons.Input{
		Sources:  map[addons.SourceKey]*addons.Source{},
		Endpoint: clusterv1.APIEndpoint{Host: "api.example.com", Port: 7443},
		Values: placeholders.Values{
			"cluster.name": "shop", "cluster.endpoint.port": int64(7443), "cluster.podCIDR": nil,
			"params.count": int64(3), "params.text": "$(HOME) $(cluster.name)", "params.huge": int64(1) << 60,
			"params.unset": placeholders.Unset{}, "params.list": []any{"$(HOME)", int64(1)},
		},
	}}
}

// with adds an add-on from a ConfigMap. spec is the rest of the add-on, as YAML.
func (c *cluster) with(name, spec string, documents ...string) *cluster {
	return c.add(v1alpha1.ManifestSource{ConfigMap: &v1alpha1.ObjectRef{Namespace: "platform", Name: name}}, name, spec, documents)
}

func (c *cluster) withSecret(name, spec string, documents ...string) *cluster {
	return c.add(v1alpha1.ManifestSource{Secret: &v1alpha1.ObjectRef{Namespace: "platform", Name: name}}, name, spec, documents)
}

// add leaves the source missing if it is given no documents.
func (c *cluster) add(source v1alpha1.ManifestSource, name, spec string, documents []string) *cluster {
	addon := parse[v1alpha1.Addon](spec)
	addon.Name, addon.Manifests = name, []v1alpha1.ManifestSource{source}
	c.Addons = append(c.Addons, addon)
	if key := addons.KeyOf(source); documents != nil {
		c.Sources[key] = addons.Parse(key, map[string][]byte{"all.yaml": []byte(strings.Join(documents, "\n---\n"))})
	}
	return c
}

func (c *cluster) overriding(addon, component string) *cluster {
	c.Overrides = append(c.Overrides, v1alpha1.AddonOverrides{
		Name: addon, Components: []v1alpha1.ComponentOverrides{parse[v1alpha1.ComponentOverrides](component)},
	})
	return c
}

func (c *cluster) bootstrapping() *cluster {
	c.Bootstrap = true
	return c
}

func (c *cluster) build() []addons.Result { return addons.Build(c.Input) }

// objects returns what all add-ons deliver, in order.
func (c *cluster) objects() []json.RawMessage {
	GinkgoHelper()
	var all []json.RawMessage
	for _, result := range c.build() {
		Expect(result.Blocked + result.Waiting).To(BeEmpty())
		for _, chunk := range result.Chunks {
			var list []json.RawMessage
			Expect(json.Unmarshal(listOf(chunk), &list)).To(Succeed())
			all = append(all, list...)
		}
	}
	return all
}

func listOf(chunk addons.Chunk) []byte {
	GinkgoHelper()
	list, err := base64.StdEncoding.DecodeString(chunk.Base64)
	Expect(err).NotTo(HaveOccurred())
	return list
}

func (c *cluster) names() []string {
	GinkgoHelper()
	var names []string
	for _, raw := range c.objects() {
		names = append(names, new(parse[unstructured.Unstructured](string(raw))).GetName())
	}
	return names
}

func (c *cluster) object(name string) string {
	GinkgoHelper()
	for _, raw := range c.objects() {
		if new(parse[unstructured.Unstructured](string(raw))).GetName() == name {
			return string(raw)
		}
	}
	Fail("no object named " + name)
	return ""
}

func (c *cluster) deployment(name string) appsv1.DeploymentSpec {
	GinkgoHelper()
	return parse[appsv1.Deployment](c.object(name)).Spec
}

func parse[T any](text string) T {
	GinkgoHelper()
	var out T
	Expect(yaml.Unmarshal([]byte(text), &out)).To(Succeed())
	return out
}

func configMap(name, data string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: ns}, data: {%s}}`, name, data)
}

// workload is a manifest of any of the five kinds. spec and pod are further fields, as flow YAML.
func workload(kind, name, spec, pod string) string {
	if !strings.Contains(pod, "containers:") {
		pod = "containers: [{name: main, image: i}], " + pod
	}
	apiVersion := "batch/v1"
	body := fmt.Sprintf(`template: {metadata: {labels: {app: %q, tier: edge}}, spec: {%s}}`, name, pod)
	switch kind {
	case "CronJob":
		body = "jobTemplate: {spec: {" + body + "}}"
	case "Job":
	default:
		apiVersion, body = "apps/v1", fmt.Sprintf("selector: {matchLabels: {app: %q}}, %s", name, body)
	}
	return fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %q, namespace: ns}, spec: {%s, %s}}`, apiVersion, kind, name, body, spec)
}

// deployment has one container, with these further fields.
func deployment(name, container string) string {
	return workload("Deployment", name, "", "containers: [{name: main, image: i, "+container+"}]")
}

func listening(name string, port int) string {
	return deployment(name, fmt.Sprintf("ports: [{containerPort: %d}]", port))
}

func service(name, selector, ports string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s, namespace: ns}, spec: {selector: {%s}, ports: [%s]}}`, name, selector, ports)
}

// sameAs matches JSON that means what a YAML document means.
func sameAs(document string) OmegaMatcher {
	GinkgoHelper()
	raw, err := yaml.YAMLToJSON([]byte(document))
	Expect(err).NotTo(HaveOccurred())
	return MatchJSON(raw)
}
