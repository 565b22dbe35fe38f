package clusterclass

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

const useSecret = "keep it in a Secret, and refer to that"

var (
	// secretName matches the end of a field's name. A name such as secretName or tokenTTL only says something about one.
	secretName = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|token|(client|shared)[-_]?secret|(private|api|access|secret|auth)[-_]?key)$`)
	// secretText matches a private key, a password in a URL, well-known tokens, and an assignment in a script or a file.
	secretText = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|://[^/\s:@{$]+:[^/\s@{$]+@|\b(AKIA[A-Z0-9]{16}|gh[pos]_\w{36}|glpat-[\w-]{20})\b|` +
		`(?i:passw(or)?d|token|client[-_]?secret|(api|access|secret)[-_]?key)["']?[ \t]*[:=][ \t]*["']?[A-Za-z0-9+][\w+/=!.-]{5,}`)
)

func isSecretName(name string) bool { return secretName.MatchString(name) }

// warnOfSecrets names the fields that look like secrets. It never prints one.
func (r *Report) warnOfSecrets(path *field.Path, tree any) {
	switch node := tree.(type) {
	case string:
		name := strings.TrimSuffix(path.String(), "]")
		isReference := node == "" || strings.ContainsAny(node[:1], "{/$") || strings.Contains(name, "Ref.")
		if secretText.MatchString(node) || (isSecretName(name) && !isReference) {
			r.warn(path, "it looks like a secret, and tenants can read what is imported: %s", useSecret)
		}
	case []any:
		for i, item := range node {
			r.warnOfSecrets(path.Index(i), item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			r.warnOfSecrets(path.Child(key), node[key])
		}
	}
}

func (r *Report) warnOfSecretsInPatches(path *field.Path, patches []clusterv1.JSONPatch) {
	for i, patch := range patches {
		if patch.Value != nil {
			r.warnOfSecrets(path.Index(i).Key(patch.Path), as[any](patch.Value))
		}
		if patch.ValueFrom != nil {
			r.warnOfSecrets(path.Index(i).Child("valueFrom", "template"), patch.ValueFrom.Template)
		}
	}
}
