package gotemplate

import (
	"slices"
	"strconv"
	"text/template/parse"
)

// text/template cannot count its own work, so calls of these hooks are inserted into the parse tree.
const (
	// stepHook runs at the start of each loop iteration and each template call.
	stepHook = "_step"
	// printHook gets each value that is printed.
	printHook = "_print"
	// measureHook gets the values that range and index walk or hash.
	measureHook = "_measure"
	// compareHook gets the operands of comparisons.
	compareHook = "_compare"
)

var (
	comparisons = []string{"eq", "ne", "lt", "le", "gt", "ge"}
	// constantTime are the built-in functions whose work does not depend on the size of the data.
	constantTime = []string{"and", "or", "not", "len", "index"}
	// versionComparisons are the only methods that may be called with an argument. The others parse it, and are not counted.
	versionComparisons = []string{"Compare", "Equal", "LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"}
)

// instrumentBody charges each run of a body by the length of its source, which bounds the work of interpreting it.
func (t *Template) instrumentBody(body *parse.ListNode, baseCost int) {
	cost := baseCost + costOfSourceByte*len(body.String())
	t.instrument(body)
	number := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: body.Pos, IsInt: true, Int64: int64(cost), Text: strconv.Itoa(cost)}
	step := &parse.ActionNode{NodeType: parse.NodeAction, Pos: body.Pos, Pipe: pipe(call(stepHook, body.Pos, number))}
	body.Nodes = slices.Insert(body.Nodes, 0, parse.Node(step))
}

func (t *Template) instrument(node parse.Node) {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			t.instrumentAll(node.Nodes...)
		}
	case *parse.ActionNode:
		t.instrument(node.Pipe)
		if len(node.Pipe.Decl) == 0 {
			node.Pipe.Cmds = append(node.Pipe.Cmds, call(printHook, node.Pos))
		}
	case *parse.IfNode:
		t.instrumentAll(node.Pipe, node.List, node.ElseList)
	case *parse.WithNode:
		t.instrumentAll(node.Pipe, node.List, node.ElseList)
	case *parse.RangeNode:
		t.instrumentAll(node.Pipe, node.ElseList)
		node.Pipe.Cmds = append(node.Pipe.Cmds, call(measureHook, node.Pos))
		t.instrumentBody(node.List, costOfIteration)
	case *parse.TemplateNode:
		t.instrument(node.Pipe)
	case *parse.ChainNode:
		t.instrument(node.Node)
	case *parse.PipeNode:
		if node != nil {
			t.instrumentPipe(node)
		}
	case *parse.IdentifierNode:
		if !slices.Contains(comparisons, node.Ident) && !slices.Contains(constantTime, node.Ident) {
			t.functions[node.Ident] = true
		}
	}
}

func (t *Template) instrumentAll(nodes ...parse.Node) {
	for _, node := range nodes {
		t.instrument(node)
	}
}

func (t *Template) instrumentPipe(node *parse.PipeNode) {
	var commands []*parse.CommandNode
	for i, command := range node.Cmds {
		t.instrumentAll(command.Args...)
		hasArguments := i > 0 || len(command.Args) > 1
		if method := methodOf(command); hasArguments && method != "" && !slices.Contains(versionComparisons, method) {
			t.functions["."+method] = true // It is not on the list, so it is refused.
		}
		var hook string
		var operands []parse.Node
		switch name := functionOf(command); {
		case slices.Contains(comparisons, name):
			hook, operands = compareHook, command.Args[1:]
		case name == "index" && len(command.Args) > 1:
			hook, operands = measureHook, command.Args[2:]
		}
		for j, operand := range operands {
			switch operand.(type) {
			case *parse.FieldNode, *parse.VariableNode, *parse.DotNode, *parse.ChainNode, *parse.PipeNode:
				operands[j] = pipe(call(hook, operand.Position(), operand))
			}
		}
		if hook != "" && i > 0 {
			commands = append(commands, call(hook, command.Pos)) // The value that is piped in is an operand too.
		}
		commands = append(commands, command)
	}
	node.Cmds = commands
}

// functionOf is the name of the function that a command calls, or empty.
func functionOf(command *parse.CommandNode) string {
	if identifier, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return identifier.Ident
	}
	return ""
}

// methodOf is the last field of a command's first word, or empty.
func methodOf(command *parse.CommandNode) string {
	var fields []string
	switch node := command.Args[0].(type) {
	case *parse.FieldNode:
		fields = node.Ident
	case *parse.VariableNode:
		fields = node.Ident[1:]
	case *parse.ChainNode:
		fields = node.Field
	}
	if len(fields) == 0 {
		return ""
	}
	return fields[len(fields)-1]
}

func call(function string, at parse.Pos, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{parse.NewIdentifier(function).SetPos(at)}, args...)}
}

func pipe(command *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Pos: command.Pos, Cmds: []*parse.CommandNode{command}}
}
