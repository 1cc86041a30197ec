package credential

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/internal/hint"
)

// ClockSkew is how far back to date a new credential, so that a gateway whose
// clock is behind accepts it.
const ClockSkew = time.Minute

// Sign returns a new credential as JSON. Its dates are cut to whole seconds.
func Sign(key didkey.RootKey, claims Claims) ([]byte, error) {
	doc, err := newDocument(key.DID(), claims)
	if err != nil {
		return nil, fmt.Errorf("cannot sign: %w", err)
	}
	if err := doc.sign(key); err != nil {
		return nil, fmt.Errorf("cannot sign: %w", err)
	}
	data, err := json.Marshal(doc, jsontext.WithIndent("  "))
	if err != nil {
		return nil, err
	}
	if len(data) >= MaxSize {
		return nil, hint.Errorf("cannot sign: %w\nhint: merge grants with wildcards", errTooLarge)
	}
	return append(data, '\n'), nil
}

func newDocument(root didkey.DID, claims Claims) (*document, error) {
	switch {
	case !root.IsRoot():
		return nil, errors.New("the root key is empty")
	case claims.Manifest == nil:
		return nil, errors.New("there is no manifest")
	case claims.Expires.Unix() <= claims.Issued.Unix():
		return nil, errors.New("the credential would expire before it starts")
	}
	manifest, err := json.Marshal(claims.Manifest)
	if err != nil {
		return nil, err
	}
	doc := &document{
		Context:        contextURLs,
		ID:             uuid.New().URN(),
		Type:           credentialTypes,
		Issuer:         root.String(),
		IssuanceDate:   formatTime(claims.Issued),
		ExpirationDate: formatTime(claims.Expires),
		Subject:        subject{ID: claims.Subject.String(), AgentID: claims.AgentID, Manifest: manifest},
		Proof: proof{
			Type:               proofType,
			Created:            formatTime(claims.Issued),
			Purpose:            proofPurpose,
			VerificationMethod: root.VerificationMethod(),
		},
	}
	if err := doc.validate(); err != nil {
		return nil, err
	}
	// Claims built by hand can hold a manifest that no verifier would read.
	_, err = doc.credential(root)
	return doc, err
}
