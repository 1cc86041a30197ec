package permission

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxResourceBytes is twice the longest path that Windows opens, and bounds the cost of matching.
const maxResourceBytes = 64 << 10

// Resource names one thing that a call touches, such as github/acme/api/main.
// It has no empty, "." or ".." segment.
type Resource struct{ path string }

// ParseResource reads segments separated by "/". A "*" in one is only a character.
func ParseResource(path string) (Resource, error) {
	if len(path) > maxResourceBytes {
		return Resource{}, fmt.Errorf("a resource name is longer than %d bytes", maxResourceBytes)
	}
	if strings.IndexByte(path, 0) >= 0 {
		return Resource{}, errors.New("a resource name holds a NUL character")
	}
	for segment := range strings.SplitSeq(path, "/") {
		if segment == "" || segment == "." || segment == ".." {
			return Resource{}, errors.New(`a resource name has an empty, "." or ".." segment`)
		}
	}
	return Resource{path}, nil
}

// NewResource joins segments, none of which may hold a "/".
func NewResource(segments ...string) (Resource, error) {
	for _, segment := range segments {
		if strings.Contains(segment, "/") {
			return Resource{}, errors.New(`a part of a resource name holds a "/"`)
		}
	}
	return ParseResource(strings.Join(segments, "/"))
}

// FileResource names the file at an absolute, clean path written with "/".
func FileResource(path string) (Resource, error) {
	if path = strings.Trim(path, "/"); path == "" {
		return Resource{"filesystem"}, nil
	}
	return ParseResource("filesystem/" + norm.NFC.String(path))
}

// VariableResource names an environment variable. Case is ignored, as Windows ignores it, so that
// a grant on "env/*TOKEN" also covers npm_config__authToken.
func VariableResource(name string) (Resource, error) {
	return ParseResource("env/" + Segment(strings.ToUpper(name)))
}

// Segment turns any text, such as a shell word or an entity's name, into one
// valid segment. Different texts stay different.
func Segment(text string) string {
	switch text {
	case "":
		return "%"
	case "%", ".", "..":
		return strings.NewReplacer("%", "%25", ".", "%2E").Replace(text)
	}
	if !strings.ContainsAny(text, "/%\x00") {
		return text
	}
	return strings.NewReplacer("/", "%2F", "\x00", "%00", "%2", "%252", "%00", "%2500").Replace(text)
}

func (r Resource) String() string { return r.path }

// Namespace is the first segment.
func (r Resource) Namespace() string {
	namespace, _, _ := strings.Cut(r.path, "/")
	return namespace
}

// Host returns the host and any port of a web resource, and whether the host is loopback, private or link-local.
func (r Resource) Host() (host, port string, private bool) {
	rest, isWeb := strings.CutPrefix(r.path, "web/")
	if !isWeb {
		return "", "", false
	}
	host, _, _ = strings.Cut(rest, "/")
	host, port = splitPort(host)
	return host, port, IsPrivateHost(host)
}

// Cut returns the resource's first depth segments, and at least one.
func (r Resource) Cut(depth int) Resource {
	for i := range len(r.path) {
		if r.path[i] == '/' {
			if depth--; depth <= 0 {
				return Resource{r.path[:i]}
			}
		}
	}
	return r
}

// MarshalText gives the resource's name.
func (r Resource) MarshalText() ([]byte, error) { return []byte(r.path), nil }

// UnmarshalText is ParseResource.
func (r *Resource) UnmarshalText(text []byte) (err error) {
	*r, err = ParseResource(string(text))
	return err
}
