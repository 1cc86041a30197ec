package server

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/credential/signoff"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/testdata/testkit"
)

var approverKey = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{7}, 32))

func newAsk(nonce string) signoff.Ask {
	return signoff.Ask{
		Gateway: didkey.Gateway(gatewayKey).String(), Nonce: nonce, Expires: time.Now().Add(time.Minute),
		Approvers: []string{didkey.Gateway(approverKey).String()}, Machine: "ann@laptop", Summary: "claude wants to deploy",
	}
}

// machine sends a request with a token and a proof.
func (f *fixture) machine(method, path string, token fetch.Token, key ed25519.PrivateKey, body any) answer {
	r := httptest.NewRequest(method, publicURL+path, bytes.NewReader(testkit.Must(json.Marshal(body))))
	if err := fetch.Authorize(r, token, key); err != nil {
		f.t.Fatal(err)
	}
	return f.send(r)
}

func (f *fixture) ask(token fetch.Token, ask signoff.Ask) answer {
	return f.machine(http.MethodPost, fetch.AgentPath(token.AgentID, signoff.Path), token, gatewayKey, ask)
}

func idOf(ask signoff.Ask) string { return signoff.Document(testkit.Must(json.Marshal(ask))).ID() }

func approval(key ed25519.PrivateKey, ask signoff.Ask) object {
	options := new(jose.SignerOptions).WithType("wombat-answer+jwt").WithHeader("kid", didkey.Gateway(key).String())
	signer := testkit.Must(jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, options))
	claims := signoff.Answer{Ask: idOf(ask), Gateway: ask.Gateway, Nonce: ask.Nonce, Expires: ask.Expires.Unix(), Approved: true}
	return object{"answer": testkit.Must(testkit.Must(signer.Sign(testkit.Must(json.Marshal(claims)))).CompactSerialize())}
}

func TestAnAskIsAnsweredOnce(t *testing.T) {
	f := newFixture(t, Config{})
	token, other, ask := f.issue(), f.issue(), newAsk("1")
	route, signed := "asks/"+idOf(ask), approval(approverKey, ask)
	poll := func(method string, token fetch.Token) string {
		path := fetch.AgentPath(token.AgentID, route)
		return decode[signoff.Status](f.machine(method, path, token, gatewayKey, nil)).Answer
	}
	f.ask(token, ask).want(http.StatusOK)
	poll(http.MethodDelete, other)

	lead := f.session
	f.session = f.join(testkit.Must(f.Store.AddTeam(t.Context(), "other")).ID, "Outsider")
	f.api("GET asks", nil).want(http.StatusOK, `"asks":[]`)
	f.api("GET "+route, nil).want(http.StatusNotFound)
	f.api("POST "+route, signed).want(http.StatusNotFound)

	f.session = lead
	f.api("POST "+route, approval(gatewayKey, ask)).want(http.StatusUnprocessableEntity, "not one of the manifest's approvers")
	f.api("POST "+route, approval(approverKey, newAsk("2"))).want(http.StatusUnprocessableEntity, "another ask")
	f.api("POST "+route, signed).want(http.StatusOK)
	f.api("POST "+route, signed).want(http.StatusNotFound, "no longer waiting")
	f.api("GET events", nil).want(http.StatusOK, `"actor":"Lead","action":"approved a call of"`)
	if poll(http.MethodGet, token) != signed["answer"] || poll(http.MethodGet, other) != "" {
		t.Error("the answer did not reach its gateway, and that one alone")
	}

	f.ask(token, newAsk("3")).want(http.StatusOK)
	f.Store.Now = func() time.Time { return time.Now().Add(2 * time.Minute) }
	f.api("GET asks", nil).want(http.StatusOK, `"asks":[]`)
	if err := f.Store.Sweep(t.Context()); err != nil || poll(http.MethodGet, token) != "" {
		t.Errorf("an expired ask is kept: %v", err)
	}
}

func TestBadAsksAreRefusedWithTheCause(t *testing.T) {
	f := newFixture(t, Config{})
	token := f.issue()
	changed := func(change func(*signoff.Ask)) answer {
		ask := newAsk("")
		change(&ask)
		return f.ask(token, ask)
	}
	changed(func(a *signoff.Ask) { a.Gateway = a.Approvers[0] }).want(http.StatusForbidden, "another gateway's")
	changed(func(a *signoff.Ask) { a.Expires = a.Expires.Add(signoff.Lifetime + time.Minute) }).
		want(http.StatusBadRequest, "within 30m")
	changed(func(a *signoff.Ask) { a.Details = strings.Repeat("x", signoff.MaxAsk) }).want(http.StatusRequestEntityTooLarge, "256 KiB")
	for i := range 32 {
		f.ask(token, newAsk(fmt.Sprint(i))).want(http.StatusOK)
	}
	f.ask(token, newAsk("last")).want(http.StatusConflict, "32 calls")

	other := f.issue()
	for i := range 19 {
		f.ask(other, newAsk(fmt.Sprint("other ", i))).want(http.StatusOK)
	}
	if listed := f.api("GET asks", nil).want(http.StatusOK, `"more":true`).Body.String(); strings.Count(listed, `"document"`) != 50 {
		t.Errorf("want 50 asks in %s", listed)
	}
}

func TestTheWebhookGetsAMachinesWordsAsText(t *testing.T) {
	messages := make(chan []byte, 4)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		messages <- testkit.Must(io.ReadAll(r.Body))
	}))
	defer receiver.Close()
	f := newFixture(t, Config{Webhook: testkit.Must(NewWebhook(receiver.URL))})
	token, ask := f.issue(), newAsk("1")
	ask.Summary, ask.Details = "<!channel> "+strings.Repeat("&", 5000), "an argument"
	f.ask(token, ask).want(http.StatusOK)

	var message struct {
		Text   string
		Blocks []struct{ Text struct{ Type, Text string } }
	}
	body := <-messages
	if err := json.Unmarshal(body, &message, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	words := message.Blocks[0].Text
	if words.Type != "plain_text" || !strings.HasPrefix(words.Text, "ann@laptop: &lt;!channel&gt;") || len(words.Text) > 3000 {
		t.Errorf("the first block is %+v", words)
	}
	if !strings.Contains(message.Text, publicURL+"/#/asks/"+idOf(ask)) || bytes.Contains(body, []byte(ask.Details)) {
		t.Errorf("want a link and no details in %s", body)
	}
	if _, err := NewWebhook("http://hooks.example/secret"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a webhook without TLS: %v", err)
	}
}
