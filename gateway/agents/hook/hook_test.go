package hook

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/gateway"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/keeper/link"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// refusals is how each CLI's refusal starts.
var refusals = map[string]string{
	"claude":      `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"wombat: denied: `,
	"codex":       `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"wombat: denied: `,
	"gemini":      `{"decision":"deny","reason":"wombat: denied: `,
	"opencode":    `{"decision":"deny","reason":"wombat: denied: `,
	"copilot":     `{"permissionDecision":"deny","permissionDecisionReason":"wombat: denied: `,
	"antigravity": `{"decision":"deny","reason":"wombat: denied: `,
	"cursor":      `{"permission":"deny","user_message":"wombat: denied: `,
}

// anyDialect is a tool call that every parser accepts.
const anyDialect = `{"tool_name":"x","toolName":"x","input":{"tool":"x"},"toolCall":{"name":"x"}}`

func wantRefusal(t *testing.T, o Options, cause string) {
	t.Helper()
	var stdout, stderr strings.Builder
	o.Stdout, o.Stderr, o.Started = &stdout, &stderr, time.Now()
	code, want := Run(t.Context(), o), link.ExitRefused
	if o.Agent == "antigravity" {
		want = 0
	}
	if code != want || !strings.HasPrefix(stdout.String(), refusals[o.Agent]) || !strings.Contains(stdout.String(), cause) || !strings.Contains(stderr.String(), cause) {
		t.Errorf("%s, want %q: exit %d\n%s%s", o.Agent, cause, code, &stdout, &stderr)
	}
}

func TestBadPayloadIsRefused(t *testing.T) {
	huge := `{"tool_name":"` + strings.Repeat("x", maxPayload) + `"}`
	for _, agent := range Agents() {
		for _, c := range [][2]string{
			{"", "is empty"},
			{"\uFEFF\uFEFF \r\n", "is empty"},
			{"{", "not valid JSON"},
			{anyDialect + "{}", "not valid JSON"},
			{"[]", "wrong type"},
			{"null", "names no tool"},
			{"{}", "names no tool"},
			{`{"cwd":"a","cwd":"b"}`, "duplicate"},
			{`{"x":` + strings.Repeat("[", 100_000), "depth"},
			{huge, "larger than 16 MiB"},
		} {
			wantRefusal(t, Options{Agent: agent, Stdin: strings.NewReader(c[0])}, c[1])
		}
	}
}

func TestEveryFailureIsARefusal(t *testing.T) {
	homeWith := func(files map[string]string) resolve.Env {
		user := t.TempDir()
		testkit.Files(t, user, files)
		return resolve.Env{"HOME=" + user, "WOMBAT_HOME=" + user}
	}
	for _, agent := range Agents() {
		for cause, o := range map[string]Options{
			"$HOME is not defined":       {Runs: new(gateway.Runs)},
			"config.json":                {Runs: new(gateway.Runs), Env: homeWith(map[string]string{"config.json": "{"})},
			"cannot write the audit log": {Runs: new(gateway.Runs), Env: homeWith(map[string]string{"wombat-audit.jsonl/a": ""})},
			"internal error":             {Env: homeWith(nil)},
		} {
			o.Agent, o.Stdin = agent, strings.NewReader(anyDialect)
			wantRefusal(t, o, cause)
		}
	}
}

func TestAnswersBeforeTheCLIStopsWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, neverWritten := io.Pipe()
		defer neverWritten.Close()
		start := time.Now()
		wantRefusal(t, Options{Agent: "copilot", Stdin: stdin}, "no decision within 20s")
		if waited := time.Since(start); waited >= 30*time.Second {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestAPersonIsNotAwaitedPastTheCLIsTimeout(t *testing.T) {
	for _, c := range []struct{ timeout, approval, wait, rings time.Duration }{
		{900, 50, 50, 70},
		{900, 840, 840, 860},
		{60, 50, 50, 57},
		{30, 50, 24, 27},
	} {
		synctest.Test(t, func(t *testing.T) {
			clock := startClock(time.Now(), c.timeout*time.Second)
			wait := clock.makeRoom(c.approval * time.Second)
			if rings := (<-clock.C).Sub(clock.started); wait != c.wait*time.Second || rings != c.rings*time.Second {
				t.Errorf("%d s timeout, %d s approval: waits %v, rings after %v", c.timeout, c.approval, wait, rings)
			}
		})
	}
}

func TestUnknownAgentIsRefusedOnStderr(t *testing.T) {
	var stdout, stderr strings.Builder
	if code := Run(t.Context(), Options{Agent: "claud", Stdout: &stdout, Stderr: &stderr}); code != link.ExitRefused || stdout.Len() > 0 || !strings.Contains(stderr.String(), "not one of claude, ") {
		t.Errorf("exit %d\n%s%s", code, &stdout, &stderr)
	}
}

func TestStoredAsk(t *testing.T) {
	h := handler{dialect: &claude, dirs: home.Dirs{State: t.TempDir()}, request: request{run: "r", callID: "c"}}
	sample, err := os.ReadFile(testkit.Root("testdata", "formats", "asked-v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	testkit.Files(t, "/", map[string]string{h.askedFile(): string(sample)})
	if seq, asked := h.takeAsk(); seq != 42 || !asked {
		t.Errorf("got %d, %v", seq, asked)
	}
	if _, again := h.takeAsk(); again {
		t.Error("one ask was taken twice")
	}
}

// FuzzPayload holds that no payload panics, and that only a call to Wombat itself goes undecided.
func FuzzPayload(f *testing.F) {
	for i, agent := range Agents() {
		files, _ := filepath.Glob(testkit.Root("testdata", "agents", "payloads", agent, "*.json"))
		if len(files) == 0 && agent != "antigravity" && agent != "cursor" { // those two were never run
			f.Fatalf("%s has no recorded payload", agent)
		}
		for _, file := range files {
			payload, err := os.ReadFile(file)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(uint8(i), payload)
		}
		f.Add(uint8(i), []byte(anyDialect))
	}
	user := f.TempDir()
	f.Fuzz(func(t *testing.T, which uint8, payload []byte) {
		h := handler{dialect: dialects()[int(which)%len(dialects())], dirs: home.Dirs{User: user}, config: &config.Config{}, launchArguments: func() []string { return nil }}
		if h.parse(payload) != nil || h.event >= afterTool {
			return
		}
		h.start, h.dir = user, "" // no search outside the test's own directory
		call, elsewhere := h.route()
		var plain any
		_ = decode(payload, &plain)
		if text, _ := json.Marshal(plain); elsewhere && !strings.Contains(string(text), "wombat") {
			t.Errorf("passed undecided: %s", call.Name())
		}
	})
}

func TestStoredPage(t *testing.T) {
	h := handler{dialect: &codex, dirs: home.Dirs{State: t.TempDir()}, request: request{run: "r"}}
	sample, err := os.ReadFile(testkit.Root("testdata", "formats", "page-v1.json"))
	if err != nil {
		t.Fatal(err)
	}
	testkit.Files(t, "/", map[string]string{h.pageFile(): string(sample)})
	if page, other := h.page("playwright"), h.page("other"); page != "https://example.com/" || other != "" {
		t.Errorf("got %q, and %q for another server", page, other)
	}
}

func TestOldNotesAreDropped(t *testing.T) {
	old, then := filepath.Join(t.TempDir(), "old"), time.Now().Add(-noteLifetime-time.Minute)
	if err := errors.Join(writeNote(old, 1), os.Chtimes(old, then, then), writeNote(old+"er", 1)); err != nil || home.Exists(old) {
		t.Errorf("it is still there: %v", err)
	}
}
