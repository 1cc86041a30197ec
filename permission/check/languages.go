package check

import (
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
)

// languages lists the directories below the home that a language's tools cannot do without. A row counts only on a
// machine that has the language, since each directory costs a mount.
var languages = [...]struct {
	program string
	empty   string // these can hold a login, so they start empty
	overlay string // these hold only packages and programs, so they start with what the real ones hold
}{
	{
		"node", ".local/state/pnpm .config/configstore .config/nextjs-nodejs .config/astro .config/.wrangler .local/share/vitest .nx",
		".local/share/pnpm",
	},
	{
		"java", ".gradle .m2 .ivy2 .sbt .java .kotlin .local/share/kotlin .android",
		".m2/repository .m2/wrapper .gradle/caches .gradle/wrapper .gradle/jdks .cache/coursier .konan",
	},
	{
		"dotnet", ".nuget .local/share/NuGet .templateengine .aspnet .dotnet/corefx",
		".dotnet .nuget/packages",
	},
	{"ruby", ".gem .bundle .local/share/gem", ".gem/ruby .local/share/gem/ruby"},
	{"composer", ".config/composer .local/share/composer .composer", ".cache/composer"},
	{"mix", ".hex", ".mix .hex/packages"},
	{"dart", ".dart-tool .dartServer .local/state/Dart", ".pub-cache"},
	{"hatch", ".config/hatch .local/share/hatch", ""},
	{"pdm", ".local/state/pdm", ""},
	{"poetry", "", ".cache/pypoetry/virtualenvs"},
	{"pipenv", "", ".local/share/virtualenvs"},
	{"swift", ".swiftpm", ""},
	{"deno", "", ".cache/deno"},
	{"volta", "", ".volta"},
}

// downloads are directories below ~/.cache that a tool fills once and cannot start without. They hold no login.
const downloads = "pre-commit prek puppeteer Cypress electron node-gyp prisma huggingface/hub torch ccache"

// addLanguages grants the directories of each language whose program is on PATH, or that has been used here before.
func (l *runtimeList) addLanguages(programDirs []string) {
	for name := range strings.FieldsSeq(downloads) {
		if l.exists(l.world.Home + "/.cache/" + name) {
			l.add("~/.cache/"+name, permission.AllModes, Overlay, whyOverlay)
		}
	}
	for _, language := range languages {
		empty, overlay := strings.Fields(language.empty), strings.Fields(language.overlay)
		hasProgram := func(dir string) bool { return path.IsAbs(dir) && l.exists(dir+"/"+language.program) }
		wasUsed := l.exists(l.world.Home + "/" + slices.Concat(empty, overlay)[0])
		if !wasUsed && !slices.ContainsFunc(programDirs, hasProgram) {
			continue
		}
		for _, name := range empty {
			l.add("~/"+name, permission.AllModes, OwnCache, whyOwnCache)
		}
		for _, name := range overlay {
			l.add("~/"+name, permission.AllModes, Overlay, whyOverlay)
		}
	}
}
