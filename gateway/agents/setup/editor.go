package setup

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission/jsonc"
)

// document is a JSON or TOML file whose comments and order survive edits.
type document interface {
	Get(path ...string) jsontext.Value
	Set(value any, path ...string) error
	Append(value any, path ...string) error
	Remove(path ...string) bool
	Bytes() []byte
}

func openDocument(path string, text []byte) (document, error) {
	if filepath.Ext(path) == ".toml" {
		return openTOML(text)
	}
	doc, err := jsonc.Open(text)
	if err == nil && doc.Get().Kind() != '{' {
		err = errors.New("expected an object in { }")
	}
	return doc, err
}

// editor changes a document only where it differs, and notes what it adds.
type editor struct {
	document
	file   string
	record record // becomes the plan's if the file changes
}

// edit applies all of apply's changes to a file, or none.
func (p *Plan) edit(path string, apply func(*editor) error) error {
	err := p.tryEdit(path, apply)
	if err != nil {
		return hint.Errorf("%s is left as it is: %w\nhint: correct it and run the command again", path, err)
	}
	return nil
}

func (p *Plan) tryEdit(path string, apply func(*editor) error) error {
	c, err := p.file(path)
	if err != nil {
		return err
	}
	doc, err := openDocument(path, c.after)
	if err != nil {
		return err
	}
	e, untouched := &editor{document: doc, file: path, record: p.record}, doc.Bytes()
	if c.after == nil {
		e.noteAdded(struct{}{})
	}
	err = apply(e)
	if err != nil || bytes.Equal(e.Bytes(), untouched) {
		return err
	}
	info, err := os.Stat(c.target)
	if err == nil && info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	c.after = e.Bytes()
	p.record = e.record
	return nil
}

func (e *editor) noteAdded(value any, path ...string) {
	if !slices.ContainsFunc(e.record.Added, func(known addition) bool { return known.File == e.file && slices.Equal(known.Path, path) }) {
		e.record.Added = append(e.record.Added, addition{e.file, slices.Clone(path), encode(value)})
	}
}

func (e *editor) noteParents(path []string) {
	for i := 1; i < len(path); i++ {
		if e.Get(path[:i]...) == nil {
			e.noteAdded(struct{}{}, path[:i]...)
		}
	}
}

// put makes value the one at path.
func (e *editor) put(value any, path ...string) error {
	if same(e.Get(path...), encode(value)) {
		return nil
	}
	e.noteParents(path)
	return e.Set(value, path...)
}

// provide sets value only if there is none at path.
func (e *editor) provide(value any, path ...string) error {
	if e.Get(path...) != nil {
		return nil
	}
	e.noteParents(path)
	e.noteAdded(value, path...)
	return e.Set(value, path...)
}

// add appends value to the list at path.
func (e *editor) add(value any, path ...string) error {
	if err := e.provide([]any{}, path...); err != nil {
		return err
	}
	return e.Append(value, path...)
}

// read returns the value at path as a T, or the zero T if it is absent or something else.
func read[T any](doc document, path ...string) T {
	var value, zero T
	if json.Unmarshal(doc.Get(path...), &value) != nil {
		return zero
	}
	return value
}

func below(path []string, more ...string) []string { return slices.Concat(path, more) }

// encode is for this package's own values, which always encode.
func encode(value any) jsontext.Value {
	text, _ := json.Marshal(value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return text
}

// same compares JSON values by meaning.
func same(a, b jsontext.Value) bool {
	a, b = a.Clone(), b.Clone()
	return a.Canonicalize() == nil && b.Canonicalize() == nil && bytes.Equal(a, b)
}
