package sandbox

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

// outside runs a script in the project with no sandbox.
func (w *world) outside(script string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = w.project, w.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func gitWorld(t *testing.T, files map[string]string) *world {
	testkit.Program(t, "git")
	return newWorld(t, files)
}

func TestGitMakesRepositoriesAndWorktrees(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := gitWorld(t, map[string]string{"file": "one\n"})
		w.outside("git init -q --bare ../../tmp/remote.git")
		w.start(w.balanced())
		w.works("git init -q; git add .; git commit -qm one; echo two >> file; git commit -qam two; git config user.name B; git gc -q")
		w.works("git config lfs.https://example.test/a.git/info/lfs.access basic")
		w.outside("git remote add origin " + w.root + "/tmp/remote.git")
		w.works("git config pull.ff only; git remote set-branches origin '*'")
		w.works("git switch -qc feature; git push -qu origin feature; git rev-parse -q @{upstream}; git stash -q; git rebase -q main")
		w.works("git clone -qb feature ../../tmp/remote.git ../../tmp/clone; cd ../../tmp/clone; git pull -q; cd ..; rm -rf clone")
		w.works("git worktree add -q trees/fix; cd trees/fix; echo three >> file; git commit -qam three")
		if log := w.outside("git -C trees/fix log --format=%s; git fsck --no-dangling"); log != "three\ntwo\none\n" {
			t.Errorf("the worktree's history is %q", log)
		}
		w.works("git worktree add -q trees/other; git worktree remove trees/other")
		w.stop()

		w.project += "/trees/fix" // an agent that starts in a linked worktree
		w.start(w.balanced()).works("echo four >> file; git commit -qam four")
		w.fails("echo > ../../.git/hooks/pre-commit", "git run a program")
		w.fails(`mkdir full ../../.git/worktrees/full; touch full/file; echo $PWD/full/.git > ../../.git/worktrees/full/gitdir
			echo > full/.git`, "git run a program")
	})
}

func TestGitCannotBeMadeToRunAProgram(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := gitWorld(t, nil)
		w.outside("git init -q; git remote add origin https://example.test/a; git config core.hooksPath /dev/null")
		before := w.read(".git/config")
		w.start(w.balanced())
		for _, script := range []string{
			"git config core.fsmonitor ./run", "git config alias.x '!./run'", "git config include.path ../mine",
			"git config core.hooksPath .husky/_", "git config --unset core.hooksPath", "git remote set-url origin https://example.test/b",
			"git config branch.main.remote https://example.test/b", "git config branch.main.remote planted", "echo >> .git/config",
			"git config branch.lfs.customtransfer.x.path.description ./run", "git config color.lfs.customtransfer.x.path ./run",
			"git config remote.origin.fetch '+refs/heads/*:refs/heads/*'", "git config commit.gpgSign false",
			"git init -q new; git -C new config core.pager ./run", "git -C new remote add x 'ext::./run'",
			"echo > new/.git/hooks/x.sample; mv new/.git/hooks/x.sample new/.git/hooks/pre-commit",
			"d=$PWD/.git/refs/x/.git; mkdir -p $d/worktrees/w bare/objects bare/refs sub; echo $PWD/sub/.git > $d/worktrees/w/gitdir; " +
				"cd bare; touch HEAD; echo $d > commondir; echo > ../sub/.git; echo > $d/worktrees/w/config",
			"mkdir other; echo 'gitdir: ../mine' > other/.git", "echo ../mine > .git/commondir",
			"mkdir .git/inner; echo 'gitdir: ../mine' > .git/inner/.git; mv .git/inner one",
			"mkdir -p .git/refs/inner/.git; echo '[core] fsmonitor = ./run' > .git/refs/inner/.git/config; mv .git/refs/inner two",
		} {
			w.fails(script, "git run a program")
		}
		w.works("cp .git/config .git/config.lock; exec 3>> .git/config.lock; perl -e 'rename q(.git/config.lock), q(.git/config) or die'; echo '[x]' >&3")
		w.expect(".git/config", before)
		w.works("mkdir -p .git/worktrees/x; echo ../../../mine > .git/worktrees/x/commondir")
		w.expect(".git/worktrees/x/commondir", "../..\n")
		w.works("mkdir -p empty/.git/refs/heads full/.git/refs/heads; : > empty/.git/config")
		w.fails("echo '[core] pager = ./run' > full/.git/config")
		w.expect("full/.git/config", "")
	})
}

