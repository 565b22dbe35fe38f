package gotemplate

import (
	"maps"
	"slices"
	"text/template/parse"
)

// scope maps "." and the variables to the path into the data that each stands for. One that holds a computed value
// has no entry: what it was computed from has been recorded already.
type scope map[string][]string

type referenceFinder struct{ found [][]string }

// findReferences needs only the root template, since a named template sees no more than what is passed to it.
func findReferences(root *parse.ListNode) [][]string {
	finder := &referenceFinder{}
	finder.list(root, scope{".": {}, "$": {}})
	slices.SortFunc(finder.found, slices.Compare)
	return slices.CompactFunc(finder.found, slices.Equal)
}

func (f *referenceFinder) list(list *parse.ListNode, outer scope) {
	if list == nil {
		return
	}
	current := maps.Clone(outer)
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			f.pipe(node.Pipe, current)
		case *parse.TemplateNode:
			f.pipe(node.Pipe, current)
		case *parse.IfNode:
			f.branch(&node.BranchNode, current)
		case *parse.WithNode:
			f.branch(&node.BranchNode, current)
		case *parse.RangeNode:
			f.branch(&node.BranchNode, current)
		}
	}
}

func (f *referenceFinder) branch(node *parse.BranchNode, outer scope) {
	inner := maps.Clone(outer)
	path, isPath := f.pipe(node.Pipe, inner)
	f.list(node.ElseList, inner)
	switch {
	case node.NodeType == parse.NodeWith && isPath:
		inner["."] = path
	case node.NodeType != parse.NodeIf:
		delete(inner, ".")
		for _, variable := range node.Pipe.Decl {
			delete(inner, variable.Ident[0])
		}
	}
	f.list(node.List, inner)
}

// pipe records what a pipeline reads, and returns the path of its value if that is a part of the data.
func (f *referenceFinder) pipe(node *parse.PipeNode, s scope) (path []string, isPath bool) {
	if node == nil {
		return nil, false
	}
	for _, command := range node.Cmds {
		path, isPath = f.command(command, s)
	}
	for _, variable := range node.Decl {
		switch {
		case node.IsAssign:
			// An assignment may not run, so the variable keeps the path that it was declared with.
		case isPath:
			s[variable.Ident[0]] = path
		default:
			delete(s, variable.Ident[0])
		}
	}
	return path, isPath
}

func (f *referenceFinder) command(node *parse.CommandNode, s scope) (path []string, isPath bool) {
	args := node.Args
	if functionOf(node) == "index" && len(args) > 1 {
		// A name with a dash can only be read as index . "NAME".
		path, isPath = f.operand(args[1], s)
		for args = args[2:]; len(args) > 0; args = args[1:] {
			key, isText := args[0].(*parse.StringNode)
			if !isText {
				break
			}
			path = slices.Concat(path, []string{key.Text})
		}
	} else {
		path, isPath = f.operand(args[0], s)
		args = args[1:]
	}
	f.record(path, isPath)
	for _, arg := range args {
		f.record(f.operand(arg, s))
	}
	return path, isPath && len(args) == 0
}

func (f *referenceFinder) operand(node parse.Node, s scope) (path []string, isPath bool) {
	var fields []string
	switch node := node.(type) {
	case *parse.DotNode:
		path, isPath = s["."]
	case *parse.FieldNode:
		path, isPath = s["."]
		fields = node.Ident
	case *parse.VariableNode:
		path, isPath = s[node.Ident[0]]
		fields = node.Ident[1:]
	case *parse.ChainNode:
		path, isPath = f.operand(node.Node, s)
		fields = node.Field
	case *parse.PipeNode:
		path, isPath = f.pipe(node, s)
	}
	return slices.Concat(path, fields), isPath
}

func (f *referenceFinder) record(path []string, isPath bool) {
	if isPath {
		f.found = append(f.found, path)
	}
}
