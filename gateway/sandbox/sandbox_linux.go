package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway/sandbox/egress"
	"github.com/wombat/wombat/gateway/sandbox/internal/inside"
	"github.com/wombat/wombat/gateway/sandbox/join"
	"github.com/wombat/wombat/gateway/sandbox/plan"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

// Sandbox contains the commands of one run. It is safe for concurrent use.
type Sandbox struct {
	options Options
	setup   egress.Setup // what the proxy needs inside
	first   *firstProcess
	ctx     context.Context // ends with the sandbox
	cancel  context.CancelFunc
	running sync.WaitGroup // the brokers, and the calls that they have set aside

	project   string // without links
	git       func(dir string) *shell.GitRepo
	usesHusky bool
	caches    string // the directory that keeps this sandbox's caches
	cacheLock *flock.Flock
	changes   changeLock
	created   fileSet // what the run made, and may therefore delete
	linked    fileSet // older files that had one name until the run gave them more

	mu     sync.Mutex
	shared *view      // for the commands that have nothing extra
	latest *plan.Plan // the newest that has the shared view's outline
	views  int
}

// New starts a sandbox. If the machine cannot, the error is an *Unavailable.
func New(options Options) (*Sandbox, error) {
	_, checker, err := options.Gateway.Current()
	if err != nil {
		return nil, err
	}
	defer runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), minProcessors)) // afterwards, since spare ones slow the search
	first, err := startFirstProcess()
	if err != nil {
		return nil, err
	}
	s := &Sandbox{options: options, first: first, git: checker.Git}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	if err := s.claimFiles(checker.Project()); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot prepare the sandbox's files: %w", err), s.Close())
	}
	setUp := make(chan error)
	go func() { setUp <- s.setUpProxy() }() // while the process starts, and the plan is made
	outline, err := plan.New(checker, resolve.Disk, plan.Subject{Agent: options.Agent})
	if err = errors.Join(err, <-setUp); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.latest = outline
	if s.shared, err = s.newView(outline, Terms{}); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if options.Proxy == nil {
		return s, nil
	}
	if err := options.Proxy.Attach(first); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Sandbox) setUpProxy() error {
	if s.options.Proxy == nil {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	setup, err := s.options.Proxy.Setup(program)
	if err != nil {
		return err
	}
	s.setup = *setup
	return nil
}

// claimFiles opens what the sandbox keeps in the state directory.
func (s *Sandbox) claimFiles(project string) (err error) {
	if s.project, err = filepath.EvalSymlinks(project); err != nil {
		return err
	}
	_, err = os.Stat(s.project + "/.husky")
	s.usesHusky = err == nil
	dir := s.options.Gateway.Home.SandboxDir()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	if s.changes.file, err = os.OpenFile(dir+"/changes.lock", os.O_CREATE|os.O_RDONLY, 0o600); err != nil {
		return err
	}
	s.caches, s.cacheLock, err = claimCaches(dir, s.project)
	go pruneCaches(dir)
	return err
}

// Close ends every process in the sandbox.
func (s *Sandbox) Close() (err error) {
	s.cancel()
	s.mu.Lock() // so that no view is being made
	defer s.mu.Unlock()
	var watches []int
	if s.shared != nil {
		watches = s.shared.masks.handOver()
		s.shared.retire() // so that its broker ends with the last command, and need not wait for the first process
	}
	s.first.end(watches...)
	join.CloseAll(watches)
	s.running.Wait()
	if s.cacheLock != nil {
		emptyTemporary(s.caches)
		err = errors.Join(s.cacheLock.Close(), s.changes.file.Close())
	}
	return err
}

// Busy reports whether any process runs in the sandbox, such as a server that a command left behind.
func (s *Sandbox) Busy() bool {
	results, _, err := s.first.order([]string{inside.Busy})
	return err == nil && results[0] == "true"
}

// viewFor returns a view that is true of the disk and the manifest now. The caller holds s.mu.
func (s *Sandbox) viewFor(terms Terms) (*view, error) {
	_, checker, err := s.options.Gateway.Current()
	if err != nil {
		return nil, err
	}
	if len(terms.Approved) == 0 && !plan.Lends(checker, terms.Line) {
		terms = Terms{}
	}
	isShared := terms.Line == "" && len(terms.Approved) == 0
	if isShared && s.latest.Holds(checker) {
		return s.shared, s.shared.masks.catchUp()
	}
	subject := plan.Subject{Agent: s.options.Agent, Line: terms.Line, Approved: terms.Approved}
	outline, err := plan.New(checker, resolve.Disk, subject)
	if err != nil {
		return nil, err
	}
	if !isShared {
		return s.newView(outline, terms)
	}
	if outline.Same(s.shared.plan, os.SameFile) {
		s.latest = outline
		return s.shared, s.shared.masks.catchUp()
	}
	replacement, err := s.newView(outline, terms)
	if err != nil {
		return nil, err
	}
	s.shared.retire()
	s.shared, s.latest = replacement, outline
	return replacement, nil
}

// changeLock keeps a path from moving between the broker's decision and its act, in every sandbox of the user.
type changeLock struct {
	mu   sync.Mutex
	file *os.File
}

// lock takes the file alone for a call that moves a path, or that rests on more than one name. Sandboxes make
// the other changes side by side.
func (l *changeLock) lock(alone bool) error {
	how := unix.LOCK_SH
	if alone {
		how = unix.LOCK_EX
	}
	l.mu.Lock()
	err := unix.Flock(int(l.file.Fd()), how)
	for errors.Is(err, unix.EINTR) {
		err = unix.Flock(int(l.file.Fd()), how)
	}
	if err != nil {
		l.mu.Unlock()
	}
	return err
}

func (l *changeLock) unlock() {
	_ = unix.Flock(int(l.file.Fd()), unix.LOCK_UN) // it cannot fail on an open file
	l.mu.Unlock()
}