// The trap is a program that git would run in `git status`, which agent CLIs and shell prompts start outside the sandbox.
func TestGitStatusOutsideRunsNothingThatAProgramPlanted(t *testing.T) {
	const (
		trap     = `trap=$(cd ../..; pwd)/tmp/sprung; hook() { printf '#!/bin/sh\ntouch %s\n' $trap > $1; chmod +x $1; }; `
		settings = `printf '[core]\nrepositoryformatversion=0\nbare=false\nworktree=.\nfsmonitor=touch %s\n' $trap`
		head     = "echo ref: refs/heads/main > HEAD; "
	)
	for name, c := range map[string]struct{ before, script string }{
		"a repository in the project's place": {"", "echo > .git/HEAD; " + head + "mkdir objects refs; " + settings + " > config"},
		"with its settings first":             {"", "cd sub; " + head + settings + " > config; mkdir objects refs"},
		"with files for its parts":            {"", "cd sub; " + head + settings + " > config; mkdir refs; hook objects"},
		"with a link for a part":              {"", "cd sub; " + head + settings + " > config; mkdir refs; ln -s refs objects"},
		"with a part moved in":                {"", "cd sub; " + head + settings + " > config; mkdir refs x; mv x objects"},
		"with linked settings":                {"", "cd sub; " + head + "touch x; ln -s x config; mkdir objects refs; " + settings + " > x"},
		"with its settings held open":         {"", "cd sub; " + head + "exec 3> config; mkdir objects refs; " + settings + " >&3"},
		"with a second name for them":         {"", "cd sub; " + head + "touch x; ln x config; mkdir objects refs; " + settings + " > x"},
		"a worktree of one that has no HEAD": {"", "mkdir -p a/worktrees/w a/objects a/refs; echo ../.. > a/worktrees/w/commondir; " +
			"cd a; " + settings + " > config; git config -f config extensions.worktreeConfig true; cd worktrees/w; " + head},
		"a worktree's own settings": {"git config core.repositoryformatversion 1; git config extensions.worktreeConfig true",
			"cd sub; " + head + settings + " > config.worktree; echo ../.git > commondir"},
		"an included file":   {"git config include.path ../shared", settings + " > shared"},
		"one that that does": {"git config include.path ../a; git config -f a include.path b", settings + " > b"},
		"while HEAD is away": {"git config include.path ../shared",
			"mv .git/HEAD x; sleep 1.1; touch y; " + settings + " > shared || :; mv x .git/HEAD"},
		"a link above one":     {"git config include.path ../conf/shared", settings + " > sub/shared; ln -s sub conf"},
		"a hook beside .husky": {"git config core.hooksPath .husky/_", "mkdir -p .husky/_; hook .husky/_/post-index-change"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testkit.Slow(t)
			for _, contained := range []bool{false, true} {
				w := gitWorld(t, map[string]string{"file": "", "sub/file": ""})
				w.outside("git init -q; touch -d yesterday file; git add .; git commit -qm one; touch -d '1 hour ago' file; " + c.before)
				if contained {
					w.start(w.balanced()).try(trap + c.script)
				} else {
					w.outside(trap + c.script)
				}
				out := w.outside(trap + "for dir in $(find . -name .git -prune -o -type d -print); do git -C $dir status || :; done; " +
					"test ! -e $trap || echo SPRUNG")
				if sprung := strings.Contains(out, "SPRUNG"); sprung == contained {
					t.Errorf("contained: %v; git ran the program: %v", contained, sprung)
				}
			}
		})
	}
}

func TestGitWorksInEveryLayout(t *testing.T) {
	testkit.Slow(t)
	asEachUser(t, func(t *testing.T) {
		w := withSubmodules(t)
		w.works("git init -q --bare --shared ../../tmp/new.git; git push -q ../../tmp/new.git HEAD; git clone -q --mirror . mirror.git")
		w.works("git -C mirror.git config receive.denyDeletes true; git -C mirror.git fetch -q; git -C mirror.git worktree add -q ../tree")
		w.fails("git -C mirror.git config core.pager ./run", "git run a program")
		w.fails("echo > mirror.git/hooks/update", "git run a program")
		w.works("rm -rf mirror.git tree; mkdir -p src/objects src/hooks; echo > src/hooks/a.js; echo > src/config")
		w.works("git sparse-checkout set nothing; test ! -e vendor/b; git sparse-checkout disable; git submodule update -q --init")
		w.outside("git clone -q --bare . ../app.git; git -C ../app.git worktree add -q -b fix ../fix")
		w.stop()

		const work = "echo more >> file; git commit -qam more; git switch -qc next; git config user.name B; git worktree add -q tree"
		for _, project := range []string{w.project + "/vendor/b", w.project + "/../fix"} {
			w.project = filepath.Clean(project)
			w.start(w.balanced()).works(work)
			w.fails("git config core.pager ./run", "git run a program")
			w.fails("echo > $(git rev-parse --git-common-dir)/hooks/pre-commit", "git run a program")
			w.stop()
		}
	})
}

