package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	goyaml "go.yaml.in/yaml/v2"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/yaml"
)

const (
	formatText     = "text"
	formatWide     = "wide"
	formatMarkdown = "markdown"
	formatJSON     = "json"
	formatYAML     = "yaml"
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
	case formatText, formatWide:
		p := newPage(out)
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
		// The object is a tree already, so it is spared the way through JSON that a struct needs.
		text, err := goyaml.Marshal(object)
		if err == nil {
			_, err = fmt.Fprintf(out, "---\n%s", text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
