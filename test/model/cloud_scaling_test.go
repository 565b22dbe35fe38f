package model

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/test/fixtures"
)

func withPools(steps string) *world {
	return parseHistory("platform " + machinePools + "; " + steps).run(nil)
}

func (w *world) then(steps string) {
	for _, s := range parseHistory(steps) {
		w.take(s)
	}
}

func TestCloudPoolThatCannotLaunchKeepsItsTurn(t *testing.T) {
	const create = "creates its cluster + autoscales its first pool from 3 to 4"
	w := withPools("a " + create + "; b " + create)
	w.cloudIsFull = true
	w.then("platform gives small the image os-2; platform waits two hours")
	g := NewWithT(t)
	g.Expect(w.tenant("a").Status.Rollout.State).To(Equal(v1.RolloutRolling))
	g.Expect(w.machinesOf(w.workers("b")[0])).To(HaveLen(3))
}

func TestRemovedPoolWaitsForTheCloudToGrowAnother(t *testing.T) {
	w := withPools("a creates its cluster + autoscales its first pool from 1 to 2 + asks for a second pool of 2 small")
	w.cloudIsFull = true
	w.then("a autoscales its first pool from 3 to 4 + removes its second pool")
	g := NewWithT(t)
	g.Expect(w.tenant("a").Spec.Workers).To(HaveLen(1))
	g.Expect(w.workers("a")).To(HaveLen(2))
	w.cloudIsFull = false
	w.settle()
	g.Expect(w.workers("a")).To(HaveLen(1))
}

func TestPoolThatWaitsIsStillResized(t *testing.T) {
	w := withPools(`platform gives team-a a quota of 10 CPUs and no GPU; a creates its cluster + autoscales its first pool from 1 to 3
		a makes its first pool large + autoscales its first pool from 1 to 2`)
	g := NewWithT(t)
	g.Expect(w.tenant("a").Spec.Workers[0].MachineType).To(Equal("large"))
	g.Expect(w.tenant("a")).To(fixtures.BeReady())
	g.Expect(w.findings).To(BeEmpty())
}

func TestCloudPoolIsAdoptedWithItsAutoscalingOn(t *testing.T) {
	w := withPools("a creates its cluster")
	w.adoptsCloudScaling = true
	w.then("c adopts a running cluster")
	g := NewWithT(t)
	g.Expect(w.tenant("c")).To(fixtures.BeReady())
	g.Expect(cloudMax(w.providerPool(w.workers("c")[0]))).To(Equal(4))
	g.Expect(w.findings).To(BeEmpty())
}

func TestRenameOfACloudPoolNeedsRoom(t *testing.T) {
	w := withPools("a creates its cluster + autoscales its first pool from 1 to 5; a renames its first pool")
	g := NewWithT(t)
	g.Expect(w.tenant("a").Spec.Workers[0].Name).To(Equal("web"))
	w.then("a autoscales its first pool from 1 to 2; a renames its first pool")
	g.Expect(w.tenant("a")).To(And(fixtures.BeReady(), HaveField("Spec.Workers", ConsistOf(HaveField("Name", "app")))))
}

func TestMachinesComeBeforeWhatACloudMayAdd(t *testing.T) {
	w := withPools(`a creates its cluster + renames its first pool + autoscales its first pool from 1 to 3 + asks for a second pool of 2 small
		a hibernates; platform gives team-a a quota of 4 nodes; a ends its hibernation`)
	NewWithT(t).Expect(w.tenant("a").Status.Workers).To(ContainElement(And(HaveField("Name", "extra"), HaveField("Ready", int64(2)))))
}

func TestCloudScalingDoesNotHoldATurn(t *testing.T) {
	const create = "creates its cluster + autoscales its first pool from 1 to 3"
	w := withPools("a " + create + "; b " + create)
	profile := w.profile(platformProfile).DeepCopy()
	typeNamed(&profile.Spec, "small").MachinePool.SettleSeconds = 0
	w.submit(profile)
	w.settle()
	w.then("platform gives small the image os-2, and a moment later")
	g := NewWithT(t)
	for i := range 6 {
		g.Expect(w.server().scale(w.workers("a")[0], providerManager, int64(2+i%2))).To(Succeed())
		for range 4 {
			w.round()
		}
		w.now = w.now.Add(4 * time.Minute)
	}
	g.Expect(w.providerPool(w.workers("b")[0]).text("spec", "image")).To(Equal("os-2"))
}

func TestRenamedMachinePoolMakesRoomAtTheLimit(t *testing.T) {
	w := withPools("a creates its cluster; a scales its first pool to 4; a renames its first pool")
	g := NewWithT(t)
	g.Expect(w.tenant("a")).To(fixtures.BeReady())
	g.Expect(w.workers("a")).To(HaveLen(1))
}
