package egress

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"time"
)

// programTimeout leaves a person time to unlock a password manager or touch a key.
const programTimeout = time.Minute

// Outside is what a Service may do outside the sandbox. Nothing here is decided, so a Service must reach only
// endpoints that the user configured or the service owns, and run only programs that the user configured.
type Outside struct{ proxy *Proxy }

// RoundTrip sends a request to its URL, through the user's proxy and CA settings.
func (o Outside) RoundTrip(r *http.Request) (*http.Response, error) {
	origin, err := o.locate(r.Context(), r.URL)
	if err != nil {
		return nil, err
	}
	return origin.transport.RoundTrip(r)
}

// Dial opens a plain connection to a URL's host, through the user's proxy.
func (o Outside) Dial(ctx context.Context, u *url.URL) (net.Conn, error) {
	origin, err := o.locate(ctx, u)
	if err != nil {
		return nil, err
	}
	return origin.connect(ctx)
}

func (o Outside) locate(ctx context.Context, u *url.URL) (*origin, error) {
	to, err := destinationOf(u)
	if err != nil {
		return nil, err
	}
	return o.proxy.locate(ctx, originKey{to, u.Scheme})
}

// Run runs a program in the home directory, with further variables and with no directory of the project on its PATH.
// It returns what the program prints. The error holds none of that.
func (o Outside) Run(env []string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(o.proxy.ctx, programTimeout)
	defer cancel()
	cmd := o.proxy.outsideCommand(ctx, args[0], args[1:]...)
	cmd.Env = slices.Concat(cmd.Env, env)
	output, err := cmd.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) { // it may leave an agent of its own running
		return nil, cmp.Or(ctx.Err(), err)
	}
	return output, nil
}

// outsideCommand prepares one of the user's programs.
// A shell finds it on the PATH that it is given, which lacks the project's directories.
func (p *Proxy) outsideCommand(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", append([]string{"-c", `exec "$0" "$@"`, program}, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.gateway.Home.User, p.secrets.Outside, time.Second
	return cmd
}
