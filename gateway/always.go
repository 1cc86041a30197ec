package gateway

import (
	"strings"

	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/permission"
)

// offer returns the grants that would end the ask for good, or nil. A signed credential cannot be edited.
func (r *Ruling) offer() *approval.Offer {
	if !r.madeOffer && r.binding != nil && r.binding.CredentialID == "" && !r.NeedsApprover() {
		if always := r.binding.checker.Always(r.result); always != nil {
			r.always = &approval.Offer{Always: *always, Manifest: r.binding.Path}
		}
	}
	r.madeOffer = true
	return r.always
}

// alwaysLine gives the command that adds the offer, for a prompt that has no button for it.
func (g *Gateway) alwaysLine(r *Ruling) string {
	offer := r.offer()
	if offer == nil {
		return ""
	}
	var commands []string
	for _, want := range offer.Wanted {
		words := []string{"wombat", "allow", want.Resource}
		if want.Mode != permission.UsualMode(want.Resource) {
			words = append(words, want.Mode.Letters())
		}
		if options := want.Options(); len(options) > 0 {
			words = append(words, "--options="+strings.Join(options, ","))
		}
		words = append(words, "--in", r.binding.checker.Project())
		for _, agent := range want.Agents {
			words = append(words, "--agent", agent)
		}
		if offer.Manifest != g.Home.Manifest() || g.Config.Manifest != "" {
			words = append(words, "--manifest", offer.Manifest)
		}
		commands = append(commands, display.Command(words...))
	}
	who := "you"
	if r.Verdict == permission.Deny { // now it is the agent that reads
		who = "the user"
	}
	return "\nalways: " + who + " can end these prompts with `" + strings.Join(commands, " && ") + "`"
}
