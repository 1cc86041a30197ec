package credential

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
)

const (
	// MaxSize is the largest credential in bytes: room for 100,000 grants.
	MaxSize = 16 << 20
	// maxDepth bounds canonicalization, which may move a manifest's bytes once for each level. A manifest has five.
	maxDepth = 16
	// maxAgentID is in bytes. An agent's ID goes into a URL and each line of the audit log.
	maxAgentID = 256

	proofType    = "BbsBlsSignature2020"
	proofPurpose = "assertionMethod"
)

var (
	credentialTypes = []string{"VerifiableCredential", "WombatPermissionCredential"}
	errTooLarge     = errors.New("a credential may not be larger than 16 MiB")
)

// document is the only shape that a credential may have. JSON-LD drops what it
// does not understand and signs the rest, so it only ever sees these values.
type document struct {
	Context        []string `json:"@context"`
	ID             string   `json:"id"`
	Type           []string `json:"type"`
	Issuer         string   `json:"issuer"`
	IssuanceDate   string   `json:"issuanceDate"`
	ExpirationDate string   `json:"expirationDate"`
	Subject        subject  `json:"credentialSubject"`
	Proof          proof    `json:"proof"`

	claims Claims // set by validate, except for the manifest
}

type subject struct {
	ID       string         `json:"id"`
	AgentID  string         `json:"agentId"`
	Manifest jsontext.Value `json:"manifest"`
}

type proof struct {
	Type               string `json:"type"`
	Created            string `json:"created"`
	Purpose            string `json:"proofPurpose"`
	Value              string `json:"proofValue"`
	VerificationMethod string `json:"verificationMethod"`
}

// Read returns the bytes of a credential, and stops at MaxSize.
func Read(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if len(data) > MaxSize {
		return nil, malformed(errTooLarge)
	}
	return data, err
}

func malformed(err error) error {
	if hint.Of(err) != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return hint.Errorf("%w: %w\nhint: use a credential exactly as its issuer or `wombat credential sign` wrote it", ErrMalformed, err)
}

func parseDocument(data []byte) (*document, error) {
	doc := new(document)
	if err := doc.decode(data); err != nil {
		return nil, malformed(err)
	}
	if err := doc.validate(); err != nil {
		return nil, malformed(err)
	}
	return doc, nil
}

// decode relies on the decoder to match keys exactly, and to refuse repeated
// keys and lone surrogates at any depth.
func (d *document) decode(data []byte) error {
	switch {
	case len(data) > MaxSize:
		return errTooLarge
	case len(bytes.TrimSpace(data)) == 0:
		return errors.New("it is empty")
	case !utf8.Valid(data):
		return hint.Errorf("it is not UTF-8\nhint: save the file as UTF-8")
	}
	err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), d, json.RejectUnknownMembers(true))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(err, json.ErrUnknownName) {
			return fmt.Errorf("unknown key %.100q", semantic.JSONPointer)
		}
		return fmt.Errorf("the value at %.100q has the wrong type", semantic.JSONPointer)
	}
	return err
}

// validate checks every value but the issuer and the signature, which need a
// root, and puts the manifest in its canonical form.
func (d *document) validate() (err error) {
	switch {
	case !slices.Equal(d.Context, contextURLs):
		return fmt.Errorf("@context must be %q", contextURLs)
	case !slices.Equal(d.Type, credentialTypes):
		return fmt.Errorf("type must be %q", credentialTypes)
	case !strings.HasPrefix(d.ID, "urn:uuid:") || len(d.ID) != len(uuid.Nil.URN()) || uuid.Validate(d.ID) != nil:
		return errors.New("id must be urn:uuid: and a UUID")
	case d.Proof.Type != proofType: // a derived proof could withhold the manifest or the expiry
		return fmt.Errorf("proof.type must be %s", proofType)
	case d.Proof.Purpose != proofPurpose:
		return fmt.Errorf("proof.proofPurpose must be %s", proofPurpose)
	}
	if d.claims.Issued, err = parseTime("issuanceDate", d.IssuanceDate); err != nil {
		return err
	}
	if d.claims.Expires, err = parseTime("expirationDate", d.ExpirationDate); err != nil {
		return err
	}
	if _, err = parseTime("proof.created", d.Proof.Created); err != nil {
		return err
	}
	if d.claims.Subject, err = didkey.ParseGateway(d.Subject.ID); err != nil {
		return fmt.Errorf("credentialSubject.id: %w", err)
	}
	if d.claims.Subject.String() != d.Subject.ID {
		return errors.New("credentialSubject.id has white space around it")
	}
	if err := CheckAgentID(d.Subject.AgentID); err != nil {
		return err
	}
	d.claims.AgentID = d.Subject.AgentID
	return canonicalize(&d.Subject.Manifest)
}

func parseTime(key, text string) (t time.Time, err error) {
	if t.UnmarshalText([]byte(text)) != nil {
		return t, fmt.Errorf("%s must be a time such as 2030-01-31T12:00:00Z", key)
	}
	return t, nil
}

// CheckAgentID returns nil if a credential can name an agent by id. Only
// printable characters are written alike by every implementation of N-Quads.
func CheckAgentID(id string) error {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if id == "" || len(id) > maxAgentID || !utf8.ValidString(id) || strings.ContainsFunc(id, unprintable) {
		return fmt.Errorf("agentId must be 1 to %d bytes of printable characters", maxAgentID)
	}
	return nil
}

// canonicalize rewrites a manifest by RFC 8785. The result is both what is
// signed and what is enforced.
func canonicalize(manifest *jsontext.Value) error {
	if manifest.Kind() != '{' {
		return errors.New("credentialSubject.manifest must be an object")
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(*manifest), jsontext.AllowDuplicateNames(true)) // decode has refused them
	for {
		if _, err := tokens.ReadToken(); err != nil {
			return err
		}
		switch depth := tokens.StackDepth(); {
		case depth == 0:
			return manifest.Canonicalize()
		case depth > maxDepth:
			return fmt.Errorf("credentialSubject.manifest is nested more than %d deep", maxDepth)
		}
	}
}

func (d *document) credential(root didkey.DID) (*Credential, error) {
	manifest, err := permission.ParseManifest(d.Subject.Manifest)
	if err != nil {
		return nil, malformed(fmt.Errorf("its manifest: %w", err))
	}
	c := &Credential{ID: d.ID, Issuer: root, Claims: d.claims}
	c.Manifest = manifest
	return c, nil
}
