package shell_test

import (
	"archive/zip"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/permission/shell/internal/argv"
	"github.com/wombat/wombat/testdata/testkit"
)

// enormous gives, for lines past a bound, the words that must name it.
func enormous() map[string][2]string {
	repeat := strings.Repeat
	return map[string][2]string{
		"size":                 {"echo " + repeat("a", 2<<20), "1048576 bytes"},
		"subshells":            {repeat("( ", 5000) + "ls" + repeat(" )", 5000), "200 levels of nesting"},
		"substitutions":        {repeat("echo $(", 1000) + "ls" + repeat(")", 1000), "nesting"},
		"past the parser":      {repeat("echo $(", 100_000), "nesting"},
		"arithmetic":           {"echo $((" + repeat("(", 3000) + "1" + repeat(")", 3000) + "))", "nesting"},
		"recursion":            {"f() { f | f & }; f", "nesting"},
		"variable as itself":   {"a=a; echo $((a))", "nesting"},
		"eval":                 {`x='eval "$x"'; eval "$x"`, "nesting"},
		"wrappers":             {repeat("env ", 40) + "ls", "32 programs that start"},
		"many wrappers":        {repeat("env ", 10_000) + "ls", "50000 arguments"},
		"braces":               {"echo " + repeat("{a,b}", 40), "50000 arguments"},
		"range":                {"cat {1..100000000}", "50000 arguments"},
		"loops":                {repeat("for i in 1 2 3 4 5 6 7 8 9; do ", 9) + "ls" + repeat("; done", 9), "limit"},
		"doubling":             {"a=x; " + repeat("a=$a$a; ", 60), "8388608 bytes of expanded text"},
		"replacing":            {"a=xxxxxxxx; " + repeat("a=${a//x/$a}; ", 9) + "cat $a", "not known"},
		"globs":                {"cat " + repeat("*/", 12) + "*", "200000 directory entries"},
		"many commands":        {repeat("git status; ", 30_000), "limit"},
		"many pipes":           {repeat("cat a | ", 30_000) + "cat", "nesting"},
		"many branches":        {repeat("test -e a && cd b; test -e c && x=$x.; ", 3000) + "cat $x", "20000 steps"},
		"many variables":       {numbered("v%d=1; ", 15_000), "limit"},
		"many options":         {"grep " + repeat("-abc ", 60_000), "limit"},
		"many links":           {numbered("ln -s a l%d; ", 30_000), "5000 programs"},
		"many copies":          {numbered("mkdir -p m/%[1]d; cp -r m n%[1]d; cp -r n%[1]d m; ", 200), "limit"},
		"long cluster":         {"curl -" + repeat("s", 900_000), "1000 options"},
		"options and files":    {"tar c " + repeat("-C a b ", 15_000), "1000 options"},
		"deep path":            {"mkdir -p " + repeat("a/../", 150_000), "256 names"},
		"deep directory":       {"cd " + repeat("a/", 400_000) + " && cat a", "256 names"},
		"awk":                  {"awk '" + repeat("#\n", 200_000) + repeat("/[/;", 100_000) + "'", "does not parse"},
		"long word in a loop":  {"for i in {1..5000}; do echo " + repeat("a", 500_000) + "; done", "expanded text"},
		"find":                 {"find . " + repeat("! ", 5000) + "-delete", "1000 terms"},
		"many lists of names":  {repeat("touch x; find . | xargs cat; ", 40), "not known"},
		"names spelt out":      {"touch f{1..9000}; " + repeat("find . | xargs echo; ", 25), "200000 directory entries for lists of names"},
		"many archives":        {repeat("tar xf pack.tar -C d; ", 5), "4 archives"},
		"archive that unpacks": {"tar xf bomb.tgz", "unpacks to more"},
		"many files carried":   {"touch d/f{1..2001}; cp -r d e", "2000 files"},
		"many members":         {"tar xf many.tar", "20000 members"},
		"large zip":            {"unzip large.zip", "larger than 67108864 bytes"},
		"many zip members":     {"unzip many.zip", "20000 members"},
		"many patched files":   {"git apply many.patch", "20000 members"},
		"many aliases":         {"git -C aliased a9", "too deeply"},
		"large script":         {"sed -f large a", "33554432 bytes"},
		"many scripts":         {repeat("jq -f filter a; ", 9), "134217728 bytes of files read"},
		"braces in a URL":      {"curl 'https://example.com/" + repeat("{a,b}", 9) + "'", "not known"},
	}
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func zipOf(members int) string {
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for i := range members {
		must(archive.CreateRaw(&zip.FileHeader{Name: fmt.Sprint("f", i)}))
	}
	must(0, archive.Close())
	return data.String()
}

func enormousWorld(t testing.TB) *check.Checker {
	w := newWorld(t, map[string]string{"a": "", "d/a": "", "many.zip": zipOf(20_001), "many.patch": numbered("--- a/f%[1]d\n+++ b/f%[1]d\n@@ -1 +1 @@\n-a\n+b\n", 20_001)})
	w.run("truncate -s 65M large.zip; git init -q aliased; for i in {1..9}; do git -C aliased config alias.a$i a$((i-1)); done; git -C aliased config alias.a0 status")
	w.run("for i in 1 2 3 4 5 6; do ln -s . self$i; done; tar cf pack.tar a; truncate -s 70M big; tar cf - big | gzip -1 > bomb.tgz; rm big")
	w.run("truncate -s 33M large; truncate -s 30M filter; yes a | head -20001 | tar cf many.tar -T -")
	return w.checker()
}

func TestBounds(t *testing.T) {
	testkit.Slow(t)
	checker := enormousWorld(t)
	world{TB: t}.want(checker, permission.Allow, "git -C aliased a8")
	for name, c := range enormous() {
		t.Run(name, func(t *testing.T) {
			result := checker.Check(bashCall(c[0]))
			var reasons string
			for _, access := range result.Accesses {
				reasons += access.Why + "\n"
			}
			if result.Verdict != permission.Ask || !strings.Contains(reasons, c[1]) {
				t.Errorf("want an ask that says %q, but %.300s", c[1], result.Reason())
			}
			onlyUnknown := slices.Contains([]string{"not known", "does not parse"}, c[1])
			if !onlyUnknown && !result.Unfinished {
				t.Error("the check does not say that it is unfinished")
			}
		})
	}
}

func TestABoundDoesNotHideALaterDenial(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "", "sub/secret": ""})
	checker := w.checker("filesystem/$PROJECT/sub/secret ----")
	for name, long := range map[string]string{
		"programs":  "for i in {1..6000}; do cat a; done",
		"arguments": "cat {1..100000}",
		"nesting":   "f() { f; }; f",
		"text":      "x=" + strings.Repeat("a", 100_000) + "; for i in {1..99}; do echo $x; done",
		"accesses":  "cp {1..30000} sub",
	} {
		t.Run(name, func(t *testing.T) {
			if name == "accesses" && testing.Short() {
				t.Skip("it decides 150,000 paths")
			}
			if !checker.Check(bashCall(long)).Unfinished {
				t.Fatal("the command reaches no bound")
			}
			for _, line := range []string{"cd sub; %s; cat secret", "bash -c '%s && cat < sub/secret'"} {
				if result := checker.Check(bashCall(fmt.Sprintf(line, long))); result.Verdict != permission.Deny {
					t.Errorf("%s: %.200s", line, result.Reason())
				}
			}
		})
	}
	w.want(checker, permission.Deny, "for i in {1..5000}; do cat a; done; cat sub/secret") // the last one reaches the bound
	if checker.Check(bashCall(`cat "$X"`)).Unfinished || !checker.Check(bashCall("ls *(.) ); cat sub/secret")).Unfinished {
		t.Error("a check is unfinished if it left something unread, not if a value is unknown")
	}
}

