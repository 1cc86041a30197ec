package packages

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/ini.v1"
)

func (s *Settings) readNpm() {
	// npm hands a project's own settings to its scripts as npm_config_*.
	inScript := s.env.Get("npm_lifecycle_event") != ""
	variable := func(key string) string {
		if inScript {
			return ""
		}
		return cmp.Or(s.env.Get("npm_config_"+key), s.env.Get("NPM_CONFIG_"+strings.ToUpper(key)))
	}
	s.userNpmrc = variable("userconfig")
	if !filepath.IsAbs(s.userNpmrc) {
		s.userNpmrc = filepath.Join(s.home, ".npmrc")
	}
	options := ini.LoadOptions{KeyValueDelimiters: "=", SpaceBeforeInlineComment: true}
	section := []string{ini.DefaultSection}
	values := s.readINI(options, section, "/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc", s.userNpmrc)
	if values["registry"] == "" || variable("registry") != "" {
		s.addRegistry(cmp.Or(variable("registry"), "https://registry.npmjs.org/"), values)
	}
	asINI := func(key, value string) string { return key + "=" + value }
	s.npmrc = s.keepNpmSettings(values, variable("registry") == "", asINI)
	s.addCAFile(cmp.Or(variable("cafile"), s.expand(values["cafile"])))

	// pnpm and Yarn 1 have the same settings in files of their own, and take logins from .npmrc too.
	rc, auth := filepath.Join(s.pnpmDir(), "rc"), filepath.Join(s.pnpmDir(), "auth.ini")
	pnpm := s.readINI(options, section, rc)
	s.npmrcLike[rc] = s.keepNpmSettings(pnpm, true, asINI)
	s.npmrcLike[auth] = s.keepNpmSettings(s.readINI(options, section, auth), true, asINI)
	if s.pnpmStore = s.findPnpmStore(cmp.Or(values["store-dir"], pnpm["store-dir"])); s.pnpmStore != "" {
		s.npmrcLike[rc] = append(s.npmrcLike[rc], "store-dir="+s.pnpmStore)
	}
	yarnrc := filepath.Join(s.home, ".yarnrc")
	s.npmrcLike[yarnrc] = s.keepNpmSettings(s.readINI(ini.LoadOptions{KeyValueDelimiters: " "}, section, yarnrc), true, asYarnrc)
}

func (s *Settings) pnpmDir() string {
	if dir := s.env.Get("PNPM_CONFIG_HOME"); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(s.path("XDG_CONFIG_HOME", ".config"), "pnpm")
}

// findPnpmStore returns the store that pnpm uses outside, or "" if there is no pnpm. Inside it must be told, since that store
// is on another volume there. It would otherwise make one in the project, and refuse a node_modules from outside.
func (s *Settings) findPnpmStore(configured string) string {
	home := cmp.Or(s.env.Get("PNPM_HOME"), filepath.Join(s.path("XDG_DATA_HOME", ".local/share"), "pnpm"))
	exists := func(name string) bool {
		_, err := os.Stat(name)
		return err == nil
	}
	hasProgram := func(dir string) bool { return exists(filepath.Join(dir, "pnpm")) }
	if configured == "" && (exists(home) || slices.ContainsFunc(filepath.SplitList(s.env.Get("PATH")), hasProgram)) {
		return filepath.Join(home, "store")
	}
	return configured
}

func asYarnrc(key, value string) string {
	if strings.Contains(value, "://") {
		value = strconv.Quote(value)
	}
	return strconv.Quote(key) + " " + value
}

// keepNpmSettings records the registries among some settings, and returns the lines that hold no secret.
// The main registry counts only if it is inForce.
func (s *Settings) keepNpmSettings(values map[string]string, inForce bool, line func(key, value string) string) (lines []string) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		isRegistry := strings.HasSuffix(key, ":registry") || key == "registry" && inForce
		if address := s.address(values[key]); isRegistry && s.addRegistry(address, values) {
			lines = append(lines, line(key, address))
		} else if isPlainNpmSetting(key, values[key]) {
			lines = append(lines, line(key, values[key]))
		}
	}
	return lines
}

// addRegistry reports whether an address is that of a source.
func (s *Settings) addRegistry(address string, values map[string]string) bool {
	source := s.add("npm", address)
	for _, key := range npmCredentialKeys(source.URL) {
		if source.Credential == "" && values[key] != "" {
			source.Credential, source.npmKey = s.expand(values[key]), key
		}
	}
	if source.URL == "https://registry.npmjs.org/" {
		s.add("npm", "https://registry.yarnpkg.com/") // the same registry, as Yarn calls it
	}
	return source.URL != ""
}

// npmrcWithLogins returns the user's .npmrc with a placeholder for each registry's login, or nothing if it would be empty.
func (s *Settings) npmrcWithLogins(placeholder func(Source) string) []byte {
	lines := slices.Clone(s.npmrc)
	for _, source := range s.sources {
		_, address, _ := strings.Cut(source.URL, ":")
		standIn := placeholder(source)
		line := cmp.Or(source.npmKey, address+":_authToken") + "=" + standIn
		if source.Kind == "npm" && source.written == "" && standIn != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return s.concealLines(lines, placeholder)
}

func (s *Settings) concealLines(lines []string, placeholder func(Source) string) []byte {
	if len(lines) == 0 {
		return nil
	}
	return []byte(s.concealer(placeholder).Replace(strings.Join(lines, "\n")) + "\n")
}

// isPlainNpmSetting reports whether a setting is a switch or a number, such as ignore-scripts=true, and so no secret.
func isPlainNpmSetting(key, value string) bool {
	isNumber := len(value) <= 6 && strings.Trim(value, "0123456789") == ""
	return !strings.ContainsAny(key, "_/") && key != "otp" && (value == "true" || value == "false" || isNumber)
}

// npmCredentialKeys returns the keys that may hold a registry's credential, the most specific first.
func npmCredentialKeys(registry string) []string {
	var keys []string
	_, address, _ := strings.Cut(registry, ":")
	for len(address) > len("//") {
		keys = append(keys, address+":_authToken", address+":_auth")
		if trimmed, hadSlash := strings.CutSuffix(address, "/"); hadSlash {
			address = trimmed
		} else {
			address = address[:strings.LastIndexByte(address, '/')+1]
		}
	}
	return keys
}
