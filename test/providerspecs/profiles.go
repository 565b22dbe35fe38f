package providerspecs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/programs"
	"github.com/tenantry-io/tenantry/test/suite"
)

// usage matches the command in a cluster template's opening comment: its variables, and its flags after the name.
var usage = regexp.MustCompile(`(?m)^#\s+(.*)clusterctl generate cluster NAME (.*)$`)

func (e env) describeProfiles() {
	files, err := filepath.Glob(templatePath("profile-*.yaml"))
	if err != nil || len(files) == 0 {
		panic(fmt.Sprint("no shipped profile was found: ", err))
	}
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(file), "profile-"), ".yaml")
		It("the profile "+name+" builds the cluster that clusterctl makes of its template", func(ctx context.Context) {
			profile := e.profile(ctx, name)
			e.applyRest(ctx, name)
			admin, warnings := suite.ClientWithWarnings((*e.management).Config)
			Expect(admin.Create(ctx, profile)).To(Succeed())
			Expect(warnings.Take()).To(BeEmpty())

			tenant := e.generate(ctx, name)
			Expect(tenant.Spec.Profile).To(Equal(name))
			tenant.Spec.Profile = profile.Name
			for _, machines := range profile.Spec.MachineTypes {
				pool := tenancyv1.Pool{Name: "of-" + machines.Name, MachineType: machines.Name, Replicas: new(int32(0))}
				if machines.MachinePool != nil {
					pool.Replicas = &machines.MachinePool.MinReplicas
					pool.Labels = tenancyv1.Labels{"example.com/tier": "gold"}
					pool.Taints = []tenancyv1.Taint{{Key: "example.com/gpu", Effect: corev1.TaintEffectNoSchedule}}
				}
				if machines.Use != tenancyv1.MachineTypeUseControlPlane {
					tenant.Spec.Workers = append(tenant.Spec.Workers, pool)
				}
			}
			c := e.start(ctx, profile, tenant)
			c.settle(ctx)

			templates := []tenancyv1.Template{profile.Spec.Infrastructure.Template, profile.Spec.ControlPlane.Template}
			if bootstrap := profile.Spec.Bootstrap.Template; bootstrap.Kind != "" {
				templates = append(templates, bootstrap)
			}
			for _, machines := range profile.Spec.MachineTypes {
				templates = append(templates, machines.Template)
			}
			for _, template := range templates {
				Expect(c.all(ctx, template)).To(ContainElement(HaveField("Object", containAllOf(tree{"spec": parse[any](string(template.Spec.Raw))}))), template.Kind)
			}
			c.expectAutoscaledPoolsToFit(ctx)
			if name == k0smotron.profile {
				By("giving the infrastructure its own team's credentials")
				credentials := &corev1.Secret{}
				credentials.Namespace = tenant.Namespace
				credentials.Name = at(c.part(ctx, profile.Spec.Infrastructure.Template).Object, "spec.identityRef.name").(string)
				Expect(fixtures.Live(ctx, c.client, credentials)()).To(HaveField("Data", HaveKeyWithValue("clouds.yaml", BeEquivalentTo(tenant.Namespace))))
			}
			for _, p := range hostedProviders {
				if p.profile == name {
					Expect(c.field(ctx, "replicas")()).To(BeEquivalentTo(ptr.Deref(profile.Spec.ControlPlane.InitialReplicas, int32(p.defaultReplicas))))
				}
			}
		})
	}
}

// expectAutoscaledPoolsToFit has the API server check each provider's pool object as it is while its cloud scales it.
func (c cluster) expectAutoscaledPoolsToFit(ctx context.Context) {
	GinkgoHelper()
	bp, errs := blueprint.Resolve(blueprint.Inputs{Tenant: c.tenant, Profile: &c.profile.Spec})
	Expect(errs).To(BeEmpty())
	for _, pool := range bp.Pools {
		if !pool.IsMachinePool() {
			continue
		}
		object, err := bp.ProviderPool(pool, "autoscaled", bp.Version, blueprint.PoolSize{Min: 1, Max: 7, Autoscaled: true})
		Expect(err).NotTo(HaveOccurred())
		object.SetNamespace(c.tenant.Namespace)
		Expect(c.client.Create(ctx, object, client.DryRunAll, client.FieldValidation("Strict"))).To(Succeed())
		Expect(toJSON(object.Object["spec"])).To(MatchRegexp(`"max(Size|Count)":7`))
	}
}

// generate runs the command that a cluster template gives.
func (e env) generate(ctx context.Context, profile string) *tenancyv1.TenantCluster {
	GinkgoHelper()
	text, err := os.ReadFile(templatePath("cluster-template-" + profile + ".yaml"))
	Expect(err).NotTo(HaveOccurred())
	given := usage.FindStringSubmatch(string(text))
	Expect(given).NotTo(BeNil(), "the template does not say how to use it")
	clusterctl, err := programs.Clusterctl.Path()
	Expect(err).NotTo(HaveOccurred())

	command := exec.CommandContext(ctx, clusterctl, append([]string{
		"generate", "cluster", fixtures.UniqueName("shop"),
		"--kubeconfig", (*e.management).Kubeconfig, "--target-namespace", suite.Namespace(ctx, *e.management),
	}, strings.Fields(given[2])...)...)
	home := GinkgoT().TempDir()
	command.Env = append(strings.Fields(given[1]), "HOME="+home, "XDG_CONFIG_HOME="+home, "CLUSTERCTL_DISABLE_VERSIONCHECK=true")
	command.Dir, command.Stderr = templatePath(""), GinkgoWriter
	out, err := command.Output()
	Expect(err).NotTo(HaveOccurred())
	return parse[*tenancyv1.TenantCluster](string(out))
}

var placeholder = regexp.MustCompile(`\$\((cluster|pool|params)\.`)

// unsetPlaceholders remove their fields from a pool with a fixed size and no failure domains.
var unsetPlaceholders = []string{"$(pool.autoscaling.min)", "$(pool.autoscaling.max)", "$(pool.failureDomains)"}

// containAllOf matches a tree from which nothing of a template was pruned, and in which no placeholder is left.
func containAllOf(template any) OmegaMatcher {
	var parts []OmegaMatcher
	switch value := template.(type) {
	case tree:
		for key, item := range value {
			if item != nil && !slices.Contains(unsetPlaceholders, fmt.Sprint(item)) {
				parts = append(parts, HaveKeyWithValue(key, containAllOf(item)))
			}
		}
	case []any:
		for _, item := range value {
			parts = append(parts, ContainElement(containAllOf(item)))
		}
	case string:
		if placeholder.MatchString(value) {
			return WithTransform(func(built any) string { return fmt.Sprint(built) }, Not(MatchRegexp(placeholder.String())))
		}
		return Equal(value)
	default:
		return Equal(value)
	}
	return And(parts...)
}
