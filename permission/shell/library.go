package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/agentfiles"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/ignore"
)

const (
	maxDefinition     = 1 << 20 // bytes in the file of one skill, command or sub-agent
	maxLibraryEntries = 200_000 // files and directories looked at for one call
)

// definition is the Markdown file of one of Claude Code's skills, commands or sub-agents.
type definition struct {
	path, text string
	plugin     string // the directory of the plugin that brings it, if one does
	unread     error  // why there is no text
}

// field returns the words of a key in the front matter, whether they form a YAML list or a string.
// A YAML library would not do, since Claude Code also takes front matter that is not valid YAML.
func (d definition) field(key string) (words []string) {
	rest, found := strings.CutPrefix(strings.TrimLeft(d.text, "\uFEFF \r\n"), "---")
	if !found {
		return nil
	}
	header, _, _ := strings.Cut(rest, "\n---")
	isSyntax := func(r rune) bool { return strings.ContainsRune(" \t\r\n[],\"'|>", r) }
	inside := false
	for line := range strings.Lines(header) {
		if !strings.ContainsAny(line[:1], " \t\r\n-#") {
			var name string
			name, line, _ = strings.Cut(line, ":")
			inside = strings.Trim(name, `"' `) == key
		}
		line, _, _ = strings.Cut(" "+line, " #")
		if inside {
			words = append(words, strings.FieldsFunc(line, isSyntax)...)
		}
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "-" })
}

// isCalled reports whether Claude Code knows the file by name, which has no "prefix:".
func (d definition) isCalled(name string) bool {
	own := strings.TrimSuffix(path.Base(d.path), ".md")
	if strings.EqualFold(own, "SKILL") {
		own = path.Base(path.Dir(d.path))
	}
	return lastPart(own) == name || lastPart(strings.Join(d.field("name"), " ")) == name
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, ':')+1:] }

// library finds definitions where Claude Code looks for them.
type library struct {
	*resolve.Scope
	entries int
	gaveUp  bool
}

func (l *library) giveUp(reason string) {
	if !l.gaveUp {
		l.CutShort(reason)
	}
	l.gaveUp = true
}

// find returns every definition that a name such as "deploy" or "tools:deploy" may mean. Of several, it is not
// known which one Claude Code takes. The kinds are directories in .claude, such as "skills".
func (l *library) find(name string, kinds ...string) (found []definition) {
	keep := func(d definition) {
		if !d.isCalled(lastPart(name)) {
			return
		}
		found = append(found, d)
		if d.unread != nil {
			l.giveUp(d.unread.Error())
		}
	}
	search := func(configDir string) {
		for _, kind := range kinds {
			l.definitions(configDir+"/"+kind, "", keep)
		}
	}
	claude := agentfiles.Of("claude")
	user := claudeDir(l.Scope)
	dirs := []string{user}
	for _, dir := range []string{claude.System.Linux, claude.System.MacOS, claude.System.Windows} {
		dirs = append(dirs, path.Join("/", dir, claude.Dir))
	}
	for _, dir := range []string{l.Start, l.Dir} {
		for dir = path.Clean(dir); dir != "/"; dir = path.Dir(dir) {
			dirs = append(dirs, path.Join(dir, claude.Dir))
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		search(dir)
	}

	prefix, _, qualified := strings.Cut(name, ":")
	isSkill := slices.Contains(kinds, "skills")
	if !qualified && (len(found) > 0 || !isSkill || isBundled(name)) {
		return found
	}
	for _, market := range l.directories(user + "/plugins/cache") {
		for _, plugin := range l.directories(market) {
			if qualified && path.Base(plugin) != prefix {
				continue
			}
			for _, version := range l.directories(plugin) {
				l.definitions(version, version, keep) // its manifest may name any directory
			}
		}
	}
	if qualified {
		search(path.Join(l.Start, prefix, claude.Dir)) // as in apps/web:deploy
	}
	if len(found) == 0 && isSkill {
		l.nested(l.Start, claude.Dir, search)
	}
	return found
}

// list returns the paths in a directory, and which of them are directories themselves.
func (l *library) list(dir string, followLinks bool) (files, dirs []string) {
	if l.gaveUp {
		return nil, nil
	}
	entries, _ := l.FS.ReadDir(dir) // what cannot be listed here, Claude Code cannot list either
	l.entries += len(entries)
	if l.entries > maxLibraryEntries {
		l.giveUp(fmt.Sprintf("there are more than %d files to search for the skill", maxLibraryEntries))
		return nil, nil
	}
	for _, entry := range entries {
		name, isDir := dir+"/"+entry.Name(), entry.IsDir()
		if followLinks && !isDir && !entry.Type().IsRegular() {
			info, err := l.FS.Stat(name)
			isDir = err == nil && info.IsDir()
		}
		if !isDir {
			files = append(files, name)
		} else if entry.Name() != "node_modules" && entry.Name() != ".git" {
			dirs = append(dirs, name)
		}
	}
	return files, dirs
}

func (l *library) directories(dir string) []string {
	_, dirs := l.list(dir, true)
	return dirs
}

// definitions visits the Markdown files below dir. Of a skill's own directory it visits only SKILL.md.
func (l *library) definitions(dir, plugin string, visit func(definition)) {
	files, dirs := l.list(dir, true)
	skill := slices.IndexFunc(files, func(file string) bool { return strings.EqualFold(path.Base(file), "SKILL.md") })
	if skill >= 0 && path.Base(path.Dir(dir)) == "skills" {
		files, dirs = files[skill:skill+1], nil
	}
	for _, file := range files {
		if !strings.EqualFold(path.Ext(file), ".md") {
			continue
		}
		text, err := resolve.ReadFile(l.FS, file, maxDefinition)
		d := definition{path: file, text: string(text), plugin: plugin}
		if err != nil && !ignore.Missing(err) {
			d.unread = err
		}
		visit(d)
	}
	for _, below := range dirs {
		l.definitions(below, plugin, visit)
	}
}

// nested visits each directory called name below dir. Claude Code loads their skills once it works on a file there.
func (l *library) nested(dir, name string, visit func(dir string)) {
	_, dirs := l.list(dir, false)
	for _, below := range dirs {
		if path.Base(below) == name {
			visit(below)
		} else {
			l.nested(below, name, visit)
		}
	}
}
