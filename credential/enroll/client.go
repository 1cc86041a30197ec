package enroll

import (
	"context"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/internal/wait"
)

const pollInterval = 2 * time.Second

// Admission is what a machine needs to fetch its credential.
type Admission struct {
	Token   fetch.Token
	Refresh time.Duration
}

// Join asks to join under a name, and waits until an admin admits or refuses the machine. If it has to wait,
// it calls waiting once, with the name that the admin sees. An outage after that does not end the wait.
func (l Link) Join(ctx context.Context, key ed25519.PrivateKey, name string, waiting func(name string)) (Admission, error) {
	// The secret is derived, so that a wait which was interrupted can be taken up with nothing stored.
	secret, err := hkdf.Key(sha256.New, key.Seed(), []byte(l.Token.Secret), "wombat enrolment token v1", 16)
	if err != nil {
		return Admission{}, err
	}
	request := Request{Gateway: didkey.Gateway(key).String(), Name: name, Secret: hex.EncodeToString(secret)}
	for {
		status, err := l.ask(ctx, key, request)
		_, away := errors.AsType[*fetch.UnreachableError](err)
		switch {
		case away && request.AgentID != "":
		case err != nil:
			return Admission{}, err
		case status.Admitted:
			token := fetch.Token{AgentID: status.AgentID, Secret: request.Secret}
			return Admission{token, time.Duration(status.RefreshSeconds) * time.Second}, nil
		case request.AgentID == "":
			request.AgentID = status.AgentID
			waiting(status.Name)
		}
		if err := wait.For(ctx, pollInterval); err != nil {
			return Admission{}, err
		}
	}
}

func (l Link) ask(ctx context.Context, key ed25519.PrivateKey, request Request) (status Status, err error) {
	body, err := json.Marshal(request)
	if err != nil {
		return status, err
	}
	issuer := fetch.Client{APIURL: l.APIURL, Token: l.Token, Key: key}
	answer, err := issuer.Do(ctx, http.MethodPost, Path+url.PathEscape(l.Token.AgentID), body)
	const step = "hint: ask the issuer's admin for a new link"
	if errors.Is(err, fetch.ErrRevoked) {
		return status, hint.Errorf("the issuer at %s does not know this link; it may have expired long ago\n"+step, l.APIURL)
	}
	if reason := fetch.Gone(err); reason != "" {
		return status, hint.Errorf("%.300s\n"+step, reason)
	}
	if err != nil {
		return status, err
	}
	err = json.Unmarshal(answer, &status)
	return status, err
}
