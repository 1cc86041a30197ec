package e2e

import (
	"database/sql"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	devtools "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/webauthn"
	"github.com/chromedp/chromedp"
	_ "github.com/ncruces/go-sqlite3/driver"
	"mvdan.cc/sh/v3/shell"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/browser"
)

// replica is one running wombat-issuer.
type replica struct {
	Address        string // host:port
	Stdout, Stderr lockedBuffer
	// Kill ends it at once, and waits for that.
	Kill func()
}

func startReplica(t testing.TB, db string, args ...string) *replica {
	t.Helper()
	r := new(replica)
	cmd := exec.Command(testkit.Binary(t, "cmd/wombat-issuer"), append([]string{"serve", "--listen", "127.0.0.1:0", "--db", db}, args...)...)
	cmd.Stdout, cmd.Stderr = &r.Stdout, &r.Stderr
	must(t, cmd.Start())
	r.Kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		} else if err := cmd.Wait(); err != nil {
			t.Errorf("wombat-issuer: %v\n%s", err, &r.Stderr)
		}
	})
	r.Address = awaitMatch(t, &r.Stderr, `"address":"(.*?)"`)
	return r
}

func awaitMatch(t testing.TB, output *lockedBuffer, pattern string) string {
	t.Helper()
	var match []string
	eventually(t, "the issuer prints "+pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(output.String())
		return match != nil
	})
	return match[1]
}