func TestWordsAndReadingsAreBounded(t *testing.T) {
	for name, c := range map[string]struct {
		argv.Parsed
		readings, words int
		open            bool
	}{
		"32 words":     {argv.Parsed{Operands: slices.Repeat([]string{"a"}, 32)}, 1, 32, false},
		"33 words":     {argv.Parsed{Operands: slices.Repeat([]string{"a"}, 33)}, 1, 32, true},
		"16 KiB":       {argv.Parsed{Operands: []string{strings.Repeat("a", 16<<10-1), "a"}}, 1, 2, false},
		"over 16 KiB":  {argv.Parsed{Operands: []string{strings.Repeat("a", 16<<10), "a"}}, 1, 1, true},
		"64 readings":  {argv.Parsed{Operands: slices.Repeat([]string{"a"}, 6), Doubtful: []int{0, 1, 2, 3, 4, 5}}, 64, 6, false},
		"128 readings": {argv.Parsed{Operands: slices.Repeat([]string{"a"}, 7), Doubtful: []int{0, 1, 2, 3, 4, 5, 6}}, 64, 6, true},
	} {
		got := c.Readings()
		if len(got) != c.readings || len(got[0].Words) != c.words || slices.ContainsFunc(got, func(r argv.Reading) bool { return r.Open != c.open }) {
			t.Errorf("%s: %d readings, the first %+v", name, len(got), got[0])
		}
	}
}

