package setup

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/wombat/wombat/gateway/agents"
)

// tomlDocument edits whole tables of a TOML file by their lines, since the library's encoder drops comments.
type tomlDocument struct{ mark, text []byte }

func openTOML(data []byte) (*tomlDocument, error) {
	text := bytes.TrimPrefix(data, []byte("\uFEFF"))
	d := &tomlDocument{data[:len(data)-len(text)], text}
	_, err := d.settings()
	return d, err
}

func (d *tomlDocument) settings() (map[string]jsontext.Value, error) {
	return agents.ParseSettings(".toml", d.text)
}

func (d *tomlDocument) Bytes() []byte { return slices.Concat(d.mark, d.text) }

func (d *tomlDocument) Get(path ...string) jsontext.Value {
	table, _ := d.settings()
	return agents.ValueAt(encode(table), path...)
}

// Set writes value, an object, as a table at the end of the file. A boolean becomes a new key of its table.
func (d *tomlDocument) Set(value any, path ...string) error {
	if on, isSwitch := value.(bool); isSwitch {
		return d.addSwitch(on, path[:len(path)-1], path[len(path)-1])
	}
	var table map[string]any
	if err := json.Unmarshal(encode(value), &table); err != nil {
		return err
	}
	for key, value := range table {
		number, ok := value.(float64)
		if ok && number == math.Trunc(number) {
			table[key] = int64(number)
		}
	}
	var added bytes.Buffer
	fmt.Fprintf(&added, "[%s]\n", tomlKey(path))
	if err := toml.NewEncoder(&added).SetTablesInline(true).Encode(table); err != nil {
		return err
	}
	edited := *d
	edited.Remove(path...)
	lines := added.String()
	if len(edited.text) > 0 {
		lines = "\n" + lines
	}
	if bytes.Contains(d.text, []byte("\r\n")) {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	edited.text = slices.Concat(edited.text, []byte(lines))
	if _, err := edited.settings(); err != nil {
		return fmt.Errorf("[%s] cannot be added, since a table above it is written in { }", tomlKey(path))
	}
	*d = edited
	return nil
}

// addSwitch writes a key below its table's header, so that the table's other lines stay as they are.
func (d *tomlDocument) addSwitch(on bool, table []string, key string) error {
	if d.Get(table...) == nil {
		return d.Set(map[string]bool{key: on}, table...)
	}
	for _, s := range d.statements() {
		header, rest, _ := bytes.Cut(d.text[s.start:], []byte("\n"))
		if !slices.Equal(s.key, table) || !bytes.HasPrefix(bytes.TrimSpace(header), []byte("[")) {
			continue
		}
		line := fmt.Sprintf("\n%s = %v\n", tomlKey([]string{key}), on)
		d.text = slices.Concat(d.text[:s.start], header, []byte(line), rest)
		return nil
	}
	return fmt.Errorf("%s cannot be added, since its table has no [%s] line", key, tomlKey(table))
}

func (d *tomlDocument) Append(any, ...string) error { return errors.ErrUnsupported }

// Remove deletes the lines of the table or key at path. Lines that hold only a comment stay.
func (d *tomlDocument) Remove(path ...string) bool {
	var kept []byte
	removed, from := false, 0
	statements := d.statements()
	for i, s := range statements {
		if len(s.key) < len(path) || !slices.Equal(s.key[:len(path)], path) {
			continue
		}
		end := len(d.text)
		if i+1 < len(statements) {
			end = statements[i+1].start
		}
		kept = append(kept, d.text[from:s.start]...)
		from, removed = end, true
	}
	if removed && from == len(d.text) { // the blank line that set the last table off goes too
		for _, blank := range []string{"\n", "\r\n"} {
			if bytes.HasSuffix(kept, []byte("\n"+blank)) {
				kept = kept[:len(kept)-len(blank)]
			}
		}
	}
	d.text = append(kept, d.text[from:]...)
	return removed
}

// statement is a table's header, a key with its value, or with no key a comment.
type statement struct {
	key   []string // in full
	start int      // of its first line
}

func (d *tomlDocument) statements() []statement {
	var (
		all   []statement
		table []string
	)
	parser := unstable.Parser{KeepComments: true}
	for parser.Reset(d.text); parser.NextExpression(); {
		node := parser.Expression()
		s := statement{start: int(node.Raw.Offset)}
		if node.Kind != unstable.Comment {
			for keys := node.Key(); keys.Next(); {
				s.key, s.start = append(s.key, string(keys.Node().Data)), int(keys.Node().Raw.Offset)
			}
			if node.Kind == unstable.KeyValue {
				s.key = slices.Concat(table, s.key)
			} else {
				table = s.key
			}
		}
		s.start = bytes.LastIndexByte(d.text[:s.start], '\n') + 1
		all = append(all, s)
	}
	return all
}

func tomlKey(path []string) string {
	keys := slices.Clone(path)
	for i, key := range keys {
		if key == "" || strings.Trim(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
			keys[i] = string(encode(key)) // a JSON string is a TOML one
		}
	}
	return strings.Join(keys, ".")
}
