package shell_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// TestPushAgainstGit compares the branches that a push is said to write with those that git would update.
func TestPushAgainstGit(t *testing.T) {
	testkit.Slow(t)
	w := newWorld(t, nil)
	w.run(`git init -q -b main && git commit -q --allow-empty -m one && git branch dev && git branch side && git clone -q --bare . ../remote.git
		for b in main side dev; do git checkout -q $b && git commit -q --allow-empty -m $b; done
		git symbolic-ref refs/heads/alias refs/heads/main && git remote add origin https://github.com/acme/app
		git config branch.dev.remote origin && git config branch.dev.merge refs/heads/main && cp .git/config ../config`)
	local := "git -c url." + w.home + "/remote.git.insteadOf=https://github.com/acme/app push --dry-run --porcelain "
	compared := 0
	for _, setting := range []string{
		"push.default current", "push.default upstream", "push.default matching", "push.default simple",
		"remote.origin.push HEAD:side", "remote.origin.push 'refs/heads/*:refs/heads/copy/*'", "remote.origin.push +refs/heads/dev:refs/heads/side",
	} {
		w.run("cp ../config .git/config && git config " + setting)
		for _, args := range []string{"", "origin", "origin dev", "origin HEAD", "origin @", "origin alias", "origin heads/side", "origin dev:heads/main side", "origin :side", "--all"} {
			out, _ := w.command(local + args).Output() // git may refuse, and then updates nothing
			for line := range strings.Lines(string(out)) {
				_, branch, found := strings.Cut(line, ":refs/heads/")
				if branch, _, _ = strings.Cut(branch, "\t"); found {
					compared++
					if result := w.checker("github/acme/app/" + branch + " r---").Check(bashCall("git push " + args)); result.Verdict != permission.Deny {
						t.Errorf("with %s, git push %s updates %s, but %s", setting, args, branch, result.Reason())
					}
				}
			}
		}
	}
	if compared < 70 {
		t.Errorf("git reported only %d updates", compared)
	}
}

// TestWalksAgainstPrograms compares the files that a walk is said to visit with those that the program lists.
func TestWalksAgainstPrograms(t *testing.T) {
	testkit.Slow(t)
	testkit.Program(t, "rg")
	names := strings.Fields(`a.go a.log keep.log .hidden .kept build/x.go build/keep.log src/b.go src/b.tmp src/build src/gen/c.go src/gen/c.txt
		src/deep/er/d.go src/deep/er/d.bak docs/e.md docs/E.MD top sub/top only-ignore personal global.swp nested/n.log`)
	files := map[string]string{
		".gitignore":     "\uFEFF# comment\r\n*.log\r\n!keep.log\n!.kept\nbuild/\n/top\nsrc/**/*.bak  \n",
		"src/.gitignore": "*.t[a-m]p\ngen/*\n!gen/*.go\n", ".ignore": "only-ignore\n", "../.config/git/ignore": "*.swp\n",
	}
	for _, name := range names {
		files[name] = "text\n"
	}
	w := newWorld(t, files)
	w.run("git init -q && echo personal > .git/info/exclude")
	for walk, lister := range map[string]string{
		"rg text": "", "rg --hidden text": "", "rg -u text": "", "rg -uu text": "", "rg --no-ignore-vcs text": "", "rg text src": "", "rg text build": "",
		"rg -g '*.log' text": "", "rg -g '!src/gen' text": "", "rg -g 'src/**' -g '!*.go' text": "", "rg --iglob '*.md' text": "", "rg -t go text": "",
		"rg -g '*.{go,md}' text ./src docs": "", "rg --max-depth 2 text": "", "rg -g '!/src/b.go' text ~/project": "",
		"grep -r --include='*.go' --exclude-dir=gen text .": "", "grep -r --exclude='*.go' --include='b.*' text src": "",
		"git --literal-pathspecs add 'src/*.go' docs": "git --literal-pathspecs ls-files -o --exclude-standard 'src/*.go' docs",
		"git add -A":                  "git ls-files -o --exclude-standard",
		"git add 'src/*.go' docs":     "git ls-files -o --exclude-standard 'src/*.go' docs",
		"git add -- ':!src' ':^*.go'": "git ls-files -o --exclude-standard ':!src' ':^*.go'",
		"git add ':(glob)src/*/*.go'": "git ls-files -o --exclude-standard ':(glob)src/*/*.go'",
		"tar -c --exclude=gen --exclude='*.log' --exclude=./docs .":         "tar -c --exclude=gen --exclude='*.log' --exclude=./docs . | tar t",
		"find . -name gen -prune -o -type f ! -name '*.log' -exec cat {} +": "find . -name gen -prune -o -type f ! -name '*.log' -print",
	} {
		if lister == "" {
			lister = strings.Replace(walk, " ", " -l ", 1)
		}
		listed := strings.Fields(strings.NewReplacer("./", "", w.project+"/", "").Replace(w.run(lister)))
		for _, name := range names {
			denied := w.checker("filesystem/$PROJECT/"+name+" ----").Check(bashCall(walk)).Verdict == permission.Deny
			if denied != slices.Contains(listed, name) {
				t.Errorf("%s: denied for %s is %v, but the program lists %v", walk, name, denied, listed)
			}
		}
	}
}

