package providerspecs

import (
	"context"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/tenantry-io/tenantry/test/fixtures"
)

var (
	// kamajiStructs are struct fields that are not pointers. Go writes them, as {} if need be, wherever their parent is.
	kamajiStructs = []string{
		"addons", "addons.konnectivity.server", "addons.konnectivity.agent", "kubelet", "network",
		"apiServer", "apiServer.resources", "controllerManager", "controllerManager.resources",
		"scheduler", "scheduler.resources", "kine", "kine.resources",
		"deployment", "deployment.additionalMetadata", "deployment.podAdditionalMetadata", "deployment.strategy",
	}
	// kamajiRequired are the names of fields that Go writes even when they are empty.
	kamajiRequired = []string{"deploymentNamespace", "nodeSelectorTerms"}
	// kamajiMaps are the names of map fields, which Go leaves out when they are empty.
	kamajiMaps = []string{
		"labels", "annotations", "serviceLabels", "serviceAnnotations", "extraLabels", "extraAnnotations", "nodeSelector", "limits", "requests",
	}
)

// fullUpdate writes the object back as Kamaji's Go types do on every reconcile.
func fullUpdate(ctx context.Context, c cluster) {
	GinkgoHelper()
	Expect(fixtures.Edit(ctx, c.client, c.controlPlane(ctx), func(object *unstructured.Unstructured) {
		spec := object.Object["spec"].(tree)
		spec["controlPlaneEndpoint"] = parse[tree](endpoint)["controlPlaneEndpoint"]
		omitEmpty(spec)
		for _, path := range kamajiStructs {
			keys := strings.Split(path, ".")
			parent, _, _ := unstructured.NestedFieldNoCopy(spec, keys[:len(keys)-1]...)
			if fields, ok := parent.(tree); ok && fields[keys[len(keys)-1]] == nil {
				fields[keys[len(keys)-1]] = tree{}
			}
		}
		for _, name := range []string{"apiServer", "controllerManager", "scheduler", "kine"} {
			component := spec[name].(tree)
			component["resources"] = through[corev1.ResourceRequirements](component["resources"])
		}
		if deployment := spec["deployment"].(tree); deployment["extraContainers"] != nil {
			deployment["extraContainers"] = through[[]corev1.Container](deployment["extraContainers"])
		}
	}, asProvider, client.FieldValidation("Strict"))).To(Succeed())
}

// omitEmpty removes what omitempty does. Kamaji's optional numbers are pointers, and so are its booleans but one.
func omitEmpty(fields tree) {
	for key, value := range fields {
		isEmpty := false
		switch value := value.(type) {
		case tree:
			if slices.Contains(kamajiMaps, key) {
				isEmpty = len(value) == 0
			} else if key != "seccompProfile" && key != "appArmorProfile" { // Their type is required.
				omitEmpty(value)
			}
		case []any:
			isEmpty = len(value) == 0
		case string:
			isEmpty = value == ""
		case bool:
			isEmpty = !value && key == "hostNetwork"
		}
		if isEmpty && !slices.Contains(kamajiRequired, key) {
			delete(fields, key)
		}
	}
}

func through[T any](value any) any { return parse[any](toJSON(parse[T](toJSON(value)))) }
