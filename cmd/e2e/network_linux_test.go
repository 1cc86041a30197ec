package e2e

import (
	"bufio"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/wombat/wombat/gateway/sandbox/secret"
	"github.com/wombat/wombat/permission/preset"
	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

// onFakeWeb is testkit.Offline on a machine where the tests' names lead to their own fakes.
func onFakeWeb(t *testing.T, asNobody bool, env ...string) bool {
	testkit.Slow(t)
	return testkit.Offline(t, testkit.Isolation{
		Binaries: []string{"cmd/wombat"}, Nobody: asNobody, Env: env,
		Hosts: testkit.PublicAddress + " a.test docs.a.test b.test github.com api.github.com\n" + testkit.PrivateAddress + " nas.local",
	})
}

// newWebUser returns a user who trusts the fake web, and for whom every ask is a refusal.
func newWebUser(t testing.TB, web *fakeweb.Web) *scratch {
	s := newScratch(t)
	t.Cleanup(func() { s.Bare("chmod -R u+rwx " + s.Dirs.User) }) // caches hold directories that cannot be written
	s.Config(object{"approvals": "deny"})
	s.Env = append(s.Env, "SSL_CERT_FILE="+web.CAFile)
	testkit.Files(t, s.Dirs.User, map[string]string{".gitconfig": "[user]\nname = A\nemail = a@a.test\n[init]\ndefaultBranch = main"})
	return s
}

// Balanced writes the balanced preset as the manifest, with some more grants.
func (s *scratch) Balanced(grants ...string) {
	text, _ := preset.Get("balanced")
	more := `"grants": [` + strings.Join(append(grants, ""), ",")
	must(s.t, os.WriteFile(s.Dirs.Manifest(), []byte(strings.Replace(string(text), `"grants": [`, more, 1)), 0o600))
}

// Contained runs a script under wombat run, and returns all that it printed.
func (s *scratch) Contained(script string) string {
	s.t.Helper()
	out, err := s.Command("run", "--", "sh", "-ec", script).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// Bare runs a script in the project, outside any sandbox.
func (s *scratch) Bare(script string) string {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.Project, s.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// What reaches a server is what explain allows, and the other way round.
func TestGeneratedRequestsAgreeWithExplain(t *testing.T) {
	if !onFakeWeb(t, true) {
		return
	}
	web := fakeweb.Start(t)
	hosts := []string{"a.test", "docs.a.test", "b.test", "nas.local", "localhost", "127.0.0.1", testkit.PrivateAddress}
	patterns := append([]string{"*", "*", "*.test", "*.a.test", "a.test:443", "b.test:80"}, hosts...)
	outcomes := map[bool]int{}
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		mode := func() string { return pick("----", "r---", "r---", "rw--", "rw-d", "rw-d", "-w--", "r--d") }
		grants := []string{"filesystem/$PROJECT r---", "github " + mode(), "github/acme/api " + mode(), "github/acme/*/main " + mode()}
		for range 10 {
			grants = append(grants, "web/"+pick(patterns...)+pick("", "", "", "/x", "/x/y", "/*/y", "/**/z")+" "+mode())
		}
		s := newWebUser(t, web)
		s.Grants(grants...)

		var requests, script []string
		for i := range 30 {
			host, scheme := pick(hosts...), pick("http", "https")
			if net.ParseIP(host) != nil {
				scheme = "http"
			}
			address := scheme + "://" + host + pick("/", "/x", "/x/y", "/x/y/z", "/w/y", "/w%2F..%2Fx", "/%78", "/x;v/y", "/w/../x")
			if random.IntN(5) == 0 {
				address = "https://api.github.com/repos/acme/" + pick("api", "web") + pick("/issues", "/git/refs/heads/main", "/hooks")
			}
			method := pick("GET", "GET", "POST", "PUT", "DELETE")
			requests = append(requests, fmt.Sprintf("%s %s?%d-%d", method, address, seed, i))
			script = append(script, fmt.Sprintf("curl -s --path-as-is -X %s '%s?%d-%d' || true", method, address, seed, i))
		}
		out := s.Contained(strings.Join(script, "\n"))
		for _, request := range requests {
			_, mark, _ := strings.Cut(request, "?")
			arrived := slices.ContainsFunc(web.Seen(), func(seen string) bool { return strings.Contains(seen, "?"+mark+" ") })
			explanation := s.Run("explain", "--request", request)
			if outcomes[arrived]++; arrived != strings.HasPrefix(explanation, "allow") {
				t.Fatalf("seed %d: %s: arrived is %v, but explain says\n%s\nunder %q\n%s", seed, request, arrived, explanation, grants, out)
			}
		}
	}
	if outcomes[true] < 40 || outcomes[false] < 40 {
		t.Errorf("%d requests arrived and %d did not, which tests too little of one", outcomes[true], outcomes[false])
	}
}

// The names here are not in /etc/hosts, so they go by the sandbox's DNS. The fake web is the user's proxy to them.
func TestClientsNeedNoSettingsOfTheirOwn(t *testing.T) {
	if !onFakeWeb(t, false) {
		return
	}
	web := fakeweb.Start(t)
	s := newWebUser(t, web)
	s.Env = append(s.Env, "HTTPS_PROXY="+web.Proxy(t))
	s.Balanced(`{"resource": "web/named.test", "mode": "r---"}`)
	out := s.Contained(`curl -sS https://named.test:8443/curl; wget -qO- https://named.test/wget
		node -e 'fetch("https://named.test/node").then(r => r.text()).then(console.log)'
		/usr/bin/python3 -c 'import urllib.request as u; print(u.urlopen("https://named.test/python").read())'
		curl -s -d x https://named.test/ >/dev/null; curl -s https://other.test >/dev/null; curl -s http://[fd00::1]:81/ >/dev/null; env`)
	wantText(t, out, "named.test:8443/curl", "named.test/wget", "named.test/node", "named.test/python",
		`write on web/named.test (grant "web/named.test" is r---)`, "read on web/other.test", "read on web/[fd00::1]:81")
	wantNoText(t, out, "HTTPS_PROXY")
}

func TestLocalPortsLeadBothWays(t *testing.T) {
	if !onFakeWeb(t, false) {
		return
	}
	web := fakeweb.Start(t)
	s := newWebUser(t, web)
	s.Grants("filesystem/$PROJECT r---", "web/localhost:80/api r---")
	s.Files(map[string]string{"serve.js": `
		const serve = (port, host) => new Promise(done =>
			require("http").createServer((_, reply) => reply.end("inside " + port + "\n")).listen(port, host, done))
		Promise.all([serve(3000), serve(3001, "127.0.0.1"), serve(3002, "::1"), serve(7842)]).then(() => console.log("ready"))`})
	out := s.Contained(`curl -s localhost/api/a; curl -s localhost/admin; curl -s localhost:3000 || echo "status $?"`)
	wantText(t, out, "GET localhost/api/a", "rule: read on web/localhost/admin", "status 7")

	cmd := s.Command("run", "--", "sh", "-c", "node serve.js & read _; curl -s localhost:3001; kill $!; read _")
	input, output := testkit.Must(cmd.StdinPipe()), bufio.NewReader(testkit.Must(cmd.StdoutPipe()))
	must(t, cmd.Start())
	defer cmd.Wait() //nolint:errcheck // its last read fails
	defer input.Close()
	wantText(t, testkit.Must(output.ReadString('\n')), "ready")
	for _, address := range []string{"127.0.0.1:3000", "[::1]:3000", "localhost:3001", "localhost:3002"} {
		response, err := http.Get("http://" + address)
		must(t, err)
		wantText(t, string(testkit.Must(io.ReadAll(response.Body))), "inside "+address[len(address)-4:])
		response.Body.Close()
	}
	for _, address := range []string{testkit.PublicAddress + ":3000", "127.0.0.1:7842"} {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			t.Errorf("a contained server has %s", address)
		}
	}
	fmt.Fprintln(input)
	wantText(t, testkit.Must(output.ReadString('\n')), "inside 3001") // its own server needs no grant
	eventually(t, "the port is free again", func() bool {
		listener, err := net.Listen("tcp", "127.0.0.1:3000")
		return err == nil && listener.Close() == nil
	})
}

// serveGitOverSSH runs the commands of whoever has the user's key, in root.
func serveGitOverSSH(t *testing.T, s *scratch, root string) {
	_, key, _ := ed25519.GenerateKey(nil)
	signer := testkit.Must(ssh.NewSignerFromKey(key))
	testkit.Files(t, s.Dirs.User+"/.ssh", map[string]string{
		"key":   string(pem.EncodeToMemory(testkit.Must(ssh.MarshalPrivateKey(key, "")))),
		"hosts": "github.com " + string(ssh.MarshalAuthorizedKey(signer.PublicKey())),
		"config": fmt.Sprintf("Host work\nHostName github.com\nHost *\nIdentityFile %[1]s/key\nUserKnownHostsFile %[1]s/hosts\n",
			s.Dirs.User+"/.ssh"),
	})
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !slices.Equal(offered.Marshal(), signer.PublicKey().Marshal()) {
			return nil, os.ErrPermission
		}
		return nil, nil
	}}
	config.AddHostKey(signer)
	session := func(channel ssh.Channel, requests <-chan *ssh.Request) {
		defer channel.Close()
		for request := range requests {
			var asked struct{ Command string }
			if request.Type != "exec" || ssh.Unmarshal(request.Payload, &asked) != nil {
				continue
			}
			_ = request.Reply(true, nil)
			cmd := exec.Command("sh", "-c", asked.Command)
			cmd.Dir, cmd.Stdout = root, channel
			input := testkit.Must(cmd.StdinPipe())
			go func() {
				_, _ = io.Copy(input, channel)
				input.Close()
			}()
			_ = cmd.Run() // git reports what went wrong
			_, _ = channel.SendRequest("exit-status", false, make([]byte, 4))
			return
		}
	}
	listener := testkit.Must(net.Listen("tcp", ":22"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				_, channels, requests, err := ssh.NewServerConn(conn, config)
				if err != nil {
					return
				}
				go ssh.DiscardRequests(requests)
				for offer := range channels {
					if channel, requests, err := offer.Accept(); err == nil {
						go session(channel, requests)
					}
				}
			}()
		}
	}()
}

