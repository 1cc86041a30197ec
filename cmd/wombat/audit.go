package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wombat/wombat/cmd/internal/cli"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/check"
	"github.com/wombat/wombat/permission/resolve"
)

// followInterval is how soon --follow shows a call. An idle poll is one stat.
const followInterval = 100 * time.Millisecond

// logFlag is the --audit flag of the commands that read the log.
type logFlag string

func (f *logFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "audit", "", "read the audit log in `FILE` instead of your own")
}

func (f logFlag) path(dirs home.Dirs) string {
	if f == "" {
		return dirs.AuditLog()
	}
	return dirs.Abs(string(f))
}

// existing is path, but a file that was named must exist, or a typing mistake would read as an empty log.
func (f logFlag) existing(dirs home.Dirs) (string, error) {
	if f == "" {
		return f.path(dirs), nil
	}
	return f.path(dirs), audit.Exists(f.path(dirs))
}

// filterFlags choose logged calls.
type filterFlags struct{ agent, tool, project, decision, since string }

func (f *filterFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.agent, "agent", "", "only calls by the agent `NAME`")
	cmd.Flags().StringVar(&f.tool, "tool", "", "only calls of `TOOL`: server__tool, a tool's name or a server's; * is any text")
	cmd.Flags().StringVar(&f.project, "project", "", "only calls in the project that holds `DIR`, or in any project of that name")
	cmd.Flags().StringVar(&f.since, "since", "", "only calls since `WHEN`: 30m, 7d, 2026-05-01 or 2026-05-01T09:00:00Z")
}

func (f *filterFlags) filter(dirs home.Dirs) (filter audit.Filter, err error) {
	filter = audit.Filter{Agent: strings.TrimSpace(f.agent), Tool: strings.TrimSpace(f.tool), Project: f.project}
	if f.project != "" && (f.project != filepath.Base(f.project) || f.project == "." || f.project == ".." || f.project == "~") {
		there := check.Config{Manifest: new(permission.Manifest), FS: resolve.Disk, Home: dirs.User, Start: dirs.Abs(f.project)}
		filter.Project = check.New(there).Project()
	}
	if filter.Verdict = strings.ToLower(strings.TrimSpace(f.decision)); filter.Verdict != "" {
		if _, err := permission.ParseVerdict(filter.Verdict); err != nil {
			return filter, cli.Usagef("--decision %q is not a decision\nhint: give allow, deny or ask", f.decision)
		}
	}
	filter.Since, err = parseSince(strings.TrimSpace(f.since))
	return filter, err
}

func parseSince(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if period, err := permission.ParsePeriod(text); err == nil {
		return time.Now().Add(-time.Duration(period)), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, cli.Usagef("--since %q is neither a span nor a time\nhint: write 30m, 7d, 2026-05-01 or 2026-05-01T09:00:00Z", text)
}

type auditListing struct {
	log          logFlag
	filters      filterFlags
	limit        int
	follow, json bool
}

func newAuditCommand() *cobra.Command {
	var l auditListing
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List, verify and export what agents did",
		Args:  cobra.NoArgs,
		RunE:  withDirs(l.run),
	}
	l.log.register(cmd)
	l.filters.register(cmd)
	cmd.Flags().StringVar(&l.filters.decision, "decision", "", "only calls with this `VERDICT`: allow, deny or ask")
	cmd.Flags().IntVarP(&l.limit, "limit", "n", 50, "show the last `N` calls; 0, or --since without it, shows all")
	cmd.Flags().BoolVarP(&l.follow, "follow", "f", false, "go on showing calls as they happen")
	cmd.Flags().BoolVar(&l.json, "json", false, "print each call's line from the log, as JSON Lines")
	cmd.AddCommand(newAuditVerifyCommand(), newAuditExportCommand())
	return cmd
}

func (l *auditListing) run(cmd *cobra.Command, _ []string, dirs home.Dirs) error {
	if l.filters.since != "" && !cmd.Flags().Changed("limit") {
		l.limit = 0
	}
	if l.limit < 0 {
		return cli.Usagef("--limit %d is negative\nhint: 0 shows every call", l.limit)
	}
	filter, err := l.filters.filter(dirs)
	if err != nil {
		return err
	}
	path, err := l.log.existing(dirs)
	if err != nil && !l.follow {
		return err
	}
	shown, err := l.list(cmd.Context(), cmd.OutOrStdout(), path, filter)
	if err == nil && shown == 0 && !l.json {
		fmt.Fprintf(cmd.ErrOrStderr(), "No such calls in %s.\n", display.Line(path))
	}
	return err
}

func (l *auditListing) list(ctx context.Context, w io.Writer, path string, filter audit.Filter) (shown int, err error) {
	var entries []audit.Entry
	follower := audit.Follow(path, filter)
	if l.limit > 0 {
		entries, follower, err = audit.Last(path, filter, l.limit)
	} else {
		entries, err = follower.Next()
	}
	for out := bufio.NewWriter(w); err == nil && ctx.Err() == nil; entries, err = follower.Next() {
		for i := range entries {
			if entries[i].IsDecision() {
				fmt.Fprintln(out, l.format(&entries[i]))
				shown++
			}
		}
		if err := out.Flush(); err != nil || !l.follow && (l.limit > 0 || len(entries) == 0) {
			return shown, err
		}
		if len(entries) == 0 {
			time.Sleep(followInterval)
		}
	}
	return shown, err
}

func (l *auditListing) format(e *audit.Entry) string {
	if l.json {
		return display.JSON(e.Line)
	}
	return formatCall(e)
}

func formatCall(e *audit.Entry) string {
	return display.Line(fmt.Sprintf("%6d  %s  %-5s  %-8s  %-26s  %-2s %s  (%s)",
		e.Seq, e.Time.Local().Format(time.DateTime), e.Verdict, e.Caller(), e.Tool, e.Mode, e.Shown(), e.Grounds()))
}
