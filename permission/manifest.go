package permission

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/permission/jsonc"
)

// Version is the manifest format that this package reads and writes.
const Version = "0.1"

// MaxManifestBytes holds about 100,000 grants.
const MaxManifestBytes = 16 << 20

// Manifest says what agents may do.
type Manifest struct {
	Schema      string   `json:"$schema,omitempty"`
	Version     string   `json:"version"`
	Description string   `json:"description,omitempty"`
	Umask       Mode     `json:"umask"` // what a resource that no grant covers may do
	Grants      []Grant  `json:"grants"`
	Budgets     []Budget `json:"budgets,omitempty"`
	Sudo        Sudo     `json:"sudo,omitzero"`
	Gateway     Settings `json:"gateway,omitzero"`
}

// Sudo turns what no grant covers and the umask refuses into an ask, when enabled.
type Sudo struct {
	Enabled bool `json:"enabled"`
}

// Grant sets the verdicts for what its pattern matches and everything below.
type Grant struct {
	Resource string   `json:"resource"`
	Mode     Mode     `json:"mode"`
	Ask      Mode     `json:"ask,omitzero"`
	Agents   []string `json:"agents,omitempty"`
	When     *When    `json:"when,omitempty"`
	Comment  string   `json:"comment,omitempty"`
}

// When limits a grant to some calls.
type When struct {
	Options []string          `json:"options,omitempty"` // any one must be present
	Args    map[string]string `json:"args,omitempty"`    // each must match; * is any text
	Project ProjectDir        `json:"project,omitempty"` // the one project in which the grant holds
}

// Budget limits how many calls fit in any span of time.
type Budget struct {
	Tool  string `json:"tool,omitempty"`  // server__tool, where * is any text; all tools if empty
	Agent string `json:"agent,omitempty"` // likewise
	Calls int    `json:"calls"`
	Per   Period `json:"per"`
}

// ParseManifest reads and validates a manifest. An error gives the line of the fault.
func ParseManifest(data []byte) (*Manifest, error) {
	if len(data) > MaxManifestBytes {
		return nil, fmt.Errorf("the manifest is larger than %d MiB", MaxManifestBytes>>20)
	}
	m := new(Manifest)
	if err := jsonc.Unmarshal(data, m); err != nil {
		return nil, err
	}
	m.Version = strings.TrimSpace(m.Version)
	if pointer, err := m.validate(); err != nil {
		return nil, jsonc.At(data, pointer, err)
	}
	if pointer := nullCondition(data); pointer != "" {
		return nil, jsonc.At(data, pointer, errors.New("null would leave a restriction out; give a value, or remove the key"))
	}
	return m, nil
}

// nullCondition finds a null in a grant's agents or when, or in the settings, as a template leaves for a value that it lacks.
func nullCondition(data []byte) (pointer string) {
	if !bytes.Contains(data, []byte("null")) {
		return ""
	}
	plain, _ := jsonc.Standardize(data) // it has been decoded once
	decoder := jsontext.NewDecoder(bytes.NewBuffer(plain))
	for token, err := decoder.ReadToken(); err == nil; token, err = decoder.ReadToken() {
		if token.Kind() != 'n' {
			continue
		}
		pointer = string(decoder.StackPointer())
		if strings.HasSuffix(pointer, "/agents") || strings.Contains(pointer, "/when") || strings.HasPrefix(pointer, "/gateway") {
			return pointer
		}
	}
	return ""
}

// Hash identifies the manifest's content, whatever its layout and // comments.
func (m *Manifest) Hash() string {
	sum := sha256.New()
	_ = json.MarshalWrite(sum, m, json.Deterministic(true)) // neither the types nor a hash can fail
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

func (m *Manifest) validate() (pointer string, err error) {
	if m.Version != Version {
		return "/version", fmt.Errorf(`the version is %.20q; this Wombat reads "version": %q`, m.Version, Version)
	}
	for i := range m.Grants {
		if key, err := m.Grants[i].validate(); err != nil {
			return fmt.Sprintf("/grants/%d/%s", i, key), err
		}
	}
	if key, err := m.Gateway.validate(); err != nil {
		return "/gateway/" + key, err
	}
	for i, b := range m.Budgets {
		if b.Calls < 1 || b.Per == 0 {
			return fmt.Sprintf("/budgets/%d", i),
				errors.New(`a budget needs "calls" of 1 or more and "per", as in {"calls": 200, "per": "1h"}`)
		}
	}
	return "", nil
}

func (g *Grant) validate() (key string, err error) {
	if _, err := parsePattern(g.Resource); err != nil {
		return "resource", err
	}
	if g.Agents != nil && len(g.Agents) == 0 {
		return "agents", errors.New("the list is empty; name an agent, or remove the key to mean all")
	}
	for _, agent := range g.Agents {
		if agent == "" || agent != strings.TrimSpace(agent) || strings.Contains(agent, ",") {
			return "agents", fmt.Errorf("%.40q is not an agent's name; give each name by itself, with no spaces around it", agent)
		}
	}
	if g.When == nil {
		return "", nil
	}
	if len(g.When.Args) == 0 && len(g.When.Options) == 0 && g.When.Project == "" || g.When.Options != nil && len(g.When.Options) == 0 {
		return "when", errors.New(`the condition is empty; fill in "options", "args" or "project", or remove it`)
	}
	if err := g.When.Project.validate(); err != nil && g.When.Project != "" {
		return "when/project", err
	}
	for _, option := range g.When.Options {
		if !strings.HasPrefix(option, "-") || strings.ContainsAny(option, " \t") {
			return "when/options", fmt.Errorf("%.40q is not an option; write each by itself, as in -f or --force", option)
		}
	}
	return "", nil
}

// Verdict is the grant's own answer for a mode: the strictest over its letters.
func (g *Grant) Verdict(mode Mode) Verdict {
	switch {
	case mode&^(g.Mode|g.Ask) != 0:
		return Deny
	case mode&g.Ask != 0:
		return Ask
	default:
		return Allow
	}
}

// String gives the grant on one line, without its comment.
func (g Grant) String() string {
	text := g.Resource + " " + g.Mode.String()
	if g.Ask != 0 {
		text += " ask " + g.Ask.String()
	}
	return text + g.conditionText()
}

// JSON gives the grant as a manifest holds it, on one line.
func (g Grant) JSON() string { return jsonc.OneLine(g) }

// Covers reports whether a call of tool (server__tool) by agent counts against the budget.
func (b Budget) Covers(tool, agent string) bool {
	orAny := func(pattern string) string { return cmp.Or(strings.ToLower(strings.TrimSpace(pattern)), "*") }
	return matchGlob(orAny(b.Tool), strings.ToLower(tool)) && meansCaller(orAny(b.Agent), agent) != No
}

// String gives the budget as in "200 calls of native__Bash per 1h".
func (b Budget) String() string {
	text := fmt.Sprintf("%d calls", b.Calls)
	if b.Tool != "" && b.Tool != "*" {
		text += " of " + b.Tool
	}
	if b.Agent != "" && b.Agent != "*" {
		text += " by " + b.Agent
	}
	return text + " per " + b.Per.String()
}
