package signoff

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wombat/wombat/credential/fetch"
)

// removeTimeout is short, since the agent is waiting for its answer.
const removeTimeout = time.Second

// Status is what the issuer says of an ask.
type Status struct {
	Answer string `json:"answer,omitzero"` // empty while it waits
}

// Document returns the bytes that go to the issuer.
func (a Ask) Document() (Document, error) {
	data, err := json.Marshal(a)
	if len(data) > MaxAsk {
		return nil, fmt.Errorf("the call is over %d KiB, which is more than an approver is shown", MaxAsk>>10)
	}
	return data, err
}

// Client is a gateway's side of one wait.
type Client struct {
	Issuer fetch.Client
	posted string // the ID of the last document that the issuer took
}

// Posted reports whether the issuer has taken an ask from this client.
func (c *Client) Posted() bool { return c.posted != "" }

// Check returns the answer to an ask, not yet verified, or "" if none comes within a few seconds.
// It first sends an ask that is new to this client.
func (c *Client) Check(ctx context.Context, d Document) (signed string, err error) {
	id := d.ID()
	if id != c.posted {
		if _, err := c.Issuer.Do(ctx, http.MethodPost, c.asks(), d); err != nil {
			return "", err
		}
		c.posted = id
	}
	data, err := c.Issuer.Do(ctx, http.MethodGet, c.asks()+"/"+id, nil)
	if err != nil {
		return "", err
	}
	var status Status
	err = json.Unmarshal(data, &status)
	return status.Answer, err
}

// Remove has the issuer forget an ask and its answer. If that fails, they stay there until the ask expires.
func (c *Client) Remove(ctx context.Context, d Document) {
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	_, _ = c.Issuer.Do(ctx, http.MethodDelete, c.asks()+"/"+d.ID(), nil)
}

func (c *Client) asks() string { return fetch.AgentPath(c.Issuer.Token.AgentID, Path) }
