package signoff

import (
	"bytes"
	"crypto/ed25519"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/credential"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/testdata/testkit"
)

func key(seed byte) ed25519.PrivateKey { return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, 32)) }
func did(seed byte) string             { return didkey.Gateway(key(seed)).String() }

// The seeds of the keys.
const gateway, approver, stranger = 1, 2, 3

// draft is an answer before it is signed.
type draft struct {
	Answer
	kind          jose.ContentType
	signer, named byte
}

func (d draft) sign() string {
	options := new(jose.SignerOptions).WithType(d.kind).WithHeader("kid", did(d.named))
	signer := testkit.Must(jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key(d.signer)}, options))
	return testkit.Must(testkit.Must(signer.Sign(testkit.Must(json.Marshal(d.Answer)))).CompactSerialize())
}

func TestOnlyTheRightAnswerCounts(t *testing.T) {
	now := time.Now()
	ask := Ask{
		Gateway: did(gateway), Nonce: "n", Expires: now.Add(time.Minute), Details: "make deploy",
		Approvers: []string{did(approver), did(gateway)},
	}
	document := Document(testkit.Must(json.Marshal(ask)))
	right := draft{
		Answer{Ask: document.ID(), Gateway: ask.Gateway, Nonce: "n", Expires: now.Add(time.Hour).Unix(), Approved: true},
		answerType, approver, approver,
	}
	if answer, err := document.Verify(right.sign(), now); err != nil || !answer.Approved || answer.Key != did(approver) {
		t.Fatalf("got %+v, %v", answer, err)
	}
	refuse := func(signed string, at time.Time, cause string) {
		t.Helper()
		if answer, err := document.Verify(signed, at); err == nil || answer.Approved || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %+v, %v", cause, answer, err)
		}
	}
	for cause, change := range map[string]func(*draft){
		"not one of the manifest's": func(d *draft) { d.signer, d.named = stranger, stranger },
		"signature does not hold":   func(d *draft) { d.signer = stranger },
		"the gateway that asks":     func(d *draft) { d.signer, d.named = gateway, gateway },
		"another gateway":           func(d *draft) { d.Gateway = did(stranger) },
		"another ask":               func(d *draft) { d.Nonce = "earlier" },
		"shown something other":     func(d *draft) { d.Ask = Document(bytes.Replace(document, []byte("deploy"), []byte("test"), 1)).ID() },
		"expired":                   func(d *draft) { d.Expires = now.Unix() },
		"not a signed answer":       func(d *draft) { d.kind = "dpop+jwt" },
		"over 8 KiB":                func(d *draft) { d.Reason = strings.Repeat("x", maxAnswer) },
	} {
		wrong := right
		change(&wrong)
		refuse(wrong.sign(), now, cause)
	}
	refuse(right.sign(), ask.Expires, "expired")

	denial := right
	denial.Approved = false
	parts := strings.Split(denial.sign(), ".")
	parts[1] = strings.Split(right.sign(), ".")[1]
	refuse(strings.Join(parts, "."), now, "signature does not hold")

	if _, err := credential.ParseInsecure([]byte(right.sign())); err == nil {
		t.Error("an answer reads as a credential")
	}
	if _, err := didkey.ParseRoot(did(approver)); err == nil {
		t.Error("an approver's key can be pinned as a root")
	}
}

func TestAnAskIsNeverCut(t *testing.T) {
	_, err := Ask{Details: strings.Repeat("x", MaxAsk)}.Document()
	if err == nil || !strings.Contains(err.Error(), "over 256 KiB") {
		t.Errorf("got %v", err)
	}
}
