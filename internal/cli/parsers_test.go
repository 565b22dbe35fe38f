// The race detector slows a program about tenfold, so `make test-unit` runs these specs without it.

//go:build !race

package cli_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/admission/admissiontest"
)

var _ = Describe("any short value in a field that a parser reads", func() {
	file := func(path string) []*unstructured.Unstructured {
		text, err := os.ReadFile(path)
		Expect(err).NotTo(HaveOccurred())
		return admissiontest.Read(text)
	}

	DescribeTable("is answered within a second", func(read func() []*unstructured.Unstructured, args ...string) {
		objects := read()
		Expect(run(asInput(objects), args...)).To(HaveField("Code", BeNumerically("<", 2)), "only valid input reaches every parser")
		random := rand.New(rand.NewPCG(1, 2))
		for i, object := range objects {
			for _, c := range admissiontest.Cases(object, random, 2, true) {
				changed := slices.Clone(objects)
				changed[i] = c.Object
				input := asInput(changed)

				// CPU time does not depend on what else the machine is doing.
				before := cpuTime()
				done := make(chan result, 1)
				go func() { done <- run(input, args...) }()
				select {
				case <-done:
				case <-time.After(time.Minute):
					Fail("no answer to " + c.String())
				}
				Expect(cpuTime()-before).To(BeNumerically("<", time.Second), c.String())
			}
		}
	},
		Entry("by render", admissiontest.Objects, "render", "-f", "-"),
		Entry("by import", func() []*unstructured.Unstructured {
			return append(file("testdata/class-v1beta1.yaml"), file("testdata/cluster-v1beta1.yaml")...)
		}, "import", "cluster", "-f", "-"),
		Entry("by autoscaler check", func() []*unstructured.Unstructured { return file("testdata/nodes.yaml") }, "autoscaler", "check", "--nodes", "-"),
	)

	It("is tried in every field of Tenantry's kinds that has a parsed type", func() {
		tried := map[string]bool{}
		index := regexp.MustCompile(`\[\d+\]|\.(cpu|memory)$`)
		for _, object := range admissiontest.Objects() {
			for _, c := range admissiontest.Cases(object, nil, 0, false) {
				tried[object.GetKind()+index.ReplaceAllString(c.Path, "")] = true
			}
		}
		var untried []string
		for _, spec := range []any{v1.TenantProfileSpec{}, v1.NamespacedTenantProfileSpec{}, v1.TenantQuotaSpec{}, v1.TenantClusterSpec{}} {
			goType := reflect.TypeOf(spec)
			fields := parsedFields(strings.TrimSuffix(goType.Name(), "Spec")+".spec", goType)
			untried = append(untried, slices.DeleteFunc(fields, func(path string) bool { return tried[path] })...)
		}
		Expect(untried).To(ConsistOf(
			// A valid profile cannot have these.
			"TenantProfile.spec.poolDefaults.rollout.after", "TenantProfile.spec.machineTypes.poolDefaults.rollout.after",
			// Nor can a hosted control plane, which the quantities need.
			"TenantProfile.spec.controlPlane.healthCheck.remediation.triggerIf.unhealthyLessThanOrEqualTo", "TenantCluster.spec.controlPlane.rollout.after",
		), "set each new field in admissiontest/objects.yaml")
	})

	It("is refused by its field if it is a quantity out of range", func() {
		objects := admissiontest.Objects()
		Expect(unstructured.SetNestedField(objects[2].Object, "1e-999999999", "spec", "hard", "cpu")).To(Succeed())
		Expect(run(asInput(objects), "render", "-f", "-")).To(failWith(`TenantQuota default/parsed: spec.hard\[cpu\]: .*out of range`))
	})
})

// asInput puts a Deployment into the ConfigMap that the profile's add-on names.
func asInput(objects []*unstructured.Unstructured) string {
	var input strings.Builder
	for _, object := range objects {
		text, err := object.MarshalJSON()
		Expect(err).NotTo(HaveOccurred())
		if object.GetKind() == "Deployment" {
			text = fmt.Appendf(nil, `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"parsed"},"data":{"dns":%q}}`, text)
		}
		input.Write(text)
	}
	return input.String()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	Expect(syscall.Getrusage(syscall.RUSAGE_SELF, &usage)).To(Succeed())
	return time.Duration(usage.Utime.Nano())
}

// parsedFields are the paths, without indexes and keys, of the fields whose Go type has a parser.
func parsedFields(path string, goType reflect.Type) []string {
	switch goType {
	case reflect.TypeFor[resource.Quantity](), reflect.TypeFor[metav1.Duration](), reflect.TypeFor[metav1.Time](),
		reflect.TypeFor[intstr.IntOrString](), reflect.TypeFor[v1.Version]():
		return []string{path}
	}
	var paths []string
	switch goType.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		paths = parsedFields(path, goType.Elem())
	case reflect.Struct:
		for member := range goType.Fields() {
			name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			paths = append(paths, parsedFields(strings.TrimSuffix(path+"."+name, "."), member.Type)...)
		}
	}
	return paths
}
