package e2e

import (
	"crypto/ed25519"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wombat/wombat/credential/enroll"
	"github.com/wombat/wombat/credential/fetch"
	"github.com/wombat/wombat/testdata/testkit"
)

// stopwatch reports the time that each step takes.
type stopwatch struct{ *testing.B }

func (s stopwatch) time(name string, step func()) {
	start := time.Now()
	step()
	s.ReportMetric(time.Since(start).Seconds()*1000, name+"-ms")
	s.ReportMetric(0, "ns/op")
}

// BenchmarkRollout takes a team from one link to the Fleet page, in Chromium and on SQLite.
// Each machine is the client code of `wombat enroll`, with a real log and sender.
func BenchmarkRollout(b *testing.B) {
	for _, machines := range []int{20, 200} {
		b.Run(fmt.Sprint("machines=", machines), func(b *testing.B) {
			for b.Loop() {
				rollOut(stopwatch{b}, machines)
			}
		})
	}
}

func rollOut(b stopwatch, machines int) {
	site, logs := openIssuer(b, true), b.TempDir()
	site.Join("Lead")
	site.SavePolicy(reportingManifest)
	site.Go("#/enrollment", "Enrolment")
	site.Fill("places", fmt.Sprint(machines))
	site.Press("Make a link")
	link := testkit.Must(enroll.ParseLink(arguments(b, site.Shown("enroll"))[1]))

	var joining, reporting errgroup.Group
	clients := make([]fetch.Client, machines)
	b.time("ask-to-join", func() {
		var asking sync.WaitGroup
		asking.Add(machines)
		for n := range clients {
			joining.Go(func() error {
				asked := sync.OnceFunc(asking.Done)
				defer asked()
				_, key, _ := ed25519.GenerateKey(nil)
				admission, err := link.Join(b.Context(), key, fmt.Sprintf("dev%d@laptop", n), func(string) { asked() })
				clients[n] = fetch.Client{APIURL: link.APIURL, Token: admission.Token, Key: key}
				return err
			})
		}
		asking.Wait()
	})
	b.time("waiting-page", func() { site.Go("#/enrollment", "Enrolment") })
	site.Click(".spread:has(.primary) button[type=button]") // Tick all
	b.time("review-page", func() {
		site.Press("Review and admit")
		site.Heading("Review and sign")
	})
	b.time("admit", func() {
		site.Click("form .primary")
		site.Heading(fmt.Sprintf("Admitted %d machines", machines))
	})
	must(b, joining.Wait())

	b.time("log-and-report", func() {
		reporting.SetLimit(8)
		for _, client := range clients {
			reporting.Go(func() error {
				return logAndReport(b.Context(), filepath.Join(logs, client.Token.AgentID), client, 1, callsPerReport)
			})
		}
		must(b, reporting.Wait())
	})
	b.time("fleet-page", func() { site.Go("#/fleet", "Fleet") })
}

// BenchmarkRemoteApproval times a hook's ask on its way to the approver, and the answer on its way back.
func BenchmarkRemoteApproval(b *testing.B) {
	for _, waiting := range []int{3, 30} {
		b.Run(fmt.Sprint("waiting=", waiting), func(b *testing.B) {
			s := newScratch(b)
			lead, flags := underApprover(s, object{"resource": "shell/make", "mode": "----", "ask": "--x-"})
			for b.Loop() {
				var hooks []func() hookAnswer
				stopwatch{b}.time("asks", func() {
					for n := range waiting {
						cmd := s.Command(slices.Concat([]string{"hook", "--agent", "claude"}, flags)...)
						hooks = append(hooks, s.beginHook(cmd, s.shellPayload("claude", fmt.Sprint("make t", n), nil)))
					}
					lead.asks(waiting)
				})
				stopwatch{b}.time("answers", func() {
					for _, ask := range lead.asks(waiting) {
						lead.answer(ask, true)
					}
					for _, wait := range hooks {
						wait().Want(b, "allow")
					}
				})
			}
		})
	}
}
