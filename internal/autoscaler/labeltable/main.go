// Command labeltable writes the autoscaler's label table into the page that its argument names, between the markers.
package main

import (
	"fmt"
	"log"
	"net/url"
	"os"
	"strings"

	"github.com/tenantry-io/tenantry/internal/autoscaler"
)

const (
	begin = "<!-- Generated from internal/autoscaler/labels.yaml by make generate. -->\n"
	end   = "<!-- End of the generated table. -->\n"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: labeltable PAGE")
	}
	if err := rewrite(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func rewrite(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return fmt.Errorf("%s lacks the markers %q and %q", path, begin, end)
	}

	var table strings.Builder
	table.WriteString("| Cloud and kinds | Label | Why it differs | In the flags | Source |\n|---|---|---|---|---|\n")
	for _, cloud := range autoscaler.Clouds() {
		heading := fmt.Sprintf("%s: `%s`", cloud.Name, strings.Join(cloud.Kinds, "`, `"))
		for _, label := range cloud.Labels {
			source, err := url.Parse(label.Source)
			if err != nil {
				return err
			}
			use := "yes"
			if label.Warning != "" {
				use = "**no.** " + label.Warning
			}
			repository := strings.Join(strings.Split(source.Path, "/")[1:3], "/")
			fmt.Fprintf(&table, "| %s | `%s` | %s | %s | [%s](%s) |\n", heading, label.Key, label.Reason, use, repository, source)
			heading = ""
		}
	}
	return os.WriteFile(path, []byte(before+begin+"\n"+table.String()+"\n"+end+after), 0o644)
}
