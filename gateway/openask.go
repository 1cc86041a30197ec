package gateway

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"time"

	"github.com/wombat/wombat/credential/signoff"
	"github.com/wombat/wombat/gateway/home"
)

const (
	openAskVersion = 1
	askLockWait    = 5 * time.Second
)

// openAsk is an ask for approvers whose answer no call has taken. It outlasts the wait, so that the same call finds
// a late answer when it is made again. The rest of the ask is written anew from that call, so an edit of this record
// cannot move an answer to another.
type openAsk struct {
	Version int       `json:"version"`
	Nonce   string    `json:"nonce"`
	Expires time.Time `json:"expires"`
}

// askFile is the path of one call's openAsk.
type askFile string

func openAskFile(dirs home.Dirs, call ...string) askFile {
	return askFile(filepath.Join(dirs.AsksDir(), home.Key(fmt.Sprintf("%q", call))+".json"))
}

// open returns the call's open ask, and starts one if there is none.
func (f askFile) open(ctx context.Context) (openAsk, error) {
	unlock, err := f.lock(ctx)
	if err != nil {
		return openAsk{}, err
	}
	defer unlock()
	if ask, found := f.read(); found && time.Now().Before(ask.Expires) {
		return ask, nil
	}
	home.Prune(f.dir(), signoff.Lifetime)
	ask := openAsk{openAskVersion, rand.Text(), time.Now().Add(signoff.Lifetime).UTC()}
	return ask, home.Write(string(f), ask)
}

// close reports whether the ask was still open. That is so for one caller, who alone may use its answer.
func (f askFile) close(ctx context.Context, ask openAsk) (closed bool, err error) {
	unlock, err := f.lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	if stored, found := f.read(); !found || stored.Nonce != ask.Nonce {
		return false, nil
	}
	err = home.Remove(string(f))
	return err == nil, err
}

func (f askFile) read() (ask openAsk, found bool) {
	err := home.Read(string(f), &ask, func() bool { return ask.Version == openAskVersion })
	return ask, err == nil
}

func (f askFile) dir() string { return filepath.Dir(string(f)) }

// lock is beside the directory, where pruning cannot remove it.
func (f askFile) lock(ctx context.Context) (unlock func(), err error) {
	return home.Lock(ctx, f.dir(), askLockWait)
}
