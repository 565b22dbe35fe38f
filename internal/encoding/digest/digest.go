// Package digest is the hash behind every name that Tenantry derives. It is pure, and imports no other package
// of this module. Changing it would rename every user's templates, and so replace all their machines.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Length is the number of hexadecimal digits in a digest.
const Length = 8

// Of hashes the parts, which must be values that JSON can hold. The order of a map's keys does not matter.
func Of(parts ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(parts); err != nil {
		panic(err)
	}
	return hex.EncodeToString(hash.Sum(nil))[:Length]
}
