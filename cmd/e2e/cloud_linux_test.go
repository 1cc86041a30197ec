package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
	"github.com/wombat/wombat/testdata/testkit/fakeweb"
)

// cloudGrants is what a platform lead would sign: read prod, never write it; this bucket only; no secrets.
var cloudGrants = []string{
	`{"resource": "aws/prod", "mode": "r---"}`,
	`{"resource": "aws/dev/s3/acme-dev", "mode": "rw--"}`,
	`{"resource": "k8s/prod", "mode": "r---"}`,
	`{"resource": "k8s/staging/team-a", "mode": "rw--", "ask": "--xd"}`,
	`{"resource": "secret/STRIPE_KEY", "mode": "--x-"}`,
}

func onFakeCloud(t *testing.T) bool {
	testkit.Slow(t)
	return testkit.Offline(t, testkit.Isolation{
		Binaries: []string{"cmd/wombat"},
		Hosts: testkit.PublicAddress + " cluster.test store.test ec2.eu-west-1.amazonaws.com acme-dev.s3.eu-west-1.amazonaws.com " +
			"rented.compute.amazonaws.com",
	})
}

// withoutMetadata keeps every SDK from looking for a cloud's metadata service.
const withoutMetadata = "AWS_EC2_METADATA_DISABLED=true"

// signedCurl defines `signed PROFILE SERVICE CURL-ARGUMENTS...`, which signs with the profile's keys inside.
const signedCurl = `signed() {
	key=$(grep -A1 "profile $1]" $AWS_CONFIG_FILE | sed -n 's/aws_access_key_id = //p') service=$2; shift 2
	curl -sS --user "$key:any" --aws-sigv4 "aws:amz:eu-west-1:$service" "$@"; echo
}
`

