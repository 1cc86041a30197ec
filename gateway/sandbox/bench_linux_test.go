package sandbox

import (
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/wombat/wombat/testdata/testkit"
)

func benchWorld(b *testing.B, files int) *world {
	if err := Probe(); err != nil {
		testkit.Skip(b, "%v", err)
	}
	w := newWorld(b, map[string]string{".env": secret})
	for i := range files {
		name := w.project + "/" + treeFile(i)
		must(b, os.MkdirAll(path.Dir(name), 0o755))
		must(b, os.WriteFile(name, []byte("some text\n"), 0o644))
	}
	return w
}

func median(times []time.Duration) float64 {
	return float64(testkit.Median(times)) / float64(time.Millisecond)
}

// sideBySide runs a command with and without the sandbox by turns, and reports the medians of the time that passes.
func sideBySide(b *testing.B, w *world, args ...string) {
	const leastRounds = 9 // one round can be a fifth off
	var bare, contained []time.Duration
	for len(bare) < leastRounds || b.Loop() {
		began := time.Now()
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Env = w.project, w.env
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
		between := time.Now()
		if output, status := w.join(Terms{}, args...).wait(); status != 0 {
			b.Fatalf("exit status %d\n%s", status, output)
		}
		bare, contained = append(bare, between.Sub(began)), append(contained, time.Since(between))
	}
	b.ReportMetric(median(bare), "ms-bare")
	b.ReportMetric(median(contained), "ms-contained")
	b.ReportMetric(median(contained)/median(bare), "x")
}

// BenchmarkStart times a new sandbox with its first command, and a command that joins, under balanced.
func BenchmarkStart(b *testing.B) {
	for _, files := range []int{0, 100_000} {
		b.Run(strconv.Itoa(files)+" files", func(b *testing.B) {
			w := benchWorld(b, files)
			b.Run("first", func(b *testing.B) {
				var times []time.Duration
				for b.Loop() {
					began := time.Now()
					w.start(w.balanced()).works("true")
					times = append(times, time.Since(began))
					w.stop()
				}
				b.ReportMetric(median(times), "ms")
			})
			b.Run("joining", func(b *testing.B) {
				defer w.stop()
				sideBySide(b, w.start(w.balanced()), "true")
			})
		})
	}
}

// BenchmarkReads reads 5,000 files four times.
func BenchmarkReads(b *testing.B) {
	w := benchWorld(b, 5000)
	sideBySide(b, w.start(w.balanced()), small("read", "5000")...)
}

// BenchmarkCreates writes 5,000 new files, and deletes them.
func BenchmarkCreates(b *testing.B) {
	w := benchWorld(b, 5000)
	sideBySide(b, w.start(w.balanced()), small("create", "5000")...)
}

// BenchmarkBuild compiles some of Go's standard library with an empty cache.
func BenchmarkBuild(b *testing.B) {
	w := benchWorld(b, 0)
	w.env = append(w.env, "PATH="+path.Dir(testkit.Program(b, "go"))+":/usr/bin:/bin", "GOTOOLCHAIN=local", "GOFLAGS=-p="+strconv.Itoa(runtime.NumCPU()))
	w.env = slices.Delete(w.env, 1, 2)
	sideBySide(b, w.start(w.balanced()), "sh", "-ec", `GOCACHE=$PWD/cache go build strings; rm -r cache`)
}
