package gitrepo

import (
	"path"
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

// TrackedAmong returns those of some paths, from Here, that the repository or a submodule tracks.
func (r *Repo) TrackedAmong(names []string) []string {
	r.Literal = true
	text, _ := r.query(append([]string{"ls-files", "-z", "--recurse-submodules", "--"}, names...)...)
	return records(text)
}

// UserFiles returns the further files that the user's own settings name. It starts git only if there may be some.
func (r *Repo) UserFiles() (files []string) {
	if !r.userSettingsMention("[include", "excludesfile", "attributesfile") {
		return nil
	}
	config, _ := r.Config() // git reports a faulty file itself
	for _, s := range config {
		switch {
		case s.Own:
		case s.includes():
			files = append(files, r.included(s))
		case s.Key == "core.excludesfile" || s.Key == "core.attributesfile":
			files = append(files, r.follow(r.Top, s.Value))
		}
	}
	return files
}

// UserIgnoreFile returns the user's own list of files to ignore.
func (r *Repo) UserIgnoreFile() string {
	if r.userSettingsMention("[include", "excludesfile") {
		if config, _ := r.Config(); config.Get("core.excludesfile") != "" {
			return r.follow(r.Top, config.Get("core.excludesfile"))
		}
	}
	return r.userDir() + "/ignore"
}

func (r *Repo) userSettingsMention(words ...string) bool {
	for _, name := range r.UserConfigFiles() {
		text, _ := r.files.ReadFile(name)
		for _, word := range words {
			if strings.Contains(strings.ToLower(string(text)), word) {
				return true
			}
		}
	}
	return false
}
