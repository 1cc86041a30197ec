package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/wombat/wombat/gateway/home"
)

// cacheLifetime is how long a project's caches are kept after its last sandbox started.
const cacheLifetime = 30 * 24 * time.Hour

// temporary is the directory among a sandbox's caches that holds its temporary files.
const temporary = "/temporary"

// claimCaches takes the first of a project's cache directories that no other sandbox has: an overlay cannot be shared.
func claimCaches(dir, project string) (caches string, lock *flock.Flock, err error) {
	for slot := 0; ; slot++ {
		caches = fmt.Sprintf("%s/%s-%d", dir, home.Key(project), slot)
		lock = flock.New(caches + ".lock")
		locked, err := lock.TryLock()
		if err != nil {
			return "", nil, err
		}
		if locked {
			emptyTemporary(caches) // a sandbox that was killed has left them
			return caches, lock, os.Chtimes(lock.Path(), time.Time{}, time.Now())
		}
	}
}

// emptyTemporary removes a sandbox's temporary files. It keeps their directories, which take milliseconds to make.
func emptyTemporary(caches string) {
	dirs, _ := os.ReadDir(caches + temporary)
	for _, dir := range dirs {
		files := caches + temporary + "/" + dir.Name() + "/files"
		_ = os.Chmod(files, 0o700) // a program may have closed it
		entries, _ := os.ReadDir(files)
		for _, entry := range entries {
			removeTree(files + "/" + entry.Name())
		}
	}
}

// pruneCaches removes the caches that are no longer used. Each is renamed first, so that none is used half removed.
func pruneCaches(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		if strings.HasSuffix(name, ".old") {
			removeTree(name)
			continue
		}
		info, err := os.Stat(name + ".lock")
		if err != nil || time.Since(info.ModTime()) < cacheLifetime {
			continue
		}
		lock := flock.New(name + ".lock")
		if locked, _ := lock.TryLock(); locked {
			_ = os.Rename(name, name+".old") // the next sandbox tries again
			_ = lock.Close()
			removeTree(name + ".old")
		}
	}
}

// removeTree removes read-only directories too, as Go's module cache has them.
func removeTree(dir string) {
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
