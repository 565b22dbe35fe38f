package bootstrapdata

import (
	"encoding/json"
	"net/url"
	"path"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
	"sigs.k8s.io/yaml"
)

// parseCloudConfig reads bootstrap data as cloud-init would. Jinja changes nothing in a text that opens no tag.
func parseCloudConfig(data []byte) any {
	GinkgoHelper()
	Expect(string(data)).NotTo(MatchRegexp(`\{[{%#]`), "a Jinja tag")
	var config map[string]any
	Expect(yaml.UnmarshalStrict(data, &config)).To(Succeed(), "%s", data)
	for _, item := range config["write_files"].([]any) {
		file := item.(map[string]any)
		file["content"] = parseFile(file["path"].(string), file["content"].(string))
	}
	commands := config["runcmd"].([]any)
	for i, command := range commands {
		commands[i] = parseShell(command.(string))
	}
	return config
}

// parseIgnition reads bootstrap data as Ignition would.
func parseIgnition(data []byte) any {
	GinkgoHelper()
	var config map[string]any
	Expect(json.Unmarshal(data, &config)).To(Succeed())
	for _, item := range config["storage"].(map[string]any)["files"].([]any) {
		file := item.(map[string]any)
		content, err := url.PathUnescape(strings.TrimPrefix(file["contents"].(map[string]any)["source"].(string), "data:,"))
		Expect(err).NotTo(HaveOccurred())
		file["contents"] = parseFile(file["path"].(string), content)
	}
	return config
}

// fileText is a file's content, which always ends in one newline.
type fileText string

var documentStart = regexp.MustCompile(`(?m)^---\n`)

func parseFile(name, content string) any {
	GinkgoHelper()
	switch path.Ext(name) {
	case ".sh":
		return parseShell(content)
	case ".yaml", ".yml":
		var documents []any
		for _, text := range documentStart.Split(content, -1) {
			var document any
			Expect(yaml.UnmarshalStrict([]byte(text), &document)).To(Succeed(), content)
			documents = append(documents, readFlags(document))
		}
		return documents
	}
	return fileText(strings.TrimRight(content, "\n"))
}

// variableReference matches what the kubelet replaces in a container's args and env.
var variableReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// readFlags changes kubeadm's args and env into what the programs would be given.
func readFlags(tree any) any {
	fields, _ := tree.(map[string]any)
	for key, value := range fields {
		items, _ := value.([]any)
		for _, item := range items {
			entry, _ := item.(map[string]any)
			text, _ := entry["value"].(string)
			switch key {
			case "extraArgs", "extraEnvs":
				entry["value"] = variableReference.ReplaceAllStringFunc(text, func(reference string) string {
					if reference == "$$" {
						return "$"
					}
					return "a variable's value"
				})
			case "kubeletExtraArgs":
				// systemd splits the kubelet's flags at white space, and the kubelet splits its labels at commas.
				entry["value"] = list(strings.Fields(text))
				if entry["name"] == "node-labels" {
					entry["pairs"] = list(strings.Split(text, ","))
				}
			}
		}
		readFlags(value)
	}
	return tree
}

// parseShell returns the words of each command, expanded with no variable set. It runs nothing.
func parseShell(script string) any {
	GinkgoHelper()
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	Expect(err).NotTo(HaveOccurred(), script)
	var commands []any
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, isCall := node.(*syntax.CallExpr); isCall {
			words, err := expand.Fields(nil, call.Args...)
			Expect(err).NotTo(HaveOccurred(), script)
			commands = append(commands, list(words))
		}
		return true
	})
	return commands
}

func list(words []string) []any {
	items := make([]any, len(words))
	for i, word := range words {
		items[i] = word
	}
	return items
}

// replaced returns a copy of parsed data with the replacements made within its keys and strings.
func replaced(tree any, replacer *strings.Replacer) any {
	switch node := tree.(type) {
	case string:
		return replacer.Replace(node)
	case fileText:
		return fileText(strings.TrimRight(replacer.Replace(string(node)), "\n"))
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			items[i] = replaced(item, replacer)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for key, value := range node {
			fields[replacer.Replace(key)] = replaced(value, replacer)
		}
		return fields
	}
	return tree
}
