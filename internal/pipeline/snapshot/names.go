package snapshot

import (
	"fmt"
	"regexp"

	"github.com/tenantry-io/tenantry/internal/encoding/digest"
)

var derivedName = regexp.MustCompile(fmt.Sprintf(`-[0-9a-f]{%d}$`, digest.Length))

// CutHash returns a name without the hash that ends it, and whether Tenantry could have chosen the name. A copy that
// someone made of a built object has its labels, but hardly such a name.
func CutHash(name string) (prefix string, isDerived bool) {
	prefix = derivedName.ReplaceAllString(name, "")
	return prefix, prefix != name
}
