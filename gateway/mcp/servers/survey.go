package servers

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/upstream"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// Report is a server's state, with its tools.
type Report struct {
	Name    string       `json:"name"`
	State   string       `json:"state"`
	Error   string       `json:"error,omitzero"`
	Warning string       `json:"warning,omitzero"`
	Tools   []ToolReport `json:"tools"`
}

// ToolReport is a tool's verdict, and how often it was called.
type ToolReport struct {
	Name     string `json:"name"`
	Mode     string `json:"mode"`
	Verdict  string `json:"verdict"`
	Withheld bool   `json:"withheld,omitzero"`
	Calls    int    `json:"calls"`
	Denied   int    `json:"denied"`
}

// Survey looks at servers as an agent would find them.
type Survey struct {
	Dirs   home.Dirs
	Config *config.Config
	Roots  []string // as for Find
	Agent  string
	Log    string // the audit log whose calls are counted

	// These two are the gateway's.
	Offer    func(resolve.Call) check.Offer
	Withhold func(server string, tools []upstream.Tool) map[string]string
}

// Run starts the named servers, all at once, and reports on each.
func (s Survey) Run(ctx context.Context, names []string) ([]Report, error) {
	reports := make([]Report, len(names))
	var probes sync.WaitGroup
	defer probes.Wait()
	for i, name := range names {
		if !s.Config.Servers[name].IsEnabled() {
			reports[i] = Report{Name: name, State: "disabled"}
			continue
		}
		spec, err := Find(s.Dirs, s.Config, name, s.Roots)
		if err != nil {
			return nil, err
		}
		probes.Go(func() { reports[i] = s.probe(ctx, spec) })
	}
	probes.Wait()
	return reports, countCalls(s.Log, s.Agent, reports)
}

func (s Survey) probe(ctx context.Context, spec upstream.Spec) Report {
	_, tools, err := upstream.Probe(ctx, spec)
	if err != nil {
		return Report{Name: spec.Name, State: "failed", Error: err.Error()}
	}
	var withheld map[string]string
	if spec.Server.IsPinned() {
		withheld = s.Withhold(spec.Name, tools)
	}
	report := Report{Name: spec.Name, State: "connected", Warning: NameWarning(spec.Name, tools)}
	for _, tool := range tools {
		call := resolve.Call{Server: spec.Name, Tool: tool.Name, Agent: s.Agent}
		offer := s.Offer(call)
		entry := ToolReport{Name: call.Name(), Mode: offer.Mode.String(), Verdict: offer.Best.String()}
		if withheld[tool.Name] != "" {
			entry.Verdict, entry.Withheld = "deny", true
		} else if offer.Best != offer.Worst {
			entry.Verdict = "depends"
		}
		report.Tools = append(report.Tools, entry)
	}
	slices.SortFunc(report.Tools, func(a, b ToolReport) int { return cmp.Compare(a.Name, b.Name) })
	return report
}

func countCalls(log, agent string, reports []Report) error {
	tools := map[string]*ToolReport{}
	for _, report := range reports {
		for i := range report.Tools {
			tools[report.Tools[i].Name] = &report.Tools[i]
		}
	}
	follower := audit.Follow(log, audit.Filter{Agent: agent})
	for {
		entries, err := follower.Next()
		if len(entries) == 0 || err != nil {
			return err
		}
		for i := range entries {
			if tool := tools[entries[i].Tool]; tool != nil && entries[i].IsDecision() {
				tool.Calls++
				if entries[i].Verdict == audit.Deny {
					tool.Denied++
				}
			}
		}
	}
}
