package gotemplate_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	kjson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/gotemplate"
)

const sampleValues = `{"name": "shop", "empty": "", "big": 1000000, "ratio": 0.5, "on": true, "my-key": "v", "version": "v1.35.2+k0s.0",
	"list": ["b", "a", "b"], "object": {"z": 1, "a": {"b": "c"}, "m": [1]}, "text": "one\ntwo: 2\n"}`

func sampleData() gotemplate.Data {
	var data gotemplate.Data
	utilruntime.Must(kjson.Unmarshal([]byte(sampleValues), &data.Values))
	return data
}

func render(text string, data gotemplate.Data) (string, error) {
	compiled, err := gotemplate.Compile(text)
	if err != nil {
		return "", err
	}
	output, err := compiled.JSON(data, &gotemplate.Budget{})
	return string(output.JSON), err
}

// renderPlainly is how Cluster API renders a template: Go's engine, Sprig's functions and encoding/json's values.
func renderPlainly(text string) (string, error) {
	var values map[string]any
	utilruntime.Must(json.Unmarshal([]byte(sampleValues), &values))
	parsed, err := template.New("").Funcs(sprig.HermeticTxtFuncMap()).Parse(text)
	if err != nil {
		return "", err
	}
	var output bytes.Buffer
	if err := parsed.Execute(&output, values); err != nil {
		return "", err
	}
	value, err := yaml.YAMLToJSON(output.Bytes())
	return string(value), err
}

var sampleTemplates = []string{
	``,
	`{{ .missing }} {{ .missing.below }} {{ .object.missing }}`,
	`"{{ .big }} {{ .ratio }} {{ .big | int }} {{ add .big 1 }} {{ mulf .ratio 3 }}"`,
	`[{{ ne .missing "" }}, {{ eq .name "a" "shop" }}, {{ .name | eq "shop" }}, {{ eq .missing nil }}, {{ gt (len .list) 0 }}, {{ lt .ratio 1.0 }}]`,
	`{{ and .missing .missing.below }} {{ or .empty .name }} {{ not .on }}`,
	`{{ index . "my-key" }} {{ index .object "a" "b" }} {{ index .list 1 }} {{ "z" | index .object }} {{ index .object "none" }}`,
	"{{ range $i, $v := .list }}\n- {{ $i }}{{ $v }}{{ $.name }}{{ else }}none{{ end }}",
	"{{ range $k, $v := .object }}\n{{ $k }}: {{ toJson $v }}{{ end }}",
	`{{ range .missing }}a{{ else }}b{{ end }}{{ range 3 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ . }}{{ end }}{{ range until 9 }}{{ break }}{{ end }}`,
	`{{ with .missing }}a{{ else with .object.a }}{{ .b }}{{ end }}`,
	`{{ define "item" }}<{{ . }}>{{ end }}{{ template "item" .name }}{{ block "other" .list }}{{ first . }}{{ end }}{{ template "item" }}`,
	`{{ $v := semver .version }}{{ printf "v%d.%02d" $v.Major $v.Minor }} {{ $v }} {{ semverCompare ">=1.35" .version }} {{ (semver "1.2.3").LessThan $v }}`,
	`{{ printf "%q" (regexReplaceAll "(two:).*" .text (printf "$1 %s" .name)) }}`,
	"a: |{{ .text | nindent 2 }}",
	`{{ $d := dict "a" 1 }}{{ $_ := set $d "b" .list }}{{ $_ := merge $d .object }}{{ toJson $d }}`,
	`{{ mustMergeOverwrite (dict "a" (dict "b" 1 "x" 2)) .object | toJson }}`,
	`{{ $l := list }}{{ range .list }}{{ $l = append $l (upper .) }}{{ end }}{{ $l | uniq | sortAlpha | join "," | quote }}`,
	`{{ .missing | default "a" }} {{ coalesce .empty .missing .name }} {{ ternary 1 2 .on }} {{ empty .missing }} {{ quote .missing }} {{ .list }}`,
	`{{ .name | b64enc | b64dec | sha256sum | trunc 8 }} {{ seq 3 }} {{ slice .list 1 }} {{ (split "." .version)._1 }} {{ urlquery .text }}`,
	`{a: &x [1], b: *x}`,
}

