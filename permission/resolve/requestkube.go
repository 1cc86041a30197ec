package resolve

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
)

// clusterScope stands for the namespace of what has none.
const clusterScope = "@cluster"

// KubeRequest is a request that Wombat would send with the credentials of a kubeconfig's context.
type KubeRequest struct {
	Request // its path starts at the API server's root

	Context string
}

// kubeObject is what a request's path names, as the API server's RequestInfo reads it.
type kubeObject struct {
	group, namespace, resource, name, subresource string

	oldWatch bool // the path has /watch/ before the resource
}

// clusterResources are the built-in resources that have no namespace, by their groups.
// A list of any other that names no namespace may be a list across all of them.
var clusterResources = map[string]string{
	"": "namespaces nodes persistentvolumes componentstatuses",
	"admissionregistration.k8s.io": "mutatingwebhookconfigurations validatingwebhookconfigurations " +
		"mutatingadmissionpolicies mutatingadmissionpolicybindings " +
		"validatingadmissionpolicies validatingadmissionpolicybindings",
	"apiextensions.k8s.io":         "customresourcedefinitions",
	"apiregistration.k8s.io":       "apiservices",
	"certificates.k8s.io":          "certificatesigningrequests clustertrustbundles",
	"flowcontrol.apiserver.k8s.io": "flowschemas prioritylevelconfigurations",
	"metrics.k8s.io":               "nodes",
	"networking.k8s.io":            "ingressclasses ipaddresses servicecidrs",
	"node.k8s.io":                  "runtimeclasses",
	"rbac.authorization.k8s.io":    "clusterroles clusterrolebindings",
	"resource.k8s.io":              "deviceclasses resourceslices",
	"scheduling.k8s.io":            "priorityclasses",
	"storage.k8s.io":               "storageclasses csidrivers csinodes volumeattachments volumeattributesclasses",
}

// selfReviews ask who the caller is and what it may do, and store nothing.
var selfReviews = [...]string{
	"authorization.k8s.io/selfsubjectaccessreviews", "authorization.k8s.io/selfsubjectrulesreviews",
	"authentication.k8s.io/selfsubjectreviews",
}

// Resolve reports k8s/CONTEXT/NAMESPACE/RESOURCE/NAME.
func (r *KubeRequest) Resolve(s *Scope) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return ambiguous(`its query has a ";" or a bad escape`)
	}
	if err := r.unambiguous(); err != nil {
		return ambiguous("%w", err)
	}
	path := strings.TrimSuffix(r.URL.Path, "/")
	if strings.Contains(path+"/", "//") || hasDots(path) || strings.Contains(strings.ToLower(r.URL.EscapedPath()), "%2f") {
		return ambiguous(`its path has an escaped slash, or an empty, "." or ".." segment`)
	}
	if r.impersonates() {
		access := Access{Mode: permission.Execute, Advice: "acting as another user needs x"}
		if err := r.report(s, access, clusterScope, "@impersonate"); err != nil {
			return err
		}
	}
	parts := strings.Split(strings.TrimPrefix(path, "/"), "/")
	object, isObject := readKubePath(parts)
	switch {
	case !isObject:
		return r.resolveOther(s, parts)
	case object.resource == "":
		return errors.New("the request's path names no resource")
	case object.oldWatch && r.Method != http.MethodGet: // a custom resource would be watched all the same
		return ambiguous("its path asks for a watch, and its method is not GET")
	case slices.Contains(selfReviews[:], object.group+"/"+object.resource) && object.name == "":
		return r.report(s, Access{Mode: permission.Read, Somewhere: true})
	}
	return r.resolveObject(s, object, query)
}

func (r *KubeRequest) impersonates() bool {
	for name := range r.Header {
		if strings.HasPrefix(strings.ToLower(name), "impersonate") {
			return true
		}
	}
	return false
}

// readKubePath reads /api/VERSION/... and /apis/GROUP/VERSION/....
func readKubePath(parts []string) (o kubeObject, isObject bool) {
	switch {
	case parts[0] == "api" && len(parts) > 2:
		parts = parts[2:]
	case parts[0] == "apis" && len(parts) > 3:
		o.group, parts = parts[1], parts[3:]
	default:
		return o, false
	}
	verb := parts[0]
	if verb == "watch" || verb == "proxy" {
		o.oldWatch, parts = verb == "watch", parts[1:]
	}
	if len(parts) > 1 && parts[0] == "namespaces" {
		o.namespace = parts[1]
		if len(parts) > 2 && parts[2] != "status" && parts[2] != "finalize" {
			parts = parts[2:]
		}
	}
	parts = append(slices.Clone(parts), "", "", "")
	o.resource, o.name, o.subresource = parts[0], parts[1], parts[2]
	if verb == "proxy" {
		o.subresource = verb
	}
	// A proxy's target is NAME, NAME:PORT or SCHEME:NAME:PORT.
	if target := strings.Split(o.name, ":"); o.subresource == "proxy" && len(target) > 1 {
		o.name = target[len(target)-2]
	}
	return o, true
}

