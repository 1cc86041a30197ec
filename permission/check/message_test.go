package check_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/preset"
)

func balanced() []byte {
	text, _ := preset.Get("balanced")
	return text
}

func bashArgs(line string) string { return `{"command":` + strconv.Quote(line) + `}` }

func TestMessagesAreInPlainWords(t *testing.T) {
	w := world{Manifest: balanced(), Files: map[string]string{"project/.env": "", "project/src/a.go": "", "notes/a.txt": ""}}
	checker := check.New(w.layOut(t))
	for _, c := range []struct{ tool, args, want string }{
		{"native__Bash", bashArgs("docker build ."), "run `docker build .`? Your manifest asks about programs that it does not list."},
		{"native__Bash", bashArgs("ls; docker push a/b; cat ~/notes/a.txt"),
			"run `docker push a/b` and read ~/notes/a.txt? Your manifest asks about programs that it does not list."},
		{"native__Bash", bashArgs("cargo publish --dry-run"), "run `cargo publish --dry-run`? Your manifest asks about this command."},
		{"native__Bash", bashArgs("t1; t2; t3; t4; t5"),
			"run `t1`, run `t2`, run `t3` and 2 more? Your manifest asks about programs that it does not list."},
		{"native__Bash", bashArgs("docker run --rm -p 80:80 -p 81:81 nginx"),
			"run `docker run --rm -p 80:80 -p 81:81 nginx`? Your manifest asks about programs that it does not list."},
		{"native__Bash", bashArgs("ls; git reset --hard"), "run `git reset --hard`? Your manifest asks about this command with --hard."},
		{"native__Bash", bashArgs("ls; git checkout -- src/"),
			"run `git checkout -- src/`? It does what `git reset --hard` does, and your manifest asks about that."},
		{"native__Bash", bashArgs(`git push "$(cat args)"`),
			"run `git push \"$(cat args)\"`? Your manifest asks about this command with --no-verify, which one of its arguments could be."},
		{"native__Bash", bashArgs(`ls; deploy --to "$(date +%s)"`), "run `deploy --to …`? Your manifest asks about programs that it does not list."},
		{"native__Bash", bashArgs("python3 -c '\nimport os\nprint(1)'"), "run `python3 -c \"import os ...\"`? It runs inline code, which can do anything."},
		{"native__Bash", bashArgs("git push --force https://github.com/acme/api.git HEAD:refs/heads/x"),
			"overwrite or delete the branch x of acme/api on GitHub? Your manifest asks about that."},
		{"native__Bash", bashArgs("gh run rerun 1 -R acme/api"),
			"run automation, such as a workflow, in acme/api on GitHub? Your manifest asks about that."},
		{"native__Bash", bashArgs("gh pr merge 1 -R acme/api"),
			"denied: this would write to acme/api on GitHub, possibly on any branch. The manifest does not allow that.\n" +
				"hint: Push to another branch, and open a pull request for a person to merge.\n" +
				`rule: write on github/acme/api and all below it (grant "github/*/*/main" is r---)`},
		{"native__WebFetch", `{"url":"https://a.test/b"}`, "fetch a.test/b? Your manifest asks about sites that it does not list."},
		{"wiki__purge", `{}`, "use the tool purge of wiki? Your manifest asks about tools that it does not list."},
		{"native__Read", `{"file_path":"~/notes/a.txt"}`, "read ~/notes/a.txt? Your manifest asks about files outside the project."},
		{"native__Read", `{"file_path":".env"}`, "denied: this would read ./.env. The manifest does not allow that.\n" +
			"hint: Holds secrets. Ask the user for what you need, or read .env.example.\n" +
			`rule: read on filesystem/HOME/project/.env (grant "filesystem/**/.env" is ---- ask -w-d)`},
	} {
		result := w.check(checker, "claude", c.tool, c.args)
		if got := strings.ReplaceAll(result.Reason(), w.home, "/HOME"); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.args, got, c.want)
		}
		if notes := result.Explain().Notes; len(notes) > 0 {
			t.Errorf("%s: %s", c.args, notes)
		}
	}
}

func TestAHintNamesOnlyRelatedGrants(t *testing.T) {
	for grant, want := range map[string]string{
		"shell/cat --x-":            "hint: go on without it, or leave this step to the user\n",
		"shell/terraform/plan --x-": "hint: allowed instead: execute on shell/terraform/plan\n",
	} {
		w := world{Manifest: manifest("shell/terraform/apply ----", "shell/ls --x-", grant)}
		reason := w.check(check.New(w.layOut(t)), "claude", "native__Bash", bashArgs("terraform apply")).Reason()
		if !strings.Contains(reason, want) || strings.Count(reason, "hint:") != 1 {
			t.Errorf("with %s: %s", grant, reason)
		}
	}
}

func TestExplainSaysHowToSettleCrossingGrants(t *testing.T) {
	w := world{Manifest: manifest("github/acme/* rw--", "github/*/api r---")}
	result := w.check(check.New(w.layOut(t)), "claude", "github__push_files", `{"owner":"acme","repo":"api","branch":"x"}`)
	if notes := result.Explain().Notes; len(notes) != 1 || !strings.Contains(notes[0], `settle it with {"resource": "github/acme/api/x"`) {
		t.Error(notes)
	}
}
