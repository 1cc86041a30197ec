package egress

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestAPushThatGitWouldCutShortIsRefused(t *testing.T) {
	command := strings.Repeat("a", 40) + " " + strings.Repeat("b", 40) + " refs/heads/topic\x00"
	for _, parts := range [][2]string{
		{"push-options\x00more", "merge_request.auto_merge"},
		{"push-options", "merge_request.auto_merge\x00more"},
	} {
		sent := packetLine(command+parts[0]) + flushLine + packetLine(parts[1]) + flushLine
		if _, err := readPush(strings.NewReader(sent)); !errors.Is(err, errUnclearPush) {
			t.Errorf("%q: %v", parts, err)
		}
	}
}

func FuzzPush(f *testing.F) {
	command := strings.Repeat("a", 40) + " " + strings.Repeat("b", 40) + " refs/heads/topic\x00"
	const packOfOneCommit = "PACK\x00\x00\x00\x02\x00\x00\x00\x01\x11\x78\x9c\x4b\x04\x00\x00\x62\x00\x62"
	f.Add([]byte(flushLine))
	f.Add([]byte(packetLine("shallow "+strings.Repeat("c", 40)) + packetLine(command+"side-band-64k") + flushLine + packOfOneCommit))
	f.Add([]byte(packetLine(command+"push-options") + flushLine + packetLine("ci.skip") + flushLine + packOfOneCommit))
	f.Fuzz(func(t *testing.T, sent []byte) {
		p, err := readPush(bytes.NewReader(sent))
		if err != nil {
			return
		}
		updates := p.updates(func([]byte) (io.ReadCloser, error) { return nil, errors.New("no server") })
		for i, c := range p.commands {
			if updates[i].Ref != c.ref || isAbsent(c.new) && !updates[i].Destroys {
				t.Errorf("%+v is decided as %+v", c, updates[i])
			}
		}
		if forwarded, err := io.ReadAll(p); err != nil || !bytes.Equal(forwarded, sent) {
			t.Errorf("the server gets %q, %v", forwarded, err)
		}
	})
}
