package bootstrapdata

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var (
	seed   = flag.Uint64("text-seed", 1, "the seed of the random strings")
	rounds = flag.Int("text-rounds", 4, "how many TenantClusters to fill with random strings, for each format")
)

const certificate = "-----BEGIN CERTIFICATE-----\nMIIB+zCC/aGg\nAwIBAg==\n-----END CERTIFICATE-----\n"

var _ = DescribeTable("A string that admission takes comes out of the bootstrap data as that string, and changes nothing else",
	func(ctx context.Context, format bootstrapv1.Format, parse func([]byte) any) {
		profile := newProfile(format)
		Expect(admin.Create(ctx, profile)).To(Succeed())
		namespace := suite.Namespace(ctx, management)
		s := &scene{namespace: namespace, profile: profile.Name, inputs: inputs(), parse: parse,
			controlPlane: newMachine(ctx, namespace, true), worker: newMachine(ctx, namespace, false)}

		By("seeing where a harmless word in each field ends up")
		words := make([]string, len(s.inputs))
		for i := range words {
			words[i] = fmt.Sprintf("input%03dword", i)
		}
		harmless := s.build(ctx, words)
		for _, word := range words {
			Expect(fmt.Sprint(harmless)).To(ContainSubstring(word))
		}
		expectOnlyTextChanges := func(values []string) {
			GinkgoHelper()
			var pairs []string
			for i, word := range words {
				pairs = append(pairs, word, values[i])
			}
			Expect(s.build(ctx, values)).To(BeComparableTo(replaced(harmless, strings.NewReplacer(pairs...))))
		}

		By("putting a certificate into a file")
		expectOnlyTextChanges(withFirst(words, certificate))

		random := rand.New(rand.NewPCG(*seed, uint64(len(format))))
		for round := range *rounds {
			By(fmt.Sprintf("filling every field at random: seed %d, round %d", *seed, round))
			expectOnlyTextChanges(s.admittedStrings(ctx, random))
		}
		AddReportEntry("strings", fmt.Sprintf("%d admitted, %d refused", *rounds*len(words), s.refused))
	},
	Entry("for cloud-init", bootstrapv1.CloudConfig, parseCloudConfig),
	Entry("for Ignition", bootstrapv1.Ignition, parseIgnition),
)

func withFirst(values []string, first string) []string {
	return slices.Concat([]string{first}, values[1:])
}

type scene struct {
	namespace, profile   string
	inputs               []input
	controlPlane, worker *clusterv1.Machine
	parse                func([]byte) any
	refused              int
}

func (s *scene) tenant(values []string) *tenancyv1.TenantCluster {
	return fixtures.Tenant(s.namespace, fixtures.UniqueName("shop"), s.profile).Pool("web", 0).With(func(spec *tenancyv1.TenantClusterSpec) {
		spec.Params = tenancyv1.Params{}
		for i, input := range s.inputs {
			input.set(spec, values[i])
		}
	}).Build()
}

// admittedStrings draws a string for each input, and draws again for those that admission refuses, until it takes all.
func (s *scene) admittedStrings(ctx context.Context, random *rand.Rand) []string {
	GinkgoHelper()
	values, refusals := make([]string, len(s.inputs)), make([]int, len(s.inputs))
	for i := range values {
		values[i] = randomString(random, 0)
	}
	for {
		err := admin.Create(ctx, s.tenant(values), client.DryRunAll)
		if err == nil {
			return values
		}
		refusal, isStatus := errors.AsType[*apierrors.StatusError](err)
		Expect(isStatus && apierrors.IsInvalid(err)).To(BeTrue(), "%v", err)
		before := s.refused
		for i, input := range s.inputs {
			if slices.ContainsFunc(refusal.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool { return input.field.MatchString(cause.Field) }) {
				s.refused++
				refusals[i]++
				values[i] = randomString(random, refusals[i])
			}
		}
		Expect(s.refused).To(BeNumerically(">", before), "the refusal names none of the tenant's fields: %v", err)
		Expect(slices.Max(refusals)).To(BeNumerically("<", 100), "a field takes no string: %v", err)
	}
}

// build creates a TenantCluster, and returns the parsed bootstrap data of its first control-plane machine and of a worker.
func (s *scene) build(ctx context.Context, values []string) any {
	GinkgoHelper()
	tenant := s.tenant(values)
	Expect(admin.Create(ctx, tenant)).To(Succeed())
	controlPlane, templates := &controlplanev1.KubeadmControlPlane{}, &bootstrapv1.KubeadmConfigTemplateList{}
	Eventually(func(g Gomega) {
		g.Expect(admin.Get(ctx, client.ObjectKeyFromObject(tenant), controlPlane)).To(Succeed())
		g.Expect(admin.List(ctx, templates, fixtures.OfCluster(tenant)...)).To(Succeed())
		g.Expect(templates.Items).To(HaveLen(1))
	}).Should(Succeed())
	return map[string]any{
		"controlPlane": s.parse(bootstrapData(ctx, s.controlPlane, controlPlane.Spec.KubeadmConfigSpec)),
		"worker":       s.parse(bootstrapData(ctx, s.worker, templates.Items[0].Spec.Template.Spec)),
	}
}
