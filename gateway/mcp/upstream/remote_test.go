package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/mcp/wire"
)

// sdkServer has a tool that echoes a mirrored argument, and one that waits to be cancelled.
func sdkServer(started, cancelled chan<- struct{}) func(*http.Request) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "7"}, &mcp.ServerOptions{PageSize: 1})
	schema := map[string]any{"type": "object", "properties": map[string]any{
		"owner": map[string]any{"type": "string", "x-mcp-header": "Owner"},
		"page":  map[string]any{"type": "object", "properties": map[string]any{"n": map[string]any{"type": "integer", "x-mcp-header": "N"}}},
	}}
	server.AddTool(&mcp.Tool{Name: "echo", InputSchema: schema}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
	})
	server.AddTool(&mcp.Tool{Name: "wait", InputSchema: schema}, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		close(started)
		<-ctx.Done()
		close(cancelled)
		return nil, ctx.Err()
	})
	return func(*http.Request) *mcp.Server { return server }
}

func remoteSpec(t *testing.T, kind string, handler http.Handler) Spec {
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	return Spec{Name: "remote", Server: config.Server{Type: kind, URL: listener.URL}}
}

func dial(t *testing.T, spec Spec, version string) *Conn {
	t.Helper()
	hello := Hello{Version: version, Client: wire.Value(`{"name":"test","version":"1"}`)}
	conn, err := connect(t.Context(), spec, func(context.Context) (Hello, error) { return hello, nil }, refuseRequests)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func callParams(tool, args string) wire.Object {
	return wire.Field("name", wire.String(tool)).With("arguments", wire.Value(args))
}

func TestRemoteTransports(t *testing.T) {
	for name, tc := range map[string]struct {
		kind, speaks string
		options      *mcp.StreamableHTTPOptions // nil for HTTP+SSE
	}{
		"session":         {config.HTTP, wire.LastLegacy, &mcp.StreamableHTTPOptions{}},
		"session as JSON": {config.HTTP, wire.LastLegacy, &mcp.StreamableHTTPOptions{JSONResponse: true}},
		"stateless":       {config.HTTP, wire.Modern, &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true}},
		"sse":             {config.SSE, wire.LastLegacy, nil},
		"sse as fallback": {config.HTTP, wire.LastLegacy, nil},
	} {
		for _, client := range []string{wire.LastLegacy, wire.Modern} {
			t.Run(name+"/"+client, func(t *testing.T) {
				t.Parallel()
				started, cancelled := make(chan struct{}), make(chan struct{})
				var handler http.Handler = mcp.NewSSEHandler(sdkServer(started, cancelled), nil)
				if tc.options != nil {
					handler = mcp.NewStreamableHTTPHandler(sdkServer(started, cancelled), tc.options)
				}
				conn := dial(t, remoteSpec(t, tc.kind, handler), client)
				tools, err := conn.Tools(t.Context())
				if err != nil || len(tools) != 2 || conn.Protocol != tc.speaks || conn.Name != "sdk" {
					t.Fatalf("got %d tools from %+v, %v", len(tools), conn.Info, err)
				}
				// The SDK refuses a modern call whose headers do not repeat its arguments.
				result, err := conn.Call(t.Context(), "tools/call", callParams("echo", `{"owner":" é\n","page":{"n":5e0}}`))
				if err != nil || !strings.Contains(string(result.Get("content")), "é") {
					t.Fatalf("got %s, %v", result.JSON(), err)
				}
				wait := &Request{Method: "tools/call", Params: callParams("wait", "{}"), Done: func(*wire.Message, error) { t.Error("a cancelled request was answered") }}
				conn.Send(wait)
				<-started
				conn.Cancel(wait, "test")
				<-cancelled
			})
		}
	}
}

