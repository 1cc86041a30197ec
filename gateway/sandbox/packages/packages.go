// Package packages reads which package sources the user's own settings for Node, Go, Python and Rust name, and knows
// other languages' public ones. It reads no file of a project, so a project cannot add a source.
package packages

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wombat/wombat/permission/resolve"
)

// Source is a place that packages are downloaded from.
type Source struct {
	Kind string // npm, go, pip, cargo, or one of publicSources
	URL  string // with no credentials, and with a final "/"

	// Credential is the token or password that the user's settings give for the source, or "".
	Credential string

	covers   *url.URL // what may be downloaded: URL, or the directory above it where the files lie beside the index
	written  string   // URL as the settings have it, if Credential is a part of that
	npmKey   string   // the key in .npmrc that holds Credential
	variable string   // the variable in which Cargo looks for Credential
}

// Host is the source's host, with its port if it has one.
func (s Source) Host() string { return s.covers.Host }

// Settings is what the user's settings say.
type Settings struct {
	home    string
	env     resolve.Env
	sources []Source
	caFiles []string

	shown     map[string]string // by path, the files that programs inside may be able to read too
	npmrc     []string          // the lines of the user's .npmrc that hold no secret
	variables []string          // NAME=value, for settings that programs inside cannot read from their files

	// These get a stand-in.
	userNpmrc  string
	pnpmStore  string
	npmrcLike  map[string][]string // by path, the lines that hold no secret
	structured []structuredFile
}

// Read reads the settings of a user. A file that its own tool could not read counts as absent.
func Read(home string, env resolve.Env) *Settings {
	s := &Settings{home: home, env: env, shown: map[string]string{}, npmrcLike: map[string][]string{}}
	s.readNpm()
	s.readGo()
	s.readPip()
	s.readCargo()
	s.readOtherTools()
	s.addPublic()
	return s
}

// Sources returns the sources in the order of their kinds.
func (s *Settings) Sources() []Source {
	return s.sources
}

// CAFiles returns the files of authorities that the settings name.
func (s *Settings) CAFiles() []string {
	return slices.Clone(s.caFiles)
}

// Serves reports whether a source is on a host.
func (s *Settings) Serves(host string) bool {
	return slices.ContainsFunc(s.sources, func(source Source) bool { return source.covers.Hostname() == host })
}

// Kind returns the kind of the source that a URL lies in, or "".
func (s *Settings) Kind(u *url.URL) string {
	for _, source := range s.Sources() {
		if u.Scheme != source.covers.Scheme || u.Host != source.covers.Host {
			continue
		}
		rest, inside := strings.CutPrefix(u.Path+"/", source.covers.Path)
		// With an escaped slash or a ";", some servers would climb out of the source.
		climbs := strings.Contains(rest, "..") && slices.ContainsFunc(strings.FieldsFunc(rest, isSeparator), isParent)
		if inside && !climbs {
			return source.Kind
		}
	}
	return ""
}

func isSeparator(r rune) bool      { return r == '/' || r == '\\' || r == ';' || r == 0 }
func isParent(segment string) bool { return segment == ".." }

// add records a new source, unless it is blank, and returns it.
func (s *Settings) add(kind, written string, indexes ...string) *Source {
	source := newSource(kind, written, indexes...)
	if source.URL == "" {
		return &source
	}
	s.sources = append(s.sources, source)
	return &s.sources[len(s.sources)-1]
}

// newSource returns a blank one for what is not an http or https URL, such as "direct".
// If the URL's last segment is one of indexes, the directory above it is covered.
func newSource(kind, written string, indexes ...string) Source {
	u, err := url.Parse(written)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return Source{}
	}
	source := Source{Kind: kind}
	if u.User != nil {
		password, _ := u.User.Password()
		source.Credential, source.written = cmp.Or(password, u.User.Username()), written
	}
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	path := strings.TrimRight(u.Path, "/") + "/"
	host := strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
	source.covers = &url.URL{Scheme: u.Scheme, Host: host, Path: path}
	source.URL = source.covers.String()
	for _, index := range indexes {
		if above, found := strings.CutSuffix(path, "/"+index+"/"); found {
			source.covers.Path = above + "/"
		}
	}
	return source
}

