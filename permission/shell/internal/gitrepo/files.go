package gitrepo

import (
	"path"
	"slices"
	"strings"
)

// SettingsIn returns the settings of one configuration file, and follows no include.
func (r *Repo) SettingsIn(file string) (settings Config, err error) {
	text, err := r.run("config", "--list", "-z", "--no-includes", "--file", file)
	for _, record := range records(text) {
		key, value, valued := strings.Cut(record, "\n")
		if !valued {
			value = "true"
		}
		settings = append(settings, Setting{Key: key, Value: value})
	}
	return settings, err
}

// IncludedBy returns the files that one configuration file includes, under any condition.
func (r *Repo) IncludedBy(file string) (files []string, err error) {
	settings, err := r.SettingsIn(file)
	for _, s := range settings {
		if s.includes() {
			files = append(files, r.follow(path.Dir(file), s.Value))
		}
	}
	return files, err
}

// Committed returns what a file of the working tree holds in HEAD.
func (r *Repo) Committed(name string) (text string, ok bool) {
	text, err := r.query("cat-file", "blob", "HEAD:"+r.Rel(name))
	return text, err == nil && r.onDisk()
}

// TrackedAmong returns those of some paths, from Here, that the repository or a submodule tracks.
func (r *Repo) TrackedAmong(names []string) []string {
	r.Literal = true
	text, _ := r.query(append([]string{"ls-files", "-z", "--recurse-submodules", "--"}, names...)...)
	return records(text)
}

// fileSettings name a file or a directory that git reads.
var fileSettings = [...]string{
	"core.excludesfile", "core.attributesfile", "core.hookspath", "commit.template", "blame.ignorerevsfile", "mailmap.file",
	"gpg.ssh.allowedsignersfile",
}

// NamedFiles returns the further files that the user's own settings name, and each directory that hooks may run from.
// It starts git only if it must.
func (r *Repo) NamedFiles() (files, hookDirs []string) {
	var words []string
	for _, key := range fileSettings {
		words = append(words, key[strings.LastIndexByte(key, '.')+1:])
	}
	if !r.MayMention(words...) {
		return nil, []string{r.Common + "/hooks"}
	}
	config, _ := r.Config() // git reports a faulty file itself
	for _, s := range config {
		switch {
		case s.Own:
		case s.includes():
			files = append(files, r.included(s))
		case slices.Contains(fileSettings[:], s.Key) && s.Value != "":
			files = append(files, r.follow(r.Top, s.Value))
		}
	}
	hookDirs, _ = r.HookDirs()
	return files, hookDirs
}

// UserIgnoreFile returns the user's own list of files to ignore.
func (r *Repo) UserIgnoreFile() string {
	if r.MayMention("excludesfile") {
		if config, _ := r.Config(); config.Get("core.excludesfile") != "" {
			return r.follow(r.Top, config.Get("core.excludesfile"))
		}
	}
	return r.userDir() + "/ignore"
}
