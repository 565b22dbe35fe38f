package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"
)

const (
	formatText = "text"
	formatJSON = "json"
	formatYAML = "yaml"
)

// output is the flag -o.
type output struct {
	format  string
	formats []string
}

// addOutput gives a command -o. The first format is the default.
func addOutput(cmd *cobra.Command, formats ...string) *output {
	o := &output{format: formats[0], formats: formats}
	cmd.Flags().VarP(o, "output", "o", "one of "+strings.Join(formats, ", "))
	utilruntime.Must(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return o
}

func (o *output) String() string { return o.format }

func (o *output) Type() string { return "format" }

func (o *output) Set(format string) error {
	if !slices.Contains(o.formats, format) {
		return fmt.Errorf("use one of %s", strings.Join(o.formats, ", "))
	}
	o.format = format
	return nil
}

// report prints the value as JSON or YAML, or calls text for the text format.
func (o *output) report(out io.Writer, value any, text func(*page)) error {
	var data []byte
	var err error
	switch o.format {
	case formatText:
		p := &page{palette: paletteFor(out)}
		text(p)
		data = p.Bytes()
	case formatYAML:
		data, err = yaml.Marshal(value)
	default:
		data, err = json.MarshalIndent(value, "", "    ")
		data = append(data, '\n')
	}
	if err == nil {
		_, err = out.Write(data)
	}
	return err
}

// objects prints YAML documents, or a List in JSON. kubectl apply reads either.
func (o *output) objects(out io.Writer, objects []map[string]any) error {
	if o.format == formatJSON {
		return o.report(out, map[string]any{"apiVersion": "v1", "kind": "List", "items": append([]map[string]any{}, objects...)}, nil)
	}
	for _, object := range objects {
		if _, err := io.WriteString(out, "---\n"); err != nil {
			return err
		}
		if err := o.report(out, object, nil); err != nil {
			return err
		}
	}
	return nil
}

// page is a buffer for the text format.
type page struct {
	bytes.Buffer
	palette
}

// line adds one line. Its arguments may come from a file or a tenant, so plain strings lose their control characters.
func (p *page) line(format string, args ...any) {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = printable(text)
		}
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// gap adds a blank line, unless the page is empty.
func (p *page) gap() {
	if p.Len() > 0 {
		p.line("")
	}
}

// printable replaces control characters, so that text cannot inject terminal escape sequences.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// palette is true if text is to have colour.
type palette bool

// painted is text that may hold colour codes.
type painted string

func paletteFor(out io.Writer) palette {
	file, ok := out.(*os.File)
	return palette(ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

func (p palette) bad(text string) painted    { return p.paint("31", text) }
func (p palette) good(text string) painted   { return p.paint("32", text) }
func (p palette) notice(text string) painted { return p.paint("33", text) }

func (p palette) paint(code, text string) painted {
	if !p {
		return painted(printable(text))
	}
	return painted("\x1b[" + code + "m" + printable(text) + "\x1b[0m")
}

// count formats a number with its noun, in the singular or the plural.
func count[N int | int32 | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