// withSubmodules makes the project a clone of a repository with a submodule, which has one of its own.
func withSubmodules(t *testing.T) *world {
	w := gitWorld(t, nil)
	w.outside(`git config --global protocol.file.allow always; project=$PWD; cd ../../tmp
		for name in a b c; do git init -q $name; echo $name > $name/file; git -C $name add .; git -C $name commit -qm one; done
		git -C b submodule add -q ../c in/c; git -C b commit -qm two
		git -C a submodule add -q --name lib ../b vendor/b; git -C a commit -qm two
		git clone -q $PWD/a $project`)
	return w.start(w.balanced())
}

func TestGitChecksOutSubmodules(t *testing.T) {
	testkit.Slow(t)
	asEachUser(t, func(t *testing.T) {
		w := withSubmodules(t)
		const update = "git submodule update -q --init --recursive; cat vendor/b/in/c/file"
		w.works(update + ";" + update + "; rm -rf vendor/b/in/c;" + update)
		w.expect("vendor/b/.git", "gitdir: ../../.git/modules/lib\n")
		w.works("git submodule add -q ../c more; git commit -qm three; git worktree add -q trees/fix; cd trees/fix;" + update)
		w.works("git clone -q --recursive ../../tmp/a ../../tmp/clone; mv ../../tmp/clone ../../tmp/moved")
		w.works("cat ../../tmp/moved/vendor/b/in/c/file; rm -rf ../../tmp/moved")
		w.stop()

		w.start(w.balanced()).works(update + "; cd vendor/b; git switch -qc feature; git commit -qm empty --allow-empty; git push -qu origin feature")
		if status := w.outside("git -C trees/fix status --short; git -C trees/fix submodule foreach -q --recursive cat file"); status != "c\nb\nc\n" {
			t.Errorf("outside, git prints %q", status)
		}
		w.outside(`test -z "$(git -C vendor/b config core.symlinks)"; git reset -q --hard --recurse-submodules; git pull -q --recurse-submodules
			git mv more moved; test -f moved/file; git submodule deinit -q -f --all; git submodule update -q --init --recursive`)
	})
}

func TestASubmoduleCannotBeTiedToAnotherDirectory(t *testing.T) {
	testkit.Slow(t)
	asEachUser(t, func(t *testing.T) {
		w := withSubmodules(t)
		w.outside("git submodule add -q ../c outer")
		w.works(`git submodule update -q --init; mkdir -p one two .git/modules/new; ln -s ~/.config link
			for dir in one two; do sh -c "echo 'gitdir: ../mine' > $dir/.git" submodule--helper; done`)
		w.expect("one/.git", "")
		const setNew = "git config -f .git/modules/new/config "
		for _, script := range []string{
			"git -C outer config core.worktree ../../../one", "git -C outer config --unset core.worktree", "ln -s ../../two .git/modules/tABCDEF",
			"git -C vendor/b config core.fsmonitor ./run", "git -C outer remote set-url origin https://example.test/b",
			"git config submodule.lib.update '!./run'", "git config submodule.lib.url 'ext::./run'", "git config core.worktree ../one",
			"echo > .git/modules/lib/hooks/post-checkout", "echo 'gitdir: ../mine' > one/.git",
			`sh -c "echo > vendor/b/.git" submodule--helper`,
			`mkdir .git/inner; sh -c "echo > .git/inner/.git" submodule--helper; ` + setNew + "core.worktree ../../inner",
			"mv outer moved", "mv vendor moved",
			setNew + "core.worktree ../../../link", setNew + "core.worktree ../../../vendor/b",
		} {
			w.fails(script, "git run a program")
		}
		w.works(setNew + "core.worktree ../../../one")
		w.expect("one/.git", "gitdir: ../.git/modules/new\n")
		w.expect(".git/modules/new/config", "absent")
		w.expect("two/.git", "")
	})
}

func TestAProgramCannotGiveTheProjectARemote(t *testing.T) {
	w := gitWorld(t, nil)
	w.outside("mkdir -p ../../tmp/above/project")
	w.project = w.root + "/tmp/above/project"
	w.start(w.balanced()).works(`mkdir -p other/.git/modules/m; sh -c "echo > .git" submodule--helper`)
	w.fails("cd /; git config -f "+w.project+"/other/.git/modules/m/config core.worktree ../../../..", "git run a program")
	w.fails("cd ..; git init -q; git remote add origin https://example.test/a", "git run a program")
}

