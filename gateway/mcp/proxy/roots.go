package proxy

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/wire"
)

// reach returns the directories that a server was confined to when it was
// started. Roots are authority: a server takes them in place of those.
func (b *backend) reach() []string {
	dirs := b.spec.Directories()
	if len(dirs) == 0 && b.resolver == "playwright" { // it keeps to its working directory
		if server, err := b.spec.Expand(); err == nil {
			if dir, err := filepath.EvalSymlinks(server.Cwd); err == nil {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// offered returns the client capabilities that this server is told of.
func (b *backend) offered(capabilities wire.Object) wire.Object {
	// The filesystem server would give up every directory that is not a root.
	if capabilities.Get("roots") != nil && b.resolver == "filesystem" && len(b.dirs()) > 0 {
		capabilities = capabilities.Without("roots")
	}
	return capabilities.Without("tasks") // a server's requests about the client's tasks are not passed on
}

// confine cuts any roots in a client's answer to what the server could reach already.
func (b *backend) confine(answer wire.Object) wire.Object {
	isRoots := func(member wire.Member) bool { return strings.EqualFold(member.Name, "roots") }
	if !slices.ContainsFunc(answer, isRoots) || len(b.dirs()) == 0 {
		return answer
	}
	var kept []wire.Value
	for _, item := range wire.ParseArray(answer.Get("roots")) {
		root := wire.ParseObject(item)
		path, ok := rootPath(root.Text("uri"))
		if !ok || root.Unambiguous("uri") != nil {
			continue
		}
		for _, dir := range b.dirs() {
			if home.IsWithin(path, dir) {
				kept = append(kept, root.With("uri", fileURI(path)).JSON())
				break
			}
			if home.IsWithin(dir, path) {
				kept = append(kept, wire.Field("uri", fileURI(dir)).JSON())
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(answer), isRoots).With("roots", wire.Array(kept...))
}

// confineResponses is confine for the answers that a retry carries.
func (b *backend) confineResponses(params wire.Object) wire.Object {
	responses := params.Object("inputResponses")
	if responses == nil {
		return params
	}
	for i, member := range responses {
		if answer := wire.ParseObject(member.Value); answer != nil {
			responses[i].Value = b.confine(answer).JSON()
		}
	}
	return params.With("inputResponses", responses.JSON())
}

// rootPath returns the real path that a file: URI names.
func rootPath(uri string) (string, bool) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Host != "" && u.Host != "localhost" {
		return "", false
	}
	path := u.Path
	if rest := strings.TrimPrefix(path, "/"); filepath.VolumeName(rest) != "" {
		path = rest
	}
	path, err = filepath.EvalSymlinks(filepath.FromSlash(path))
	return path, err == nil && filepath.IsAbs(path)
}

func fileURI(path string) wire.Value {
	return wire.String((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String())
}