func TestIndex(t *testing.T) {
	for _, version := range []string{"2", "3", "4"} {
		w := newWorld(t, map[string]string{".gitignore": "vendor/\n", "a.go": "", "tracked/a.key": "", "vendor/forced.key": "", "loose/b.key": "", "loose/c": ""})
		past := time.Now().Add(-time.Hour)
		for _, name := range []string{"tracked/a.key", "vendor/forced.key"} {
			must(0, os.Chtimes(filepath.Join(w.project, name), past, past))
		}
		w.run("git init -q && git add a.go tracked && git add -f vendor && git add -N .gitignore && git update-index --index-version " + version)
		checker := w.checker("filesystem/**/*.key ----")
		w.want(checker, permission.Allow, "git diff", "git commit -am x", "git grep x loose", "git add tracked", "git restore .", "git clean -f tracked", "git reset --hard", "git stash")
		w.want(checker, permission.Deny, "git grep x", "git grep x vendor", "git log -p vendor", "git add .", "git clean -fd", "git reset HEAD~; git diff")
		w.run("echo changed > tracked/a.key")
		w.want(checker, permission.Deny, "git diff", "git commit -am x", "git add tracked", "git restore .", "git reset --hard", "git stash", "git checkout -f x")
	}
}

func TestArchives(t *testing.T) {
	testkit.Program(t, "zip")
	w := newWorld(t, map[string]string{"in/top/docs/a": "", "in/top/src/b": "", "docs/old": "", "out/x": ""})
	w.run(`cd in; tar czf ../a.tgz top; tar cjf ../a.tbz -C top .; zip -qr ../a.zip top; cd top; zip -qr ../../flat.zip .; tar cf ../../src.tar src
		tar cPf ../../up.tar ../../docs/old; ln -s docs l; tar cf ../../link.tar l; tar rf ../../link.tar l/a; tar cJf ../../a.txz src`)
	checker := w.checker("filesystem/$PROJECT/docs r---")
	w.want(checker, permission.Allow, "tar xzf a.tgz", "tar -xf a.tbz -C out", "tar xf src.tar", "unzip -q a.zip", "unzip flat.zip -d out", "unzip -l flat.zip", "tar xOf a.tbz")
	w.want(checker, permission.Deny, "tar xf a.tbz", "tar xf a.tgz --strip-components=1", "tar x < a.tbz", "cat a.tbz | tar xj", "unzip -o flat.zip", "tar xf link.tar", "tar xPf up.tar -C in/top")
	w.want(checker, permission.Ask, "tar xf a.txz", "cp a.tbz src.tar; tar xf src.tar")
}

func TestDenialSaysHowToExclude(t *testing.T) {
	w := newWorld(t, map[string]string{"conf/it's.key": ""})
	w.run("git init -q")
	checker := w.checker("filesystem/**/*.key ----")
	for line, advice := range map[string]string{
		"grep -r x . %":                  `--exclude='it'\''s.key'`,
		"rg x %":                         `--glob '!it'\''s.key'`,
		"tar % -cf /dev/null conf":       `--exclude='it'\''s.key'`,
		"rsync -a % conf/ copy/":         `--exclude='it'\''s.key'`,
		"zip -r a.zip conf %":            `-x 'conf/it'\''s.key'`,
		"find conf % -type f | xargs wc": `! -name 'it'\''s.key'`,
		"git add . %":                    `-- ':(top,exclude)conf/it'\''s.key'`,
	} {
		if result := checker.Check(bashCall(strings.Replace(line, "%", "", 1))); result.Verdict != permission.Deny || !strings.Contains(result.Reason(), advice) {
			t.Errorf("%s: want a denial with %s, but %s", line, advice, result.Reason())
		}
		w.want(checker, permission.Allow, strings.Replace(line, "%", advice, 1))
	}
}

func TestWombatByAnotherName(t *testing.T) {
	w := newWorld(t, map[string]string{"bin/wombat": "program", "other": "another program"})
	w.run("ln -s bin/wombat w; cp bin/wombat copy")
	self := check.New(check.Config{
		Manifest: must(permission.ParseManifest([]byte(`{"version":"0.1","umask":"rwxd","grants":[]}`))),
		FS:       resolve.Disk, Home: w.home, Start: w.project, Own: check.Own{Program: w.project + "/bin/wombat"},
	})
	w.want(self, permission.Deny, "./copy approve 1")
	w.want(self, permission.Allow, "./other approve 1", "./copy check")
	w.want(w.checker(), permission.Deny, "bin/wombat approve 1", "./w approve 1", "cp bin/wombat x && ./x approve 1", "ln -s bin/wombat y; ./y accept")
	w.want(w.checker(), permission.Allow, "./w explain --tool native__Read")
}
