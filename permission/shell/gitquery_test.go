package shell_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/preset"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// watchedDisk is the real disk, and lets a test see or change each query.
type watchedDisk struct {
	resolve.FS
	watch func(*resolve.Query)
}

func (d watchedDisk) Query(q resolve.Query) ([]byte, error) {
	d.watch(&q)
	return d.FS.Query(q)
}

// balanced returns a checker under that preset, whose calls have the environment of w.command and then env.
func (w world) balanced(disk resolve.FS, env ...string) *check.Checker {
	text, _ := preset.Get("balanced")
	return check.New(check.Config{
		Manifest: must(permission.ParseManifest(text)), FS: disk, Home: w.home, Start: w.project,
		Env: append(w.command("").Env, env...),
	})
}

// stamps lists every file below the home directory, with its size and time of change.
func (w world) stamps() (files []string) {
	must(0, filepath.WalkDir(w.home, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			info := must(entry.Info())
			files = append(files, fmt.Sprint(name, info.Size(), info.ModTime()))
		}
		return err
	}))
	return files
}

func TestQueriesRunNothingAndWriteNothing(t *testing.T) {
	testkit.Slow(t)
	w := newWorld(t, map[string]string{"../bait": "#!/bin/sh\necho \"$@\" >> ~/ran\nexit 1\n"})
	// The project is a partial clone that lacks its old trees. It has a submodule, a signed commit, a merge, and
	// files whose times make git compare their content.
	w.run(`set -e; chmod +x ~/bait
		git init -q -b main ~/lib; cd ~/lib; echo 1 > f; echo '* filter=inner' > .gitattributes; git add .; git commit -qm 1
		git init -q -b main ~/origin; cd ~/origin; git config uploadpack.allowFilter true
		echo '* filter=x diff=x merge=x' > .gitattributes; git -c protocol.file.allow=always submodule -q add ~/lib
		for i in 1 2 3; do echo $i > a; git add .; git commit -qm $i; done
		git clone -q --filter=tree:0 file://$HOME/origin ~/project; cd ~/project
		git -c protocol.file.allow=always submodule -q update --init
		git switch -qc dev; echo dev > a; git commit -qam dev; git switch -qc side main; echo side > a; git commit -qam side
		git merge -q -s ours dev -m merge; echo stashed > a; git stash -q
		git update-ref HEAD $(git cat-file commit HEAD |
			sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----' |
			git hash-object -t commit -w --stdin)
		touch -t 200001010000 a lib/f; git -C lib config filter.inner.clean "$HOME/bait inner"
		for key in core.fsmonitor core.pager pager.log pager.config core.sshCommand core.alternateRefsCommand gpg.program \
			filter.x.clean filter.x.smudge filter.x.process diff.x.textconv diff.x.command diff.external merge.x.driver \
			remote.origin.uploadpack credential.helper; do git config $key "$HOME/bait"; done
		for setting in log.showSignature=true log.diffMerges=remerge format.pretty=%G? filter.x.required=true \
			diff.submodule=diff submodule.recurse=true; do git config ${setting%=*} ${setting#*=}; done
		git config --global trace2.eventTarget ~/trace
		for hook in post-index-change reference-transaction fsmonitor-watchman; do cp ~/bait .git/hooks/$hook; done`)

	queries := 0
	checker := w.balanced(watchedDisk{resolve.Disk, func(*resolve.Query) { queries++ }},
		"GIT_TRACE="+w.home+"/trace", "GIT_EXTERNAL_DIFF="+w.home+"/bait", "GIT_PAGER="+w.home+"/bait")
	before := w.stamps()
	for line := range strings.SplitSeq("diff|diff HEAD|diff --cached|diff main~2 main|show|show --show-signature|log -p -m|"+
		"log -p --follow a|log -p --output=out|log --remerge-diff -1|grep x|grep x main~2|status -v|add -A|commit -am x|"+
		"stash show -p|stash pop|switch dev|checkout main~2|merge dev|rebase dev|pull|push|reset --hard|submodule update", "|") {
		checker.Check(bashCall("git " + line))
		if after := w.stamps(); !slices.Equal(before, after) {
			ran, _ := os.ReadFile(w.home + "/ran")
			t.Fatalf("checking git %s wrote %q, and ran %q", line,
				slices.DeleteFunc(after, func(file string) bool { return slices.Contains(before, file) }), ran)
		}
	}
	if queries < 50 {
		t.Errorf("only %d queries were made", queries)
	}
	// What git would have to fetch cannot be known.
	w.want(checker, permission.Ask, "git diff main~2 main")

	for _, line := range []string{"git status", "git -c core.fsmonitor= diff", "git show -s", "git show main~2 -s --stat"} {
		must(0, os.RemoveAll(w.home+"/ran"))
		_ = w.command(line).Run() // the bait fails
		if _, err := os.Stat(w.home + "/ran"); err != nil {
			t.Errorf("%s itself does not take the bait, so the test shows nothing", line)
		}
	}
}

