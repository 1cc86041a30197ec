package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/grants"
	"github.com/wombat/wombat/permission"
)

func printGrants(out io.Writer, heading string, grants []permission.Grant) {
	if len(grants) > 0 {
		fmt.Fprintln(out, heading)
	}
	for _, grant := range grants {
		fmt.Fprintf(out, "  %s\n", display.JSON([]byte(grant.JSON())))
	}
}

func printEffect(w io.Writer, path string, beforeText, afterText []byte) error {
	changes, err := diffTexts(beforeText, afterText)
	if err == nil {
		fmt.Fprintf(w, "\nIn %s, that changes:\n", display.Line(path))
		printReview(w, changes)
	}
	return err
}

func diffTexts(beforeText, afterText []byte) ([]permission.Change, error) {
	before, err := permission.ParseManifest(beforeText)
	if err != nil {
		return nil, err
	}
	after, err := permission.ParseManifest(afterText)
	if err != nil {
		return nil, err
	}
	return permission.Review(before, after), nil
}

// printProposal prints lines that can be pasted into a manifest's list of grants.
func printProposal(w io.Writer, p grants.Proposal) {
	if p.Wider != "" {
		fmt.Fprintf(w, "  // WIDER THAN THE CALL: %s\n", display.Line(p.Wider))
	}
	if p.Overrides != nil {
		fmt.Fprintf(w, "  // AN EXCEPTION TO: %s\n", display.Line(strings.TrimSpace(p.Overrides.String()+"  "+p.Overrides.Comment)))
	}
	fmt.Fprintf(w, "  %s,\n", display.JSON([]byte(p.Grant.JSON())))
}

// printReview gives letters that may both widen and narrow one line, since they do one or the other in any project.
func printReview(out io.Writer, changes []permission.Change) {
	if len(changes) == 0 {
		fmt.Fprintln(out, "No access widens or narrows.")
	}
	mayGain, mayLose := map[string]permission.Mode{}, map[string]permission.Mode{}
	for _, change := range changes {
		if change.Possible && change.Widens {
			mayGain[change.Resource] |= change.Mode
		} else if change.Possible {
			mayLose[change.Resource] |= change.Mode
		}
	}
	for _, change := range changes {
		either := change.Mode & mayGain[change.Resource] & mayLose[change.Resource]
		if either != 0 && change.Widens {
			fmt.Fprintf(out, "  ? %s on %s: wider or narrower, depending on the project\n", either.Words(), display.Line(change.Resource))
		}
		if either != 0 && either == change.Mode {
			continue
		}
		change.Mode &^= either
		sign := "-"
		if change.Widens {
			sign = "+"
		}
		fmt.Fprintln(out, " ", sign, display.Line(change.String()))
	}
}
