package permission

import (
	"fmt"
	"iter"
	"strings"
)

// Mode is a set of the four ways to touch a resource, written as in "rw--".
type Mode uint8

// The letters of a Mode.
const (
	Read Mode = 1 << iota
	Write
	Execute
	Delete

	AllModes = Read | Write | Execute | Delete
)

const modeLetters = "rwxd"

// ParseMode reads four positions, each its letter of "rwxd" or a dash.
func ParseMode(text string) (Mode, error) {
	positions := strings.ToLower(strings.TrimSpace(text))
	var mode Mode
	valid := len(positions) == len(modeLetters)
	for i := 0; valid && i < len(modeLetters); i++ {
		if positions[i] == modeLetters[i] {
			mode |= 1 << i
		} else {
			valid = positions[i] == '-'
		}
	}
	if !valid {
		return 0, fmt.Errorf(`%+.40q is not a mode; write four positions in the order rwxd, `+
			`with - for a letter left out, as in "rw--"`, text)
	}
	return mode, nil
}

// ParseLetters reads at least one letter, as people write them outside a manifest: "rw", "wr" or "rw--".
func ParseLetters(text string) (Mode, error) {
	letters := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), "-", "")
	var mode Mode
	for letter := range AllModes.Each() {
		if strings.Contains(letters, letter.Letters()) {
			mode |= letter
		}
	}
	if mode == 0 || len(mode.Letters()) != len(letters) {
		return 0, fmt.Errorf(`%.20q is not a mode; give some of the letters rwxd, as in "rw"`, text)
	}
	return mode, nil
}

// String gives the four positions.
func (m Mode) String() string {
	positions := []byte("----")
	for i := range positions {
		if m&(1<<i) != 0 {
			positions[i] = modeLetters[i]
		}
	}
	return string(positions)
}

// Letters gives the mode without its dashes, as in "rw".
func (m Mode) Letters() string {
	return [...]string{"", "r", "w", "rw", "x", "rx", "wx", "rwx", "d", "rd", "wd", "rwd", "xd", "rxd", "wxd", "rwxd"}[m&AllModes]
}

// Words gives the mode in prose, as in "read and write".
func (m Mode) Words() string {
	var words []string
	for i, word := range [...]string{"read", "write", "execute", "delete"} {
		if m&(1<<i) != 0 {
			words = append(words, word)
		}
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// Each yields the letters of the mode one at a time.
func (m Mode) Each() iter.Seq[Mode] {
	return func(yield func(Mode) bool) {
		for letter := Read; letter <= Delete; letter <<= 1 {
			if m&letter != 0 && !yield(letter) {
				return
			}
		}
	}
}

// MarshalText gives the four positions.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is ParseMode.
func (m *Mode) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMode(string(text))
	return err
}
