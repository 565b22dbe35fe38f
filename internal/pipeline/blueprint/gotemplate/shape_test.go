package gotemplate_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"github.com/tenantry-io/tenantry/internal/pipeline/blueprint/gotemplate"
	"github.com/tenantry-io/tenantry/internal/provider/injection"
)

// fixedShapes are templates whose author means .s to be one value, in each place where YAML can have one.
var fixedShapes = []string{
	"{{ .s }}",
	"a: {{ .s }}\nb: 1",
	"a: x{{ .s }}y",
	"image:{{ .s }}",
	"- '{{ .s }}'\n- b",
	"- \"{{ .s }}\"\n- b",
	"[{{ .s }}, b]",
	"{a: {{ .s }}, b: [c]}",
	"{a: '{{ .s }}', b: \"{{ .s }}\"}",
	"a:\n  - b: |\n      run {{ .s }}\n    c: d",
	"a: >\n  {{ .s }}\nb: c",
	"a: b # {{ .s }}",
	"a: {{ .s | squote }}",
	"a: '{{ .s | toJson }}'",
	"{{ printf \"a: %s\" .s }}",
	"a: {{ .s | trim | lower | replace \"+\" \"_\" }}",
	"a: x{{ .s | trunc 4 }}",
	"a: {{ .encoded | b64dec }}",
	"{{ range .list }}\n- {{ . }}{{ end }}",
	"{{ $v := .object }}{{ with $v }}a: {{ .field }}{{ end }}",
	"{{ define \"t\" }}a: {{ .s }}{{ end }}{{ template \"t\" . }}",
}

func fromTenant(text string) gotemplate.Data {
	return gotemplate.Data{
		Values: map[string]any{
			"s": text, "encoded": base64.StdEncoding.EncodeToString([]byte(text)), "list": []any{text, "b"},
			"object": map[string]any{"field": text}, "labels": map[string]any{text: "v"}, "platform": "a: b",
		},
		Untrusted: map[string]bool{"s": true, "encoded": true, "list": true, "object": true, "labels": true},
	}
}

// skeleton spells the keys and items of a JSON value.
func skeleton(text string) string {
	var spell func(any) string
	spell = func(value any) string {
		var parts []string
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				parts = append(parts, spell(item))
			}
			return fmt.Sprint(parts)
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				parts = append(parts, fmt.Sprintf("%q=%s", key, spell(value[key])))
			}
			return "{" + strings.Join(parts, " ") + "}"
		}
		return "_"
	}
	var value any
	utilruntime.Must(json.Unmarshal([]byte(text), &value))
	return spell(value)
}

// keepsShape renders with a tenant's text. It is an error if that is accepted and has other keys or items than a word gives.
func keepsShape(template, text string) (accepted bool, err error) {
	got, err := render(template, fromTenant(text))
	if err != nil {
		return false, nil
	}
	want, err := render(template, fromTenant("word"))
	if err == nil && skeleton(got) != skeleton(want) {
		err = fmt.Errorf("%q with %q gives %s", template, text, got)
	}
	return true, err
}

var pieces = []string{
	"a", "key", "1", " ", "  ", "\t", "\n", "\n  ", "\n    ", "\r", "\u0085", "\u2028", "\u2029", "\ufeff", ":", ": ", "-", "- ", "?", "? ", ",", "#", " #",
	"'", "\"", "\\", "[", "]", "{", "}", "&a ", "*a", "!", "!!map ", "|", ">", "<<: ", "---", "...", "~", "%", "é", "\ua03a", "\ua00a",
	"\nevil: x", "'\n- 'x", "\"\n- \"x", "', evil: '", ", x",
}