// issuerCommand runs wombat-issuer on a database, and returns what it prints.
func issuerCommand(t testing.TB, db string, args ...string) string {
	t.Helper()
	out, err := exec.Command(testkit.Binary(t, "cmd/wombat-issuer"), append(args, "--db", db)...).CombinedOutput()
	if err != nil {
		t.Fatalf("wombat-issuer %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

// editDatabase does what someone with access to the issuer's SQLite file could.
func editDatabase(t testing.TB, path, query string, args ...any) {
	t.Helper()
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	defer db.Close()
	result, err := db.Exec(query, args...)
	must(t, err)
	if changed, _ := result.RowsAffected(); changed == 0 {
		t.Fatalf("%s changed nothing", query)
	}
}

// GatewayDID creates the user's gateway key, and returns its DID.
func (s *scratch) GatewayDID() string {
	return regexp.MustCompile(`did:key:\w+`).FindString(s.Run("--keygen"))
}

// arguments reads a wombat command as a shell would, and returns what follows the program.
func arguments(t testing.TB, command string) []string {
	t.Helper()
	words, err := shell.Fields(command, nil)
	if err != nil || len(words) < 2 || words[0] != "wombat" {
		t.Fatalf("not a wombat command: %q (%v)", command, err)
	}
	return words[1:]
}

// issuerSite is an issuer behind a proxy that records every request, and a browser with a passkey device.
type issuerSite struct {
	*browser.Page
	t        testing.TB
	URL, DB  string
	Replica  *replica
	Requests lockedBuffer
	// LoseAnswer makes the proxy forward the next signing, and drop its answer.
	LoseAnswer atomic.Bool
	device     webauthn.AuthenticatorID
}

// openIssuer starts an issuer, and opens its set-up link.
func openIssuer(t testing.TB, hasPRF bool) *issuerSite {
	return openIssuerOn(t, filepath.Join(t.TempDir(), "issuer.db"), hasPRF)
}

func openIssuerOn(t testing.TB, db string, hasPRF bool) *issuerSite {
	site := &issuerSite{t: t, DB: db}
	front := httptest.NewUnstartedServer(nil)
	site.URL = "http://" + strings.Replace(front.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	site.Replica = startReplica(t, site.DB, "--public-url", site.URL)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: site.Replica.Address})
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		dump, _ := httputil.DumpRequest(r, true)
		_, _ = site.Requests.Write(dump)
		if strings.HasSuffix(r.URL.Path, "/credentials") && site.LoseAnswer.Swap(false) {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		forward.ServeHTTP(w, r)
	})
	front.Start()
	t.Cleanup(front.Close)

	site.Page = browser.Start(t)
	must(t, chromedp.Listen(site.Context, func(event any) {
		sent, ok := event.(*network.EventRequestWillBeSent)
		// Chromium draws the icon of a date field from a data: URL of its own.
		if ok && !strings.HasPrefix(sent.Request.URL, site.URL+"/") && !strings.HasPrefix(sent.Request.URL, "data:image/svg") {
			t.Errorf("the page asked for %s", sent.Request.URL)
		}
	}))
	_, err := chromedp.Call(site.Context, webauthn.Enable, webauthn.EnableParams{})
	must(t, err)
	site.SwapDevice(hasPRF)
	site.Do(chromedp.Navigate(awaitMatch(t, &site.Replica.Stdout, `link: (\S+)\n`)))
	site.Heading("Set up your issuer")
	return site
}

// SwapDevice throws away the passkey device, and plugs in an empty one.
func (site *issuerSite) SwapDevice(hasPRF bool) {
	if site.device != "" {
		_, err := chromedp.Call(site.Context, webauthn.RemoveVirtualAuthenticator, webauthn.RemoveVirtualAuthenticatorParams{AuthenticatorID: site.device})
		must(site.t, err)
	}
	added, err := chromedp.Call(site.Context, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{
		Options: &webauthn.VirtualAuthenticatorOptions{
			Protocol: webauthn.AuthenticatorProtocolCtap2, Ctap2version: webauthn.Ctap2versionCtap21, Transport: webauthn.AuthenticatorTransportInternal,
			HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true, HasPrf: hasPRF,
			DefaultBackupEligibility: hasPRF, DefaultBackupState: hasPRF, // a synced passkey, or else an old security key
		}})
	must(site.t, err)
	site.device = added.AuthenticatorID
}

// Heading waits for a screen.
func (site *issuerSite) Heading(text string) { site.t.Helper(); site.WaitText("h1", text) }

// Go opens a route afresh, and waits for its heading.
func (site *issuerSite) Go(route, heading string) {
	site.t.Helper()
	browser.Run(site.Page, chromedp.Evaluate[bool]("(document.querySelector('main').replaceChildren(), location.hash = "+encode(site.t, route)+
		", dispatchEvent(new Event('hashchange')))"))
	site.Heading(heading)
}

// Press works a link or button by keyboard: it tabs until the one with that text has the focus, and presses Enter.
func (site *issuerSite) Press(text string) {
	site.t.Helper()
	site.WaitText("a, button, summary", text)
	for range 300 {
		switch browser.Run(site.Page, chromedp.Evaluate[string]("document.activeElement.matches('a, button, summary') ? document.activeElement.innerText : ''")) {
		case text:
			site.Do(chromedp.KeyEvent("\r"))
			return
		case "Skip the table":
			site.Do(chromedp.KeyEvent("\r"))
		default:
			site.Do(chromedp.KeyEvent("\t"))
		}
	}
	site.t.Fatalf("the keyboard does not reach %q in:\n%s", text, site.Text("body"))
}

// Fill sets the last control of that name, as pasting or choosing would.
func (site *issuerSite) Fill(name, value string) {
	site.t.Helper()
	browser.Run(site.Page, chromedp.PollFunction[bool](`(name, value) => {
		const control = [...document.getElementsByName(name)].at(-1);
		if (!control) return false;
		control.value = value;
		return ['input', 'change'].every((type) => control.dispatchEvent(new Event(type, { bubbles: true })));
	}`, chromedp.WithPollingArgs(name, value)))
}

// Shown returns a text that the page offers for copying.
func (site *issuerSite) Shown(name string) string {
	site.t.Helper()
	return browser.Run(site.Page, chromedp.PollFunction[string](
		"(name) => document.querySelector(`[data-name=${name}]`)?.textContent", chromedp.WithPollingArgs(name)))
}

// Downloads makes the browser save files, and returns what presses a button and gives the path of its file.
func (site *issuerSite) Downloads() func(button, name string) string {
	dir := site.t.TempDir()
	_, err := chromedp.Call(site.Context, devtools.SetDownloadBehavior,
		devtools.SetDownloadBehaviorParams{Behavior: devtools.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir})
	must(site.t, err)
	return func(button, name string) string {
		site.Press(button)
		path := filepath.Join(dir, name)
		eventually(site.t, name+" is saved", func() bool {
			info, err := os.Stat(path)
			return err == nil && info.Size() > 0
		})
		return path
	}
}

// Join fills in a set-up link or an invitation.
func (site *issuerSite) Join(name string) {
	site.t.Helper()
	site.Fill("name", name)
	site.Press("Create a passkey")
	site.Heading("Agents")
}

// Register adds an agent, and returns its id from the editor's route.
func (site *issuerSite) Register(name, gateway string) string {
	site.t.Helper()
	site.Go("#/register", "Register an agent")
	site.Fill("name", name)
	site.Fill("subject", gateway)
	site.Press("Register")
	site.Heading("Grants for " + name)
	return strings.TrimPrefix(browser.Run(site.Page, chromedp.Evaluate[string]("location.hash")), "#/edit/")
}

// Draft types a manifest with one grant into the editor.
func (site *issuerSite) Draft(resource, mode string) {
	site.t.Helper()
	site.Press("JSON")
	site.Fill("manifest", encode(site.t, object{"version": "0.1", "grants": []object{{"resource": resource, "mode": mode}}}))
}
