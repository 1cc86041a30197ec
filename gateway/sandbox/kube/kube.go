// Package kube lets contained programs use the contexts of the user's kubeconfig without their credentials.
//
// Inside, each context has a host of its own that exists only there. The proxy hands this package the requests
// to those hosts. Each is decided, and then sent to the real server with the context's real credentials.
package kube

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/sandbox/egress"
	"github.com/wombat/wombat/permission/resolve"
)

const domain = ".k8s.wombat.internal"

// Service is Kubernetes, for the proxy. It is safe for concurrent use.
type Service struct {
	home   string
	config func() *kubeconfig // as it was when the sandbox started
}

// New returns the Service for a gateway's user. It reads nothing yet.
func New(g *gateway.Gateway) *Service {
	paths := g.Home.CloudFiles(g.Env.Get, g.Start).Kubeconfigs
	return &Service{home: g.Home.User, config: sync.OnceValue(func() *kubeconfig { return load(paths) })}
}

// host is the context's host inside. kubectl keeps what it learns of a server under that name.
func (c *kubeContext) host() string {
	return strings.ToLower(home.Key(c.name+"\n"+c.cluster.Server)) + domain
}

// Setup implements egress.Service.
func (s *Service) Setup(setup *egress.Setup) error {
	config := s.config()
	if len(config.contexts) == 0 {
		return nil
	}
	type object = map[string]any
	var clusters, contexts []object
	for _, name := range slices.Sorted(maps.Keys(config.contexts)) {
		c := config.contexts[name]
		cluster := object{"server": "https://" + c.host(), "certificate-authority": egress.Dir + "/ca.crt"}
		clusters = append(clusters, object{"name": name, "cluster": cluster})
		context := object{"cluster": name, "user": "wombat", "namespace": c.namespace}
		contexts = append(contexts, object{"name": name, "context": context})
	}
	text, err := json.Marshal(object{
		"apiVersion": "v1", "kind": "Config", "current-context": config.current, "clusters": clusters, "contexts": contexts,
		// With no token, kubectl would ask for a password.
		"users": []object{{"name": "wombat", "user": object{"token": "wombat-placeholder"}}},
	}, json.Deterministic(true))
	const path = egress.Dir + "/kubeconfig"
	setup.Files[path] = text
	setup.Env = append(setup.Env, "KUBECONFIG="+path, "KUBECACHEDIR="+filepath.Join(s.home, ".cache", "kube"))
	return err
}

// Serves implements egress.Service.
func (s *Service) Serves(host string, _ uint16) bool { return strings.HasSuffix(host, domain) }

// Claim implements egress.Service.
func (s *Service) Claim(r *http.Request) *egress.Claim {
	if c := s.config().byHost[r.URL.Hostname()]; c != nil {
		return c.claim(r, r.URL)
	}
	return (&kubeContext{fault: errors.New("the host is not that of a context in the user's kubeconfig")}).claim(r, r.URL)
}

// Explain implements egress.Explainer. It takes a URL of the context's real server, or of any if name is not known.
func (s *Service) Explain(r *http.Request, name string) *egress.Claim {
	config := s.config()
	names := []string{name}
	if name == "" {
		names = append([]string{config.current}, slices.Sorted(maps.Keys(config.contexts))...)
	}
	for _, name := range names {
		c := config.contexts[name]
		if c == nil || c.server == nil || c.server.Hostname() != r.URL.Hostname() || portOf(c.server) != portOf(r.URL) {
			continue
		}
		return c.claim(r, &url.URL{Path: strings.TrimPrefix(r.URL.Path, c.server.Path), RawQuery: r.URL.RawQuery})
	}
	path := r.URL.Path + "/"
	switch {
	case !strings.HasPrefix(path, "/api/") && !strings.HasPrefix(path, "/apis/"):
	case name != "":
		return (&kubeContext{name: name}).claim(r, r.URL)
	case config.current == unreadable && strings.Contains(path, "/namespaces/"):
		return config.contexts[unreadable].claim(r, r.URL)
	}
	return nil
}

func portOf(u *url.URL) string {
	return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
}

func (c *kubeContext) claim(r *http.Request, u *url.URL) *egress.Claim {
	request := &resolve.KubeRequest{Request: resolve.Request{Method: r.Method, URL: u, Header: r.Header}, Context: c.name}
	claim := &egress.Claim{Resolve: request.Resolve, Refuse: refuse, Send: c.send}
	if c.fault != nil {
		claim.Resolve = func(*resolve.Scope) error { return c.fault }
	}
	return claim
}

// refuse answers with a Status, which every client prints and none retries.
func refuse(message string) *http.Response {
	body, _ := json.Marshal(map[string]any{ // it is valid text
		"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Forbidden", "code": http.StatusForbidden,
		"message": strings.ToValidUTF8(message, "?"),
	})
	return egress.Respond(http.StatusForbidden, "application/json", string(body))
}
