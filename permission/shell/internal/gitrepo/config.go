package gitrepo

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/ignore"
)

// Setting is one line of configuration.
type Setting struct {
	Key, Value string
	Own        bool // it comes from the repository

	file string
}

// Config is settings in the order that git reads them.
type Config []Setting

// NewSetting spells a key as git compares it: only the part between the first and last dot keeps its case.
func NewSetting(key, value string) Setting {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first < 0 {
		return Setting{Key: strings.ToLower(key), Value: value}
	}
	return Setting{Key: strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:]), Value: value}
}

// All returns every value of a key, which must be spelt as NewSetting does.
func (c Config) All(key string) []string {
	var values []string
	for _, s := range c {
		if s.Key == key {
			values = append(values, s.Value)
		}
	}
	return values
}

// Get returns the last value of a key, or "".
func (c Config) Get(key string) string {
	if values := c.All(key); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// On reports whether a key is set to anything but a false value.
func (c Config) On(key string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(c.Get(key)))
}

// Subsections yields the middle part and the value of each section.*.name.
func (c Config) Subsections(section, name string, yield func(middle, value string)) {
	for _, s := range c {
		if rest, ok := strings.CutPrefix(s.Key, section+"."); ok {
			if middle, ok := strings.CutSuffix(rest, "."+name); ok {
				yield(middle, s.Value)
			}
		}
	}
}

// Config returns the settings that git would use, from every file and variable.
func (r *Repo) Config() (Config, error) {
	if r.config == nil {
		config, err := r.listConfig()
		r.config, r.configErr = new(slices.Concat(config, r.Overrides)), err
	}
	return *r.config, r.configErr
}

func (r *Repo) listConfig() (config Config, err error) {
	text, err := r.run("config", "--list", "-z", "--show-scope", "--show-origin")
	for fields := strings.Split(text, "\x00"); len(fields) >= 3; fields = fields[3:] {
		key, value, valued := strings.Cut(fields[2], "\n")
		if !valued {
			value = "true"
		}
		setting := Setting{Key: key, Value: value, Own: fields[0] == "local" || fields[0] == "worktree"}
		if file, ok := strings.CutPrefix(fields[1], "file:"); ok {
			setting.file = r.follow(r.Top, file)
		}
		config = append(config, setting)
	}
	changing := r.files.Changed(r.Common+"/config") || slices.ContainsFunc(config, func(s Setting) bool {
		onBranch := r.Switched != "" && strings.HasPrefix(s.Key, "includeif.onbranch:")
		return onBranch || s.file != "" && r.files.Changed(s.file) || s.includes() && r.files.Changed(r.included(s))
	})
	if changing {
		err = ErrChanging
	}
	return config, err
}

func (s Setting) includes() bool {
	return s.Key == "include.path" || strings.HasPrefix(s.Key, "includeif.") && strings.HasSuffix(s.Key, ".path")
}

func (r *Repo) included(s Setting) string { return r.follow(path.Dir(s.file), s.Value) }

// Include is a file that the configuration includes.
type Include struct {
	File     string
	Settings Config
	Unread   bool
}

// Includes returns the files that Config includes.
func (r *Repo) Includes() []Include {
	config, _ := r.Config()
	var includes []Include
	for _, s := range config {
		if s.includes() {
			file := r.included(s)
			settings := slices.DeleteFunc(slices.Clone(config), func(other Setting) bool { return other.file != file })
			includes = append(includes, Include{file, settings, r.files.Changed(file)})
		}
	}
	return includes
}

// MayMention reports, without starting git, whether the settings could hold one of some words, given in lower case.
func (r *Repo) MayMention(words ...string) bool {
	files := append(r.UserConfigFiles(), "/etc/gitconfig", r.Common+"/config", r.Dir+"/config.worktree")
	for _, variable := range r.scope.Env {
		if strings.HasPrefix(variable, "GIT_CONFIG_") && !strings.HasPrefix(variable, "GIT_CONFIG_NOSYSTEM=") {
			return true
		}
	}
	return len(r.Overrides) > 0 || slices.ContainsFunc(files, func(name string) bool {
		text, err := r.files.ReadFile(name)
		lower := strings.ToLower(string(text))
		holds := func(word string) bool { return strings.Contains(lower, word) }
		unread := err != nil && !ignore.Missing(err)
		return unread || holds("[include") || slices.ContainsFunc(words, holds)
	})
}

// UserConfigFiles returns the user's own settings, the one with the last say first.
func (r *Repo) UserConfigFiles() []string {
	return []string{r.scope.Home + "/.gitconfig", r.userDir() + "/config"}
}

func (r *Repo) userDir() string {
	return cmp.Or(resolve.FromOS(r.scope.Env.Get("XDG_CONFIG_HOME")), r.scope.Home+"/.config") + "/git"
}

// SplitAlias splits the meaning of an alias into arguments, with git's rules for quotes and backslashes.
func SplitAlias(text string) (words []string, ok bool) {
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if started {
				words, word, started = append(words, string(word)), nil, false
			}
			continue
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			fallthrough
		default:
			word = append(word, text[i])
		}
		started = true
	}
	if started {
		words = append(words, string(word))
	}
	return words, quote == 0 && len(words) > 0
}
