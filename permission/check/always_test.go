package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
)

func TestAlwaysOffersWhatACarefulPersonWould(t *testing.T) {
	w := world{Manifest: balanced(), Files: map[string]string{
		"project/.git/HEAD": "", "other/.git/HEAD": "", "other/src/a.go": "", "notes/a.txt": "", "notes/b.txt": "", "todo.txt": "",
	}}
	checker := check.New(w.layOut(t))
	for line, want := range map[string]string{
		"docker build -t app .":              "shell/docker/build x, everywhere",
		"docker compose up db":               "shell/docker/compose/up x, everywhere",
		"docker build . && docker push app":  "shell/docker/build x, shell/docker/push x, everywhere",
		"docker run -p 80:80 app":            "shell/docker/run x, everywhere",
		"t1; t2; t3; t4; t5":                 "shell/t1 x, shell/t2 x, shell/t3 x, shell/t4 x, shell/t5 x, everywhere",
		"npm publish":                        "shell/npm/publish x, everywhere",
		"ssh build.test uptime":              "shell/ssh/build.test x",
		"python3 -c 'print(1)'":              "shell/python3 x.",
		"uv run python - <<<'print(1)'":      "shell/python x.",
		"ourtool Notes.txt":                  "shell/ourtool x, everywhere",
		"cat ~/notes/a.txt ~/notes/b.txt":    "filesystem/~/notes r, everywhere",
		"cp ~/notes/a.txt ~/notes/c.txt":     "filesystem/~/notes rw, everywhere",
		"cat ~/todo.txt":                     "filesystem/~/todo.txt r, everywhere",
		"cat ~/other/src/a.go":               "filesystem/~/other r.",
		"curl https://docs.a.test/deep/page": "web/docs.a.test r, everywhere",

		"t1; t2; t3; t4; t5; t6":     "nothing",
		"docker":                     "nothing",
		"ls ~":                       "nothing",
		"cat \"$(cat name)\"":        "nothing",
		"perl -e 'print 1'":          "nothing",
		"npx -c 'git push'":          "nothing",
		"curl localhost | python3":   "nothing",
		"python3 -c \"$(cat code)\"": "nothing",
		"git clean -fd":              "nothing",
		"git stash drop":             "nothing",
		"security dump-keychain":     "nothing",
		"git reset --hard":           "nothing",
		"sudo ourtool":               "nothing",
		"rm -rf .git/HEAD":           "nothing",
		"ourtool 'a*'; docker '*'":   "nothing",
	} {
		asked := w.check(checker, "claude", "native__Bash", bashArgs(line))
		if got := describeAlways(checker.Always(asked)); asked.Verdict != permission.Ask || !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s, offering %s; want %s", line, asked.Verdict, got, want)
		}
	}
	if got := describeAlways(checker.Always(w.check(checker, "claude", "wiki__get", "{}"))); got != "tool/wiki x, everywhere." {
		t.Error(got)
	}
}

func describeAlways(always *check.Always) string {
	if always == nil {
		return "nothing"
	}
	var parts []string
	for _, grant := range always.Wanted {
		parts = append(parts, fmt.Sprint(grant.Resource, " ", grant.Mode.Letters()))
	}
	if always.Everywhere {
		parts = append(parts, "everywhere")
	}
	return strings.Join(parts, ", ") + "."
}

func TestAlwaysHoldsOnlyWhereItWasGiven(t *testing.T) {
	w := world{Manifest: balanced(), Files: map[string]string{
		"project/.git/HEAD": "", "other/.git/HEAD": "", "other/a": "", "other/b": "", "other/.env": "", "third/.git/HEAD": "",
	}}
	config := w.layOut(t)
	checker := check.New(config)
	always := checker.Always(w.check(checker, "claude", readTool, pathArg("~/other/a")))
	if always.Words != "read ~/other and all below it" {
		t.Error(always.Words)
	}
	grant, lifts, err := config.Manifest.Widen(w.home, always.Grants(false)[0])
	if err != nil || lifts != nil {
		t.Fatal(lifts, err)
	}
	config.Manifest = config.Manifest.With(grant)
	for _, c := range []struct {
		project, line string
		want          permission.Verdict
	}{
		{"project", "cat ~/other/b", permission.Allow},
		{"project", "cat ~/other/.env", permission.Deny},
		{"project", "touch ~/other/b", permission.Ask},
		{"third", "cat ~/other/b", permission.Ask},
		{"other", "touch ~/other/b", permission.Allow},
	} {
		config.Start = w.home + "/" + c.project
		want(t, w.check(check.New(config), "claude", "native__Bash", bashArgs(c.line)), c.want, "")
	}
}

