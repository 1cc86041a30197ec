package egress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// maxDecidingBody bounds a body that must be read to decide its request. GitHub's API takes files in such bodies.
const maxDecidingBody = 16 << 20

// exchange is one HTTP request on its way out.
type exchange struct {
	command *Command
	to      destination
	http    *http.Request    // what is forwarded; it is written anew, so the server reads what was decided
	request *resolve.Request // what is decided
	claim   *Claim           // set if a service handles it
	push    *push            // set if it is a push
}

func (p *Proxy) serveHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		p.serveConnect(w, r)
		return
	}
	// No server must take up this offer, and what followed it could not be read.
	if r.Header.Get("Upgrade") == "h2c" {
		r.Header.Del("Upgrade")
	}
	w.Header()["Content-Type"] = nil // or one would be guessed for a response that has none
	// A server may start to answer, as to a push, while the body is still on its way. HTTP/2 always allows that.
	_ = http.NewResponseController(w).EnableFullDuplex()
	p.forward.ServeHTTP(w, r)
}

// serveConnect serves a client that is set up to use an HTTP proxy. Nothing is dialled until it speaks.
func (p *Proxy) serveConnect(w http.ResponseWriter, r *http.Request) {
	to, err := destinationOf(&url.URL{Scheme: "https", Host: r.Host})
	if err != nil {
		http.Error(w, "wombat: "+err.Error(), http.StatusBadRequest)
		return
	}
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, "wombat: CONNECT needs HTTP/1.1", http.StatusHTTPVersionNotSupported)
		return
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n") // if it fails, so does the first read
	early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
	inner := newConnection(conn, connectionOf(r.Context()).command, to)
	inner.reader.Reset(io.MultiReader(early, conn))
	p.serve(inner)
}

// keepRequest undoes the reverse proxy's tidying of the query, which would break a signature.
func keepRequest(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery }

// answer returns the server's response to a request, or the proxy's own.
func (p *Proxy) answer(r *http.Request) (*http.Response, error) {
	c := connectionOf(r.Context())
	x := &exchange{command: c.command, to: c.to, http: r}
	if err := x.address(c); err != nil {
		x.request = connecting(c.to)
		return p.respond(x, p.refuse(x.command, x.request, err)), nil
	}
	if err := p.read(x); err != nil {
		return p.respond(x, p.refuse(x.command, x.request, err)), nil
	}
	p.learnRepositories(x)
	if x.push != nil {
		fetch := func(query []byte) (io.ReadCloser, error) { return p.fetchOverHTTP(x, query) }
		x.request.Updates = x.push.updates(fetch)
	}
	response, err := p.send(x)
	if err != nil {
		return p.respond(x, err), nil
	}
	return response, nil
}

// address makes the request's URL absolute. The request must be for the host that the connection is to.
func (x *exchange) address(c *connection) error {
	r := x.http
	named := url.URL{Scheme: "http", Host: cmp.Or(r.Host, c.to.String())}
	if c.decrypted {
		named.Scheme = "https"
	}
	asProxy := r.URL.IsAbs() && !c.decrypted
	if asProxy {
		named.Scheme = r.URL.Scheme
	}
	to, err := destinationOf(&named)
	if err != nil {
		return err
	}
	if !asProxy {
		if named.Port() != "" && to.port != c.to.port {
			return fmt.Errorf("the connection is to port %d, but the request names port %d", c.to.port, to.port)
		}
		if to, err = c.to.called(to.host); err != nil {
			return err
		}
	}
	return x.leadTo(to, named.Scheme)
}

func (x *exchange) leadTo(to destination, scheme string) error {
	u := x.http.URL
	if u.Opaque != "" || u.Path != "" && u.Path[0] != '/' {
		return errors.New("the request's path does not start with /")
	}
	x.to = to
	u.Scheme, u.Host, u.User = scheme, to.url(scheme).Host, nil
	return nil
}

// read works out what is decided of a request. It has no effect but on the request's body.
func (p *Proxy) read(x *exchange) (err error) {
	r := x.http
	x.request = &resolve.Request{Method: r.Method, URL: r.URL, Header: r.Header, HasBody: r.ContentLength != 0}
	for _, service := range p.services {
		if x.claim == nil && service.Serves(x.to.host, x.to.port) {
			x.claim = service.Claim(r)
		}
	}
	if x.claim != nil {
		x.request.Service = x.claim.Resolve
		return nil
	}
	if x.request.Secrets, err = p.secrets.Used(r, x.to.host, x.to.port); err != nil {
		return err
	}
	if len(x.request.Secrets) > 0 && r.URL.Scheme != "https" && !x.to.isLocal() {
		return fmt.Errorf("the secret %s is sent only over https, or to this machine", x.request.Secrets[0])
	}
	isPush := r.Method == http.MethodPost && x.request.GitService() == resolve.GitPush
	switch {
	case (isPush || x.request.NeedsBody()) && r.Header.Get("Content-Encoding") != "":
		return errors.New("the request's body decides what it touches, and is compressed")
	case isPush && r.Body != nil:
		x.push, err = readPush(r.Body)
		if err == nil {
			r.Body = readCloser{x.push, r.Body}
		}
	case x.request.NeedsBody():
		x.request.Body, err = ReadBody(r, maxDecidingBody)
	}
	p.chooseSource(x)
	return err
}

