package limits_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"

	"github.com/tenantry-io/tenantry/internal/limits"
)

// family grows a cluster from the top down, and adds up what each object is worth as it makes it.
// Desired has to find the same sum from the shuffled objects alone.
type family struct {
	*rand.Rand
	objects []limits.Scalable
	sum     int64
}

// parent is how a child is tied to the object above it. The zero value is no object.
type parent struct {
	label, name string
	living      bool
}

func (f *family) chance(inN int) bool { return f.IntN(inN) == 0 }

func (f *family) count() int32 {
	if f.chance(10) {
		return math.MaxInt32 - f.Int32N(3)
	}
	return f.Int32N(6)
}

// meta says whether the object is alive, and whether nothing above it counts for it.
func (f *family) meta(above parent) (meta metav1.ObjectMeta, living, alone bool) {
	meta.Name = fmt.Sprint("o", f.Uint64())
	if f.chance(5) {
		meta.Name += strings.Repeat("x", 63)
	}
	if f.chance(6) {
		meta.DeletionTimestamp = &metav1.Time{}
	}
	if above.name != "" {
		meta.Labels = map[string]string{above.label: format.MustFormatValue(above.name)}
		meta.OwnerReferences = []metav1.OwnerReference{{Name: above.name, Controller: new(f.chance(2))}}
	}
	living = meta.DeletionTimestamp == nil
	return meta, living, living && !above.living && metav1.GetControllerOf(&meta) == nil
}

func (f *family) machines(above parent) {
	for range f.IntN(3) {
		meta, _, alone := f.meta(above)
		f.objects = append(f.objects, limits.NewScalable(limits.KindMachine, &meta, nil))
		if alone {
			f.sum++
		}
	}
}

// group adds an object that makes Machines itself, and returns its count if it lives.
func (f *family) group(kind, label string, above parent) int64 {
	meta, living, alone := f.meta(above)
	replicas := f.count()
	f.objects = append(f.objects, limits.NewScalable(kind, &meta, &replicas))
	f.machines(parent{label, meta.Name, living})
	if alone {
		f.sum += int64(replicas)
	}
	if !living {
		return 0
	}
	return int64(replicas)
}

func (f *family) deployment() {
	meta, living, _ := f.meta(parent{})
	md := &clusterv1.MachineDeployment{ObjectMeta: meta}
	worth := int64(1)
	if !f.chance(5) {
		md.Spec.Replicas = new(f.count())
		worth = int64(*md.Spec.Replicas)
	}
	gone := f.chance(6)
	var inSets int64
	for range f.IntN(3) {
		inSets += f.group(limits.KindMachineSet, clusterv1.MachineSetNameLabel, parent{clusterv1.MachineDeploymentNameLabel, meta.Name, living && !gone})
	}
	switch f.IntN(6) {
	case 0:
		md.Spec.Paused, worth = new(true), max(worth, inSets)
	case 1:
		md.Annotations, worth = map[string]string{clusterv1.PausedAnnotation: ""}, max(worth, inSets)
	}
	if gone {
		return
	}
	f.objects = append(f.objects, limits.NewScalable(limits.KindMachineDeployment, md, md.Spec.Replicas))
	if living {
		f.sum += worth
	}
}

var _ = It("Desired agrees with a plain model, in any order", func() {
	var past32Bits int
	for seed := range uint64(3000) {
		f := &family{Rand: rand.New(rand.NewPCG(seed, 0))}
		f.group(limits.KindControlPlane, clusterv1.MachineControlPlaneNameLabel, parent{})
		for range f.IntN(4) {
			f.deployment()
		}
		for range f.IntN(2) {
			f.group(limits.KindMachinePool, clusterv1.MachinePoolNameLabel, parent{})
			f.group(limits.KindMachineSet, clusterv1.MachineSetNameLabel, parent{})
			f.machines(parent{})
		}
		f.Shuffle(len(f.objects), func(i, j int) { f.objects[i], f.objects[j] = f.objects[j], f.objects[i] })

		Expect(limits.Desired(f.objects)).To(Equal(f.sum), "seed %d", seed)
		if f.sum > math.MaxUint32 {
			past32Bits++
		}
	}
	Expect(past32Bits).To(BeNumerically(">", 0))
})
