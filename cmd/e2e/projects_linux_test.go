package e2e

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/sandbox/secret"
	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

const (
	madeUpGitHubToken = "made-up-github-token"
	madeUpMirrorToken = "made-up-mirror-token"
)

// needing answers 401 unless a request has a token, as it is or as a password.
func needing(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		if password != token && !strings.HasSuffix(r.Header.Get("Authorization"), " "+token) {
			w.Header().Set("WWW-Authenticate", `Basic realm="fake"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func zipped(t *testing.T, files map[string]string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		testkit.Must(io.WriteString(testkit.Must(writer.Create(name)), content))
	}
	must(t, writer.Close())
	return archive.String()
}

// startMirror serves one package, greet, to Go, npm and pip. balanced has no grant on its address.
func startMirror(t *testing.T, s *scratch) {
	dir := t.TempDir()
	files, routes := http.FileServer(http.Dir(dir)), http.NewServeMux()
	routes.Handle("/", needing(madeUpMirrorToken, files))
	routes.Handle("/go/", files) // Go sends a login only over https
	mirror := httptest.NewUnstartedServer(routes)
	mirror.Listener.Close()
	mirror.Listener = testkit.Must(net.Listen("tcp", "127.0.0.2:4873"))
	mirror.Start()
	t.Cleanup(mirror.Close)
	const wheel = "greet-1.0-py3-none-any.whl"
	testkit.Files(t, dir, map[string]string{
		"go/a.test/greet/@v/list":        "v1.0.0\n",
		"go/a.test/greet/@v/v1.0.0.info": `{"Version": "v1.0.0"}`,
		"go/a.test/greet/@v/v1.0.0.mod":  "module a.test/greet\n",
		"go/a.test/greet/@v/v1.0.0.zip": zipped(t, map[string]string{
			"a.test/greet@v1.0.0/go.mod": "module a.test/greet\n", "a.test/greet@v1.0.0/greet.go": "package greet\nconst Text = \"hello\"\n",
		}),
		"npm/greet": encode(t, object{"name": "greet", "dist-tags": object{"latest": "1.0.0"}, "versions": object{
			"1.0.0": object{"name": "greet", "version": "1.0.0", "dist": object{"tarball": mirror.URL + "/npm/greet.tgz"}},
		}}),
		"package/package.json":        `{"name": "greet", "version": "1.0.0"}`,
		"package/index.js":            `module.exports = "hello"`,
		"pip/simple/greet/index.html": `<a href="../../files/` + wheel + `">` + wheel + `</a>`,
		"pip/files/" + wheel: zipped(t, map[string]string{
			"greet.py":                     "TEXT = 'hello'\n",
			"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
			"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"greet-1.0.dist-info/RECORD":   "",
		}),
	})
	s.Bare("cd " + dir + "; tar czf npm/greet.tgz package")
	login := "http://me:" + madeUpMirrorToken + "@127.0.0.2:4873"
	testkit.Files(t, s.Dirs.User, map[string]string{
		".npmrc":               "registry=" + mirror.URL + "/npm/\n//127.0.0.2:4873/npm/:_authToken=" + madeUpMirrorToken + "\n",
		".config/go/env":       "GOPROXY=" + mirror.URL + "/go\nGOSUMDB=off\n",
		".config/pip/pip.conf": "[global]\nindex-url = " + login + "/pip/simple\n",
	})
}

// BalancedWithLogins lends the logins that init would offer.
func (s *scratch) BalancedWithLogins() {
	secrets := secret.Offers(&config.Config{}, s.Dirs.User, s.Env)
	s.Config(object{"approvals": "deny", "secrets": secrets})
	var grants []string
	for name := range secrets {
		grants = append(grants, secret.Grant(name).JSON())
	}
	s.Balanced(grants...)
}

// newDeveloper returns a user under balanced, with logins to a mirror and to GitHub, and a clone of acme/app.
func newDeveloper(t *testing.T, web *fakeweb.Web) (s *scratch, server string) {
	s, server = newWebUser(t, web), t.TempDir()
	web.Handle("github.com/", needing(madeUpGitHubToken, fakeweb.Git(t, server)))
	startMirror(t, s)
	s.Env = append(s.Env, "GITHUB_TOKEN="+madeUpGitHubToken)
	s.BalancedWithLogins()
	s.Files(map[string]string{".gitignore": "node_modules\n.venv\n__pycache__\n/app\n"})
	s.Bare(`git init -q; git add .; git commit -qm start; git clone -q --bare . ` + server + `/acme/app.git
		git remote add origin https://github.com/acme/app.git; git switch -qc topic`)
	return s, server
}

func TestProjectsWorkUnderBalancedWithNoPrompt(t *testing.T) {
	goCache := strings.TrimSpace(string(testkit.Must(exec.Command("go", "env", "GOCACHE").Output())))
	if !onFakeWeb(t, false, "GOCACHE="+goCache) { // so that the standard library is not built again
		return
	}
	web := fakeweb.Start(t)
	path := filepath.Dir(testkit.Program(t, "go")) + ":" + filepath.Dir(testkit.Program(t, "node")) + ":/usr/bin:/bin"
	for _, project := range []struct {
		name        string
		files       map[string]string
		work, serve string
	}{
		{"go", map[string]string{
			"go.mod": "module app\n\ngo 1.24\n",
			"main.go": `package main
				import ("fmt"; "net/http"; "a.test/greet")
				func page(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, greet.Text) }
				func main() { panic(http.ListenAndServe(":8000", http.HandlerFunc(page))) }`,
			"main_test.go": `package main
				import ("net/http"; "net/http/httptest"; "testing")
				func TestPage(t *testing.T) {
					if _, err := http.Get(httptest.NewServer(http.HandlerFunc(page)).URL); err != nil { t.Fatal(err) }
				}`,
		}, "go get a.test/greet; go build -o app .; go test -vet=off .", "./app"},
		{"node", map[string]string{
			"package.json": `{"name": "app", "scripts": {"build": "cp server.js built.js", "test": "node --test"}}`,
			"server.js":    `require("http").createServer((_, reply) => reply.end(require("greet"))).listen(8000)`,
			"a.test.js":    `require("assert").equal(require("greet"), "hello")`,
		}, "npm install greet; npm run build; npm test", "node built.js"},
		{"python", map[string]string{
			"server.py": "import greet, wsgiref.simple_server as w\n" +
				"w.make_server('', 8000, lambda _, start: (start('200 OK', []), [greet.TEXT.encode()])[1]).serve_forever()",
			"test_a.py": "import greet, unittest\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(greet.TEXT, 'hello')",
		}, "/usr/bin/python3 -m venv .venv; .venv/bin/pip install greet; .venv/bin/python -m compileall -ql .; .venv/bin/python -m unittest",
			".venv/bin/python server.py"},
	} {
		t.Run(project.name, func(t *testing.T) {
			web.ServeMux = http.NewServeMux()
			s, server := newDeveloper(t, web)
			s.Env = append(s.Env, "GOCACHE="+os.Getenv("GOCACHE"), "PATH="+path)
			s.Files(project.files)
			out := s.Contained(project.work + "\n" + project.serve + ` &
				echo "served $(curl -s --retry 60 --retry-connrefused --retry-delay 1 localhost:8000)"; kill $!
				git add .; git commit -qm work; git push origin topic`)
			wantText(t, out, "served hello")
			wantNoText(t, out, "wombat:")
			wantText(t, s.Bare("git -C "+server+"/acme/app.git log -1 topic"), "work")
			decisions := s.Decisions()
			isRefusal := func(decision string) bool { return !strings.HasPrefix(decision, "allow ") }
			if len(decisions) == 0 || slices.ContainsFunc(decisions, isRefusal) {
				t.Errorf("want allows and nothing else, but the log has %q", decisions)
			}
		})
	}
}

func TestAStandInCoversALoginAndNoFileThatCouldBeSaved(t *testing.T) {
	if !onFakeWeb(t, false) {
		return
	}
	const settings = "# mine\nnpmRegistryServer: https://mirror.test\n"
	const login = "npmAuthToken: " + madeUpMirrorToken + "\n"
	web := fakeweb.Start(t)
	for _, c := range []struct {
		mode, text string
		isReal     bool
	}{
		{"----", settings, false}, {"r---", settings, true}, {"r---", settings + login, false}, {"rw--", settings + login, true},
	} {
		s := newWebUser(t, web)
		testkit.Files(t, s.Dirs.User, map[string]string{"dotfiles/yarn.yml": c.text})
		must(t, os.Symlink("dotfiles/yarn.yml", s.Dirs.User+"/.yarnrc.yml"))
		s.Balanced(`{"resource": "filesystem/~/.yarnrc.yml", "mode": "`+c.mode+`"}`, `{"resource": "filesystem/~/dotfiles", "mode": "`+c.mode+`"}`)
		out := s.Contained("cat ~/.yarnrc.yml")
		if wantText(t, out, "mirror.test"); (out == c.text) != c.isReal || !c.isReal && strings.Contains(out, madeUpMirrorToken) {
			t.Errorf("under %s, a program reads:\n%s", c.mode, out)
		}
	}
}

// fakeGitHub answers what gh asks in order to list issues, and to open and merge a pull request.
func fakeGitHub(t *testing.T, done *lockedBuffer) http.Handler {
	repository := object{
		"id": "R_1", "name": "app", "owner": object{"login": "acme"}, "viewerPermission": "WRITE", "hasIssuesEnabled": true,
		"defaultBranchRef": object{"name": "main"},
	}
	pull := object{"id": "PR_1", "number": 7, "state": "OPEN", "url": "https://github.com/acme/app/pull/7", "mergeStateStatus": "CLEAN"}
	answers := []struct {
		asked string
		data  object
	}{
		{"WombatRepositories", object{"nodes": []object{{"repository": object{"nameWithOwner": "acme/app"}}}}},
		{"createPullRequest", object{"createPullRequest": object{"pullRequest": pull}}},
		{"mergePullRequest", object{"mergePullRequest": object{}}},
		{"IssueList", object{"repository": object{"hasIssuesEnabled": true, "issues": object{"nodes": []object{{"number": 1, "title": "A bug"}}}}}},
		{"PullRequestForBranch", object{"repository": object{"pullRequests": object{"nodes": []object{}}}}},
		{"PullRequestByNumber", object{"repository": object{"pullRequest": pull}}},
		{"repository(", object{"repository": repository}},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, reply := string(testkit.Must(io.ReadAll(r.Body))), object{"seen": r.Header.Get("Authorization"), "data": object{}}
		for _, answer := range answers {
			if strings.Contains(body, answer.asked) {
				fmt.Fprintln(done, answer.asked)
				reply = object{"data": answer.data}
				break
			}
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(t, reply))
	})
}

func TestGhAndGitUseALoginThatTheyNeverSee(t *testing.T) {
	gh := testkit.Must(filepath.EvalSymlinks(testkit.Program(t, "gh")))
	if !onFakeWeb(t, false, "PATH="+filepath.Dir(gh)+":"+os.Getenv("PATH")) {
		return
	}
	web, done := fakeweb.Start(t), new(lockedBuffer)
	s, _ := newDeveloper(t, web)
	web.Handle("api.github.com/", needing(madeUpGitHubToken, fakeGitHub(t, done)))
	testkit.Files(t, s.Dirs.User, map[string]string{
		".config/gh/hosts.yml": "github.com:\n  oauth_token: " + madeUpGitHubToken + "\n",
		".config/go/env":       "GOPROXY=http://me:" + madeUpMirrorToken + "@127.0.0.2:4873/go\n",
	})
	s.Env = append(s.Env, "GH_NO_UPDATE_NOTIFIER=1", "DO_NOT_TRACK=1")
	s.Grants("filesystem/$PROJECT rwxd", "secret/GH_TOKEN --x-", "github/acme/app rw--", "github/acme/app/main r---", "env/*TOKEN* ----")

	out := s.Contained(`git commit -qm work --allow-empty; git push -q origin topic
		gh issue list; gh pr create --head topic --title A --body B; gh api repos/acme/app/labels
		! gh pr merge 7 --merge; ! gh issue list -R acme/other; ! gh api -X DELETE repos/acme/app; ! git push origin topic:main`)
	wantText(t, out, "A bug", "pull/7", `"seen":"token `+secret.Placeholder("GH_TOKEN"),
		"write on github/acme/app and all below it", "read on github/acme/other", "delete on github/acme/app",
		"[remote rejected] topic -> main (wombat: denied")
	wantText(t, done.String(), "createPullRequest")
	wantNoText(t, done.String(), "mergePullRequest")

	// Every place that a contained program can read: its variables, the processes, and the files that are not the system's.
	out += s.Contained(`gh auth token; env; echo url=https://github.com | git credential fill; npm config ls; go env
		cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline 2>/dev/null || true
		grep -rsa made-up- "$HOME" . /run /tmp /etc || true`)
	log := string(testkit.Must(os.ReadFile(s.Dirs.AuditLog())))
	wantText(t, log, `"resource":"secret/GH_TOKEN"`)
	wantNoText(t, out+log, madeUpGitHubToken, madeUpMirrorToken, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+madeUpGitHubToken)))

	// A value that a program finds by other means is taken out of its output.
	s.Files(map[string]string{"notes.txt": madeUpGitHubToken + "\n"})
	wantList(t, strings.Fields(s.Contained("cat notes.txt; cat notes.txt >&2")), secret.Placeholder("GH_TOKEN"), secret.Placeholder("GH_TOKEN"))
}

