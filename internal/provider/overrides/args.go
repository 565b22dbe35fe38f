package overrides

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantry-io/tenantry/api/v1alpha1"
)

// Args returns a container's args with the overrides, each as name=value and escaped by Literal.
// An existing flag keeps its place and its dashes; new ones follow in name order, before any "--".
func Args(args []string, overrides []v1alpha1.Arg) []string {
	if len(overrides) == 0 {
		return args
	}
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	flags := args[:end]
	for _, o := range SortedArgs(overrides) {
		flags = setFlag(flags, o)
	}
	return append(flags, args[end:]...)
}

// SortedArgs returns a copy in name order, so that reordering a list restarts nothing.
func SortedArgs(args []v1alpha1.Arg) []v1alpha1.Arg {
	return slices.SortedFunc(slices.Values(args), func(a, b v1alpha1.Arg) int { return cmp.Compare(a.Name, b.Name) })
}

// setFlag returns a copy of args in which one entry replaces every occurrence of the flag.
func setFlag(args []string, o v1alpha1.Arg) []string {
	out := make([]string, 0, len(args)+1)
	found := false
	for i := 0; i < len(args); i++ {
		flag, _, hasValue := strings.Cut(args[i], "=")
		if flag != "--"+o.Name && flag != "-"+o.Name {
			out = append(out, args[i])
			continue
		}
		if !hasValue && i+1 < len(args) && isValue(args[i+1], o) {
			i++
		}
		if !found {
			out = append(out, flag+"="+Literal(o.Value))
			found = true
		}
	}
	if !found {
		out = append(out, "--"+o.Name+"="+Literal(o.Value))
	}
	return out
}

// isValue tells "--port 80" from "--verbose serve". Only the new value shows that a flag is a boolean.
func isValue(next string, o v1alpha1.Arg) bool {
	isBool := func(s string) bool { return s == "true" || s == "false" }
	_, err := strconv.ParseFloat(next, 64)
	isFlag := strings.HasPrefix(next, "-") && err != nil
	return !isFlag && (!isBool(o.Value) || isBool(next))
}
