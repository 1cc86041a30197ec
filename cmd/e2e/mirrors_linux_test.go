//go:build languages

package e2e

import (
	"crypto/sha1"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

// publish adds the packages @acme/greet and greet, whose text is who published them, to an npm and a Python source.
func publish(t *testing.T, s *scratch, files map[string]string, who, npm, pip string) {
	dir := t.TempDir()
	testkit.Files(t, dir, map[string]string{
		"package/package.json": `{"name": "@acme/greet", "version": "1.0.0"}`, "package/index.js": `module.exports = "` + who + `"`,
	})
	s.Bare("cd " + dir + "; tar czf greet.tgz package")
	const tarball, wheel = "/@acme/greet/-/greet-1.0.0.tgz", "greet-1.0-py3-none-any.whl"
	files[npm+tarball] = string(testkit.Must(os.ReadFile(dir + "/greet.tgz")))
	dist := object{"tarball": "https://" + npm + tarball, "shasum": fmt.Sprintf("%x", sha1.Sum([]byte(files[npm+tarball])))}
	files[npm+"/@acme/greet"] = encode(t, object{
		"name": "@acme/greet", "dist-tags": object{"latest": "1.0.0"}, "time": object{"1.0.0": "2020-01-01T00:00:00Z"},
		"versions": object{"1.0.0": object{"name": "@acme/greet", "version": "1.0.0", "dist": dist}},
	})
	files[pip+"/greet/"] = `<html><a href="` + wheel + `">` + wheel + `</a></html>`
	files[pip+"/greet/"+wheel] = zipped(t, map[string]string{
		"greet.py":                     "TEXT = '" + who + "'\n",
		"greet-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n",
		"greet-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"greet-1.0.dist-info/RECORD":   "greet.py,,\n",
	})
}

func TestRealLanguagesPnpmKeepsItsStore(t *testing.T) {
	hosts := testkit.PublicAddress + " registry.npmjs.org"
	if !testkit.Offline(t, testkit.Isolation{Binaries: []string{"cmd/wombat"}, Hosts: hosts, Parent: testkit.Must(os.UserCacheDir())}) {
		return
	}
	web, files := fakeweb.Start(t), map[string]string{}
	s := newWebUser(t, web)
	s.Balanced()
	s.Env = append(s.Env, "NODE_EXTRA_CA_CERTS="+web.CAFile, "PATH="+filepath.Dir(testkit.Program(t, "pnpm"))+":/usr/bin:/bin")
	publish(t, s, files, "someone", "registry.npmjs.org", "pypi.org/simple")
	web.Handle("registry.npmjs.org/", serveFiles(files))
	s.Files(map[string]string{"package.json": "{}"})
	s.Bare("pnpm add @acme/greet")
	wantNoText(t, s.Contained("pnpm add other@npm:@acme/greet; ls -A . node_modules"), "wombat:", ".pnpm-store")
	wantText(t, s.Bare("pnpm remove @acme/greet; cat node_modules/other/index.js"), "someone")
}

// A tool that lost its user's settings would go to the public source, where a stranger has taken the package's name.
func TestRealLanguagesKeepToTheUsersMirror(t *testing.T) {
	hosts := testkit.PublicAddress + " mirror.test registry.npmjs.org registry.yarnpkg.com pypi.org"
	if !testkit.Offline(t, testkit.Isolation{Binaries: []string{"cmd/wombat"}, Hosts: hosts, Parent: testkit.Must(os.UserCacheDir())}) {
		return
	}
	const (
		npmrc    = "@acme:registry=https://mirror.test/npm/\n"
		showNode = "; cat node_modules/@acme/greet/index.js"
		showPip  = "; cat .venv/lib/*/site-packages/greet.py"
	)
	web := fakeweb.Start(t)
	for _, c := range []struct{ program, file, settings, work string }{
		{"bun", ".npmrc", npmrc + "//mirror.test/npm/:_authToken=" + madeUpMirrorToken, "bun add @acme/greet" + showNode},
		{"deno", ".npmrc", npmrc, "deno add npm:@acme/greet" + showNode},
		{"pnpm", ".npmrc", npmrc, "pnpm add @acme/greet" + showNode},
		{"pnpm", ".config/pnpm/rc", npmrc, "pnpm add @acme/greet" + showNode},
		{"bun", ".bunfig.toml", "[install.scopes]\nacme = { url = 'https://mirror.test/npm/', token = '" + madeUpMirrorToken + "' }",
			"bun add @acme/greet" + showNode},
		{"bun", ".bunfig.toml", "install.registry = 'https://mirror.test/npm/'", "bun add @acme/greet" + showNode},
		{"yarn", ".yarnrc.yml", "nodeLinker: node-modules\nenableTelemetry: false\nnpmScopes:\n  acme:\n" +
			"    npmRegistryServer: https://mirror.test/npm\n    npmAuthToken: " + madeUpMirrorToken, "yarn add @acme/greet" + showNode},
		{"uv", ".config/uv/uv.toml", "[[index]]\nname = 'acme'\nurl = 'https://me:" + madeUpMirrorToken + "@mirror.test/simple'",
			"uv venv; uv pip install greet" + showPip},
		{"uv", ".config/uv/uv.toml", "[pip]\nindex-url = 'https://mirror.test/simple'", "uv venv; uv pip install greet" + showPip},
		{"pdm", ".config/pdm/config.toml", "check_update = false\n[pypi]\nurl = 'https://mirror.test/simple'\nusername = 'me'\n" +
			"password = '" + madeUpMirrorToken + "'", "pdm add --no-self greet" + showPip},
	} {
		for _, contained := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s with %s, contained %v", c.program, c.file, contained), func(t *testing.T) {
				s, files := newWebUser(t, web), map[string]string{}
				s.Env = append(s.Env, "NODE_EXTRA_CA_CERTS="+web.CAFile, "DENO_CERT="+web.CAFile,
					"PATH="+filepath.Dir(testkit.Program(t, c.program))+":/usr/bin:/bin")
				publish(t, s, files, "a stranger", "registry.npmjs.org", "pypi.org/simple")
				publish(t, s, files, "a stranger", "registry.yarnpkg.com", "pypi.org/simple")
				publish(t, s, files, "the company", "mirror.test/npm", "mirror.test/simple")
				web.ServeMux = http.NewServeMux()
				web.Handle("/", serveFiles(files))
				if strings.Contains(c.settings, madeUpMirrorToken) {
					web.Handle("mirror.test/", needing(madeUpMirrorToken, serveFiles(files)))
				}
				testkit.Files(t, s.Dirs.User, map[string]string{c.file: c.settings})
				s.BalancedWithLogins()
				s.Files(map[string]string{"package.json": "{}", "pyproject.toml": "[project]\nname = 'app'\nversion = '1'"})
				if !contained {
					wantText(t, s.Bare(c.work), "the company")
					return
				}
				out := s.Contained(c.work + "; cat ~/" + c.file + " 2>&- || :")
				wantText(t, out, "the company")
				wantNoText(t, out, "wombat:", madeUpMirrorToken)
			})
		}
	}
}
