package version

import "strings"

// IsMinor reports whether v names a minor release alone, such as v1.35.
func IsMinor(v string) bool { return minorOnly.MatchString(v) }

// MinorName returns the minor release of a version, such as v1.35.
func MinorName(v string) string {
	parts := strings.SplitN(v, ".", 3)
	return strings.Join(parts[:min(2, len(parts))], ".")
}
