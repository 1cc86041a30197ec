package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// A sandbox has no SSH keys. In place of ssh, git there runs "wombat git-ssh", which hands its arguments and its
// input to the proxy. The proxy runs the real ssh outside, for git's two services only, and reads a push as it
// does one over HTTP.

// SSHCommand is the subcommand of wombat that must call RelaySSH.
const SSHCommand = "git-ssh"

const sshPort = 22

// sshKey is the name under secret/ of the user's SSH keys. No configured secret can be called so.
const sshKey = "@SSH"

func (s *Setup) relaySSH(program string) {
	s.Env = append(s.Env, "GIT_SSH_COMMAND="+display.Command(program, SSHCommand), "GIT_SSH_VARIANT=ssh")
}

// RelaySSH stands in for ssh inside a sandbox. args are what git gives ssh.
func RelaySSH(args []string, stdin io.Reader, stdout io.Writer) error {
	conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(netip.AddrPortFrom(proxyAddress, sshPort)))
	if err != nil {
		return fmt.Errorf("%s works only inside a sandbox: %w", SSHCommand, err)
	}
	defer conn.Close()
	line, err := json.Marshal(args)
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(conn, io.MultiReader(strings.NewReader(string(line)+"\n"), stdin)) // git notices what is lost
		_ = conn.CloseWrite()
	}()
	_, err = io.Copy(stdout, conn)
	return err
}

// sshRemote is what git asks of ssh. Each part is plain, so that neither ssh nor a shell reads more into it.
type sshRemote struct{ host, port, service, path string }

