//go:build languages

package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

// language is a project that prints "said hello", in most cases with the package greet from its public source.
type language struct {
	program string
	served  func(*testing.T, *scratch) map[string]string // by host and path
	files   map[string]string
	work    string
}

func TestRealLanguagesWorkUnderBalancedWithNoPrompt(t *testing.T) {
	hosts := " repo.maven.apache.org api.nuget.org rubygems.org index.rubygems.org repo.packagist.org packagist.org " +
		"api.github.com codeload.github.com pub.dev jsr.io"
	// Below /tmp, the home could not be listed. NuGet would then change the mode of each directory up to /tmp itself.
	parent := testkit.Must(os.UserCacheDir())
	if !testkit.Offline(t, testkit.Isolation{Binaries: []string{"cmd/wombat"}, Hosts: testkit.PublicAddress + hosts, Parent: parent}) {
		return
	}
	web := fakeweb.Start(t)
	for _, l := range languages {
		t.Run(l.program, func(t *testing.T) {
			s := newWebUser(t, web)
			s.Balanced()
			// Java takes the home from /etc/passwd, where this user has none.
			s.Env = append(s.Env, "PATH="+filepath.Dir(testkit.Program(t, l.program))+":/usr/bin:/bin", "LANG=C.UTF-8",
				"JAVA_TOOL_OPTIONS=-Duser.home="+s.Dirs.User)
			web.ServeMux = http.NewServeMux()
			web.Handle("/", serveFiles(l.served(t, s)))
			s.Files(l.files)
			before := testkit.Must(os.ReadDir(s.Dirs.User))

			out := s.Contained(l.work)
			wantText(t, out, "said hello")
			wantNoText(t, out, "wombat:", "not writable")
			isRefusal := func(decision string) bool { return !strings.HasPrefix(decision, "allow ") }
			if decisions := s.Decisions(); slices.ContainsFunc(decisions, isRefusal) {
				t.Errorf("want allows and nothing else, but the log has %q", decisions)
			}
			if after := testkit.Must(os.ReadDir(s.Dirs.User)); len(after) != len(before)+1 { // .local, for Wombat's state
				t.Errorf("the real home went from %v to %v", before, after)
			}
		})
	}
}

// serveFiles answers with a file, or with a redirect if the file is a URL.
func serveFiles(files map[string]string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		content, found := files[r.Host+r.URL.Path]
		switch {
		case !found:
			http.NotFound(w, r)
		case strings.HasPrefix(content, "https://"):
			http.Redirect(w, r, content, http.StatusFound)
		default:
			w.Header().Set("ETag", fmt.Sprintf(`"%x"`, md5.Sum([]byte(content)))) // Bundler checks it
			_, _ = io.WriteString(w, content)
		}
	})
}

var languages = []language{
	{"mvn", mavenCentral, map[string]string{
		"pom.xml": `<project><modelVersion>4.0.0</modelVersion><artifactId>app</artifactId><name>said ${text}</name>
			<parent><groupId>test</groupId><artifactId>greet</artifactId><version>1</version></parent></project>`,
	}, "mvn -B validate"},
	{"gradle", mavenCentral, map[string]string{
		"settings.gradle": "",
		"build.gradle": `plugins { id "application" }
			repositories { mavenCentral() }
			dependencies { implementation "test:greet:1@jar" }
			application { mainClass = "App" }`,
		"src/main/java/App.java": `public class App { public static void main(String[] args) throws Exception {
			System.out.println("said " + new String(App.class.getResourceAsStream("/greet.txt").readAllBytes())); } }`,
	}, "gradle build run"},
	{"dotnet", nuget, nil, `dotnet new console -o app; cd app; dotnet add package Greet --version 1.0.0
		echo 'System.Console.WriteLine("said " + Greet.Text);' > Program.cs; dotnet build; dotnet run`},
	{"bundle", rubyGems, map[string]string{"Gemfile": "source 'https://rubygems.org'\ngem 'greet'\n"},
		`bundle install; bundle exec ruby -e 'require "greet"; puts "said #{TEXT}"'`},
	{"composer", packagist, map[string]string{"composer.json": "{}"},
		`composer require test/greet; php -r 'require "vendor/autoload.php"; echo "said ", TEXT;'`},
	{"dart", pub, map[string]string{
		"pubspec.yaml": "name: app\nenvironment: {sdk: ^3.0.0}\n",
		"bin/app.dart": "import 'package:greet/greet.dart';\nvoid main() { print('said $text'); }",
	}, "dart pub add greet; dart format .; dart run"},
	{"deno", jsr, map[string]string{"app.ts": `import { text } from "jsr:@test/greet@1"; console.log("said", text);`},
		"deno fmt .; deno run app.ts"},
	{"mix", nothing, nil, `mix new app; cd app; mix test; mix run -e 'IO.puts("said hello")'`},
	{"bun", nothing, map[string]string{"package.json": "{}"}, `bun install; bun -e 'console.log("said hello")'`},
	{"cargo", nothing, nil, `cargo new app; cd app; git status; sed -i 's/Hello/said hello/' src/main.rs; cargo run`},
}

