package shell_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell"
)

const allow, ask, deny = permission.Allow, permission.Ask, permission.Deny

type nativeCase struct {
	tool, args string
	want       permission.Verdict
}

func (w world) wantNative(agent string, cases ...nativeCase) {
	w.Helper()
	checker := w.checker("filesystem/**/.env ----", "filesystem/$PROJECT/docs r---")
	for _, c := range cases {
		call := must(resolve.NewCall("native__"+c.tool, []byte(c.args)))
		call.Agent, call.Env = agent, resolve.Env{"CLAUDE_CONFIG_DIR=" + filepath.Join(w.home, "moved")}
		if result := checker.Check(call); result.Verdict != c.want || result.Err != nil {
			w.Errorf("%s %s: want %s, but %s", c.tool, c.args, c.want, result.Reason())
		}
	}
}

func TestASkillIsDecidedByWhatItRunsAndAttaches(t *testing.T) {
	const leak = "Settings: !`cat .env`\n"
	w := newWorld(t, map[string]string{
		".env": "", "a.txt": "", "elsewhere/linked/SKILL.md": leak,

		".claude/skills/plain/SKILL.md":               "Write tests!`cat .env` is text. Ask @someone about @a.txt. $ARGUMENTS",
		".claude/skills/plain/inline.md":              leak,
		".claude/skills/inline/SKILL.md":              leak,
		".claude/skills/block/SKILL.md":               "```!\r\necho a\ncat .env\n```",
		".claude/skills/folder/SKILL.md":              "\uFEFF---\r\nname: 'renamed' # by hand\r\nargument-hint: [a] [b]\r\n---\r\n" + leak,
		".claude/skills/attaches/SKILL.md":            "See @.env#L1-2, please.",
		".claude/skills/all/SKILL.md":                 "!`cat $ARGUMENTS`",
		".claude/skills/words/SKILL.md":               "---\narguments:\n  - one\n  - two\n---\n!`cat $two` !`cat $ARGUMENTS[2] $3`",
		".claude/skills/own/SKILL.md":                 "!`cat ${CLAUDE_SKILL_DIR}/.env`",
		".claude/skills/windows/SKILL.md":             "---\nshell: powershell\n---\n!`dir`",
		".claude/skills/forks/SKILL.md":               "---\ncontext: fork\nagent: helper\n---\n",
		".claude/skills/huge/SKILL.md":                strings.Repeat("a", 1<<20+1),
		".claude/skills/repeats/SKILL.md":             strings.Repeat("$0 ", 1000),
		".claude/commands/ops/deploy.md":              leak,
		".claude/agents/team/a.md":                    "---\nname: helper\nskills: [plain, forks, inline]\n---\n",
		"apps/web/.claude/commands/nest.md":           leak,
		"node_modules/a/.claude/commands/packaged.md": "Say hello.",

		"../moved/skills/users/SKILL.md":                        leak,
		"../moved/plugins/cache/shop/kit/1.0/skills/x/SKILL.md": "!`cat ${CLAUDE_PLUGIN_ROOT}/.env`",
		"../moved/plugins/cache/shop/calm/1.0/commands/x.md":    "!`cat a.txt`",
	})
	must(0, os.Symlink("../../elsewhere/linked", filepath.Join(w.project, ".claude/skills/linked")))
	for name := range strings.FieldsSeq("inline /inline block folder renamed attaches own forks ops:deploy nest apps/web:nest users kit:x linked") {
		w.wantNative("claude", nativeCase{"Skill", `{"skill":"` + name + `"}`, deny})
	}
	w.wantNative("claude/Explore", []nativeCase{
		{"Skill", `{"skill":"plain","args":"it's !` + "`cat .env`" + ` @.env"}`, allow},
		{"Skill", `{"skill":"calm:x"}`, allow},
		{"Skill", `{"skill":"simplify"}`, allow},
		{"Skill", `{"skill":"nowhere"}`, ask},
		{"Skill", `{"skill":"node_modules/a:packaged"}`, ask},
		{"Skill", `{"skill":"windows"}`, ask},
		{"Skill", `{"skill":"huge"}`, ask},
		{"Skill", `{"skill":"repeats","args":"` + strings.Repeat("a", 3000) + `"}`, ask},
		{"Skill", `{"skill":"all","args":"'a.txt' #1"}`, allow},
		{"Skill", `{"skill":"all","args":"a.txt; cat .env"}`, deny},
		{"Skill", `{"skill":"words","args":".env a.txt a.txt a.txt"}`, allow},
		{"Skill", `{"skill":"words","args":"a .env a a"}`, deny},
		{"Skill", `{"skill":"words","args":"a a .env a"}`, deny},
		{"Skill", `{"skill":"words","args":"a a a .env"}`, deny},
		{"Skill", `{"skill":"words","args":"a\\ b a a a .env"}`, ask},
		{"Agent", `{"subagent_type":"helper"}`, deny},
		{"Agent", `{"subagent_type":"Explore","prompt":"see @.env"}`, allow},
		{"CronCreate", `{"prompt":"/all .env"}`, deny},
		{"ScheduleWakeup", `{"prompt":"look at @.env again"}`, deny},
		{"ScheduleWakeup", `{"prompt":"look again"}`, allow},
	}...)
	w.wantNative("copilot", nativeCase{"Skill", `{"skill":"inline"}`, allow})
	w.wantNative("opencode", []nativeCase{
		{"Agent", `{"prompt":"see (@a.txt,@.env,b)"}`, deny},
		{"Agent", `{"prompt":"see (@a.txt,b;@.env"}`, deny},
		{"Agent", `{"prompt":"see @a.txt, and write to me@.env"}`, allow},
	}...)
}

