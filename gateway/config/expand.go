package config

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wombat/wombat/internal/hint"
)

// minSecretLength keeps values such as "1" from being blanked out of every message.
const minSecretLength = 4

// variable matches ${VAR}, ${VAR:-default}, ${env:VAR} and {env:VAR}.
var variable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{(?:env:)?([A-Za-z_]\w*)(:-[^}]*)?\}|\{env:([A-Za-z_]\w*)\}`)
})

func hasVariable(text string) bool {
	return strings.Contains(text, "{") && variable().MatchString(text)
}

// Expanded is a server whose variables have their values. Whatever is printed
// or logged about it goes through Redact first.
type Expanded struct {
	Server
	secrets *strings.Replacer
}

// Expand gives the server's variables their values from lookup, which is
// os.LookupEnv outside tests. An unset variable with no default is an error.
func (s Server) Expand(lookup func(string) (string, bool)) (Expanded, error) {
	e := expander{lookup: lookup, secrets: map[string]string{}}
	for _, field := range []*string{
		&s.Command, &s.Cwd, &s.URL, &s.OAuthRedirectURL, &s.OAuthClientID, &s.OAuthClientSecret, &s.OAuthIssuer,
	} {
		*field = e.expand(*field)
	}
	s.Args = slices.Clone(s.Args)
	for i, arg := range s.Args {
		s.Args[i] = e.expand(arg)
	}
	s.Env, s.Headers, s.OAuthParams = e.expandValues(s.Env), e.expandValues(s.Headers), e.expandValues(s.OAuthParams)
	if e.err != nil {
		return Expanded{}, e.err
	}
	e.hide(s.OAuthClientSecret, "[oauth_client_secret]")
	expanded := Expanded{s.Normalized(), e.replacer()}
	return expanded, expanded.RedactError(s.Validate())
}

// Redact replaces the value of each variable in text with its name.
func (e Expanded) Redact(text string) string {
	if e.secrets == nil {
		return text
	}
	return e.secrets.Replace(text)
}

// RedactError is Redact for an error's message. errors.Is still sees through it.
func (e Expanded) RedactError(err error) error {
	if err == nil {
		return nil
	}
	return redactedError{e.Redact(err.Error()), err}
}

type redactedError struct {
	message string
	cause   error
}

func (e redactedError) Error() string        { return e.message }
func (e redactedError) Is(target error) bool { return errors.Is(e.cause, target) }

type expander struct {
	lookup  func(string) (string, bool)
	secrets map[string]string // a value to what stands for it
	err     error
}

func (e *expander) expandValues(values map[string]string) map[string]string {
	expanded := make(map[string]string, len(values))
	for key, value := range values {
		expanded[key] = e.expand(value)
	}
	return expanded
}

func (e *expander) expand(text string) string {
	if !hasVariable(text) {
		return text
	}
	return variable().ReplaceAllStringFunc(text, func(reference string) string {
		groups := variable().FindStringSubmatch(reference)
		name := groups[1] + groups[3]
		fallback, hasFallback := strings.CutPrefix(groups[2], ":-")
		value, set := e.lookup(name)
		switch {
		case strings.HasPrefix(strings.ToUpper(name), "WOMBAT_"):
			e.err = cmp.Or(e.err, hint.Errorf("%s is Wombat's own variable, and no server may see it\nhint: use another name", name))
		case value == "" && hasFallback:
			return fallback
		case !set:
			e.err = cmp.Or(e.err, hint.Errorf("the variable %s is not set\n"+
				"hint: export it where the agent starts, or write ${%[1]s:-default}", name))
		}
		e.hide(value, "${"+name+"}")
		return value
	})
}

// hide covers the spellings in which URLs, quoted errors and line-by-line logs repeat a value.
func (e *expander) hide(value, standIn string) {
	quoted := strconv.Quote(value)
	spellings := []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), url.PathEscape(value),
		(&url.URL{Path: value}).EscapedPath()}
	if u, err := url.Parse(value); err == nil {
		password, _ := u.User.Password()
		spellings = append(spellings, password, u.RawQuery)
	}
	for _, spelling := range append(spellings, strings.Split(value, "\n")...) {
		spelling = strings.TrimSpace(spelling)
		if len(spelling) >= minSecretLength {
			e.secrets[spelling] = cmp.Or(e.secrets[spelling], standIn)
		}
	}
}

// replacer tries longer values first, since one may start with another.
func (e *expander) replacer() *strings.Replacer {
	var pairs []string
	for _, value := range slices.SortedFunc(maps.Keys(e.secrets), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, value, e.secrets[value])
	}
	return strings.NewReplacer(pairs...)
}
