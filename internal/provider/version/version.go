// Package version compares Kubernetes versions as providers report them. It is pure, and of Tenantry it imports
// only the API.
//
// A provider's suffix is compared after the release, so v1.35.1+k0s.10 follows v1.35.1+k0s.9. EKS may report only the minor.
// GKE, AKS and unknown hosted kinds may report a newer patch. Both reports count as the wanted version.
package version

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/lru"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Kubernetes has three kinds of pre-release. Whatever else follows the patch number is a provider's suffix.
var syntax = regexp.MustCompile(`^v?(\d+\.\d+\.\d+(?:-(?:alpha|beta|rc)(?:\.\d+)*)?)(?:[-+]([0-9A-Za-z.+-]+))?$`)

// minorOnly matches a version with no patch number, as EKS reports it.
var minorOnly = regexp.MustCompile(`^v?\d+\.\d+$`)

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

// Validate returns an error unless v is a semantic version with all three numbers. The leading v is optional.
func Validate(v string) error {
	if !syntax.MatchString(v) {
		return errors.New("expected MAJOR.MINOR.PATCH and an optional suffix")
	}
	if _, err := utilversion.ParseSemantic(v); err != nil {
		return fmt.Errorf("parsing the version: %w", err)
	}
	return nil
}

// Complete returns a reported version as a spec needs it: with its leading v, and with patch 0 if it has no patch.
// What is not a version is returned unchanged.
func Complete(v string) string {
	if minorOnly.MatchString(v) {
		v += ".0"
	}
	if !syntax.MatchString(v) {
		return v
	}
	return Normalize(v1alpha1.Version(v))
}

// Compare orders by release, then by provider's suffix, of which none comes first. A missing patch counts as 0.
// What is not a version sorts before every version.
func Compare(a, b string) int {
	releaseA, suffixA := parse(a)
	releaseB, suffixB := parse(b)
	switch {
	case releaseA == nil && releaseB == nil:
		return cmp.Compare(a, b)
	case releaseA == nil, (releaseB != nil && releaseA.LessThan(releaseB)):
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

// Reached reports whether a control plane or a Node that reports one version runs the wanted one. It compares only
// what both sides state: EKS leaves out the patch, providers drop or add a suffix, and a k0s kubelet leaves out the
// build number. Another patch is another version; see ReachedByManaged.
func Reached(reported, want string) bool {
	releaseA, suffixA := parse(reported)
	releaseB, suffixB := parse(want)
	switch {
	case releaseA == nil, releaseB == nil:
		return false
	case minorOnly.MatchString(reported), minorOnly.MatchString(want):
		return Minor(reported) == Minor(want)
	case !releaseA.EqualTo(releaseB):
		return false
	}
	has := suffixPart.FindAllString(suffixA, -1)
	wants := suffixPart.FindAllString(suffixB, -1)
	return len(wants) == 0 || (len(has) <= len(wants) && slices.Equal(has, wants[:len(has)]))
}

// ReachedByManaged is Reached for a managed service such as GKE or AKS, which may also run a newer patch of the
// wanted minor, because it applies patches by itself.
func ReachedByManaged(reported, want string) bool {
	isNewerPatch := Minor(want) >= 0 && Minor(reported) == Minor(want) && Compare(reported, want) > 0
	return isNewerPatch || Reached(reported, want)
}

// parsed is a version in its parts. release is nil if the text is no version.
type parsed struct {
	release *utilversion.Version
	suffix  string
}

// recent spares a reconcile from parsing the same few versions hundreds of times.
var recent = lru.New(256)

// maxRemembered is longer than any real version.
const maxRemembered = 64

func parse(v string) (release *utilversion.Version, suffix string) {
	if known, found := recent.Get(v); found {
		return known.(parsed).release, known.(parsed).suffix
	}
	if match := syntax.FindStringSubmatch(Complete(v)); match != nil {
		release, _ = utilversion.ParseSemantic(match[1]) // It is nil on an error.
		suffix = match[2]
	}
	if len(v) <= maxRemembered {
		recent.Add(v, parsed{release, suffix})
	}
	return release, suffix
}

// compareSuffixes ignores punctuation, and puts k0s.9 before k0s.10.
func compareSuffixes(a, b string) int {
	partsA := suffixPart.FindAllString(a, -1)
	partsB := suffixPart.FindAllString(b, -1)
	for i := range min(len(partsA), len(partsB)) {
		x := partsA[i]
		y := partsB[i]
		if numbers := x[0] <= '9' && y[0] <= '9'; numbers && len(x) != len(y) {
			return cmp.Compare(len(x), len(y))
		}
		if x != y {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(len(partsA), len(partsB))
}

// IsMinor reports whether v names a minor release alone, such as v1.35.
func IsMinor(v string) bool { return minorOnly.MatchString(v) }

// MinorName returns the minor release of a version, such as v1.35.
func MinorName(v string) string {
	parts := strings.SplitN(v, ".", 3)
	return strings.Join(parts[:min(2, len(parts))], ".")
}