func TestInitOffersTheUsersLogins(t *testing.T) {
	if !onFakeWeb(t, false) {
		return
	}
	s := newScratch(t)
	s.Env = append(s.Env, "PATH=/usr/bin:/bin", "GH_TOKEN="+madeUpGitHubToken)
	testkit.Files(t, s.Dirs.User, map[string]string{".npmrc": "//registry.npmjs.org/:_authToken=" + madeUpMirrorToken})
	s.Run("init", "--yes", "--no-secrets")
	wantText(t, s.Run("secret", "list"), "no secret")

	s.Grants("secret/NPM_* ----")
	out := s.Run("init", "--yes")
	wantText(t, out, "your login to github.com", "your login to registry.npmjs.org")
	wantText(t, s.Run("secret", "test"), "GH_TOKEN has a value", "NPM_SOURCE_TOKEN has a value")
	manifest, config := testkit.Must(os.ReadFile(s.Dirs.Manifest())), testkit.Must(os.ReadFile(s.Dirs.ConfigFile()))
	wantText(t, string(manifest), "secret/GH_TOKEN")
	wantNoText(t, out+string(manifest)+string(config), "made-up", `"secret/NPM_SOURCE_TOKEN"`)

	s.Run("config", "set", "contain", "false")
	s.Env = append(s.Env, "GH_TOKEN=")
	findings, _, _ := s.Try("doctor")
	wantText(t, findings, "the grant on secret/GH_TOKEN opens nothing", "export GH_TOKEN=")
}
