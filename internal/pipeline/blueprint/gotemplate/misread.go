package gotemplate

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantry-io/tenantry/internal/provider/injection"
)

var (
	// maskedWord matches a tenant's string that has punctuation, with the letters and digits that the template puts beside it.
	maskedWord = regexp.MustCompile(fmt.Sprintf(`%[1]s*[%[2]c-%[3]c]%[1]s*`, `[a-zA-Z0-9._/+=\x{100}-\x{10FFFF}]`, firstMask, lastMask))
	// harmlessKey matches a map's key that YAML leaves as it is within a text, such as 10.0.0.1:5000.
	harmlessKey = regexp.MustCompile(`^\w[\w.:/@+=-]*$`)
	// nextCharacter matches a text up to its first character that is no white space.
	nextCharacter = regexp.MustCompile(`^\s*\S?`)
)

// findMisread returns those of a tenant's strings that YAML has read as other text, as it does after " #", with a backslash
// between double quotes, or with a line that starts at a block's indentation. The check for code would not find those in the
// rendered objects. It takes the JSON values of the two runs, which have the same shape.
func (t *Template) findMisread(data Data, actual, masked any) []string {
	found := changedStrings(data, actual, masked)
	if len(found) == 0 {
		return nil
	}
	// Masks change the order in which a map's keys are printed. This run has a budget of its own, so that it fails no build.
	budget := &Budget{}
	output, err := t.execute(data, &execution{budget: budget, masked: true, keepsHarmlessKeys: true})
	if err != nil {
		return found
	}
	value, err := yamlToJSON(output, budget)
	var inOrder any
	if err != nil || json.Unmarshal(value, &inOrder) != nil || !sameShape(actual, inOrder) {
		return found
	}
	return changedStrings(data, actual, inOrder)
}

// changedStrings looks where both values have a string. One that YAML reads as a number or as null is no code.
func changedStrings(data Data, actual, masked any) (found []string) {
	switch masked := masked.(type) {
	case []any:
		for i, item := range masked {
			found = append(found, changedStrings(data, actual.([]any)[i], item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(masked)) {
			found = append(found, changedStrings(data, actual.(map[string]any)[unmask(key)], masked[key])...)
		}
	case string:
		if actual, isString := actual.(string); isString && actual != unmask(masked) {
			return changedWords(data, actual, masked)
		}
	}
	return found
}

// changedWords returns the first masked word that the actual text does not have in its place, in one of the spellings that
// the check for code looks for.
func changedWords(data Data, actual, masked string) []string {
	// A block drops the line breaks at its end.
	between := maskedWord.Split(strings.TrimRight(masked, "\n"), -1)
	rest := actual
	for i, word := range maskedWord.FindAllString(masked, -1) {
		text := unmask(word)
		// The text before the word differs too if it is, say, a hash of a tenant's string. The word's place is then not known.
		var isInPlace bool
		rest, isInPlace = strings.CutPrefix(rest, between[i])
		end := findSpelling(rest, text, nextCharacter.FindString(between[i+1]), isInPlace)
		if end >= 0 {
			rest = rest[end:]
		} else if data.hasUntrustedPart(text) {
			return []string{text}
		}
	}
	return nil
}

// findSpelling returns where the word ends in the text, or -1. next must follow it, and is empty at the end of the text.
func findSpelling(text, word, next string, atStart bool) int {
	if word == "" {
		return 0
	}
	for _, spelling := range injection.Spellings(word) {
		start := strings.Index(text, spelling+next)
		end := start + len(spelling)
		isPlaced := start == 0 || (start > 0 && !atStart)
		if isPlaced && (next != "" || strings.TrimSpace(text[end:]) == "") {
			return end
		}
	}
	return -1
}

// hasUntrustedPart is false of what a function such as replace has made of a tenant's string. The check for code does not follow that.
func (d Data) hasUntrustedPart(text string) bool {
	text = strings.ToLower(text)
	var occurs func(value any) bool
	occurs = func(value any) bool {
		switch value := value.(type) {
		case string:
			return mask(value) != value && strings.Contains(text, strings.ToLower(strings.TrimSpace(unmask(value))))
		case []any:
			return slices.ContainsFunc(value, occurs)
		case map[string]any:
			return slices.ContainsFunc(sortedKeys(value), func(key string) bool { return occurs(key) || occurs(value[key]) })
		}
		return false
	}
	for name, value := range d.Values {
		if d.Untrusted[name] && occurs(value) {
			return true
		}
	}
	return false
}