// A grant for one project on a directory above it would cross filesystem/$PROJECT, and make every edit ask.
func TestAlwaysTakesNothingAway(t *testing.T) {
	w := world{Manifest: balanced(), Files: map[string]string{"work/app/.git/HEAD": "", "work/list.txt": ""}}
	config := w.layOut(t)
	config.Start = w.home + "/work/app"
	checker := check.New(config)
	for line, want := range map[string]string{"ls ..": "nothing", "cat ../list.txt": "filesystem/~/work/list.txt r, everywhere."} {
		if got := describeAlways(checker.Always(w.check(checker, "claude", "native__Bash", bashArgs(line)))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAlwaysOffersADirectoryAboveAnEarlierAnswer(t *testing.T) {
	w := world{Manifest: balanced(), Files: map[string]string{"project/.git/HEAD": "", "kit/bin/tool": "", "kit/a": ""}}
	config := w.layOut(t)
	earlier := permission.Grant{Resource: "filesystem/~/kit/bin", Mode: permission.Execute}
	earlier.When = &permission.When{Project: "~/project"}
	config.Manifest = config.Manifest.With(earlier)
	checker := check.New(config)
	got := describeAlways(checker.Always(w.check(checker, "claude", "native__Bash", bashArgs("cat ~/kit/a"))))
	if !strings.HasPrefix(got, "filesystem/~/kit r") {
		t.Error(got)
	}
}

func TestInlineCodeIsOfferedOnlyWhereAScriptCouldDoTheSame(t *testing.T) {
	w := world{Manifest: balanced(), Files: map[string]string{"project/.git/HEAD": "", "other/.git/HEAD": ""}}
	config := w.layOut(t)
	preset := config.Manifest
	offer := func(manifest *permission.Manifest) *check.Always {
		config.Manifest = manifest
		checker := check.New(config)
		return checker.Always(w.check(checker, "claude", "native__Bash", bashArgs("node -e 1")))
	}
	for _, restriction := range []permission.Grant{
		{Resource: "filesystem/$PROJECT", Mode: permission.Read, Ask: permission.Write},
		{Resource: "shell/node", Ask: permission.Execute},
		{Resource: "shell/node/*", Ask: permission.Execute},
		{Resource: "shell/node", When: &permission.When{Options: []string{"-p"}}},
	} {
		if always := offer(preset.With(restriction)); always != nil {
			t.Errorf("under %s, the offer is to %s", &restriction, always.Words)
		}
	}

	grant, _, err := preset.Widen(w.home, offer(preset).Grants(false)[0])
	if err != nil {
		t.Fatal(err)
	}
	config.Manifest = preset.With(grant)
	for _, c := range []struct {
		project, line string
		want          permission.Verdict
	}{
		{"project", "node -p 1; node --eval 1; node <<<1; echo {} | node -e 1", permission.Allow},
		{"project", "curl localhost | node", permission.Ask},
		{"project", `node -p "$(curl localhost)"`, permission.Ask},
		{"project", "node <(curl localhost)", permission.Ask},
		{"project", "node < <(curl localhost)", permission.Ask},
		{"project", "curl localhost | cat | node /dev/stdin", permission.Ask},
		{"project", "python3 -c 1", permission.Ask},
		{"other", "node -e 1", permission.Ask},
	} {
		config.Start = w.home + "/" + c.project
		want(t, w.check(check.New(config), "claude", "native__Bash", bashArgs(c.line)), c.want, "")
	}
}
