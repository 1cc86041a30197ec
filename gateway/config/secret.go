package config

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission/jsonc"
)

const secretsKey = "secrets"

// Secret says where a credential comes from and where it may go. The manifest says who may use it.
type Secret struct {
	// Exactly one of these is the source.
	Env      string `json:"env,omitzero"`
	File     string `json:"file,omitzero"`
	Command  string `json:"command,omitzero"`
	Packages string `json:"packages,omitzero"` // a package source's URL; the user's settings have its token

	Lifetime Duration `json:"lifetime,omitzero"` // how long a command's output is used
	Hosts    []string `json:"hosts"`             // as in api.stripe.com, *.googleapis.com or localhost:8080
	Headers  []string `json:"headers,omitempty"` // where it may stand, if not in the usual ones
}

// SecretPath is the path in a document of the secret called name.
func SecretPath(name string) []string { return []string{secretsKey, name} }

// SecretNames returns the names of the secrets in order.
func (c *Config) SecretNames() []string { return slices.Sorted(maps.Keys(c.Secrets)) }

// SecretFiles returns the files that secrets come from.
func (c *Config) SecretFiles() []string {
	var files []string
	for _, secret := range c.Secrets {
		if secret.File != "" {
			files = append(files, secret.File)
		}
	}
	return files
}

// Program is all of the command that may be shown, since its arguments could hold the value.
func (s Secret) Program() string {
	program, _, _ := strings.Cut(s.Command, " ")
	program, _, _ = strings.Cut(program, "=")
	return program
}

func (s Secret) normalized(dirs home.Dirs) Secret {
	s.Env, s.Command, s.Packages = strings.TrimSpace(s.Env), strings.TrimSpace(s.Command), strings.TrimSpace(s.Packages)
	if s.Packages != "" {
		s.Packages = strings.TrimRight(s.Packages, "/") + "/"
	}
	s.File = absolute(strings.TrimSpace(s.File), dirs)
	for i, host := range s.Hosts {
		s.Hosts[i] = strings.TrimSuffix(word(host), ".")
	}
	for i, header := range s.Headers {
		s.Headers[i] = word(header)
	}
	return s
}

func (c *Config) checkSecrets() *fault {
	for _, name := range c.SecretNames() {
		if !IsSecretName(name) {
			return faultf(name, "a secret is named as a variable is, with capitals, digits and _, as in STRIPE_KEY")
		}
		if f := c.Secrets[name].check(); f != nil {
			return f.under(name)
		}
	}
	return nil
}

func (s Secret) check() *fault {
	sources := []string{s.Env, s.File, s.Command, s.Packages}
	sources = slices.DeleteFunc(sources, func(source string) bool { return source == "" })
	switch {
	case len(sources) != 1:
		return &fault{nil, errors.New(`a secret has exactly one of "env", "file", "command" and "packages"`)}
	case s.Env != "" && !IsSecretName(strings.ToUpper(s.Env)): // it is not quoted, since it may be the value itself
		return faultf("env", "this is the name of a variable, with no $, as in STRIPE_KEY; never the value")
	case strings.Contains(s.Packages, "@"):
		return faultf("packages", "give the source's URL without its user and password")
	case s.Lifetime != 0 && s.Command == "":
		return faultf("lifetime", "only a command's output has a lifetime; any other source is read for each request")
	case len(s.Hosts) == 0:
		return &fault{nil, errors.New(`a secret needs the hosts that it is for, as in "hosts": ["api.stripe.com"]`)}
	}
	for i, host := range s.Hosts {
		name, isWild := strings.CutPrefix(host, "*.")
		u, err := url.Parse("https://" + name)
		isHost := err == nil && u.Host == name && u.Hostname() != "" && !strings.ContainsFunc(name, isNotInHost)
		if !isHost || isWild && !strings.Contains(name, ".") {
			const advice = "write a host alone, as in api.stripe.com, *.googleapis.com or localhost:8080"
			return faultf(jsonc.Index(i), advice).under("hosts")
		}
	}
	return nil
}

func isNotInHost(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-_.:[]", r)
}

// IsSecretName reports whether a secret can have a name, which is that of a variable too.
func IsSecretName(name string) bool {
	return name != "" && name[0] > '9' && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}
