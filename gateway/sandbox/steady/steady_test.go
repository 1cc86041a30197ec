package steady

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

func (p *Paths) isHeld(name string) bool { return p.Change([]string{name}, func() {}) != nil }

func TestAllThatALookUpPassesIsHeld(t *testing.T) {
	root := testkit.Must(filepath.EvalSymlinks(t.TempDir()))
	testkit.Files(t, root, map[string]string{"a/b": "", "c/d": "", "tree/e/f": ""})
	testkit.Check(t, os.Symlink("a/../c/d", root+"/link"))
	var paths Paths
	hold := paths.Hold("call")
	testkit.Must(resolve.Locate(hold, root+"/link", false))
	testkit.Must(resolve.Locate(hold, root+"/new/dir/file", false))
	testkit.Must(hold.ReadDir(root + "/tree/"))
	for name, want := range map[string]bool{
		"link": true, "a": true, "c": true, "c/d": true, "new": true, "new/dir/file": true, "tree/e/g": true,
		"a/b": false, "c/other": false, "other": false,
	} {
		if got := paths.isHeld(root + "/" + name); got != want {
			t.Errorf("%s: held is %v", name, got)
		}
	}
	paths.Release("call")
	testkit.Must(hold.Lstat(root + "/link"))
	if paths.isHeld(root + "/link") {
		t.Error("a look after the call's end holds its path")
	}
}

func TestAHoldRunsOutAndASecondCheckRenewsIt(t *testing.T) {
	root := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		var paths Paths
		hold := paths.Hold("call")
		for range 2 {
			start := time.Now()
			testkit.Must(hold.Lstat(root))
			wait := paths.Change([]string{root}, func() { t.Error("a held path was changed") })
			testkit.Check(t, wait(t.Context()))
			if waited := time.Since(start); waited != maxHold || paths.isHeld(root) {
				t.Errorf("after %v, held is %v", waited, paths.isHeld(root))
			}
		}
	})
}

func TestTheOldestHoldGivesWay(t *testing.T) {
	var paths Paths
	for i := range maxHolds + 1 {
		_, _ = paths.Hold("call").Lstat("/missing/" + strconv.Itoa(i))
	}
	if paths.isHeld("/missing/0") || !paths.isHeld("/missing/1") {
		t.Error("exactly the oldest hold must have ended")
	}
}
