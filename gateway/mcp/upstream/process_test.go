package upstream

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/mcp/wire"
	"github.com/wombat/wombat/testdata/testkit"
)

func mockSpec(t *testing.T, args ...string) Spec {
	return Spec{Name: "mock", Server: config.Server{Command: testkit.Binary(t, "testdata/mockserver"), Args: args}}
}

func TestEraIsDetected(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ client, server, probe string }{
		{wire.Modern, wire.Modern, "refuse"},
		{wire.Modern, "2024-11-05", "refuse"},
		{wire.Modern, wire.LastLegacy, "ignore"},
		{wire.Modern, wire.LastLegacy, "exit"},
		{wire.LastLegacy, wire.Modern, "refuse"},
		{wire.LastLegacy, wire.Modern, "ignore"},
		{"2024-11-05", "2025-06-18", "exit"},
	} {
		t.Run(tc.client+" to "+tc.server+" "+tc.probe, func(t *testing.T) {
			t.Parallel()
			spec := mockSpec(t, "-version", tc.server, "-probe", tc.probe)
			if tc.probe == "ignore" {
				spec.Server.Timeout = config.Duration(time.Second)
			}
			conn := dial(t, spec, tc.client)
			result, err := conn.Call(t.Context(), "tools/call", callParams("echo", "{}"))
			if sentMeta := strings.Contains(string(result.Get("content")), wire.MetaVersion); err != nil || conn.Protocol != tc.server || sentMeta != conn.IsModern() {
				t.Errorf("agreed on %s and got %s, %v", conn.Protocol, result.JSON(), err)
			}
		})
	}
}

func TestSlowServerThatExitsOnAProbeStarts(t *testing.T) {
	t.Parallel()
	for _, client := range []string{wire.LastLegacy, wire.Modern} {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			conn := dial(t, mockSpec(t, "-probe", "exit", "-delay", (probeSilence*3/2).String()), client)
			if _, err := conn.Tools(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestProbe(t *testing.T) {
	t.Parallel()
	info, tools, err := Probe(t.Context(), mockSpec(t, "-tools", "last,last"))
	if err != nil || info.Name != "mock" || tools[0].Name != "echo" || tools[len(tools)-1].Name != "last" || tools[len(tools)-2].Name == "last" {
		t.Errorf("got %+v, %d tools, %v", info, len(tools), err)
	}
	slow := mockSpec(t, "-delay", "1h")
	slow.Server.Timeout = config.Duration(50 * time.Millisecond)
	lost, unset := mockSpec(t), mockSpec(t, "${NO_SUCH_VARIABLE}")
	lost.Server.Cwd = "/no/such/directory"
	for want, spec := range map[string]Spec{
		"no answer within 50ms":           slow,
		"exit status 2":                   mockSpec(t, "-no-such-flag"),
		"does not exist":                  lost,
		"NO_SUCH_VARIABLE is not set":     unset,
		`"no-such-command" was not found`: {Server: config.Server{Command: "no-such-command"}},
	} {
		if _, _, err := Probe(t.Context(), spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCommandIsFoundFromItsOwnDirectoryAndPath(t *testing.T) {
	dir, name := filepath.Split(testkit.Binary(t, "testdata/mockserver"))
	for _, server := range []config.Server{
		{Command: "." + string(os.PathSeparator) + name, Cwd: dir},
		{Command: name, Env: map[string]string{"PATH": dir}},
	} {
		if _, _, err := Probe(t.Context(), Spec{Server: server}); err != nil {
			t.Errorf("%+v: %v", server, err)
		}
	}
}

func TestServerThatDoesNotReadHoldsUpNoSender(t *testing.T) {
	t.Parallel()
	conn := dial(t, mockSpec(t), wire.LastLegacy)
	if _, err := conn.Call(t.Context(), "tools/call", callParams("deaf", "{}")); err != nil {
		t.Fatal(err)
	}
	params := callParams("echo", `{"text":"`+strings.Repeat("x", maxBacklog/3)+`"}`)
	failures := make(chan error, 5)
	for range cap(failures) {
		conn.Send(&Request{Method: "tools/call", Params: params, Done: func(_ *wire.Message, err error) { failures <- err }})
	}
	if err := <-failures; !errors.Is(err, errNotReading) {
		t.Errorf("got %v", err)
	}
}

func TestABatchFileGetsItsArgumentsQuotedForCmd(t *testing.T) {
	const script = `C:\Program Files\nodejs\npx.CMD`
	got, err := batchCommandLine(script, []string{"-y", `C:\My Files\`, "a&b", "", `say "hi"`, "%PATH%"})
	want := `cmd.exe /d /e:on /v:off /s /c ""` + script +
		`" -y "C:\My Files\\" "a&b" "" "say ""hi""" "%%cd:~,%PATH%%cd:~,%""`
	if got != want || err != nil || !isBatchFile(script) || isBatchFile("node.exe") {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := batchCommandLine(script, []string{"a\nb"}); err == nil {
		t.Error("a line break would cut the command short")
	}
}
