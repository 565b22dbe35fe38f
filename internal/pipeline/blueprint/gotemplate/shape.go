package gotemplate

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// ShapeError says that a tenant's string would not stay one value in a template's output.
type ShapeError struct {
	// Variables are those that hold such a string.
	Variables []string
}

func (e *ShapeError) Error() string {
	return "a string would add or change keys or list items: remove its line breaks, quotes and other YAML punctuation"
}

// checkShape runs the template a second time, with letters in place of the punctuation in a tenant's strings.
// Such strings cannot add structure, so both outputs must have the same keys and items.
func (t *Template) checkShape(data Data, budget *Budget, output, value []byte) (misread []string, err error) {
	suspects := slices.DeleteFunc(slices.Sorted(maps.Keys(data.Untrusted)), func(name string) bool { return !t.Reads(name) })
	if len(suspects) == 0 {
		return nil, nil
	}
	if misread, isKept := t.keepsShape(data, budget, output, value); isKept {
		return misread, nil
	}
	if budget.exceeded != nil {
		return nil, budget.exceeded
	}
	culprits := slices.DeleteFunc(slices.Clone(suspects), func(name string) bool {
		_, isKept := t.keepsShape(Data{Values: data.Values, Untrusted: map[string]bool{name: true}}, budget, output, value)
		return isKept
	})
	if len(culprits) == 0 {
		culprits = suspects // No single one is enough.
	}
	return nil, &ShapeError{Variables: culprits}
}

func (t *Template) keepsShape(data Data, budget *Budget, output, value []byte) (misread []string, isKept bool) {
	maskedOutput, err := t.execute(data, &execution{budget: budget, masked: true})
	if err != nil {
		return nil, false
	}
	if bytes.Equal(maskedOutput, output) {
		return nil, true
	}
	maskedValue, err := yamlToJSON(maskedOutput, budget)
	var actual, expected any
	if err != nil || json.Unmarshal(value, &actual) != nil || json.Unmarshal(maskedValue, &expected) != nil || !sameShape(actual, expected) {
		return nil, false
	}
	return t.findMisread(data, actual, expected), true
}

func sameShape(actual, masked any) bool {
	switch masked := masked.(type) {
	case []any:
		list, isList := actual.([]any)
		return isList && slices.EqualFunc(list, masked, sameShape)
	case map[string]any:
		object, isObject := actual.(map[string]any)
		if !isObject || len(object) != len(masked) {
			return false
		}
		for key, expected := range masked {
			if item, found := object[unmask(key)]; !found || !sameShape(item, expected) {
				return false
			}
		}
		return true
	}
	switch actual.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

// Masks are Yi syllables: letters with no case, which neither YAML nor quoting treats specially.
const (
	firstMask   rune = 0xA000
	latin1           = 0x100
	maskedEmpty      = firstMask + latin1
)

// wideBreaks are the characters beyond Latin-1 that YAML does not read as text. Their masks follow maskedEmpty.
var wideBreaks = []rune{'\u2028', '\u2029', '\ufeff'}

var lastMask = maskedEmpty + rune(len(wideBreaks))

// isPlain reports whether the character means nothing to YAML inside a word.
func isPlain(r rune) bool {
	if r >= utf8.RuneSelf {
		return r >= latin1 && !slices.Contains(wideBreaks, r)
	}
	return ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9') || strings.ContainsRune("._/+=", r)
}

// mask replaces the punctuation in a string. A word such as eu-west-1 stays, so that it still works as a key of a dict.
func mask(text string) string {
	isWord := !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, func(r rune) bool { return r != '-' && !isPlain(r) })
	if isWord {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case isPlain(r):
			return r
		case r < latin1:
			return firstMask + r
		}
		return maskedEmpty + 1 + rune(slices.Index(wideBreaks, r))
	}, text)
}

// maskKey also keeps a key from being read as a number: 1 and 1.0 would become one key, with either's value.
func maskKey(key string) string {
	if key = mask(key); key != "" && strings.IndexByte("0123456789.+", key[0]) >= 0 {
		return string(firstMask+rune(key[0])) + key[1:]
	}
	return key
}

func isMask(r rune) bool { return firstMask <= r && r <= lastMask }

func unmask(text string) string {
	if !strings.ContainsFunc(text, isMask) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case !isMask(r):
			return r
		case r < maskedEmpty:
			return r - firstMask
		case r == maskedEmpty:
			return -1
		}
		return wideBreaks[r-maskedEmpty-1]
	}, text)
}