// chooseSource has a download decided as packages/KIND if a grant covers that, and otherwise like any other request.
func (p *Proxy) chooseSource(x *exchange) {
	kind := p.secrets.Sources.Kind(x.request.URL)
	if kind == "" {
		return
	}
	x.request.Source = kind
	for _, access := range p.peek(x.command, x.request).Accesses() {
		if access.Resource.Namespace() == "packages" && (access.Grant != nil || access.Verdict == permission.Allow) {
			return
		}
	}
	x.request.Source = ""
}

// send decides a request and forwards it.
func (p *Proxy) send(x *exchange) (*http.Response, error) {
	ctx := x.http.Context()
	if x.claim != nil {
		ruling, err := p.decide(ctx, x.command, callOf(x.command, x.request))
		if err != nil {
			return nil, err
		}
		response, err := x.claim.Send(x.http, Outside{p})
		p.finish(&admission{ruling: ruling}, err)
		return response, err
	}
	admitted, err := p.admit(ctx, x.command, x.to, x.request)
	if err != nil {
		return nil, err
	}
	send := func(r *http.Request) (*http.Response, error) {
		response, err := admitted.origin.transport.RoundTrip(r)
		if err != nil {
			return nil, &networkError{x.to, err}
		}
		return response, nil
	}
	if p.secrets.Serves(x.to.host, x.to.port) {
		plain := send
		send = func(r *http.Request) (*http.Response, error) { return p.secrets.Send(r, x.request.Secrets, plain) }
	}
	response, err := send(x.http)
	p.finish(admitted, err)
	return response, err
}

// respond words a refusal or a failure for the client, and tells the agent.
func (p *Proxy) respond(x *exchange, cause error) *http.Response {
	message := p.secrets.Redact(cause.Error())
	if !errors.Is(cause, context.Canceled) {
		p.tell(x.command, message)
	}
	message = "wombat: " + message
	status := http.StatusForbidden
	if _, failed := errors.AsType[*networkError](cause); failed {
		status = http.StatusBadGateway
	}
	switch {
	case x.claim != nil:
		return x.claim.Refuse(message)
	case x.push != nil && len(x.push.commands) > 0 && status == http.StatusForbidden:
		_, _ = io.Copy(io.Discard, x.push) // git reads the reply only once it has sent everything
		return Respond(http.StatusOK, "application/x-git-receive-pack-result", x.push.refusal(message))
	case x.to.host == "api.github.com" || strings.Contains(x.http.Header.Get("Accept"), "json"):
		// gh prints "message". npm prints "error" as text, and the clouds' clients need it to be an object.
		reply := map[string]any{"message": message, "error": map[string]any{"code": status, "message": message}}
		if strings.HasPrefix(x.http.UserAgent(), "npm/") {
			reply["error"] = message
		}
		body, _ := json.Marshal(reply, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
		return Respond(status, "application/json", string(body))
	}
	return Respond(status, "text/plain; charset=utf-8", message+"\n")
}

// failed answers a request whose upgrade went wrong.
func (p *Proxy) failed(w http.ResponseWriter, _ *http.Request, cause error) {
	http.Error(w, "wombat: "+p.secrets.Redact(cause.Error()), http.StatusBadGateway)
}

// Call returns the call that a request with no headers and no body would be. Its host is not looked up.
// login is the AWS profile or the Kubernetes context that it is sent with, if not the usual one.
func (p *Proxy) Call(agent, login, method, address string) (gateway.Call, error) {
	if method == http.MethodConnect && !strings.Contains(address, "://") {
		address = "https://" + address
	}
	r, err := http.NewRequest(method, address, nil)
	if err != nil {
		return gateway.Call{}, errors.New("it is not a method and a URL")
	}
	to, err := destinationOf(r.URL)
	if err != nil {
		return gateway.Call{}, err
	}
	x := &exchange{command: &Command{Agent: agent}, http: r}
	if method == http.MethodConnect {
		return callOf(x.command, connecting(p.tunnelled(&connection{command: x.command, to: to}))), nil
	}
	if err := x.leadTo(to, r.URL.Scheme); err != nil {
		return gateway.Call{}, err
	}
	for _, service := range p.services {
		if explainer, ok := service.(Explainer); ok && x.claim == nil {
			x.claim = explainer.Explain(r, login)
		}
	}
	if login != "" && x.claim == nil {
		return gateway.Call{}, errors.New("with --as, the URL must be one of AWS's or a cluster's")
	}
	cause := p.read(x)
	if method == http.MethodPost && x.request.GitService() == resolve.GitPush {
		x.request.Updates = []resolve.RefUpdate{{Ref: resolve.AnyBranch, Destroys: true}} // the refs are in the body
	}
	call := callOf(x.command, x.request)
	call.Refusal = cause
	return call, nil
}
