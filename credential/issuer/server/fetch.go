package server

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/credential/issuer/store"
	"github.com/wombat/wombat/didkey"
)

func (s *Server) fetch(w http.ResponseWriter, r *http.Request) {
	s.gateways(r, &fetchAttempt{s, s.clientAddress(r), s.Store.SpendProof}).ServeHTTP(w, r)
}

// gateways wants a proof to name the public URL, but an issuer on localhost answers to 127.0.0.1 too.
func (s *Server) gateways(r *http.Request, tokens fetch.Store) fetch.Handler {
	return fetch.Handler{
		Store: tokens, APIURL: s.PublicURL,
		AlsoOwnURL: s.webauthn.Config.RPID == "localhost" && fetch.IsLoopback((&url.URL{Host: r.Host}).Hostname()),
	}
}

// fetchAttempt is the store as one client's fetch sees it.
type fetchAttempt struct {
	*Server
	client string
	spend  func(ctx context.Context, agentID, proofID string, until time.Time) (bool, error)
}

func (a *fetchAttempt) Lookup(ctx context.Context, token fetch.Token) (fetch.Entry, error) {
	subject, document, err := a.Store.Lookup(ctx, token.AgentID, token.Secret)
	// Only unknown tokens count, so that guessing from a shared address hides no revocation and blocks no gateway.
	if errors.Is(err, store.ErrNotFound) && !a.limits.guesses.allow(a.client) {
		return fetch.Entry{}, fetch.ErrThrottled
	}
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrRevoked) {
		return fetch.Entry{}, fetch.ErrRevoked
	}
	entry := fetch.Entry{Credential: document}
	if err == nil {
		entry.Subject, err = didkey.ParseGateway(subject)
	}
	return entry, a.logged(err)
}

func (a *fetchAttempt) Spend(ctx context.Context, agentID, proofID string, until time.Time) (bool, error) {
	fresh, err := a.spend(ctx, agentID, proofID, until)
	return fresh, a.logged(err)
}

func (a *fetchAttempt) logged(err error) error {
	if err != nil && !errors.Is(err, context.Canceled) {
		a.Log.Error("fetch", "error", err)
	}
	return err
}
