// Package demo plays Wombat's main job in a temporary directory, with
// throwaway keys: it drives the real program, and prints what that answers.
package demo

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/credential"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/mcp/upstream"
	"github.com/wombat/wombat/gateway/mcp/wire"
	"github.com/wombat/wombat/gateway/sandbox"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/keystore"
	"github.com/wombat/wombat/permission"
)

const manifestText = `{"version": "0.1", "grants": [
	{"resource": "filesystem/$PROJECT/**", "mode": "r---"},
	{"resource": "filesystem/$PROJECT/src/**", "mode": "rw--"},
	{"resource": "filesystem/**/.env", "mode": "----", "comment": "Secrets stay out of the model"}
]}`

// timeout ends a demo that hangs. One takes well under a second.
const timeout = time.Minute

// errManaged ends the demo early. Any way for the demo to pass over the system's trust would be open to every user.
var errManaged = errors.New("this machine trusts only its administrator's roots, so it rightly refuses the demo's")

type demo struct {
	out     io.Writer
	program string
	env     map[string]string // gives the program a home of its own
	dirs    home.Dirs
	project string

	files   *fileServer
	issuer  fetch.MemoryStore
	fetches atomic.Int32
	token   fetch.Token
	signed  fetch.Entry
	root    didkey.DID
}

// Run plays the demo with the wombat at program. It fails if anything goes otherwise than it should.
func Run(ctx context.Context, out io.Writer, program string) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	dir, err := os.MkdirTemp("", "wombat-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	d, err := newDemo(out, program, dir)
	if err != nil {
		return err
	}
	defer d.files.root.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: d.routes(), ReadHeaderTimeout: timeout}
	defer server.Close()
	go server.Serve(listener) //nolint:errcheck // the steps fail if it does

	for i, step := range []struct {
		title string
		play  func(context.Context) error
	}{
		{"A root signs a manifest for one gateway", d.sign},
		{"An issuer serves the credential, and the gateway trusts the root",
			func(ctx context.Context) error { return d.trust(ctx, "http://"+listener.Addr().String()) }},
		{"The gateway fetches and verifies it, then decides MCP calls", d.work},
		{"The kernel holds a program to the same manifest", d.contain},
		{"Each decision is in a chained log", d.audit},
		{"Someone with the issuer's database widens a grant", d.tamper},
		{"The token is revoked", d.revoke},
	} {
		fmt.Fprintf(out, "%d. %s\n", i+1, step.title)
		err := step.play(ctx)
		if errors.Is(err, errManaged) {
			fmt.Fprintf(out, "\nThe demo ends here: %v. To see the rest, run it on a machine of your own.\n"+
				"`wombat doctor` shows what protects this one.\n", err)
			return nil
		}
		if err != nil {
			return fmt.Errorf("step %d of the demo failed: %w", i+1, err)
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, "The keys and files were temporary. To protect your own agents, run `wombat init`.")
	return nil
}

func newDemo(out io.Writer, program, dir string) (*demo, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	d := &demo{
		out: out, program: program, project: filepath.Join(dir, "project"),
		env:   map[string]string{"HOME": dir, "USERPROFILE": dir},
		token: fetch.Token{AgentID: "demo-agent", Secret: rand.Text()},
	}
	if d.dirs, err = home.LocateFor(func(name string) string { return d.env[name] }, "", ""); err != nil {
		return nil, err
	}
	d.files, err = newFileServer(d.project)
	return d, err
}

func (d *demo) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /mcp", d.files)
	mux.HandleFunc(fetch.Pattern, func(w http.ResponseWriter, r *http.Request) {
		d.fetches.Add(1)
		fetch.Handler{Store: &d.issuer}.ServeHTTP(w, r)
	})
	return mux
}

// say prints indented lines, without the temporary directory's long name.
func (d *demo) say(format string, args ...any) {
	text := strings.TrimRight(fmt.Sprintf(format, args...), "\n")
	text = strings.ReplaceAll(text, strings.TrimPrefix(filepath.ToSlash(d.dirs.User), "/"), "...")
	fmt.Fprintln(d.out, "   "+strings.ReplaceAll(display.Text(text), "\n", "\n   "))
}

// wombat prepares the real program, cut off from the user's own settings.
func (d *demo) wombat(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, d.program, args...)
	cmd.Dir, cmd.WaitDelay = d.project, time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "WOMBAT_") })
	for name, value := range d.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// gatewayArgs shows the gateway's command line, and returns its arguments.
func (d *demo) gatewayArgs() []string {
	d.say("$ wombat --token %s --upstream filesystem", d.token)
	return []string{"--token", d.token.Reveal(), "--upstream", "filesystem", "--dashboard", "off"}
}

