// Package quantities reads resource quantities from text that a user wrote. Kubernetes' own parser writes out every
// digit of a value such as 1e-999999999, which takes hours and cannot be cancelled, so the text is checked first.
// It is pure, and imports no other package of this module.
//
// A quantity may have at most 100 digits in a row, and an exponent of at most 3 digits. The same rule covers a param under
// requests, limits, size or sizeLimit.
package quantities

import (
	"errors"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	// maxExponentDigits is enough for any float64.
	maxExponentDigits = 3
	maxDigits         = 100
)

// ErrOutOfRange is the error for a quantity that would take too long to parse, print or compare.
var ErrOutOfRange = errors.New("the quantity is out of range: write it as 4, 500m or 16Gi, with an exponent of at most 3 digits")

var syntax = regexp.MustCompile(`^[-+]?[0-9.]*[eEinumkKMGTP]*[-+]?[0-9]*$`)

// Parse is resource.ParseQuantity, but answers at once.
func Parse(text string) (resource.Quantity, error) {
	if IsOutOfRange(text) {
		return resource.Quantity{}, ErrOutOfRange
	}
	return resource.ParseQuantity(text)
}

// IsOutOfRange reports whether the text is a quantity that must not be parsed.
func IsOutOfRange(text string) bool {
	return MayContainOutOfRange(text) && syntax.MatchString(strings.TrimSpace(text))
}

// MayContainOutOfRange reports whether any part of the text looks like such a quantity. So does many a hash.
func MayContainOutOfRange[Text string | []byte](text Text) bool {
	digits := 0
	inExponent := false
	for i := range len(text) {
		switch c := text[i]; {
		case c >= '0' && c <= '9':
			digits++
		case c == '-' || c == '+':
			// A sign may stand between an e and its digits.
			inExponent = inExponent && digits == 0
			digits = 0
		default:
			inExponent = c == 'e' || c == 'E'
			digits = 0
		}
		if digits > maxDigits || (inExponent && digits > maxExponentDigits) {
			return true
		}
	}
	return false
}

// Exceeds reports whether a is more than b. Unlike Quantity.Cmp, it answers at once for a huge value that is stored.
func Exceeds(a, b resource.Quantity) bool {
	const huge = 1e30
	roughA := a.AsApproximateFloat64()
	roughB := b.AsApproximateFloat64()
	if a.IsZero() || b.IsZero() {
		return a.Sign() > b.Sign()
	}
	if max(roughA, -roughA, roughB, -roughB) > huge {
		return roughA > roughB
	}
	return a.Cmp(b) > 0
}
