package integration

import (
	"context"
	"regexp"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/cli/describe"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

var _ = Describe("tenantry describe profile", func() {
	raw := func(text string) *apiextensionsv1.JSON { return &apiextensionsv1.JSON{Raw: []byte(text)} }
	run := func(ctx context.Context, kubeconfig, namespace string, args ...string) fixtures.Ran {
		return fixtures.Tenantry(ctx, nil, append([]string{"describe", "profile", "--kubeconfig", kubeconfig, "-n", namespace}, args...)...)
	}

	It("tells a tenant what its namespace is offered", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		profile := create(ctx, fixtures.Profile().Limit(20).With(func(spec *tenancyv1.TenantProfileSpec) {
			template := spec.MachineTypes[0].Template
			spec.Versions = []tenancyv1.ProfileVersion{{Version: "1.34.2", Deprecated: true}, {Version: "v1.35.0"}}
			spec.MachineTypes = []tenancyv1.MachineType{
				{Name: "system", Use: tenancyv1.MachineTypeUseControlPlane, Template: template},
				{Name: "small", Template: template, Capacity: corev1.ResourceList{"cpu": resource.MustParse("2"), "memory": resource.MustParse("4Gi")}},
				{Name: "gpu", Use: tenancyv1.MachineTypeUseWorkers, Template: template, Taints: []tenancyv1.Taint{{Key: "gpu", Effect: "NoSchedule"}}},
				{Name: "huge", Template: template},
			}
			spec.ControlPlane.MachineType, spec.ControlPlane.InitialReplicas = "", new(int32(3))
			spec.ControlPlane.AllowedOverrides = []tenancyv1.AllowedOverride{"labels", "args.v"}
			spec.Params = append(spec.Params,
				tenancyv1.Param{Name: "diskGiB", Type: "integer", Description: "Root disk", Default: raw("50"), PerPool: true, Schema: &runtime.RawExtension{Raw: []byte(`{"minimum":20}`)}},
				tenancyv1.Param{Name: "proxy", Type: "object", Optional: true, Schema: &runtime.RawExtension{
					Raw: []byte(`{"required":["url"],"properties":{"url":{"type":"string","format":"uri","description":"Where it is"}}}`),
				}},
				tenancyv1.Param{Name: "vlan", Type: "integer"},
			)
		}).Build())
		team := fixtures.NamespacedLimit(namespace, profile.Name, 9)
		team.Spec.MachineTypes, team.Spec.Params = []string{"small", "gpu"}, tenancyv1.Params{"vlan": *raw("12")}
		create(ctx, team)

		suite.ClientWithRole(ctx, management, namespace, "tenantry-tenant")
		users := &corev1.ServiceAccountList{}
		Expect(admin.List(ctx, users, client.InNamespace(namespace))).To(Succeed())
		user := users.Items[slices.IndexFunc(users.Items, func(account corev1.ServiceAccount) bool { return account.Name != "default" })]
		kubeconfig, err := management.ServiceAccountKubeconfig(ctx, namespace, user.Name)
		Expect(err).NotTo(HaveOccurred())

		ran := run(ctx, kubeconfig, namespace, profile.Name)
		Expect(ran.Err).To(BeEmpty())
		Expect(regexp.MustCompile(` +`).ReplaceAllString(ran.Out, " ")).To(And(
			ContainSubstring("Control plane: KubeadmControlPlane, on machine type system, starting with 3 replicas\n"),
			ContainSubstring("Nodes: at most 9 in a cluster, set by NamespacedTenantProfile "+namespace),
			ContainSubstring("Versions: v1.34.2 (deprecated), v1.35.0\n"),
			ContainSubstring("system ControlPlane - - -\nsmall (default) Any cpu=2,memory=4Gi - -\ngpu Workers - - gpu:NoSchedule\n\n"),
			ContainSubstring(" diskGiB: integer; per pool; default 50; at least 20\n Root disk\n"),
			ContainSubstring(" proxy: object; optional\n .url: string; required; format uri\n Where it is\n"),
			ContainSubstring(" vlan: integer; set by the platform team\n"),
			ContainSubstring(" control plane: labels, args.v\n"),
		))

		for _, format := range []string{"json", "yaml"} {
			var offer describe.Profile
			Expect(yaml.UnmarshalStrict([]byte(run(ctx, management.Kubeconfig, "default", profile.Name, "-o", format).Out), &offer)).To(Succeed())
			Expect(offer.Limits.Nodes).To(HaveValue(BeEquivalentTo(20)))
			Expect(offer.MachineTypes).To(HaveLen(4))
			Expect(offer.Params).To(ContainElement(And(HaveField("Name", "diskGiB"), HaveField("Description", "Root disk"))))
		}
	})

	It("describes the cluster that is called profile, when no profile is named", func(ctx context.Context) {
		namespace := newNamespace(ctx)
		create(ctx, fixtures.Tenant(namespace, "profile", create(ctx, fixtures.Profile().Build()).Name).Build())
		Expect(run(ctx, management.Kubeconfig, namespace).Out).To(MatchRegexp(`^Cluster: +` + namespace + "/profile\n"))
		Expect(run(ctx, management.Kubeconfig, namespace, "absent")).To(And(HaveField("Code", 2), HaveField("Err", ContainSubstring("there is no TenantProfile absent"))))
	})
})