func TestAWSRequestsAreSignedOutside(t *testing.T) {
	if !onFakeCloud(t) {
		return
	}
	web := fakeweb.Start(t)
	web.HandleFunc("/doubted", func(reply http.ResponseWriter, r *http.Request) {
		token := r.Header.Get("X-Amz-Security-Token")
		http.Error(reply, fmt.Sprintf("SignatureDoesNotMatch %s %s % x", r.Header.Get("Authorization"), token, token), http.StatusForbidden)
	})
	web.HandleFunc("/{$}", func(http.ResponseWriter, *http.Request) {})
	web.HandleFunc("/acme-dev/", func(http.ResponseWriter, *http.Request) {})
	s := newWebUser(t, web)
	s.Balanced(append(cloudGrants, `{"resource": "aws/*", "mode": "r---"}`)...)
	// The settings lie in the project, as direnv has them, and so does a program that must not stand in for the user's.
	s.Env = append(s.Env, withoutMetadata, "AWS_CONFIG_FILE=aws.ini", "PATH="+s.Project+"/bin:"+os.Getenv("PATH"),
		"AWS_ACCESS_KEY_ID=REALKEYOFENV", "AWS_SECRET_ACCESS_KEY=REALSECRETOFENV")
	s.Files(map[string]string{"bin/tac": "#!/bin/sh\necho planted", "aws.ini": "\ufeff# saved on Windows\r\n" + `
[profile prod]
credential_process = tac keys.json
[profile dev]
aws_access_key_id = REALKEYOFDEV
aws_secret_access_key = REALSECRETOFDEV
services = own
[services own]
s3 =
  endpoint_url = https://store.test
[profile broken]
credential_process = echo REALSECRET and no JSON
[profile ended]
sso_start_url = https://store.test/start
sso_region = eu-west-1
sso_account_id = 1
sso_role_name = a
`})
	must(t, os.Chmod(s.Project+"/bin/tac", 0o755))
	testkit.Files(t, s.Dirs.User, map[string]string{
		"keys.json": `{"Version": 1, "AccessKeyId": "REALKEYOFPROD", "SecretAccessKey": "REALSECRET", "SessionToken": "REALTOKEN"}`,
	})
	out := s.Contained(signedCurl + `
		signed prod ec2 https://ec2.eu-west-1.amazonaws.com/ -d Action=DescribeInstances
		signed prod ec2 https://ec2.eu-west-1.amazonaws.com/ -d Action=TerminateInstances
		signed prod ec2 https://ec2.eu-west-1.amazonaws.com/ -d Action=GetPasswordData
		signed prod s3 -X PUT https://acme-dev.s3.eu-west-1.amazonaws.com/private
		signed prod ec2 https://rented.compute.amazonaws.com/ -d Action=DescribeInstances
		signed prod ec2 http://ec2.eu-west-1.amazonaws.com/ -d Action=DescribeInstances
		signed prod s3 https://acme-dev.s3.eu-west-1.amazonaws.com/doubted
		signed prod s3 https://store.test/acme-dev/not-prods-endpoint
		signed dev s3 -X PUT https://acme-dev.store.test/private+name
		signed dev ec2 https://store.test/ -d Action=DescribeInstances
		signed broken ec2 https://ec2.eu-west-1.amazonaws.com/ -d Action=DescribeVpcs
		signed ended ec2 https://ec2.eu-west-1.amazonaws.com/ -d Action=DescribeVpcs
		curl -s --user "$AWS_ACCESS_KEY_ID:any" --aws-sigv4 aws:amz:eu-west-1:ec2 https://ec2.eu-west-1.amazonaws.com/?Action=DescribeVpcs
		cat aws.ini ~/keys.json /run/wombat/aws-* /proc/*/environ || true
		echo more >> aws.ini || echo the settings are protected`)
	wantText(t, out, "<Response><Errors><Error><Code>AccessDenied</Code>", "delete on aws/prod/ec2/TerminateInstances",
		"does not know rented.compute.amazonaws.com", `does not know store.test as one of "s3"`, `does not know store.test as one of "ec2"`,
		"only over https", "SignatureDoesNotMatch", "its credential_process failed", "`aws sso login --profile ended`", "the settings are protected")
	wantNoText(t, out, "REAL", "52 45 41 4c")

	var arrived []string
	for _, seen := range web.Seen() {
		request, _, _ := strings.Cut(strings.Replace(seen, "AWS4-HMAC-SHA256 Credential=", "", 1), "/20")
		arrived = append(arrived, request)
	}
	wantList(t, arrived, "POST ec2.eu-west-1.amazonaws.com/ REALKEYOFPROD", "GET acme-dev.s3.eu-west-1.amazonaws.com/doubted REALKEYOFPROD",
		"PUT store.test/acme-dev/private%2Bname REALKEYOFDEV", "GET ec2.eu-west-1.amazonaws.com/?Action=DescribeVpcs REALKEYOFENV")
	log := string(testkit.Must(os.ReadFile(s.Dirs.AuditLog())))
	wantText(t, log, `"aws/dev/s3/acme-dev"`, `"aws/@env/ec2/DescribeVpcs"`)
	wantNoText(t, log, "REAL", "private")

	suggested := s.Run("suggest")
	wantText(t, suggested, `"aws/prod/ec2/TerminateInstances"`, "it covers every key in the bucket acme-dev")
	wantNoText(t, suggested, "GetPasswordData")
}