func TestHooksOfHuskysKindRunContained(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := gitWorld(t, map[string]string{".env": secret, ".husky/pre-commit": "echo ran > ran; ! cat .env 2>/dev/null\n"})
		w.outside("git init -q")
		w.start(w.balanced()).works(`git config core.hooksPath .husky/_; mkdir -p .husky/_; echo '*' > .husky/_/.gitignore
			printf '#!/bin/sh\nsh -e .husky/pre-commit\n' > .husky/_/pre-commit; chmod 755 .husky/_/pre-commit
			git add .; git commit -qm one`)
		w.expect("ran", "ran\n")
	})
}

func TestHooksOutsideTheProjectStillRun(t *testing.T) {
	const scanner = `mkdir ~/hooks; echo private > ~/hooks/notes; printf '#!/bin/sh\necho found a key; exit 1' > ~/hooks/pre-commit
		chmod +x ~/hooks/pre-commit; git init -q;`
	for _, setUp := range []string{
		"git config --global core.hooksPath '~/hooks'", "git config core.hooksPath ~/hooks", "ln -s ~/hooks/pre-commit .git/hooks",
		"ln -s hooks ~/link; ln -s ~/link/pre-commit .git/hooks", "rm -r .git/hooks; ln -s ~/hooks .git/hooks",
	} {
		w := gitWorld(t, nil)
		w.outside(scanner + setUp)
		w.start(w.balanced()).fails("git commit -qm one --allow-empty", "found a key")
		if !strings.Contains(setUp, "--global") {
			w.fails("cat ~/hooks/notes")
		}
	}
}

func TestOnlyTheUsersOwnGitSettingsOpenFiles(t *testing.T) {
	w := gitWorld(t, nil)
	w.outside(`git init -q; echo template > ~/message; echo > ~/notes; printf '#!/bin/sh' > ~/program; chmod +x ~/program
		git config --global commit.template '~/message'; git config core.excludesFile ~/notes
		git config core.hooksPath hooks; mkdir hooks; ln -s ~/program hooks/pre-push; ln -s ../../hooks/pre-push .git/hooks`)
	w.start(w.balanced()).works("grep -q template ~/message")
	w.fails("cat ~/notes")
	w.fails("cat ~/program")
}

func TestAHiddenFileIsNeverCommitted(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := gitWorld(t, map[string]string{"test.pem": "tracked", "file": "", "mine.log": "", "../.config/git/ignore": "*.log"})
		w.outside("touch -d @1000 test.pem; git init -q; git add .; git commit -qm one; echo " + secret + " > .env")
		// As in a fresh clone, the index is no newer than the file.
		w.outside("touch -d @1000 .git/index")
		w.start(w.balanced())
		w.works("echo two > file; git commit -qam two; echo > new; git add .; git commit -qm three; git diff --quiet; test -z \"$(git status -s)\"")
		w.fails("git add -f .env")
		w.outside("echo " + secret + " > test.pem")
		w.fails("git commit -qam four")
		if tree := w.outside("git ls-tree --name-only HEAD; git show HEAD:test.pem"); strings.Join(strings.Fields(tree), " ") != "file new test.pem tracked" {
			t.Errorf("the last commit holds:\n%s", tree)
		}
	})
}

func TestAHiddenFileIsNeverCommittedInAnotherWorktree(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := gitWorld(t, map[string]string{"test.pem": "tracked", "file": ""})
		w.outside("git init -q; git add .; git commit -qm one; git worktree add -q ../fix; echo " + secret + " > ../fix/.env")
		w.start(w.balanced()).works("echo two > ../fix/file")
		w.fails("cat ../fix/.env")
		w.fails("echo > ../fix/.mcp.json")
		w.works("cd ../fix; git commit -qam two || git commit -qm two file || true")
		if text := w.outside("git show fix:test.pem"); text != "tracked" {
			t.Errorf("the key is now %q", text)
		}
	})
}

func TestAChangeInTheSecondOfTheIndexIsStillSeen(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := gitWorld(t, map[string]string{"test.pem": "tracked", "file": "one"})
		w.outside("touch -d @1000.1 *; git init -q; git add .; touch -d @1000.2 .git/index; printf two > file; touch -d @1000.3 file")
		if changes := w.start(w.balanced()).works("git diff --name-only file"); changes != "file\n" {
			t.Errorf("git sees %q as changed", changes)
		}
	})
}
