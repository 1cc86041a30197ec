// Package signoff is approval from elsewhere: the ask that a gateway sends to its issuer, and an approver's answer.
//
// The issuer only carries both. An answer is a JWS under an Ed25519 key, so it is never a credential, which is
// signed with BBS. It names the digest of the ask, and with that all that the approver was shown.
package signoff

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/didkey"
)

const (
	// Path is where a gateway posts its asks, below its agent's path.
	Path = "asks"
	// MaxAsk is in bytes. An ask is never cut to fit, since the approver would sign for more than was shown.
	MaxAsk = 256 << 10
	// Lifetime is how long an ask can be answered, and its answer used. No call waits that long.
	Lifetime = 30 * time.Minute

	maxAnswer  = 8 << 10
	answerType = "wombat-answer+jwt"
)

// Ask is a call that waits for an approver. Its texts come from the machine, with their secrets masked.
type Ask struct {
	Gateway   string    `json:"gateway"` // its did:key
	Nonce     string    `json:"nonce"`
	Expires   time.Time `json:"expires"`
	Approvers []string  `json:"approvers"`
	Machine   string    `json:"machine"` // user@host
	Summary   string    `json:"summary"` // one line
	Details   string    `json:"details"`
}

// Document is an Ask as JSON. Every party passes on these very bytes.
type Document []byte

// ID is the document's SHA-256, in base64url.
func (d Document) ID() string {
	sum := sha256.Sum256(d)
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Parse refuses a member that the page would not show.
func (d Document) Parse() (ask Ask, err error) {
	if err := json.Unmarshal(d, &ask, json.RejectUnknownMembers(true)); err != nil {
		return ask, fmt.Errorf("the ask cannot be read: %w", err)
	}
	return ask, nil
}

// Answer is what an approver signs.
type Answer struct {
	Ask      string `json:"ask"` // the document's ID
	Gateway  string `json:"gateway"`
	Nonce    string `json:"nonce"`
	Expires  int64  `json:"exp"`
	Approved bool   `json:"approved"`
	Name     string `json:"name"`            // as the issuer calls the approver; only Key says who signed
	Reason   string `json:"reason,omitzero"` // for the agent to read

	Key string `json:"-"` // the approver's did:key
}

// Verify returns the answer in a compact JWS, if one of the ask's approvers signed it for that ask and it is in time.
func (d Document) Verify(signed string, now time.Time) (Answer, error) {
	ask, err := d.Parse()
	if err != nil {
		return Answer{}, err
	}
	answer, err := open(signed)
	switch {
	case err != nil:
	case !slices.Contains(ask.Approvers, answer.Key):
		err = fmt.Errorf("its key is not one of the manifest's approvers: %s", answer.Key)
	case answer.Key == ask.Gateway:
		err = errors.New("it is signed by the gateway that asks")
	case answer.Gateway != ask.Gateway:
		err = errors.New("it is for another gateway")
	case answer.Nonce != ask.Nonce:
		err = errors.New("it answers another ask")
	case answer.Ask != d.ID():
		err = errors.New("the approver was shown something other than what was asked")
	case now.Unix() >= min(answer.Expires, ask.Expires.Unix()):
		err = errors.New("it has expired")
	default:
		return answer, nil
	}
	return Answer{}, err
}

// open checks an answer's signature under the key that it names.
func open(signed string) (answer Answer, err error) {
	if len(signed) > maxAnswer {
		return answer, fmt.Errorf("it is over %d KiB", maxAnswer>>10)
	}
	parsed, err := jose.ParseSignedCompact(signed, []jose.SignatureAlgorithm{jose.EdDSA})
	if err != nil || parsed.Signatures[0].Protected.ExtraHeaders[jose.HeaderType] != answerType {
		return answer, errors.New("it is not a signed answer")
	}
	key, err := didkey.ParseGateway(parsed.Signatures[0].Protected.KeyID) // an approver's is of the same kind
	if err != nil {
		return answer, errors.New("it names no Ed25519 key")
	}
	payload, err := parsed.Verify(ed25519.PublicKey(key.PublicKey()))
	if err != nil {
		return answer, errors.New("its signature does not hold")
	}
	if json.Unmarshal(payload, &answer) != nil {
		return answer, errors.New("what it signs is no answer")
	}
	answer.Key = key.String()
	return answer, nil
}
