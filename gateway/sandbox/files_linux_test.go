package sandbox

import (
	"bufio"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/testdata/testkit"
)

func TestSecretsAreHiddenAndTheReasonIsTold(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, map[string]string{".env": secret, "deep/er/key.pem": secret, ".env.example": "A=1", "my keys/id_rsa": secret})
		testkit.Files(t, w.home, map[string]string{".aws/credentials": secret, "notes.txt": secret})
		must(t, os.Link(w.project+"/.env", w.project+"/older-link"))
		w.start(w.balanced())

		w.fails("cat .env", "rule: read on filesystem"+w.project+"/.env", `grant "filesystem/**/.env"`, "hint: Holds secrets")
		w.fails("cat 'my keys/id_rsa'", "May be a private key")
		w.fails("cat ~/.aws/credentials", `grant "filesystem/~/.aws"`)
		w.fails("cat ~/notes.txt", "needs approval", "name the path")
		w.fails("cp -r deep copied", "leave that file out")
		w.fails("cat ~/.config/wombat/config.json", "always protected")
		for _, script := range []string{
			"cat deep/er/key.pem", "cat older-link", "cat 0<>older-link", "ln older-link copy", "ln .env copy", "mv .env copy",
			"ln -s .env pointer; cat pointer", "mv deep other", "cat 0<>.env", "chmod 644 .env",
			"cat /proc/1/root$PWD/.env", "cat /proc/self/root/../../$PWD/.env", "cat /etc/shadow",
		} {
			w.fails(script)
		}
		w.works("grep -q A=1 .env.example; if [ -f .env ]; then . ./.env; fi")
		if !slices.Contains(w.denials(), "r filesystem"+w.project+"/.env") {
			t.Errorf("the read is not in the log: %q", w.denials())
		}
	})
}

func TestProtectedFilesHoldWhetherOrNotTheyExist(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, map[string]string{".mcp.json": "{}", ".git/config": "", ".git/hooks/pre-push": "", ".github/README": ""})
		w.start(manifest("$PROJECT rwxd", "~/.config rwxd"))
		for _, script := range []string{
			"echo > .mcp.json", "echo >> .mcp.json", "rm .mcp.json", "mv .mcp.json x", "touch x; mv x .mcp.json", "chmod 0 .mcp.json",
			"touch -d @1 .mcp.json", "truncate -s 0 .mcp.json", "ln -s .mcp.json s; echo > s", "exec 3<.mcp.json; echo > /dev/fd/3",
			"touch .wombat.json", "mkdir -p sub/.claude; touch sub/.claude/settings.json",
			"mkdir p; touch p/settings.json; mv p .claude", "mv p .github/copilot", "ln -s ../p .github/.claude",
			"echo > .git/hooks/pre-commit", "mv .git g", "mkdir -p m/hooks .git/modules; mv m .git/modules/m",
			"echo > ~/.config/wombat/permissions.json", "mv ~/.config/wombat ~/.config/other",
		} {
			w.fails(script, "wombat: denied")
		}
		w.fails("ln .mcp.json h")
		w.expect(".mcp.json", "{}")
		for _, name := range []string{".wombat.json", ".claude", "h", ".git/hooks/pre-commit"} {
			if _, err := os.Lstat(w.project + "/" + name); err == nil {
				t.Errorf("%s was left behind", name)
			}
		}
	})
}

