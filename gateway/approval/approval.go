// Package approval holds asked calls until a person answers, and remembers the answers that should last.
//
// The state file has a row for each waiting call, which makes answering atomic.
// What the call holds is kept in a file of its own and never in SQLite, whose
// log and free pages would outlive the wait.
package approval

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/state"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
)

// Limits on the queue and its answers.
const (
	maxWaiting      = 256
	maxReasonLength = 2000
	maxRemembered   = 30 * 24 * time.Hour
	maxRun          = 24 * time.Hour // hooks are not told when a run ends
)

var (
	// ErrTimeout means that nobody answered in time.
	ErrTimeout = errors.New("nobody answered in time")
	// ErrNotWaiting means that a call was answered, cancelled or timed out, or never was.
	ErrNotWaiting = errors.New("no such call is waiting")
)

// Caller is whom a remembered approval is bound to.
type Caller struct {
	Agent   string `json:"agent"`
	Run     string `json:"run"`     // the gateway's session, or the agent CLI's in a hook
	Project string `json:"project"` // `make deploy` means something else in each
}

// Access is one thing that a call touches.
type Access struct {
	Resource string          `json:"resource"` // empty if it is unknown
	Mode     permission.Mode `json:"mode"`
	Tree     bool            `json:"tree,omitzero"` // with everything below it

	Asked   bool   `json:"asked"`            // false if the manifest allows it
	Act     string `json:"act,omitzero"`     // what is asked, if there are better words for it than the resource gives
	Grant   string `json:"grant,omitzero"`   // the deciding grant with its conditions; empty for the umask or sudo
	Comment string `json:"comment,omitzero"` // that grant's
	Reason  string `json:"reason,omitzero"`  // why it is asked, if not by a grant
	Once    bool   `json:"once,omitzero"`    // the resource does not say all that it does, so no approval of it lasts
}

// Request is a call that needs a person.
type Request struct {
	Caller
	Tool     string         `json:"tool"`
	Accesses []Access       `json:"accesses"`
	Args     jsontext.Value `json:"args,omitzero"`    // Wait masks their secrets
	Because  string         `json:"because,omitzero"` // why it is asked, as a sentence
	Always   *Offer         `json:"always,omitzero"`  // nil if no grant fits
}

// Pending is a waiting call as a person sees it.
type Pending struct {
	ID string `json:"id"`
	Request
	Act          string    `json:"act"` // what is asked for, as in "run `docker build .`"
	Since        time.Time `json:"since"`
	Deadline     time.Time `json:"deadline"`
	Rememberable bool      `json:"rememberable"`
}

// Answer is a person's word on a call. The zero Answer denies.
type Answer struct {
	Approved bool              `json:"approved"`
	ForRun   bool              `json:"for_run,omitzero"` // remember it for the rest of the agent's run
	For      permission.Period `json:"for,omitzero"`     // remember it for this long
	Always   Scope             `json:"always,omitzero"`  // add the call's offer to the manifest
	Reason   string            `json:"reason,omitzero"`  // for the agent to read
	By       string            `json:"by,omitzero"`      // where it was given: cli, ui, dashboard or elicitation
}

// String says what the answer does.
func (a Answer) String() string {
	switch {
	case !a.Approved:
		return "denied"
	case a.Always == InProject:
		return "always allowed in this project"
	case a.Always == Everywhere:
		return "always allowed"
	case a.ForRun:
		return "approved for the run"
	case a.For != 0:
		return "approved for " + a.For.String()
	}
	return "approved once"
}

func (a Answer) lasts() bool { return a.ForRun || a.For != 0 }

func (a Answer) check() error {
	switch {
	case !a.Approved && (a.lasts() || a.Always != ""):
		return errors.New("only an approval can be remembered")
	case a.Always != "" && a.Always != InProject && a.Always != Everywhere:
		return fmt.Errorf("always is %q or %q", InProject, Everywhere)
	case a.Always != "" && a.lasts():
		return errors.New("an approval lasts always or for a while, not both")
	case a.ForRun && a.For != 0:
		return errors.New("an approval lasts for the run or for a duration, not both")
	case a.For < 0 || time.Duration(a.For) > maxRemembered:
		return hint.Errorf("an approval lasts %d days at most\n"+
			"hint: for longer, add a grant with `wombat allow`", maxRemembered/(24*time.Hour))
	case len(a.Reason) > maxReasonLength:
		return fmt.Errorf("a reason has %d bytes at most", maxReasonLength)
	}
	return nil
}

// Queue is the waiting calls and remembered approvals of all of a user's processes.
type Queue struct {
	db   *state.DB
	dirs home.Dirs
	dir  string

	mu     sync.Mutex
	cache  map[string]*entry // entries never change, and may be large
	hasRun map[string]bool   // the runs that this process got a lasting answer for
}

// New returns the queue without touching any file.
func New(db *state.DB, dirs home.Dirs) *Queue {
	return &Queue{db: db, dirs: dirs, dir: filepath.Join(dirs.SecretsDir(), "waiting"), hasRun: map[string]bool{}}
}

// need is one letter of an asked access: what one remembered approval covers.
type need struct {
	Key    string          `json:"key"`
	Access int             `json:"access"` // its index
	Letter permission.Mode `json:"letter"`
}

// needs returns what must be remembered for a call to pass unasked, and nil if nothing can be.
// The key holds the grant that asked, so an edit that makes another grant ask, or this one
// ask about more, is never answered by an old approval.
func needs(accesses []Access) []need {
	var all []need
	for i, a := range accesses {
		if !a.Asked {
			continue
		}
		if a.Once || a.Resource == "" || a.Mode == 0 {
			return nil
		}
		for letter := range a.Mode.Each() {
			sum := sha256.Sum256(fmt.Appendf(nil, "%q %v %t %q", a.Resource, letter, a.Tree, a.Grant))
			all = append(all, need{hex.EncodeToString(sum[:]), i, letter})
		}
	}
	return slices.Clip(all)
}

// newID is random, so that an answer typed late cannot reach a later call.
func newID() string {
	var id [4]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