var gitOverSSH = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:-o\nSendEnv=GIT_PROTOCOL\n)?(?:-[46]\n)?(?:-p\n(\d{1,5})\n)?` +
		`((?:\w[\w.-]*@)?\w[\w.-]*)\n(git-upload-pack|git-receive-pack) '([\w/~][\w./~+-]*)'$`)
})

func sshRemoteOf(args []string) (sshRemote, error) {
	parts := gitOverSSH().FindStringSubmatch(strings.Join(args, "\n"))
	if parts == nil || slices.Contains(strings.Split(parts[4], "/"), "..") {
		return sshRemote{}, hint.Errorf("ssh is run only for git's fetch and push, with a plain host and path\n" +
			"hint: use an https remote")
	}
	return sshRemote{port: parts[1], host: parts[2], service: parts[3], path: parts[4]}, nil
}

func (r sshRemote) url() *url.URL {
	host := r.host[strings.IndexByte(r.host, '@')+1:]
	u := &url.URL{Scheme: "ssh", Host: host, Path: "/" + strings.TrimPrefix(r.path, "/")}
	if r.port != "" {
		u.Host += ":" + r.port
	}
	return u
}

// request returns what is decided of a fetch, of a push's updates, or with none of its look at the remote's refs.
func (r sshRemote) request(updates []resolve.RefUpdate) *resolve.Request {
	return &resolve.Request{Method: r.service, URL: r.url(), Service: func(s *resolve.Scope) error {
		if r.service == resolve.GitFetch {
			return s.GitRemote(r.url().String(), resolve.AnyBranch, permission.Read)
		}
		_, err := s.Push(r.url().String(), updates)
		return err
	}}
}

func (p *Proxy) serveSSH(c *connection) {
	defer c.Close()
	defer context.AfterFunc(p.ctx, func() { c.Close() })()
	var args []string
	line, _ := c.reader.ReadSlice('\n')
	_ = json.Unmarshal(line, &args) // what is not a list matches nothing
	remote, err := sshRemoteOf(args)
	switch {
	case p.signer != nil && slices.Equal(args, []string{signOrder}):
		err = p.serveSigning(c)
	case err != nil:
		err = p.refuse(c.command, &resolve.Request{Method: "SSH", URL: &url.URL{Scheme: "ssh"}}, err)
	default:
		err = p.runSSH(c, remote)
	}
	if err != nil {
		p.tell(c.command, err.Error())
	}
}

func (p *Proxy) runSSH(c *connection, remote sshRemote) error {
	foreseen := p.foreseen(c.command)
	if err := p.admitSSH(c.command, remote.request(nil), foreseen); err != nil {
		return err
	}
	server, err := p.startSSH(remote, c.command.Stderr)
	if err != nil {
		return err
	}
	defer server.Close()
	answered := make(chan struct{})
	go func() {
		_, _ = io.Copy(c, server) // git notices what is lost
		_ = c.SetReadDeadline(time.Now())
		close(answered)
	}()
	var input io.Reader = c
	if remote.service == resolve.GitPush {
		if input, err = p.admitSSHPush(c, remote, foreseen); err != nil {
			return err
		}
	}
	_, _ = io.Copy(server.input, input)
	server.input.Close()
	<-answered
	return nil
}

// admitSSHPush reads a push and decides it. It returns what the server is to be sent.
func (p *Proxy) admitSSHPush(c *connection, remote sshRemote, foreseen []check.Access) (io.Reader, error) {
	if _, err := c.reader.Peek(1); err != nil {
		return c, nil //nolint:nilerr // ssh has failed, and has said why
	}
	push, err := readPush(c)
	switch {
	case err != nil:
		return nil, p.refuse(c.command, remote.request(nil), err)
	case len(push.commands) == 0:
		return strings.NewReader(flushLine), nil
	}
	updates := push.updates(func(query []byte) (io.ReadCloser, error) { return p.fetchOverSSH(remote, query) })
	err = p.admitSSH(c.command, remote.request(updates), foreseen)
	if err == nil {
		return push, nil
	}
	// Git reads the report once it has sent its pack, and then hangs up.
	_, _ = io.WriteString(c, push.refusal("wombat: "+err.Error()))
	p.tell(c.command, err.Error())
	_, _ = io.Copy(io.Discard, c)
	return strings.NewReader(flushLine), nil
}

// foreseen returns what the analysis of a command's own text finds it to do.
func (p *Proxy) foreseen(command *Command) []check.Access {
	args, err := resolve.ArgsOf(map[string]string{"command": command.Line})
	if err != nil {
		return nil
	}
	call := resolve.Call{Server: resolve.Native, Tool: "Bash", Args: args, Agent: command.Agent, Dir: command.Dir}
	return p.gateway.Peek(gateway.Call{Call: call}).Accesses()
}

// admitSSH decides a use of the user's keys. They are lent to the fetch or push that a command spells out.
// Any other, such as one inside a script, needs x on secret/@SSH too.
func (p *Proxy) admitSSH(command *Command, request *resolve.Request, foreseen []check.Access) error {
	for _, needed := range p.peek(command, request).Accesses() {
		if !slices.ContainsFunc(foreseen, func(a check.Access) bool { return foresees(a, needed) }) {
			request.Secrets = []string{sshKey}
		}
	}
	_, err := p.decide(p.ctx, command, callOf(command, request))
	return err
}

// foresees reports whether an access that was needed is the one that analysis found. Any use of a branch
// involves a read of its repository.
func foresees(found, needed check.Access) bool {
	if needed.Needs() == permission.Read {
		return strings.HasPrefix(found.Resource.String()+"/", needed.Resource.String()+"/")
	}
	return found.Covers(&needed)
}

// sshProcess reads what a server says.
type sshProcess struct {
	io.Reader
	input io.WriteCloser
	end   func()
}

func (s *sshProcess) Close() error {
	s.end()
	return nil
}

func (p *Proxy) startSSH(remote sshRemote, stderr io.Writer) (*sshProcess, error) {
	args := []string{"-T", "-a", "-x", "-o", "BatchMode=yes", "-o", "ClearAllForwardings=yes"}
	if config := p.gateway.Home.ExpandTilde("~/.ssh/config"); isFile(config) { // the one by which the host was decided
		args = append(args, "-F", config)
	}
	if remote.port != "" {
		args = append(args, "-p", remote.port)
	}
	ctx, cancel := context.WithCancel(p.ctx)
	cmd := p.outsideCommand(ctx, "ssh", append(args, "--", remote.host, remote.service+" '"+remote.path+"'")...)
	cmd.Stderr = stderr
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		cancel()
		return nil, err
	}
	return &sshProcess{output, input, func() {
		cancel()
		_ = cmd.Wait() // ssh has said what went wrong
	}}, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// fetchOverSSH is the fetcher for a push, whose remote the command was already allowed to look at.
func (p *Proxy) fetchOverSSH(remote sshRemote, query []byte) (io.ReadCloser, error) {
	remote.service = resolve.GitFetch
	server, err := p.startSSH(remote, nil)
	if err != nil {
		return nil, err
	}
	err = eachLine(server, func(string) error { return nil }) // the server lists its refs first
	if err == nil {
		_, err = server.input.Write(query)
	}
	if err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}
