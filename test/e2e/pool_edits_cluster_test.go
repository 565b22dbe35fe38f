package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
	"github.com/tenantry-io/tenantry/test/suite"
)

// lineage is what a pool's name keeps through renames.
func lineage(pool string) string {
	name, _, _ := strings.Cut(pool, "-")
	return name
}

// editedCluster is a cluster that takes one edit at a time, and records each Machine that it should not have lost.
type editedCluster struct {
	tenant   *tenancyv1.TenantCluster
	limit    *tenancyv1.NamespacedTenantProfile
	editor   client.Client
	warnings *suite.Warnings
	machines *readyMachines

	admitted   int
	violations []string
}

var errNoRoomToScale = errors.New("an autoscaler would not grow this pool")

// noLimit is more than any run asks for.
const noLimit = 20

func newEditedCluster(ctx context.Context, profile string) *editedCluster {
	GinkgoHelper()
	namespace := newNamespace(ctx)
	c := &editedCluster{
		limit:    create(ctx, fixtures.NamespacedLimit(namespace, profile, noLimit)),
		tenant:   create(ctx, fixtures.Tenant(namespace, "shop", profile).Pool("web", 2).AutoscaledPool("batch", 0, 4).Build()),
		machines: watchReadyMachines(ctx, namespace),
	}
	c.editor, c.warnings = suite.ClientWithWarnings(management.Config)
	return c
}

// start brings the cluster to five nodes, and leaves it so much room under its limit.
func (c *editedCluster) start(ctx context.Context, room int32) {
	batch := fixtures.Pool(ctx, admin, c.tenant, "batch")
	Eventually(batch).Should(fixtures.HaveReplicas(0))
	md, err := batch()
	Expect(err).NotTo(HaveOccurred())
	Expect(fixtures.Scale(ctx, admin, md, 2)).To(Succeed())
	c.settle(ctx)
	Expect(c.setLimit(ctx, 5+room)).To(Succeed())
	c.settle(ctx)
}

// apply makes an edit, waits for all its effects, and judges them.
func (c *editedCluster) apply(ctx context.Context, edit poolEdit) {
	was := c.tenant.Spec.Workers[edit.pool]
	name, limit, nodes := lineage(was.Name), *c.limit.Spec.Limits.MaxNodesTotal, int32(c.tenant.Status.Nodes.Desired)
	before := c.machines.count(name)

	err := c.send(ctx, edit)
	warnings, now := c.warnings.Take(), c.tenant.Spec.Workers[edit.pool]
	story := fmt.Sprintf("%s, with %d ready in the pool and %d nodes under a limit of %d: %s -> %s, warnings %q",
		edit.kind, before, nodes, limit, compact(was), compact(now), warnings)
	if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || errors.Is(err, errNoRoomToScale) {
		story += fmt.Sprint(", refused: ", err)
	} else {
		Expect(err).NotTo(HaveOccurred(), story)
		c.admitted++
	}
	GinkgoWriter.Printf("%s %s: %s\n", time.Now().Format(time.TimeOnly), c.tenant.Namespace, story)

	// keep is how many Machines the pool must end with, and unavailable how far below that it may be on the way.
	keep := min(asked(now), before-warnedOf(warnings, "removes"))
	unavailable := 0
	if now.Rollout.MaxUnavailable != nil {
		unavailable = now.Rollout.MaxUnavailable.IntValue() * max(1, len(now.FailureDomains))
	}
	if full := nodes <= limit && nodes+int32(before) > limit; full && now.Name != was.Name {
		// One Machine goes to make room for its successor. Above the limit that would make none.
		unavailable = max(unavailable, 1)
	}

	if !c.settle(ctx) {
		Expect(c.setLimit(ctx, noLimit)).To(Succeed())
		Expect(c.settle(ctx)).To(BeTrue(), story)
	}
	losses := c.machines.takeLosses()
	violate := func(format string, args ...any) {
		c.violations = append(c.violations, fmt.Sprintf(format, args...)+": "+story)
	}
	if i := slices.IndexFunc(losses, func(l loss) bool { return l.lineage != name }); i >= 0 {
		violate("the pool %s, which was not edited, lost a Machine", losses[i].lineage)
	}
	lowest := before
	for _, loss := range losses {
		if loss.lineage == name {
			lowest = min(lowest, loss.left)
		}
	}
	switch after := c.machines.count(name); {
	case after < keep:
		violate("the pool ended with %d Machines, not %d", after, keep)
	case lowest < keep-unavailable:
		violate("the pool was down to %d ready Machines, below %d", lowest, keep-unavailable)
	case len(losses) > warnedOf(warnings, "removes")+warnedOf(warnings, "replaces"):
		violate("%d Machines went, more than admission warned of", len(losses))
	}
}

