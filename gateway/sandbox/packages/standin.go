package packages

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// Several tools share npm's and Python's sources, and keep settings of their own, which the sandbox hides. Without those,
// a tool would look for a private package in the public source, where a stranger may have taken the name.
// So each such file gets a stand-in, with only its sources, its switches and a placeholder for each login.

// The keys whose values a stand-in keeps. Of any other, it keeps only true and false.
var (
	sourceKeys = []string{"url", "registry", "index-url", "extra-index-url", "npmRegistryServer"}
	routeKeys  = []string{"scopes", "registries"} // these hold scopes, such as "@acme", or a source for each
	loginKeys  = []string{"token", "authToken", "npmAuthToken", "password"}
	besideKeys = []string{"name", "format", "prefix", "serverType", "include_packages", "exclude_packages"} // only beside a source
	plainKeys  = []string{
		"index-strategy", "nodeLinker", "storeDir",
		"exclude-newer", "minimumReleaseAge", "minimumReleaseAgeExclude", "minimumReleaseAgeExcludes", "npmMinimalAgeGate",
	}
)

type table = map[string]any

// structuredFile is a tool's settings in TOML or YAML.
type structuredFile struct {
	kind, path string
	settings   table
	marshal    func(any) ([]byte, error)
}

func (s *Settings) readOtherTools() {
	config := s.path("XDG_CONFIG_HOME", ".config")
	s.readStructured("npm", filepath.Join(s.home, ".yarnrc.yml"), nil)
	s.readStructured("npm", filepath.Join(s.path("XDG_CONFIG_HOME", ""), ".bunfig.toml"), nil)
	pnpm := table{}
	if s.pnpmStore != "" {
		pnpm["storeDir"] = s.pnpmStore
	}
	s.readStructured("npm", filepath.Join(s.pnpmDir(), "config.yaml"), pnpm)
	s.readStructured("pip", "/etc/uv/uv.toml", nil)
	s.readStructured("pip", filepath.Join(config, "uv", "uv.toml"), nil)
	s.readStructured("pip", filepath.Join(config, "pdm", "config.toml"), nil)
}

func (s *Settings) readStructured(kind, path string, defaults table) {
	file := structuredFile{kind: kind, path: path, settings: defaults, marshal: yaml.Marshal}
	unmarshal := yaml.Unmarshal
	if filepath.Ext(path) == ".toml" {
		file.marshal, unmarshal = toml.Marshal, toml.Unmarshal
	}
	if unmarshal(readText(path), &file.settings) != nil || len(file.settings) == 0 {
		return
	}
	s.structured = append(s.structured, file)
	record := func(source Source) string {
		s.sources = append(s.sources, source)
		return ""
	}
	sieve{s, kind, record}.table("", file.settings, Source{})
}

// StandIns returns what contained programs find in place of each file of settings, where the sandbox hides the real one.
func (s *Settings) StandIns(placeholder func(Source) string) map[string][]byte {
	files := map[string][]byte{}
	for _, file := range s.structured {
		kept := sieve{s, file.kind, placeholder}.table("", file.settings, Source{})
		files[file.path], _ = file.marshal(kept) // it was read in that format
	}
	for path, lines := range s.npmrcLike {
		files[path] = s.concealLines(lines, placeholder)
	}
	files[s.userNpmrc] = s.npmrcWithLogins(placeholder)
	maps.DeleteFunc(files, func(_ string, text []byte) bool { return len(text) == 0 })
	return files
}

// HoldsLogin reports whether a file has the login of any source in it.
func (s *Settings) HoldsLogin(path string) bool {
	text := string(readText(path))
	return slices.ContainsFunc(s.sources, func(source Source) bool {
		return source.Credential != "" && strings.Contains(text, cmp.Or(source.written, source.Credential))
	})
}

// sieve keeps what a stand-in may hold.
type sieve struct {
	*Settings
	kind        string
	placeholder func(Source) string // is told of every source, and again of each with its login
}

// table is for the one under a key. A login in it is for the source that it names, or else for the one around it.
func (v sieve) table(name string, settings table, source Source) table {
	for _, key := range sourceKeys {
		if text, ok := settings[key].(string); ok {
			source = v.source(text)
		}
	}
	kept := table{}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		text, isText := settings[key].(string)
		var value any
		switch {
		case key == "repository": // where PDM publishes
		case strings.Contains(key, "//"): // as in npmRegistries: {"//npm.acme.com": {npmAuthToken: ...}}
			inner, _ := settings[key].(table)
			if named := v.source(withScheme(key)); named.URL != "" && named.Credential == "" {
				v.placeholder(named)
				value = v.value(key, inner, named)
			}
		case isText && slices.Contains(loginKeys, key) && source.URL != "":
			source.Credential = v.expand(text)
			value = nonEmpty(v.placeholder(source))
		case key == "username" && settings["password"] != nil: // alone, it may be a token
			value = settings[key]
		case isText && slices.Contains(routeKeys, name):
			value = v.value("url", text, source)
		default:
			value = v.value(key, settings[key], source)
		}
		if value != nil {
			kept[key] = value
		}
	}
	return kept
}

// value returns what is kept of the value under a key, or nil.
func (v sieve) value(key string, value any, source Source) any {
	switch value := value.(type) {
	case bool:
		return value
	case table:
		if kept := v.table(key, value, source); len(kept) > 0 {
			return kept
		}
		return nil
	case []any:
		var kept []any
		for _, item := range value {
			if item = v.value(key, item, source); item != nil {
				kept = append(kept, item)
			}
		}
		if kept == nil {
			return nil
		}
		return kept
	case string:
		if named := v.source(value); slices.Contains(sourceKeys, key) && named.URL != "" {
			return withPassword(v.address(value), v.placeholder(named))
		}
		if slices.Contains(routeKeys, key) && strings.HasPrefix(value, "@") {
			return value
		}
	}
	if slices.Contains(plainKeys, key) || slices.Contains(besideKeys, key) && source.URL != "" {
		return value
	}
	return nil
}

func (v sieve) source(written string) Source {
	if v.kind == "pip" {
		return newSource(v.kind, v.address(written), pipIndexes...)
	}
	return newSource(v.kind, v.address(written))
}

func withScheme(address string) string {
	if strings.HasPrefix(address, "//") {
		return "https:" + address
	}
	return address
}

func nonEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}
