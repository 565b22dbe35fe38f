package clusterclass

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	v1 "github.com/tenantry-io/tenantry/api/v1alpha1"
)

// splitByCondition gives each operation whose template is wholly inside an if a patch of its own, which is enabled by that
// if. Otherwise the template could print nothing, which is refused. The operations stay in order.
func splitByCondition(patch v1.Patch) []v1.Patch {
	var parts []v1.Patch
	for _, definition := range patch.Definitions {
		isNew := true
		for _, operation := range definition.JSONPatches {
			enabledIf := patch.EnabledIf
			if condition := conditionOf(operation); condition != "" {
				enabledIf = fmt.Sprintf("{{ if %s }}%s{{ end }}", condition, cmp.Or(patch.EnabledIf, "true"))
			}
			if len(parts) == 0 {
				parts = append(parts, v1.Patch{Name: patch.Name, Description: patch.Description, EnabledIf: enabledIf})
			} else if parts[len(parts)-1].EnabledIf != enabledIf {
				parts = append(parts, v1.Patch{Name: fmt.Sprintf("%s-part%d", patch.Name, len(parts)+1), EnabledIf: enabledIf})
				isNew = true
			}
			part := &parts[len(parts)-1]
			if isNew {
				part.Definitions = append(part.Definitions, v1.PatchDefinition{Target: definition.Target, MachineTypes: definition.MachineTypes})
				isNew = false
			}
			last := &part.Definitions[len(part.Definitions)-1]
			last.JSONPatches = append(last.JSONPatches, operation)
		}
	}
	return parts
}

// conditionOf returns the pipeline without which an operation's template prints nothing, or "".
func conditionOf(operation clusterv1.JSONPatch) string {
	if operation.ValueFrom == nil {
		return ""
	}
	tree := parse.New("value")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(operation.ValueFrom.Template, "", "", map[string]*parse.Tree{}); err != nil {
		return "" // The profile's validation reports it.
	}
	nodes := slices.DeleteFunc(tree.Root.Nodes, func(node parse.Node) bool { return strings.TrimSpace(node.String()) == "" })
	if len(nodes) != 1 {
		return ""
	}
	var branch parse.BranchNode
	switch node := nodes[0].(type) {
	case *parse.IfNode:
		branch = node.BranchNode
	case *parse.WithNode:
		branch = node.BranchNode
	case *parse.RangeNode:
		branch = node.BranchNode
	default:
		return ""
	}
	if branch.ElseList != nil {
		return ""
	}
	branch.Pipe.Decl = nil
	return branch.Pipe.String()
}
