package shell_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestSecretsOutsideTheTree(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "1\n", "certs/ca.pem": "s3cret\n"})
	w.run(`git init -q -b main; git add .; git commit -qm one; git branch clean
		echo s3cret > .env; git add .env; git commit -qm env; git branch old
		git mv .env moved; git commit -qm move; echo .env > .gitignore; git add .; git commit -qm ignore
		echo 2 >> a; git commit -qam two; echo only copy > .env`)
	checker := w.balanced(resolve.Disk)
	w.want(checker, permission.Allow, "git show", "git log -p -2", "git diff HEAD~2", "git diff --cached", "git log -p -- a",
		"git diff $(git merge-base HEAD HEAD~1)", "git cat-file -p HEAD", "git format-patch --stdout HEAD~2", "git switch clean",
		"git add a && git diff --cached", "git switch -c new && git switch main")
	w.want(checker, permission.Deny, "git show old", "git log -p", "git log -p -3", "git log -p --follow moved", "git diff old",
		"git grep x old -- ':!certs'", "git show "+w.run("git rev-parse old:.env"), "git switch -d clean; git show",
		"git diff old: HEAD: -- ':!certs'", "git fast-export main")
	w.want(checker, permission.Ask, "git switch old", "git checkout old -- .env", "git branch x old && git switch x",
		"git cherry-pick old", "git rebase clean", "git bisect start HEAD clean",
		"git fetch . && git switch unseen", "git sparse-checkout set certs")

	w.run("git add -f .env; git stash -q")
	w.want(checker, permission.Deny, "git stash show -p", "git show stash^2")
	w.want(checker, permission.Ask, "git stash pop")
	w.run("git stash pop -q; rm certs/ca.pem")
	w.want(checker, permission.Deny, "git diff --cached", "git diff", "git status -v")
}

// Git overwrites an ignored file without a word, so a commit that nobody has looked at can destroy it.
func TestCommitsThatArriveInTheSameLine(t *testing.T) {
	w := newWorld(t, map[string]string{"../up/.gitignore": ".env\n"})
	w.run(`cd ~/up; git init -q -b main; git add .; git commit -qm one; cd ~/project; git clone -q ~/up .; git fetch -q
		git remote add hub git@github.com:acme/app.git; echo only copy > .env
		cd ~/up; git switch -qc new; echo theirs > .env; git add -f .env; git commit -qm env`)
	checker := w.balanced(resolve.Disk)
	w.want(checker, permission.Allow, "git pull", "git pull --rebase origin main", "git fetch && git merge origin/main",
		"git merge origin/new", "git fetch origin new")
	w.want(checker, permission.Ask, "git pull origin new", "git pull --rebase origin new", "gh pr checkout 7",
		"git pull https://github.com/other/app main", "git fetch && git merge origin/new",
		"git fetch && git rebase origin/new", "git fetch origin new && git merge FETCH_HEAD",
		"git fetch origin new && git cherry-pick FETCH_HEAD")

	w.run("git pull -q origin new")
	if text := w.run("cat .env"); text != "theirs\n" {
		t.Errorf("git kept the ignored file, so the test shows nothing: %q", text)
	}
}

func TestSecretsInASubmodule(t *testing.T) {
	w := newWorld(t, map[string]string{"../lib/.gitignore": ".env\n", "../lib/.env": "s3cret\n"})
	w.run(`cd ~/lib; git init -q; git add -f .; git commit -qm one; cd ~/project; git init -q; echo .env > .gitignore
		git -c protocol.file.allow=always submodule -q add ~/lib; git add .; git commit -qm one`)
	checker := w.balanced(resolve.Disk)
	w.want(checker, permission.Allow, "git show", "git grep x", "git grep --recurse-submodules x -- '*.go'", "git submodule update")
	w.want(checker, permission.Deny, "git show --submodule=diff", "git grep --recurse-submodules x", "git -C lib show")
	w.run("git config diff.submodule diff; git config submodule.recurse true; git -C lib rm -q .env; git -C lib commit -qm two")
	w.want(checker, permission.Deny, "git show", "git diff", "git grep x HEAD")
	w.want(checker, permission.Ask, "git submodule update")
}

