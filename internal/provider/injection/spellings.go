package injection

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// maxIndent is the deepest indentation by a patch that is looked for.
const maxIndent = 16

// spelling is a form in which a value may appear in a rendered object.
type spelling struct {
	text string
	// isEscaped is true where the profile's author has quoted or indented the value for the text around it.
	isEscaped bool
}

// Spellings are the forms in which CheckPlaceholder finds a value.
func Spellings(value string) []string {
	var texts []string
	for _, s := range spellings(value) {
		texts = append(texts, s.text)
	}
	return texts
}

// spellings returns the value, and what a patch makes of it with trim, lower, upper, quote, toJson and indent.
func spellings(value string) []spelling {
	var all []spelling
	add := func(text string, isEscaped bool) {
		if text != "" && !slices.ContainsFunc(all, func(s spelling) bool { return s.text == text }) {
			all = append(all, spelling{text, isEscaped})
		}
	}
	bases := []string{value, strings.TrimSpace(value)}
	if strings.Contains(value, "\r\n") {
		// A block of YAML reads those as line feeds.
		lineFeeds := strings.ReplaceAll(value, "\r\n", "\n")
		bases = append(bases, lineFeeds, strings.TrimSpace(lineFeeds))
	}
	for _, base := range bases {
		add(base, false)
		add(strings.ToLower(base), false)
		add(strings.ToUpper(base), false)
	}
	for _, base := range bases {
		asJSON, _ := json.Marshal(base) // A string always marshals.
		for _, quoted := range []string{strconv.Quote(base), string(asJSON)} {
			escaped := quoted[1 : len(quoted)-1]
			add(escaped, true)
			twice := strconv.Quote(escaped)
			add(twice[1:len(twice)-1], true)
		}
		for indent := 1; indent <= maxIndent && strings.Contains(base, "\n"); indent++ {
			add(strings.ReplaceAll(base, "\n", "\n"+strings.Repeat(" ", indent)), true)
		}
	}
	return all
}
