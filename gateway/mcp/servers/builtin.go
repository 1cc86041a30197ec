package servers

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/resolve"
)

// launcher starts a known server.
type launcher config.KnownServer

const (
	puppeteerOptions = "PUPPETEER_LAUNCH_OPTIONS"

	// downloadTimeout gives a first start time to download, within the minute that clients wait.
	downloadTimeout = 50 * time.Second
)

// server starts in the home directory: npx and uvx read settings and packages from
// the directory that they run in, which in a project an agent may write.
func (b launcher) server(dirs home.Dirs, roots []string) (config.Server, error) {
	if b.URL != "" {
		return config.Server{Type: config.HTTP, URL: b.URL}, nil
	}
	env := map[string]string{}
	for _, names := range b.Needs {
		i := slices.IndexFunc(names, func(name string) bool { return os.Getenv(name) != "" })
		if i < 0 {
			return config.Server{}, hint.Errorf("%s is not set\nhint: export it where the agent starts", strings.Join(names, " or "))
		}
		env[names[0]] = "${" + names[i] + "}" // as a reference, the value is kept out of logs and errors
	}
	command, err := b.command()
	if err != nil {
		return config.Server{}, err
	}
	switch b.Name {
	case "filesystem":
		command = append(command, directories(roots, dirs.User)...)
	case "postgres":
		command = append(command, env[b.Needs[0][0]])
	case "memory":
		env["MEMORY_FILE_PATH"], err = memoryFile(dirs)
	case "puppeteer": // which would open a window, and fail where there is no display
		if os.Getenv(puppeteerOptions) == "" {
			env[puppeteerOptions] = `{"headless":true}`
		}
	}
	server := config.Server{Type: config.Stdio, Command: command[0], Args: command[1:], Env: env, Cwd: dirs.User}
	if command[0] != b.Program {
		server.Timeout = config.Duration(downloadTimeout)
	}
	if b.Name == "playwright" && runtime.GOOS != "windows" { // whose shell looks for programs in the working directory
		b.moveTo(&server, dirs.Abs("."))
	}
	return server, err
}

// moveTo is for a server that opens and saves files only below its working directory. npx itself stays where it was.
func (b launcher) moveTo(server *config.Server, dir string) {
	if server.Command == b.Program {
		server.Cwd = dir
		return
	}
	server.Env["PLAYWRIGHT_WORKSPACE"] = dir
	server.Args = []string{"-y", "--package", b.Fetch[2],
		"-c", `cd "$PLAYWRIGHT_WORKSPACE" && exec ` + b.Program + " " + strings.Join(b.Args, " ")}
}

func (b launcher) command() ([]string, error) {
	if _, err := exec.LookPath(b.Program); err == nil {
		return append([]string{b.Program}, b.Args...), nil
	}
	if _, err := exec.LookPath(b.Fetch[0]); err != nil {
		return nil, hint.Errorf("neither %s nor %s is on PATH\n"+
			"hint: install one of them, or give your own command with `wombat mcp add %s -- COMMAND`",
			b.Program, b.Fetch[0], b.Name)
	}
	if b.Fetch[0] == "docker" { // the image has its own arguments
		return b.Fetch, nil
	}
	return slices.Concat(b.Fetch, b.Args), nil
}

// directories returns the nearest existing directory of each root, since the server refuses any other.
func directories(roots []string, fallback string) []string {
	var dirs []string
	for _, root := range roots {
		dir := filepath.Clean(resolve.OSPath(root))
		for !home.IsDir(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if dirs == nil { // it needs one to start, and no grant lets a call through
		return []string{fallback}
	}
	return dirs
}

// memoryFile keeps the graph out of npx's cache, where the server would put it and lose it.
func memoryFile(dirs home.Dirs) (string, error) {
	if file := os.Getenv("MEMORY_FILE_PATH"); file != "" {
		return file, nil
	}
	return filepath.Join(dirs.SecretsDir(), "memory.jsonl"), os.MkdirAll(dirs.SecretsDir(), 0o700)
}
