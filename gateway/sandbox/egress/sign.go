package egress

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

// A sandbox has no key to sign commits with. In place of gpg, git there runs a script that hands the commit to the
// proxy, by the way that ssh.go makes. The proxy has it signed outside, as the user's own settings say.
// Git takes any signature from its gpg, so the one script serves SSH and X.509 keys too.

const (
	signingKey = "@SIGNING" // the name under secret/ of the user's signing key
	signOrder  = "sign"     // what the script gives RelaySSH in place of ssh's arguments
	signerFile = Dir + "/git-sign"

	maxSigned   = 1 << 20         // bytes of a commit or a tag
	signingTime = 2 * time.Minute // enough to type a passphrase
)

// signerScript leaves the checking of signatures to the real gpg.
const signerScript = `#!/bin/sh
[ "$2" = -bsau ] || exec gpg "$@"
signature=$(%s) && [ -n "$signature" ] || exit
printf '%%s\n' "$signature"
printf '\n[GNUPG:] SIG_CREATED \n' >&2
`

// signer is how the user's git signs in the project, when the sandbox starts.
type signer struct {
	repository string
	settings   shell.GitSettings
}

// relaySigning changes nothing for a user who does not sign.
func (p *Proxy) relaySigning(setup *Setup, program string) {
	_, checker, err := p.gateway.Current()
	if err != nil {
		return
	}
	repo := checker.Git(checker.Project())
	if !repo.MayMention("sign") { // asking git would slow each start
		return
	}
	settings, _ := repo.Config() // without git, nothing is signed
	if !repo.Guarded() {         // a contained program could have written these
		settings = slices.DeleteFunc(settings, func(s shell.GitSetting) bool { return s.Own })
	}
	if settings.Get("user.signingkey") == "" && !settings.On("commit.gpgsign") && !settings.On("tag.gpgsign") {
		return
	}
	p.signer = &signer{repo.Common, settings}
	setup.Files[signerFile] = fmt.Appendf(nil, signerScript, display.Command(program, SSHCommand, signOrder))
	setup.GitConfig = append(setup.GitConfig, [2]string{"gpg.format", "openpgp"}, [2]string{"gpg.program", signerFile})
}

// gitObject is the start of a commit or a tag. The key signs nothing else, such as a release or a mail.
var gitObject = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(tree [0-9a-f]{40,64}\n(parent|author)|object [0-9a-f]{40,64}\ntype) `)
})

// serveSigning lends the key to a command line that runs git. Any other, such as a script, needs x on secret/@SIGNING.
func (p *Proxy) serveSigning(c *connection) error {
	request := &resolve.Request{Method: "SIGN", URL: &url.URL{Scheme: "git", Host: "commit"}, Service: func(s *resolve.Scope) error {
		s.Add(resolve.Access{Path: p.signer.repository, Mode: permission.Read})
		return nil
	}}
	object, err := io.ReadAll(io.LimitReader(c, maxSigned+1))
	if err != nil || len(object) > maxSigned || !gitObject().Match(object) {
		return p.refuse(c.command, request, errors.New("only a commit or a tag of up to 1 MiB is signed"))
	}
	runsGit := func(a check.Access) bool { return resolve.IsBelow(a.Resource.String(), "shell/git") }
	if !slices.ContainsFunc(p.foreseen(c.command), runsGit) {
		request.Secrets = []string{signingKey}
	}
	if _, err := p.decide(p.ctx, c.command, callOf(c.command, request)); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(p.ctx, signingTime)
	defer cancel()
	signature, err := p.sign(ctx, object)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, bytes.TrimSpace(failure.Stderr))
	}
	if err != nil {
		return hint.Errorf("cannot sign outside the sandbox: %w\nhint: have a person check that git signs in their own terminal", err)
	}
	_, err = c.Write(signature)
	return err
}

// sign runs the program that git would, with the arguments that git gives it.
func (p *Proxy) sign(ctx context.Context, object []byte) ([]byte, error) {
	setting := p.signer.settings.Get
	format, key := cmp.Or(setting("gpg.format"), "openpgp"), setting("user.signingkey")
	program := setting("gpg." + format + ".program")
	switch format {
	case "ssh":
		return p.signBySSH(ctx, p.gateway.Home.ExpandTilde(cmp.Or(program, "ssh-keygen")), key, object)
	case "x509":
		program = cmp.Or(program, "gpgsm")
	default:
		program = cmp.Or(program, setting("gpg.program"), "gpg")
	}
	key = cmp.Or(key, setting("user.name")+" <"+setting("user.email")+">")
	cmd := p.outsideCommand(ctx, p.gateway.Home.ExpandTilde(program), "--status-fd=2", "-bsau", key)
	cmd.Stdin = bytes.NewReader(object)
	return cmd.Output()
}

func (p *Proxy) signBySSH(ctx context.Context, program, key string, object []byte) ([]byte, error) {
	if command := p.signer.settings.Get("gpg.ssh.defaultkeycommand"); key == "" && command != "" {
		keys, err := p.outsideCommand(ctx, "sh", "-c", command).Output()
		if err != nil {
			return nil, err
		}
		key, _, _ = strings.Cut(string(keys), "\n")
	}
	// In /tmp, a contained program could swap these files for links.
	dir, err := os.MkdirTemp(p.gateway.Home.SandboxDir(), "sign")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	args := []string{"-Y", "sign", "-n", "git", "-f", p.gateway.Home.ExpandTilde(key)}
	if literal, isLiteral := strings.CutPrefix(key, "key::"); isLiteral || strings.HasPrefix(key, "ssh-") {
		args[len(args)-1] = dir + "/key"
		args, err = append(args, "-U"), os.WriteFile(dir+"/key", []byte(literal), 0o600) // -U: the SSH agent has the rest
	}
	if err = cmp.Or(err, os.WriteFile(dir+"/object", object, 0o600)); err != nil {
		return nil, err
	}
	if _, err := p.outsideCommand(ctx, program, append(args, dir+"/object")...).Output(); err != nil {
		return nil, err
	}
	return os.ReadFile(dir + "/object.sig")
}
