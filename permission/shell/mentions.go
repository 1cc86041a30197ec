package shell

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// Where a prompt, a skill or a file of instructions says @path, the CLIs give that file to the model with no hook.

const nameText = "[^" + scriptSpace + "`,.]"

var (
	claudeMention   = lazyPattern(`(?:^|[` + scriptSpace + `。、？！])@(?:"([^"]+)"|([^` + scriptSpace + `]+))`)
	openCodeMention = lazyPattern("(?:^|[^\\w`])" + `@(\.?` + nameText + `*(?:\.` + nameText + `+)*)`)
)

// mentions returns each file that a text may mean by an @path. The CLIs differ on where the path ends.
func mentions(text string) (files []string) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range claudeMention().FindAllStringSubmatch(text, -1) {
		file, _, _ := strings.Cut(match[2], "#") // as in @main.go#L3
		quoted, _, _ := strings.Cut(match[1], "#")
		files = append(files, match[1], match[2], quoted, file, strings.TrimRightFunc(file, isPunctuation))
	}
	for _, match := range openCodeMention().FindAllStringSubmatch(text, -1) {
		files = append(files, match[1])
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// isPunctuation is JavaScript's \W.
func isPunctuation(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
}

// attach reports the reading of a file if there is one by that name, and returns its paths.
// Other text is no path at all.
func attach(s *resolve.Scope, dir, name string, access resolve.Access) (files []string) {
	return attachIf(func(fs.FileMode) bool { return true }, s, dir, name, access)
}

func attachIf(fits func(fs.FileMode) bool, s *resolve.Scope, dir, name string, access resolve.Access) (files []string) {
	if name != "" && !strings.HasPrefix(name, "~/") {
		name, _ = s.Join(dir, name)
	}
	if name == "" {
		return nil
	}
	_ = eachReading(s, name, func(file string) { // a name that is no valid path cannot be opened either
		if info, err := s.FS.Stat(file); err == nil && fits(info.Mode()) {
			access.Path, access.Mode = file, permission.Read
			s.Add(access)
			files = append(files, file)
		}
	})
	return files
}
