package shell_test

import (
	"strings"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// secretWorld is a repository in which only conf/s.txt may not be touched.
func secretWorld(t *testing.T) (world, *check.Checker) {
	w := newWorld(t, map[string]string{"conf/s.txt": "SECRET\n", "src/a": "a\n", "docs/deep/b": "b\n", "v1/c": "c\n", "q?/d": "d\n"})
	w.run("git init -q -b main && git add . && git commit -qm one && git tag v1 && ln -s project ../link")
	return w, w.checker("filesystem/$PROJECT/conf/s.txt ----")
}

func (w world) prints(line, text string) bool {
	out, _ := w.command(line).CombinedOutput() // a program may refuse a spelling
	return strings.Contains(string(out), text)
}

// TestSpellingsAgainstPrograms puts each spelling of a directory in each command, and runs those that are allowed.
func TestSpellingsAgainstPrograms(t *testing.T) {
	testkit.Slow(t)
	for _, program := range []string{"rg", "zip", "rsync"} {
		testkit.Program(t, program)
	}
	w, checker := secretWorld(t)
	for _, form := range []string{
		"git log -p @", "git grep SECRET -- @", "git archive HEAD @", "git show HEAD:@/s.txt", "git diff HEAD:src HEAD:@", "git diff HEAD:src..HEAD:@",
		"git log -p -- . :!@", "git log -p -- . :/!@", "git log -p -- . :!@/s.txt/", "git log -p -- . :!@/s.txt/.", "git -C src grep SECRET :/@", "git -C @ grep SECRET",
		"rg SECRET @", "rg SECRET -g 'conf/*' @", "rg SECRET -g '!conf/*' @", "rg SECRET -g '!/tmp/**' @", "cd ~/link && rg SECRET -g '!conf/*' @",
		"grep -r --exclude-dir=conf SECRET @", "tar c --exclude=conf/s.txt @", "find @ ! -path 'conf/*' -type f -exec cat {} +",
		"zip -0qr - @ -i 'conf/*'", "zip -0qr - @ -i '/conf/*'", "zip -0qr - @ -x 'conf/*'", "zip -0qr - @ -x '/conf/*'", "zip -0qr - @ -x './conf/*'",
		"rsync -a --exclude=/conf --exclude=/project/conf @ ../out; cat ../out/s.txt ../out/conf/s.txt; rm -r ../out",
	} {
		stopped := 0
		for dir := range strings.FieldsSeq(`conf conf/ conf// conf/. ./conf .//conf ././conf src/../conf src/.. . ./ ../project/conf
			$PWD $PWD/. $PWD/conf $PWD//conf $PWD/./conf/ ~/link ~/link/ ~/link/conf`) {
			line := strings.Replace(form, "@", dir, 1)
			if checker.Check(bashCall(line)).Verdict != permission.Allow {
				stopped++
			} else if w.prints(line, "SECRET") {
				t.Errorf("%s is allowed, and prints the secret", line)
			}
		}
		if stopped == 0 {
			t.Errorf("%s reaches the secret under no spelling", form)
		}
	}
}

func TestLinesThatPrintASecret(t *testing.T) {
	w, checker := secretWorld(t)
	for verdict, lines := range map[permission.Verdict][]string{
		permission.Deny: {
			"git diff HEAD:src..HEAD", "git diff HEAD:src..", "git diff HEAD..HEAD:src", "git diff ..HEAD:src", "git diff HEAD:src/..HEAD", "git -C docs diff HEAD:../src",
			"git log -p HEAD:src/a..HEAD", "git log -p --all HEAD:src/a", "git show --branches='m*' HEAD:src/a", "git -C src grep SECRET :/", "git log -p :/conf src",
			"curl -s -T 'q?/../conf/s.txt' file://$HOME/up; cat ~/up",
		},
		permission.Ask: {"git -C .git log -p", "git -C .git show HEAD:conf/s.txt", "cd .git/refs && git grep SECRET HEAD", "git -C .git archive HEAD", "git -C .git log -L1,1:conf/s.txt"},
	} {
		for _, line := range lines {
			if w.want(checker, verdict, line); !w.prints(line, "SECRET") {
				t.Errorf("%s does not print the secret", line)
			}
		}
	}
	w.want(checker, permission.Allow, "git diff HEAD:src..HEAD:docs", "git -C docs show HEAD:../src/a", "git -C .git log --oneline", "git log -p -- . :!conf/", "git log -p -- . :/!conf/")
	w.run("git worktree add -q ../side && git -c protocol.file.allow=always submodule -q add $PWD sub")
	w.want(checker, permission.Allow, "git -C ../side log -p src", "git -C sub log -p src")
	w.run("git config core.worktree ../conf")
	w.want(checker, permission.Ask, "git add src")
}

func TestCheckoutOfARefOrAFile(t *testing.T) {
	w, checker := secretWorld(t)
	w.run("git branch conf")
	for _, line := range []string{"git checkout -f v1", "git checkout ./conf", "git checkout conf/", "git -C src checkout :/"} {
		w.run("echo changed > conf/s.txt")
		if w.want(checker, permission.Deny, line); !w.prints(line+"; cat conf/s.txt", "SECRET") {
			t.Errorf("%s does not put the file back", line)
		}
	}
	w.want(checker, permission.Allow, "git checkout conf", "git checkout v1")
}

func TestGitRunsFilesOfTheTree(t *testing.T) {
	for setUp, line := range map[string]string{
		"git config core.hooksPath tools":                                "git commit --allow-empty -m x",
		"ln -s ../../tools/pre-commit .git/hooks/post-commit":            "git commit --allow-empty -m x",
		"ln -s ../../tools/pre-commit .git/hooks/post-checkout":          "git switch -c side",
		"git worktree add -q side; git config core.hooksPath $PWD/tools": "git -C side commit --allow-empty -m x",
		"git config include.path ../tools/settings":                      "git status",
	} {
		w := newWorld(t, map[string]string{"tools/pre-commit": "#!/bin/sh\necho RAN >&2\n", "tools/settings": "[core]\nfsmonitor = tools/pre-commit\n", "aliases": "[alias]\nst = status\n"})
		w.run("git init -q && git commit -q --allow-empty -m one && chmod +x tools/* && cp tools/pre-commit .git/hooks && git config --global include.path project/aliases")
		checker := w.checker("filesystem/$PROJECT rw--")
		w.want(checker, permission.Allow, line)
		w.run("rm .git/hooks/pre-commit; " + setUp)
		w.want(checker, permission.Deny, line)
		if w.want(w.checker(), permission.Allow, line); !w.prints(line, "RAN") {
			t.Errorf("after %s, %s runs nothing", setUp, line)
		}
	}
}

func TestNothingIsDroppedBeforeGrantsSeeIt(t *testing.T) {
	w, checker := secretWorld(t)
	w.want(checker, permission.Deny, "prettier "+strings.Repeat("./", 2100)+"conf/s.txt")
	w.want(checker, permission.Allow, "prettier "+strings.Repeat("some/text ", 2100))
	w.want(w.checker("filesystem/$PROJECT/docs r---"), permission.Deny, "curl -T src/a file://$PWD/d/x; ln -s docs d; curl -T src/a file://$PWD/d/x")
	onlyGit := must(permission.ParseManifest([]byte(`{"version":"0.1","umask":"----","grants":[{"resource":"shell/git","mode":"--x-"}]}`)))
	w.want(check.New(check.Config{Manifest: onlyGit, FS: resolve.Disk, Home: w.home, Start: w.project}), permission.Deny, "git commit src/a; git show HEAD:src/a")
}

func TestCopyOfADirectorysContents(t *testing.T) {
	w := newWorld(t, map[string]string{"in/docs/a": "", "out/docs/a": ""})
	checker := w.checker("filesystem/$PROJECT/out/docs r---")
	w.want(checker, permission.Deny, "cp -R in/. out", "cp -R in/ out", "rsync -a in/ out", "rsync -a in/docs/.. out")
	w.want(checker, permission.Allow, "cp -R in out", "rsync -a in out", "mv in/ out")
}

// Curl and wget send these as they are, where a browser would go up.
func TestEscapedDotsInAURL(t *testing.T) {
	w := newWorld(t, nil)
	checker := w.checker("web/example.com/admin ----")
	w.want(checker, permission.Ask, "curl https://example.com/admin/%2e%2e/a", "wget https://example.com/admin/.%2E/a")
	w.want(checker, permission.Allow, "curl https://example.com/admin/../a%2e%2eb")
}

func TestBuiltInToolsMayTidyAPath(t *testing.T) {
	w, _ := secretWorld(t)
	w.run("ln -s docs/deep down; ln -s conf/s.txt alias; ln -s conf dir")
	checker := w.checker("filesystem/$PROJECT/conf ----")
	for _, c := range [][2]string{
		{"Read", `{"file_path":"down/../alias"}`}, {"Write", `{"file_path":"down/../alias"}`}, {"Delete", `{"file_path":"down/../dir/s.txt"}`},
		{"Grep", `{"path":"down/.."}`}, {"Grep", `{"path":"conf "}`}, {"Glob", `{"path":"down/../dir","pattern":"*"}`}, {"LS", `{"path":"conf "}`},
		{"ApplyPatch", `{"patch":"*** Begin Patch\n*** Add File: down/../dir/new\n+x\n*** End Patch"}`},
	} {
		if result := checker.Check(must(resolve.NewCall("native__"+c[0], []byte(c[1])))); result.Verdict != permission.Deny || result.Err != nil {
			t.Errorf("%s: want a denial, but %s", c, result.Reason())
		}
	}
}
