package sandbox

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/gateway/sandbox/join"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/preset"
	"github.com/wombat/wombat/testdata/testkit"
)

var must = testkit.Check

// TestMain makes the test program the sandbox's first process too, and the small programs that run inside.
func TestMain(m *testing.M) {
	Init()
	if len(os.Args) > 2 && os.Args[1] == "inside" {
		programs[os.Args[2]](os.Args[3:])
		unix.Exit(0)
	}
	os.Exit(m.Run())
}

// small returns the command line of one of the small programs.
func small(name string, args ...string) []string {
	return append([]string{testkit.Must(os.Executable()), "inside", name}, args...)
}

// asEachUser runs a test as an unprivileged user with no network, and outside `make quick` as root too if it can.
func asEachUser(t *testing.T, test func(t *testing.T)) {
	if err := Probe(); err != nil {
		testkit.Skip(t, "%v", err)
	}
	if os.Geteuid() == 0 && !testing.Short() {
		t.Run("root", test)
	}
	rapidSettings := slices.DeleteFunc(os.Environ(), func(variable string) bool { return !strings.HasPrefix(variable, "RAPID_") })
	t.Run("unprivileged", func(t *testing.T) {
		if testkit.Offline(t, testkit.Isolation{Nobody: true, Env: rapidSettings}) {
			test(t)
		}
	})
}

// world is a user with a scratch home and a project in it.
type world struct {
	t                   testing.TB
	root, home, project string
	dirs                home.Dirs
	env                 []string
	settings            string // config.json

	g   *gateway.Gateway
	box *Sandbox
}

func newWorld(t testing.TB, files map[string]string) *world {
	root := testkit.Must(filepath.EvalSymlinks(testkit.Must(os.MkdirTemp("", "box")))) // short, for sockets
	w := &world{t: t, root: root, home: root + "/home", project: root + "/home/project", settings: `{"approvals": "deny"}`}
	t.Cleanup(w.remove)
	w.dirs = home.Dirs{User: w.home, Config: w.home + "/.config/wombat", State: w.home + "/.local/state/wombat"}
	w.env = []string{"HOME=" + w.home, "PATH=/usr/bin:/bin", "LC_ALL=C", "GORACE=atexit_sleep_ms=0"}
	must(t, os.MkdirAll(w.project, 0o755))
	must(t, os.MkdirAll(root+"/tmp", 0o755))
	testkit.Files(t, w.home, map[string]string{".gitconfig": "[user]\nname = A\nemail = a@example.test\n[init]\ndefaultBranch = main\n"})
	testkit.Files(t, w.project, files)
	return w
}

func (w *world) stop() {
	if w.box != nil {
		must(w.t, w.box.Close())
		must(w.t, w.g.Close())
		w.box = nil
	}
}

func (w *world) remove() {
	w.stop()
	must(w.t, os.RemoveAll(w.root))
}

// balanced returns that preset with further grants, and with the world's own directory in place of /tmp.
func (w *world) balanced(grants ...string) string {
	data, _ := preset.Get("balanced")
	text := strings.Replace(string(data), `"filesystem/tmp"`, `"filesystem`+w.root+`/tmp"`, 1)
	return strings.Replace(text, `"grants": [`, `"grants": [`+strings.Join(append(grants, ""), ","), 1)
}

// manifest returns one with grants that are written "RESOURCE MODE [ASK]", without "filesystem/".
func manifest(lines ...string) string {
	grants := []map[string]string{}
	for _, line := range lines {
		words := append(strings.Fields(line), "----")
		grants = append(grants, map[string]string{"resource": "filesystem/" + words[0], "mode": words[1], "ask": words[2]})
	}
	return string(testkit.Must(json.Marshal(map[string]any{"version": "0.1", "grants": grants})))
}

