package injection

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	shellShebang = regexp.MustCompile(`^#!.*\b(ba|da)?sh\b`)
	// shellSafe matches what needs no quotes in any shell.
	shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
)

// literal is a part of a script that the shell takes as it is, but for the special characters.
type literal struct {
	start, end int
	special    string
}

// changesScript is true unless each occurrence of the value lies within one literal of the script.
func changesScript(script, value string) bool {
	if shellSafe.MatchString(value) {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return true
	}
	literals := quotedLiterals(file)
	return anyOccurrence(script, value, func(start, end int) bool {
		return !slices.ContainsFunc(literals, func(l literal) bool {
			return l.start <= start && end <= l.end && !strings.ContainsAny(value, l.special)
		})
	})
}

// quotedLiterals returns the text between quotes and in here-documents.
func quotedLiterals(file *syntax.File) []literal {
	const expansions = "$`\\"
	var literals []literal
	addParts := func(parts []syntax.WordPart, special string) {
		for _, part := range parts {
			if lit, isLit := part.(*syntax.Lit); isLit {
				// The position at which a here-document ends is past its delimiter, so go by the length.
				start := int(lit.Pos().Offset())
				literals = append(literals, literal{start, start + len(lit.Value), special})
			}
		}
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.SglQuoted:
			if !node.Dollar {
				literals = append(literals, literal{int(node.Left.Offset()) + 1, int(node.Right.Offset()), "'"})
			}
		case *syntax.DblQuoted:
			addParts(node.Parts, expansions+`"`)
		case *syntax.Redirect:
			if node.Hdoc != nil {
				addParts(node.Hdoc.Parts, expansions+"\t")
			}
		case *syntax.CmdSubst:
			// A backquote ends the substitution even between quotes.
			return !node.Backquotes
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause:
			// Quoted text is evaluated here.
			return false
		}
		return true
	})
	return literals
}
