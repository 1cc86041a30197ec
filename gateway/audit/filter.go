package audit

import (
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/wombat/wombat/credential/auditlog"
	"github.com/wombat/wombat/permission"
)

// Filter chooses decisions. An empty field chooses all.
type Filter struct {
	Agent   string
	Tool    string // server__tool, the tool's own name or its server's; * and ? are wildcards
	Project string // the project's directory, or its last name
	Verdict string
	Since   time.Time
	// Contested leaves out the calls that the manifest simply allowed.
	Contested bool
}

func (f Filter) matches(l auditlog.Link, body fields) bool {
	if l.Time.Before(f.Since) {
		return false
	}
	verdict := auditlog.Peek(body, "decision")
	return verdict != "" && (f.Verdict == "" || verdict == f.Verdict) &&
		(!f.Contested || verdict != Allow || auditlog.Peek(body, "by") != "") &&
		(f.Agent == "" || f.matchesAgent(auditlog.Peek(body, "agent"), auditlog.Peek(body, "sub_agent"))) &&
		(f.Tool == "" || f.matchesTool(auditlog.Peek(body, "tool"))) &&
		(f.Project == "" || f.matchesProject(auditlog.Peek(body, "project")))
}

func (f Filter) matchesAgent(agent, subAgent string) bool {
	return strings.EqualFold(f.Agent, agent) || strings.EqualFold(f.Agent, agent+"/"+subAgent)
}

func (f Filter) matchesTool(tool string) bool {
	tool, pattern := strings.ToLower(tool), strings.ToLower(f.Tool)
	split := permission.ParseToolName(tool)
	for _, name := range [...]string{tool, split.Tool, split.Server} {
		if matched, _ := path.Match(pattern, name); matched || name == pattern {
			return true
		}
	}
	return false
}

func (f Filter) matchesProject(project string) bool {
	return project == f.Project || project != "" && filepath.Base(project) == f.Project
}
