package preset

import (
	"bytes"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/testdata/testkit"
)

func TestEveryReleasedPresetBecomesTheCurrentOne(t *testing.T) {
	files := testkit.Must(fs.Glob(manifests, "released/*/*"))
	if len(files) < len(Names()) {
		t.Fatalf("the released presets are %v", files)
	}
	for _, file := range files {
		released := testkit.Must(manifests.ReadFile(file))
		current, _ := Get(strings.TrimSuffix(path.Base(file), ".jsonc"))
		annotated := bytes.ReplaceAll(append([]byte("\uFEFF// Mine.\n"), released...), []byte("\n"), []byte("\r\n"))
		for _, text := range [][]byte{released, annotated} {
			if offer := testkit.Must(Offer(text)); offer != nil {
				if bytes.Equal(text, annotated) != bytes.HasPrefix(offer.Text, []byte("\uFEFF// Mine.\r\n")) {
					t.Errorf("%s: the user's comment is lost", file)
				}
				text = offer.Text
			}
			got, want := testkit.Must(permission.ParseManifest(text)), testkit.Must(permission.ParseManifest(current))
			if changes := permission.Diff(got, want); len(changes) > 0 || len(got.Grants) != len(want.Grants) {
				t.Errorf("%s still differs: %v", file, changes)
			}
			if testkit.Must(Offer(text)) != nil {
				t.Errorf("%s is offered an upgrade twice", file)
			}
		}
	}
}

func TestWhatIsOfferedNothing(t *testing.T) {
	current, _ := Get("balanced")
	for name, text := range map[string]string{
		"written by hand":     `{"version": "0.1", "grants": [{"resource": "filesystem/$PROJECT", "mode": "rwxd"}]}`,
		"a new grant removed": strings.Replace(string(current), `"env/*TOKEN"`, `"env/MINE"`, 1),
	} {
		if offer := testkit.Must(Offer([]byte(text))); offer != nil {
			t.Errorf("%s: %d changes", name, offer.Changes)
		}
	}
}

// editionOf reads grants as "resource mode ask", separated by commas.
func editionOf(grants string) *edition {
	var lines []string
	for grant := range strings.SplitSeq(grants, ",") {
		f := append(strings.Fields(grant), "----")
		lines = append(lines, `{"resource": "`+f[0]+`", "mode": "`+f[1]+`", "ask": "`+f[2]+`"}`)
	}
	text := []byte(`{"version": "0.1", "grants": [` + strings.Join(lines, ",\n") + "]}")
	return newEdition("test", text, testkit.Must(permission.ParseManifest(text)))
}

func TestTheUsersEditsAreKept(t *testing.T) {
	base := editionOf("shell/go --x-, web/a.com rw--, web/b.com r---")
	current := editionOf("shell/go --x-, web/a.com r---, shell/go/install ---- --x-, env/KEY ----")
	for name, c := range map[string][2]string{
		"an addition": {
			"shell/go --x-, web/a.com rw--, web/b.com r---, notes r---",
			"shell/go --x-, web/a.com r---, notes r---, shell/go/install ---- --x-, env/KEY ----",
		},
		"changes": {
			"shell/go --x-, web/a.com rw-d, web/b.com rw--, env/key r---",
			"shell/go --x-, web/a.com rw-d, web/b.com rw--, env/key r---, shell/go/install ---- --x-",
		},
		"removals":          {"web/b.com r---, notes r---", "notes r---, env/KEY ----"},
		"a wider denial":    {"shell/go ----", "shell/go ----, shell/go/install ----, env/KEY ----"},
		"a replaced denial": {"shell ----, shell/go --x-", "shell ----, shell/go --x-, shell/go/install ---- --x-, env/KEY ----"},
	} {
		got := testkit.Must(permission.ParseManifest(testkit.Must(upgrade(editionOf(c[0]), base, current)).Text))
		if got.Hash() != editionOf(c[1]).manifest.Hash() {
			t.Errorf("%s: got %v", name, got.Grants)
		}
	}
}
