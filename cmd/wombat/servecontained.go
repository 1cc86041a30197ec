package main

import (
	"maps"
	"os"
	"os/exec"
	"slices"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/mcp/upstream"
	"github.com/wombat/wombat/gateway/sandbox"
	"github.com/wombat/wombat/internal/hint"
)

const (
	// relayCommand stands for a contained server among the gateway's children, and passes on its signals and status.
	relayCommand = "contained-server"
	// relaySocket is the first of exec.Cmd.ExtraFiles.
	relaySocket = 3
)

// containServers gives each start of a contained server a sandbox of its own, under the gateway's manifest.
func containServers(g *gateway.Gateway, agent string, specs []upstream.Spec) {
	for i, spec := range specs {
		if !spec.Server.IsContained(g.Contains()) {
			continue
		}
		specs[i].Contain = func(cmd *exec.Cmd) error {
			g.ContainServer(spec.Name)
			terms := sandbox.Terms{Server: spec.Name, Variables: slices.Collect(maps.Keys(spec.Server.Env))}
			if spec.Server.Contain == nil {
				// Where node runs, the fetch server installs a converter among its own files, and fails if it cannot.
				// With this option node does not run, so the server converts pages in Python.
				cmd.Env = append(cmd.Env, "NODE_OPTIONS=--not-for-the-fetch-server")
			}
			if err := relayToSandbox(cmd, g, agent, terms); err != nil {
				return hint.Errorf("%w\nhint: to run the server in no sandbox, give it \"contain\": false in config.json", err)
			}
			return nil
		}
	}
}

// relayToSandbox makes cmd run in a new sandbox, which ends with it.
func relayToSandbox(cmd *exec.Cmd, g *gateway.Gateway, agent string, terms sandbox.Terms) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	box, closeBox, err := newSandbox(g, agent)
	if err != nil {
		return err
	}
	socket, err := box.ServeOne(terms, closeBox)
	if err != nil {
		return err
	}
	cmd.Args = slices.Concat([]string{program, relayCommand, cmd.Path}, cmd.Args[1:])
	cmd.Path, cmd.ExtraFiles = program, []*os.File{socket}
	return nil
}
