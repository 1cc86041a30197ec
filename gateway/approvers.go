package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/credential/signoff"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/gateway/approval"
	"github.com/wombat/wombat/gateway/audit"
	"github.com/wombat/wombat/gateway/display"
	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/internal/hint"
)

// answerPollInterval is the least time between two checks. The issuer usually holds each for longer.
const answerPollInterval = time.Second

// awaitApprover settles an ask that only the manifest's approvers may answer. It never enters this machine's queue.
func (g *Gateway) awaitApprover(ctx context.Context, r *Ruling, request approval.Request, timeout time.Duration) *Ruling {
	refuse := func(by audit.By, why, step string) *Ruling { return r.deny(by, r.result.Unapproved(why, step)) }
	if g.Source.Token == "" {
		r.note = "no issuer leads to the approvers"
		return refuse(audit.ByUnattended, "only an approver of the manifest may answer, and "+r.note,
			"tell the user that approvers need a token from an issuer")
	}
	call := g.queue.Shown(request, timeout)
	waiting, stop := context.WithDeadline(ctx, call.Deadline)
	defer stop()
	signed, document, err := g.askIssuer(waiting, r, call)
	switch {
	case ctx.Err() != nil:
		return refuse(audit.ByCancel, "the call was cancelled", "")
	case err != nil && waiting.Err() != nil:
		return refuse(audit.ByTimeout, fmt.Sprintf("no approver answered within %v", timeout),
			"the ask stays on the issuer's Asks page for now. Ask the user to have an approver answer it, "+
				"then make exactly the same call again")
	case err != nil:
		r.note = "the approvers could not be asked"
		return refuse(audit.ByError, r.note+": "+hint.Without(err), "tell the user, and go on without it")
	}

	answer, err := document.Verify(signed, time.Now())
	if err != nil {
		r.note = "the answer was refused: " + err.Error()
		return refuse(audit.ByError, r.note, "tell the user to report this to the issuer's admin")
	}
	r.approver = answer.Key
	name := clip(display.Line(answer.Name))
	if !answer.Approved {
		r.note = "refused by " + name
		step := "go on without it, or ask the user what to do"
		if answer.Reason != "" {
			r.note += ": " + display.MaskText(answer.Reason)
			step = "they said: " + answer.Reason
		}
		return refuse(audit.ByPerson, "the approver "+name+" refused it", step)
	}
	r = g.decideAgain(r)
	if r.approver != "" {
		r.note = "approved by " + name
	}
	return r
}

// askIssuer waits for the answer to a call's open ask, and closes that. Once the issuer has the ask, an outage does
// not end the wait.
func (g *Gateway) askIssuer(ctx context.Context, r *Ruling, call approval.Pending) (string, signoff.Document, error) {
	issuer, err := g.issuer()
	if err != nil {
		return "", nil, err
	}
	user, host := home.Account()
	ask := signoff.Ask{
		Gateway: didkey.Gateway(issuer.Key).String(), Approvers: r.binding.Manifest.Gateway.Approvers,
		Machine: display.Line(user + "@" + host), Summary: call.Summary(), Details: call.Describe(),
	}
	// The arguments are given as they are, since two calls that differ in a secret are shown alike.
	file := openAskFile(g.Home, issuer.Token.AgentID, ask.Details, string(r.Args()))
	client := signoff.Client{Issuer: issuer}
	for {
		next := time.After(answerPollInterval)
		document, signed, err := checkOpenAsk(ctx, &client, file, ask)
		_, away := errors.AsType[*fetch.UnreachableError](err)
		if signed != "" || err != nil && (!away || !client.Posted()) {
			return signed, document, err
		}
		select {
		case <-ctx.Done():
			return "", nil, ctx.Err()
		case <-next:
		}
	}
}

// checkOpenAsk returns no answer while there is none, or if another such call has just taken it.
func checkOpenAsk(ctx context.Context, client *signoff.Client, file askFile, ask signoff.Ask) (
	document signoff.Document, signed string, err error,
) {
	open, err := file.open(ctx)
	if err != nil {
		return nil, "", err
	}
	ask.Nonce, ask.Expires = open.Nonce, open.Expires
	if document, err = ask.Document(); err != nil {
		return nil, "", err
	}
	if signed, err = client.Check(ctx, document); signed == "" || err != nil {
		return nil, "", err
	}
	if closed, err := file.close(ctx, open); !closed {
		return nil, "", err
	}
	client.Remove(ctx, document)
	return document, signed, nil
}