// needs returns the mode of a request for an object.
func (r *KubeRequest) needs(o kubeObject) Access {
	mode := MethodMode(r.Method)
	runs := Access{Mode: permission.Execute, Advice: "this can run code or give a credential, so it needs x"}
	switch o.subresource {
	case "", "status", "scale", "log", "finalize", "binding", "resize":
	case "eviction":
		mode = permission.Delete
	case "exec", "attach", "portforward", "proxy", "token":
		return runs
	default: // such as ephemeralcontainers, a certificate's approval, or a virtual machine's console
		runs.Mode |= mode
		return runs
	}
	// The answer to a patch or a delete holds the secret too. That to a create or a replace holds only what was sent.
	if o.resource == "secrets" && r.Method != http.MethodPost && r.Method != http.MethodPut {
		mode = mode&^permission.Read | permission.Execute
		return Access{Mode: mode, Advice: "the answer would hold a secret, so it needs x"}
	}
	return Access{Mode: mode}
}

// selectedName returns the one name that a list is narrowed to, as `kubectl wait` narrows it, or "".
func selectedName(query url.Values) string {
	name, found := strings.CutPrefix(query.Get("fieldSelector"), "metadata.name=")
	if !found || len(query["fieldSelector"]) > 1 || strings.ContainsAny(name, `,=!\/% `) || hasDots(name) {
		return ""
	}
	return name
}

func (r *KubeRequest) resolveObject(s *Scope, o kubeObject, query url.Values) error {
	if o.namespace == clusterScope {
		return errors.New("no namespace is called " + clusterScope)
	}
	access := r.needs(o)
	deletes := access.Mode&permission.Delete != 0
	// The server serves a named object, or a create, without a namespace only if the resource has none.
	// But it watches the custom resources of that name in every namespace.
	hasNoNamespace := o.name != "" && !o.oldWatch || r.Method == http.MethodPost ||
		slices.Contains(strings.Fields(clusterResources[o.group]), o.resource)

	switch {
	case o.namespace == "" && !hasNoNamespace:
		return r.everywhere(s, access, "the request may reach into every namespace; name one, as with -n")
	case o.resource == "nodes" && o.subresource == "proxy":
		return r.everywhere(s, access, "a node's proxy can run commands in every namespace")
	case o.resource == "customresourcedefinitions" && deletes:
		return r.everywhere(s, access, "deleting a definition deletes its objects in every namespace")
	case o.resource == "namespaces" && deletes && o.name == "":
		return r.everywhere(s, access, "the request deletes every namespace")
	case o.resource == "namespaces" && deletes && o.namespace == o.name:
		access.Tree = true
		return r.report(s, access, o.namespace)
	case o.namespace == "":
		o.namespace = clusterScope
	}
	if o.name == "" && MethodMode(r.Method) == permission.Read && !o.oldWatch {
		o.name = selectedName(query)
	}
	if o.name == "" { // a list, a create whose name is in its body, or the deletion of many
		access.Tree = true
		return r.report(s, access, o.namespace, o.resource)
	}
	return r.report(s, access, o.namespace, o.resource, o.name)
}

func (r *KubeRequest) everywhere(s *Scope, access Access, why string) error {
	access.Tree, access.Advice = true, why
	return r.report(s, access)
}

// resolveOther reports a path that names no object. Every client reads those that describe the API itself.
func (r *KubeRequest) resolveOther(s *Scope, parts []string) error {
	access := Access{Mode: MethodMode(r.Method)}
	switch parts[0] {
	case "", "api", "apis", "openapi", "version", "healthz", "livez", "readyz":
		if access.Mode == permission.Read {
			access.Somewhere = true
			return r.report(s, access)
		}
		access.Mode |= permission.Execute
	case "metrics":
	default: // such as /logs and /debug
		access.Mode |= permission.Execute
	}
	return r.report(s, access, clusterScope, "@"+parts[0])
}

func (r *KubeRequest) report(s *Scope, access Access, segments ...string) error {
	return s.addSegments(access, append([]string{"k8s", r.Context}, segments...))
}
