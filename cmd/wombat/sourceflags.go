package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/config"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/grants"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/gateway/policy"
	"github.com/wombat/wombat/permission"
)

// sourceFlags say where the manifest comes from.
type sourceFlags struct {
	policy.Choice
	changed func(flag string) bool // nil until register
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Manifest, "manifest", "", "decide by the local manifest at `PATH`")
	flags.StringVar(&f.Token, "token", "", "decide by the credential that `TOKEN` fetches from the issuer (or set "+
		policy.TokenVariable+")")
	flags.StringVar(&f.Credential, "credential", "", "decide by the signed credential in `FILE`, offline")
	flags.StringVar(&f.Key, "key", "", keyUsage)
	flags.StringVar(&f.Root, "root", "", "trust only the root `DID`, this time only")
	flags.StringVar(&f.APIURL, "api-url", "", "fetch from the issuer at `URL`, this time only")
	flags.Var(&f.Refresh, "refresh", "fetch the credential again this often, to see a renewal or a revocation")
	flags.BoolVar(&f.LiveReload, "live-reload", false, "follow edits of the manifest instead of locking it")
	f.changed = flags.Changed
}

// given reports whether a flag or the environment names a source.
func (f *sourceFlags) given() bool { return f.Given(os.Environ()) }

func (f *sourceFlags) options(dirs home.Dirs, cfg *config.Config) (policy.Options, error) {
	if err := f.check(); err != nil {
		return policy.Options{}, err
	}
	o, err := f.Options(dirs, cfg, os.Environ())
	if err != nil {
		return o, cli.Usagef("%w", err)
	}
	o.Warn = func(err error) { fmt.Fprintln(os.Stderr, "wombat:", display.Text(err.Error())) }
	return o, nil
}

// manifestInForce returns nil where there is none yet, or the source is wrong.
func (f *sourceFlags) manifestInForce(dirs home.Dirs, cfg *config.Config) *permission.Manifest {
	from, err := f.options(dirs, cfg)
	if err != nil {
		return nil
	}
	snapshot, err := grants.InForce(from)
	if err != nil {
		return nil
	}
	return snapshot.Manifest
}

func (f *sourceFlags) isSet(flag string) bool { return f.changed != nil && f.changed(flag) }

// check refuses flags that cannot be meant, and completes the Choice.
func (f *sourceFlags) check() error {
	f.NoRefresh = f.Refresh == 0 && f.isSet("refresh")
	var sources []string
	for _, flag := range []struct {
		name, value string
		isSource    bool
	}{
		{"manifest", f.Manifest, true}, {"token", f.Token, true}, {"credential", f.Credential, true},
		{"root", f.Root, false}, {"api-url", f.APIURL, false},
	} {
		switch name, value := flag.name, strings.TrimSpace(flag.value); {
		case value == "" && f.isSet(name): // --token "$UNSET" must not fall back to some other policy
			return cli.Usagef("--%s is empty\nhint: if its value comes from a variable, check that the variable is set", name)
		case value != "" && flag.isSource:
			sources = append(sources, "--"+name)
		}
	}
	if len(sources) > 1 {
		return cli.Usagef("%s cannot be combined\n"+
			"hint: give exactly one of --manifest, --token and --credential", strings.Join(sources, " and "))
	}
	return nil
}

// viewerFlags is the flags of a command that looks at the log and the policy, and runs no gateway.
type viewerFlags struct {
	source sourceFlags
	log    logFlag
}

func (f *viewerFlags) register(cmd *cobra.Command) {
	f.source.register(cmd)
	f.log.register(cmd)
}

// find returns the policy that decided a logged call, unless the flags name one.
func (f *viewerFlags) find(dirs home.Dirs, cfg *config.Config, loggedManifest string) (*policy.Snapshot, error) {
	options, err := f.source.options(dirs, cfg)
	if err != nil {
		return nil, err
	}
	if loggedManifest != "" && !f.source.given() {
		options = policy.Options{Home: dirs, Manifest: loggedManifest}
	}
	return grants.InForce(options)
}
