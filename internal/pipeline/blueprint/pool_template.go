package blueprint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// PoolTemplate is a provider's pool object for any size, as JSON: once with the cloud's autoscaling, and once without.
type PoolTemplate string

// markedSize has bounds that no pool has, so that they can be found and replaced.
var markedSize = PoolSize{Min: 900719925474091, Max: 900719925474092}

type poolForms struct {
	Fixed      *unstructured.Unstructured `json:"fixed"`
	Autoscaled *unstructured.Unstructured `json:"autoscaled"`
}

// PoolTemplate builds the provider's object of a MachinePool at a version.
func (bp *Blueprint) PoolTemplate(pool Pool, machinePool, version string) (PoolTemplate, error) {
	fixed, errFixed := bp.ProviderPool(pool, machinePool, version, markedSize)
	autoscaled, errAutoscaled := bp.ProviderPool(pool, machinePool, version, PoolSize{Min: markedSize.Min, Max: markedSize.Max, Autoscaled: true})
	if err := cmp.Or(errFixed, errAutoscaled); err != nil {
		return "", err
	}
	text, err := json.Marshal(poolForms{fixed, autoscaled})
	return PoolTemplate(text), err
}

// At is the object at a size.
func (t PoolTemplate) At(size PoolSize) (*unstructured.Unstructured, error) {
	sized := strings.NewReplacer(fmt.Sprint(markedSize.Min), fmt.Sprint(size.Min), fmt.Sprint(markedSize.Max), fmt.Sprint(size.Max)).Replace(string(t))
	var forms poolForms
	if err := json.Unmarshal([]byte(sized), &forms); err != nil {
		return nil, err
	}
	if forms.Fixed == nil || forms.Autoscaled == nil || forms.Fixed.GetKind() != forms.Autoscaled.GetKind() || forms.Fixed.GetName() != forms.Autoscaled.GetName() {
		return nil, errors.New("it must have the same object twice")
	}
	if size.Autoscaled {
		return forms.Autoscaled, nil
	}
	return forms.Fixed, nil
}

// AtAnySize is the object whose spec is hashed.
func (t PoolTemplate) AtAnySize() (*unstructured.Unstructured, error) { return t.At(anySize) }
