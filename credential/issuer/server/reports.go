package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/wombat/wombat/credential/auditlog"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/internal/wait"
)

const (
	reportPattern = "POST /v1/agents/{agentId}/" + auditlog.ReportPath
	// forgetPeriod is how often calls past their retention are deleted.
	forgetPeriod = 10 * time.Minute
)

// takeReport answers with the position at which the gateway's next report must start.
func (s *Server) takeReport(r *http.Request, gateway fetch.Entry) (any, error) {
	data, err := readBody(r, auditlog.MaxReport)
	if err != nil {
		return nil, err
	}
	select {
	case s.fleet.intakes <- struct{}{}:
		defer func() { <-s.fleet.intakes }()
	case <-time.After(longestHold):
		return nil, fetch.ErrThrottled
	}
	agentID := r.PathValue("agentId")
	report, err := auditlog.OpenReport(data, gateway.Subject)
	if err == nil && !strings.HasSuffix(report.To, fetch.AgentPath(agentID, auditlog.ReportPath)) {
		err = fmt.Errorf("%w: it is addressed to another agent's log", auditlog.ErrForeign)
	}
	if errors.Is(err, auditlog.ErrForeign) {
		return nil, refusal(http.StatusForbidden, "%v", err)
	}
	if err != nil {
		return nil, refusal(http.StatusBadRequest, "%v", err)
	}
	return s.Store.TakeReport(r.Context(), agentID, report, s.Export != nil)
}

// tendFleet starts the work on reported calls that no request drives, and returns what ends it.
func (s *Server) tendFleet(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() { s.forgetOldCalls(ctx) })
	if s.Export != nil {
		working.Go(func() { s.Export.Run(ctx, s.Store, s.Log) })
	}
	return func() {
		cancel()
		working.Wait()
	}
}

// forgetOldCalls applies the retention setting until ctx ends.
func (s *Server) forgetOldCalls(ctx context.Context) {
	for s.KeepCalls > 0 {
		s.logFault(ctx, "retention", s.Store.ForgetCalls(ctx, s.Store.Now().Add(-s.KeepCalls)))
		if wait.For(ctx, forgetPeriod) != nil {
			return
		}
	}
}

func (s *Server) logFault(ctx context.Context, work string, err error) {
	if err != nil && ctx.Err() == nil {
		s.Log.Error(work, "error", err)
	}
}
