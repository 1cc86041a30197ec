package store

import (
	"context"
	"math"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/wombat/wombat/credential/auditlog"
)

// Parcel is what one report brought, waiting for its export.
type Parcel struct {
	ID      string           `json:"-"`
	Size    int              `json:"-"` // as it is stored, in bytes
	Taken   time.Time        `json:"taken"`
	TeamID  string           `json:"team_id"`
	AgentID string           `json:"agent_id"`
	Machine string           `json:"machine"`
	Person  string           `json:"person"`
	Host    string           `json:"host"`
	Lines   []jsontext.Value `json:"lines"`
	Flags   []auditlog.Fault `json:"flags"`
}

func (in *intake) queueExport() error {
	if len(in.Calls)+len(in.flags) == 0 {
		return nil
	}
	parcel := Parcel{
		Taken: in.store.Now(), TeamID: in.teamID, AgentID: in.agentID,
		Machine: in.name, Person: in.person, Host: in.host, Flags: in.flags,
	}
	for _, call := range in.Calls {
		parcel.Lines = append(parcel.Lines, call.Line)
	}
	text, err := json.Marshal(parcel)
	if err != nil {
		return err
	}
	id, err := uuid.NewV7()
	if err != nil {
		return err
	}
	_, err = in.exec(`INSERT INTO fleet_outbox (id, team_id, millis, leased, parcel) VALUES ($1, $2, $3, 0, $4)`,
		id.String(), in.teamID, in.now*1000, string(text))
	return err
}

// LeaseParcels returns the oldest parcels that no other replica holds, and holds them for a span.
// One that cannot be read has only its ID.
func (s *Store) LeaseParcels(ctx context.Context, limit int, span time.Duration) ([]Parcel, error) {
	c := s.conn(ctx)
	rows, err := all(c, func(row *[2]string) []any { return []any{&row[0], &row[1]} },
		`UPDATE fleet_outbox SET leased = $2 WHERE leased <= $1 AND
		id IN (SELECT id FROM fleet_outbox WHERE leased <= $1 ORDER BY id LIMIT $3) RETURNING id, parcel`,
		c.now, s.Now().Add(span).Unix(), limit)
	parcels := make([]Parcel, len(rows))
	for i, row := range rows {
		if json.Unmarshal([]byte(row[1]), &parcels[i]) != nil {
			parcels[i] = Parcel{}
		}
		parcels[i].ID, parcels[i].Size = row[0], len(row[1])
	}
	return parcels, err
}

// DeleteParcel ends the wait of a parcel that has been exported.
func (s *Store) DeleteParcel(ctx context.Context, p Parcel) error {
	_, err := s.conn(ctx).exec(`DELETE FROM fleet_outbox WHERE id = $1`, p.ID)
	return err
}

// setAside is a lease that never ends.
const setAside int64 = math.MaxInt64

// SetParcelAside keeps a parcel from being leased until RecallParcels.
func (s *Store) SetParcelAside(ctx context.Context, p Parcel) error {
	_, err := s.conn(ctx).exec(`UPDATE fleet_outbox SET leased = $2 WHERE id = $1`, p.ID, setAside)
	return err
}

// RecallParcels lets the parcels that were set aside be leased again.
func (s *Store) RecallParcels(ctx context.Context) error {
	_, err := s.conn(ctx).exec(`UPDATE fleet_outbox SET leased = 0 WHERE leased = $1`, setAside)
	return err
}
