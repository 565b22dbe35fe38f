package conformance

import (
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	"github.com/tenantry-io/tenantry/test/providerspecs"
)

var _ = Describe("With providers' real CRDs,", Label("providers"), func() {
	providerspecs.Declare(&management, realCRDs)
	providerspecs.DeclareKubeadmReplicas(&management)
	providerspecs.DeclareLifecycle(&management, realCRDs)
})

func realCRDs(provider string) []apiextensionsv1.CustomResourceDefinition {
	GinkgoHelper()
	text, err := os.ReadFile(data("crds", provider+".yaml"))
	Expect(err).NotTo(HaveOccurred())
	objects, err := utilyaml.ToUnstructured(text)
	Expect(err).NotTo(HaveOccurred())
	crds := make([]apiextensionsv1.CustomResourceDefinition, len(objects))
	for i, object := range objects {
		Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crds[i])).To(Succeed())
	}
	return crds
}
