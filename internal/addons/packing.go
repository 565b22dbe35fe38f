package addons

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"k8s.io/utils/lru"
)

// Chunk is a JSON list of objects that fits one Secret.
type Chunk struct {
	// Base64 is the list, encoded for a Secret's data.
	Base64 string
	// Hash is what a ClusterResourceSetBinding records of the list.
	Hash string
	// Set and Secret name the ClusterResourceSet and the Secret that deliver the chunk. Result.Place fills them in.
	Set, Secret string
	// ApplyOnce is true if Set only creates objects, and never patches them.
	ApplyOnce bool

	// claimsID is set for the stage of volumes, claims and Pods. It changes only when such an object is added or removed.
	claimsID string
}

const (
	// A smaller chunk is cheap to pack, and is often one cluster's own: it would only push the shared ones out.
	minRememberedSize = 32 << 10
	// A chunk takes at most 4/3 MiB, so these take at most 64 MiB.
	maxRemembered = 48
)

// packed remembers large chunks by the hashes of their objects, so it can never change a result. Packing is most of
// what a large add-on costs a reconcile, and its large chunks, which hold CRDs, are the same in every cluster.
var packed = lru.New(maxRemembered)

// pack writes objects as a list of a known size.
func pack(objects []object, size int) Chunk {
	contents := sha256.New()
	for _, o := range objects {
		contents.Write(o.hash[:])
	}
	key := string(contents.Sum(nil))
	if known, ok := packed.Get(key); ok {
		return known.(Chunk)
	}

	list := append(make([]byte, 0, size), '[')
	for _, o := range objects {
		list = append(append(list, o.json...), ',')
	}
	list[len(list)-1] = ']'
	chunk := Chunk{Base64: base64.StdEncoding.EncodeToString(list), Hash: fmt.Sprintf("sha256:%x", sha256.Sum256(list))}
	if size >= minRememberedSize {
		packed.Add(key, chunk)
	}
	return chunk
}
