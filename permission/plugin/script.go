package plugin

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/grafana/sobek"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

var errShape = errors.New(`expected: export default [{ name: "acme", tools: { acme__get: ["r", (args) => "acme/thing"] } }]`)

// script is one plugin of a JavaScript module.
type script struct {
	module *module
	index  int // in the module's default export
	name   string
	tools  map[string]scriptTool
}

type scriptTool struct {
	key  string // as the module writes it
	mode permission.Mode
}

func loadScript(source Source) ([]Plugin, error) {
	m, err := compile(path.Base(source.Path), source.Text)
	if err != nil {
		return nil, err
	}
	return run(m, func(_ *sobek.Runtime, entries []sobek.Value) ([]Plugin, error) {
		plugins := make([]Plugin, len(entries))
		for i, entry := range entries {
			s := &script{module: m, index: i, tools: map[string]scriptTool{}}
			if err := s.describe(entry); err != nil {
				return nil, err
			}
			plugins[i] = s
		}
		return plugins, nil
	})
}

func (s *script) describe(entry sobek.Value) error {
	tools, ok := member(entry, "tools").(*sobek.Object)
	if !ok || !sobek.IsString(member(entry, "name")) {
		return errShape
	}
	s.name = member(entry, "name").String()
	for _, key := range tools.Keys() {
		letters := member(tools.Get(key), "0")
		if _, ok := sobek.AssertFunction(member(tools.Get(key), "1")); !ok || !sobek.IsString(letters) {
			return fmt.Errorf("the tool %.80q: %w", key, errShape)
		}
		mode, err := permission.ParseLetters(letters.String())
		if err != nil {
			return fmt.Errorf("the tool %.80q: %w", key, err)
		}
		tool, own := strings.CutPrefix(key, s.name+"__")
		if !own && strings.Contains(key, "__") {
			return fmt.Errorf("%.80q is another server's tool; this plugin's start with %s__", key, s.name)
		}
		s.tools[tool] = scriptTool{key, mode}
	}
	return nil
}

func (s *script) Name() string { return s.name }

func (s *script) Modes(tool string) (permission.Mode, bool) {
	t, ok := s.tools[tool]
	return t.mode, ok
}

func (s *script) Reach(tool string) []resolve.Access {
	within, _ := permission.NewResource(s.name)
	return []resolve.Access{{Resource: within, Mode: s.tools[tool].mode}}
}

func (s *script) Resolve(scope *resolve.Scope, call resolve.Call) error {
	tool, ok := s.tools[call.Tool]
	if !ok {
		return resolve.ErrNoRule
	}
	resources, err := run(s.module, func(rt *sobek.Runtime, entries []sobek.Value) ([]permission.Resource, error) {
		return s.call(rt, member(member(entries[s.index], "tools"), tool.key), call.Args)
	})
	if err != nil {
		return fmt.Errorf("the plugin %s: %w", s.name, err)
	}
	for _, resource := range resources {
		scope.Add(resolve.Access{Resource: resource, Mode: tool.mode})
	}
	return nil
}

func (s *script) call(rt *sobek.Runtime, tool sobek.Value, args resolve.Args) ([]permission.Resource, error) {
	parse, _ := sobek.AssertFunction(member(rt.Get("JSON"), "parse"))
	name, _ := sobek.AssertFunction(member(tool, "1"))
	params, err := parse(sobek.Undefined(), rt.ToValue(string(args.JSON())), rt.ToValue(withoutRounded))
	if err != nil {
		return nil, err
	}
	result, err := name(sobek.Undefined(), params)
	if err != nil {
		return nil, err
	}
	names, err := listOf(result)
	if err == nil && len(names) == 0 {
		return nil, errors.New("its result names no resource")
	}
	resources := make([]permission.Resource, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		resources[i], err = s.resource(names[i])
	}
	return resources, err
}

// withoutRounded drops each number that JavaScript may have rounded, since as an id it would name another resource.
func withoutRounded(call sobek.FunctionCall) sobek.Value {
	if value := call.Argument(1); !sobek.IsNumber(value) || math.Abs(value.ToFloat()) < 1<<53 {
		return value
	}
	return sobek.Undefined()
}

// resource's errors leave the name out, since it is made of the call's arguments.
func (s *script) resource(name sobek.Value) (permission.Resource, error) {
	if !sobek.IsString(name) {
		return permission.Resource{}, errors.New("its result is not a resource's name, or a list of them")
	}
	resource, err := permission.ParseResource(name.String())
	switch {
	case err != nil:
		return resource, err
	case resource.Namespace() != s.name:
		return resource, fmt.Errorf("its result is outside its own namespace, %s/", s.name)
	case slices.ContainsFunc(strings.Split(resource.String(), "/"), isAccident):
		return resource, errors.New("its result has a segment such as undefined: an argument is missing or has the wrong type")
	}
	return resource, nil
}

// isAccident reports whether a segment is what JavaScript prints for a value that is no name.
func isAccident(segment string) bool {
	return segment == "undefined" || segment == "null" || segment == "NaN" || strings.Contains(segment, "[object Object]")
}
