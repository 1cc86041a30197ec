package plugin

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/grafana/sobek"

	"github.com/wombat/wombat/testdata/testkit"
)

func TestARunThatGrowsTheHeapIsStopped(t *testing.T) {
	verdict := make(chan error)
	go func() { verdict <- watch(nil, time.Minute, 4<<20) }()
	var held [][]byte
	for {
		select {
		case err := <-verdict:
			if runtime.KeepAlive(held); err == nil || err.Error() != "it used more than 4 MiB" {
				t.Fatalf("got %v", err)
			}
			return
		case <-time.After(20 * time.Millisecond):
			held = append(held, make([]byte, 1<<20))
		}
	}
}

func TestRunsThatNeverEndDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, err := compile("a.js", "export default [];")
		if err != nil {
			t.Fatal(err)
		}
		release := make(chan struct{})
		defer close(release)
		wantStuck := func(want string) {
			_, err := run(m, func(*sobek.Runtime, []sobek.Value) (any, error) { return <-release, nil })
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		var runs sync.WaitGroup
		for range maxRunning {
			runs.Go(func() { wantStuck("ran for more than 1s") })
		}
		runs.Wait()
		wantStuck("never ended")
	})
}

func TestARunMayTakeHalfAGibibyte(t *testing.T) {
	testkit.Slow(t)
	for size, want := range map[int]string{480 << 20: "<nil>", 540 << 20: "it used more than 512 MiB"} {
		runtime.GC()
		synctest.Test(t, func(t *testing.T) {
			_, err := run(testkit.Must(compile("a.js", "export default [];")), func(*sobek.Runtime, []sobek.Value) (any, error) {
				time.Sleep(100 * time.Millisecond)
				held := make([]byte, size) // never written, so the system lends no pages
				time.Sleep(100 * time.Millisecond)
				return held, nil
			})
			if time.Sleep(time.Second); fmt.Sprint(err) != want {
				t.Errorf("%d MiB: %v", size>>20, err)
			}
		})
	}
}
