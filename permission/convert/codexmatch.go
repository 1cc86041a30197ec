package convert

import (
	"slices"
	"strings"

	"go.starlark.net/syntax"
)

// CodexMayRestrict reports whether a rule in a Codex .rules file could forbid a command line, or prompt for it.
// It errs toward yes: a rule's words may stand anywhere in the line, and a rule that is computed matches all.
func CodexMayRestrict(rules []byte, line string) bool {
	file, err := new(syntax.FileOptions).Parse("", rules, 0)
	if err != nil {
		return true
	}
	spaced := strings.NewReplacer(";", " ", "&", " ", "|", " ", "\n", " ", "\t", " ", "/", " ").Replace
	line = " " + spaced(strings.NewReplacer(`'`, "", `"`, "", `\`, "").Replace(line)) + " "
	mayOccur := func(word string) bool {
		return strings.Contains(line, " "+strings.TrimSpace(spaced(word))+" ") || strings.ContainsAny(word, `'"\`)
	}
	return slices.ContainsFunc(file.Stmts, func(statement syntax.Stmt) bool {
		name, call := calledIn(statement)
		if name != "prefix_rule" {
			return name != "network_rule" && name != "host_executable"
		}
		args := arguments(call, "pattern", "decision")
		if decision, _ := literalText(args["decision"]); decision == "allow" || args["decision"] == nil && args["*"] == nil {
			return false
		}
		choices, _ := literalPattern(args["pattern"]) // the words after a computed one may be any
		return !slices.ContainsFunc(choices, func(words []string) bool { return !slices.ContainsFunc(words, mayOccur) })
	})
}

// calledIn returns the name of the function that a statement calls, or "".
func calledIn(statement syntax.Stmt) (string, *syntax.CallExpr) {
	expression, ok := statement.(*syntax.ExprStmt)
	if !ok {
		return "", nil
	}
	call, ok := expression.X.(*syntax.CallExpr)
	if !ok {
		return "", nil
	}
	function, ok := call.Fn.(*syntax.Ident)
	if !ok {
		return "", nil
	}
	return function.Name, call
}
