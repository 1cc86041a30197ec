package agents

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/permission/resolve"
)

// Resolver returns the built-in resolver for a server in a CLI's settings, or "". People name their
// servers freely, and a grant on .env must hold for the filesystem server also where it is called "files".
func Resolver(name string, server config.Server) string {
	// Claude Code calls a plugin's server plugin:PLUGIN:NAME.
	candidates := []string{strings.ToLower(name[strings.LastIndexByte(name, ':')+1:])}
	for _, word := range append([]string{server.Command}, server.Args...) {
		candidates = append(candidates, servedBy(filepath.ToSlash(word)))
	}
	for _, candidate := range candidates {
		if _, known := resolve.Builtin(candidate); known {
			return candidate
		}
	}
	return ""
}

// servedBy reads a server's kind from the name of its official package, program or image.
func servedBy(word string) string {
	untilVersion := func(name string) string { return name[:strings.IndexAny(name+"@", "@:=/")] }
	if _, kind, ok := strings.Cut(word, "@modelcontextprotocol/server-"); ok {
		return untilVersion(kind)
	}
	if rest, ok := strings.CutPrefix(word, "@playwright/"); ok && untilVersion(rest) == "mcp" {
		return "playwright"
	}
	program := untilVersion(path.Base(word))
	switch program {
	case "github-mcp-server", "notion-mcp-server", "brave-search-mcp-server":
		return program[:strings.IndexByte(program, '-')]
	}
	if kind, ok := strings.CutPrefix(program, "mcp-server-"); ok {
		return kind
	}
	return ""
}