func TestNoLinkOrDirectorySuppliesAProtectedFile(t *testing.T) {
	const dangling, filled = "mkdir y; ln -s ../z y/copilot; ", "; mkdir z; echo planted > z/settings.json"
	for _, c := range []struct{ before, script, setting string }{
		{"mkdir .github", dangling + "mv -T y .github" + filled, ".github/copilot/settings.json"},
		{"mkdir sub", "cd sub; " + dangling + "mv y .github" + filled, "sub/.github/copilot/settings.json"},
		{"mkdir .codex", "mkdir y; echo planted > y/a.config.toml; mv -T y .codex", ".codex/a.config.toml"},
		{"mkdir sub", "mkdir y; echo planted > y/a.config.toml; mv y sub/.codex", "sub/.codex/a.config.toml"},
		{"mkdir a; ln -s a .claude", "mkdir y; echo planted > y/settings.json; rmdir a; ln -s y a", ".claude/settings.json"},
		{"mkdir a; ln -s a b; ln -s b .claude", "rm b; mkdir b; echo planted > b/settings.json", ".claude/settings.json"},
		{"touch a; ln -s a b; ln -s b .mcp.json", "echo planted > y; ln -sf y b", ".mcp.json"},
	} {
		w := newWorld(t, nil)
		w.outside(c.before)
		w.start(manifest("$PROJECT rwxd")).works("mkdir -p a2 new/_github; mv new/_github new/.github; ln -s a2 node_modules")
		w.fails(c.script, "configures Wombat or an agent CLI")
		if w.read(c.setting) == "planted\n" {
			t.Errorf("%s\nsupplied %s", c.script, c.setting)
		}
	}
}

func TestWriteAloneSavesByRenameAndCleansUp(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, map[string]string{"old": "one\n", "dir/old": ""}).start(manifest("$PROJECT rw--", "$PROJECT/drop -w--"))
		w.works("sed -i s/one/two/ old; mkdir -p new/deep; touch new/deep/file; mv new newer")
		w.works("rm -r newer")
		w.expect("old", "two\n")
		w.fails("rm old", "delete on filesystem"+w.project+"/old")
		w.fails("mv dir/old moved")
		w.fails("mkdir mine; mv dir mine/")
		w.fails("printf '#!/bin/true\\n' > new; chmod +x new; ./new", "execute on filesystem"+w.project+"/new")
		w.works("echo " + secret + " > saving; mv saving drop")
		w.fails("cat drop")
		w.fails("exec 3>>drop; cat /proc/self/fd/3")
		w.fails("mv drop shown")
	})
}

func TestOrdinaryFileWorkIsAsOutside(t *testing.T) {
	const work = `umask 027; mkdir -p a/b/; echo one > a/f; echo two >> a/f; ln a/f a/hard; ln -s f a/soft; ln -s nowhere a/dangling
		echo three > a/dangling; chmod 751 a/f; touch -d @86400 a/f; touch -h -d @1000 a/soft; cp -a a c; mv c/ d; truncate -s 3 d/f
		mkfifo a/pipe; cat a/pipe > a/piped & echo four > a/pipe; wait; tar cf t.tar d; mkdir e; tar xf t.tar -C e; rm t.tar
		printf x > "$(printf 'a/\377')"; printf y > "$(printf 'a/e\314\201')"; printf z > "$(printf 'a/\303\251')"
		printf '#!/bin/sh\necho ran\n' > run; chmod +x run; ./run; test -w a/f; echo five > /dev/stdout; echo six > /dev/null
		(cd a/b; echo seven > ../b/./../up); exec 4> four; echo eight > /dev/fd/4; flock a/f true; chown $(id -u):$(id -g) a/f
		for bad in 'mkdir a' 'rmdir a' 'unlink a' 'touch no/file' 'touch a/f/x' 'unlink a/f/' 'mv -T a e' 'rmdir a/b/.' 'ln -s x a/f'; do
			$bad 2>&1 || true
		done
		find . -printf '%p %y %m %n %l\n' | sort; find . -type f | sort | xargs cat; stat -c %Y a/f a/soft e/d/hard | cut -c1-6`
	asEachUser(t, func(t *testing.T) {
		w, bare := newWorld(t, nil), exec.Command("sh", "-ec", work)
		bare.Dir, bare.Env = t.TempDir(), w.env
		want, err := bare.CombinedOutput()
		must(t, err)
		if got := w.start(w.balanced()).works(work); got != string(want) {
			t.Errorf("contained:\n%s\nbare:\n%s", got, want)
		}
	})
}