func (c *editedCluster) send(ctx context.Context, edit poolEdit) error {
	switch pool := c.tenant.Spec.Workers[edit.pool]; edit.kind {
	case lowerLimit:
		return c.setLimit(ctx, min(*c.limit.Spec.Limits.MaxNodesTotal, int32(c.tenant.Status.Nodes.Desired)-edit.choice))
	case scaleUp:
		list := &clusterv1.MachineDeploymentList{}
		Expect(admin.List(ctx, list, client.InNamespace(c.tenant.Namespace), client.MatchingLabels{tenancyv1.PoolLabel: pool.Name})).To(Succeed())
		md := &list.Items[int(edit.choice)%len(list.Items)]
		if bound, err := strconv.Atoi(md.Annotations[clusterv1.AutoscalerMaxSizeAnnotation]); pool.Replicas != nil || (err == nil && int(*md.Spec.Replicas) >= bound) {
			return errNoRoomToScale
		}
		return fixtures.Scale(ctx, admin, md, *md.Spec.Replicas+1)
	default:
		return fixtures.Edit(ctx, c.editor, c.tenant, func(t *tenancyv1.TenantCluster) { edit.change(&t.Spec.Workers[edit.pool]) })
	}
}

func (c *editedCluster) setLimit(ctx context.Context, nodes int32) error {
	return fixtures.Edit(ctx, admin, c.limit, func(l *tenancyv1.NamespacedTenantProfile) { l.Spec.Limits.MaxNodesTotal = &nodes })
}

// settle waits until no Machine is coming or going. It returns false if the cluster is not Ready for lack of room.
func (c *editedCluster) settle(ctx context.Context) (ready bool) {
	GinkgoHelper()
	polls := 0
	Eventually(func(g Gomega) {
		seen := polls
		polls = 0
		tenant, err := fixtures.Live(ctx, admin, c.tenant)()
		g.Expect(tenant, err).To(HaveField("Status.ObservedGeneration", tenant.Generation))
		g.Expect(tenant.Status.Nodes).To(HaveValue(HaveField("Limit", c.limit.Spec.Limits.MaxNodesTotal)))
		c.tenant, ready = tenant, meta.IsStatusConditionTrue(tenant.Status.Conditions, tenancyv1.ReadyCondition)
		if !meta.IsStatusConditionFalse(tenant.Status.Conditions, tenancyv1.WithinLimitsCondition) {
			g.Expect(tenant).To(fixtures.BeReady())
		}

		pools, err := fixtures.MachineDeployments(ctx, admin, tenant)()
		g.Expect(err).NotTo(HaveOccurred())
		workers := 0
		for _, md := range pools {
			g.Expect(md.DeletionTimestamp).To(BeNil())
			g.Expect(md.Status.ObservedGeneration).To(Equal(md.Generation))
			g.Expect([]int32{ptr.Deref(md.Status.Replicas, 0), ptr.Deref(md.Status.UpToDateReplicas, 0)}).To(HaveEach(*md.Spec.Replicas))
			workers += int(*md.Spec.Replicas)
		}
		g.Expect(c.machines.count("web") + c.machines.count("batch")).To(Equal(workers))
		g.Expect(tenant.Status.Nodes.Desired).To(BeEquivalentTo(workers + 1))

		// A cluster that replaces one Machine at a time looks stuck for a moment between two.
		polls = seen + 1
		g.Expect(ready || polls > 3).To(BeTrue())
	}).Should(Succeed())
	return ready
}

// asked is the most Machines that a pool's spec asks for.
func asked(pool tenancyv1.Pool) int {
	if pool.Autoscaling != nil {
		return int(pool.Autoscaling.Max)
	}
	return int(ptr.Deref(pool.Replicas, math.MaxInt32))
}

// warnedOf is how many Machines the warnings say that an edit "removes" or "replaces".
func warnedOf(warnings []string, verb string) (machines int) {
	for _, match := range regexp.MustCompile(verb+` (\d+) machine`).FindAllStringSubmatch(strings.Join(warnings, "\n"), -1) {
		n, _ := strconv.Atoi(match[1]) // The pattern matched digits.
		machines += n
	}
	return machines
}

func compact(pool tenancyv1.Pool) []byte {
	text, err := json.Marshal(pool)
	Expect(err).NotTo(HaveOccurred())
	return text
}
