package approval

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// Summary is the call on one line, safe to print: who wants what.
func (p Pending) Summary() string {
	return display.Line(cmp.Or(p.Agent, "an agent") + " wants to " + p.Act)
}

func (p Pending) question() string { return strings.TrimSpace(p.Act + "? " + p.Because) }

// act puts the asked accesses in words. It takes them from the request, where their secrets are masked.
func (r Request) act(home string) string {
	place := check.Place{Home: resolve.FromOS(home), Project: resolve.FromOS(r.Project)}
	var acts []string
	for _, a := range r.Accesses {
		if a.Asked && a.Resource != "" {
			acts = append(acts, cmp.Or(a.Act, place.Act(a.Mode, a.Resource)))
		}
	}
	return cmp.Or(check.Few(acts), "call "+r.Tool)
}

// Abbreviate writes a file of the project as ./NAME, so that a short line has room for the name.
func Abbreviate(resource, project string) string {
	rest, inside := strings.CutPrefix(resource, "filesystem"+resolve.FromOS(project))
	if inside && project != "" && (rest == "" || rest[0] == '/') {
		return "." + rest
	}
	return resource
}

// String gives the access in words.
func (a Access) String() string {
	switch {
	case a.Resource == "":
		return "something unknown"
	case a.Tree:
		return a.Mode.Words() + " " + a.Resource + " and all below it"
	}
	return a.Mode.Words() + " " + a.Resource
}

// Argument is one argument as people read it. It is not escaped.
type Argument struct {
	Name string `json:"name"` // empty if the arguments are no object
	Text string `json:"text"` // a string as it is, and any other value as JSON
}

// Arguments returns the call's arguments, short ones first, so that a long text cannot push a path out of sight.
func (p Pending) Arguments() []Argument {
	var values map[string]jsontext.Value
	if len(p.Args) > 0 && json.Unmarshal(p.Args, &values) != nil {
		return []Argument{{Text: string(p.Args)}}
	}
	var args []Argument
	for name, value := range values {
		arg := Argument{Name: name}
		if value.Kind() != '"' || json.Unmarshal(value, &arg.Text) != nil || arg.Text == "" {
			arg.Text = string(value)
		}
		args = append(args, arg)
	}
	slices.SortFunc(args, func(a, b Argument) int { return cmp.Or(len(a.Text)-len(b.Text), cmp.Compare(a.Name, b.Name)) })
	return args
}

// maxLeading is how many asked accesses come before the arguments, which a wide glob would push out of sight.
const maxLeading = 5

// Describe is all that a person should know before answering, safe to print. The question and the asked
// accesses come first, then the arguments. Only Wombat's own words start a line.
func (p Pending) Describe() string { return p.Preview(math.MaxInt) }

// Preview is Describe cut to about limit bytes. It says what was left out and how to see it.
func (p Pending) Preview(limit int) string {
	d := description{room: limit}
	d.line("question", p.question())
	if p.Always != nil {
		d.line("always", "would let agents "+p.Always.Words)
	}
	return p.details(&d)
}

// Dialog is Preview for a client's own dialog, which may show only the first lines.
func (p Pending) Dialog(limit int) string {
	d := description{room: limit}
	fmt.Fprintf(&d, "Wombat: %s\n", display.Line(p.question()))
	return p.details(&d)
}

func (p Pending) details(d *description) string {
	d.line("agent", cmp.Or(p.Agent, "unknown"))
	d.line("tool", p.Tool)
	d.line("project", p.Project)
	asked := slices.DeleteFunc(slices.Clone(p.Accesses), func(a Access) bool { return !a.Asked })
	first, rest := asked[:min(len(asked), maxLeading)], asked[min(len(asked), maxLeading):]
	if d.asks(first); len(rest) > 0 {
		d.line("and", fmt.Sprintf("%d more, after the arguments", len(rest)))
	}
	for _, arg := range p.Arguments() {
		d.argument(arg)
	}
	d.asks(rest)
	for _, a := range p.Accesses {
		if !a.Asked {
			d.line("may also", a.String())
		}
	}
	if d.omitted > 0 {
		fmt.Fprintf(d, "NOT SHOWN %d more bytes: run `wombat pending %s`\n", d.omitted, p.ID)
	}
	return d.String()
}

// description is labelled lines. What does not fit is counted and not escaped, so a huge argument costs little.
type description struct {
	strings.Builder
	room, omitted int
}

func (d *description) line(label, text string) {
	kept := text[:min(len(text), max(d.room-d.Len(), 0))]
	if d.omitted += len(text) - len(kept); kept != "" {
		fmt.Fprintf(d, "%-10s%s\n", label, display.Line(kept))
	}
}

// asks names the ground of several accesses in a row once, after the last.
func (d *description) asks(accesses []Access) {
	for i, a := range accesses {
		d.line("asks to", a.String())
		if i+1 == len(accesses) || accesses[i+1].Grant != a.Grant || accesses[i+1].Reason != a.Reason {
			d.line("  grant", a.Grant)
			d.line("  comment", a.Comment)
			d.line("  reason", a.Reason)
		}
	}
}

func (d *description) argument(arg Argument) {
	if !strings.Contains(arg.Text, "\n") {
		d.line("argument", arg.Name+": "+arg.Text)
		return
	}
	d.line("argument", arg.Name+":")
	for part := range strings.SplitSeq(arg.Text, "\n") {
		if d.Len() >= d.room {
			d.omitted += len(part) + 1
			continue
		}
		code := strings.TrimLeft(part, "\t")
		d.line("", "│ "+strings.Repeat("    ", len(part)-len(code))+code)
	}
}
