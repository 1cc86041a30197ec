// Package egress is the only way out of a sandbox's network. It is a door of the gateway: each request becomes
// a call, and goes on only if the call is allowed.
//
// A connection's way through the package:
//
//	names.go       a program looks a name up, and gets a loopback address that stands for it
//	inside_*.go    it connects, and the connection is turned to the proxy
//	connection.go  the first bytes say whether it is TLS, HTTP or neither
//	exchange.go    each HTTP request is read, decided and forwarded; tunnel.go does so for a whole connection
//	origin.go      the name is resolved outside, and the addresses that were decided are dialled
package egress

import (
	"cmp"
	"context"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/sandbox/secret"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// Command is a contained command, on whose behalf a connection is made.
type Command struct {
	Agent  string
	Stderr io.Writer // where the agent reads why a request was refused

	// Approved is what a person approved for this command alone.
	Approved []check.Access
	// Line and Dir are the command as it was typed, and where. They say which pushes over SSH it may make.
	Line, Dir string
	// Server is its name, if the command is an MCP server.
	Server string
}

// Proxy serves the connections of one sandbox. It is safe for concurrent use.
type Proxy struct {
	gateway  *gateway.Gateway
	services []Service
	secrets  *secret.Store
	signer   *signer // nil if the user does not sign commits

	ctx     context.Context // ends with Close
	cancel  context.CancelFunc
	running sync.RWMutex // held for reading by whatever may still use the gateway

	names     names
	authority func() (*authority, error)
	roots     func() *x509.CertPool
	proxyFor  func(*url.URL) (*url.URL, error) // the user's own proxy
	origins   origins
	ports     ports
	told      told

	server   *http.Server
	accepted *handover
	forward  *httputil.ReverseProxy
}

// New returns a Proxy. The user's package sources, proxy and CA settings are those of the gateway's environment.
// It opens nothing outside until a request needs it.
func New(g *gateway.Gateway, services ...Service) (*Proxy, error) {
	_, checker, err := g.Current()
	if err != nil {
		return nil, err
	}
	p := &Proxy{gateway: g, services: services, proxyFor: userProxy(g.Env)}
	p.secrets = secret.Open(g.Config, g.Home.User, checker.Project(), g.Env, checker.Worktrees()...)
	p.authority = sync.OnceValues(newAuthority)
	p.ctx, p.cancel = context.WithCancel(context.Background())
	machine, _ := os.Hostname() // without it, the name is treated as any other
	p.names.machine = strings.ToLower(machine)
	p.roots = sync.OnceValue(p.trustedOutside)

	// What a program does wrong is told to that program, not to the keeper's output.
	quiet := log.New(io.Discard, "", 0)
	p.forward = &httputil.ReverseProxy{
		Rewrite: keepRequest, Transport: roundTripper(p.answer), ErrorHandler: p.failed,
		ErrorLog: quiet, BufferPool: buffers{},
	}
	p.server = &http.Server{
		Handler: http.HandlerFunc(p.serveHTTP), ConnContext: withConnection, ErrorLog: quiet,
		Protocols: new(http.Protocols), DisableGeneralOptionsHandler: true,
	}
	p.server.Protocols.SetHTTP1(true)
	p.server.Protocols.SetUnencryptedHTTP2(true) // the server is handed connections that are already decrypted
	p.accepted = newHandover(p.ctx)
	go p.server.Serve(p.accepted) //nolint:errcheck // it ends with Close
	return p, nil
}

func userProxy(env resolve.Env) func(*url.URL) (*url.URL, error) {
	get := func(name string) string { return cmp.Or(env.Get(name), env.Get(strings.ToLower(name))) }
	settings := httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
	return settings.ProxyFunc()
}

// Secrets returns the run's secrets, so that a command's output can be rid of them.
func (p *Proxy) Secrets() *secret.Store { return p.secrets }

// Close ends every connection. When it returns, the proxy no longer uses the gateway.
func (p *Proxy) Close() error {
	p.cancel()
	err := p.server.Close()
	p.running.Lock()
	defer p.running.Unlock()
	p.origins.close()
	p.ports.close()
	return err
}

// Inside makes sockets in a sandbox's network.
type Inside interface {
	// Socket returns an unbound socket, as socket(2) does.
	Socket(family, kind int) (*os.File, error)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

const bufferBytes = 64 << 10

var spareBuffers = sync.Pool{New: func() any { return new([bufferBytes]byte) }}

// buffers saves an allocation for each response that is copied.
type buffers struct{}

func (buffers) Get() []byte  { return spareBuffers.Get().(*[bufferBytes]byte)[:] }
func (buffers) Put(b []byte) { spareBuffers.Put((*[bufferBytes]byte)(b)) }
