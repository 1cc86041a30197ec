// Package server is the issuer on HTTP: the fetch protocol, the pages and their API, health and metrics.
// It keeps no state that another replica needs.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-webauthn/webauthn/webauthn"

	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/credential/issuer"
	"github.com/wombat/wombat/credential/issuer/otlp"
	"github.com/wombat/wombat/credential/issuer/store"
	"github.com/wombat/wombat/credential/issuer/web"
	"github.com/wombat/wombat/internal/hint"
)

const (
	maxHeaderBytes  = 32 << 10
	headerTimeout   = 10 * time.Second
	requestTimeout  = 2 * time.Minute
	shutdownTimeout = 20 * time.Second
	healthTimeout   = 3 * time.Second
	sweepInterval   = 10 * time.Second
	setupLasts      = 24 * time.Hour
)

// DefaultRateLimit is the number of requests a second that one address may make. A fleet can share an address.
const DefaultRateLimit = 20_000

// Config says how a server is reached.
type Config struct {
	Store *store.Store
	// PublicURL is the address for browsers and gateways, as ParsePublicURL returns it.
	PublicURL string
	// ClientIPHeader names the header whose last entry a proxy in front sets to the client's address.
	ClientIPHeader string
	Webhook        *Webhook // told of each ask; may be nil
	RateLimit      int      // DefaultRateLimit if zero
	Log            *slog.Logger

	KeepCalls   time.Duration  // how long reported calls are kept; for ever if zero
	SilentAfter time.Duration  // DefaultSilentAfter if zero
	Export      *otlp.Exporter // nil for no export
}

// Server is an http.Handler.
type Server struct {
	Config
	issuer   issuer.Issuer
	webauthn *webauthn.WebAuthn
	metrics  *metrics
	limits   limits
	routes   *router
	fleet    fleet
	handler  http.Handler
}

// ParsePublicURL checks the address of an issuer, which has no path.
// Passkeys need a host name, so localhost stands for its addresses.
func ParsePublicURL(text string) (string, error) {
	address, err := fetch.ParseAPIURL(text)
	if err != nil {
		return "", err
	}
	parsed, err := url.Parse(address)
	switch {
	case err != nil:
		return "", err
	case parsed.Path != "":
		return "", hint.Errorf("%s has a path\n"+
			"hint: give the issuer a host name of its own, since every page of that host can use its passkeys", address)
	case parsed.Hostname() == "127.0.0.1" || parsed.Hostname() == "::1":
		return strings.TrimSuffix(parsed.Scheme+"://localhost:"+parsed.Port(), ":"), nil
	case net.ParseIP(parsed.Hostname()) != nil:
		return "", hint.Errorf("passkeys do not work on an IP address such as %s\n"+
			"hint: give --public-url a host name, or localhost", parsed.Hostname())
	}
	return address, nil
}

// New returns a server.
func New(config Config) (*Server, error) {
	s := &Server{
		Config: config, issuer: issuer.Issuer{Store: config.Store},
		metrics: newMetrics(), limits: newLimits(cmp.Or(config.RateLimit, DefaultRateLimit)),
	}
	s.fleet.intakes = make(chan struct{}, store.MaxIntakes)
	var err error
	if s.webauthn, err = newWebAuthn(config.PublicURL); err != nil {
		return nil, err
	}
	origins := http.NewCrossOriginProtection()
	if err := origins.AddTrustedOrigin(config.PublicURL); err != nil {
		return nil, err
	}
	mux := &router{server: s}
	mux.HandleFunc(fetch.Pattern, s.fetch)
	mux.Handle(reportPattern, s.forGateway(s.takeReport))
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("GET /metrics", s.metrics.handler)
	mux.Handle("GET /", web.Handler())
	s.routeAPI(mux)
	s.routeAsks(mux)
	mux.HandleFunc(enrollPattern, s.enroll)
	s.routes, s.handler = mux, s.observe(s.guard(origins.Handler(&mux.mux)))
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// SetupLink returns a new one-time link for the first person, or "" once someone has joined.
func (s *Server) SetupLink(ctx context.Context) (string, error) {
	needed, err := s.Store.NeedsSetup(ctx)
	if err != nil || !needed {
		return "", err
	}
	secret, err := s.Store.Invite(ctx, store.Invitation{TeamID: store.FirstTeam, Setup: true}, setupLasts)
	return JoinLink(s.PublicURL, secret), err
}

func newHTTPServer(handler http.Handler, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout,
	}
}

// Serve answers requests until ctx ends, then lets those in progress finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := newHTTPServer(s, s.Log)
	defer s.tendFleet(ctx)()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	sweeps := time.NewTicker(sweepInterval)
	defer sweeps.Stop()
	for {
		select {
		case err := <-failed:
			return err
		case <-sweeps.C:
			if err := s.Store.Sweep(ctx); err != nil && ctx.Err() == nil {
				s.Log.Error("sweep", "error", err)
			}
		case <-ctx.Done():
			s.Log.Info("shutting down")
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
			err := server.Shutdown(grace)
			cancel()
			return errors.Join(err, server.Close())
		}
	}
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), healthTimeout)
	defer cancel()
	if err := s.Store.Ping(ctx); err != nil {
		s.Log.Error("health check", "error", err)
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
