package gotemplate

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
)

const (
	// costOfParsedByte is for regular expressions and version constraints, which are slow to parse.
	costOfParsedByte  = 256
	costOfInstruction = 64
	// costOfUnicodeClass is for \p, which copies a table.
	costOfUnicodeClass = 32 << 10
	// costOfFoldedRange is for a range beyond ASCII that ignores case, which is expanded character by character.
	costOfFoldedRange = 2 << 20
	maxRegexpBytes    = 1024
	maxVersionBytes   = 256
)

// arguments are those of one call. text/template has checked their types.
type arguments struct {
	values []any
	bytes  float64
}

func (a arguments) text(i int) string      { return a.values[i].(string) }
func (a arguments) number(i int) float64   { return float64(a.values[i].(int)) }
func (a arguments) length(i int) float64   { return float64(len(a.text(i))) }
func count(text, substring string) float64 { return float64(strings.Count(text, substring)) }

func (a arguments) items(i int) float64 {
	if list := reflect.ValueOf(a.values[i]); list.Kind() == reflect.Slice {
		return float64(list.Len())
	}
	return 1
}

// checkOf returns the check of a function whose result or work can be much larger than its arguments, or nil.
func checkOf(name string) func(*Budget, arguments) error {
	switch name {
	case "repeat":
		return func(b *Budget, a arguments) error { return b.reserve(a.number(0) * a.length(1)) }
	case "indent", "nindent":
		return func(b *Budget, a arguments) error { return b.reserve(a.number(0) * (count(a.text(1), "\n") + 1)) }
	case "replace":
		return func(b *Budget, a arguments) error { return b.reserve(count(a.text(2), a.text(0)) * a.length(1)) }
	case "join":
		return func(b *Budget, a arguments) error { return b.reserve(a.length(0) * a.items(1)) }
	case "wrapWith":
		return func(b *Budget, a arguments) error { return b.reserve(a.length(1) * a.length(2)) }
	case "split", "splitList":
		return func(b *Budget, a arguments) error { return b.reserve(bytesPerElement * count(a.text(1), a.text(0))) }
	case "splitn":
		return func(b *Budget, a arguments) error { return b.reserve(bytesPerElement * count(a.text(2), a.text(0))) }
	case "trimAll", "trimall":
		return func(b *Budget, a arguments) error { return b.spend(a.length(0) * a.length(1)) }
	case "uniq", "mustUniq":
		return func(b *Budget, a arguments) error { return b.spend(a.items(0) * a.bytes / 2) }
	case "without", "mustWithout":
		return func(b *Budget, a arguments) error { return b.spend(float64(len(a.values)) * a.bytes) }
	case "semver", "semverCompare":
		return checkVersion
	case "addf", "add1f", "subf", "mulf", "divf":
		// Sprig computes these in decimals of unbounded length.
		return func(b *Budget, a arguments) error {
			return b.spend(costOfParsedByte * a.bytes * float64(len(a.values)))
		}
	case "until", "untilStep", "seq":
		return func(b *Budget, a arguments) error { return checkSequence(name, b, a) }
	case "printf":
		return checkFormat
	case "regexMatch", "mustRegexMatch", "regexFind", "mustRegexFind":
		return func(b *Budget, a arguments) error { _, err := checkSearch(b, a); return err }
	case "regexFindAll", "mustRegexFindAll", "regexSplit", "mustRegexSplit",
		"regexReplaceAll", "mustRegexReplaceAll", "regexReplaceAllLiteral", "mustRegexReplaceAllLiteral":
		return checkSearchAll
	}
	return nil
}

func checkSequence(name string, b *Budget, a arguments) error {
	for i := range a.values {
		if math.Abs(a.number(i)) > math.MaxInt32 {
			return b.fail(errValueTooLarge) // Near the largest integer, Sprig's loop overflows and never ends.
		}
	}
	var start, stop, step float64
	switch {
	case len(a.values) == 1:
		stop = a.number(0)
	case len(a.values) == 2:
		start, stop = a.number(0), a.number(1)
	case len(a.values) == 3 && name == "seq":
		start, step, stop = a.number(0), a.number(1), a.number(2)
	case len(a.values) == 3:
		start, stop, step = a.number(0), a.number(1), a.number(2)
	}
	length := math.Abs(stop-start) / max(math.Abs(step), 1)
	return b.reserve(bytesPerElement * length)
}

