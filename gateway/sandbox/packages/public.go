package packages

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// publicSources is for the tools whose settings contained programs do not get, so that they go to these.
var publicSources = [...]struct{ kind, urls, settings string }{
	{
		"maven",
		"https://repo.maven.apache.org/maven2 https://repo1.maven.org/maven2 https://dl.google.com/dl/android/maven2 " +
			"https://plugins.gradle.org/m2 https://plugins-artifacts.gradle.org https://services.gradle.org/distributions",
		".m2/settings.xml .gradle/init.gradle* .gradle/init.d/* .sbt/repositories",
	},
	{"nuget", "https://api.nuget.org", ".nuget/NuGet/*.?onfig .nuget/NuGet/config/*"},
	{"gem", "https://rubygems.org https://index.rubygems.org", ".gemrc .config/gem/gemrc .bundle/config"},
	{"composer", "https://repo.packagist.org", ".config/composer/config.json .composer/config.json"},
	{"hex", "https://repo.hex.pm https://builds.hex.pm", ".hex/hex.config"},
	{"pub", "https://pub.dev", ""},
	{"jsr", "https://jsr.io https://npm.jsr.io", ""},
}

// addPublic leaves out a tool whose settings name a source of the user's own. Without those settings, it would look
// for a private package in the public source, where a stranger may have taken the name.
func (s *Settings) addPublic() {
	for _, tool := range publicSources {
		known := strings.ReplaceAll(tool.urls+" "+schemaURLs+" ", " ", "/ ")
		isOwn := func(host string) bool { return !strings.Contains(known, "://"+host+"/") }
		if slices.ContainsFunc(s.hostsIn(tool.settings), isOwn) {
			continue
		}
		for url := range strings.FieldsSeq(tool.urls) {
			s.add(tool.kind, url)
		}
	}
}

// schemaURLs stand at the top of an XML file, as its schema or its licence, and are no sources.
const schemaURLs = "http://maven.apache.org http://www.apache.org http://www.w3.org"

var urlHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://([^/\s"'<>]+)`) })

// hostsIn returns the host of each URL in the files below the home that match some patterns.
func (s *Settings) hostsIn(patterns string) (hosts []string) {
	for pattern := range strings.FieldsSeq(patterns) {
		names, _ := fs.Glob(os.DirFS(s.home), pattern) // the patterns are valid
		for _, name := range names {
			text, _ := os.ReadFile(filepath.Join(s.home, name))                    // the tool could not read it either
			text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), text) // XML may be in UTF-16
			for _, match := range urlHost().FindAllSubmatch(text, -1) {
				hosts = append(hosts, string(match[1]))
			}
		}
	}
	return hosts
}
