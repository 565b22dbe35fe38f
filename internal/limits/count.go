package limits

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/labels/format"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// The kinds that ask for nodes.
const (
	KindControlPlane      = "ControlPlane"
	KindMachineDeployment = "MachineDeployment"
	KindMachinePool       = "MachinePool"
	KindMachineSet        = "MachineSet"
	KindMachine           = "Machine"
)

// Ref names a Scalable within its cluster.
type Ref struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Scalable is what the limit needs to know of an object that asks for nodes.
type Scalable struct {
	Ref
	UID             types.UID
	ResourceVersion string
	Replicas        int64
	Deleting        bool
	// DeletionTimestamp is set beside Deleting.
	DeletionTimestamp *metav1.Time
	// Capacity is what each machine counts toward a quota, as CapacityOf reads it.
	Capacity Amounts
	// CloudMax is above 0 for a MachinePool that its cloud may grow. Replicas is then at least that.
	CloudMax int64
	// Paused is true of a MachineDeployment that has stopped sizing its MachineSets.
	Paused bool
	// Controlled is true of a MachineSet or Machine that has a controller, which counts for it.
	Controlled bool
	// Parent is the object that a MachineSet or Machine names by label.
	Parent Ref
}

// NewScalable describes an object of one of the kinds above. Nil replicas count as the default of 1.
func NewScalable(kind string, object metav1.Object, replicas *int32) Scalable {
	s := Scalable{
		Ref:               Ref{Kind: kind, Name: object.GetName()},
		UID:               object.GetUID(),
		ResourceVersion:   object.GetResourceVersion(),
		Replicas:          int64(ptr.Deref(replicas, 1)),
		Deleting:          object.GetDeletionTimestamp() != nil,
		DeletionTimestamp: object.GetDeletionTimestamp(),
		Capacity:          CapacityOf(object),
	}
	if kind == KindMachineSet || kind == KindMachine {
		s.Controlled = metav1.GetControllerOfNoCopy(object) != nil
		s.Parent = parentByLabel(kind, object.GetLabels())
	}
	if kind == KindMachineDeployment {
		_, s.Paused = object.GetAnnotations()[clusterv1.PausedAnnotation]
	}
	if md, ok := object.(*clusterv1.MachineDeployment); ok {
		s.Paused = s.Paused || ptr.Deref(md.Spec.Paused, false)
	}
	if pool, ok := object.(*clusterv1.MachinePool); ok {
		s.CountCloud(pool, int64(ptr.Deref(pool.Status.Replicas, 0)))
	}
	return s
}

// CountCloud completes a MachinePool that has so many instances. A cloud grows it before anyone is asked, so it counts
// as the larger of its maximum and its size.
func (s *Scalable) CountCloud(pool metav1.Object, instances int64) {
	s.CloudMax = CloudMaxOf(pool)
	if s.CloudMax > 0 {
		s.Replicas = max(s.Replicas, s.CloudMax, instances)
	}
}

// CloudMaxOf reads an object's annotation. It is 0 if there is none.
func CloudMaxOf(object metav1.Object) int64 {
	n, _ := strconv.ParseInt(object.GetAnnotations()[v1.CloudMaxAnnotation], 10, 32)
	return max(0, n)
}

func parentByLabel(kind string, labels map[string]string) Ref {
	if kind == KindMachineSet {
		return Ref{KindMachineDeployment, labels[clusterv1.MachineDeploymentNameLabel]}
	}
	if name := labels[clusterv1.MachineSetNameLabel]; name != "" {
		return Ref{KindMachineSet, name}
	}
	if name := labels[clusterv1.MachinePoolNameLabel]; name != "" {
		return Ref{KindMachinePool, name}
	}
	return Ref{KindControlPlane, labels[clusterv1.MachineControlPlaneNameLabel]}
}

// asLabel is the Ref as a child's label spells it: Cluster API hashes a name that is too long.
func (r Ref) asLabel() Ref {
	return Ref{r.Kind, format.MustFormatValue(r.Name)}
}

// Desired is the number of nodes that the objects of one cluster ask for.
func Desired(objects []Scalable) int64 {
	living := map[Ref]bool{}
	children := map[Ref]int64{}
	for _, o := range objects {
		if o.Deleting || o.Kind == KindMachine {
			continue
		}
		living[o.asLabel()] = true
		if o.Kind == KindMachineSet {
			children[o.Parent] += o.Replicas
		}
	}
	var sum int64
	for _, o := range objects {
		if o.Deleting || o.Controlled || living[o.Parent] {
			continue
		}
		if o.Paused {
			sum += max(o.Replicas, children[o.asLabel()])
		} else {
			sum += o.Replicas
		}
	}
	return sum
}

// AnyPaused reports whether a MachineDeployment counts its MachineSets. Those are in no ledger, so only a live view can
// then be trusted.
func AnyPaused(objects []Scalable) bool {
	return slices.ContainsFunc(objects, func(s Scalable) bool { return s.Paused })
}

// Outliving is the size of the MachineSets that a new MachineDeployment of that name would adopt.
func Outliving(objects []Scalable, machineDeployment string) (replicas int64, found bool) {
	for _, o := range objects {
		if o.Kind == KindMachineSet && !o.Deleting && !o.Controlled && o.Parent.Name == machineDeployment {
			replicas = replicas + o.Replicas
			found = true
		}
	}
	return replicas, found
}