func TestBranchesOnEveryForge(t *testing.T) {
	testkit.Slow(t)
	testkit.Program(t, "ssh")
	for url, repository := range map[string]string{
		"git@github.com:acme/app.git":                   "github/acme/app",
		"git@hub:acme/app.git":                          "github/acme/app",
		"git@gitlab.example:Acme/Team/App.git":          "git/gitlab.example/Acme/Team/App.git",
		"https://me@GitLab.example:8443/acme/team/app/": "git/gitlab.example/acme/team/app",
		"ssh://git@work:2222/acme/app":                  "git/forge.internal/acme/app",
		"http://192.168.1.5/app.git":                    "git/192.168.1.5/app",
		"../bare.git":                                   "git/@local{HOME}/bare",
		"file://{HOME}/link":                            "git/@local{HOME}/bare",
	} {
		w := newWorld(t, map[string]string{"../.ssh/config": "Host hub\n HostName github.com\nHost work\n HostName forge.internal\n" +
			"Match exec \"touch $HOME/ran\"\n"})
		fill := strings.NewReplacer("{HOME}", w.home).Replace
		w.run("git init -q --bare ~/bare.git; ln -s bare.git ~/link; git init -q -b side; git remote add origin " + fill(url))
		checker := w.balanced(resolve.Disk)
		w.want(checker, permission.Allow, "git push", "git push origin feature/main", "git fetch", "git push "+fill(url)+" side")
		w.want(checker, permission.Deny, "git push origin HEAD:main", "git push origin master", "git push --all")
		w.want(checker, permission.Allow, "git push -o merge_request.create -o merge_request.title=submit", "git push origin HEAD:refs/for/main")
		w.want(checker, permission.Deny, "git push -o merge_request.auto_merge", "git push --push-option=mr.merge_when_pipeline_succeeds",
			"git push -o submit origin HEAD:refs/for/main", "git push origin HEAD:refs/for/main%topic=a,submit")
		w.want(checker, permission.Ask, "git push -f", "git push git@gitlab.example:other/app side", "git push ../other side",
			"git push https://github.com/other/app side", "git remote add x https://gitlab.example/other/app && git push x side")

		checker = w.checker(fill(repository)+" rw--", fill(repository)+"/release r---")
		w.want(checker, permission.Allow, "git push")
		w.want(checker, permission.Deny, "git push origin release")
		if _, err := os.Stat(w.home + "/ran"); err == nil {
			t.Error("ssh ran the command of a Match")
		}
	}
}

func TestGrantsOnARemotesPlace(t *testing.T) {
	w := newWorld(t, nil)
	w.run("git init -q -b side; git remote add origin git@gitlab.example:acme/app.git; git remote add near ~/bare")
	for _, c := range []struct {
		grants, line string
		want         permission.Verdict
		names        string
	}{
		{`{"resource":"web/gitlab.example/acme","mode":"rw--"}`, "git push origin", permission.Allow, ""},
		{`{"resource":"web/gitlab.example/acme","mode":"r---"},{"resource":"git","mode":"rw--"}`, "git push origin", permission.Deny, "web/"},
		{`{"resource":"filesystem/~/bare","mode":"r---"},{"resource":"git","mode":"rw--"}`, "git push near", permission.Deny, "filesystem/"},
		{`{"resource":"web","mode":"rw--"},{"resource":"git/$PROJECT/side","mode":"r---"}`, "git push origin", permission.Deny, "git/"},
		{`{"resource":"**","mode":"rwxd"}`, "git push git@10.0.0.1:app", permission.Deny, "git/10.0.0.1/app/side"},
		{`{"resource":"notes","mode":"r---"}`, "git push origin", permission.Deny, "git/gitlab.example/acme/app/side"},
	} {
		text := `{"version":"0.1","grants":[{"resource":"shell/git","mode":"--x-"},` + c.grants + `]}`
		checker := check.New(check.Config{Manifest: must(permission.ParseManifest([]byte(text))), FS: resolve.Disk, Home: w.home, Start: w.project})
		if result := checker.Check(bashCall(c.line)); result.Verdict != c.want || !strings.Contains(result.Reason(), c.names) {
			t.Errorf("%s under %s: want %s on %s, but %s", c.line, c.grants, c.want, c.names, result.Reason())
		}
	}
}

