package e2e

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/wombat/wombat/credential"
	"github.com/wombat/wombat/didkey"
	"github.com/wombat/wombat/testdata/testkit"
)

// BenchmarkVerifyBesideJavaScript compares median times on the same credential,
// from its text to the verdict. Wombat's include parsing the root and validating the manifest.
func BenchmarkVerifyBesideJavaScript(b *testing.B) {
	const warmUp, rounds = 5, 15
	for _, grants := range []int{10, 1000, 10000} {
		b.Run(fmt.Sprintf("grants=%d", grants), func(b *testing.B) {
			s := newScratch(b)
			c := s.Sign(s.Grants(repositoryGrants(grants)...), "bench", "1h")
			peer := verifyInJavaScript(b, c, warmUp+rounds)
			if !peer.Verified {
				b.Fatal(peer.Error)
			}
			data, err := os.ReadFile(c.File)
			must(b, err)
			var times []float64
			for b.Loop() {
				start := time.Now()
				root, err := didkey.ParseRoot(c.Root)
				must(b, err)
				_, err = credential.Verify(data, credential.Expect{Roots: []didkey.DID{root}, AnySubject: true})
				must(b, err)
				times = append(times, time.Since(start).Seconds()*1000)
			}
			ours, theirs := testkit.Median(times), testkit.Median(peer.Times[warmUp:])
			b.ReportMetric(ours, "wombat-ms")
			b.ReportMetric(theirs, "js-ms")
			b.ReportMetric(ours/theirs, "x-js")
		})
	}
}
