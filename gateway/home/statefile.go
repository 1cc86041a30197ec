package home

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/keystore/atomicfile"
)

// ErrDamaged is why Read refuses a file's content.
var ErrDamaged = errors.New("damaged, or from another version of Wombat")

// Read decodes the file into record, which valid then judges, at least by its version.
func Read(path string, record any, valid func() bool) error {
	data, err := os.ReadFile(path)
	if err == nil && (json.Unmarshal(data, record) != nil || !valid()) {
		return fmt.Errorf("%s is %w", path, ErrDamaged)
	}
	return err
}

// ReadUpTo reads a file or pipe that a person names. It stops one byte past limit, for the caller to refuse.
func ReadUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// Write replaces the file with record.
func Write(path string, record any) error {
	data, err := json.Marshal(record, json.Deterministic(true))
	if err != nil {
		return err
	}
	return WriteBytes(path, data)
}

// WriteBytes replaces the file atomically. Only the user can read it.
func WriteBytes(path string, data []byte) error {
	if err := atomicfile.Write(path, data, 0o600); err != nil {
		return hint.Errorf("cannot write %s: %w\nhint: free some disk space, or check the directory's permissions", path, err)
	}
	return nil
}

// Remove deletes the file, if there is one.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Lock excludes every other process that locks path, and waits at most wait for them.
// The lock is a file beside path, since a write replaces path itself.
func Lock(ctx context.Context, path string, wait time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	lock := flock.New(path + ".lock")
	if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
		_, err = lock.TryLockContext(ctx, 2*time.Millisecond)
	}
	if err != nil {
		return nil, hint.Errorf("cannot lock %s: %w\n"+
			"hint: check the directory's permissions, or wait for the other wombat process", path, err)
	}
	return func() { _ = lock.Close() }, nil
}

// Key turns any text into a safe file name that does not reveal it.
func Key(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// Prune removes the files in dir that were last changed longer ago than age.
func Prune(dir string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > age {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // the next pass tries again
		}
	}
}

// Exists reports whether path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsDir reports whether path leads to a directory.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsWithin reports whether path is dir or lies below it, going by the two names alone.
func IsWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
