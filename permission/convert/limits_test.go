package convert_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

func TestARuleWithTooManyAlternativesIsLeftStricter(t *testing.T) {
	wildcards := func(n int) string {
		return `{"permission": {"read": {"*": "allow", "src/` + strings.Repeat("x*", n) + `x": "deny"}}}`
	}
	choices := func(n int) string {
		return "[[rule]]\ntoolName = 'read_file'\ndecision = 'allow'\npriority = 1\n[[rule]]\ntoolName = 'read_file'\ndecision = 'deny'\npriority = 2\nargsPattern = '" + strings.Repeat("[xy]", n) + "'"
	}
	for _, c := range []struct {
		file, text, calls, note string
		isListed                bool
	}{
		{"opencode.json", wildcards(8), "deny Read src/xxxxxxxxx\nallow Read src/xy", "too many wildcards", false},
		{"opencode.json", wildcards(9), "deny Read src/xxxxxxxxxx\nallow>deny Read src/xy\nallow Read foo", "too many wildcards", true},
		{"policy.toml", choices(8), "deny @gemini Read xyxyxyxy\nallow @gemini Read foo", "regular expression", true},
		{"policy.toml", choices(9), "deny @gemini Read xyxyxyxyx\nallow>deny @gemini Read foo", "regular expression", true},
	} {
		w := newWorld(t)
		manifest, notes := testkit.Must(w.read(c.file, c.text)).Manifest()
		w.compare(manifest, c.calls)
		if listed := strings.Contains(fmt.Sprint(notes), c.note); listed != c.isListed {
			t.Errorf("%s lists %v", c.text, notes)
		}
	}
}

func TestAToolWithAHugeNameGetsNoGrant(t *testing.T) {
	const rules, tooLong = `{"permissions": {%q: ["mcp__a__%s"]}}`, "longer than 4096 bytes"
	w, name := newWorld(t), strings.Repeat("b", 4097)
	if _, notes := testkit.Must(w.read("settings.json", fmt.Sprintf(rules, "allow", name))).Manifest(); len(notes) != 1 || !strings.Contains(notes[0].Why, "left out, since the resource is "+tooLong) {
		t.Errorf("an allow lists %.200v", notes)
	}
	if _, err := w.read("settings.json", fmt.Sprintf(rules, "deny", name)); err == nil || !strings.Contains(err.Error(), tooLong) {
		t.Errorf("a denial gives %v", err)
	}
}
