// Package version compares Kubernetes versions as providers spell them. It is pure, and of Tenantry it imports
// only the API.
package version

import (
	"cmp"
	"regexp"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Kubernetes has three kinds of pre-release. Whatever else follows the patch number is a provider's suffix.
var syntax = regexp.MustCompile(`^v?(\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)(?:\.\d+)*)?)(?:[-+]([0-9A-Za-z.+-]+))?$`)

var suffixPart = regexp.MustCompile(`\d+|[A-Za-z]+`)

// minorsPerMajor keeps the minors of two majors apart.
const minorsPerMajor = 1000

// Normalize returns v with its leading v. An omitted version stays empty.
func Normalize(v v1alpha1.Version) string {
	if v == "" {
		return ""
	}
	return "v" + strings.TrimPrefix(string(v), "v")
}

// Compare orders by release, then by provider's suffix, of which none comes first.
// What is not a version sorts before every version.
func Compare(a, b string) int {
	releaseA, suffixA := parse(a)
	releaseB, suffixB := parse(b)
	switch {
	case releaseA == nil && releaseB == nil:
		return cmp.Compare(a, b)
	case releaseA == nil, releaseB != nil && releaseA.LessThan(releaseB):
		return -1
	case releaseB == nil, releaseB.LessThan(releaseA):
		return 1
	}
	return compareSuffixes(suffixA, suffixB)
}

// Minor numbers minor releases so that neighbours differ by one and a later major is far ahead.
// It is -1 for what is not a version.
func Minor(v string) int {
	release, _ := parse(v)
	if release == nil {
		return -1
	}
	return int(release.Major()*minorsPerMajor + release.Minor())
}

// Reached reports whether a control plane that reports one version runs the wanted one.
// Providers drop, add and respell their suffix, so it counts only where both sides have one.
func Reached(reported, want string) bool {
	releaseA, suffixA := parse(reported)
	releaseB, suffixB := parse(want)
	if releaseA == nil || releaseB == nil || !releaseA.EqualTo(releaseB) {
		return false
	}
	return suffixA == "" || suffixB == "" || compareSuffixes(suffixA, suffixB) == 0
}

func parse(v string) (release *utilversion.Version, suffix string) {
	match := syntax.FindStringSubmatch(v)
	if match == nil {
		return nil, ""
	}
	release, err := utilversion.ParseSemantic(match[1])
	if err != nil {
		return nil, ""
	}
	return release, match[2]
}

// compareSuffixes ignores punctuation, and puts k0s.9 before k0s.10.
func compareSuffixes(a, b string) int {
	partsA, partsB := suffixPart.FindAllString(a, -1), suffixPart.FindAllString(b, -1)
	for i := range min(len(partsA), len(partsB)) {
		x, y := partsA[i], partsB[i]
		if numbers := x[0] <= '9' && y[0] <= '9'; numbers && len(x) != len(y) {
			return cmp.Compare(len(x), len(y))
		}
		if x != y {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(partsA), len(partsB))
}
