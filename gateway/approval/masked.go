package approval

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/permission"
)

// masked returns the request as it may be shown and stored.
func (r Request) masked() Request {
	args := display.MaskJSON(r.Args)
	anySecret := bytes.Contains(args, []byte(display.Hidden))
	isSecret := secretWords(r.Args, args)
	mask := func(resource string) string {
		if anySecret && (strings.HasPrefix(resource, "shell/") || strings.HasPrefix(resource, "outside/")) {
			resource = maskWords(resource, isSecret)
		}
		return display.MaskText(resource)
	}
	r.Args, r.Because, r.Accesses = args, display.MaskText(r.Because), slices.Clone(r.Accesses)
	for i := range r.Accesses {
		a := &r.Accesses[i]
		if anySecret { // a variable could carry it into an option, where nothing marks it
			a.Act = ""
		}
		a.Resource, a.Act, a.Reason = mask(a.Resource), display.MaskText(a.Act), display.MaskText(a.Reason)
	}
	holdsSecret := func(g permission.Grant) bool { return mask(g.Resource) != g.Resource }
	if r.Always != nil && slices.ContainsFunc(r.Always.Wanted, holdsSecret) {
		r.Always = nil
	}
	return r
}

// secretWords tells the words of a shell resource that masking took out of the arguments: a resource has no
// options, so only they show which word followed --password. A quoted secret is one word of a resource. Where
// its parts are words of their own, as in X="token="y deploy prod, they are the command and stay in sight.
func secretWords(args, masked jsontext.Value) func(word string) bool {
	phraseWords := sync.OnceValue(func() map[string]bool {
		plain := args.Clone()
		_ = plain.Format() // undoes needless escapes; the gateway has validated the arguments
		return display.PhraseWords(string(plain))
	})
	return func(word string) bool {
		return !bytes.Contains(masked, []byte(word)) && bytes.Contains(args, []byte(word)) && !phraseWords()[word]
	}
}

// maskWords masks each word after the program.
func maskWords(resource string, isSecret func(word string) bool) string {
	segments := strings.Split(resource, "/")
	for i := 2; i < len(segments); i++ {
		word := strings.ReplaceAll(segments[i], "%2F", "/")
		if masked := display.MaskText(word); masked != word {
			segments[i] = strings.ReplaceAll(masked, "/", "%2F")
		} else if isSecret(word) {
			segments[i] = display.Hidden
		}
	}
	return strings.Join(segments, "/")
}
