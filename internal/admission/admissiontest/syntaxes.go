package admissiontest

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// syntax is what one parser reads.
type syntax struct {
	// field matches PATH=VALUE of a valid object.
	field *regexp.Regexp
	worst []string
	// parts are the choices for each part of a random value.
	parts [][]string
}

var (
	numbers    = []string{"0", "1", "9", "00", "999", "99999", "2147483648", "999999999", "9223372036854775808"}
	cronFields = []string{"* ", "* ", "* ", "1 ", "*/1 ", "2 ", ", ", "30 ", "1-1/9999999999 ", "? "}
	patterns   = []string{"", ".*", "(.*)*", `\pL{999}`, "(a|aa)+", "(?i)[^a]{99}", "((a{9}){9}){9}", "("}
	actions    = []string{
		"", "{{range 999999999}}{{end}}", "{{until 999999999}}", `{{repeat 999999999 "a"}}`, `{{printf "%999999999d" 1}}`,
		`{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`, `{{mulf "1e-999999999" 2}}`, "{{round 1.5 999999999}}", `{{seq 999999999}}`, "&a [*a]",
	}
)

// syntaxes are tried in order.
var syntaxes = []syntax{
	{regexp.MustCompile(`\.start=`), []string{", * * * *", "* * * * *", "0 0 30 2 *"}, slices.Repeat([][]string{cronFields}, 5)},
	{regexp.MustCompile(`\.timeZone=`), []string{"Local"}, [][]string{{"Etc/", "", "posix/", "America"}, {"GMT-14", "UTC", "Lord_Howe", "tzdata"}}},
	{regexp.MustCompile(`\.pattern=`), []string{"((a{999}){999}){999}"}, [][]string{patterns, patterns, patterns}},
	{regexp.MustCompile(`\.(template|enabledIf)=`), actions[1:], [][]string{actions, actions}},
	{regexp.MustCompile(`\.rule=`), []string{"isQuantity('1e-999999999')", "lists.range(999999999).size() > 0"},
		[][]string{{"isQuantity(self)", "self.matches('(.*){999}')", "isSemver(self)", "duration(self) > duration('1h')"}, {"", " || true", " &&"}}},
	{regexp.MustCompile(`\.(path|variable)=`), []string{"memory[999999999]"}, [][]string{{"/spec/", "/spec/template/spec/", "disk["}, numbers, {"", "]", "/-", "~"}}},
	{regexp.MustCompile(`\.(key|values\[\d+\])=`), []string{"a/b/c"}, [][]string{{"", "a.b/", "!", "/"}, {"a", "a in (b)", "-", ","}}},
	{regexp.MustCompile(`=v\d+\.\d+`), []string{"v1.999999999.0"}, [][]string{{"v1.", "1.", "v999999999."}, numbers, {"", ".0", ".9223372036854775808", ".0-rc.999999999", ".0+k0s.0"}}},
	{regexp.MustCompile(`=\d{4}-\d\d-\d\dT`), []string{"9999-12-31T23:59:59Z"}, [][]string{{"0000", "0001", "9999"}, {"-01-01T00:00:00", "-02-30T24:00:60"}, {"Z", "+23:59", ".999999999999z"}}},
	{regexp.MustCompile(`=\d+h$`), []string{"99999h99999h99999h99999h"}, [][]string{{"0", "1", "336", "99999"}, {"h", "m", "s"}, {"", "1s", "99999h"}}},
	{regexp.MustCompile(`=\d+%$`), []string{"999999999%"}, [][]string{{"", "-"}, numbers, {"%", ""}}},
	{regexp.MustCompile(`=\d+(m|[KMG]i)?$`), []string{"1e-999999999", "1e999999999"},
		[][]string{{"", "", "-"}, numbers, {"", ".", ".000000001"}, {"e", "e-", "E+"}, numbers}},
}

func valuesFor(path, valid string, random *rand.Rand, draws int, plain bool) []string {
	i := slices.IndexFunc(syntaxes, func(s syntax) bool { return s.field.MatchString(path + "=" + valid) })
	if i < 0 && plain {
		return []string{syntaxes[random.IntN(len(syntaxes))].draw(random)}
	}
	if i < 0 {
		return nil
	}
	values := slices.Clone(syntaxes[i].worst)
	for range draws {
		values = append(values, syntaxes[i].draw(random))
	}
	return values
}

func (s syntax) draw(random *rand.Rand) string {
	var value strings.Builder
	for _, choices := range s.parts {
		value.WriteString(choices[random.IntN(len(choices))])
	}
	return value.String()
}
