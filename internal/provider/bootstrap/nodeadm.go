package bootstrap

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

var taintsFlag = regexp.MustCompile(`--register-with-taints[= ](\S*)`)

// registerNodeadm appends kubelet flags, and leaves the profile's as written. A kubelet merges every --node-labels,
// but takes its taints from the last --register-with-taints alone, so that one repeats the profile's.
func registerNodeadm(spec map[string]any, labels []string, taints []corev1.Taint) error {
	flags, err := jsontree.Get[[]string](spec, "template", "spec", "kubelet", "flags")
	if err != nil {
		return err
	}
	if len(labels) > 0 {
		flags = append(flags, "--node-labels="+strings.Join(labels, ","))
	}
	if len(taints) > 0 {
		all, err := nodeadmTaints(spec, flags)
		if err != nil {
			return err
		}
		flags = append(flags, "--register-with-taints="+strings.Join(withTaints(all, taints), ","))
	}
	return jsontree.Set(spec, flags, "template", "spec", "kubelet", "flags")
}

// nodeadmTaints returns the taints that the profile alone would give a Node, as key=value:Effect.
func nodeadmTaints(spec map[string]any, flags []string) ([]string, error) {
	if found := taintsFlag.FindAllStringSubmatch(strings.Join(flags, " "), -1); len(found) > 0 {
		return strings.FieldsFunc(found[len(found)-1][1], func(r rune) bool { return r == ',' }), nil
	}
	configured, err := jsontree.Get[[]corev1.Taint](spec, "template", "spec", "kubelet", "config", "registerWithTaints")
	texts := make([]string, len(configured))
	for i, taint := range configured {
		texts[i] = taint.ToString()
	}
	return texts, err
}