func TestLookingStartsNoProcess(t *testing.T) {
	w := newWorld(t, map[string]string{"a": ""})
	w.run("git init -q && git add . && git commit -qm one && git config --global user.name Test")
	checker := w.balanced(watchedDisk{resolve.Disk, func(q *resolve.Query) { t.Errorf("it ran %s %q", q.Program, q.Args) }})
	w.want(checker, permission.Allow,
		"git status", "git status -sb", "git log --oneline -5", "git branch -a", "git stash list", "git diff --stat", "rg x")
}

func TestQueriesSkipAGitInTheProject(t *testing.T) {
	w := newWorld(t, map[string]string{"bin/git": "#!/bin/sh\necho > ~/ran\n"})
	w.run("chmod +x bin/git; git init -q; mkdir ~/links; ln -s ~/project/bin/git ~/links; ln -s project/bin ~/linked")
	planted := strings.Join([]string{"bin", w.project + "/bin", w.home + "/links", w.home + "/linked"}, ":")
	w.want(w.balanced(resolve.Disk, "PATH="+planted+":"+os.Getenv("PATH")), permission.Allow, "git diff")
	w.want(w.balanced(resolve.Disk, "PATH="+planted), permission.Ask, "git diff")
	if _, err := os.Stat(w.home + "/ran"); err == nil {
		t.Error("the project's git ran")
	}
}

func TestWithoutAnAnswerTheCheckIsUnfinished(t *testing.T) {
	testkit.Slow(t)
	w := newWorld(t, map[string]string{"a": ""})
	w.run("git init -q && git add . && git commit -qm one")
	for reason, change := range map[string]func(*resolve.Query){
		"passes the limit of 5s": func(q *resolve.Query) { q.Timeout = time.Nanosecond },
		"bytes": func(q *resolve.Query) {
			if slices.Contains(q.Args, "ls-files") {
				q.Program, q.Args = "yes", nil
				q.Timeout = time.Hour // or a slow machine reaches the limit of time first
			}
		},
		"index": func(*resolve.Query) { must(0, os.WriteFile(w.project+"/.git/index", []byte("damaged"), 0o600)) },
	} {
		result := w.balanced(watchedDisk{resolve.Disk, change}).Check(bashCall("git diff"))
		if result.Verdict != permission.Ask || !result.Unfinished || !strings.Contains(result.Reason(), reason) {
			t.Errorf("want an unfinished check that says %q, but %s", reason, result.Reason())
		}
	}
}

// BenchmarkGit times a check of each command in a repository of 10,000 files, in turn with git status itself.
func BenchmarkGit(b *testing.B) {
	files := map[string]string{}
	for i := range 10_000 {
		files[fmt.Sprintf("pkg%d/sub%d/file%d.go", i/500, i/20, i)] = fmt.Sprintln(i)
	}
	w := newWorld(b, files)
	w.run(`find . -type f -exec touch -t 202001010000 {} +; git init -q -b side; git config gc.auto 0; git add .; git commit -qm one
		git remote add origin git@gitlab.example:acme/app.git; echo more >> pkg0/sub0/file0.go
		mkdir ~/.ssh; echo 'ServerAliveInterval 60' > ~/.ssh/config`)
	checker := w.balanced(resolve.Disk)
	for _, line := range []string{"git diff", "git diff HEAD", "git push"} {
		b.Run(line, func(b *testing.B) {
			var checking, status time.Duration
			for b.Loop() {
				start := time.Now()
				w.want(checker, permission.Allow, line)
				checking += time.Since(start)

				git := exec.Command("git", "status")
				git.Dir, git.Env = w.project, w.command("").Env
				start = time.Now()
				must(git.Output())
				status += time.Since(start)
			}
			b.ReportMetric(float64(checking)/float64(b.N), "ns/op")
			b.ReportMetric(float64(checking)/float64(status), "x-git-status")
		})
	}
}