func TestSettingsComeFromWhereGitFindsThem(t *testing.T) {
	const upstream = "[push]\ndefault = upstream\n"
	w := newWorld(t, map[string]string{
		"../xdg/git/config": upstream, "../work": upstream, "../.gitconfig": "[includeIf \"gitdir:~/code/\"]\npath = work\n",
	})
	w.run(`git init -q -b side; git remote add origin git@github.com:acme/app; ln -s . ~/code
		git config branch.side.remote origin; git config branch.side.merge refs/heads/main`)
	w.want(w.balanced(resolve.Disk), permission.Allow, "git push")
	w.want(w.balanced(resolve.Disk), permission.Deny, "cd ~/code/project && git push")
	for _, env := range []string{
		"XDG_CONFIG_HOME=~/xdg", "GIT_CONFIG_GLOBAL=~/work", "GIT_CONFIG_NOSYSTEM=0 GIT_CONFIG_SYSTEM=~/work", "PWD=~/code/project",
		"GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=push.default GIT_CONFIG_VALUE_0=upstream",
	} {
		w.want(w.balanced(resolve.Disk, strings.Fields(strings.ReplaceAll(env, "~", w.home))...), permission.Deny, "git push")
	}
	w.want(w.balanced(resolve.Disk, "GIT_WORK_TREE="+w.home), permission.Ask, "git diff")
}

func TestAHookInTheSettingsNeedsExecute(t *testing.T) {
	w := newWorld(t, map[string]string{"scripts/lint": ""})
	w.run("git init -q; git config hook.lint.event pre-commit; git config hook.lint.command 'sh scripts/lint --fix'")
	checker := w.checker("filesystem/$PROJECT rw--")
	w.want(checker, permission.Deny, "git commit -m x")
	w.want(checker, permission.Allow, "git status", "git switch -c new")
}

func TestLikeGitActs(t *testing.T) {
	w := newWorld(t, map[string]string{"src/a": "1"})
	w.run("git init -q -b main; git add .; git commit -qm one; git branch feat; echo 2 > src/a; git init -q ~/other")
	checker := w.balanced(resolve.Disk)
	w.want(checker, permission.Ask, "git reset --hard", "git restore .", "git restore -SW src", "git checkout -- '*'",
		"git checkout HEAD .", "git checkout-index -af", "git branch -f feat", "git checkout -B feat", "git switch -C feat",
		"git branch -M feat", "git worktree add -B feat tree", "git push . +HEAD:feat", "git fetch . +HEAD:feat",
		"git gc --prune=now", "git reflog delete HEAD@{0}", "git -C ../other reset HEAD~1", "cd ../other && git commit -m x",
		"git -C ../other branch -d x", "git -C ../other stash drop")
	w.want(checker, permission.Allow, "git restore src/a", "git restore --staged .", "git checkout -B new", "git switch -c new",
		"git branch -M main", "git gc", "git -C ../other log --oneline", "git -C ../other branch", "git commit -am x")
	// A restriction on one spelling holds for the other, but one on all of git can still be lifted for either.
	w.want(w.checker("shell/git/reset ----"), permission.Deny, "git restore .")
	w.want(w.checker("shell/git ----", "shell/git/restore --x-"), permission.Allow, "git restore .")
}

// TestIgnoreAgainstGit compares the files that git add is said to read with those that git lists, under generated rules.
func TestIgnoreAgainstGit(t *testing.T) {
	names := []string{"a", "a.log", "B.log", "b c", "d/a", "d/a.log", "d/e/a", "d/e/f.txt", "e/a.txt", "e/d/#b"}
	files := map[string]string{}
	for _, name := range names {
		files[name] = ""
	}
	w := newWorld(t, files)
	w.run("git init -q; git config core.excludesFile ~/ignore; git config core.ignoreCase false")
	g := gitGenerator{rand.New(rand.NewPCG(1, 1))}
	for range 25 {
		rules := map[string]string{}
		for _, file := range []string{".gitignore", "d/.gitignore", ".git/info/exclude", "../ignore"} {
			for range g.IntN(4) {
				rules[file] += fmt.Sprint(g.oneOf("||!"), g.oneOf("|||/|**/|d/|*/|d/**/"),
					g.oneOf(`a|*.log|d|e|*|**|?.txt|[a-c].log|[!a]*|b\ c|\#b|a*`), g.oneOf("||||/|/*|/**| "), g.oneOf("\n|\r\n"))
			}
			rules[file] += "\n"
		}
		testkit.Files(t, w.project, rules)
		listed := strings.Split(w.run("git ls-files -z -o --exclude-standard"), "\x00")
		accesses := must(w.checker().Resolve(bashCall("git add .")))
		walk := accesses[slices.IndexFunc(accesses, func(a resolve.Access) bool { return a.Walk != nil })].Walk
		for _, name := range names {
			if read := !walk.Skip(w.project+"/"+name, false); read != slices.Contains(listed, name) {
				t.Errorf("under %q, reading %s is %v, but git lists %q", rules, name, read, listed)
			}
		}
	}
}
