package e2e

import (
	"bytes"
	"crypto/ed25519"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/credential/issuer/store"
	"github.com/wombat/wombat/credential/signoff"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/testdata/testkit"
)

// leadsKey is the approver's key of a teamLead.
var leadsKey = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{7}, ed25519.SeedSize))

// teamLead is an admin who calls the issuer's API as its pages do, with no browser.
type teamLead struct {
	t       testing.TB
	address string
	session *http.Cookie
}

func signInLead(t testing.TB, db, address string) teamLead {
	ctx, passkey := t.Context(), store.Passkey{ID: "key", PersonID: "lead", Person: "Lead"}
	people := testkit.Must(store.Open(ctx, db))
	defer people.Close()
	invitation := testkit.Must(people.Invite(ctx, store.Invitation{TeamID: store.FirstTeam}, time.Hour))
	must(t, people.Join(ctx, invitation, passkey))
	session := testkit.Must(people.SignIn(ctx, passkey, time.Hour))
	return teamLead{t, address, &http.Cookie{Name: "wombat-session", Value: session}}
}

func (l teamLead) call(method, path string, form any) []byte {
	l.t.Helper()
	request := testkit.Must(http.NewRequest(method, l.address+"/api/"+path, strings.NewReader(encode(l.t, form))))
	request.Header.Set("Content-Type", "application/json")
	request.AddCookie(l.session)
	response, err := http.DefaultClient.Do(request)
	must(l.t, err)
	defer response.Body.Close()
	body := testkit.Must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		l.t.Fatalf("%s %s: %s %.300s", method, path, response.Status, body)
	}
	return body
}

// asks waits until the Asks page has count of them.
func (l teamLead) asks(count int) []store.Ask {
	l.t.Helper()
	var page struct {
		Asks []store.Ask `json:"asks"`
	}
	eventually(l.t, "the asks are on the page", func() bool {
		must(l.t, json.Unmarshal(l.call(http.MethodGet, "asks", nil), &page))
		return len(page.Asks) == count
	})
	return page.Asks
}

func (l teamLead) answer(row store.Ask, approved bool) {
	l.t.Helper()
	ask := testkit.Must(signoff.Document(row.Document).Parse())
	claims := signoff.Answer{
		Ask: row.ID, Gateway: ask.Gateway, Nonce: ask.Nonce, Expires: ask.Expires.Unix(), Approved: approved, Name: "Lead",
	}
	options := new(jose.SignerOptions).WithType("wombat-answer+jwt").WithHeader("kid", didkey.Gateway(leadsKey).String())
	signer := testkit.Must(jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: leadsKey}, options))
	signed := testkit.Must(testkit.Must(signer.Sign([]byte(encode(l.t, claims)))).CompactSerialize())
	l.call(http.MethodPost, "asks/"+row.ID, object{"answer": signed})
}

// underApprover starts an issuer, and returns a user whose asks go to its lead, with the flags for that.
func underApprover(s *scratch, grants ...object) (lead teamLead, flags []string) {
	db := s.t.TempDir() + "/issuer.db"
	settings := object{"approvers": []string{didkey.Gateway(leadsKey).String()}}
	manifest := encode(s.t, object{"version": "0.1", "gateway": settings, "grants": grants})
	flags = issueManifest(s, manifest, db, "job", "")
	address := "http://" + startReplica(s.t, db).Address
	flags[len(flags)-1] = address
	return signInLead(s.t, db, address), flags
}