func TestALongWordIsJudgedByAllOfIt(t *testing.T) {
	w := newWorld(t, nil)
	restricted, narrow := w.checker("shell/deploy/*.prod ----"), w.checker("shell/deploy ----", "shell/deploy/*.test --x-")
	for _, size := range []int{1, 1019, 2000, 20_000, 100_000} {
		long := "deploy " + strings.Repeat("a", size)
		for checker, line := range map[*check.Checker]string{restricted: long + ".prod", narrow: long + ".test.prod"} {
			if result := checker.Check(bashCall(line)); result.Verdict != permission.Deny {
				t.Errorf("%.20s...%s, of %d bytes, gets %v", line, line[len(long):], len(line), result.Verdict)
			}
		}
		w.want(w.checker(), permission.Allow, long)
	}
	w.want(narrow, permission.Allow, "deploy "+strings.Repeat("a", 2000)+".test")
	w.want(w.checker("shell/deploy/prod ----"), permission.Deny, "deploy "+strings.Repeat("a", 2000)+"/../prod")
}

func TestOnlySoManyListsOfNamesAreFollowed(t *testing.T) {
	w := newWorld(t, map[string]string{"a": ""})
	w.want(w.checker(), permission.Allow, numbered("find . -name f%d | xargs cat; ", 29))
	w.want(w.checker(), permission.Ask, numbered("find . -name f%d | xargs cat; ", 30))
}

func TestTooManyWaysMakeVariablesUnknown(t *testing.T) {
	w := newWorld(t, nil)
	w.want(w.checker(), permission.Allow, "x=a; "+numbered("if test -e f; then x=${x}%d; fi; ", 4)+"cat $x")
	w.want(w.checker(), permission.Ask, "x=a; "+numbered("if test -e f; then x=${x}%d; fi; ", 5)+"cat $x")
}

func TestTooManyAlternativesNarrowNoSearch(t *testing.T) {
	w := newWorld(t, map[string]string{"secret": ""})
	checker := w.checker("filesystem/**/secret ----")
	w.want(checker, permission.Allow, "rg -g '"+strings.Repeat("{a,b}", 8)+"' x .")
	w.want(checker, permission.Deny, "rg -g '"+strings.Repeat("{a,b}", 9)+"' x .")
}

func TestBzip2HasALowerBound(t *testing.T) {
	testkit.Program(t, "bzip2")
	w := newWorld(t, nil)
	w.run("truncate -s 9M big; tar czf big.tgz big; tar cjf big.tbz big")
	w.want(w.checker(), permission.Allow, "tar xf big.tgz")
	if result := w.checker().Check(bashCall("tar xf big.tbz")); result.Verdict != permission.Ask || !strings.Contains(result.Reason(), "unpacks to more") {
		t.Error(result.Reason())
	}
}

