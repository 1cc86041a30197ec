package demo

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/mcp/wire"
)

// The demo answers its few MCP messages itself: every hook would pay for linking the SDK's server.

const (
	readTool  = "read_text_file"
	writeTool = "write_file"
)

type object = map[string]any

type fileArgs struct {
	Path    string `json:"path"`
	Content string `json:"content,omitempty"`
}

// fileServer is an MCP server that reads and writes any file of the project, with no rules of its own.
type fileServer struct {
	root  *os.Root
	calls atomic.Int32
}

func newFileServer(project string) (*fileServer, error) {
	// A .git makes this the project, even where the temporary directory lies in another repository.
	if err := errors.Join(os.MkdirAll(filepath.Join(project, "src"), 0o700), os.Mkdir(filepath.Join(project, ".git"), 0o700)); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(project)
	if err != nil {
		return nil, err
	}
	return &fileServer{root: root}, errors.Join(
		root.WriteFile("README.md", []byte("# A project for the demo\n"), 0o600),
		root.WriteFile(".env", []byte("API_KEY=not-for-agents\n"), 0o600),
	)
}

func (s *fileServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
		Params struct {
			Name      string   `json:"name"`
			Arguments fileArgs `json:"arguments"`
		} `json:"params"`
	}
	if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, 1<<20), &request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if request.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	reply := object{"jsonrpc": "2.0", "id": request.ID}
	switch request.Method {
	case "initialize":
		reply["result"] = object{
			"protocolVersion": wire.LastLegacy, "capabilities": object{"tools": object{}},
			"serverInfo": object{"name": "wombat-demo", "version": "1"},
		}
	case "tools/list":
		schema := object{"type": "object"}
		reply["result"] = object{"tools": []object{{"name": readTool, "inputSchema": schema}, {"name": writeTool, "inputSchema": schema}}}
	case "tools/call":
		text, err := s.call(request.Params.Name, request.Params.Arguments)
		if err != nil {
			text = err.Error()
		}
		reply["result"] = object{"isError": err != nil, "content": []object{{"type": "text", "text": text}}}
	default:
		reply["error"] = object{"code": wire.CodeMethodNotFound, "message": "method not found"}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, reply) // the gateway reports a broken connection
}

func (s *fileServer) call(tool string, args fileArgs) (string, error) {
	s.calls.Add(1)
	path, err := filepath.Rel(s.root.Name(), args.Path) // the gateway forwards an absolute path
	if err != nil {
		return "", err
	}
	if tool == writeTool {
		return fmt.Sprintf("wrote %d bytes", len(args.Content)), s.root.WriteFile(path, []byte(args.Content), 0o600)
	}
	data, err := s.root.ReadFile(path)
	return string(data), err
}
