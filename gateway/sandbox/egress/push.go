package egress

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"

	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/resolve"
)

// maxPushHead bounds what is held back of a push to decide it: its refs, and the commits at the start of its pack.
const maxPushHead = 32 << 20

// push is what git sends to change a remote's refs: a line for each, and then a pack of objects.
// As a reader, it gives all of that from the start.
type push struct {
	commands     []refCommand
	capabilities []string
	merges       bool // an option has the server merge it into some other branch

	source io.Reader
	head   bytes.Buffer // what was read of source so far
	unread io.Reader    // the rest of source, which is added to head as it is read
}

// refCommand moves a ref from one object to another. An id of zeros means that the ref does not exist.
type refCommand struct{ old, new, ref string }

func (p *push) Read(b []byte) (int, error) {
	if p.head.Len() > 0 {
		return p.head.Read(b)
	}
	return p.source.Read(b)
}

var errUnclearPush = errors.New("the push is not in git's usual form, so its refs cannot be told")

// readPush reads a push up to its pack. A large push over HTTP is preceded by one with no commands.
func readPush(source io.Reader) (*push, error) {
	p := &push{source: source}
	p.unread = io.TeeReader(io.LimitReader(source, maxPushHead), &p.head)
	err := eachLine(p.unread, func(line string) error {
		line, capabilities, _ := strings.Cut(line, "\x00")
		p.capabilities = append(p.capabilities, strings.Fields(capabilities)...)
		words := strings.Split(line, " ")
		switch {
		case strings.Contains(capabilities, "\x00"): // git would read only up to it
			return errUnclearPush
		case line == "push-cert":
			return hint.Errorf("a signed push is not read\nhint: push with --no-signed")
		case len(words) == 2 && words[0] == "shallow" && isObjectID(words[1]):
			return nil
		case len(words) != 3 || !isObjectID(words[0]) || len(words[1]) != len(words[0]) || !isObjectID(words[1]):
			return errUnclearPush
		case !strings.HasPrefix(words[2], "refs/") || strings.Contains(words[2], ".."):
			return errUnclearPush
		}
		p.commands = append(p.commands, refCommand{words[0], words[1], words[2]})
		return nil
	})
	if err == nil && len(p.commands) > 0 && slices.ContainsFunc(p.capabilities, announcesOptions) {
		err = eachLine(p.unread, func(option string) error {
			if strings.Contains(option, "\x00") {
				return errUnclearPush
			}
			p.merges = p.merges || resolve.PushOptionMerges(option)
			return nil
		})
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// announcesOptions reads a capability as git does, which takes any with a value too.
func announcesOptions(capability string) bool {
	return strings.HasPrefix(capability+"=", "push-options=")
}

// eachLine reads git's packet lines up to a flush, and no further.
func eachLine(r io.Reader, visit func(line string) error) error {
	lines := pktline.NewScanner(r)
	for lines.Scan() {
		if len(lines.Bytes()) == 0 {
			return nil
		}
		if err := visit(strings.TrimSuffix(string(lines.Bytes()), "\n")); err != nil {
			return err
		}
	}
	return errUnclearPush
}

func isObjectID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

func isAbsent(id string) bool { return strings.Trim(id, "0") == "" }

// updates returns what the push does to each ref. Git does not mark a forced push, so an update destroys
// unless its old commit is shown to be an ancestor of the new. The server itself holds a push to its old ids.
func (p *push) updates(fetch fetcher) []resolve.RefUpdate {
	history := &history{push: p, fetch: fetch}
	updates := make([]resolve.RefUpdate, len(p.commands))
	for i, c := range p.commands {
		isTag := strings.HasPrefix(c.ref, "refs/tags/")
		keeps := !isAbsent(c.new) && (isAbsent(c.old) || !isTag && history.continues(c))
		updates[i] = resolve.RefUpdate{Ref: c.ref, Destroys: !keeps}
	}
	if p.merges {
		updates = append(updates, resolve.RefUpdate{Ref: resolve.AnyBranch})
	}
	return updates
}

// refusal returns the report with which a server turns down every ref. Git prints the reason beside each.
func (p *push) refusal(message string) string {
	const maxReason = 1000
	reason := strings.ReplaceAll(message, "\n", " ")
	reason = strings.ToValidUTF8(reason[:min(len(reason), maxReason)], "")
	report := []byte(packetLine("unpack ok\n"))
	for _, c := range p.commands {
		report = append(report, packetLine("ng "+c.ref+" "+reason+"\n")...)
	}
	report = append(report, flushLine...)
	if !slices.Contains(p.capabilities, "side-band-64k") {
		return string(report)
	}
	var banded strings.Builder
	for part := range slices.Chunk(report, pktline.MaxPayloadSize-1) {
		banded.WriteString(packetLine("\x01" + string(part)))
	}
	return banded.String() + flushLine
}

const flushLine = "0000"

func packetLine(text string) string { return fmt.Sprintf("%04x%s", len(text)+4, text) }
