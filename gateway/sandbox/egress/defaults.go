package egress

import (
	"strings"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission/resolve"
)

// toolDefaults keep tools from doing, in passing, what a sandbox would ask a person about.
var toolDefaults = [...]string{
	// Bundler would install into Ruby's own directory, and Matplotlib and .NET would try to write to theirs.
	"GEM_HOME=~/.cache/gem-home", "BUNDLE_USER_HOME=~/.bundle", "MPLCONFIGDIR=~/.cache/matplotlib",
	"CHROME_CONFIG_HOME=~/.cache/chrome", // Chromium does not start without a directory for its settings
	"UV_LINK_MODE=copy",                  // its cache is another volume, of which it would warn at each install
	"DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1",

	// These turn reports of usage off. A tool that was told so before cannot read that setting inside.
	"DO_NOT_TRACK=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "NEXT_TELEMETRY_DISABLED=1", "ASTRO_TELEMETRY_DISABLED=1",
	"WRANGLER_SEND_METRICS=false",
}

// addToolDefaults sets each variable that the user has not set.
func (s *Setup) addToolDefaults(dirs home.Dirs, env resolve.Env) {
	for _, entry := range toolDefaults {
		name, value, _ := strings.Cut(entry, "=")
		if env.Get(name) == "" {
			s.Env = append(s.Env, name+"="+dirs.ExpandTilde(value))
		}
	}
}