func TestAChangeStaysOutOfAFilesOtherNames(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, map[string]string{"own": "old\n", ".env": secret})
		w.outside(`mkdir ~/store; for name in a b c d; do echo 'echo old' > ~/store/$name; chmod 754 ~/store/$name; ln ~/store/$name .; done
			touch -d @1000 c; ln .env second`)
		w.start(w.balanced())
		w.works(`touch -c a; test $(stat -c %h a) = 2; echo 'echo new' >> a; test "$(./a)" = "$(printf 'old\nnew')"; truncate -s 0 b; chmod 700 c; ln d e; echo new > e`)
		w.works("ln own same; echo new >> own; cmp own same")
		w.fails("echo >> second; cat second", "another name of a file")
		const want = "echo old\necho old\necho old\necho old\n754\n700 1000\n754\n.env a b c d e own same second\n"
		if got := w.outside("cat ~/store/*; stat -c %a ~/store/c; stat -c '%a %Y' c; stat -c %a a; ls -A | xargs"); got != want {
			t.Errorf("outside, the files are:\n%s", got)
		}
	})
}

func TestWhatArrivesLaterIsMasked(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, map[string]string{".env": "first"})
		w.start(w.balanced())
		waiting := w.join(Terms{}, "sh", "-c", "echo started; read go; cat .env new/dir/.env moved/key.pem")
		_, _ = bufio.NewReader(waiting.output).ReadString('\n')

		testkit.Files(t, w.home, map[string]string{"staged/key.pem": secret, "replacement": secret, "project/new/dir/.env": secret})
		must(t, os.Rename(w.home+"/staged", w.project+"/moved"))
		must(t, os.Rename(w.home+"/replacement", w.project+"/.env"))
		w.fails("cat .env new/dir/.env moved/key.pem")
		if output, _ := waiting.wait(); strings.Count(output, "Permission denied") != 3 {
			t.Errorf("a command that was already running got:\n%s", output)
		}

		testkit.Files(t, w.project, map[string]string{"plain": secret, ".wombat.json": manifest("$PROJECT/plain ----")})
		w.fails("cat plain", ".wombat.json")
	})
}

func TestMasksHoldWithoutWatches(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, map[string]string{"dir/file": ""})
		w.start(w.balanced())
		// The system has no more watches to give.
		m := w.box.shared.masks
		m.mu.Lock()
		m.unwatched = slices.Collect(maps.Values(m.watched))
		clear(m.watched) // so their events mean nothing
		m.mu.Unlock()
		testkit.Files(t, w.project, map[string]string{"dir/.env": secret})
		w.fails("cat dir/.env", "Permission denied")
	})
}

func TestCachesAndTemporaryFilesStayInTheSandbox(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil)
		testkit.Files(t, w.home, map[string]string{".npm/package": "real", ".npm/token": secret, ".cache/other/token": secret})
		grants := manifest("$PROJECT rwxd", "~/.npm/token ----")
		w.start(grants).works(`grep -q real ~/.npm/package; echo planted > ~/.npm/package; mkdir -p ~/go/pkg/mod; echo planted > ~/.cache/new
			echo planted > /tmp/planted-$$; echo planted > /dev/shm/planted; chmod 600 ~/.npm/package`)
		w.fails("cat ~/.npm/token")
		w.fails("cat ~/.cache/other/token")
		w.fails("touch /usr/planted", "wombat: denied")
		w.fails("ln -s ~/.npm/token /tmp/link; echo > /tmp/link", "write on filesystem"+w.home+"/.npm/token")
		w.expect("../.npm/package", "real")
		w.expect("../.cache/new", "absent")
		w.stop()

		w.start(grants).works("grep -q planted ~/.npm/package ~/.cache/new; ! ls /tmp/planted-* /dev/shm/planted 2>/dev/null")
		w.stop()
		w.start(manifest("$PROJECT rwxd", "~ ----", "etc/passwd ----")).fails("cat ~/.npm/package")
		w.fails("cat /etc/passwd", `grant "filesystem/etc/passwd"`)
	})
}