// start starts a sandbox under a manifest.
func (w *world) start(manifest string) *world {
	w.t.Helper()
	testkit.Files(w.t, w.dirs.Config, map[string]string{"permissions.json": manifest, "config.json": w.settings})
	cfg, err := config.Load(w.dirs)
	must(w.t, err)
	source := policy.Options{Home: w.dirs, Manifest: w.dirs.Manifest(), Key: w.dirs.KeyFile()}
	w.g, err = gateway.Open(w.t.Context(), gateway.Options{Home: w.dirs, Config: cfg, Source: source, Start: w.project, Env: w.env})
	must(w.t, err)
	w.box, err = New(Options{Gateway: w.g})
	must(w.t, err)
	return w
}

// running is a command that has joined.
type running struct {
	t      testing.TB
	socket int
	stdin  *os.File
	output *os.File // standard output and error
}

func (w *world) join(terms Terms, args ...string) *running {
	pair := testkit.Must(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
	go func(box *Sandbox) {
		_ = box.serve(pair[1], func(*join.Request) (Terms, error) { return terms, nil })
		_ = unix.Close(pair[1])
	}(w.box)
	var in, out [2]int
	must(w.t, unix.Pipe2(in[:], unix.O_CLOEXEC))
	must(w.t, unix.Pipe2(out[:], unix.O_CLOEXEC))
	request := join.Request{Args: args, Dir: w.project, Env: w.env, Umask: 0o022}
	must(w.t, join.Send(pair[0], request.Fields(), in[0], out[1], out[1]))
	join.CloseAll([]int{in[0], out[1]})
	return &running{w.t, pair[0], os.NewFile(uintptr(in[1]), "stdin"), os.NewFile(uintptr(out[0]), "output")}
}

// wait returns the rest of the output, with why the command did not start, and its exit status.
func (r *running) wait() (output string, status int) {
	_ = r.stdin.Close()
	text := testkit.Must(io.ReadAll(r.output))
	defer r.output.Close()
	defer unix.Close(r.socket)
	for {
		fields, _, err := join.Receive(r.socket)
		must(r.t, err)
		if fields[0] == join.ExitMessage {
			return string(text) + fields[2], testkit.Must(strconv.Atoi(fields[1]))
		}
	}
}

func (w *world) try(script string, approved ...check.Access) (output string, status int) {
	return w.join(Terms{Line: script, Approved: approved}, "sh", "-ec", script).wait()
}

// works runs a script that must succeed, and that Wombat has nothing to say about.
func (w *world) works(script string, approved ...check.Access) string {
	w.t.Helper()
	output, status := w.try(script, approved...)
	if status != 0 || strings.Contains(output, "wombat: ") {
		w.t.Fatalf("%s\nexit status %d:\n%s", script, status, output)
	}
	return output
}

// fails runs a script that must fail, with some words in its output.
func (w *world) fails(script string, words ...string) string {
	w.t.Helper()
	output, status := w.try(script)
	if status == 0 || strings.Contains(output, secret) {
		w.t.Errorf("%s\nwas not stopped:\n%s", script, output)
	}
	for _, word := range words {
		if !strings.Contains(output, word) {
			w.t.Errorf("%s\ndoes not say %q:\n%s", script, word, output)
		}
	}
	return output
}

// secret is in each file that a test must not be able to read.
const secret = "made-up-secret"

// read returns a file below the project, or "absent".
func (w *world) read(name string) string {
	data, err := os.ReadFile(filepath.Join(w.project, name))
	if err != nil {
		return "absent"
	}
	return string(data)
}

func (w *world) expect(name, want string) {
	w.t.Helper()
	if got := w.read(name); got != want {
		w.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

// denials returns each refusal in the log as "MODE RESOURCE".
func (w *world) denials() (denials []string) {
	for line := range bytes.Lines(testkit.Must(os.ReadFile(w.dirs.AuditLog()))) {
		var entry map[string]any
		if json.Unmarshal(line, &entry) == nil && entry["decision"] == "deny" {
			denials = append(denials, entry["mode"].(string)+" "+entry["resource"].(string))
		}
	}
	return denials
}
