package hook

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/resolve"
)

// systemShell stands for a tool that runs Bash, except on Windows, where it runs PowerShell.
const systemShell = "shell"

// builtin says how a CLI's tool becomes a call to the native resolver.
// Where a field lists names, spaces separate them.
type builtin struct {
	name      string
	as        string   // the native tool
	args      []rename // all others are dropped: the tool ignores them, and the resolver might not
	dir       string   // the argument that holds a working directory
	translate func(*translation) error
}

type rename struct{ from, to string }

// inert lists a CLI's tools that touch nothing, under the native tool that does the same job.
type inert struct{ as, names string }

// translation is a call being built.
type translation struct {
	input resolve.Args // as the CLI sent them
	call  resolve.Call
	args  map[string]any
}

func lists(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

// builtinCall translates a call of one of the CLI's own tools. Any other comes back as it is, with false.
func (d *dialect) builtinCall(call resolve.Call) (resolve.Call, bool, error) {
	for _, row := range d.inert {
		if lists(row.names, call.Tool) {
			call.Tool = row.as
			return call, true, nil
		}
	}
	i := slices.IndexFunc(d.tools, func(b builtin) bool { return lists(b.name, call.Tool) })
	if i < 0 {
		return call, false, nil
	}
	t := translation{input: call.Args, call: call, args: map[string]any{}}
	err := t.apply(d.tools[i])
	if err == nil {
		t.call.Args, err = resolve.ArgsOf(t.args)
	}
	return t.call, true, err
}

func (t *translation) apply(b builtin) error {
	t.call.Tool = cmp.Or(b.as, t.call.Tool)
	if b.as == systemShell {
		t.call.Tool = "Bash"
		if runtime.GOOS == "windows" {
			t.call.Tool = "PowerShell"
		}
	}
	for _, arg := range b.args {
		value, err := t.oneOf(arg.from)
		if err != nil {
			return err
		}
		if value != nil {
			t.args[arg.to] = value
		}
	}
	if err := t.enter(b.dir); err != nil {
		return err
	}
	if b.translate != nil {
		if err := b.translate(t); err != nil {
			return err
		}
	}
	return errors.Join(t.checkTilde(t.text("file_path")), t.checkTilde(t.text("path")))
}

// oneOf returns the argument that has one of the names, or nil.
func (t *translation) oneOf(names string) (jsontext.Value, error) {
	var found jsontext.Value
	for name := range strings.FieldsSeq(names) {
		value, err := t.input.Value(name)
		switch {
		case err != nil:
			return nil, err
		case value == nil, string(value) == `""` && found != nil:
		case found != nil && string(found) != `""` && string(found) != string(value):
			return nil, fmt.Errorf("the arguments %s disagree", strings.ReplaceAll(names, " ", ", "))
		default:
			found = value
		}
	}
	return found, nil
}

// enter moves the call to the working directory in an argument, joined as the CLIs join it.
func (t *translation) enter(names string) error {
	value, err := t.oneOf(names)
	if value == nil {
		return err
	}
	var dir string
	if json.Unmarshal(value, &dir) != nil {
		return errors.New("the working directory must be a string")
	}
	if err := t.checkTilde(dir); err != nil {
		return err
	}
	if filepath.IsAbs(dir) || isTilde(dir) {
		t.call.Dir = filepath.Clean(dir)
	} else {
		t.call.Dir = filepath.Join(t.call.Dir, dir)
	}
	return nil
}

// text returns a translated argument if it is a string.
func (t *translation) text(name string) (text string) {
	switch value := t.args[name].(type) {
	case string:
		return value
	case jsontext.Value:
		_ = json.Unmarshal(value, &text) // the resolver refuses another type
	}
	return text
}

func isTilde(name string) bool { return name == "~" || strings.HasPrefix(filepath.ToSlash(name), "~/") }

// checkTilde refuses a path that reaches one file where ~ is the home directory and another
// where it is a plain name. The resolver reads it the first way, and some tools the second.
func (t *translation) checkTilde(name string) error {
	if isTilde(name) && (slices.Contains(strings.Split(filepath.ToSlash(name), "/"), "..") || home.Exists(filepath.Join(t.call.Dir, "~"))) {
		return hint.Errorf("the path %.200q can be read in two ways\nhint: write it without ~", name)
	}
	return nil
}

// readResource turns a CLI's tool for MCP resources into that server's resources/read.
func readResource(t *translation) error {
	server, serverErr := t.input.String("server")
	uri, uriErr := t.input.String("uri")
	if server == "" || server == resolve.Native {
		return cmp.Or(serverErr, errors.New("the argument \"server\" must name an MCP server"))
	}
	t.call.Server, t.call.Tool, t.args["uri"] = server, resolve.ReadResource, uri
	return uriErr
}