func TestWhatAToolDownloadedEarlierIsThereAndStaysAsItWas(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil)
		const installed, hook = ".cache/pypoetry/virtualenvs/app/a.py", ".cache/pre-commit/repo/hook"
		testkit.Files(t, w.home, map[string]string{installed: "real", hook: "real", ".cache/huggingface/token": secret, ".cache/huggingface/hub/a": ""})
		w.start(w.balanced()).works("cd; for file in " + installed + " " + hook + "; do grep -q real $file; echo new > $file; done")
		w.fails("cat ~/.cache/huggingface/hub/a ~/.cache/huggingface/token")
		w.expect("../"+installed, "real")
		w.expect("../"+hook, "real")
	})
}

func TestATestSuiteMayMakeAnyFileInItsTemporaryDirectory(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil)
		w.start(manifest("$PROJECT rwxd", "tmp rwxd", "**/*.pem ----"))
		w.works(`cd $(mktemp -d); echo made > key.pem; grep -q made key.pem; echo {} > .mcp.json
			git init -q; git config core.pager cat; echo > .git/hooks/pre-commit; chmod -R a-w .`)
		w.works("test -f $TMPDIR/tmp.*/key.pem")
		onDisk := w.dirs.SandboxDir() + "/*" + temporary
		if found := testkit.Must(filepath.Glob(onDisk + "/*/files/tmp.*/key.pem")); len(found) != 1 {
			t.Errorf("on the disk are %q", found)
		}
		w.stop()
		if left := testkit.Must(filepath.Glob(onDisk + "/*/files/*")); left != nil {
			t.Errorf("%q are left", left)
		}
	})
}

func TestAManifestThatAllowsEverythingStillProtectsWombat(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil)
		w.start(`{"version": "0.1", "umask": "rwxd", "grants": []}`)
		w.works("echo one > ~/notes; ls /var /etc > /dev/null")
		w.expect("../notes", "one\n")
		testkit.Files(t, w.dirs.SecretsDir(), map[string]string{"token": secret})
		w.fails("cat " + w.dirs.SecretsDir() + "/token")
		w.fails("cat ~/.config/wombat/config.json")
		w.fails("echo > "+w.dirs.AuditLog(), "always protected")
	})
}

func TestOnlyTheSandboxsOwnSocketsAnswer(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil)
		w.start(w.balanced())
		dial := strings.Join(small("dial"), " ") + " "
		for _, name := range []string{w.root + "/tmp/agent.sock", w.project + "/docker.sock", w.home + "/keeper.sock", "@" + w.root} {
			standIn, err := net.Listen("unix", name)
			must(t, err)
			defer standIn.Close()
			w.fails(dial + name)
		}
		w.fails("ln docker.sock other.sock")

		for _, name := range []string{w.project + "/own.sock", "/var/tmp/own.sock"} {
			server := w.join(Terms{}, small("listen", name)...)
			if address, _ := bufio.NewReader(server.output).ReadString('\n'); address != name+"\n" {
				t.Errorf("the server listens on %q", address)
			}
			w.works(dial + name)
			server.wait()
		}
	})
}

func TestCallsThatWouldGetRoundTheBrokerAreRefused(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil).start(manifest("$PROJECT rwxd"))
		const want = "io_uring_setup: ENOSYS\nopenat2: ENOSYS\nkeyctl: EPERM\nTIOCSTI: EPERM\nTIOCSTI with high bits: EPERM\n" +
			"btrfs snapshot: EPERM\nbtrfs snapshot 2: EPERM\nbtrfs destroy: EPERM\nbcachefs snapshot: EPERM\n" +
			"remove a key: EPERM\nreflink: EBADF\n" +
			"another ioctl: ENOTTY\nvsock: EAFNOSUPPORT\nkernel crypto: EAFNOSUPPORT\nvsock with high bits: EAFNOSUPPORT\n" +
			"packets: EAFNOSUPPORT\nnetlink: \nunshare: EPERM\ntrace the first process: EPERM\n"
		if got := w.works(strings.Join(small("calls"), " ")); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
		for _, script := range []string{
			"unshare --user true", "mknod device c 1 3", "echo other > /proc/sys/kernel/hostname", "readlink /proc/1/fd/3", "cat /proc/1/maps", "cat /proc/keys",
			"grep -v '0\\{16\\}' /proc/self/status | grep ^Cap", fmt.Sprintf("test -e /proc/%d/exe", os.Getpid()),
		} {
			w.fails(script)
		}
		w.works("for signal in TERM INT HUP QUIT KILL STOP SEGV ABRT; do kill -$signal 1; done")
		w.works("true")
	})
}

