package resolve

import "github.com/go-json-experiment/json/jsontext"

// ArgsBuilder makes the arguments of a call that Wombat itself describes, such as a contained program's request.
// There are thousands of those, and ArgsOf would encode each by reflection and then parse it.
// The caller must give each name once. The zero value is ready.
type ArgsBuilder struct{ args Args }

// Text adds a string, unless it is empty. Bytes that are not UTF-8 are replaced.
func (b *ArgsBuilder) Text(name, text string) {
	if text != "" {
		b.add(name, func(raw []byte) []byte {
			raw, _ = jsontext.AppendQuote(raw, text)
			return raw
		})
	}
}

// Flag adds true, or nothing.
func (b *ArgsBuilder) Flag(name string, isSet bool) {
	if isSet {
		b.add(name, func(raw []byte) []byte { return append(raw, "true"...) })
	}
}

// Null adds an argument whose value is not known, so that any when.args on it may apply.
func (b *ArgsBuilder) Null(name string) {
	b.add(name, func(raw []byte) []byte { return append(raw, "null"...) })
}

// Args returns what has been added. The builder must not be used afterwards.
func (b *ArgsBuilder) Args() Args { return b.args }

func (b *ArgsBuilder) add(name string, appendValue func([]byte) []byte) {
	raw := b.args.raw
	if raw == nil {
		raw, b.args.members = append(make([]byte, 0, 192), '{'), make([]member, 0, 4)
	} else {
		raw[len(raw)-1] = ','
	}
	raw, _ = jsontext.AppendQuote(raw, name)
	start := len(raw) + 1
	raw = appendValue(append(raw, ':'))
	b.args = Args{append(raw, '}'), append(b.args.members, member{name, start, len(raw)})}
}
