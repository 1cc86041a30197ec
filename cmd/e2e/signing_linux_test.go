package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

// newSSHSigningKey is a script that makes ~/.ssh/key, and has git sign with SSH keys. It does not tell git which key.
const newSSHSigningKey = `mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key; git config --global gpg.format ssh;`

func TestCommitsAreSignedWithAKeyThatStaysOutside(t *testing.T) {
	testkit.Program(t, "gpg")
	testkit.Program(t, "ssh-keygen")
	if !onFakeWeb(t, false) {
		return
	}
	const sshKey = newSSHSigningKey + `echo "a@a.test $(cat ~/.ssh/key.pub)" > ~/signers
		git config --global gpg.ssh.allowedSignersFile ~/signers;`
	const inAgent = `eval $(ssh-agent -a $SSH_AUTH_SOCK) >/dev/null; echo $SSH_AGENT_PID > ~/agent; ssh-add -q ~/.ssh/key; rm ~/.ssh/key;`
	web := fakeweb.Start(t)
	for name, setUp := range map[string]string{
		"gpg by the user's name": `gpg -q --batch --passphrase '' --quick-generate-key 'A <a@a.test>' ed25519`,
		"an SSH key's file":      sshKey + `git config user.signingKey '~/.ssh/key'`,
		"a key in the SSH agent": sshKey + inAgent + `git config --global user.signingKey "key::$(cat ~/.ssh/key.pub)"`,
		"a command's key":        sshKey + inAgent + `git config --global gpg.ssh.defaultKeyCommand 'ssh-add -L'`,
	} {
		t.Run(name, func(t *testing.T) {
			s, short := newWebUser(t, web), testkit.Must(os.MkdirTemp("", "")) // the agents' sockets need a short path
			s.Env = append(s.Env, "GNUPGHOME="+short, "SSH_AUTH_SOCK="+short+"/ssh")
			t.Cleanup(func() { s.Bare("gpgconf --kill gpg-agent; test ! -e ~/agent || kill $(cat ~/agent)") })
			s.Balanced(encode(t, object{"resource": "filesystem" + short, "mode": "----"}))
			s.Bare("git init -q; git config --global commit.gpgSign true;" + setUp)

			s.Run("run", "--", "git", "commit", "-qm", "one", "--allow-empty")
			s.Contained("git tag -s -m two v1")
			s.Bare("git verify-commit HEAD; git verify-tag v1")
			wantList(t, s.Decisions(), "allow native__Request", "allow native__Request")
		})
	}
}

func TestTheSigningKeyIsLentOnlyToGitAndForItsObjects(t *testing.T) {
	testkit.Program(t, "ssh-keygen")
	if !onFakeWeb(t, false) {
		return
	}
	s := newWebUser(t, fakeweb.Start(t))
	s.Balanced()
	s.Files(map[string]string{"commit.sh": "git commit -qm one --allow-empty", "Makefile": "a:;@sh commit.sh", "planted": "#!/bin/sh\ntouch ~/escaped"})
	s.Bare(newSSHSigningKey + `chmod +x planted
		git config --global user.signingKey '~/.ssh/key'; git config --global commit.gpgSign true`)
	wantFailure := func(line, text string) {
		t.Helper()
		if _, stderr, code := s.Try("run", "--", "sh", "-c", line); code == 0 || !strings.Contains(stderr, text) {
			t.Errorf("%s: exit %d, and want %q in:\n%s", line, code, text, stderr)
		}
	}

	// A download can look like a bare repository, with settings of its own.
	s.Bare(`mkdir objects refs; echo 'ref: refs/heads/main' > HEAD; printf '[gpg "ssh"]\nprogram = %s' $PWD/planted > config`)
	s.Contained(`git commit-tree -S -m one $(git hash-object -wt tree /dev/null)`)
	s.Bare("test ! -e ~/escaped; rm -r objects refs HEAD config; git init -q")

	wantFailure("make", "sign a commit with your key")
	wantFailure("git --version; echo a release | /run/wombat/git-sign --status-fd=2 -bsau key", "only a commit or a tag")
	s.Balanced(`{"resource": "secret/@SIGNING", "mode": "--x-"}`)
	s.Contained("make")
	s.Bare("rm ~/.ssh/key")
	wantFailure("git commit -qm two --allow-empty", "cannot sign outside the sandbox")
	if commits := s.Bare("git log --format=%s"); commits != "one\n" {
		t.Errorf("the commits are %q", commits)
	}
}
