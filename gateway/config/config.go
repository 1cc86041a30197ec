// Package config reads, checks and edits config.json.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/jsonc"
)

const (
	formatVersion = 1

	// defaultApprovalTimeout is below 60 s, the shortest call timeout of the known clients.
	defaultApprovalTimeout = 50 * time.Second
	// defaultApproverTimeout leaves an approver time to notice the ask on a phone.
	defaultApproverTimeout = 10 * time.Minute
	// maxApprovalTimeout is below the 900 s that `wombat init` gives each client.
	maxApprovalTimeout = 14 * time.Minute

	// minKeep also catches "keep": 90, which would be seconds.
	minKeep = 24 * time.Hour

	maxFileSize = 4 << 20
)

// Approvals says where an ask goes.
type Approvals string

// The values of "approvals".
const (
	ApprovalsAuto  Approvals = "auto"  // the agent CLI's own prompt where it fails closed, else the queue
	ApprovalsQueue Approvals = "queue" // always Wombat's queue
	ApprovalsDeny  Approvals = "deny"  // refuse at once
)

// Config is config.json. Load fills in its defaults and makes its paths absolute.
type Config struct {
	Schema  string  `json:"$schema,omitzero"`
	Version float64 `json:"version,omitzero"`

	Manifest   string   `json:"manifest,omitzero"`
	Token      string   `json:"token,omitzero"`
	Credential string   `json:"credential,omitzero"`
	Key        string   `json:"key,omitzero"`
	Refresh    Duration `json:"refresh,omitzero"`
	Trust      []Trust  `json:"trust,omitempty"`

	Contain         *bool     `json:"contain,omitzero"` // see Contains; nil until a person or init has chosen
	DryRun          bool      `json:"dry_run"`
	Approvals       Approvals `json:"approvals"`
	ApprovalTimeout Duration  `json:"approval_timeout"`
	Notify          *bool     `json:"notify,omitzero"` // announce an ask that no prompt shows; true if nil
	Audit           Audit     `json:"audit"`
	Dashboard       Dashboard `json:"dashboard"`

	Servers map[string]Server `json:"mcp_servers,omitempty"`
	Secrets map[string]Secret `json:"secrets,omitempty"`

	System *System `json:"-"` // nil unless an administrator has fixed the trust

	timeoutIsDefault bool // the file has no approval_timeout
}

// AskTimeout is how long an ask waits, where its door lets it wait that long.
func (c *Config) AskTimeout(forApprover bool) time.Duration {
	if forApprover && c.timeoutIsDefault {
		return defaultApproverTimeout
	}
	return c.ApprovalTimeout.Duration()
}

// Contains reports whether agents' commands must run in a sandbox. The manifest in force, which may be nil, outranks the file.
func (c *Config) Contains(manifest *permission.Manifest) bool {
	if manifest != nil && manifest.Gateway.Contain != nil {
		return *manifest.Gateway.Contain
	}
	return c.Contain != nil && *c.Contain
}

// HowToUncontain tells a person what lets commands run in no sandbox, under a manifest that may be nil.
func HowToUncontain(manifest *permission.Manifest) string {
	if manifest != nil && manifest.Gateway.Contain != nil {
		return `ask whoever writes or signs the manifest to set its "contain" to false, which outranks this machine`
	}
	return "run `wombat init --no-contain`"
}

// Trust names a trusted root, and the issuer that serves its credentials.
type Trust struct {
	Root   string `json:"root"`
	APIURL string `json:"api_url,omitzero"`
}

func trimTrust(trust []Trust) {
	for i, t := range trust {
		trust[i] = Trust{Root: strings.TrimSpace(t.Root), APIURL: strings.TrimSpace(t.APIURL)}
	}
}

func checkTrust(trust []Trust) *fault {
	for i, t := range trust {
		if !strings.HasPrefix(t.Root, "did:key:") {
			return faultf("root", "a root starts with did:key:").under("trust", jsonc.Index(i))
		}
	}
	return nil
}

// Audit holds the settings of the audit log.
type Audit struct {
	Args string   `json:"args"`          // "none" or "masked"
	Keep Duration `json:"keep,omitzero"` // how long calls stay in the log; for ever if zero
}

// MaskedArgs reports whether arguments are logged, with their secrets masked.
func (a Audit) MaskedArgs() bool { return a.Args == "masked" }

// Load reads the user's config.json, under the system configuration if there is one. A missing file gives the defaults.
func Load(dirs home.Dirs) (*Config, error) { return new(Cache).Load(dirs) }

// Cache spares a long-lived process the parsing of a file that has not changed.
type Cache struct {
	origin [4]string
	config *Config
}

// Load returns the same pointer for as long as the same file has the same text.
func (last *Cache) Load(dirs home.Dirs) (*Config, error) {
	data, err := read(dirs.ConfigFile())
	if err != nil {
		return nil, err
	}
	system, err := readSystem()
	if err != nil {
		return nil, err
	}
	origin := [...]string{dirs.User, dirs.Config, string(data), string(system)}
	if last.origin == origin && (system == nil) == (last.config.System == nil) {
		return last.config, nil
	}
	c, err := parse(data, dirs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dirs.ConfigFile(), err)
	}
	if system != nil {
		parsed, err := ParseSystem(system)
		if err != nil {
			return nil, err
		}
		c.obey(parsed)
	}
	*last = Cache{origin, c}
	return c, nil
}

