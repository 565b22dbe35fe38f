// Package injection finds the strings that would not stay text once a provider has written them into YAML, cloud-init,
// Ignition, a shell script or a flag. It is pure, and imports no other package of this module.
//
// Rendering does not record where it put a value, so a value is checked wherever its text occurs in the rendered objects.
// That can refuse punctuation which the profile happens to contain too. It does not follow a value that a patch takes apart.
//
// # What is refused, by field
//
//   - Any field of a bootstrap template or of a control plane on machines, and a field such as a Helm chart's valuesTemplate: {{,
//     {% and {#, which cloud-init runs as Jinja, and any punctuation within the profile's own tag.
//   - Whole lines of kubeadm's files[].content: a carriage return, and a space or a tab at the start of the file. The file always
//     ends in one newline.
//   - A part of a line in a file: a line break, and between quotes that quote and a backslash.
//   - A text that is YAML or JSON, in any template: whatever would change its structure.
//   - A command, a k0s flag, or a file that starts with #!/bin/sh or #!/bin/bash: whatever would end or expand the literal that
//     the value stands in. Between single quotes that is only the single quote. With no quotes, it is all but letters, digits and
//     _ @ % + = : , . / -
//   - kubeadm's users, ntp, mounts and diskSetup, and a file's path or owner: whatever YAML would not read back without quotes,
//     such as a line break, ": ", " #", no or 1e3. Names, servers, devices and mount options take no white space.
//   - A kubelet flag: white space, quotes, backslashes and $.
//   - The value of a pair in a flag, as in team=$(params.team): a comma.
//   - A control plane's extraArgs or extraEnvs: $( and $$, which the kubelet expands.
//   - k0smotron's k0sConfig: backslashes, control characters and K0SMOTRON_.
package injection

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
)

const kubeadmControlPlane = "KubeadmControlPlane"

// unprintable matches what YAML does not allow, and the characters that it takes for line breaks but Cluster API does
// not indent: U+0085, U+2028 and U+2029.
var unprintable = regexp.MustCompile(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x{9f}\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]`)

// Rendered holds the distinct string fields of a cluster's rendered objects.
type Rendered struct {
	fields []stringField
	// punctuated are the placeholders' values that are not words, longest first.
	punctuated []string
}

// stringField is one string of a rendered object.
type stringField struct {
	kind string
	// path has no list indices, as in spec.template.spec.users.name.
	path string
	text string
	// isUserData is true in an object from which a machine's bootstrap data is made.
	isUserData bool
}

// Scan collects the strings of the objects, but for their metadata. The values are those of all the placeholders that will be checked.
func Scan(objects []*unstructured.Unstructured, values []string) Rendered {
	found := sets.New[stringField]()
	for _, object := range objects {
		_, hasMachines, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "machineTemplate")
		_, isTalos, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "infrastructureTemplate")
		hasMachines = hasMachines || isTalos
		isBootstrap := object.GroupVersionKind().Group == bootstrapv1.GroupVersion.Group
		for key, tree := range object.Object {
			if key != "metadata" {
				collect(found, stringField{kind: object.GetKind(), path: key, isUserData: isBootstrap || hasMachines}, tree)
			}
		}
	}
	punctuated := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" || word.MatchString(value) })
	slices.SortFunc(punctuated, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return Rendered{punctuated: punctuated, fields: slices.SortedFunc(maps.Keys(found), func(a, b stringField) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.path, b.path), cmp.Compare(a.text, b.text))
	})}
}

func collect(found sets.Set[stringField], at stringField, tree any) {
	switch node := tree.(type) {
	case string:
		at.text = node
		found.Insert(at)
	case []any:
		for _, item := range node {
			collect(found, at, item)
		}
	case map[string]any:
		for key, value := range node {
			// A placeholder may stand in a key too.
			collect(found, at, key)
			child := at
			child.path += "." + key
			collect(found, child, value)
		}
	}
}

// CheckCharacters refuses the characters that are safe in no YAML document.
func CheckCharacters(value string) error {
	if found := unprintable.FindString(value); found != "" {
		return fmt.Errorf("must not contain the control character or line separator %U: remove it", []rune(found)[0])
	}
	return nil
}

// CheckControlPlaneOverride checks a value that Tenantry itself escapes and writes into a field of the control plane.
func (r Rendered) CheckControlPlaneOverride(value string) error {
	isKubeadm := slices.ContainsFunc(r.fields, func(f stringField) bool { return f.kind == kubeadmControlPlane })
	if isKubeadm && trailingBlankLine.MatchString(value) {
		return fmt.Errorf("a %s %s", kubeadmControlPlane, trailingBlankLineAdvice)
	}
	return CheckCharacters(value)
}

// CheckPlaceholder checks a value that replaces a placeholder, which may stand anywhere in a profile's templates.
func (r Rendered) CheckPlaceholder(value string) error {
	if err := CheckCharacters(value); err != nil || value == "" {
		return err
	}
	// Ignition splits a list of groups into plain scalars, and would lose one that is null.
	if word.MatchString(value) && !strings.EqualFold(value, "null") {
		// A word is harmless within a longer text, and a short one occurs in many by chance.
		return r.check(spelling{text: value}, func(text, value string) bool { return text == value })
	}
	for _, s := range spellings(value) {
		if err := r.check(s, strings.Contains); err != nil {
			return err
		}
	}
	// Look for the opening of a tag by itself too: it would run, whatever a patch has done to the rest.
	for _, f := range r.fields {
		if isTemplate(f) && slices.ContainsFunc(tagOpenings, func(tag string) bool { return strings.Contains(value, tag) && strings.Contains(f.text, tag) }) {
			return f.refusal(templateAdvice)
		}
	}
	return nil
}

func (r Rendered) check(s spelling, occursIn func(text, value string) bool) error {
	for _, f := range r.fields {
		if !occursIn(f.text, s.text) {
			continue
		}
		for _, rule := range rules {
			if !rule.appliesTo(f) || (s.isEscaped && rule.trustsEscaping) {
				continue
			}
			if rule.isBroken(f.text, s.text) || (rule.alsoAlone && rule.isBroken(r.withOnly(s.text, f.text), s.text)) {
				return f.refusal(rule.advice)
			}
		}
	}
	return nil
}

func (f stringField) refusal(advice string) error {
	return fmt.Errorf("the profile puts it into %s of a %s, which %s", f.path, f.kind, advice)
}

// withOnly returns the text with a harmless word in place of every other value.
func (r Rendered) withOnly(value, text string) string {
	var pairs []string
	for _, other := range r.punctuated {
		if other == value {
			pairs = append(pairs, value, value)
		} else {
			pairs = append(pairs, other, "other")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// anyOccurrence reports whether test holds for some occurrence text[start:end] of the value. Occurrences may overlap.
func anyOccurrence(text, value string, test func(start, end int) bool) bool {
	for start := 0; ; start++ {
		skipped := strings.Index(text[start:], value)
		if skipped < 0 {
			return false
		}
		start += skipped
		if test(start, start+len(value)) {
			return true
		}
	}
}