func TestGitOverSSHKeepsTheKeyOutside(t *testing.T) {
	if !onFakeWeb(t, false) {
		return
	}
	s, server := newWebUser(t, fakeweb.Start(t)), t.TempDir()
	s.Balanced()
	serveGitOverSSH(t, s, server)
	s.Bare(`git init -q; git commit -qm start --allow-empty; git clone -q --bare . ` + server + `/acme/app.git
		git remote add origin git@github.com:acme/app.git; git remote add alias git@work:acme/app.git
		git switch -qc topic; git commit -qm one --allow-empty; git commit -qm two --allow-empty`)
	for _, step := range []struct{ line, refusal string }{
		{"git push origin topic~1:refs/heads/topic", ""},
		{"git push alias topic:other", ""},
		{"git push origin topic", ""}, // only the server knows that this goes forward
		{"git push origin topic", ""},
		{"git fetch origin", ""},
		{"git push alias topic:main", "[remote rejected] topic -> main (wombat: denied: this would write to the branch main of acme/app"},
		{"git push -f origin main:topic", "delete on github/acme/app/topic"},
		{"make -s -f /dev/null --eval=a:;@git\tpush\torigin\ttopic:hidden", "execute on secret/@SSH"},
		{"git archive --remote=origin main", "only for git's fetch and push"},
	} {
		_, stderr, code := s.Try(append([]string{"run", "--"}, strings.Split(step.line, " ")...)...)
		if (code != 0) != (step.refusal != "") || !strings.Contains(stderr, step.refusal) {
			t.Errorf("%s: exit %d\n%s", step.line, code, stderr)
		}
	}
	wantList(t, strings.Fields(s.Bare("git -C "+server+"/acme/app.git branch --format='%(refname:short):%(subject)'")),
		"main:start", "other:two", "topic:two")
}

func TestAContainedServerIsNeverHandedASecret(t *testing.T) {
	if !onFakeWeb(t, false) {
		return
	}
	s := newWebUser(t, fakeweb.Start(t))
	s.Config(object{"secrets": object{"KEY": object{"env": "KEY", "hosts": []string{"localhost:3000"}}}})
	s.Env = append(s.Env, "KEY=made-up-key")
	s.Balanced(`{"resource": "secret", "mode": "--x-"}`)
	s.Files(map[string]string{"serve.js": `require("http").createServer((request, reply) =>
		reply.end("length " + request.headers.authorization.length + "\n")).listen(3000)`})
	out := s.Contained(`node serve.js &
		curl -s --retry 60 --retry-connrefused --retry-delay 1 -H "Authorization: $KEY" localhost:3000
		curl -s --proxy proxy.test:3128 -H "Authorization: $KEY" localhost:3000; kill $!`)
	wantText(t, out, fmt.Sprint("length ", len(secret.Placeholder("KEY"))), "leads back into the sandbox")
}
