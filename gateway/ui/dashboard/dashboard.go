// Package dashboard serves the live page of calls and approvals on loopback.
// It is a view of package ui.
package dashboard

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/gateway/state"
	"github.com/wombat/wombat/gateway/ui"
	"github.com/wombat/wombat/internal/wait"
)

// retryInterval is how soon a gateway takes over the port from one that ended.
const retryInterval = time.Second

// Options says what to show and where.
type Options struct {
	Home      home.Dirs
	Port      int // 0 takes any free one
	Monitor   *ui.Monitor
	AuditPath string // the log that Monitor reads, for the page to name
}

// Server is a dashboard that holds its port.
type Server struct {
	options  Options
	instance string // makes a browser's session worthless once this server is gone
	http     *http.Server
	presence *flock.Flock
	serving  sync.WaitGroup
	running  context.Context // ends with Close
	stop     context.CancelFunc
	handling sync.RWMutex // read-locked by each request that uses the monitor
	searches searches
}

// startDelay lets a gateway start its servers first, since an agent waits for those.
const startDelay = 5 * time.Millisecond

// Beside serves the dashboard beside a gateway, unless it is switched off.
func Beside(dirs home.Dirs, port config.Dashboard, auditPath string, inForce func() (*policy.Snapshot, error)) (stop func()) {
	if port == config.DashboardOff {
		return func() {}
	}
	db := state.New(dirs.StateDB())
	monitor := ui.NewMonitor(ui.Options{
		Home: dirs, Queue: approval.New(db, dirs), AuditPath: auditPath, Policy: inForce,
	})
	stopServing := Start(Options{Home: dirs, Port: int(port), Monitor: monitor, AuditPath: auditPath})
	return func() {
		stopServing()
		db.Close()
	}
}

// Start serves a gateway's dashboard whenever the port is free. It never blocks or fails.
func Start(options Options) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for span := startDelay; wait.For(ctx, span) == nil; span = retryInterval {
			if server, err := Listen(options); err == nil {
				<-ctx.Done()
				server.Close()
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// Listen serves the dashboard until Close.
func Listen(options Options) (*Server, error) {
	listeners, err := listenLoopback(options.Port)
	// A port that is free for IPv4 can be taken for IPv6.
	for try := 0; err != nil && options.Port == 0 && try < 10; try++ {
		listeners, err = listenLoopback(0)
	}
	if err != nil {
		return nil, err
	}
	options.Port = listeners[0].Addr().(*net.TCPAddr).Port
	s := &Server{options: options, instance: rand.Text()}
	if s.presence, err = announce(options.Home, options.Port); err != nil {
		for _, l := range listeners {
			l.Close()
		}
		return nil, err
	}
	s.running, s.stop = context.WithCancel(context.Background())
	s.http = &http.Server{
		Handler: s.handler(), ErrorLog: log.New(io.Discard, "", 0),
		ReadHeaderTimeout: requestTimeout, IdleTimeout: time.Minute, MaxHeaderBytes: maxRequest,
	}
	for _, l := range listeners {
		s.serving.Go(func() { _ = s.http.Serve(l) }) // it ends with Close
	}
	return s, nil
}

// Port is the port that s holds.
func (s *Server) Port() int { return s.options.Port }

// Close ends every connection and frees the port. Once it returns, no request uses the state file.
func (s *Server) Close() {
	s.stop()
	s.presence.Close()
	s.http.Close()
	s.handling.Lock()
	defer s.handling.Unlock()
	s.serving.Wait()
}

// listenLoopback takes the port on both loopback addresses. A browser tries
// either for "localhost", so whoever held the other could serve the page.
func listenLoopback(port int) ([]net.Listener, error) {
	v4, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if err != nil {
		return nil, err
	}
	v6, err := net.ListenTCP("tcp6", &net.TCPAddr{IP: net.IPv6loopback, Port: v4.Addr().(*net.TCPAddr).Port})
	if err == nil {
		return []net.Listener{v4, v6}, nil
	}
	if hasIPv6() {
		return nil, errors.Join(err, v4.Close())
	}
	return []net.Listener{v4}, nil
}

// hasIPv6 tries any port, since the error that means "no IPv6 here" differs by system.
func hasIPv6() bool {
	probe, err := net.ListenTCP("tcp6", &net.TCPAddr{IP: net.IPv6loopback})
	if err == nil {
		probe.Close()
	}
	return err == nil
}

// announce locks a file named for the port while this process holds it. That,
// and nothing that answers on the port, tells others that the port is Wombat's.
func announce(dirs home.Dirs, port int) (*flock.Flock, error) {
	// A link made for an earlier holder may have been opened on an impostor since.
	if err := errors.Join(os.RemoveAll(ticketDir(dirs, port)), os.MkdirAll(dirs.DashboardsDir(), 0o700)); err != nil {
		return nil, err
	}
	presence := flock.New(filepath.Join(dirs.DashboardsDir(), strconv.Itoa(port)))
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if _, err := presence.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", presence.Path(), err)
	}
	return presence, nil
}
