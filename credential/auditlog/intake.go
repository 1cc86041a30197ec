package auditlog

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/didkey"
)

// ErrForeign refuses a report that holds what some other gateway wrote.
var ErrForeign = errors.New("the report holds another gateway's lines")

// The kinds of Fault.
const (
	Gap     = "gap"
	Rewrite = "rewrite"
)

// Fault is a break in the chain. It does not refuse a report, or one break would end a machine's reporting for good.
type Fault struct{ Kind, Detail string }

// Call is what an issuer reads of a decision line.
type Call struct {
	Seq      uint64    `json:"seq"`
	Time     time.Time `json:"ts"`
	Report   string    `json:"report"`
	Agent    string    `json:"agent"`
	Tool     string    `json:"tool"`
	Resource string    `json:"resource"`
	Cut      bool      `json:"cut"`
	Mode     string    `json:"mode"`
	Verdict  string    `json:"decision"`
	By       string    `json:"by"`
	Rule     string    `json:"matched_rule_resource"`
	Reason   string    `json:"reason"`
	DryRun   bool      `json:"dry_run"`
	// Line is the whole line, but for any arguments.
	Line []byte `json:"-"`
}

// WasAsked reports whether a call with this "decision" and "by" needed a person's answer, whatever that was.
func WasAsked(verdict, by string) bool {
	answers := []string{"person", "remembered", "bypass", "timeout", "cancelled", "unattended"}
	return verdict == "ask" || slices.Contains(answers, by)
}

// Report is a report whose signature holds.
type Report struct {
	Header
	Head   Position
	Calls  []Call
	Faults []Fault // the first of each kind

	gateway didkey.DID
}

// isDigest reports whether text is written as a Digest is.
func isDigest(text string) bool {
	return len(text) == len(Digest{}) && strings.Trim(text, "0123456789abcdef") == ""
}

// OpenReport verifies that gateway signed a report, and follows its chain from where its header says that it starts.
func OpenReport(data []byte, gateway didkey.DID) (*Report, error) {
	body, err := signedPart(data, gateway)
	if err != nil {
		return nil, err
	}
	header, lines, _ := bytes.Cut(body, []byte("\n"))
	r := &Report{gateway: gateway}
	if json.Unmarshal(header, &r.Header) != nil || r.Version != reportVersion {
		return nil, fmt.Errorf("the report does not start with a header of version %d", reportVersion)
	}
	if !isDigest(r.Log) && (r.Log != "" || len(lines) > 0) {
		return nil, errors.New("the report does not name its log")
	}
	count := bytes.Count(lines, []byte("\n"))
	if count > maxReportLines {
		return nil, fmt.Errorf("the report has more than %d lines", maxReportLines)
	}
	r.Head, r.Calls = r.After, make([]Call, 0, count)
	for line := range bytes.Lines(lines) {
		if err := r.take(bytes.TrimSuffix(line, []byte("\n"))); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func signedPart(data []byte, gateway didkey.DID) ([]byte, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	encoded, isSigned := bytes.CutPrefix(data[end:], []byte(signaturePrefix))
	signature, err := base64.RawURLEncoding.AppendDecode(nil, bytes.TrimSuffix(encoded, []byte(lineSuffix)))
	if !isSigned || err != nil {
		return nil, errors.New("the report does not end in a signature")
	}
	if !ed25519.Verify(gateway.PublicKey(), reportStatement(data[:end]), signature) {
		return nil, fmt.Errorf("%w, or was altered: this gateway's key did not sign it", ErrForeign)
	}
	return data[:end], nil
}

func (r *Report) take(line []byte) error {
	if len(line) >= MaxLine {
		return errors.New("the report has a line that is too long to be an audit line")
	}
	if bytes.HasPrefix(line, []byte(withheldPrefix)) {
		return r.takeWithheld(line)
	}
	l, body, ok := Parse(line)
	end := l.Position()
	if !ok || !isDigest(end.Hash) {
		return errors.New("the report has a line that is not an audit line")
	}
	r.follow(l.Seq, l.Prev.String(), end)
	// The line is checked by itself, since follow has judged its place.
	check := Checker{Last: Link{Seq: l.Seq - 1, Hash: l.Prev}}
	fault := check.Next(line)
	switch {
	case fault != "":
		r.flag(Rewrite, "line %d %s", l.Seq, fault)
	case check.Signer != "" && check.Signer != r.gateway.String():
		return fmt.Errorf("%w: line %d is signed by %s", ErrForeign, l.Seq, check.Signer)
	case check.Lost > 0:
		r.flag(Gap, "line %d records that the log was deleted, cut or replaced", l.Seq)
	case Peek(body, "event") == "":
		return r.takeCall(l.Seq, line)
	}
	return nil
}

func (r *Report) takeWithheld(line []byte) error {
	var w withheld
	err := json.Unmarshal(line, &w)
	if err != nil || w.Lines == 0 || w.Seq > math.MaxInt64 || !isDigest(w.Hash) {
		return errors.New("the report has a malformed stand-in for withheld lines")
	}
	r.follow(w.Seq-w.Lines+1, w.Prev, Position{w.Seq, w.Hash, w.Time.UnixMilli()})
	if w.Call == nil {
		return nil
	}
	return r.takeCall(w.Seq, w.Call)
}

func (r *Report) takeCall(seq uint64, line []byte) error {
	call := Call{Line: line}
	readable := json.Unmarshal(line, &call) == nil
	if !readable || call.Seq != seq || !slices.Contains([]string{"allow", "ask", "deny"}, call.Verdict) {
		r.flag(Rewrite, "line %d is not a decision as a gateway writes one", seq)
		return nil
	}
	if call.Report != r.To {
		return fmt.Errorf("%w: line %d was not decided under this agent's credential", ErrForeign, seq)
	}
	r.Calls = append(r.Calls, call)
	return nil
}

// follow moves the head over lines that start at first, and flags them unless they go on from it.
func (r *Report) follow(first uint64, prev string, end Position) {
	due := r.Head.Seq + 1
	switch {
	case r.Head == Position{}: // a log may have lost its oldest files before its first report
	case first == due+1:
		r.flag(Gap, "line %d is missing", due)
	case first > due:
		r.flag(Gap, "lines %d to %d are missing", due, first-1)
	case first < due:
		r.flag(Rewrite, "line %d came after line %d: the log was cut, deleted or written anew", first, r.Head.Seq)
	case prev != r.Head.Hash:
		r.flag(Rewrite, "line %d does not follow line %d as that was reported", first, r.Head.Seq)
	}
	r.Head = end
}

func (r *Report) flag(kind, format string, args ...any) {
	if !slices.ContainsFunc(r.Faults, func(f Fault) bool { return f.Kind == kind }) {
		r.Faults = append(r.Faults, Fault{kind, fmt.Sprintf(format, args...)})
	}
}