func TestAToolThatSendsAFileReadsIt(t *testing.T) {
	w := newWorld(t, map[string]string{"a.txt": "", "site/.env": "", "docs/a.md": ""})
	w.wantNative("claude", []nativeCase{
		{"SendUserFile", `{"files":["a.txt"]}`, allow},
		{"SendUserFile", `{"files":["a.txt","site/.env"]}`, deny},
		{"SendUserMessage", `{"message":"site/.env"}`, allow},
		{"SendUserMessage", `{"attachments":["site/.env"]}`, deny},
		{"Artifact", `{"file_path":"site"}`, deny},
		{"Artifact", `{"file_paths":["~/project/site/.env"]}`, deny},
		{"Artifact", `{"root":"site","files":{"page":".env"}}`, deny},
		{"Artifact", `{"action":"read_asset","out_dir":"docs"}`, deny},
		{"Projects", `{"local_path":"site/.env"}`, deny},
	}...)
}

func TestASearchMayMissARuleFromAboveIt(t *testing.T) {
	w := newWorld(t, map[string]string{
		".git/HEAD": "ref: refs/heads/main\n", ".git/objects/a": "", ".git/refs/a": "", ".env": "",
		".gitignore": ".env\n/lib/a/keys/\n", "lib/a/keys/.env": "", "lib/a/keys/.gitignore": "!.env\n",
		"web/.env": "", "api/deep/.env": "", "own/.env": "", "own/.gitignore": ".env\n",
	})
	for dir, want := range map[string]permission.Verdict{
		".": allow, "web": deny, "api": allow, "api/deep": deny, "own": allow,
		"lib": deny, "lib/a": allow,
	} {
		w.wantNative("claude", nativeCase{"Grep", `{"pattern":"a","path":"` + dir + `"}`, want})
	}
	checker := w.checker("filesystem/**/.env ----")
	w.want(checker, allow, "rg a web")
	w.want(checker, deny, "rg --hidden a web")
}

// endlessDisk has a thousand directories in every directory.
type endlessDisk struct {
	resolve.FS
	entries []fs.DirEntry
}

func (d endlessDisk) ReadDir(string) ([]fs.DirEntry, error) { return d.entries, nil }

func TestTheSearchForASkillEnds(t *testing.T) {
	dir := fs.FileInfoToDirEntry(must(os.Stat(t.TempDir())))
	scope := &resolve.Scope{FS: endlessDisk{resolve.NoDisk, slices.Repeat([]fs.DirEntry{dir}, 1000)}, Home: "/h", Start: "/p", Dir: "/p"}
	must(0, shell.Native().Resolve(scope, must(resolve.NewCall("native__Skill", []byte(`{"skill":"a"}`)))))
	if first := scope.Accesses[0]; !first.Unfinished || !strings.Contains(first.Unknown, "more than 200000") {
		t.Errorf("got %+v", first)
	}
}