// scripted is a legacy server whose answer to tools/call is up to the test.
func scripted(call func(w http.ResponseWriter, r *http.Request, id string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m, _ := wire.Parse(body)
		switch {
		case m.Method == "initialize":
			w.Header().Set(headerSession, "s")
			fmt.Fprintf(w, "{\n\"jsonrpc\":\"2.0\",\"id\":%s,\n\"result\":{\"protocolVersion\":\"2025-06-18\"}}", m.ID)
		case r.Header.Get(headerSession) != "s" || r.Header.Get(headerVersion) != "2025-06-18":
			w.WriteHeader(http.StatusTeapot)
		case m.Method == "tools/call" || r.Header.Get("Last-Event-ID") != "":
			call(w, r, string(m.ID))
		case r.Method == http.MethodGet:
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	}
}

func TestRemoteFaultCostsOneCall(t *testing.T) {
	t.Parallel()
	stream := func(w http.ResponseWriter, text string) {
		w.Header().Set("Content-Type", eventStream)
		fmt.Fprint(w, text)
	}
	endless := func(w http.ResponseWriter, chunk string) {
		for range 2 * wire.MaxMessage / len(chunk) {
			if _, err := io.WriteString(w, chunk); err != nil {
				return
			}
		}
	}
	for want, fault := range map[string]func(http.ResponseWriter){
		"HTTP 502":                 func(w http.ResponseWriter) { http.Error(w, "<html>", http.StatusBadGateway) },
		"wombat mcp login":         func(w http.ResponseWriter) { w.WriteHeader(http.StatusUnauthorized) },
		"malformed":                func(w http.ResponseWriter) { fmt.Fprint(w, "<html>") },
		"held no reply":            func(w http.ResponseWriter) { w.WriteHeader(http.StatusAccepted) },
		"ended before the reply":   func(w http.ResponseWriter) { stream(w, ": comment\n\n") },
		"over the limit of 64 MiB": func(w http.ResponseWriter) { endless(w, strings.Repeat("x", 1<<20)) },
		"reply was dropped": func(w http.ResponseWriter) {
			stream(w, "")
			endless(w, "data: "+strings.Repeat("x", 1<<20)+"\n")
		},
	} {
		t.Run(want, func(t *testing.T) {
			var calls atomic.Int32
			conn := dial(t, remoteSpec(t, config.HTTP, scripted(func(w http.ResponseWriter, _ *http.Request, id string) {
				if calls.Add(1) == 1 {
					fault(w)
					return
				}
				stream(w, "event: other\r\ndata: x\r\n\r\ndata: {\"jsonrpc\":\"2.0\",\r\ndata:\"id\":"+id+",\"result\":{}}\r\n\r\n")
			})), wire.LastLegacy)
			if _, err := conn.Call(t.Context(), "tools/call", nil); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if _, err := conn.Call(t.Context(), "tools/call", nil); err != nil {
				t.Errorf("the next call failed: %v", err)
			}
		})
	}
}

func TestBrokenStreamIsResumed(t *testing.T) {
	var requests atomic.Int32
	conn := dial(t, remoteSpec(t, config.HTTP, scripted(func(w http.ResponseWriter, r *http.Request, id string) {
		w.Header().Set("Content-Type", eventStream)
		if requests.Add(1) == 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if last := r.Header.Get("Last-Event-ID"); last != "" {
			fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":{\"resumed\":true}}\n\n", last)
		} else {
			fmt.Fprintf(w, "id: %s\nretry: 1\ndata:\n\n", id)
		}
	})), wire.LastLegacy)
	if result, err := conn.Call(t.Context(), "tools/call", nil); err != nil || !result.Flag("resumed") {
		t.Errorf("got %s, %v", result.JSON(), err)
	}
}

func TestLostSessionEndsTheConnection(t *testing.T) {
	for text, status := range map[string]int{
		"": http.StatusNotFound, "Gone": http.StatusGone,
		"Bad Request: No valid session ID provided": http.StatusBadRequest,
		"Bad Request: Server not initialized":       http.StatusBadRequest,
	} {
		conn := dial(t, remoteSpec(t, config.HTTP, scripted(func(w http.ResponseWriter, _ *http.Request, _ string) {
			http.Error(w, text, status)
		})), wire.LastLegacy)
		if _, err := conn.Call(t.Context(), "tools/call", nil); !errors.Is(err, ErrSessionLost) || conn.life.Err() == nil {
			t.Errorf("%d: got %v", status, err)
		}
	}
}

func TestASessionKeepsItsCookies(t *testing.T) {
	server := scripted(func(w http.ResponseWriter, r *http.Request, id string) {
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"cookie":%q}}`, id, r.Header.Get("Cookie"))
	})
	conn := dial(t, remoteSpec(t, config.HTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(headerSession) == "" {
			w.Header().Set("Set-Cookie", "replica=a")
		}
		server(w, r)
	})), wire.LastLegacy)
	if result, err := conn.Call(t.Context(), "tools/call", nil); result.Text("cookie") != "replica=a" {
		t.Errorf("got %s, %v", result.JSON(), err)
	}
}

func TestKeysStayWithTheirServer(t *testing.T) {
	const key = "sk-very-secret"
	t.Setenv("DOCS_KEY", key)
	elsewhere := remoteSpec(t, config.HTTP, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin was reached") })).Server.URL
	for want, handler := range map[string]http.HandlerFunc{
		"redirects to another origin": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		},
		"in a loop": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.String(), http.StatusTemporaryRedirect)
		},
		"endpoint at another origin": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", eventStream)
			fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", elsewhere)
		},
		"bad key Bearer ${DOCS_KEY}": func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":null,"error":{"code":1,"message":"bad key %s"}}`, r.Header.Get("Authorization"))
		},
		"cannot reach it": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		spec := remoteSpec(t, config.HTTP, handler)
		if strings.HasPrefix(want, "endpoint") {
			spec.Server.Type = config.SSE
		}
		spec.Server.URL += "/?key=${DOCS_KEY}"
		spec.Server.Headers = map[string]string{"Authorization": "Bearer ${DOCS_KEY}"}
		if _, _, err := Probe(t.Context(), spec); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), key) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
