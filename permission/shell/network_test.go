package shell_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/testdata/testkit"
)

// TestDownloadersAgainstPrograms runs curl and wget against a server. Each request that arrives, each file
// that is sent and each that is saved must be denied by a grant on it, and the line allowed without that grant.
func TestDownloadersAgainstPrograms(t *testing.T) {
	testkit.Program(t, "curl")
	testkit.Program(t, "wget")
	const content = "CONTENT"
	var mu sync.Mutex
	var arrived []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		without := "r-xd"
		switch r.Method {
		case http.MethodGet, http.MethodHead:
			without = "-wxd"
		case http.MethodDelete:
			without = "rwx-"
		}
		arrived = append(arrived, "web/127.0.0.1"+strings.TrimSuffix(r.URL.Path, "/")+" "+without)
		if strings.Contains(string(body)+r.URL.RawQuery+r.Header.Get("X-A"), content) {
			arrived = append(arrived, "filesystem/$PROJECT/sent -wxd")
		}
		_, _ = io.WriteString(w, "answer")
	}))
	defer server.Close()

	for line := range strings.Lines(`curl %/a
		curl -I %/a %/b
		curl '%/{a,b}/c'
		curl %/a/../b
		curl -sSfLo out %/a
		curl -O %/a/name.txt
		curl -O '%/name?x=1'
		curl --output-dir dir -O %/name
		curl --remote-name-all %/a %/b
		curl -D head -c jar --url %/a
		curl -d @sent %/a
		curl -Gd @sent %/a
		curl --data-binary @sent %/a
		curl --data-urlencode x@sent %/a
		curl --json @sent %/a
		curl -H @sent %/a
		curl -F f=@sent %/a
		curl -F 'f=<sent' %/a
		curl -F 'f=@other,sent;type=text/plain' %/a
		curl -T sent %/a/
		curl -T '{other,sent}' %/a
		curl -XDELETE %/a
		curl -X PATCH %/a
		curl -d x %/a --next %/b
		curl -d x %/a --next -X DELETE %/b
		curl -X DELETE %/a --next -d x %/b
		curl -d x %/a --next -X GET %/b
		wget %/a/name
		wget %/a/
		wget '%/name?x=1'
		wget %/other
		wget -qO out %/a
		wget -nv -P dir %/name
		wget -o log --spider %/a
		wget -O- --post-file sent %/a
		wget -O- --post-data x %/a
		wget -O- --method DELETE %/a
		wget -O- --method=put --body-file=sent %/a`) {
		line = strings.ReplaceAll(strings.TrimSpace(line), "%", server.URL)
		files := map[string]string{"sent": "X-A:" + content, "other": "x", "dir/old": ""}
		w, before := newWorld(t, files), newWorld(t, files)
		w.run(line)
		mu.Lock()
		denials := arrived
		arrived = nil
		mu.Unlock()
		if len(denials) == 0 {
			t.Errorf("%s: no request arrived", line)
		}
		for _, file := range slices.Concat(must(filepath.Glob(w.project+"/*")), must(filepath.Glob(w.project+"/dir/*"))) {
			name := must(filepath.Rel(w.project, file))
			if _, err := os.Stat(filepath.Join(before.project, name)); err != nil {
				denials = append(denials, "filesystem/$PROJECT/"+name+" r-xd")
			}
		}
		before.want(before.checker("web/127.0.0.1 rwxd"), permission.Allow, line)
		for _, denial := range denials {
			if before.checker("web/127.0.0.1 rwxd", denial).Check(bashCall(line)).Verdict != permission.Deny {
				t.Errorf("%s: not denied by %s", line, denial)
			}
		}
	}
}

// TestRsyncAgainstProgram compares the files that rsync is said to read and write with those that it copies.
func TestRsyncAgainstProgram(t *testing.T) {
	testkit.Slow(t)
	testkit.Program(t, "rsync")
	names := strings.Fields("a.key .env gen/b.go deep/gen/c.go deep/gen/c.txt deep/top top")
	files := map[string]string{"skip": "*.go\n# comment\ntop\n"}
	for _, name := range names {
		files["src/"+name] = "text"
	}
	for _, options := range []string{
		"-a", "-a --exclude=*.key", "-r --exclude=gen/", "-a --exclude=top/", "-a --exclude=/top", "-a --exclude=/src/top", "-a --exclude='gen/*.go'", "-a --exclude='deep/**'",
		"-a --exclude='.env '", `-a --exclude='\.env'`, `-a --exclude=$'x\n.env'`, "-a --exclude='{top,.env}'", "-a --exclude='[a.]env'", "-a --exclude-from=skip", "-an",
	} {
		for source, landing := range map[string]string{"src": "out/src/", "src/": "out/"} {
			line := "rsync " + options + " " + source + " out"
			w, before := newWorld(t, files), newWorld(t, files)
			w.run(line)
			for _, name := range names {
				_, err := os.Stat(filepath.Join(w.project, landing, name))
				for _, grant := range []string{"src/" + name + " ----", landing + name + " r---"} {
					if denied := before.checker("filesystem/$PROJECT/"+grant).Check(bashCall(line)).Verdict == permission.Deny; denied != (err == nil) {
						t.Errorf("%s: denied by %s is %v, but the copy gives %v", line, grant, denied, err)
					}
				}
			}
		}
	}
}
