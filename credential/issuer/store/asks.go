package store

import (
	"context"
	"errors"
	"time"
)

// MaxAsks is how many of one agent's calls may wait for an approver at once.
const MaxAsks = 32

// ErrFull means that a bound on a count has been reached.
var ErrFull = errors.New("there is no room for another")

// Ask is a call that waits for an approver.
type Ask struct {
	ID       string `json:"id"`
	AgentID  string `json:"agent_id"`
	Agent    string `json:"agent"`
	Document string `json:"document"`
}

// AddAsk stores an ask until it expires, and reports whether it is new.
func (s *Store) AddAsk(ctx context.Context, ask Ask, expires time.Time) (added bool, err error) {
	err = s.transact(ctx, func(c conn) error {
		// This locks the agent's row, so that its asks are counted one at a time.
		if _, err := c.exec(`UPDATE agents SET name = name WHERE id = $1`, ask.AgentID); err != nil {
			return err
		}
		others, err := one(c, single[int], `SELECT COUNT(*) FROM asks
			WHERE agent_id = $1 AND id <> $2 AND answer = '' AND expires > $3`, ask.AgentID, ask.ID, c.now)
		if err != nil {
			return err
		}
		if others >= MaxAsks {
			return ErrFull
		}
		rows, err := c.exec(`INSERT INTO asks (id, agent_id, document, expires) VALUES ($1, $2, $3, $4)
			ON CONFLICT DO NOTHING`, ask.ID, ask.AgentID, ask.Document, expires.Unix())
		added = rows == 1
		return err
	})
	return added, err
}

// AnswerTo returns the answer to one of an agent's asks, or "" while it waits.
func (s *Store) AnswerTo(ctx context.Context, agentID, id string) (string, error) {
	return one(s.conn(ctx), single[string], `SELECT answer FROM asks WHERE id = $1 AND agent_id = $2`, id, agentID)
}

// WithdrawAsk removes an ask whose answer its gateway has taken.
func (s *Store) WithdrawAsk(ctx context.Context, agentID, id string) error {
	_, err := s.conn(ctx).exec(`DELETE FROM asks WHERE id = $1 AND agent_id = $2`, id, agentID)
	return err
}

const selectWaitingAsks = `SELECT k.id, a.id, a.name, k.document FROM asks k JOIN agents a ON a.id = k.agent_id
	WHERE a.team_id = $1 AND a.revoked = 0 AND k.answer = '' AND k.expires > $2 `

func askColumns(a *Ask) []any { return []any{&a.ID, &a.AgentID, &a.Agent, &a.Document} }

// WaitingAsks lists a team's asks that can still be answered, the newest first: their calls still wait.
func (s *Store) WaitingAsks(ctx context.Context, teamID string, limit int) ([]Ask, error) {
	c := s.conn(ctx)
	return all(c, askColumns, selectWaitingAsks+`ORDER BY k.expires DESC, k.id LIMIT $3`, teamID, c.now, limit)
}

// WaitingAsk returns one of them.
func (s *Store) WaitingAsk(ctx context.Context, teamID, id string) (Ask, error) {
	c := s.conn(ctx)
	return one(c, askColumns, selectWaitingAsks+`AND k.id = $3`, teamID, c.now, id)
}

// AnswerAsk stores the first answer to an ask, with its line of the history.
func (s *Store) AnswerAsk(ctx context.Context, by Actor, id, answer string, event Event) error {
	return s.transact(ctx, func(c conn) error {
		if err := c.change(ErrNotFound, `UPDATE asks SET answer = $2 WHERE id = $1 AND answer = ''`, id, answer); err != nil {
			return err
		}
		return c.record(by, event)
	})
}
