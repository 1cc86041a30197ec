package packages_test

import (
	"fmt"
	"maps"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wombat/wombat/gateway/sandbox/packages"
	"github.com/wombat/wombat/testdata/testkit"
)

func wantKinds(t *testing.T, settings *packages.Settings, kinds map[string]string) {
	t.Helper()
	for address, want := range kinds {
		if got := settings.Kind(testkit.Must(url.Parse(address))); got != want {
			t.Errorf("%s is of the kind %q, want %q", address, got, want)
		}
	}
}

func TestWithNoSettingsTheSourcesAreThePublicOnes(t *testing.T) {
	home := t.TempDir()
	// These hide whatever the machine's own files name.
	testkit.Files(t, home, map[string]string{".npmrc": "registry=", ".pip/pip.conf": "[global]\nindex-url="})
	wantKinds(t, packages.Read(home, nil), map[string]string{
		"https://registry.npmjs.org/left-pad":          "npm",
		"https://sum.golang.org/latest":                "go",
		"https://files.pythonhosted.org/packages/a":    "pip",
		"https://static.crates.io/crates/a/1/download": "cargo",
		"https://storage.googleapis.com/anyones/file":  "",
	})
}

func TestAPublicSourceIsLeftOutIfTheUserHasOneOfTheirOwn(t *testing.T) {
	const central, nuget, gems = "https://repo.maven.apache.org/maven2/a.pom", "https://api.nuget.org/v3/index.json", "https://rubygems.org/a"
	const schema = `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">`
	wide := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, c := range []struct{ file, text, leftOut string }{
		{".m2/settings.xml", schema + "<offline>false</offline></settings>", ""},
		{".m2/settings.xml", schema + "<mirrors><mirror><url>https://m.test/maven</url></mirror></mirrors></settings>", central},
		{".gradle/init.d/acme.gradle", "allprojects { repositories { maven { url 'https://m.test' } } }", central},
		{".nuget/NuGet/NuGet.Config", `<add key="nuget.org" value="https://api.nuget.org/v3/index.json" />`, ""},
		{".nuget/NuGet/nuget.config", testkit.Must(wide.String(`<add key="acme" value="https://m.test/index.json" />`)), nuget},
		{".bundle/config", `BUNDLE_MIRROR__HTTPS://RUBYGEMS__ORG/: "https://rubygems.org.m.test"`, gems},
	} {
		home := t.TempDir()
		testkit.Files(t, home, map[string]string{c.file: c.text})
		want := map[string]string{central: "maven", nuget: "nuget", gems: "gem", "https://repo.maven.apache.org/other": ""}
		if c.leftOut != "" {
			want[c.leftOut] = ""
		}
		t.Run(c.file, func(t *testing.T) { wantKinds(t, packages.Read(home, nil), want) })
	}
}

func TestMirrorsAreReadAndTheirCredentialsStayOutside(t *testing.T) {
	files := map[string]string{
		".npmrc": "; mine\nregistry = https://M.test:443/npm\n@acme:registry=\"https://acme.test/\"\nignore-scripts=true\n" +
			"//m.test/:_authToken=${TOKEN}\n//acme.test/:_auth=made-up==\n_password=made-up\n",
		".config/go/env":          "GOPROXY=https://me:made-up@m.test/go|direct\nGOSUMDB=off\n",
		".config/pip/pip.conf":    "[global]\nindex-url = https://m.test/pypi/simple\nextra-index-url =\n  https://x.test/a\n  https://x.test/b\n",
		".cargo/config.toml":      "[source.crates-io]\nreplace-with = 'm'\n[registries.m]\nindex = 'sparse+https://m.test/cargo/index/'\n",
		".cargo/credentials.toml": "[registries.m]\ntoken = 'made-up'\n",
	}
	for start, lineEnd := range map[string]string{"": "\n", "\uFEFF": "\r\n"} {
		home := t.TempDir()
		for name, text := range files {
			testkit.Files(t, home, map[string]string{name: start + strings.ReplaceAll(text, "\n", lineEnd)})
		}
		settings := packages.Read(home, []string{"TOKEN=made-up", "UV_INDEX_URL=https://made-up@uv.test/simple"})
		wantKinds(t, settings, map[string]string{
			"https://m.test/npm/a": "npm", "https://acme.test/a": "npm", "https://m.test/go/a": "go",
			"https://m.test/pypi/packages/a.whl": "pip", "https://x.test/b/a": "pip", "https://uv.test/a": "pip",
			"https://m.test/cargo/v1/crates/a": "cargo",
			"https://m.test/other":             "", "https://registry.npmjs.org/a": "", "https://sum.golang.org/latest": "",
			"https://index.crates.io/config.json": "",
		})
		inside, env := settings.Inside("/run", func(source packages.Source) string {
			if source.Credential == "" || source.Kind == "pip" {
				return ""
			}
			return "STAND-IN"
		})
		got := fmt.Sprintf("%s %s", inside, env)
		for _, want := range []string{
			"ignore-scripts=true", "//m.test/:_authToken=STAND-IN", "//acme.test/:_auth=STAND-IN", "NPM_CONFIG_USERCONFIG=/run/npmrc",
			"GOPROXY=https://me:STAND-IN@m.test/go|direct", "GOSUMDB=off", "PIP_EXTRA_INDEX_URL=https://x.test/a https://x.test/b",
			"UV_INDEX_URL=https://uv.test/simple", "CARGO_REGISTRIES_M_TOKEN=STAND-IN",
		} {
			if !strings.Contains(got, want) || strings.Contains(got, "made-up") {
				t.Errorf("want %q and no credential in:\n%s", want, got)
			}
		}
	}
}