func TestAWSBodiesPastTheirLimits(t *testing.T) {
	if !onFakeCloud(t) {
		return
	}
	web := fakeweb.Start(t)
	web.HandleFunc("/{$}", func(reply http.ResponseWriter, _ *http.Request) {
		http.Error(reply, strings.Repeat("a", 2<<20), http.StatusBadRequest)
	})
	s := newWebUser(t, web)
	s.Balanced(`{"resource": "aws/@env", "mode": "r---"}`)
	s.Env = append(s.Env, withoutMetadata, "AWS_ACCESS_KEY_ID=REALKEYOFENV", "AWS_SECRET_ACCESS_KEY=REALSECRETOFENV")
	out := s.Contained(`send() {
			size=$1; shift
			head -c $size /dev/zero | curl -sS --user "$AWS_ACCESS_KEY_ID:any" --aws-sigv4 aws:amz:eu-west-1:ec2 \
				--data-binary @- "$@" https://ec2.eu-west-1.amazonaws.com/?Action=DescribeVpcs
		}
		send 17M || true
		send 81M --request-target / -H Content-Type:application/x-amz-json-1.0 -H X-Amz-Target:a.DescribeVpcs || true
		send 0 | wc -c`)
	wantText(t, out, "larger than 16384 KiB", "larger than 81920 KiB", "1048576\n")
	if seen := web.Seen(); len(seen) != 1 {
		t.Errorf("want only the last request to arrive, got %q", seen)
	}
}

func TestKubernetesRequestsAreSentFromOutside(t *testing.T) {
	if !onFakeCloud(t) {
		return
	}
	web := fakeweb.Start(t)
	web.HandleFunc("/behind/", func(reply http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(reply, "as %q%s\n", r.Header["Impersonate-User"], r.Header.Get("X-Remote-User"))
	})
	web.HandleFunc("/behind/api/v1/namespaces/a/pods/b/exec", func(reply http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(reply).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: SPDY/3.1\r\n\r\n")
		line, _ := bufio.NewReader(conn).ReadString('\n')
		_, _ = io.WriteString(conn, "the pod got "+line)
	})
	s := newWebUser(t, web)
	s.Balanced(`{"resource": "k8s/*", "mode": "r---"}`, `{"resource": "k8s/arn:aws:eks:r:1:cluster/prod", "mode": "r-x-"}`)
	s.Env = append(s.Env, "KUBECONFIG=kubeconfig:"+s.Dirs.User+"/more/config:absent")
	s.Files(map[string]string{"kubeconfig": `
current-context: arn:aws:eks:r:1:cluster/prod
clusters:
- {name: c, cluster: {server: "https://cluster.test/behind/", certificate-authority: ` + web.CAFile + `}}
contexts:
- {name: "arn:aws:eks:r:1:cluster/prod", context: {cluster: c, user: plugin}}
- {name: broken, context: {cluster: c, user: broken}}
- {name: file, context: {cluster: c, user: file}}
users:
- {name: broken, user: {exec: {command: echo, args: [REALTOKEN]}}}
`, "exec.js": `
		const request = require("https").request(process.argv[2], {headers: {Connection: "Upgrade", Upgrade: "SPDY/3.1"}})
		request.on("upgrade", (_, socket) => { socket.write("a line\n"); socket.pipe(process.stdout) }).end()`})
	testkit.Files(t, s.Dirs.User, map[string]string{"more/token": "REALTOKENOFFILE\n", "more/config": `
users:
- {name: broken, user: {token: the-first-file-wins}}
- {name: file, user: {tokenFile: token}}
- name: plugin
  user:
    as: viewer
    exec:
      command: sh
      args: [-c, 'echo "{\"status\": {\"token\": \"$TOKEN\"}}"']
      env: [{name: TOKEN, value: REALTOKENOFPLUGIN}]
`})
	out := s.Contained(`set -- $(grep -o 'https://[^"]*' $KUBECONFIG)
		curl -sS $1/api/v1/nodes -H 'Impersonate-User: admin' -H 'X-Remote-User: admin'
		node exec.js $1/api/v1/namespaces/a/pods/b/exec
		curl -sS $2/api/v1/nodes
		curl -sS $3/api/v1/pods
		curl -sS $3/api/v1/secrets
		cat kubeconfig $KUBECONFIG || true`)
	wantText(t, out, `as ["viewer"]`+"\n", "the pod got a line", "its plugin echo printed no ExecCredential",
		"`kubectl --context broken auth whoami`", `"reason":"Forbidden"`, "execute on k8s/file")
	wantNoText(t, out, "REAL")
	wantList(t, web.Seen(), "GET cluster.test/behind/api/v1/nodes Bearer REALTOKENOFPLUGIN",
		"GET cluster.test/behind/api/v1/namespaces/a/pods/b/exec Bearer REALTOKENOFPLUGIN",
		"GET cluster.test/behind/api/v1/pods Bearer REALTOKENOFFILE")

	s.Balanced() // with no grant, a person could still approve a request, so the file stays protected
	s.Files(map[string]string{"kubeconfig": "users: [REALTOKEN"})
	out = s.Contained(`curl -sS $(grep -o 'https://[^"]*' $KUBECONFIG)/api; ! cat kubeconfig`)
	wantText(t, out, "kubeconfig cannot be read", "kubectl config view")
	wantText(t, s.Run("explain", "--request", "GET https://cluster.test/api/v1/namespaces/a/pods"), "kubeconfig cannot be read")
	wantNoText(t, out, "REAL")
}

