package resolve_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wombat/wombat/permission/resolve"
)

func TestALookIsSharedOnlyBrieflyAndOnlyByFrequentCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var look resolve.Look[int]
		looks := 0
		var fault error
		want := func(frequent bool, number int) {
			t.Helper()
			got, err := look.Get(frequent, func() (int, error) { looks++; return looks, fault })
			if got != number || !errors.Is(err, fault) {
				t.Fatalf("got look %d and %v, want look %d and %v", got, err, number, fault)
			}
		}
		want(true, 1)
		time.Sleep(resolve.LookLifetime - time.Microsecond)
		want(true, 1)
		time.Sleep(time.Microsecond)
		want(true, 2)
		want(false, 3)
		want(true, 4) // what another call has seen since is never undone
		fault = errors.New("the manifest is gone")
		want(false, 5)
		want(true, 6)
		want(true, 7)
	})
}

func TestBuiltArgumentsReadAsTheirTextDoes(t *testing.T) {
	var builder resolve.ArgsBuilder
	builder.Text("path", "a\"b\\\n\xff")
	builder.Text("empty", "")
	builder.Flag("no", false)
	builder.Flag("yes", true)
	builder.Null("unknown")
	built := builder.Args()
	if text := string(built.JSON()); text != `{"path":"a\"b\\\n`+"\uFFFD"+`","yes":true,"unknown":null}` {
		t.Fatal(text)
	}
	parsed, err := resolve.ParseArgs(built.JSON())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"path", "empty", "no", "yes", "unknown"} {
		got, gotTruth := built.Text(name)
		want, wantTruth := parsed.Text(name)
		gotFlag, _ := built.Flag(name)
		if got != want || gotTruth != wantTruth || gotFlag != (name == "yes") {
			t.Errorf("%s is %q, %v, %v; parsed, it is %q, %v", name, got, gotTruth, gotFlag, want, wantTruth)
		}
	}
}
