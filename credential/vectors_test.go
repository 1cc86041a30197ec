package credential

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/testdata/testkit"
)

type vector struct {
	File       string     `json:"file"`
	Root       didkey.DID `json:"root"`
	Subject    didkey.DID `json:"subject"`
	Want       string     `json:"want"`
	Statements string     `json:"statements"`
}

func (v vector) expect() Expect {
	return Expect{Roots: []didkey.DID{v.Root}, Subject: v.Subject, At: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
}

func vectorFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(testkit.Root("testdata", "credentials", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func vectors(t testing.TB) (all []vector) {
	t.Helper()
	if err := json.Unmarshal(vectorFile(t, "index.json"), &all); err != nil || len(all) == 0 {
		t.Fatalf("%d vectors: %v", len(all), err)
	}
	return all
}

func TestVectors(t *testing.T) {
	// A vector must be refused for its own fault, or the guard against that fault is untested.
	reasons := map[string]string{
		"expired": "expired", "bad-signature": "signature does not hold", "unknown-field": "unknown key", "wrong-root": "not trusted",
		"wrong-proof-key": "verificationMethod", "wrong-proof-type": "/proof", "bad-context": "@context", "duplicate-key": "duplicate",
		"missing-field": "expirationDate", "bad-proof-value": "proofValue",
	}
	for _, v := range vectors(t) {
		t.Run(v.File, func(t *testing.T) {
			t.Parallel()
			data := vectorFile(t, v.File)
			_, err := Verify(data, v.expect())
			if (err == nil) != (v.Want == "valid") || err != nil && !strings.Contains(err.Error(), reasons[v.Want]) {
				t.Fatalf("got %v, want %s", err, v.Want)
			}
			if v.Statements == "" {
				return
			}
			doc, err := parseDocument(data)
			if err != nil {
				t.Fatal(err)
			}
			got, err := doc.statements()
			if text := bytes.Join(got, []byte("\n")); err != nil || !bytes.Equal(text, bytes.TrimSuffix(vectorFile(t, v.Statements), []byte("\n"))) {
				t.Errorf("statements differ (%v):\n%s", err, text)
			}
		})
	}
}

// enforced is everything that a gateway takes from a credential.
func enforced(c *Credential) [7]any {
	return [...]any{c.ID, c.Issuer, c.Subject, c.AgentID, c.Issued.UnixNano(), c.Expires.UnixNano(), c.Manifest.Hash()}
}

func TestAnyChangeIsRefusedOrHarmless(t *testing.T) {
	want, original := vectors(t)[0].expect(), vectorFile(t, "valid-unicode.json")
	signed, err := Verify(original, want)
	if err != nil {
		t.Fatal(err)
	}
	check := func(fatalf func(string, ...any), changed []byte) {
		if got, err := Verify(changed, want); err == nil && enforced(got) != enforced(signed) {
			fatalf("accepted with other content:\n%s", changed)
		}
	}
	for i := 0; i < len(original); i += testkit.Stride() {
		changed := bytes.Clone(original)
		changed[i] ^= 1 << (i % 7)
		check(t.Fatalf, changed)
	}
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, len(original)).Draw(t, "from")
		to := rapid.IntRange(from, min(from+80, len(original))).Draw(t, "to")
		insert := rapid.SampledFrom([]string{"", " ", `\u0020`, `"`, ",", "null", `"umask": "rwxd",`, `"ask": null,`, `"@context": null,`, "// \n"}).Draw(t, "insert")
		check(t.Fatalf, []byte(string(original[:from])+insert+string(original[to:])))
	})
}

func FuzzVerify(f *testing.F) {
	all, signed := vectors(f), map[[7]any]bool{}
	for _, v := range all {
		data := vectorFile(f, v.File)
		if c, err := Verify(data, v.expect()); err == nil {
			signed[enforced(c)] = true
		}
		if len(data) < 8<<10 {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := Verify(data, all[0].expect()); err == nil && !signed[enforced(c)] {
			t.Errorf("accepted what the root never signed:\n%s", data)
		}
		if _, err := ParseInsecure(data); err != nil && !errors.Is(err, ErrMalformed) {
			t.Errorf("unclassified fault: %v", err)
		}
	})
}
