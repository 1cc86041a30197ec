package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

// lentJob is work that needs a credential which stays outside the sandbox. Its scripts find their size in $N.
type lentJob struct {
	name    string
	size    int
	prepare string // runs outside before each round, and is not timed
	script  string
}

const (
	// curlWithKey signs with the real key outside, and with its placeholder inside.
	curlWithKey = `curl -fsS --fail-early --user "$AWS_ACCESS_KEY_ID:any" --aws-sigv4 aws:amz:eu-west-1:`
	// curlToCluster ends in the server's address, which is another one inside.
	curlToCluster = `curl -fsS --fail-early $(grep -o 'https://[^"]*' $KUBECONFIG)`
	// newCommits puts $N commits on the current branch, each of which changes a file.
	newCommits = `for i in $(seq $N); do
			printf 'commit refs/heads/topic\ncommitter A <a@a.test> now\ndata 1\na\n'
			test $i != 1 || echo 'from refs/heads/topic^0'
			printf 'M 644 inline file\ndata <<END\n%s\nEND\n' $$-$i
		done | git fast-import --quiet --date-format=now`
)

var lentJobs = []lentJob{
	{name: "aws-requests", size: 100, script: curlWithKey + `ec2 "https://ec2.eu-west-1.amazonaws.com/?Action=DescribeVpcs&N=[1-$N]"`},
	{
		name: "aws-deleted-keys", size: 100,
		prepare: `{ echo '<Delete>'; seq -f '<Object><Key>a/%g</Key></Object>' $N; echo '</Delete>'; } > keys.xml`,
		script:  curlWithKey + `s3 -H Content-Type:application/xml --data-binary @keys.xml https://acme-dev.s3.eu-west-1.amazonaws.com/?delete`,
	},
	{name: "k8s-requests", size: 100, script: curlToCluster + `"/api/v1/namespaces/a/pods/[1-$N]"`},
	{name: "k8s-listed-MiB", size: 5, script: curlToCluster + `/api/v1/pods?MiB=$N`},
	{name: "pushed-commits", size: 100, prepare: newCommits, script: `git push -q origin topic`},
	{
		name: "pushed-branches", size: 10,
		prepare: `git for-each-ref --format='delete %(refname)' refs/heads/many | git update-ref --stdin
			seq -f "create refs/heads/many/$$-%g HEAD" $N | git update-ref --stdin`,
		script: `git push -q origin 'refs/heads/many/*'`,
	},
	{name: "signed-commits", size: 3, script: `for i in $(seq $N); do git commit -qS --allow-empty -m a; done`},
}

// BenchmarkLentCredentials times each job by turns with no sandbox and in one that has started, at two sizes.
func BenchmarkLentCredentials(b *testing.B) {
	testkit.Program(b, "ssh-keygen")
	hosts := " cluster.test github.com ec2.eu-west-1.amazonaws.com acme-dev.s3.eu-west-1.amazonaws.com"
	if !testkit.Offline(b, testkit.Isolation{Binaries: []string{"cmd/wombat"}, Hosts: testkit.PublicAddress + hosts}) {
		return
	}
	lender := newLender(b, fakeweb.Start(b))
	for _, job := range lentJobs {
		for _, size := range []int{job.size, 10 * job.size} {
			b.Run(fmt.Sprint(job.name, "=", size), func(b *testing.B) {
				s := new(*lender)
				s.t = b // a failure belongs to this job
				var bare, contained []float64
				for b.Loop() {
					bare = append(bare, job.milliseconds(s, size, s.Bare))
					contained = append(contained, job.milliseconds(s, size, s.Contained))
				}
				b.ReportMetric(testkit.Median(bare), "ms-bare")
				b.ReportMetric(testkit.Median(contained), "ms-contained")
			})
		}
	}
}

// milliseconds does the job once. The script times itself, so that the start of a sandbox is left out.
func (j lentJob) milliseconds(s *scratch, size int, run func(script string) string) float64 {
	setSize := fmt.Sprintf("N=%d\n", size)
	s.Bare(setSize + j.prepare)
	out := run(setSize + "began=$(date +%s%N)\n" + j.script + " >/dev/null\necho $(($(date +%s%N) - began))")
	return testkit.Must(strconv.ParseFloat(strings.TrimSpace(out), 64)) / 1e6
}

// newLender returns a user with a key for AWS, a cluster, a remote and a key that signs commits.
func newLender(b *testing.B, web *fakeweb.Web) *scratch {
	s, server := newWebUser(b, web), b.TempDir()
	web.Handle("github.com/", fakeweb.Git(b, server))
	web.HandleFunc("cluster.test/api/v1/pods", func(reply http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(reply, strings.Repeat(`{"kind": "Pod"},`, testkit.Must(strconv.Atoi(r.FormValue("MiB")))<<16))
	})
	s.Balanced(`{"resource": "aws/@env", "mode": "rw-d"}`, `{"resource": "k8s/prod", "mode": "r---"}`)
	s.Env = append(s.Env, withoutMetadata, "AWS_ACCESS_KEY_ID=MADEUPKEY", "AWS_SECRET_ACCESS_KEY=MADEUPSECRET",
		"KUBECONFIG="+s.Dirs.User+"/.kube/config", "CURL_CA_BUNDLE="+web.CAFile, "GIT_SSL_CAINFO="+web.CAFile)
	testkit.Files(b, s.Dirs.User, map[string]string{".kube/config": `{
		"clusters": [{"name": "c", "cluster": {"server": "https://cluster.test", "certificate-authority": "` + web.CAFile + `"}}],
		"users": [{"name": "u", "user": {"token": "made-up-token"}}],
		"contexts": [{"name": "prod", "context": {"cluster": "c", "user": "u"}}]}`})
	s.Bare(newSSHSigningKey + `git config --global user.signingKey '~/.ssh/key'
		git init -q -b topic; git commit -qm start --allow-empty; git clone -q --bare . ` + server + `/acme/app.git
		git remote add origin https://github.com/acme/app.git`)
	return s
}
