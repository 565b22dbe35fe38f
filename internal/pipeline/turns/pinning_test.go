package turns_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/addons"
	bt "github.com/tenantry-io/tenantry/internal/pipeline/blueprint/blueprinttest"
	"github.com/tenantry-io/tenantry/internal/pipeline/revisions"
)

const withAddon = `addons: [{name: cni, manifests: [{configMap: {namespace: a, name: b}}]}]`

var cniSource = addons.SourceKey{Namespace: "a", Name: "b"}

var _ = Describe("a profile's sources", func() {
	// publish does what the profile's controller does, and returns the revision.
	publish := func(profile *v1.TenantProfile, digest string) *v1.TenantProfileRevision {
		present := revisions.PresentRevision(profile, map[addons.SourceKey]*addons.Source{cniSource: {Digest: digest}})
		profile.Status = v1.TenantProfileStatus{Revision: present.Revision.Name, ObservedGeneration: profile.Generation}
		profile.Annotations = nil
		if present.DeferredRevision != "" {
			profile.Annotations = map[string]string{v1.DeferredRevisionAnnotation: present.DeferredRevision}
		}
		return present.Revision
	}
	edit := func(profile *v1.TenantProfile, patch string) {
		profile.Spec = bt.Profile(withAddon, patch).Spec
		profile.Generation++
	}
	pin := func(digest string) OmegaMatcher {
		return HaveField("Sources", map[string]string{cniSource.String(): digest})
	}

	It("are pinned unless the scope is Machines, and so from the moment that it no longer is", func() {
		Expect(publish(bt.Profile(withAddon), "old")).To(pin("old"))
		profile := bt.Profile(withAddon, `rollout: {scope: Machines}`)
		Expect(publish(profile, "old").Sources).To(BeEmpty())
		edit(profile, "")
		Expect(publish(profile, "old")).To(pin("old"))
		Expect(publish(profile, "edited")).To(pin("edited"))
	})

	It("are not pinned if they have a placeholder", func() {
		const byTeam = `{configMap: {namespace: $(cluster.namespace), name: b}}`
		Expect(publish(bt.Profile(`addons: [{name: cni, manifests: [`+byTeam+`, {configMap: {namespace: a, name: b}}]}]`), "old")).To(pin("old"))
		only := bt.Profile(`addons: [{name: cni, manifests: [` + byTeam + `]}]`)
		Expect(publish(only, "old")).To(Equal(revisions.Of(only)))
	})

	Context("that an earlier release did not pin", func() {
		var profile *v1.TenantProfile
		var stored *v1.TenantProfileRevision
		BeforeEach(func() {
			profile = bt.Profile(withAddon)
			stored = revisions.Of(profile)
			profile.Status.Revision = stored.Name
			Expect(publish(profile, "old")).To(Equal(stored))
		})

		It("stay so through a restart, a move and an edit that makes no revision", func() {
			Expect(publish(profile, "old")).To(Equal(stored))
			profile.Status = v1.TenantProfileStatus{}
			Expect(publish(profile, "old")).To(Equal(stored))
			edit(profile, `{limits: {maxNodesTotal: 3}, rollout: {maxConcurrentClusters: 0}}`)
			Expect(publish(profile, "old")).To(Equal(stored))
		})

		It("are pinned for good from the first change of one", func() {
			Expect(publish(profile, "new")).To(pin("new"))
			Expect(publish(profile, "old")).To(pin("old"))
		})

		DescribeTable("are pinned for good from an edit", func(patch string) {
			edit(profile, patch)
			Expect(publish(profile, "old")).To(pin("old"))
			edit(profile, "")
			Expect(publish(profile, "old")).To(pin("old"))
		},
			Entry("of what is built", inPlace),
			Entry("that names the scope", `rollout: {scope: AllChanges}`),
		)
	})

	DescribeTable("reach a cluster, when their content changes,", func(had map[string]string, want v1.RolloutState) {
		in := running(edited(withAddon))
		in.Recorded.Spec = in.Profile.Spec
		in.Recorded.Sources = had
		in.SourceDigests = map[string]string{cniSource.String(): "new"}
		Expect(reconcile(&in).Rollout.State).To(Equal(want))
	},
		Entry("in its turn", map[string]string{cniSource.String(): "old"}, v1.RolloutWaiting),
		Entry("at once if they did not exist", map[string]string{cniSource.String(): ""}, v1.RolloutUpToDate),
		Entry("at once if its revision pins none", nil, v1.RolloutUpToDate),
	)
})