var _ = Describe("a template", func() {
	It("gives what Cluster API's engine gives", func() {
		for _, text := range sampleTemplates {
			expected, err := renderPlainly(text)
			Expect(err).NotTo(HaveOccurred(), text)
			Expect(render(text, sampleData())).To(Equal(expected), text)
		}
	})

	It("gives the same bytes in 1,000 runs, and leaves its data as it is", func() {
		const text = `{{ $_ := set .object "new" (len .object) }}{{ $m := dict }}
			{{- list (keys .object) (values .object) (merge (dict "a" $m "b" $m) (dict "a" (dict "k" 1) "b" (dict "k" 2))) | toJson }}`
		data := sampleData()
		for range 1000 {
			Expect(render(text, data)).To(Equal(`[["a","m","new","z"],[{"b":"c"},[1],3,1],{"a":{"k":1},"b":{"k":2}}]`))
		}
		Expect(data).To(Equal(sampleData()))
	})

	It("can call every function on the list", func() {
		for _, name := range gotemplate.Functions() {
			Expect(render(`{{ if false }}{{ `+name+` }}{{ end }}a`, sampleData())).To(Equal(`"a"`), name)
		}
	})

	It("cannot call a function that depends on the clock, chance, the host or the environment", func() {
		for name := range strings.FieldsSeq(`now ago date toDate unixEpoch durationRound randInt randAlpha shuffle uuidv4 genPrivateKey genCA
			genSelfSignedCert bcrypt htpasswd derivePassword encryptAES env expandenv getHostByName osBase call _step`) {
			_, err := gotemplate.Compile(`{{ if false }}{{ print (` + name + `) }}{{ end }}`)
			Expect(err).To(MatchError(ContainSubstring(`function "%s" is not available`, name)))
		}
	})

	const longString = `{{ $s := repeat 100000 "ab" }}`
	DescribeTable("is refused",
		func(text, message string) {
			_, err := render(text, sampleData())
			Expect(err).To(MatchError(ContainSubstring(message)))
		},
		Entry("for printing an address", `{{ printf "%p" .list }}`, "address"),
		Entry("for printing a nested pointer", `{{ printf "%d" (list (semver "1.2.3")) }}`, "result of semver"),
		Entry("for a long loop that prints nothing", `{{ range 9000000000000 }}{{ end }}`, "too much work"),
		Entry("for nested loops", `{{ $l := until 999 }}{{ range $l }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}{{ end }}`, "too much work"),
		Entry("for a loop with a long body", `{{ range 20000 }}{{ $a := and `+strings.Repeat("1 ", 4000)+`}}{{ end }}`, "too much work"),
		Entry("for endless recursion", `{{ define "a" }}{{ template "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`, "too much work"),
		Entry("for comparing long strings in a loop", longString+`{{ range 1000 }}{{ if eq $s $s }}{{ end }}{{ end }}`, "too much work"),
		Entry("for a slow search", `{{ regexMatch "(a|b){1000}c" (repeat 100000 "ab") }}`, "too much work"),
		Entry("for a search that restarts at each match", `{{ regexReplaceAll "a*b|a" (repeat 100000 "a") "" }}`, "too much work"),
		Entry("for an expression that is slow to parse", `{{ range 9 }}{{ regexMatch "(?i)[B-\\x{1e942}]" "a" }}{{ end }}`, "too much work"),
		Entry("for a method that parses its argument", `{{ "a" | (semver "1.2.3").SetPrerelease }}`, `".SetPrerelease" is not available`),
		Entry("for a long version", `{{ semver (print "1.2.3-" (repeat 300 "a")) }}`, "at most 256 bytes"),
		Entry("for comparing all pairs of a long list", `{{ uniq (until 20000) }}`, "too much work"),
		Entry("for endless output", `{{ range 100000 }}`+strings.Repeat("a", 100)+`{{ end }}`, "output is larger"),
		Entry("for a string that doubles", `{{ $s := "a" }}{{ range 64 }}{{ $s = print $s $s }}{{ end }}`, "value that is larger"),
		Entry("for a list that doubles", `{{ $l := list }}{{ range 64 }}{{ $l = list $l $l }}{{ end }}`, "value that is larger"),
		Entry("for a dict that grows through an alias",
			longString+`{{ $d := dict }}{{ $l := list $d $d $d $d }}{{ $_ := set $d "a" $s }}{{ if eq $l $l }}{{ end }}`, "value that is larger"),
		Entry("for a dict that contains itself", `{{ $d := dict }}{{ $_ := set $d "a" $d }}{{ $d }}`, "contains itself"),
		Entry("for a huge repeat", `{{ repeat 9000000000000 "a" }}`, "value that is larger"),
		Entry("for a huge indent", `{{ indent 9000000000000 "a" }}`, "value that is larger"),
		Entry("for a huge sequence", `{{ seq 2000000000 }}`, "value that is larger"),
		Entry("for a sequence that overflows", `{{ untilStep 9223372036854775806 9223372036854775807 5 }}`, "value that is larger"),
		Entry("for a huge replace", longString+`{{ replace "" $s $s }}`, "value that is larger"),
		Entry("for a huge join", longString+`{{ join $s (until 20000) }}`, "value that is larger"),
		Entry("for a huge width", `{{ printf "%999999v" (until 20000) }}`, "value that is larger"),
		Entry("for a huge width as an argument", `{{ printf "%*v" 999999 (until 20000) }}`, "value that is larger"),
		Entry("for YAML aliases that multiply", longString+`[&a {{ $s }}{{ repeat 9000 ", *a" }}]`, "value that is larger"),
		Entry("for a YAML alias of itself", `&a [*a]`, "value that is larger"),
	)

	It("has room for a loop over the longest list that a param can be", func() {
		value, err := render("{{ range until 2000 }}\n- {name: {{ printf \"disk-%d\" . | quote }}, sizeGiB: {{ $.big }}}{{ end }}", sampleData())
		Expect(err).NotTo(HaveOccurred())
		Expect(value).To(HaveSuffix(`{"name":"disk-1999","sizeGiB":1000000}]`))
	})

	DescribeTable("is known to read",
		func(text string, want ...string) {
			compiled, err := gotemplate.Compile(text)
			Expect(err).NotTo(HaveOccurred())
			var paths []string
			for _, path := range compiled.References() {
				paths = append(paths, strings.Join(path, "."))
			}
			Expect(paths).To(ConsistOf(want))
		},
		Entry("fields", `{{ .a.b | default $.c }}{{ (.d).e }}`, "a.b", "c", "d", "d.e"),
		Entry("keys", `{{ index . "a-b" "c" }}{{ index .d .e "f" }}`, "a-b.c", "d", "e"),
		Entry("through with and variables", `{{ with .a }}{{ .b }}{{ else }}{{ .c }}{{ end }}{{ $v := .d }}{{ $v.e }}`, "a", "a.b", "c", "d", "d.e"),
		Entry("a list, and not its items' fields", `{{ range $v := .a }}{{ .b }}{{ $v.c }}{{ $.d }}{{ end }}`, "a", "d"),
		Entry("everything that it passes on", `{{ define "t" }}{{ .a }}{{ end }}{{ template "t" . }}`, ""),
	)
})

// FuzzTemplate checks that a template that is accepted gives what it would give without the inserted hooks.
func FuzzTemplate(f *testing.F) {
	for _, text := range sampleTemplates {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := render(text, sampleData())
		if err != nil || strings.Contains(text, "keys") || strings.Contains(text, "values") {
			return // Sprig's keys and values have no order.
		}
		if want, err := renderPlainly(text); err != nil || got != want {
			t.Fatalf("%s gives %s, want %s (%v)", text, got, want, err)
		}
	})
}
