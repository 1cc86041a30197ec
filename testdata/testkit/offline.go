package testkit

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// The addresses that loopback answers to in an offline test, beside its own.
const (
	PublicAddress  = "203.0.113.10" // reserved for documentation, and public as far as a manifest is concerned
	PrivateAddress = "10.11.12.13"
)

// offlineBinaries is set in the second run of an offline test. It names the directory of the programs that were built.
var offlineBinaries = os.Getenv("WOMBAT_TEST_OFFLINE")

// Isolation is the machine that an offline test sees.
type Isolation struct {
	Hosts    string   // further lines of /etc/hosts, as in PublicAddress + " example.test"
	Binaries []string // the packages that the test will ask Binary for
	Env      []string // variables beside HOME, PATH and those that turn metadata look-ups off
	Parent   string   // where its files go, if not in the directory for temporary files
	Nobody   bool     // under root, become the user nobody, who may not reach programs in root's home
}

const enterOffline = `set -e
ip link set lo up
ip address add ` + PublicAddress + `/32 dev lo
ip address add ` + PrivateAddress + `/32 dev lo
echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start
for file in hosts resolv.conf; do mount --bind "$0/$file" /etc/$file; done
exec "$@"`

// Offline runs a test or benchmark again in a network namespace that has only loopback, with a scratch home, an
// empty environment and no capabilities. Its fakes may listen on any port. It is true in that second run:
//
//	if !testkit.Offline(t, testkit.Isolation{}) {
//		return
//	}
func Offline(t testing.TB, isolation Isolation) bool {
	t.Helper()
	if offlineBinaries != "" {
		return true
	}
	unshare := Program(t, "unshare")
	Program(t, "ip")
	if err := exec.Command(unshare, "--net", "--map-root-user", "true").Run(); err != nil {
		Skip(t, "cannot make a network namespace: %v", err)
	}
	dir := Must(os.MkdirTemp(isolation.Parent, "offline")) // short, since sockets go below it
	t.Cleanup(func() {
		_ = exec.Command("chmod", "-R", "u+w", dir).Run() // Go's module cache is read-only
		_ = os.RemoveAll(dir)
	})
	Files(t, dir, map[string]string{
		"hosts":       "127.0.0.1 localhost\n::1 localhost\n" + isolation.Hosts + "\n",
		"resolv.conf": "nameserver 127.0.0.1\n",
		"home/.keep":  "",
		"tmp/.keep":   "",
		"bin/.keep":   "",
	})
	self, binaries := Must(os.Executable()), dir
	programs := []string{self}
	for _, pkg := range isolation.Binaries {
		programs = append(programs, Binary(t, pkg))
		binaries = filepath.Dir(Binary(t, pkg))
	}

	enter := []string{"--net", "--mount", "--map-root-user"}
	drop := []string{unshare, "--map-user=1000", "--map-group=1000"}
	if isolation.Nobody && os.Geteuid() == 0 {
		enter = []string{"--net", "--mount"}
		drop = []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
		binaries = filepath.Join(dir, "bin")
		self = filepath.Join(binaries, filepath.Base(self))
		Check(t, run(dir, "cp", append(programs, binaries)...))
		Check(t, run(dir, "chown", "-R", "65534:65534", dir))
	}
	cmd := exec.CommandContext(t.Context(), unshare, enter...)
	cmd.Args = append(cmd.Args, "sh", "-c", enterOffline, dir)
	cmd.Args = append(cmd.Args, drop...)
	cmd.Args = append(cmd.Args, self)
	cmd.Args = append(cmd.Args, selecting(t)...)
	cmd.Env = append([]string{
		"WOMBAT_TEST_OFFLINE=" + binaries, "HOME=" + dir + "/home", "TMPDIR=" + dir + "/tmp",
		"PATH=" + os.Getenv("PATH"), "CI=" + os.Getenv("CI"),
		"AWS_EC2_METADATA_DISABLED=true", "NO_GCE_CHECK=true",
		"GORACE=atexit_sleep_ms=0", // or else each program with the race detector waits a second at its end
	}, isolation.Env...)
	reportSecondRun(t, cmd)
	return false
}

// selecting returns the flags that make the test program run t alone.
func selecting(t testing.TB) []string {
	name := "^" + regexp.QuoteMeta(t.Name()) + "$"
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		benchtime := flag.Lookup("test.benchtime").Value.String()
		return []string{"-test.run=^$", "-test.bench=" + name, "-test.benchtime=" + benchtime}
	}
	timeout, short := flag.Lookup("test.timeout").Value.String(), strconv.FormatBool(testing.Short())
	return []string{"-test.v", "-test.run=" + name, "-test.timeout=" + timeout, "-test.short=" + short}
}

func reportSecondRun(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	_, isBenchmark := t.(*testing.B)
	switch {
	case err != nil:
		t.Fatalf("%v\n%s", err, out)
	case strings.Contains(string(out), "--- SKIP"):
		Skip(t, "%s", out)
	case isBenchmark:
		_, _ = os.Stdout.Write(out)
		t.SkipNow() // the figures are those above, and there is nothing to time here
	case !strings.Contains(string(out), "--- PASS"):
		t.Fatalf("the test did not run offline:\n%s", out)
	default:
		t.Logf("%s", out)
	}
}
