package gotemplate

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tenantry-io/tenantry/internal/provider/injection"
)

// findMisread returns those of a tenant's strings that YAML has read as other text, as it does after " #", with a backslash
// between double quotes, or with a line that starts at a block's indentation. The check for code would not find those in the
// rendered objects. It takes the JSON values of the two runs, which have the same shape.
func findMisread(actual, masked any) []string {
	var found []string
	// balance has how much more often each character is in the actual strings.
	balance := map[rune]int{}
	visitStrings(actual, masked, func(actual, masked string) {
		if actual == unmask(masked) {
			return
		}
		for _, r := range actual {
			balance[r]++
		}
		for _, r := range unmask(masked) {
			balance[r]--
		}
		if text, isChanged := firstChanged(actual, masked); isChanged {
			found = append(found, text)
		}
	})
	// Masks change the order in which a map's keys are printed. Then no character is lost.
	maps.DeleteFunc(balance, func(_ rune, count int) bool { return count == 0 })
	if len(balance) == 0 {
		return nil
	}
	return found
}

// visitStrings visits the places where both values have a string. One that YAML reads as a number or as null is no code.
func visitStrings(actual, masked any, visit func(actual, masked string)) {
	switch masked := masked.(type) {
	case []any:
		for i, item := range masked {
			visitStrings(actual.([]any)[i], item, visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(masked)) {
			visitStrings(actual.(map[string]any)[unmask(key)], masked[key], visit)
		}
	case string:
		if actual, isString := actual.(string); isString {
			visit(actual, masked)
		}
	}
}

// maskedWord matches a tenant's string that has punctuation, with the letters and digits that the template puts beside it.
var maskedWord = regexp.MustCompile(fmt.Sprintf(`%[1]s*[%[2]c-%[3]c]%[1]s*`, `[a-zA-Z0-9._/+=\x{100}-\x{10FFFF}]`, firstMask, lastMask))

// firstChanged returns the first masked word that the actual text does not have in its place, in one of the spellings that
// the check for code looks for.
func firstChanged(actual, masked string) (text string, isChanged bool) {
	words := maskedWord.FindAllString(masked, -1)
	if len(words) == 0 {
		return "", false
	}
	between := maskedWord.Split(masked, -1)
	// A block drops the line breaks at its end.
	between[len(words)] = strings.TrimRight(between[len(words)], "\n")
	rest := strings.TrimPrefix(actual, between[0])
	for i, word := range words {
		text = unmask(word)
		spellings := injection.Spellings(text)
		if text == "" {
			spellings = []string{""}
		}
		match := slices.IndexFunc(spellings, func(spelling string) bool { return strings.HasPrefix(rest, spelling+between[i+1]) })
		if match < 0 {
			return text, true
		}
		rest = rest[len(spellings[match])+len(between[i+1]):]
	}
	return text, strings.TrimSpace(rest) != ""
}
