package resolve

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
)

// RequestTool is the tool's name in the call that stands for a contained program's request.
const RequestTool = "Request"

// Request is what a contained program sends to the network. The method CONNECT stands for a connection whose
// content Wombat does not read.
type Request struct {
	Method  string
	URL     *url.URL // absolute, with its host in lower case and in its usual form
	Header  http.Header
	HasBody bool

	Body       []byte            // set only where NeedsBody says so
	Updates    []RefUpdate       // what a push would change
	Repository map[string]string // "owner/name" for each of GitHubNodes that is known

	Addresses []netip.Addr // what the host's name resolved to; empty before it is looked up
	Source    string       // the kind of package source that the URL lies in, such as "npm"
	Secrets   []string     // the names of the secrets that the request would use

	// Service, if set, reports the accesses in place of the URL's, as for a request to AWS.
	Service func(*Scope) error
}

// Call returns the request as a call. Its arguments are shown to people, so they hold no query and no header.
func (r *Request) Call() Call {
	var args ArgsBuilder
	if r.isOpaque() { // any method and URL could follow
		args.Null("method")
		args.Null("url")
		args.Text("connection", r.address())
	} else {
		args.Text("method", r.Method)
		args.Text("url", r.address())
	}
	return Call{Server: Native, Tool: RequestTool, Args: args.Args(), Request: r}
}

// address is the URL without its query.
func (r *Request) address() string { return r.URL.Scheme + "://" + r.URL.Host + r.URL.EscapedPath() }

// MethodMode returns what an HTTP method needs. Whatever is not known to only read or delete is a write.
func MethodMode(method string) permission.Mode {
	switch method {
	case http.MethodGet, http.MethodHead:
		return permission.Read
	case http.MethodDelete:
		return permission.Delete
	}
	return permission.Write
}

// Requests is the Resolver of the calls that have a Request.
type Requests struct{}

// Modes implements Resolver.
func (Requests) Modes(string) (permission.Mode, bool) { return permission.AllModes, true }

// Resolve implements Resolver.
func (Requests) Resolve(s *Scope, call Call) error {
	r := call.Request
	for _, name := range r.Secrets {
		if err := s.Named(permission.Execute, "secret", name); err != nil {
			return err
		}
	}
	if r.Service != nil {
		return r.Service(s)
	}
	if err := r.unambiguous(); err != nil {
		return fmt.Errorf("servers could read the request in more than one way: %w", err)
	}
	switch {
	case r.isOpaque():
		return s.connection(r)
	case r.GitService() != "":
		return s.gitRequest(r)
	case r.isForGitHubAPI():
		return s.githubRequest(r)
	case r.Source != "" && r.Downloads():
		return s.download(r)
	}
	access := Access{Mode: r.mode()}
	return errors.Join(s.web(r.location(), access), s.addresses(r.location(), r.Addresses, access))
}

func (r *Request) location() location {
	return location{r.URL.Scheme, bracketed(r.URL.Hostname()), r.URL.Port(), r.URL.EscapedPath()}
}

func bracketed(host string) string {
	if strings.Contains(host, ":") {
		return "[" + host + "]"
	}
	return host
}

func (r *Request) mode() permission.Mode {
	mode := MethodMode(r.Method)
	switch {
	case r.Header.Get("Upgrade") != "":
		return mode | permission.Read | permission.Write
	case r.HasBody && mode == permission.Read:
		return permission.Read | permission.Write
	}
	return mode
}

// isOpaque reports whether what follows the request could be further requests, which Wombat would not see.
func (r *Request) isOpaque() bool {
	upgrade := strings.Join(r.Header.Values("Upgrade"), ",")
	return r.Method == http.MethodConnect || upgrade != "" && !strings.EqualFold(upgrade, "websocket")
}

// overrides are the headers with which web frameworks let a request claim another method or path.
var overrides = [...]string{
	"x-http-method-override", "x-http-method", "x-method-override", "x-original-url", "x-rewrite-url",
}

// unambiguous says why Wombat and a server could disagree on the method or the path.
func (r *Request) unambiguous() error {
	if r.Method != strings.ToUpper(r.Method) {
		return errors.New("its method is not in capitals")
	}
	for name := range r.Header {
		// CGI turns "-" and "_" into the same character.
		plain := strings.ReplaceAll(name, "_", "-")
		if slices.ContainsFunc(overrides[:], func(o string) bool { return strings.EqualFold(o, plain) }) {
			return hint.Errorf("it has the header %s\nhint: send the real method and path", name)
		}
	}
	for field := range strings.FieldsFuncSeq(r.URL.RawQuery, func(c rune) bool { return c == '&' || c == ';' }) {
		name, _, _ := strings.Cut(field, "=")
		if unescape(name) == "_method" {
			return hint.Errorf("its query has _method\nhint: send the real method")
		}
	}
	for segment := range strings.SplitSeq(r.URL.EscapedPath(), "/") {
		text := unescape(segment)
		if text == "." || text == ".." {
			return hint.Errorf(`its path has a "." or ".." segment` + "\nhint: send the path without it")
		}
	}
	if r.GitService() != "" && len(pathReadings(r.URL.EscapedPath())) > 1 {
		return errors.New(`a repository's path has an escaped slash or a ";"`)
	}
	namesPush := strings.Contains(strings.ToLower(r.URL.Path), "/"+GitPush)
	if namesPush && r.GitService() == "" && r.mode() != permission.Read {
		return errors.New("it looks like a push, but git sends none like it")
	}
	return nil
}

// connection reports all that could be done over a connection to the request's host and port.
func (s *Scope) connection(r *Request) error {
	anything := Access{
		Mode: permission.Read | permission.Write | permission.Delete, Tree: true,
		Advice: "Wombat cannot read this connection as HTTP, so it needs rw-d on the host and port",
	}
	root := r.location()
	root.path = ""
	return errors.Join(s.web(root, anything), s.anyPush(r.URL), s.addresses(root, r.Addresses, anything))
}

// Downloads reports whether the request only reads, if its URL lies in a package source.
// npm asks for advisories with a POST.
func (r *Request) Downloads() bool {
	audits := r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/-/npm/v1/security/advisories/bulk")
	return r.mode() == permission.Read || audits
}

// download reports a read from one of the user's package sources.
func (s *Scope) download(r *Request) error {
	if err := s.Named(permission.Read, "packages", r.Source); err != nil {
		return err
	}
	return s.unlessHostDenied(r)
}

// unlessHostDenied is for a request that has resources of its own: a grant that names its host can still stop it.
func (s *Scope) unlessHostDenied(r *Request) error {
	return s.web(r.location(), Access{Mode: permission.Read, NamedOnly: true})
}

// addresses reports an access again for each address behind a public name. A private address needs a grant
// of its own, since whoever owns the name chooses the address. A public one can only be restricted.
func (s *Scope) addresses(at location, addresses []netip.Addr, access Access) error {
	name := at.host
	if len(addresses) == 0 || permission.IsPrivateHost(name) {
		return nil
	}
	for _, address := range addresses {
		at.host = bracketed(address.String())
		access.NamedOnly = !permission.IsPrivateHost(at.host)
		access.Advice = name + " resolves to " + at.host
		if err := s.web(at, access); err != nil {
			return err
		}
	}
	return nil
}