var (
	formatVerb  = regexp.MustCompile(`(?s)%[-+# 0-9.*\[\]]*.?`)
	digits      = regexp.MustCompile(`[0-9]+`)
	ignoresCase = regexp.MustCompile(`\(\?[a-zA-Z-]*i`)
	wideRange   = regexp.MustCompile(`-(?:\\x\{|[^\x00-\x7f])`)
)

// checkFormat bounds what printf prints. A width applies to each item of a list, and an index repeats an argument.
func checkFormat(b *Budget, a arguments) error {
	if err := b.spend(costOfSourceByte * a.length(0)); err != nil {
		return err
	}
	var bytes float64
	for _, verb := range formatVerb.FindAllString(a.text(0), -1) {
		if strings.HasSuffix(verb, "p") {
			return errors.New("%p prints an address, which differs from run to run")
		}
		var width float64
		for _, number := range digits.FindAllString(verb, -1) {
			parsed, _ := strconv.ParseFloat(number, 64) // Too many digits give infinity.
			width += parsed
		}
		if strings.Contains(verb, "*") {
			width += largestInteger(a.values)
		}
		bytes += width * a.bytes / bytesPerElement
		if strings.Contains(verb, "[") {
			bytes += a.bytes
		}
	}
	return b.reserve(bytes)
}

func largestInteger(values []any) (largest float64) {
	for _, value := range values {
		if number := reflect.ValueOf(value); number.CanInt() {
			largest = max(largest, math.Abs(float64(number.Int())))
		}
	}
	return largest
}

// checkVersion also bounds the work of the methods of a version, which is not counted.
func checkVersion(b *Budget, a arguments) error {
	if a.length(len(a.values)-1) > maxVersionBytes {
		return fmt.Errorf("a version may be at most %d bytes long", maxVersionBytes)
	}
	return b.spend(costOfParsedByte * a.bytes)
}

func costOfParsing(expression string) float64 {
	cost := costOfParsedByte*float64(len(expression)) + costOfUnicodeClass*count(strings.ToLower(expression), `\p`)
	if ignoresCase.MatchString(expression) {
		cost += costOfFoldedRange * float64(len(wideRange.FindAllStringIndex(expression, -1)))
	}
	return cost
}

// checkSearch counts the work of one search of the second argument for the first, and returns it.
func checkSearch(b *Budget, a arguments) (float64, error) {
	if a.length(0) > maxRegexpBytes {
		return 0, fmt.Errorf("a regular expression may be at most %d bytes long", maxRegexpBytes)
	}
	if err := b.spend(costOfParsing(a.text(0))); err != nil {
		return 0, err
	}
	parsed, err := syntax.Parse(a.text(0), syntax.Perl)
	if err != nil {
		return 0, nil // Sprig decides what a bad expression gives.
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0, err
	}
	instructions := float64(len(program.Inst))
	// Each thread of the matcher carries the positions of all groups.
	search := instructions * (a.length(1) + 1) * float64(1+program.NumCap/16)
	return search, b.spend(costOfInstruction*instructions + search)
}

// checkSearchAll counts a whole search for each match, since each may read to the end of the text.
func checkSearchAll(b *Budget, a arguments) error {
	search, err := checkSearch(b, a)
	if err != nil || search == 0 {
		return err
	}
	expression, err := regexp.Compile(a.text(0))
	if err != nil {
		return err
	}
	affordable := int((maxWork - b.spent) / search)
	matches := float64(len(expression.FindAllStringIndex(a.text(1), affordable+1)))
	if err := b.spend(matches * search); err != nil {
		return err
	}
	if replacement, replaces := a.values[2].(string); replaces {
		return b.reserve(matches*float64(len(replacement)) + count(replacement, "$")*a.length(1))
	}
	return nil
}
