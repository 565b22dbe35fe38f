package limits

import (
	"encoding/json"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
	"github.com/tenantry-io/tenantry/internal/encoding/quantities"
)

// MaxAmount is where products stop growing, so that their sums cannot overflow. Every bound is below it.
const MaxAmount = 1 << 50

// Amounts are quantities as integers: thousandths of a CPU, and whole units of everything else.
type Amounts map[corev1.ResourceName]int64

// AmountsOf converts quantities. The result is never nil.
func AmountsOf(list corev1.ResourceList) Amounts {
	out := make(Amounts, len(list))
	for name, quantity := range list {
		perUnit := 1.0
		scale := resource.Scale(0)
		if name == corev1.ResourceCPU {
			perUnit = 1000
			scale = resource.Milli
		}
		switch approximate := quantity.AsApproximateFloat64() * perUnit; {
		case approximate >= MaxAmount:
			out[name] = MaxAmount
		case approximate > 0:
			out[name] = quantity.ScaledValue(scale)
		default:
			out[name] = 0
		}
	}
	return out
}

// quantity is the inverse of AmountsOf.
func quantity(name corev1.ResourceName, amount int64, format resource.Format) *resource.Quantity {
	if name == corev1.ResourceCPU {
		return resource.NewMilliQuantity(amount, resource.DecimalSI)
	}
	return resource.NewQuantity(amount, format)
}

func isBytes(name corev1.ResourceName) bool {
	return name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
}

// CapacityOf reads an object's capacity annotation. It is nil if there is none, and empty if it says nothing.
func CapacityOf(object metav1.Object) Amounts {
	text, found := object.GetAnnotations()[v1.CapacityAnnotation]
	if !found {
		return nil
	}
	var list corev1.ResourceList
	if quantities.Unmarshal([]byte(text), &list) != nil {
		return Amounts{}
	}
	return AmountsOf(list)
}

// Annotation is the text that CapacityOf reads.
func (a Amounts) Annotation() string {
	list := corev1.ResourceList{}
	for name, amount := range a {
		format := resource.DecimalSI
		if isBytes(name) {
			format = resource.BinarySI
		}
		list[name] = *quantity(name, amount, format)
	}
	text, _ := json.Marshal(list) // Quantities always encode.
	return string(text)
}

// Larger has the larger amount of each resource.
func (a Amounts) Larger(other Amounts) Amounts {
	if len(other) == 0 {
		return a
	}
	out := maps.Clone(other)
	for name, amount := range a {
		out[name] = max(out[name], amount)
	}
	return out
}

// Of is how much of one resource that many machines of this capacity have.
func (a Amounts) Of(name corev1.ResourceName, machines int64) int64 {
	each := a[name]
	if name == v1.ResourceNodes {
		each = 1
	}
	if each > 0 && machines > MaxAmount/each {
		return MaxAmount
	}
	return each * machines
}

// times is Of for every resource of the capacity.
func (a Amounts) times(machines int64) Amounts {
	out := maps.Clone(a)
	for name := range a {
		out[name] = a.Of(name, machines)
	}
	return out
}
