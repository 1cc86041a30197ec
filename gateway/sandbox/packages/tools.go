package packages

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/ini.v1"
)

// readINI returns the keys of some sections in some files. A later one replaces an earlier.
func (s *Settings) readINI(options ini.LoadOptions, sections []string, paths ...string) map[string]string {
	options.SkipUnrecognizableLines, options.IgnoreContinuation = true, true
	values := map[string]string{}
	for _, path := range paths {
		file, err := ini.LoadSources(options, s.read(path))
		if err != nil {
			continue
		}
		for _, section := range sections {
			maps.Copy(values, file.Section(section).KeysHash())
		}
	}
	return values
}

func (s *Settings) readGo() {
	path := s.env.Get("GOENV")
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.path("XDG_CONFIG_HOME", ".config"), "go", "env")
	}
	options := ini.LoadOptions{KeyValueDelimiters: "=", IgnoreInlineComment: true}
	values := s.readINI(options, []string{ini.DefaultSection}, path)
	for _, name := range []string{"GOPRIVATE", "GONOPROXY", "GONOSUMDB"} {
		s.setting(name, values[name])
	}
	proxies := cmp.Or(s.setting("GOPROXY", values["GOPROXY"]), "https://proxy.golang.org")
	for proxy := range strings.FieldsFuncSeq(proxies, func(r rune) bool { return r == ',' || r == '|' }) {
		if s.add("go", withHTTPS(strings.TrimSpace(proxy))).URL == "https://proxy.golang.org/" {
			s.add("go", "https://storage.googleapis.com/proxy-golang-org-prod/") // it redirects there for large modules
		}
	}
	// The checksum database is written as NAME, NAME+KEY, or either followed by a URL.
	database := strings.Fields(cmp.Or(s.setting("GOSUMDB", values["GOSUMDB"]), "sum.golang.org"))
	if len(database) > 0 {
		address, _, _ := strings.Cut(database[len(database)-1], "+")
		s.add("go", withHTTPS(address))
	}
}

// withHTTPS adds the scheme that Go lets a host go without. Words such as "direct" stay as they are.
func withHTTPS(address string) string {
	if strings.Contains(address, "://") || !strings.ContainsAny(address, ".:") {
		return address
	}
	return "https://" + address
}

// pipIndexes are the names of an index that has its files beside it.
var pipIndexes = []string{"simple", "+simple"}

func (s *Settings) readPip() {
	files := []string{
		"/etc/xdg/pip/pip.conf", "/etc/pip.conf", filepath.Join(s.home, ".pip", "pip.conf"),
		filepath.Join(s.path("XDG_CONFIG_HOME", ".config"), "pip", "pip.conf"),
	}
	if named := s.env.Get("PIP_CONFIG_FILE"); filepath.IsAbs(named) {
		files = append(files, named)
	}
	options := ini.LoadOptions{AllowPythonMultilineValues: true, IgnoreInlineComment: true, InsensitiveKeys: true}
	values := s.readINI(options, []string{"global", "install"}, files...)
	setting := func(key string) string {
		underscored := strings.ReplaceAll(key, "-", "_")
		fromFile := strings.Join(strings.Fields(cmp.Or(values[key], values[underscored])), " ")
		return s.setting("PIP_"+strings.ToUpper(underscored), fromFile)
	}
	setting("trusted-host")
	indexes := []string{cmp.Or(setting("index-url"), "https://pypi.org/simple"), setting("extra-index-url")}
	indexes = append(indexes, s.env.Get("UV_DEFAULT_INDEX"), s.env.Get("UV_INDEX_URL"), s.env.Get("UV_EXTRA_INDEX_URL"))
	for index := range strings.FieldsSeq(strings.Join(indexes, " ")) {
		if s.add("pip", index, pipIndexes...).URL == "https://pypi.org/simple/" {
			s.add("pip", "https://files.pythonhosted.org/")
		}
	}
	s.addCAFile(values["cert"])
}

type cargoFile struct {
	Source map[string]struct {
		Registry    string
		ReplaceWith string `toml:"replace-with"`
	}
	Registries map[string]struct{ Index, Token string }
	HTTP       struct{ CAInfo string }
}

func (s *Settings) readCargo() {
	dir := s.path("CARGO_HOME", ".cargo")
	var config, credentials cargoFile
	for _, name := range []string{".toml", ""} {
		_ = toml.Unmarshal(s.read(filepath.Join(dir, "config"+name)), &config)
		_ = toml.Unmarshal(s.read(filepath.Join(dir, "credentials"+name)), &credentials)
	}
	add := func(index string) *Source {
		return s.add("cargo", strings.TrimPrefix(index, "sparse+"), "index", "crates.io-index")
	}
	if config.Source["crates-io"].ReplaceWith == "" {
		add("https://index.crates.io/")
		add("https://static.crates.io/")
	}
	for _, name := range slices.Sorted(maps.Keys(config.Source)) {
		add(config.Source[name].Registry)
	}
	for _, name := range slices.Sorted(maps.Keys(config.Registries)) {
		source := add(config.Registries[name].Index)
		source.variable = "CARGO_REGISTRIES_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_")) + "_TOKEN"
		source.Credential = cmp.Or(source.Credential, s.env.Get(source.variable), credentials.Registries[name].Token)
	}
	s.addCAFile(config.HTTP.CAInfo)
}