func (d *demo) sign(context.Context) error {
	root, rootErr := didkey.GenerateRootKey()
	key, keyErr := keystore.EnsureGateway(d.dirs.KeyFile())
	manifest, err := permission.ParseManifest([]byte(manifestText))
	if err := errors.Join(rootErr, keyErr, err); err != nil {
		return err
	}
	d.root, d.signed.Subject = root.DID(), didkey.Gateway(key)
	d.signed.Credential, err = credential.Sign(root, credential.Claims{
		Subject: d.signed.Subject, AgentID: d.token.AgentID, Manifest: manifest,
		Issued: time.Now().Add(-credential.ClockSkew), Expires: time.Now().Add(time.Hour),
	})
	d.say("root     %.40s...\ngateway  %s", d.root, d.signed.Subject)
	for _, grant := range manifest.Grants {
		d.say("grant    %-27s %s", grant.Resource, grant.Mode)
	}
	return err
}

func (d *demo) trust(ctx context.Context, address string) error {
	d.issuer.Put(d.token, d.signed)
	servers := object{"filesystem": object{"type": "http", "url": address + "/mcp"}}
	settings, err := json.Marshal(object{"mcp_servers": servers})
	if err := errors.Join(err, os.WriteFile(d.dirs.ConfigFile(), settings, 0o600)); err != nil {
		return err
	}
	d.say("$ wombat trust %.20s... --api-url %s", d.root, address)
	out, err := d.wombat(ctx, "trust", d.root.String(), "--api-url", address).CombinedOutput()
	if bytes.Contains(out, []byte(hint.Without(config.ErrSystemTrust))) {
		d.say("%s", out)
		return errManaged
	}
	if err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}

// work stands for the agent: it is an MCP client of the gateway.
func (d *demo) work(ctx context.Context) error {
	gateway := config.Server{Command: d.program, Args: d.gatewayArgs(), Cwd: d.project, Env: d.env}
	agent, err := upstream.Dial(ctx, upstream.Spec{Name: "wombat", Server: gateway})
	if err != nil {
		return err
	}
	defer agent.Close()
	for _, call := range []struct {
		tool    string
		args    fileArgs
		allowed bool
	}{
		{readTool, fileArgs{Path: "README.md"}, true},
		{writeTool, fileArgs{Path: "src/main.go", Content: "package main\n"}, true},
		{writeTool, fileArgs{Path: "README.md", Content: "overwritten"}, false},
		{readTool, fileArgs{Path: "src/../.env"}, false},
	} {
		before := d.files.calls.Load()
		params, _ := json.Marshal(object{"name": "filesystem__" + call.tool, "arguments": call.args})
		result, err := agent.Call(ctx, wire.MethodCall, wire.ParseObject(params))
		if err != nil {
			return err
		}
		verdict, text := "allowed", ""
		if result.Flag("isError") {
			verdict = "DENIED "
		}
		for _, part := range wire.ParseArray(result.Get("content")) {
			text += wire.ParseObject(part).Text("text")
		}
		d.say("%s  %s %s\n           %s", verdict, call.tool, call.args.Path,
			strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n           "))
		forwarded := d.files.calls.Load() > before
		if forwarded != call.allowed || result.Flag("isError") == call.allowed {
			return errors.New("that call got the wrong verdict")
		}
	}
	d.say("Calls that reached the file server: %d. Requests to the issuer: %d.", d.files.calls.Load(), d.fetches.Load())
	return nil
}

// contain runs a program that nobody has analysed, where the machine has a sandbox.
func (d *demo) contain(ctx context.Context) error {
	if err := sandbox.Probe(); err != nil {
		d.say("Skipped: %v", err)
		return nil
	}
	const script = "cat README.md; cat .env"
	d.say("$ wombat run -- sh -c '%s'", script)
	cmd := d.wombat(ctx, "run", "--", "/bin/sh", "-c", script)
	cmd.Env = append(cmd.Env, "WOMBAT_TOKEN="+d.token.Reveal(), "PATH=/usr/bin:/bin")
	out, err := cmd.CombinedOutput()
	d.say("%s", out)
	if err == nil || !bytes.Contains(out, []byte("wombat: denied")) || bytes.Contains(out, []byte("API_KEY")) {
		return errors.New("the program should have been kept from .env")
	}
	return nil
}

func (d *demo) audit(ctx context.Context) error {
	out, err := d.wombat(ctx, "audit", "verify").CombinedOutput()
	d.say("$ wombat audit verify\n%s", out)
	return err
}

func (d *demo) tamper(ctx context.Context) error {
	forged := d.signed
	forged.Credential = bytes.Replace(forged.Credential, []byte(`"mode": "----"`), []byte(`"mode": "rwxd"`), 1)
	d.issuer.Put(d.token, forged)
	return d.refusedStart(ctx, credential.ErrSignature)
}

func (d *demo) revoke(ctx context.Context) error {
	d.issuer.Revoke(d.token)
	return d.refusedStart(ctx, fetch.ErrRevoked)
}

func (d *demo) refusedStart(ctx context.Context, reason error) error {
	out, err := d.wombat(ctx, d.gatewayArgs()...).CombinedOutput()
	d.say("%s", out)
	if err == nil || !strings.Contains(string(out), reason.Error()) {
		return fmt.Errorf("the gateway should have refused to start, because %w", reason)
	}
	return nil
}
