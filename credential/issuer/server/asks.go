package server

import (
	"errors"
	"net/http"
	"time"

	"github.com/wombat/wombat/credential"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/credential/issuer"
	"github.com/wombat/wombat/credential/issuer/store"
	"github.com/wombat/wombat/credential/signoff"
)

const (
	asksPath    = "/v1/agents/{agentId}/" + signoff.Path
	asksPerPage = 50
	// answerLookPeriod is how often the database is read for an answer, which another replica may have taken.
	answerLookPeriod = 100 * time.Millisecond
)

var errNotWaiting = &fault{
	status: http.StatusNotFound, Message: "that call is no longer waiting\nhint: it was answered, or has expired",
}

func (s *Server) routeAsks(mux *router) {
	mux.Handle("POST "+asksPath, s.forGateway(s.takeAsk))
	mux.Handle("GET "+asksPath+"/{id}", s.forGateway(s.tellAnswer))
	mux.Handle("DELETE "+asksPath+"/{id}", s.forGateway(s.withdrawAsk))
}

func (s *Server) takeAsk(r *http.Request, gateway fetch.Entry) (any, error) {
	body, err := readBody(r, signoff.MaxAsk)
	if err != nil {
		return nil, err
	}
	document := signoff.Document(body)
	ask, err := document.Parse()
	left := ask.Expires.Sub(s.Store.Now())
	switch {
	case err != nil:
		return nil, refusal(http.StatusBadRequest, "%v", err)
	case ask.Gateway != gateway.Subject.String():
		return nil, refusal(http.StatusForbidden, "the ask is another gateway's")
	case left < -credential.ClockSkew || left > signoff.Lifetime+credential.ClockSkew:
		return nil, refusal(http.StatusBadRequest, "an ask must expire within %v; check the clock", signoff.Lifetime)
	}
	row := store.Ask{ID: document.ID(), AgentID: r.PathValue("agentId"), Document: string(body)}
	added, err := s.Store.AddAsk(r.Context(), row, ask.Expires)
	if errors.Is(err, store.ErrFull) {
		return nil, refusal(http.StatusConflict, "%d calls of this machine are waiting already", store.MaxAsks)
	}
	if added && err == nil && s.Webhook != nil {
		go s.announce(r.Context(), row, ask)
	}
	return signoff.Status{}, err
}

// tellAnswer holds the request while the ask has no answer, so that the call goes on as soon as there is one.
func (s *Server) tellAnswer(r *http.Request, _ fetch.Entry) (any, error) {
	for start := time.Now(); ; time.Sleep(answerLookPeriod) {
		answer, err := s.Store.AnswerTo(r.Context(), r.PathValue("agentId"), r.PathValue("id"))
		if errors.Is(err, store.ErrNotFound) {
			return signoff.Status{}, nil
		}
		if answer != "" || err != nil || time.Since(start) >= longestHold {
			return signoff.Status{Answer: answer}, err
		}
	}
}

func (s *Server) withdrawAsk(r *http.Request, _ fetch.Entry) (any, error) {
	return signoff.Status{}, s.Store.WithdrawAsk(r.Context(), r.PathValue("agentId"), r.PathValue("id"))
}

func (s *Server) listAsks(c call) (any, error) {
	asks, err := s.Store.WaitingAsks(c.ctx, c.me.TeamID, asksPerPage+1)
	asks, more := page(asks, asksPerPage)
	return map[string]any{"asks": asks, "more": more}, err
}

func (s *Server) showAsk(c call) (any, error) { return s.waitingAsk(c) }

func (s *Server) waitingAsk(c call) (store.Ask, error) {
	ask, err := s.Store.WaitingAsk(c.ctx, c.me.TeamID, c.PathValue("id"))
	if errors.Is(err, store.ErrNotFound) {
		err = errNotWaiting
	}
	return ask, err
}

// answerAsk checks an answer as the gateway will, so that one which would not count leaves the ask open.
func (s *Server) answerAsk(c call, form signoff.Status) (any, error) {
	ask, err := s.waitingAsk(c)
	if err != nil {
		return nil, err
	}
	answer, err := signoff.Document(ask.Document).Verify(form.Answer, s.Store.Now())
	if err != nil {
		return nil, issuer.Invalidf("", "the gateway would refuse this answer: %w", err)
	}
	event := store.Event{Action: "denied a call of", AgentID: ask.AgentID, Target: ask.Agent, Detail: "key " + answer.Key}
	if answer.Approved {
		event.Action = "approved a call of"
	}
	err = s.Store.AnswerAsk(c.ctx, c.me.Actor(), ask.ID, form.Answer, event)
	if errors.Is(err, store.ErrNotFound) {
		err = errNotWaiting
	}
	return nil, err
}
