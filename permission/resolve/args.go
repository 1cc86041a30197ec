package resolve

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/permission"
)

// maxArgsDepth is far beyond any tool's schema.
const maxArgsDepth = 128

// Args is a JSON object that every parser reads the same way: no key repeats,
// not even in another letter case. Values stay undecoded until asked for.
// The zero value is an empty object.
type Args struct {
	raw     []byte
	members []member
}

type member struct {
	name       string
	start, end int
}

var decoders = sync.Pool{New: func() any { return new(argsScanner) }}

// ParseArgs validates a call's arguments. It keeps raw, which must not change afterwards.
// No text at all is an empty object.
func ParseArgs(raw []byte) (Args, error) {
	if raw = bytes.TrimSpace(raw); len(raw) == 0 {
		return Args{}, nil
	}
	if raw[0] != '{' {
		return Args{}, errors.New("the arguments are not a JSON object")
	}
	s := decoders.Get().(*argsScanner)
	defer decoders.Put(s)
	s.reset(raw)
	defer s.reset(nil)
	err := s.object(&s.members)
	if err == nil && int(s.InputOffset()) != len(raw) {
		err = errors.New("text follows the object")
	}
	if err != nil {
		return Args{}, fmt.Errorf("the arguments cannot be read safely: %w", err)
	}
	return Args{raw, slices.Clone(s.members)}, nil
}

// ArgsOf encodes a map or a struct as arguments.
func ArgsOf(value any) (Args, error) {
	raw, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return Args{}, err
	}
	return ParseArgs(raw)
}

// JSON returns the object's text, which the caller must not change.
func (a Args) JSON() []byte {
	if a.raw == nil {
		return []byte("{}")
	}
	return a.raw
}

// Names returns the keys in order.
func (a Args) Names() []string {
	names := make([]string, len(a.members))
	for i, m := range a.members {
		names[i] = m.name
	}
	return names
}

// Value returns an argument's JSON, or nil if it is absent or null. A key in another
// letter case is an error, since some servers take it for name and others ignore it.
func (a Args) Value(name string) (jsontext.Value, error) {
	for _, m := range a.members {
		switch {
		case !strings.EqualFold(m.name, name):
		case m.name != name:
			return nil, fmt.Errorf("the argument %q must be spelt %q", m.name, name)
		case a.raw[m.start] != 'n':
			return a.raw[m.start:m.end], nil
		}
	}
	return nil, nil
}

// String returns a string argument, or "" if it is absent or null.
func (a Args) String(name string) (string, error) {
	value, err := a.Value(name)
	if value == nil {
		return "", err
	}
	if value[0] != '"' {
		return "", fmt.Errorf("the argument %q must be a string", name)
	}
	return unquote(value), nil
}

// Flag returns a boolean argument, or false if it is absent or null.
func (a Args) Flag(name string) (bool, error) {
	value, err := a.Value(name)
	if value != nil && value[0] != 't' && value[0] != 'f' {
		return false, fmt.Errorf("the argument %q must be true or false", name)
	}
	return value.Kind() == 't', err
}

// Decode unmarshals an argument into v, which it leaves alone if the argument is absent or null.
func (a Args) Decode(name string, v any) error {
	value, err := a.Value(name)
	if value != nil && json.Unmarshal(value, v) != nil {
		return fmt.Errorf("the argument %q has the wrong type", name)
	}
	return err
}

// Text implements permission.Args.
func (a Args) Text(name string) (string, permission.Truth) {
	switch value, err := a.Value(name); {
	case value != nil && value[0] == '"':
		return unquote(value), permission.Yes
	case err == nil && !slices.ContainsFunc(a.members, func(m member) bool { return m.name == name }):
		return "", permission.No
	default:
		return "", permission.Maybe
	}
}

// With returns the arguments with one set to value, and every other byte as it was.
func (a Args) With(name string, value any) (Args, error) {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return a, err
	}
	for _, m := range a.members {
		if m.name != name {
			continue
		}
		if bytes.Equal(text, a.raw[m.start:m.end]) {
			return a, nil
		}
		return ParseArgs(slices.Concat(a.raw[:m.start], text, a.raw[m.end:]))
	}
	added, err := jsontext.AppendQuote([]byte("{"), name)
	if err != nil {
		return a, err
	}
	if len(a.members) > 0 {
		text = append(text, ',')
	}
	return ParseArgs(slices.Concat(added, []byte(":"), text, a.JSON()[1:]))
}

// unquote decodes a string that the scanner has validated.
func unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

type argsScanner struct {
	jsontext.Decoder
	input   bytes.Buffer
	members []member // of the outermost object
	folded  []string // the keys of every open object
}

func (s *argsScanner) reset(raw []byte) {
	s.input = *bytes.NewBuffer(raw) // the decoder reads a Buffer in place
	s.Reset(&s.input, jsontext.AllowDuplicateNames(true))
	clear(s.folded[:cap(s.folded)])
	clear(s.members)
	s.folded, s.members = s.folded[:0], s.members[:0]
}

// object reads an object, and records its members if members is not nil.
func (s *argsScanner) object(members *[]member) error {
	if _, err := s.ReadToken(); err != nil {
		return err
	}
	first := len(s.folded)
	for s.PeekKind() != '}' {
		key, err := s.ReadValue()
		if err != nil {
			return err
		}
		name := unquote(key)
		s.folded = append(s.folded, permission.FoldCase(name))
		size, err := s.value()
		if err != nil {
			return err
		}
		if end := int(s.InputOffset()); members != nil {
			*members = append(*members, member{name, end - size, end})
		}
	}
	keys := s.folded[first:]
	slices.Sort(keys)
	for i := 1; i < len(keys); i++ {
		if keys[i] == keys[i-1] {
			return fmt.Errorf("the key %.40q is given twice, or in two letter cases", keys[i])
		}
	}
	s.folded = s.folded[:first]
	_, err := s.ReadToken()
	return err
}

// value reads any value and returns its length.
func (s *argsScanner) value() (int, error) {
	kind := s.PeekKind()
	if kind != '{' && kind != '[' {
		value, err := s.ReadValue()
		return len(value), err
	}
	if s.StackDepth() >= maxArgsDepth {
		return 0, fmt.Errorf("they nest deeper than %d levels", maxArgsDepth)
	}
	start := int(s.InputOffset()) + bytes.IndexByte(s.UnreadBuffer(), byte(kind))
	var err error
	if kind == '{' {
		err = s.object(nil)
	} else {
		err = s.array()
	}
	return int(s.InputOffset()) - start, err
}

func (s *argsScanner) array() error {
	_, err := s.ReadToken()
	for err == nil && s.PeekKind() != ']' {
		_, err = s.value()
	}
	if err == nil {
		_, err = s.ReadToken()
	}
	return err
}