func TestAStandInKeepsSourcesAndSwitchesAndNoLogin(t *testing.T) {
	for _, c := range []struct{ file, text, source, want string }{
		{".npmrc", "@a:registry=https://m.test/a/\n//m.test/a/:_authToken=REAL\nkey=REAL", "npm",
			"@a:registry=https://m.test/a/\n//m.test/a/:_authToken=STAND-IN\n"},
		{".npmrc", "@a:registry=https://me:RE^AL@m.test/a/", "npm", "@a:registry=https://m.test/a/\n"},
		{".config/pnpm/auth.ini", "registry=https://m.test/a/\n//m.test/a/:_authToken=REAL\nkey=REAL", "npm", "registry=https://m.test/a/\n"},
		{".yarnrc", "# mine\n\n\"@a:registry\" \"https://me:REAL@m.test/a\"\nignore-scripts true\nemail REAL", "npm",
			"\"@a:registry\" \"https://me:STAND-IN@m.test/a\"\n\"ignore-scripts\" true\n"},
		{".yarnrc.yml", "enableScripts: false\nplugins: [{path: REAL}]\nnpmRegistryServer: https://m.test/a\n" +
			"npmRegistries: {//m.test/a: {npmAuthToken: '${TOKEN:-none}'}, //me:REAL@x.test: {npmAlwaysAuth: true}}", "npm",
			"enableScripts: false\nnpmRegistries:\n    //m.test/a:\n        npmAuthToken: STAND-IN\nnpmRegistryServer: https://m.test/a\n"},
		{".config/pnpm/config.yaml", "registries: {'https://m.test/a/': {scopes: ['@a']}}\nminimumReleaseAge: 60\notp: 123456", "npm",
			"minimumReleaseAge: 60\nregistries:\n    https://m.test/a/:\n        scopes:\n            - '@a'\n"},
		{".bunfig.toml", "[install.scopes]\na = 'https://me:REAL@m.test/a'\nb = {token = '$TOKEN', username = 'REAL'}", "npm",
			"[install]\n[install.scopes]\na = 'https://me:STAND-IN@m.test/a'\n"},
		{".config/uv/uv.toml", "https-proxy = 'http://me:REAL@proxy.test'\n[[dependency-metadata]]\nname = 'x'\n" +
			"[[index]]\nname = 'a'\nurl = 'https://REAL@m.test/a/simple'\ndefault = true", "pip",
			"[[index]]\ndefault = true\nname = 'a'\nurl = 'https://STAND-IN@m.test/a/simple'\n"},
		{".config/pdm/config.toml", "[repository.up]\nurl = 'https://x.test'\npassword = 'REAL'\n" +
			"[pypi.a]\nurl = 'https://m.test/a/simple'\nusername = 'me'\npassword = 'REAL'", "pip",
			"[pypi]\n[pypi.a]\npassword = 'STAND-IN'\nurl = 'https://m.test/a/simple'\nusername = 'me'\n"},
	} {
		for start, lineEnd := range map[string]string{"": "\n", "\uFEFF": "\r\n"} {
			home := t.TempDir()
			testkit.Files(t, home, map[string]string{c.file: start + strings.ReplaceAll(c.text, "\n", lineEnd)})
			settings := packages.Read(home, []string{"TOKEN=REAL"})
			wantKinds(t, settings, map[string]string{"https://m.test/a/greet": c.source, "https://x.test/greet": ""})
			placeholder := func(source packages.Source) string { return strings.Replace(source.Credential, "REAL", "STAND-IN", 1) }
			files := settings.StandIns(placeholder)
			others, _ := settings.Inside("/run", placeholder)
			maps.Copy(files, others)
			if got := string(files[home+"/"+c.file]); got != c.want || strings.Contains(fmt.Sprintf("%s", files), "REAL") {
				t.Errorf("want for %s:\n%s\ngot:\n%s", c.file, c.want, files)
			}
		}
	}
}

func TestWhatNpmHandsToAScriptIsTheProjectsSetting(t *testing.T) {
	env := []string{"npm_config_registry=https://project.test/"}
	wantKinds(t, packages.Read(t.TempDir(), env), map[string]string{"https://project.test/a": "npm"})
	wantKinds(t, packages.Read(t.TempDir(), append(env, "npm_lifecycle_event=test")), map[string]string{"https://project.test/a": ""})
}

func TestNoLoginIsLeftInAFileOfSettings(t *testing.T) {
	home := t.TempDir()
	testkit.Files(t, home, map[string]string{
		".pip/pip.conf":      "[global]\nindex-url = https://me@acme.test:REAL@pip.test/simple\nproxy = me:REAL@proxy.test:80\n",
		".npmrc":             "registry=https://me:REAL@overridden.test/\n",
		".cargo/config.toml": "[http]\nproxy = \"me:REAL@proxy.test:80\"\ntimeout = 5\n",
	})
	settings := packages.Read(home, []string{"NPM_CONFIG_REGISTRY=https://m.test/"})
	files, env := settings.Inside("/run", func(packages.Source) string { return "placeholder" })
	shown := fmt.Sprintf("%s %s", files, env)
	if strings.Contains(shown, "REAL") || !strings.Contains(shown, "= https://pip.test/simple") {
		t.Errorf("got %s", shown)
	}
}