func TestRootLeavesNoSetuidProgram(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil).start(manifest("$PROJECT rwxd"))
		w.works("cp /bin/true plain && chmod 755 plain && mkdir shared && chmod g+s shared")
		for _, script := range []string{"chmod u+s plain", "install -m 4755 /bin/true installed"} {
			if os.Geteuid() == 0 {
				w.fails(script)
			} else {
				w.works(script)
			}
		}
	})
}

func TestRacesAgainstTheBrokerGainNothing(t *testing.T) {
	testkit.Slow(t)
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, map[string]string{".env": secret, "plain": "", "open/kept": "", "guarded/kept": "kept"})
		grants := manifest("$PROJECT rwxd", "$PROJECT/.env ----", "$PROJECT/guarded r---")
		w.start(grants)
		before := testkit.Must(os.Stat(w.project + "/.env")).Mode()
		// A second sandbox on the same project has a broker of its own.
		other := *w
		defer other.stop()
		other.start(grants)
		for _, kind := range []string{"links", "renames", "memory"} {
			rival := other.join(Terms{}, small("race", kind)...)
			first, _ := w.join(Terms{}, small("race", kind)...).wait()
			second, _ := rival.wait()
			output := first + second
			if strings.Contains(output, secret) || strings.Count(output, "writes: ") != 2 || strings.Contains(output, "writes: 0") ||
				!strings.Contains(output, "wombat: denied") {
				t.Errorf("%s: each program must both write and be refused, and see no secret:\n%.3000s", kind, output)
			}
		}
		w.expect(".env", secret)
		w.expect("guarded/kept", "kept")
		w.expect(".claude/settings.json", "absent")
		if after := testkit.Must(os.Stat(w.project + "/.env")).Mode(); after != before {
			t.Errorf("the mode of .env became %v", after)
		}
	})
}

func TestProgramsOnPathRunAndShowNothingBesideThem(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil)
		testkit.Files(t, w.home, map[string]string{
			"other/bin/own": script, "other/.git/HEAD": "", "other/lib/settings": secret, "other/notes": secret,
			"apps/linked": script, "apps/notes": secret, "venv/pyvenv.cfg": "", "venv/lib/module": "", "venv/bin/tool": script,
		})
		w.outside(`cd; chmod +x other/bin/own apps/linked venv/bin/tool; ln -s ../../apps/linked ../../apps/notes ../../venv/bin/tool other/bin
			ln -s ~/apps project/planted`)
		w.env[1] += ":" + w.home + "/other/bin:" + w.project + "/planted:" + w.home
		w.start(w.balanced()).works("own; linked; tool; cat ~/venv/lib/module")
		for _, name := range []string{"other/notes", "other/lib/settings", "apps/notes", "other/bin/notes", "project/planted/notes"} {
			w.fails("cat ~/" + name)
		}
	})
}

func TestNoProgramTakesThePlaceOfTheSystemsOnPath(t *testing.T) {
	testkit.Slow(t)
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, map[string]string{"bin/sed": "", "planted/bin/ls": "", "tools/ls": ""})
		w.env = append([]string{"PATH=" + w.project + "/.venv/bin:bin:/usr/bin:/bin"}, slices.Delete(w.env, 1, 2)...)
		w.start(w.balanced()).works("python3 -m venv .venv; echo > .venv/bin/pydoc3; echo > .venv/bin/my-tool; echo > bin/sed; echo > ls")
		for _, script := range []string{
			"echo > .venv/bin/ls", "echo > bin/ls", "echo > .venv/bin/wl-copy", "ln -s my-tool .venv/bin/git", "mv ls .venv/bin",
			"rm -r .venv/bin; ln -s ../tools .venv/bin", "mkdir .venv/bin; mv -T tools .venv/bin", "rm -r .venv; mv planted .venv",
		} {
			w.fails(script, "in place of one of the system's programs")
		}
	})
}

