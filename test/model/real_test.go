package model

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/localcluster"
	"github.com/tenantry-io/tenantry/test/suite"
)

var onRealControllers = flag.Bool("real", false, "run some histories on Cluster API's real controllers too")

func TestRealControllers(t *testing.T) {
	if !*onRealControllers {
		t.Skip("-real is not set")
	}
	RegisterFailHandler(Fail)
	RunSpecs(t, "The model against Cluster API")
}

var management *localcluster.Cluster

var _ = suite.Share(localcluster.FullStack(), 4*time.Minute, func(cluster *localcluster.Cluster) {
	management = cluster
	SetDefaultEventuallyPollingInterval(time.Second)
})

// The steps are edits of a TenantCluster, or of the profile's images. After each, the model's objects are copied over.
var _ = DescribeTable("A history comes to rest with the same Machines, and keeps the same ones, at each step",
	func(ctx context.Context, text string) {
		w := newWorld(GinkgoWriter)
		actual := &realWorld{namespace: suite.Namespace(ctx, management), profile: fixtures.Profile().Build()}
		DeferCleanup(func(ctx context.Context) {
			Expect(management.Client.DeleteAllOf(ctx, &v1.TenantCluster{}, client.InNamespace(actual.namespace))).To(Succeed())
		})
		simulatedBirths, realBirths := births{}, births{}
		for i, s := range parseHistory(text) {
			Expect(w.take(s)).To(BeTrue(), s.String())
			actual.follow(ctx, w)

			var simulated []clusterv1.Machine
			for _, e := range w.byKind[machineKind] {
				simulated = append(simulated, *typed[clusterv1.Machine](e))
			}
			want := simulatedBirths.describe(simulated, i)
			got := func() []string { return realBirths.describe(actual.machines(ctx), i) }
			Eventually(got).Should(Equal(want), s.String())
			Consistently(got).WithTimeout(5*time.Second).Should(Equal(want), s.String())
		}
	},
	Entry("a bad image and its revert", `
		a creates its cluster
		b creates its cluster
		platform gives small the image broken
		platform gives small the image os-1`),
	Entry("a bad image with no surge, and its fix", `
		a creates its cluster + has its first pool roll with no surge, 1 at a time
		platform gives small the image broken
		a scales its first pool to 3
		platform gives small the image os-2`),
	Entry("sleep, with edits", `
		a creates its cluster
		a hibernates
		a makes its first pool large + scales its first pool to 3
		a ends its hibernation`),
	Entry("a rename and an upgrade", `
		a creates its cluster
		a renames its first pool
		a names the version v1.35.0`),
)

// births has, by Machine, the step in which it was first seen.
type births map[string]int

func (b births) describe(machines []clusterv1.Machine, step int) []string {
	var lines []string
	for i := range machines {
		m := &machines[i]
		if _, isKnown := b[m.Name]; !isKnown {
			b[m.Name] = step
		}
		lines = append(lines, fmt.Sprintf("%s/%s %s from step %d, ready: %t", m.Spec.ClusterName, m.Labels[v1.PoolLabel], m.Spec.Version, b[m.Name], isReady(m)))
	}
	slices.Sort(lines)
	return lines
}

// realWorld is one namespace of a management cluster with in-memory machines.
type realWorld struct {
	namespace string
	profile   *v1.TenantProfile
}

// bootTimes stand for the model's images, since in-memory machines have none.
var bootTimes = map[string]string{firstImage: "100ms", "os-2": "110ms", brokenImage: fixtures.NeverBoots}

func (r *realWorld) follow(ctx context.Context, w *world) {
	GinkgoHelper()
	simulated := &w.profile(platformProfile).Spec
	setImages := func(profile *v1.TenantProfile) {
		for image, bootTime := range bootTimes {
			if strings.Contains(string(typeNamed(simulated, "small").Template.Spec.Raw), image) {
				fixtures.BootTime("small", bootTime)(&profile.Spec)
			}
		}
	}
	if r.profile.UID == "" {
		control := r.profile.Spec.MachineTypes[0].DeepCopy()
		control.Name = simulated.ControlPlane.MachineType
		r.profile.Spec.MachineTypes = append(r.profile.Spec.MachineTypes, *control)
		r.profile.Spec.ControlPlane.MachineType = control.Name
		r.profile.Spec.Limits = simulated.Limits
		setImages(r.profile)
		Expect(management.Client.Create(ctx, r.profile)).To(Succeed())
	}
	Expect(fixtures.Edit(ctx, management.Client, r.profile, setImages)).To(Succeed())

	for _, e := range w.byKind[tenantKind] {
		spec := typed[v1.TenantCluster](e).Spec.DeepCopy()
		spec.Profile = r.profile.Name
		tenant := &v1.TenantCluster{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: e.cluster}, Spec: *spec}
		err := fixtures.Edit(ctx, management.Client, tenant, func(live *v1.TenantCluster) { live.Spec = *spec })
		if apierrors.IsNotFound(err) {
			err = management.Client.Create(ctx, tenant)
		}
		Expect(err).NotTo(HaveOccurred())
	}
}

func (r *realWorld) machines(ctx context.Context) []clusterv1.Machine {
	GinkgoHelper()
	list := &clusterv1.MachineList{}
	Expect(management.Client.List(ctx, list, client.InNamespace(r.namespace))).To(Succeed())
	return list.Items
}
