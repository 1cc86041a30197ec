package gitrepo

import "testing"

func TestOnlySettingsThatAnAgentCannotWriteAreGuarded(t *testing.T) {
	for _, c := range []struct {
		dir, common string
		want        bool
	}{
		{"/app/.git", "/app/.git", true},
		{"/app/.git/worktrees/a", "/app/.git", true},
		{"/app/.git/modules/lib", "/app/.git/modules/lib", true},
		{"/app/bare", "/app/bare", false},
		{"/app/.git/refs/planted", "/app/.git/refs/planted", false},
		{"/app/.git/logs", "/app/.git", false},
		{"/app/.git/worktrees/a", "/app/.git/logs/planted", false},
	} {
		if got := (&Repo{Dir: c.dir, Common: c.common}).Guarded(); got != c.want {
			t.Errorf("%s with its settings in %s: guarded is %v", c.dir, c.common, got)
		}
	}
}
