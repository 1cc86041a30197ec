package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/credential/fetch"
)

// longestHold is below the time that a gateway waits for an answer.
const longestHold = 3 * time.Second

// forGateway serves a request that is not a fetch, once its token and proof hold.
func (s *Server) forGateway(handle func(*http.Request, fetch.Entry) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		gateway, err := s.gateways(r, &fetchAttempt{s, s.clientAddress(r), s.Store.SpendOtherProof}).Authenticate(r)
		if err != nil {
			fetch.Respond(w, nil, err)
			return
		}
		answer, err := handle(r, gateway)
		s.respond(w, r, answer, err)
	}
}

// respond answers a machine with a value, or with why it is refused.
func (s *Server) respond(w http.ResponseWriter, r *http.Request, value any, err error) {
	var body []byte
	if err == nil {
		body, err = json.Marshal(value)
	}
	_, refused := errors.AsType[*fetch.Refusal](err)
	if !refused && !errors.Is(err, fetch.ErrThrottled) {
		s.logFault(r.Context(), r.Pattern, err)
	}
	fetch.Respond(w, body, err)
}

func refusal(status int, format string, args ...any) error {
	return &fetch.Refusal{Status: status, Code: "invalid_request", Description: fmt.Sprintf(format, args...)}
}

// readBody returns a machine's request, which may have limit bytes.
func readBody(r *http.Request, limit int64) ([]byte, error) {
	var body bytes.Buffer
	if r.ContentLength <= limit {
		body.Grow(int(r.ContentLength) + bytes.MinRead) // so that a large body is not copied as it grows
		_, err := body.ReadFrom(io.LimitReader(r.Body, limit+1))
		if int64(body.Len()) <= limit {
			return body.Bytes(), err
		}
	}
	return nil, refusal(http.StatusRequestEntityTooLarge, "the request is over %d KiB", limit>>10)
}
