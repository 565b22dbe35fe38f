package gotemplate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// function is a function that templates may call.
type function struct {
	implementation any
	// check refuses a call that would cost much more than the size of its arguments. It may be nil.
	check func(*Budget, arguments) error
	// readsText is whether the result depends on which characters a string has.
	readsText bool
	// decodes is whether the function can make punctuation out of letters and digits.
	decodes bool
}

// The allow-list. What a template gives is hashed into names, so a function that is listed can never be removed or changed.
const (
	// passingFunctions move strings around, or wrap them.
	passingFunctions = `print println printf cat quote squote indent nindent join toString toStrings trim upper lower repeat plural
		toJson mustToJson toPrettyJson mustToPrettyJson toRawJson mustToRawJson
		default empty coalesce all any ternary fail typeOf typeIs typeIsLike kindOf kindIs deepCopy mustDeepCopy
		list tuple append mustAppend push mustPush prepend mustPrepend concat first mustFirst rest mustRest last mustLast
		initial mustInitial reverse mustReverse uniq mustUniq without mustWithout compact mustCompact slice mustSlice chunk mustChunk
		dict get set unset hasKey pluck dig pick omit keys values merge mustMerge mergeOverwrite mustMergeOverwrite
		until untilStep seq`
	textFunctions = `html js urlquery abbrev abbrevboth trunc substr title untitle nospace initials swapcase snakecase camelcase kebabcase
		trimAll trimall trimPrefix trimSuffix wrap wrapWith contains hasPrefix hasSuffix replace split splitn splitList sortAlpha
		has mustHas deepEqual sha1sum sha256sum sha512sum adler32sum b64enc b32enc base dir clean ext isAbs urlParse urlJoin
		regexMatch mustRegexMatch regexFind mustRegexFind regexFindAll mustRegexFindAll regexSplit mustRegexSplit regexQuoteMeta
		regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral semver semverCompare
		atoi int int64 float64 toDecimal duration add add1 sub mul div mod max min biggest addf add1f subf mulf divf maxf minf ceil floor round`
	decodingFunctions = `b64dec b32dec fromJson mustFromJson`
)

var functions = func() map[string]function {
	available := sprig.HermeticTxtFuncMap()
	maps.Copy(available, template.FuncMap{
		// Go's built-in functions are listed so that their work is counted.
		"print": fmt.Sprint, "println": fmt.Sprintln, "printf": fmt.Sprintf,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		// Sprig's return a random order.
		"keys": sortedKeys, "values": sortedValues,
	})
	for _, name := range []string{"merge", "mergeOverwrite"} {
		merge := available[name].(func(dict, ...dict) any)
		available[name] = func(into dict, from ...dict) any {
			return mergeCopies(into, from, func(into, from dict) { merge(into, from) })
		}
		available["mustM"+name[1:]] = available[name]
	}

	allowed := map[string]function{}
	for names, f := range map[string]function{passingFunctions: {}, textFunctions: {readsText: true}, decodingFunctions: {readsText: true, decodes: true}} {
		for name := range strings.FieldsSeq(names) {
			f.implementation, f.check = available[name], checkOf(name)
			allowed[name] = f
		}
	}
	return allowed
}()

type dict = map[string]any

func sortedKeys(dicts ...dict) []string {
	keys := []string{}
	for _, d := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(d))...)
	}
	return keys
}

func sortedValues(d dict) []any {
	values := []any{}
	for _, key := range sortedKeys(d) {
		values = append(values, d[key])
	}
	return values
}

// mergeCopies merges deep copies. On dicts that share a part, Sprig's merge depends on map order, or never returns.
func mergeCopies(into dict, from []dict, merge func(into, from dict)) dict {
	deepCopy := func(d dict) dict {
		return mapStrings(reflect.ValueOf(d), func(text string) string { return text }).Interface().(dict)
	}
	if into == nil {
		into = dict{}
	}
	merged := deepCopy(into)
	for _, source := range from {
		merge(merged, deepCopy(source))
	}
	maps.Copy(into, merged)
	return into
}
