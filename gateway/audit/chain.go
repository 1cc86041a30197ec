package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"
)

// A line is laid out as
//
//	{"seq":N,"ts":"TIME","v":1,FIELDS,"prev":"HASH","hash":"HASH"}
//
// and its hash is the SHA-256 of all that comes before `,"hash":`. The places
// are fixed, so that following the chain needs no JSON parser.
const (
	seqPrefix  = `{"seq":`
	timePrefix = `,"ts":"`
	prevPrefix = `,"prev":"`
	hashPrefix = `,"hash":"`
	lineSuffix = `"}`

	hashField = len(hashPrefix) + len(digest{}) + len(lineSuffix)
	prevField = len(prevPrefix) + len(digest{}) + len(`"`)

	versionField = `,"v":1`
)

// digest is a SHA-256 in hexadecimal.
type digest [2 * sha256.Size]byte

func digestOf(data []byte) (d digest) {
	sum := sha256.Sum256(data)
	hex.Encode(d[:], sum[:])
	return d
}

func (d digest) String() string { return string(d[:]) }

// link is a line's place in the chain.
type link struct {
	seq        uint64
	time       time.Time
	prev, hash digest
}

// origin is what comes before the first line.
func origin() link {
	return link{hash: digest(bytes.Repeat([]byte{'0'}, len(digest{})))}
}

// appendLine appends to dst the line that follows l, and returns its link.
func (l link) appendLine(dst []byte, now time.Time, body fields) ([]byte, link) {
	next := link{seq: l.seq + 1, time: now, prev: l.hash}
	start := len(dst)
	dst = strconv.AppendUint(append(dst, seqPrefix...), next.seq, 10)
	dst = appendTime(append(dst, timePrefix...), now)
	dst = append(append(dst, `"`+versionField...), body...)
	dst = append(append(append(dst, prevPrefix...), l.hash[:]...), '"')
	next.hash = digestOf(dst[start:])
	dst = append(append(dst, hashPrefix...), next.hash[:]...)
	return append(dst, lineSuffix+"\n"...), next
}

// appendTime writes milliseconds at a fixed width, so that times sort as text.
// RFC3339 itself is the only layout with a fast path.
func appendTime(dst []byte, t time.Time) []byte {
	dst = t.UTC().AppendFormat(dst, time.RFC3339)
	return append(appendThousandths(dst[:len(dst)-1], t.Nanosecond()/1e6), 'Z')
}

// parseLine splits a line, given without its newline, into what it says of its
// place in the chain and its other fields. It does not check the hash.
func parseLine(line []byte) (l link, body fields, ok bool) {
	end := len(line) - hashField - prevField
	if end < 0 || !bytes.HasPrefix(line[end:], []byte(prevPrefix)) ||
		!bytes.HasPrefix(line[end+prevField-1:], []byte(`"`+hashPrefix)) || !bytes.HasSuffix(line, []byte(lineSuffix)) {
		return link{}, nil, false
	}
	l.prev = digest(line[end+len(prevPrefix):])
	l.hash = digest(line[end+prevField+len(hashPrefix):])

	rest, isLine := bytes.CutPrefix(line[:end], []byte(seqPrefix))
	seq, rest, _ := bytes.Cut(rest, []byte(timePrefix))
	stamp, body, hasTime := bytes.Cut(rest, []byte(`"`))
	var err error
	if l.seq, err = strconv.ParseUint(string(seq), 10, 63); err != nil || !isLine || !hasTime || l.time.UnmarshalText(stamp) != nil {
		return link{}, nil, false
	}
	return l, body, true
}

func isIntact(line []byte) bool {
	l, _, ok := parseLine(line)
	return ok && l.intact(line)
}

// intact reports whether a line that parseLine read as l still has the hash that it states.
func (l link) intact(line []byte) bool {
	return digestOf(line[:len(line)-hashField]) == l.hash
}
