// Package wait has the sleep that a context can end.
package wait

import (
	"context"
	"time"
)

// For returns nil once span has passed, or the error of ctx if that ends first.
func For(ctx context.Context, span time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(span):
		return nil
	}
}
