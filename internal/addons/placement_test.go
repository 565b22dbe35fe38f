package addons_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	addonsv1 "sigs.k8s.io/cluster-api/api/addons/v1beta2"

	"github.com/tenantry-io/tenantry/internal/addons"
)

// delivery keeps a binding as Cluster API's ClusterResourceSet controller does.
type delivery struct{ addons.Delivery }

func newDelivery() *delivery {
	return &delivery{addons.Delivery{
		Set: "set", OnceSet: "once", Binding: &addonsv1.ClusterResourceSetBinding{},
		SecretName: func(suffix string) string { return "secret-" + suffix },
	}}
}

func (d *delivery) place(documents ...string) addons.Result {
	result := newCluster().with("x", "", documents...).build()[0]
	result.Place(d.Delivery)
	return result
}

// apply records the chunks, and returns the hashes of those that Cluster API would send to the cluster.
func (d *delivery) apply(result addons.Result) (sent []string) {
	d.LiveSecrets = nil
	for _, c := range result.Chunks {
		set := &addonsv1.ClusterResourceSet{}
		set.Name = c.Set
		records, ref := d.Binding.GetOrCreateBinding(set), addonsv1.ResourceRef{Kind: "Secret", Name: c.Secret}
		if !records.IsApplied(ref) || (!c.ApplyOnce && records.GetResource(ref).Hash != c.Hash) {
			records.SetBinding(addonsv1.ResourceBinding{ResourceRef: ref, Hash: c.Hash, Applied: new(true)})
			sent = append(sent, c.Hash)
		}
		if c.Set == d.Set {
			d.LiveSecrets = append(d.LiveSecrets, c.Secret)
		}
	}
	return sent
}

// applyByPosition delivers as the first release did: every chunk through one set, in a Secret numbered by its position.
func (d *delivery) applyByPosition(documents ...string) addons.Result {
	result := newCluster().with("x", "", documents...).build()[0]
	for i := range result.Chunks {
		result.Chunks[i].Set, result.Chunks[i].Secret = d.Set, fmt.Sprint("secret-", i)
	}
	d.apply(result)
	return result
}

func claim(name string, version int) string {
	return fmt.Sprintf("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s, namespace: ns, labels: {v: v%d}}}", name, version)
}

var _ = Describe("The Secrets of an add-on", func() {
	stages := func(version int) []string {
		return []string{
			configMap("settings", fmt.Sprint("k: v", version)),
			deployment("web", fmt.Sprintf("args: [v%d]", version)),
			workload("Job", "migrate", fmt.Sprint("backoffLimit: ", version), ""),
			fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: widget}, size: %d}", version),
		}
	}

	It("send a stage exactly when it has changed, whichever stages come and go", func() {
		random, d := rand.New(rand.NewPCG(1, 0)), newDelivery()
		var before []string
		for range 300 {
			var documents, hashes []string
			for stage := range 4 {
				if version := random.IntN(3); version > 0 {
					documents = append(documents, stages(version)[stage])
				}
			}
			if len(documents) == 0 {
				continue
			}
			result := d.place(documents...)
			for _, c := range result.Chunks {
				hashes = append(hashes, c.Hash)
			}
			changed := slices.DeleteFunc(slices.Clone(hashes), func(hash string) bool { return slices.Contains(before, hash) })
			isPending := result.PendingSet(d.Binding) != ""
			Expect(isPending).To(Equal(len(changed) > 0))
			Expect(d.apply(result)).To(HaveExactElements(changed))
			Expect(d.place(documents...)).To(Equal(result), "the names do not change once they are applied")
			before = hashes
		}
	})

	It("keep the names that the first release gave them", func() {
		d, documents := newDelivery(), append(stages(1), claim("data", 1))
		stored := d.applyByPosition(documents...)
		Expect(d.place(documents...)).To(Equal(stored))
	})

	It("send a claim once, and again only with a new claim", func() {
		d := newDelivery()
		first := d.place(claim("data", 1))
		Expect(first.Chunks).To(HaveExactElements(And(HaveField("Set", "once"), HaveField("ApplyOnce", true))))
		Expect(first.PendingSet(d.Binding)).To(Equal("once"))
		Expect(d.apply(first)).To(HaveLen(1))

		changed := d.place(claim("data", 2))
		Expect(changed.PendingSet(d.Binding)).To(BeEmpty())
		Expect(d.apply(changed)).To(BeEmpty())
		Expect(d.apply(d.place(claim("data", 2), claim("logs", 2)))).To(HaveLen(1))
	})

	It("stop patching a claim of the first release once it changes, or is refused", func() {
		d := newDelivery()
		d.applyByPosition(claim("data", 1))
		Expect(d.place(claim("data", 2)).Chunks).To(HaveExactElements(HaveField("ApplyOnce", true)))
		d.Binding.Spec.Bindings[0].Resources[0].Applied = new(false)
		Expect(d.place(claim("data", 1)).Chunks).To(HaveExactElements(HaveField("ApplyOnce", true)))
	})
})
