package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/jsonc"
)

// path splits a dotted key such as mcp_servers.docs.class. A server's name may hold dots itself.
func (c *Config) path(key string) []string {
	key = strings.TrimSpace(key)
	if key == "" {
		return nil
	}
	for _, name := range slices.Backward(c.ServerNames()) {
		if rest, ok := strings.CutPrefix(key+".", serversKey+"."+name+"."); ok {
			return ServerPath(name, strings.FieldsFunc(rest, func(r rune) bool { return r == '.' })...)
		}
	}
	return strings.Split(key, ".")
}

// Get returns the value in force for a dotted key, or the whole configuration for "". Secrets are masked.
func (c *Config) Get(key string) (jsontext.Value, error) {
	text, err := json.Marshal(c.spelledOut(), json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	doc, err := jsonc.Open(display.MaskJSON(text))
	if err != nil {
		return nil, err
	}
	// Masking takes all below a name such as STRIPE_KEY for its value, but an entry only says where the value is.
	for name, secret := range c.Secrets {
		if secret.Command != secret.Program() {
			secret.Command = secret.Program() + " " + display.Hidden
		}
		if err := doc.Set(secret, SecretPath(name)...); err != nil {
			return nil, err
		}
	}
	path := c.path(key)
	if value := doc.Get(path...); value != nil {
		return value, nil
	}
	return nil, errors.Join(fmt.Errorf("%s is not set", key), misspelling(path))
}

// spelledOut returns c with each server's defaults filled in.
func (c *Config) spelledOut() Config {
	full := *c
	full.Servers = map[string]Server{}
	for name, s := range c.Servers {
		s.Enabled, s.Pin, s.Class, s.Timeout = new(s.IsEnabled()), new(s.IsPinned()), cmp.Or(s.Class, "mcp"), Duration(s.StartTimeout())
		full.Servers[name] = s
	}
	return full
}

// misspelling returns the decoder's word on a key that no configuration has.
func misspelling(path []string) error {
	doc, err := jsonc.Open(nil)
	if err != nil || doc.Set(nil, path...) != nil {
		return err
	}
	if fault, ok := errors.AsType[*jsonc.Error](jsonc.Unmarshal(doc.Bytes(), new(Config))); ok {
		return fault.Err
	}
	return nil
}

// Set stores what a person typed under a dotted key: as JSON where the key takes that, and else as text.
func Set(dirs home.Dirs, key, text string) error {
	if key == "manifest" || key == "credential" || key == "key" {
		text = strings.TrimSpace(text)
		if text != "" && text[0] != '~' {
			text = dirs.Abs(text)
		}
	}
	store := func(value any) Change {
		return func(doc *jsonc.Document, current *Config) error {
			if path := current.path(key); len(path) > 0 {
				return doc.Set(value, path...)
			}
			return errors.New("the key is empty")
		}
	}
	if !jsontext.Value(text).IsValid() {
		return Edit(dirs, store(text))
	}
	return editOr(dirs, store(jsontext.Value(text)), store(text))
}

// Unset removes a dotted key, so that its default holds.
func Unset(dirs home.Dirs, key string) error {
	return Edit(dirs, func(doc *jsonc.Document, current *Config) error {
		if path := current.path(key); !doc.Remove(path...) {
			return misspelling(path)
		}
		return nil
	})
}

// Server returns the configured server called name.
func (c *Config) Server(name string) (Server, error) {
	server, ok := c.Servers[name]
	if ok {
		return server, nil
	}
	if nearest, distance := jsonc.Nearest(name, c.ServerNames()); nearest != "" && distance <= 2 {
		return server, hint.Errorf("no server is called %.80q\nhint: did you mean %q?", name, nearest)
	}
	return server, hint.Errorf("no server is called %.80q\nhint: `wombat mcp list` shows the configured servers", name)
}

// EnabledServers returns the names of the servers that are served, in order.
func (c *Config) EnabledServers() []string {
	return slices.DeleteFunc(c.ServerNames(), func(name string) bool { return !c.Servers[name].IsEnabled() })
}
