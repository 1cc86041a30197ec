package check_test

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/testdata/testkit"
)

// respellings returns other names for a file in dir, or none if there is no such file.
func respellings(dir, name string) []string {
	info, err := os.Lstat(filepath.Join(dir, name))
	if err != nil || !plainPath.MatchString(name) {
		return nil
	}
	names := []string{"./" + name, ".//" + name, "././" + name, dir + "/" + name, "/" + dir + "/./" + name, "../" + path.Base(dir) + "/" + name}
	if strings.Contains(name, "/") {
		names = append(names, strings.Replace(name, "/", "//", 1), strings.Replace(name, "/", "/./", 1))
	}
	if info.IsDir() {
		names = append(names, name+"/", name+"//", name+"/.", dir+"/"+name+"/")
	}
	return names
}

var (
	plainPath = regexp.MustCompile(`^[\w.][\w./-]*$`)
	// These start from another directory, or name a copy after the spelling of its source.
	spellingMatters = regexp.MustCompile(`\bcd | -C |cp -r |--parents`)
)

// respell returns the arguments with one path at a time spelt in each other way.
func respell(dir string, args map[string]any) (all []string) {
	for _, key := range []string{"command", "path", "file_path", "repo_path", "source", "destination"} {
		text, _ := args[key].(string)
		words := strings.Split(text, " ")
		for i, word := range words {
			if i > 0 && (words[i-1] == "-name" || words[i-1] == "-g") { // a pattern
				continue
			}
			for _, words[i] = range respellings(dir, strings.TrimPrefix(word, "{HOME}/project/")) {
				args[key] = strings.Join(words, " ")
				all = append(all, string(testkit.Must(json.Marshal(args))))
			}
			if words[i] = word; text != "" {
				args[key] = text
			}
		}
	}
	return all
}

func TestRespeltPathIsNoMoreLenient(t *testing.T) {
	seen, compared := 0, 0
	for _, file := range testkit.Must(filepath.Glob(testkit.Root("testdata", "cases", "*.json"))) {
		var groups []group
		testkit.Must(0, json.Unmarshal(testkit.Must(os.ReadFile(file)), &groups))
		for _, g := range groups {
			config := g.layOut(t)
			checker := check.New(config)
			for _, c := range g.Cases {
				seen++
				if seen%testkit.Stride() != 0 {
					continue
				}
				var args map[string]any
				agent := cmp.Or(c.Agent, "claude")
				verdict := g.check(checker, agent, c.Tool, string(c.Args)).Verdict
				if verdict == permission.Allow || json.Unmarshal(c.Args, &args) != nil || spellingMatters.Match(c.Args) {
					continue
				}
				for _, other := range respell(config.Start, args) {
					if compared++; g.check(checker, agent, c.Tool, other).Verdict > verdict {
						t.Errorf("%s %s is %s, but not as %s", c.Tool, c.Args, verdict, other)
					}
				}
			}
		}
	}
	if compared < 3000/testkit.Stride() {
		t.Errorf("the cases gave only %d spellings", compared)
	}
}
