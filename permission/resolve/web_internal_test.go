package resolve

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A doubled first slash changes no reading, and makes pathReadings take its long way.
func TestAPlainPathIsReadAsAnyOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.StringOf(rapid.RuneFrom([]rune("///..a1-_@;%2F\\"))).Draw(t, "path")
		if short, long := pathReadings("/"+path), pathReadings("//"+path); !slices.Equal(short, long) {
			t.Fatalf("read as %q, and the long way as %q", short, long)
		}
	})
}