var _ = Describe("a tenant's string", func() {
	It("never adds a key or an item, whatever it is", func() {
		random := rand.New(rand.NewPCG(14, 0))
		var accepted, refused int
		for range 400 {
			var text strings.Builder
			for range random.IntN(5) {
				text.WriteString(pieces[random.IntN(len(pieces))])
			}
			for _, template := range fixedShapes {
				ok, err := keepsShape(template, text.String())
				Expect(err).NotTo(HaveOccurred())
				if ok {
					accepted++
				} else {
					refused++
				}
			}
		}
		Expect(accepted).To(BeNumerically(">", 1000))
		Expect(refused).To(BeNumerically(">", 1000))
	})

	DescribeTable("is refused, by its variable's name,",
		func(template, text, variable string) {
			_, err := render(template, fromTenant(text))
			Expect(err).To(Equal(&gotemplate.ShapeError{Variables: []string{variable}}))
		},
		Entry("for a new key", "a: {{ .s }}\nb: {{ len .list }}", "x\nevil: y", "s"),
		Entry("for a new item", "- '{{ first .list }}'", "x'\n- 'y", "list"),
		Entry("for a key that replaces another", "{a: {{ .s }}, b: 1\n}", "1, c: 2 #", "s"),
		Entry("when it is empty and makes a key of what precedes it", "node:{{ .s }}", "", "s"),
		Entry("when it is decoded", "a: {{ b64dec .encoded }}", "{b: c}", "encoded"),
		Entry("as the key of a map", "{{ range $k, $v := .labels }}{{ $k }}: {{ $v }}{{ end }}", "a: b\nc", "labels"),
		Entry("as a key that YAML would read as another", "{{ range $k, $v := .labels }}{{ $k }}: {{ $v }}{{ end }}", "1.0", "labels"),
	)

	It("is reported, or stands in the output where the check for code finds it", func() {
		random := rand.New(rand.NewPCG(15, 0))
		var found, reported int
		for _, template := range []string{"- a {{ .s }} z", `- "a {{ .s }} z"`, "- 'a {{ .s }} z'", "- |\n  a {{ .s }} z", "- >\n  a{{ .s | nindent 2 }} z", "- |\n  a {{ quote .s }} z"} {
			compiled, err := gotemplate.Compile(template)
			Expect(err).NotTo(HaveOccurred())
			for range 400 {
				text := ";"
				for range random.IntN(4) {
					text = pieces[random.IntN(len(pieces))] + text + []string{"", `\x3b`, "\n  "}[random.IntN(3)]
				}
				output, err := compiled.JSON(fromTenant(text), &gotemplate.Budget{})
				var items []string
				if err != nil || len(output.Misread) > 0 {
					reported++
					continue
				}
				found++
				Expect(json.Unmarshal(output.JSON, &items)).To(Succeed())
				Expect(injection.Spellings(text)).To(ContainElement(Satisfy(func(spelling string) bool { return strings.Contains(items[0], spelling) })), "%q with %q", template, text)
			}
		}
		Expect(found).To(BeNumerically(">", 500))
		Expect(reported).To(BeNumerically(">", 500))
	})

	DescribeTable("is reported only if YAML reads it as other text",
		func(template, text string, isMisread bool) {
			compiled, err := gotemplate.Compile(template)
			Expect(err).NotTo(HaveOccurred())
			data := fromTenant(text)
			data.Values["mirrors"] = map[string]any{"10.0.0.1:5000": "a&b", "docker.io": "b:c", "ca": "b\nc"}
			data.Untrusted["mirrors"] = true
			output, err := compiled.JSON(data, &gotemplate.Budget{})
			Expect(err).NotTo(HaveOccurred())
			isReported := len(output.Misread) > 0
			Expect(isReported).To(Equal(isMisread), "%s", output.JSON)
		},
		Entry("before a comment", "- echo {{ .s }}", "a; id #b", true),
		Entry("as a key before a comment", "{{ range $k, $v := .labels }}- echo {{ $k }}{{ end }}", "a; id #b", true),
		Entry("with an escape", `- "echo {{ .s }}"`, `a\x3bid`, true),
		Entry("with an escaped quote", `- {{ printf "echo %s" .s | squote }}`, `a'';id`, true),
		Entry("closing the quotes", `- "echo {{ .s }}"`, `a;id" #`, true),
		Entry("with a line at the block's indentation", "- |\n  echo {{ .s }}", "a\n  id", true),
		Entry("with such a line alone", "- |\n  echo {{ .s }}", "\n  id", true),
		Entry("with lines that are folded", "- >{{ .s | nindent 2 }}", "a\n;id", true),
		Entry("beside another that gains what it loses", "- |\n  echo {{ .s }}\n- |\n  a: |{{ .mirrors.ca | nindent 4 }}", "a\n  id", true),
		Entry("after a text that differs between the runs", "- echo {{ toJson .mirrors | b64enc }} {{ .s }}", "a; id #b", true),
		Entry("not after such a text", "- echo {{ toJson .mirrors | b64enc }} {{ .s }}", "https://a", false),
		Entry("not with Windows' line ends", "a: |{{ .s | nindent 2 }}", "--a--\r\nb\r\n", false),
		Entry("not when replace indents it", "a: |\n  {{ .s | replace \"\\n\" \"\\n  \" }}", "--a--\nb", false),
		Entry("not quoted twice", "a: |\n  b={{ toJson .list | quote }}", "--a--\nb", false),
		Entry("not in JSON whose keys the masks would reorder", "a: |\n  {{ toJson .mirrors }}", "", false),
		Entry("not as it is", "- curl {{ .s }} >f", "https://a/b?c=d#e", false),
		Entry("not in quotes", "- {{ quote .s }}", "a\\x3b \"b\" #c\n", false),
		Entry("not quoted within a block", "- |\n  a: {{ quote .s }}\n  b: {{ toJson .list }}\n", "a\\x3b \"b\" <c>\n", false),
		Entry("not as a block", "a: |{{ .s | nindent 2 }}\nb: |-{{ .s | nindent 2 }}\n", "--a--\nb\n\n", false),
		Entry("not indented within a block", "- |\n  a: |{{ .s | nindent 4 }}\n  b: |{{ .s | trim | nindent 4 }}\n  c: |{{ .s | nindent 4 }}", "--a--\nb\n", false),
		Entry("not as a number", "a: {{ .s }}", "-1", false),
		Entry("not for the order of keys", "{{ range $k, $v := .mirrors }}\n- add {{ $k }} {{ quote $v }}{{ end }}", "", false),
	)

	const awkward = "it's \"a\": [b]\n- c # d"
	DescribeTable("is accepted",
		func(template, text string, want any) {
			expected, err := json.Marshal(want)
			Expect(err).NotTo(HaveOccurred())
			Expect(render(template, fromTenant(text))).To(MatchJSON(expected))
		},
		Entry("with any punctuation, if it is quoted", `[{{ quote .s }}, {{ toJson .s }}, {{ printf "%q" .s }}]`, awkward, []string{awkward, awkward, awkward}),
		Entry("in a block", "|-{{ .s | nindent 2 }}", awkward, awkward),
		Entry("inside JSON", "{{ toJson .labels }}", awkward, map[string]string{awkward: "v"}),
		Entry("with punctuation that YAML reads as text", "- {{ .s }}", "https://[fd00::1]:6443/a?b=c,d#e", []string{"https://[fd00::1]:6443/a?b=c,d#e"}),
		Entry("when it decides a branch", `{{ if and (eq .s "a: b") (contains ": " .s) (regexMatch ":" .s) }}[1]{{ end }}`, "a: b", []int{1}),
		Entry("when it is taken apart", `port: {{ index (splitList ":" .s) 1 }}`, "host:80", map[string]int{"port": 80}),
		Entry("as a version", `{{ (semver .s).Minor }}`, "v1.35.0-rc.1+a", 35),
		Entry("as the key of the author's dict", `{{ index (dict "eu-1" (list 1)) .s | toJson }}`, "eu-1", []int{1}),
		Entry("beside a platform's string that has structure", "{{ .platform }}\nc: {{ quote .s }}", "d e", map[string]string{"a": "b", "c": "d e"}),
	)
})

// FuzzTenantString is the property above, for any string.
func FuzzTenantString(f *testing.F) {
	for i, piece := range pieces {
		f.Add(uint(i), piece)
	}
	f.Fuzz(func(t *testing.T, template uint, text string) {
		// A string that has come through JSON is valid UTF-8.
		if _, err := keepsShape(fixedShapes[template%uint(len(fixedShapes))], strings.ToValidUTF8(text, "")); err != nil {
			t.Fatal(err)
		}
	})
}
