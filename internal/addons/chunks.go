package addons

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

const (
	// maxObjectSize leaves room in a Secret for the brackets of a list.
	maxObjectSize = corev1.MaxSecretSize - len("[]")
	// maxAddonSize keeps an add-on well within the 100 resources that a ClusterResourceSet can have.
	maxAddonSize = 16 << 20
)

// stage is a set of objects that share chunks. A ClusterResourceSet applies chunks in order, and a changed chunk whole,
// taking out of each object whatever its manifest does not say. Stages keep an override from wiping a webhook's
// injected CA, unbinding a claim or running a Job again.
type stage int

const (
	definitions stage = iota
	claims
	workloads
	jobs
	// consumers are served by the add-on's own pods or CRDs. A webhook that came earlier could refuse those pods.
	consumers
)

func stageOf(o object) stage {
	switch o.Group + "/" + o.Kind {
	case "/PersistentVolume", "/PersistentVolumeClaim", "/Pod":
		return claims
	case "/Service", "apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "batch/CronJob":
		return workloads
	case "batch/Job":
		return jobs
	}
	builtIn := !strings.Contains(o.Group, ".") || strings.HasSuffix(o.Group, ".k8s.io")
	if !builtIn || o.Group == "admissionregistration.k8s.io" || o.Group == "apiregistration.k8s.io" {
		return consumers
	}
	return definitions
}

// rank puts first what others need. Cluster API does that too, but only within a chunk.
func rank(o object) int {
	return -slices.Index([]string{"CustomResourceDefinition", "Namespace"}, o.Kind)
}

// chunk packs objects into JSON lists. Cluster API would read anything else with a YAML parser, which is slower,
// changes or refuses some characters in a string, and quotes the whole document in its log when it fails.
func chunk(objects []object) ([]Chunk, error) {
	size := 0
	for _, o := range objects {
		size += len(o.json)
	}
	if size > maxAddonSize {
		return nil, fmt.Errorf("its objects are larger than %d MiB as JSON: split it into several add-ons", maxAddonSize>>20)
	}
	slices.SortStableFunc(objects, func(a, b object) int {
		return cmp.Or(cmp.Compare(stageOf(a), stageOf(b)), cmp.Compare(rank(a), rank(b)))
	})

	var chunks []Chunk
	for len(objects) > 0 {
		count := 0
		size := len("[")
		for _, o := range objects {
			if stageOf(o) != stageOf(objects[0]) || size+len(o.json)+1 > corev1.MaxSecretSize {
				break
			}
			count++
			size += len(o.json) + 1
		}
		next := pack(objects[:count], size)
		if stageOf(objects[0]) == claims {
			next.claimsID = idOf(objects[:count])
		}
		chunks = append(chunks, next)
		objects = objects[count:]
	}
	return chunks, nil
}

// idOf hashes the kinds and names of objects, in any order.
func idOf(objects []object) string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = o.Kind + "/" + o.namespace + "/" + o.name
	}
	slices.Sort(names)
	return digest.Of(names)
}