// ServerNames returns the names of the configured servers in order, disabled ones too.
func (c *Config) ServerNames() []string { return slices.Sorted(maps.Keys(c.Servers)) }

func read(path string) ([]byte, error) {
	data, err := home.ReadUpTo(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	return data, err
}

func parse(data []byte, dirs home.Dirs) (*Config, error) {
	const unset = Duration(-1) // no file can say this
	c := &Config{Dashboard: DefaultDashboard, ApprovalTimeout: unset}
	if len(bytes.Trim(data, "\uFEFF \t\r\n")) > 0 {
		if err := jsonc.Unmarshal(data, c); err != nil {
			return nil, err
		}
	}
	if c.ApprovalTimeout == unset {
		c.ApprovalTimeout, c.timeoutIsDefault = Duration(defaultApprovalTimeout), true
	}
	c.normalize(dirs)
	if f := c.check(); f != nil {
		return nil, jsonc.At(data, jsonc.Pointer(f.path...), f.err)
	}
	return c, nil
}

func (c *Config) normalize(dirs home.Dirs) {
	for _, path := range []*string{&c.Manifest, &c.Credential, &c.Key} {
		*path = absolute(strings.TrimSpace(*path), dirs)
	}
	c.Token = strings.TrimSpace(c.Token)
	trimTrust(c.Trust)
	c.Approvals = cmp.Or(Approvals(word(string(c.Approvals))), ApprovalsAuto)
	c.Audit.Args = cmp.Or(word(c.Audit.Args), "none")
	for name, server := range c.Servers {
		c.Servers[name] = server.Normalized()
	}
	for name, secret := range c.Secrets {
		c.Secrets[name] = secret.normalized(dirs)
	}
}

// absolute starts a relative path beside config.json, never in the working directory, which an agent chooses.
func absolute(path string, dirs home.Dirs) string {
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path) || strings.HasPrefix(filepath.ToSlash(path), "~/"):
		return dirs.Abs(path)
	}
	return filepath.Join(dirs.Config, path)
}

// word is a keyword as people type it.
func word(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// fault is a rule broken by the value at path.
type fault struct {
	path []string
	err  error
}

func faultf(key, format string, args ...any) *fault {
	return &fault{[]string{key}, hint.Errorf(format, args...)}
}

func (f *fault) under(path ...string) *fault {
	if f == nil {
		return nil
	}
	return &fault{append(path, f.path...), f.err}
}

func oneOf(key, value string, known ...string) *fault {
	if slices.Contains(known, value) {
		return nil
	}
	return faultf(key, "%q is not one of %s", value, strings.Join(known, ", "))
}

func (c *Config) check() *fault {
	const oneSource = "only one of manifest, token and credential may be set\n" +
		"hint: remove the other, as with `wombat config unset KEY`"
	switch {
	case c.Version != 0 && c.Version != formatVersion:
		return faultf("version", "this program reads version %d, not %v\nhint: upgrade wombat", formatVersion, c.Version)
	case c.Manifest != "" && c.Token+c.Credential != "":
		return faultf("manifest", oneSource)
	case c.Token != "" && c.Credential != "":
		return faultf("token", oneSource)
	case c.Audit.Keep != 0 && c.Audit.Keep.Duration() < minKeep:
		return faultf("keep", "%v is less than a day\nhint: give days, as in \"90d\"", c.Audit.Keep).under("audit")
	case c.ApprovalTimeout == 0:
		return faultf("approval_timeout", "nobody can answer in no time\nhint: to refuse asks at once, set \"approvals\": \"deny\"")
	case c.ApprovalTimeout.Duration() > maxApprovalTimeout:
		return faultf("approval_timeout", "%v is more than %v, and clients would stop waiting first", c.ApprovalTimeout,
			Duration(maxApprovalTimeout))
	}
	return cmp.Or(
		checkTrust(c.Trust),
		oneOf("approvals", string(c.Approvals), string(ApprovalsAuto), string(ApprovalsQueue), string(ApprovalsDeny)),
		oneOf("args", c.Audit.Args, "none", "masked").under("audit"),
		c.checkServers().under(serversKey),
		c.checkSecrets().under(secretsKey),
	)
}

func (c *Config) checkServers() *fault {
	folded := make(map[string]string, len(c.Servers))
	for _, name := range c.ServerNames() {
		if err := CheckName(name); err != nil {
			return &fault{[]string{name}, err}
		}
		// Files are named after servers, and some volumes fold case.
		if other, taken := folded[strings.ToLower(name)]; taken {
			return faultf(name, "the name differs from %q only in case", other)
		}
		folded[strings.ToLower(name)] = name
		if f := c.Servers[name].check(); f != nil {
			return f.under(name)
		}
	}
	return nil
}
