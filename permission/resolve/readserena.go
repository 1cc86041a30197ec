package resolve

import (
	"errors"
	"path"
	"slices"
	"strings"
)

// serenaRoots returns where Serena's paths may start. It is usually given the agent's directory, or finds its git root.
func (s *Scope) serenaRoots() []string { return slices.Compact([]string{s.Project, s.Start}) }

// serenaPaths reports an access to each file that an argument may name. Some tools trim it, and some tidy it.
// A rule that names no argument is about the whole project.
func (s *Scope) serenaPaths(c Call, r *rule, walk func(root, base string) *Walk) (err error) {
	name := ""
	if r.From != "" {
		name, err = r.from.one(c.Args)
	}
	if err != nil {
		return err
	}
	if strings.HasPrefix(strings.TrimSpace(name), "<ext:") {
		s.Unknown("Serena has its IDE find this file, which may lie anywhere")
	}
	for _, root := range s.serenaRoots() {
		for _, name := range slices.Compact([]string{name, strings.TrimSpace(name)}) {
			file, err := s.Join(root, name)
			if err != nil {
				return err
			}
			s.Add(Access{Path: path.Clean(file), Mode: r.Mode, Walk: walk(root, path.Clean(file))})
			if climbs(file) {
				s.Add(Access{Path: file, Mode: r.Mode, Walk: walk(root, path.Clean(file))})
			}
		}
	}
	return nil
}

func readSerenaFile(s *Scope, c Call, r *rule) error {
	return s.serenaPaths(c, r, func(_, _ string) *Walk { return nil })
}

// readSerenaSearch reads every file below a path that no .gitignore lists.
func readSerenaSearch(s *Scope, c Call, r *rule) error {
	skipsIgnored, err := isOneOf(c.Args, "skip_ignored_files", []any{nil, true})
	if err != nil {
		return err
	}
	return s.serenaPaths(c, r, func(root, base string) *Walk {
		return s.serenaWalk(root, skipsIgnored && !s.serenaMayIgnore(root, base))
	})
}

// serenaMayIgnore reports whether Serena may ignore the directory that it is to search. It then skips nothing in it.
func (s *Scope) serenaMayIgnore(root, base string) bool {
	if base == root {
		return false
	}
	if s.GitIgnored == nil || !IsBelow(base, root) {
		return true
	}
	ignored := s.GitIgnored(s, root)
	for dir := base; dir != root; dir = path.Dir(dir) {
		if path.Base(dir) == ".git" || ignored(dir, true) {
			return true
		}
	}
	return s.serenaSets("ignored_paths", "[]", append(serenaSettings(root), s.Home+"/.serena/serena_config.yml"))
}

// readSerenaCode is for the tools that ask a language server, which is shown only source files.
func readSerenaCode(s *Scope, c Call, r *rule) error {
	return s.serenaPaths(c, r, func(root, _ string) *Walk {
		walk := s.serenaWalk(root, true)
		ignored := walk.Skip
		walk.Skip = func(file string, dir bool) bool { return ignored(file, dir) || !dir && isNoSource(file) }
		return walk
	})
}

// isNoSource knows some extensions that no language has. Any other file may be read.
func isNoSource(file string) bool {
	return isAmong(path.Ext(file), ".env .envrc .local .test .development .staging .production .pem .key .p12 .pfx")
}

const maxSerenaSettings = 1 << 20

func serenaSettings(root string) []string {
	return []string{root + "/.serena/project.yml", root + "/.serena/project.local.yml"}
}

// serenaSets reports whether some file may give a key another value than the usual one, as Serena itself spells that.
func (s *Scope) serenaSets(key, usual string, files []string) bool {
	for _, file := range files {
		settings, err := ReadFile(s.FS, file, maxSerenaSettings)
		if errors.As(err, new(LimitError)) {
			return true
		}
		for line := range strings.Lines(string(settings)) {
			line = strings.TrimSpace(line)
			if strings.Contains(line, key) && !strings.HasPrefix(line, "#") && line != key+": "+usual {
				return true
			}
		}
	}
	return false
}

func (s *Scope) serenaWalk(root string, skipsIgnored bool) *Walk {
	skipsIgnored = skipsIgnored && !s.serenaSets("ignore_all_files_in_gitignore", "true", serenaSettings(root))
	ignored := func(string, bool) bool { return false }
	if skipsIgnored && s.GitIgnored != nil {
		ignored = s.GitIgnored(s, root)
	}
	return &Walk{
		FollowLinks: true,
		Skip: func(file string, dir bool) bool {
			return skipsIgnored && file == root+"/.git" || IsBelow(file, root) && ignored(file, dir)
		},
		Exclude: func(string) string { return "give a relative_path that does not hold it" },
	}
}

// readSerenaMemory takes a memory's name from either argument. The older versions have the second.
func readSerenaMemory(s *Scope, c Call, r *rule) error {
	name, err := c.Args.String("memory_name")
	oldName, oldErr := c.Args.String("memory_file_name")
	if err != nil || oldErr != nil || name != "" && oldName != "" || name+oldName == "" {
		return errors.New(`the call must name one memory, in the argument "memory_name"`)
	}
	// Versions differ in where they take ".md" out, and the older ones let a name leave the directory.
	name = strings.TrimSuffix(strings.TrimPrefix(name+oldName, "mem:"), ".md")
	if strings.Contains(name, ".md") || strings.ContainsAny(name, `\:`) || climbs(name) || path.IsAbs(name) {
		return errors.New("the name of a memory must be plain words, as in auth/login")
	}
	roots := s.serenaRoots()
	if strings.HasPrefix(name, "global/") {
		roots = []string{s.Home}
	}
	for _, root := range roots {
		if err := s.File(root+"/.serena/memories/"+name+".md", r.Mode); err != nil {
			return err
		}
	}
	return nil
}

// readSerenaProject is for activating a project, which runs the command in its settings.
func readSerenaProject(s *Scope, c Call, r *rule) error {
	name, err := r.from.one(c.Args)
	if name != "." && !slices.Contains(s.serenaRoots(), path.Clean(FromOS(name))) {
		s.Unknown("Serena's paths are decided from the agent's own project, and this may be another; give its full path")
	}
	s.Add(Access{Path: s.Project, Mode: r.Mode})
	return err
}