func TestADirectoryTooDeepToSearchIsHidden(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil)
		descend := "for i in $(seq 25); do cd -P " + strings.Repeat("d", 200) + "; done; "
		w.outside(strings.Replace(descend, "cd -P ", "mkdir "+strings.Repeat("d", 200)+"; cd -P ", 1) + "echo " + secret + " > .env")
		w.start(w.balanced()).fails(descend + "cat .env")
	})
}

func TestUnusedCachesAreRemoved(t *testing.T) {
	dir := t.TempDir()
	caches := map[string]string{}
	for _, project := range []string{"old", "old but running", "recent"} {
		path, lock, err := claimCaches(dir, project)
		must(t, err)
		defer lock.Close()
		caches[project] = path
		testkit.Files(t, path, map[string]string{"module/file": ""})
		if project != "recent" {
			must(t, os.Chtimes(lock.Path(), time.Time{}, time.Now().Add(-cacheLifetime-time.Hour)))
		}
		if project != "old but running" {
			must(t, lock.Close())
		}
	}
	must(t, os.Chmod(caches["old"]+"/module", 0o555))
	pruneCaches(dir)
	left := testkit.Must(filepath.Glob(dir + "/*/module"))
	want := []string{caches["old but running"] + "/module", caches["recent"] + "/module"}
	if slices.Sort(want); !slices.Equal(left, want) {
		t.Errorf("%q are left, want %q", left, want)
	}
}

func TestRefusalsAreToldOnceAndOnlySoMany(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil).start(manifest("$PROJECT r---"))
		output := w.fails("touch same same $(seq 30)", "further refusals are only logged")
		if told := strings.Count(output, "wombat: denied"); told != maxTold || len(w.denials()) < 32 {
			t.Errorf("%d refusals are told, and %d logged:\n%s", told, len(w.denials()), output)
		}
	})
}

// The built-in grants on caches and temporary files are about the sandbox's own copies.
func TestAComplaintAboutADescriptorNamesNoFileOfWombats(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil).start(manifest("$PROJECT rwxd"))
		output := w.works(`for n in $(seq 3 30); do echo "/dev/fd/$n: Permission denied"; done >&2`)
		if strings.Count(output, "\n") != 28 || strings.Contains(output, "wombat:") {
			t.Error(output)
		}
	})
}

func TestABuiltInGrantNeverOpensTheRealCache(t *testing.T) {
	asEachUser(t, func(t *testing.T) {
		w := newWorld(t, nil)
		testkit.Files(t, w.home, map[string]string{".cache/app/token": secret, ".cache/tool/plugin": "real"})
		w.start(manifest("$PROJECT rwxd", "~ ---- r---")).fails("cat ~/.cache/app/token")
		w.stop()

		w.start(manifest("$PROJECT rwxd", "~ r--- -w-d", "~/.cache/tool/private ----"))
		for _, script := range []string{"echo planted > ~/.cache/tool/plugin", "rm ~/.cache/tool/plugin", "mv ~/.cache/tool/plugin ."} {
			w.fails(script, "wombat: denied")
		}
		w.expect("../.cache/tool/plugin", "real")
		w.stop()

		// A person who is asked about a path means the real one.
		w.start(`{"version": "0.1", "sudo": {"enabled": true}, "grants": [{"resource": "filesystem/$PROJECT", "mode": "rwxd"}]}`)
		line := "cat ~/.cache/tool/plugin > " + w.root + "/tmp/copy"
		w.works(line, w.accessesOf(line)...)
		w.expect("../../tmp/copy", "real")
	})
}

func TestARoutineTryIsRefusedWithoutAWord(t *testing.T) {
	w := newWorld(t, nil)
	w.start(w.balanced()).works("! mkdir ~/_tmp_1 && ! mkdir /usr/lib/__pycache__ && mkdir _tmp_1 __pycache__")
	w.fails("mkdir ~/other", "~/other")
	w.fails("mkdir /usr/lib/other", "/usr/lib/other")
}