func TestExplainKnowsCloudRequests(t *testing.T) {
	s := newScratch(t)
	s.Grants("aws/prod r---", "aws/default/s3/acme-dev rw--", "k8s/prod r---")
	testkit.Files(t, s.Dirs.User, map[string]string{".kube/config": `{
		"clusters": [{"name": "c", "cluster": {"server": "https://cluster.test:6443"}}],
		"contexts": [{"name": "prod", "context": {"cluster": "c"}}]}`})
	for _, c := range []struct{ as, request, verdict, access string }{
		{"", "PUT https://acme-dev.s3.amazonaws.com/a", "allow", "write on aws/default/s3/acme-dev/a"},
		{"prod", "PUT https://s3.eu-west-1.amazonaws.com/acme-dev/a", "deny", "write on aws/prod/s3/acme-dev/a"},
		{"prod", "POST https://ssm.eu-west-1.amazonaws.com/?Action=GetParameter", "deny", "execute on aws/prod/ssm/GetParameter"},
		{"", "GET https://cluster.test:6443/api/v1/namespaces/a/pods", "allow", "read on k8s/prod/a/pods"},
		{"other", "GET https://any.test/api/v1/nodes", "deny", "read on k8s/other/@cluster/nodes"},
		{"", "GET https://any.test/api/v1/nodes", "deny", "read on web/any.test"},
	} {
		wantText(t, s.Run("explain", "--as", c.as, "--request", c.request, "--expect", c.verdict), c.access)
	}
}

func TestCloudToolsNeedNoPromptAndGetNoAccessByDefault(t *testing.T) {
	s := newScratch(t)
	s.Config(object{"contain": true})
	s.Balanced()
	for _, line := range []string{"aws s3 ls", "AWS_PROFILE=prod aws ec2 describe-vpcs", "kubectl -n prod delete pod a", "tofu plan"} {
		s.Run("explain", "--agent", "claude", "--tool", "native__Bash", "--args", encode(t, object{"command": line}), "--expect", "allow")
	}
	s.Run("explain", "--request", "GET https://s3.amazonaws.com/", "--expect", "ask")
	s.Run("explain", "--as", "prod", "--request", "GET https://any.test/api/v1/nodes", "--expect", "ask")
	s.Run("explain", "--tool", "native__Bash", "--args", `{"command": "wombat aws-keys prod"}`, "--expect", "deny")

	before := s.Project + "/before.json"
	must(t, os.Rename(s.Grants("aws/prod r---"), before))
	stdout, _, _ := s.Try("diff", before, s.Grants("aws/prod r---", "aws/prod/S3/Acme rw--", "k8s/prod/*/secrets r-x-"))
	wantText(t, stdout, "gains write on aws/prod/S3/Acme", "gains read and execute on k8s/prod/*/secrets")
}
