package bootstrap

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tenantry-io/tenantry/internal/encoding/jsontree"
)

// k0sMachineLabel is how k0smotron finds a Machine's Node.
const k0sMachineLabel = "k0smotron.io/machine-name"

// registerK0s adds flags of its own, which k0s adds to earlier ones. The profile's are shell text, and stay as written.
func registerK0s(spec map[string]any, labels []string, taints []corev1.Taint) error {
	args, err := jsontree.Get[[]string](spec, "template", "spec", "args")
	if err != nil {
		return err
	}
	profile := strings.Join(args, " ")
	if len(labels) > 0 {
		if strings.Contains(profile, "--node-labels") {
			return errors.New("its --node-labels for the kubelet would replace them: ask for --labels in its place")
		}
		args = append(args, "--labels="+strings.Join(labels, ","))
	}
	if len(taints) > 0 {
		texts := make([]string, len(taints))
		for i, t := range taints {
			// A Node with one key and effect twice cannot register.
			if regexp.MustCompile(`[=,"' ]` + regexp.QuoteMeta(t.Key) + `(=[^:, ]*)?:` + string(t.Effect)).MatchString(profile) {
				return fmt.Errorf("it already sets the taint %s:%s: remove that from the pool", t.Key, t.Effect)
			}
			texts[i] = t.ToString()
		}
		args = append(args, "--taints="+strings.Join(texts, ","))
	}
	return jsontree.Set(spec, args, "template", "spec", "args")
}