// Inside returns the files and variables that give contained programs the same sources. New files go below dir.
// In them, each credential is replaced by what placeholder returns for its source, which may be "".
func (s *Settings) Inside(dir string, placeholder func(Source) string) (files map[string][]byte, env []string) {
	for _, source := range s.sources {
		if standIn := placeholder(source); source.written == "" && source.variable != "" && standIn != "" {
			env = append(env, source.variable+"="+standIn)
		}
	}
	conceal := s.concealer(placeholder).Replace
	for _, entry := range s.env {
		if concealed := conceal(entry); concealed != entry {
			env = append(env, concealed)
		}
	}
	for _, entry := range s.variables {
		env = append(env, conceal(entry))
	}
	files = map[string][]byte{}
	for path, text := range s.shown {
		_, hasStandIn := s.npmrcLike[path]
		if concealed := withoutCredentials(text); concealed != text && !hasStandIn && path != s.userNpmrc {
			files[path] = []byte(concealed)
		}
	}
	if npmrc := s.npmrcWithLogins(placeholder); len(npmrc) > 0 {
		files[dir+"/npmrc"] = npmrc
		env = append(env, "npm_config_userconfig", "NPM_CONFIG_USERCONFIG="+dir+"/npmrc")
	}
	return files, env
}

// concealer replaces the login in each source's URL.
func (s *Settings) concealer(placeholder func(Source) string) *strings.Replacer {
	var replacements []string
	for _, source := range s.sources {
		if source.written != "" {
			replacements = append(replacements, source.written, withPassword(source.written, placeholder(source)))
		}
	}
	return strings.NewReplacer(replacements...)
}

// credentials matches a login in a URL, whose user may be an email address. It also matches a line that sets a token,
// or a proxy with a login and no scheme.
var credentials = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(://)[^/\s]+@|^.*(?:_auth|_password|\btoken\s*=|proxy\s*=[^/\n]*@).*$`)
})

// withoutCredentials takes the credentials out of a file of settings. Variables give programs the placeholders.
func withoutCredentials(text string) string {
	return credentials().ReplaceAllString(text, "$1")
}

// withPassword returns a URL with its credential replaced, or with none if password is "".
func withPassword(written, password string) string {
	u, _ := url.Parse(written) // it has been parsed before
	_, hasPassword := u.User.Password()
	switch {
	case password == "" || u.User == nil:
		u.User = nil
	case hasPassword:
		u.User = url.UserPassword(u.User.Username(), password)
	default:
		u.User = url.User(password)
	}
	return u.String()
}

// setting returns a variable if it is set, and otherwise the value from a file, which it passes on as that variable.
func (s *Settings) setting(variable, fromFile string) string {
	if value := s.env.Get(variable); value != "" || fromFile == "" {
		return value
	}
	s.variables = append(s.variables, variable+"="+fromFile)
	return fromFile
}

// path returns the path in a variable if it is absolute, and otherwise the usual one below the home directory.
func (s *Settings) path(variable, usual string) string {
	if path := s.env.Get(variable); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.home, usual)
}

func (s *Settings) addCAFile(path string) {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		path = filepath.Join(s.home, rest)
	}
	if filepath.IsAbs(path) {
		s.caFiles = append(s.caFiles, path)
	}
}

// expand replaces the variables in a value, as in "${NPM_TOKEN}", or "$npm_token" for Bun.
func (s *Settings) expand(text string) string {
	if !strings.Contains(text, "${") && !strings.HasPrefix(text, "$") {
		return text
	}
	return os.Expand(text, func(name string) string {
		name, otherwise, _ := strings.Cut(strings.Replace(name, ":-", "-", 1), "-")
		return cmp.Or(s.env.Get(name), otherwise)
	})
}

// address expands a source's URL. Some tools take a login that is not valid in a URL, which is then left out.
func (s *Settings) address(written string) string {
	address := s.expand(written)
	if _, err := url.Parse(address); err != nil {
		return withoutCredentials(address)
	}
	return address
}

// readText returns a file's text, or nothing.
func readText(path string) []byte {
	text, _ := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\uFEFF"))
}

// read is readText for a file that programs inside may be able to read too.
func (s *Settings) read(path string) []byte {
	text := readText(path)
	if len(text) > 0 && !strings.HasPrefix(filepath.Base(path), "credentials") {
		s.shown[path] = string(text)
	}
	return text
}