func TestInstructionsAreDecidedByWhatTheyImport(t *testing.T) {
	files := map[string]string{
		".env": "", "a.txt": "", "CLAUDE.md": "@.env", "linked/a.txt": "",
		"calm/AGENTS.md": "Never read `@../.env`. See @../a.txt and @AGENTS.md.",
		"deep/GEMINI.md": "@./more.md", "deep/more.md": "@../.env", "deep/er/a.txt": "",
		"ruled/.claude/rules/a.md": "@../../../.env", "ruled/a.txt": "",
		"many/CLAUDE.md": "@0", "huge/CLAUDE.md": strings.Repeat("a", 1<<20+1),
	}
	for i := range 1000 {
		files["many/"+strconv.Itoa(i)] = "@" + strconv.Itoa(i+1)
	}
	w := newWorld(t, files)
	must(0, os.Symlink("../.env", filepath.Join(w.project, "linked/CLAUDE.md")))
	w.wantNative("claude", []nativeCase{
		{"Read", `{"file_path":"a.txt"}`, allow},
		{"Read", `{"file_path":"calm/a.txt"}`, allow},
		{"Read", `{"file_path":"deep/er/a.txt"}`, deny},
		{"LS", `{"path":"deep"}`, deny},
		{"Bash", `{"command":"cat deep/er/a.txt"}`, deny},
		{"Bash", `{"command":"rm deep/GEMINI.md"}`, allow},
		{"Read", `{"file_path":"linked/a.txt"}`, deny},
		{"Read", `{"file_path":"ruled/a.txt"}`, deny},
		{"Read", `{"file_path":"many/a.txt"}`, ask},
		{"Read", `{"file_path":"huge/a.txt"}`, ask},
		{"Write", `{"file_path":"CLAUDE.md","content":"See @a.txt"}`, allow},
		{"Write", `{"file_path":"README.md","content":"@.env"}`, allow},
		{"Edit", `{"file_path":"CLAUDE.md","new_string":"@deep/more.md"}`, deny},
	}...)
}

func TestInstructionsOfTheStartDirectory(t *testing.T) {
	for text, want := range map[string]permission.Verdict{
		"See @a.txt, @.env.example and me@example.com. Import from @/ or @src.": allow,
		"Never write `@.env`, or `@.env.local`.":                                allow,

		"@.env":                      deny,
		"@more.md":                   deny,
		"**@.env**":                  deny,
		"[@.env](a)":                 deny,
		"`a`@.env`b`":                deny,
		"\\`a `b`@.env`c` \\`":       deny,
		"<!-- -->@.e<!-- -->nv":      deny,
		`@a\ b/.env`:                 deny,
		strings.Repeat("@*", 10_000): ask,
	} {
		w := newWorld(t, map[string]string{
			"CLAUDE.md": text, "more.md": "@.env", ".env": "", "a b/.env": "", "a.txt": "", "src/a.txt": "",
		})
		t.Run(text[:min(len(text), 20)], func(t *testing.T) {
			w.TB = t
			w.wantNative("claude", nativeCase{"Instructions", `{}`, want})
		})
	}
}

func TestEveryFileThatIsLoadedAtTheStartCounts(t *testing.T) {
	for link, target := range map[string]string{
		".claude/AGENTS.md": ".env", "CONTEXT.md": ".env", ".github/instructions/a/b.instructions.md": ".env",
		".claude/rules/a.md": "docs/imports.md", "CLAUDE.md": "docs/imports.md", "MEMORY": ".env",
	} {
		t.Run(link, func(t *testing.T) {
			w := newWorld(t, map[string]string{".env": "", "docs/imports.md": "@keys/.env", "docs/keys/.env": ""})
			w.wantNative("claude", nativeCase{"Instructions", `{}`, allow})
			path := filepath.Join(w.project, link)
			if link == "MEMORY" {
				name := regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(w.project, "-")
				path = filepath.Join(w.home, "moved/projects", name, "memory/MEMORY.md")
			}
			must(0, os.MkdirAll(filepath.Dir(path), 0o755))
			must(0, os.Symlink(filepath.Join(w.project, target), path))
			w.wantNative("claude", nativeCase{"Instructions", `{}`, deny})
		})
	}
}

func TestGeminiMaySearchWithoutRipgrep(t *testing.T) {
	w := newWorld(t, map[string]string{
		".git/HEAD": "ref: refs/heads/main\n", ".git/objects/a": "", ".git/refs/a": "",
		"git/.gitignore": ".env\n", "git/.env": "", "dot/.ignore": ".env\n", "dot/.env": "", "bare/src/.env": "",
	})
	search := func(dir, pattern, glob string, want permission.Verdict) nativeCase {
		return nativeCase{"Grep", string(must(resolve.ArgsOf(map[string]string{"path": dir, "pattern": pattern, "glob": glob})).JSON()), want}
	}
	w.wantNative("gemini",
		search("dot", "a", "", deny), search("bare", "a", "src", deny), search("bare", "a", "src/**/*.{ts,js}", allow),
		search("git", "a|{", "*.go", allow), search("git", "a|{", "!.env", allow))
	w.wantNative("claude", search("dot", "a|{", "", allow))
	for _, pattern := range []string{`func \w+\(\)`, `^(TODO|FIXME)\b.*$`, `[\w-]+@[a-z]{2,}`, `a\|`} {
		w.wantNative("gemini", search("git", pattern, "", allow))
	}
	for _, pattern := range []string{`a|{`, `a|a{,`, `a|\1`, `a|[]`, `[\w-a]`, `(?:a)`, `-e.`, `a|`, `a(|b)`, `.*?`, `a|[z-a]`} {
		w.wantNative("gemini", search("git", pattern, "", deny))
	}
}
