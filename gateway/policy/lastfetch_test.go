package policy

import (
	"os"
	"testing"
	"time"

	"github.com/wombat/wombat/gateway/home"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/testdata/testkit"
)

// startsWith reports whether a gateway and a hook's new run each get a manifest.
func startsWith(t *testing.T, o Options) (gateway, hook bool) {
	if source, err := Open(t.Context(), o); err == nil {
		_, err = source.Current()
		source.Close()
		gateway = err == nil
	}
	source, _, err := OpenRun(t.Context(), o, time.Now().String(), "/")
	testkit.Check(t, err)
	_, err = source.Current()
	return gateway, err == nil
}

func TestGraceLetsAStartOutlastAnOutage(t *testing.T) {
	const grace = permission.Period(8 * time.Hour)
	fetchedAgo := func(age time.Duration) func(*issuer) {
		return func(i *issuer) {
			file := testkit.Must(newRemote(i.Options)).lastFetchFile
			testkit.Check(i, home.Write(file, lastFetch{versioned: thisVersion, At: time.Now().Add(-age)}))
		}
	}
	for name, c := range map[string]struct {
		grace  permission.Period
		before func(*issuer)
		want   bool
	}{
		"within it":      {grace, fetchedAgo(7 * time.Hour), true},
		"past it":        {grace, fetchedAgo(9 * time.Hour), false},
		"clock set back": {grace, fetchedAgo(-time.Hour), false},
		"without it":     {0, func(*issuer) {}, false},
		"a refusal":      {grace, func(i *issuer) { i.down.Store(true) }, false},
		"after a 404":    {grace, func(i *issuer) { i.store.Revoke(testToken); startsWith(t, i.Options) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			i := newIssuer(t)
			i.settings.Grace = c.grace
			i.issue("r---", time.Hour)
			startsWith(t, i.Options)
			c.before(i)
			if !i.down.Load() {
				i.APIURL = i.away()
			}
			if gateway, hook := startsWith(t, i.Options); gateway != c.want || hook != c.want {
				t.Errorf("a gateway starts: %v; a hook: %v", gateway, hook)
			}
		})
	}
}

func TestASignedRefreshOutranksTheUsers(t *testing.T) {
	t.Parallel()
	eachDoor(t, func(t *testing.T, start func(testing.TB, Options) door) {
		i := newIssuer(t)
		i.settings.Refresh, i.Refresh = permission.Period(time.Second), 0
		i.issue("r---", time.Hour)
		call := start(t, i.Options)
		i.store.Revoke(testToken)
		testkit.Eventually(t, "the revocation is seen", func() bool {
			_, err := call()
			return err != nil
		})
	})
}

func TestAStoredLastFetchKeepsAnExpiredCredentialRefreshing(t *testing.T) {
	remote := testkit.Must(newRemote(newIssuer(t).Options))
	sample := testkit.Must(os.ReadFile(testkit.Root("testdata", "formats", "last-fetch-v1.json")))
	testkit.Check(t, home.WriteBytes(remote.lastFetchFile, sample))
	if got := remote.interval(nil); got != 10*time.Minute {
		t.Errorf("the interval is %v", got)
	}
}
