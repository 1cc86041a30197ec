package config_test

import (
	"testing"

	"github.com/wombat/wombat/gateway/config"
)

func TestArchivedGitHubServerIsKnownByItsCommand(t *testing.T) {
	for _, c := range []struct {
		name   string
		server config.Server
		want   string
	}{
		{"github", config.Server{Command: "npx", Args: []string{"-y", "@modelcontextprotocol/server-github@2025.4.8"}}, "github-legacy"},
		{"work", config.Server{Command: "/usr/bin/mcp-server-github", Resolver: "github"}, "github-legacy"},
		{"github", config.Server{Command: "github-mcp-server", Args: []string{"stdio"}}, "github"},
		{"github", config.Server{Command: "mcp-server-github", Resolver: "mine"}, "mine"},
	} {
		if got := c.server.ResolverName(c.name); got != c.want {
			t.Errorf("%s, run as %s %s: got %s, want %s", c.name, c.server.Command, c.server.Args, got, c.want)
		}
	}
}
