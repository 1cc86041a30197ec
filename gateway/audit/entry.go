package audit

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/credential/auditlog"
)

// Entry is a decision line or an outcome line, read back.
type Entry struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"ts"`
	Decision
	// Omitted counts the accesses that did not fit in the line.
	Omitted int `json:"accesses_omitted,omitzero"`

	// An outcome line has these, Session, CallID and MS.
	DecisionSeq uint64 `json:"decision_seq,omitzero"`
	Status      string `json:"status,omitzero"`
	Size        int64  `json:"size,omitzero"`

	// Outcome is set on a decision by Last, if the call has ended.
	Outcome *Entry `json:"outcome,omitzero"`
	// Line is the line as it stands in the log, without its newline.
	Line []byte `json:"-"`
}

// IsDecision tells a decision from an outcome.
func (e *Entry) IsDecision() bool { return e.Verdict != "" }

// Ends reports whether e is the outcome of decision.
func (e *Entry) Ends(decision *Entry) bool {
	return !e.IsDecision() && e.Session == decision.Session &&
		(e.DecisionSeq == decision.Seq || e.DecisionSeq == 0 && e.CallID != "" && e.CallID == decision.CallID)
}

// Shown is the resource as a person should read it, marked if the call's went deeper.
func (a *Access) Shown() string {
	if a.Cut {
		return a.Resource + "/" + Ellipsis
	}
	return a.Resource
}

// Grounds says in a few words what decided a call.
func (d *Decision) Grounds() string {
	var words []string
	switch {
	case d.RuleResource != "" && d.Rule == "" && d.wasAsked():
		words = append(words, d.RuleResource+" asks") // the log has only the grant's allowed letters, which may be none
	case d.RuleResource != "":
		words = append(words, cmp.Or(d.Rule, d.RuleResource+" "+d.RuleMode))
	case d.Umask:
		words = append(words, "umask")
	}
	if d.By != "" {
		words = append(words, string(d.By))
	}
	if d.Reason != "" {
		words = append(words, d.Reason)
	}
	if d.DryRun {
		words = append(words, "dry run")
	}
	return strings.Join(words, "; ")
}

func (d *Decision) wasAsked() bool { return auditlog.WasAsked(d.Verdict, string(d.By)) }

func decode(line []byte) (e Entry, ok bool) {
	if json.Unmarshal(line, &e) != nil {
		return Entry{}, false
	}
	e.Line = bytes.Clone(line)
	return e, true
}