func TestLargeButOrdinary(t *testing.T) {
	files := map[string]string{}
	for i := range 2000 {
		files[fmt.Sprintf("src/f%d.go", i)] = ""
	}
	w := newWorld(t, files)
	w.want(w.checker("filesystem/**/.env ----"), permission.Allow,
		`for f in src/*.go; do echo "$f"; wc -l "$f"; done`,
		"sed -i s/a/b/ src/*.go && rm src/*.go",
		"cat > big.txt <<'EOF'\n"+strings.Repeat("a line of $(text)\n", 40_000)+"EOF",
		"ln -s . a; ln -s . b; find -L . -name x | xargs echo",
		strings.Repeat("go vet ./... && ", 500)+"true",
	)
}

func FuzzBash(f *testing.F) {
	for _, seed := range []string{
		"cat a | head -1 > b", `for f in *; do x=${f%.*}; cp "$f" "$x"; done`, "f() { local a=(1 2); echo $((a[1]++)); }; f", "cat <<-E\n\t$(ls)\n\tE",
		"find . -name '*.go' -exec sed -i 's/[/]/b/w c' {} +", "git -C a -c a.b=c push -f origin +a:b", "git diff HEAD:a -- ':(top)b'", "gh api repos/a/b -F c=@d",
		"curl -sd@a 'http://{a,b}/c' -o d", "tar czfC a b c", `awk '/a/{print > "b"}' c`, "env -S 'a b' xargs -I{} sh -c 'c {}'", "rsync -a --delete a/ b:c",
		"git apply <<E\ndiff --git a/b b/c\nrename from b\nrename to c\nE", "trap 'cd a' 0; case $1 in a) ln -s b c;& *) mv c d;; esac", "uv run python -m a -c", "echo 'a",
	} {
		f.Add(seed)
	}
	manifest := must(permission.ParseManifest([]byte(`{"version":"0.1","umask":"rwxd","grants":[]}`)))
	checker := check.New(check.Config{Manifest: manifest, FS: resolve.NoDisk, Home: "/home/dev", Start: "/home/dev/project"})
	f.Fuzz(func(t *testing.T, line string) {
		if !utf8.ValidString(line) {
			return // JSON cannot carry it
		}
		call := bashCall(line)
		_, _ = checker.Resolve(call) // unlike Check, it lets a panic through
		if _, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err != nil && checker.Check(call).Verdict == permission.Allow {
			t.Errorf("allowed, though %v", err)
		}
	})
}

func BenchmarkBounds(b *testing.B) {
	checker := enormousWorld(b)
	for name, c := range enormous() {
		b.Run(name, func(b *testing.B) {
			for call := bashCall(c[0]); b.Loop(); {
				checker.Check(call)
			}
		})
	}
}

func BenchmarkBash(b *testing.B) {
	files := map[string]string{"README.md": "", ".env": "", ".gitignore": ".env\n"}
	for i := range 10_000 {
		files[fmt.Sprintf("src/%d/%d.go", i/50, i)] = ""
	}
	w := newWorld(b, files)
	w.run("git init -q -b work && git remote add origin git@github.com:acme/app.git && git add -A")
	checker := w.checker("filesystem/**/.env ----")
	for name, line := range map[string]string{
		"status and cat":      "git status && cat README.md | head",
		"build":               "CGO_ENABLED=0 go test -race ./... 2>&1 | tail -20",
		"push":                "git push",
		"loop of 50":          `for f in src/1/*.go; do wc -l "$f"; done`,
		"rg in 10000 files":   "rg parse",
		"diff in 10000 files": "git diff HEAD",
		"find in 10000 files": "find . -name '*.go' | xargs wc -l",
	} {
		b.Run(name, func(b *testing.B) {
			for call := bashCall(line); b.Loop(); {
				if result := checker.Check(call); result.Verdict != permission.Allow {
					b.Fatal(result.Reason())
				}
			}
		})
	}
}