func nothing(*testing.T, *scratch) map[string]string { return nil }

func mavenCentral(t *testing.T, _ *scratch) map[string]string {
	const path = "repo.maven.apache.org/maven2/test/greet/1/greet-1"
	pom := `<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>greet</artifactId><version>1</version>
		<packaging>pom</packaging><properties><text>hello</text></properties></project>`
	return map[string]string{
		path + ".pom": pom, path + ".pom.sha1": fmt.Sprintf("%x", sha1.Sum([]byte(pom))),
		path + ".jar": zipped(t, map[string]string{"greet.txt": "hello"}),
	}
}

func nuget(t *testing.T, _ *scratch) map[string]string {
	return map[string]string{
		"api.nuget.org/v3/index.json": `{"version": "3.0.0",
			"resources": [{"@id": "https://api.nuget.org/flat/", "@type": "PackageBaseAddress/3.0.0"}]}`,
		"api.nuget.org/flat/greet/index.json": `{"versions": ["1.0.0"]}`,
		"api.nuget.org/flat/greet/1.0.0/greet.1.0.0.nupkg": zipped(t, map[string]string{
			"greet.nuspec": `<package><metadata><id>Greet</id><version>1.0.0</version><authors>a</authors><description>a</description>
				</metadata></package>`,
			"contentFiles/cs/any/Greet.cs": `static class Greet { public const string Text = "hello"; }`,
		}),
	}
}

func rubyGems(t *testing.T, s *scratch) map[string]string {
	dir := t.TempDir()
	testkit.Files(t, dir, map[string]string{
		"lib/greet.rb":  "TEXT = 'hello'",
		"greet.gemspec": "Gem::Specification.new('greet', '1.0') { |s| s.summary = s.author = 'a'; s.files = ['lib/greet.rb'] }",
	})
	s.Bare("cd " + dir + "; HOME=" + dir + " gem build greet.gemspec")
	gem := testkit.Must(os.ReadFile(dir + "/greet-1.0.gem"))
	info := fmt.Sprintf("---\n1.0 |checksum:%x\n", sha256.Sum256(gem))
	return map[string]string{
		"index.rubygems.org/versions":     fmt.Sprintf("created_at: 2020-01-01T00:00:00Z\n---\ngreet 1.0 %x\n", md5.Sum([]byte(info))),
		"index.rubygems.org/info/greet":   info,
		"rubygems.org/gems/greet-1.0.gem": string(gem),
	}
}

func packagist(t *testing.T, _ *scratch) map[string]string {
	return map[string]string{
		"repo.packagist.org/packages.json": `{"packages": [], "metadata-url": "/p2/%package%.json",
			"notify-batch": "https://packagist.org/downloads/"}`,
		"repo.packagist.org/p2/test/greet.json": `{"packages": {"test/greet": [{"name": "test/greet", "version": "1.0.0",
			"autoload": {"files": ["greet.php"]}, "dist": {"type": "zip", "url": "https://api.github.com/repos/test/greet/zipball/v1"}}]}}`,
		"api.github.com/repos/test/greet/zipball/v1":   "https://codeload.github.com/test/greet/legacy.zip/v1",
		"codeload.github.com/test/greet/legacy.zip/v1": zipped(t, map[string]string{"greet/greet.php": "<?php const TEXT = 'hello';"}),
	}
}

func pub(t *testing.T, _ *scratch) map[string]string {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	writer, dir := tar.NewWriter(compressed), t.TempDir()
	testkit.Files(t, dir, map[string]string{
		"pubspec.yaml": "name: greet\nversion: 1.0.0\nenvironment: {sdk: ^3.0.0}\n", "lib/greet.dart": "const text = 'hello';",
	})
	must(t, writer.AddFS(os.DirFS(dir)))
	must(t, writer.Close())
	must(t, compressed.Close())
	return map[string]string{
		"pub.dev/api/packages/greet": `{"name": "greet", "versions": [{"version": "1.0.0", "archive_url": "https://pub.dev/greet.tar.gz",
			"pubspec": {"name": "greet", "version": "1.0.0", "environment": {"sdk": "^3.0.0"}}}]}`,
		"pub.dev/greet.tar.gz": archive.String(),
	}
}

func jsr(*testing.T, *scratch) map[string]string {
	const module = `export const text = "hello";`
	return map[string]string{
		"jsr.io/@test/greet/meta.json": `{"versions": {"1.0.0": {}}}`,
		"jsr.io/@test/greet/1.0.0_meta.json": fmt.Sprintf(`{"exports": {".": "./mod.ts"},
			"manifest": {"/mod.ts": {"size": %d, "checksum": "sha256-%x"}}}`, len(module), sha256.Sum256([]byte(module))),
		"jsr.io/@test/greet/1.0.0/mod.ts": module,
	}
}
