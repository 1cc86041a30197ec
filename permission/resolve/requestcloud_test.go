package resolve_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission/awsapi"
	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// written reads a request from "METHOD PATH", lines of "NAME: VALUE", and after an empty line its body.
func written(text string) resolve.Request {
	head, body, _ := strings.Cut(text, "\n\n")
	lines := strings.Split(head, "\n")
	method, path, _ := strings.Cut(lines[0], " ")
	r := resolve.Request{
		Method: method, URL: testkit.Must(url.Parse("https://server.test" + path)), Header: http.Header{},
		HasBody: body != "", Body: []byte(body),
	}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		r.Header.Add(name, value)
	}
	return r
}

// needed returns a request's accesses without their first segments, as in "r bucket/key, w bucket/**", or "refused".
func needed(resolver func(*resolve.Scope) error, start string) string {
	scope := new(resolve.Scope)
	if resolver(scope) != nil {
		return "refused"
	}
	var accesses []string
	for _, a := range scope.Accesses {
		name := a.Resource.String()
		switch {
		case a.Tree:
			name += "/**"
		case a.Somewhere:
			name += "/somewhere"
		case a.Alias:
			name += "/alias"
		}
		accesses = append(accesses, a.Mode.Letters()+" "+strings.TrimPrefix(name, start))
	}
	return strings.Join(accesses, ", ")
}

func onAWS(service, request string) string {
	r := &resolve.AWSRequest{Request: written(request), Profile: "prod"}
	for _, api := range awsapi.All() {
		if api.Service == service {
			r.APIs = append(r.APIs, api)
		}
	}
	if !r.NeedsBody() {
		r.Body = nil
	}
	return needed(r.Resolve, "aws/prod/"+service+"/")
}

func TestRequestsToAWS(t *testing.T) {
	const (
		form   = "\nContent-Type: application/x-www-form-urlencoded; charset=utf-8\n\n"
		target = "\nContent-Type: application/x-amz-json-1.1\nX-Amz-Target: "
		rpc    = "POST /service/GraniteServiceVersion20100801/operation/"
		cbor   = "\nSmithy-Protocol: rpc-v2-cbor\nContent-Type: application/cbor"
	)
	for _, c := range []struct{ service, request, want string }{
		{"ec2", "POST /" + form + "Action=DescribeInstances&Version=2016-11-15", "r DescribeInstances"},
		{"ec2", "GET /?Action=TerminateInstances", "d TerminateInstances"},
		{"ec2", "POST /" + form + "%41ction=Create%56pc", "w CreateVpc"},
		{"ec2", "GET /?Action=getpassworddata", "x GetPasswordData"},
		{"ec2", "GET /?Action=DescribeWhatIsNew", "rwxd DescribeWhatIsNew"},
		{"ec2", "GET /", "rwxd **"},
		{"rds", "GET /?Action=DescribeDBInstances", "r DescribeDBInstances"},
		{"secretsmanager", "POST /" + target + "secretsmanager.GetSecretValue\n\n{}", "x GetSecretValue"},
		{"secretsmanager", "POST /" + target + "secretsmanager.ListSecrets\n\n{}", "r ListSecrets"},
		{"cloudwatch", rpc + "DeleteAlarms" + cbor + "\n\nx", "d DeleteAlarms"},
		{"lambda", "POST /2015-03-31/functions/arn%3Aaws%3Alambda%3Af/invocations\n\n{}", "x Invoke"},
		{"lambda", "GET /2015-03-31/functions/f/aliases", "r ListAliases"},
		{"lambda", "GET /2015-03-31/functions/", "x ListFunctions"},
		{"lambda", "GET /2099-01-01/functions", "rwxd **"},
		{"eks", "GET /tags/arn%3Acluster%2Fprod", "r ListTagsForResource"},
		{"cloudfront", "POST /2020-05-31/tagging?Operation=Untag&Resource=a", "w UntagResource"},
		{"cloudfront", "GET /2020-05-31/key-group/a%2Fconfig", "r GetKeyGroup, r GetKeyGroupConfig"},
		{"s3control", "GET /v20180820/mrap/instances/a/b/policy", "r GetMultiRegionAccessPointPolicy"},

		{"ec2", "POST /?Action=DescribeInstances" + form + "Action=TerminateInstances", "refused"},
		{"ec2", "POST /?Action=DescribeInstances\n\nAction=TerminateInstances", "refused"},
		{"ec2", "POST /?Action=DescribeInstances\nContent-Type: text/plain\n\nAction=TerminateInstances", "refused"},
		{"ec2", "POST /" + form + "Action=DescribeInstances&Action=TerminateInstances", "refused"},
		{"ec2", "POST /" + form + "Action=DescribeInstances&operation=TerminateInstances", "refused"},
		{"ec2", "POST /" + form + "Action=DescribeInstances&a=b;Action=TerminateInstances", "refused"},
		{"ec2", "POST /\nContent-Encoding: gzip" + form + "Action=DescribeInstances", "refused"},
		{"ec2", "POST /\nContent-Encoding: \nContent-Encoding: gzip" + form + "Action=DescribeInstances", "refused"},
		{"ec2", "POST /\nX-Amz-Target: a.DescribeInstances" + form + "Action=TerminateInstances", "refused"},
		{"ec2", "GET /?Action=Describe%00Instances", "refused"},
		{"ec2", "GET /other?Action=DescribeInstances", "refused"},
		{"ssm", "POST /" + target + "a.ListDocuments\nX-Amz-Target: a.GetParameter", "refused"},
		{"ssm", "POST /" + target + "a.ListDocuments\nX_Amz_Target: a.GetParameter", "refused"},
		{"ssm", "POST /" + target + "a.GetParameter,a.ListDocuments", "refused"},
		{"ssm", "POST /?Action=GetParameter" + target + "a.ListDocuments", "refused"},
		{"cloudwatch", rpc + "ListMetrics" + cbor + "\nX-Amz-Target: a.DeleteAlarms", "refused"},
		{"lambda", "GET /2015-03-31/functions/f/aliases?Action=GetFunction", "refused"},
		{"lambda", "GET /2015-03-31/functions/f/aliases\nX-Amz-Target: a.GetFunction", "refused"},
		{"lambda", "GET /2015-03-31/functions/f/aliases/..%2F", "refused"},
		{"lambda", "GET /2015-03-31/functions//aliases", "refused"},
		{"lambda", "GET /2015-03-31/functions/f/aliases\nX-HTTP-Method-Override: DELETE", "refused"},
	} {
		if got := onAWS(c.service, c.request); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.service, c.request, got, c.want)
		}
	}
}

func TestRequestsToS3(t *testing.T) {
	const copyFrom = "PUT /b/k\nX-Amz-Copy-Source: "
	deleting := func(objects string) string {
		return "POST /b?delete\n\n" + `<Delete xmlns="http://s3.amazonaws.com/doc/2006-03-01/">` + objects + "</Delete>"
	}
	for request, want := range map[string]string{
		"GET /":                              "r @buckets",
		"GET /b/dir/a%20b?x-id=GetObject":    "r b/dir/a b",
		"HEAD /B/k?versionId=1":              "r b/k",
		"PUT /b/k":                           "w b/k",
		"PUT /b/dir/":                        "w b/dir",
		"PUT /b/k?partNumber=1&uploadId=u":   "w b/k",
		"POST /b/k?uploads":                  "w b/k",
		"DELETE /b/k?uploadId=u":             "w b/k",
		"DELETE /b/k":                        "d b/k",
		"GET /b//k":                          "r b/%/k, r b/k",
		"GET /b?list-type=2&delimiter=/":     "r b",
		"GET /b/?list-type=2&prefix=dir/a":   "r b/dir/**",
		"GET /b?versions&prefix=dir":         "r b/**",
		"GET /b?policy":                      "r b",
		"PUT /b?policy":                      "w b/**",
		"PUT /b?lifecycle":                   "wd b/**",
		"DELETE /b":                          "d b/**",
		"GET /b?session":                     "wx b/**",
		"GET /b-s3alias/k":                   "r b-s3alias/alias, r b-s3alias/k",
		copyFrom + "/prod/a%2Fb?versionId=1": "r prod/a/b, w b/k",
		copyFrom + "prod/a+b":                "r prod/a+b, r prod/a b, w b/k",
		deleting("<Object><Key>a&amp;b</Key></Object><Object><Key> c</Key></Object>"): "d b/a&b, d b/ c, d b/c",
		"POST /b?delete": "d b/**",

		"GET /b/k?somethingNew":                            "rwxd **",
		"GET /b?policy&prefix=dir/":                        "rwxd **",
		"DELETE /b/k?uploadId=":                            "rwxd **",
		"PUT /b/k?x-amz-copy-source=prod/a":                "rwxd **",
		"POST /b":                                          "rwxd **",
		"POST /?Action=AssumeRole":                         "rwxd **",
		"GET /minio/admin/v3/export-iam":                   "rwxd **",
		"DELETE /b/k\nX-Minio-Force-Delete: true":          "rwxd **",
		"PUT /b/k\nX-Amz-Meta-Snowball-Auto-Extract: true": "rwxd **",

		"POST /b?delete\nX-Amz-Content-Sha256: STREAMING-UNSIGNED-PAYLOAD-TRAILER\n\n" +
			"16\r\n<Delete><Object><Key>a\r\n19\r\nb</Key></Object></Delete>\r\n0\r\n": "refused",

		"GET /b/../prod/k":                                      "refused",
		"GET /b/dir%2F..%2Fk":                                   "refused",
		"GET //b/k":                                             "refused",
		"GET /b?prefix=dir/&prefix=":                            "refused",
		"GET /b?prefix=dir/../":                                 "refused",
		copyFrom + "b/a/../../prod/k":                           "refused",
		copyFrom + "b/a#/k":                                     "refused",
		copyFrom + "arn:aws:s3:::accesspoint/a/k":               "refused",
		copyFrom + "b/a\nX-Amz-Copy-Source: prod/a":             "refused",
		deleting("<Object><Key>a<!-- -->b</Key></Object>"):      "refused",
		deleting("<Object><Key>a<![CDATA[b]]></Key></Object>"):  "refused",
		deleting("<Object><Key>a</Key><key>b</key></Object>"):   "refused",
		deleting(`<Object Key="b"><Key>a</Key></Object>`):       "refused",
		deleting("<Object><Key>a</Key></Object><Object><Key>b"): "refused",
	} {
		if got := onAWS("s3", request); got != want {
			t.Errorf("%q: got %q, want %q", request, got, want)
		}
	}
}

func TestRequestsToKubernetes(t *testing.T) {
	const team = " /api/v1/namespaces/team/"
	for request, want := range map[string]string{
		"GET" + team + "pods/a":                                                "r team/pods/a",
		"GET" + team + "pods/a/log?follow=true":                                "r team/pods/a",
		"GET" + team + "pods?watch=true":                                       "r team/pods/**",
		"GET" + team + "pods?fieldSelector=metadata.name%3Da":                  "r team/pods/a",
		"GET" + team + "pods?fieldSelector=metadata.name!%3Da":                 "r team/pods/**",
		"POST" + team + "pods":                                                 "w team/pods/**",
		"DELETE" + team + "pods?fieldSelector=metadata.name=a":                 "d team/pods/**",
		"POST" + team + "pods/a/eviction":                                      "d team/pods/a",
		"PATCH /apis/apps/v1/namespaces/team/deployments/a/scale":              "w team/deployments/a",
		"GET /api/v1/watch/namespaces/team/pods?fieldSelector=metadata.name=a": "r team/pods/**",

		"GET" + team + "secrets":                                   "x team/secrets/**",
		"GET" + team + "%73ecrets/a/":                              "x team/secrets/a",
		"GET /api/v1/watch/namespaces/team/secrets/a":              "x team/secrets/a",
		"PATCH" + team + "secrets/a":                               "wx team/secrets/a",
		"DELETE" + team + "secrets":                                "xd team/secrets/**",
		"POST" + team + "secrets":                                  "w team/secrets/**",
		"GET" + team + "pods/a/exec?command=sh":                    "x team/pods/a",
		"POST" + team + "pods/a/attach":                            "x team/pods/a",
		"GET" + team + "pods/a/portforward":                        "x team/pods/a",
		"GET" + team + "services/https:a:443/proxy/status":         "x team/services/a",
		"GET /api/v1/proxy/namespaces/team/pods/a/status":          "x team/pods/a",
		"POST" + team + "serviceaccounts/a/token":                  "x team/serviceaccounts/a",
		"PATCH" + team + "pods/a/ephemeralcontainers":              "wx team/pods/a",
		"GET /apis/vm.test/v1/namespaces/team/machines/a/console":  "rx team/machines/a",
		"GET" + team + "pods/a\nImpersonate-Group: system:masters": "x @cluster/@impersonate, r team/pods/a",

		"GET /api/v1/nodes":                                                "r @cluster/nodes/**",
		"GET /apis/a.test/v1/issuers/a":                                    "r @cluster/issuers/a",
		"POST /api/v1/namespaces":                                          "w @cluster/namespaces/**",
		"GET /api/v1/namespaces/team":                                      "r team/namespaces/team",
		"PUT /api/v1/namespaces/team/finalize":                             "w team/namespaces/team",
		"DELETE /api/v1/namespaces/team":                                   "d team/**",
		"GET /api/v1/pods":                                                 "r **",
		"GET /api/v1/pods?fieldSelector=metadata.name=a":                   "r **",
		"GET /apis/a.test/v1/nodes":                                        "r **",
		"GET /apis/a.test/v1/watch/widgets/a":                              "r **",
		"GET /api/v1/watch/nodes/a":                                        "r @cluster/nodes/a",
		"GET /api/v1/secrets":                                              "x **",
		"GET /api/v1/nodes/a/proxy/pods":                                   "x **",
		"DELETE /apis/apiextensions.k8s.io/v1/customresourcedefinitions/a": "d **",

		"GET /apis/apps/v1":            "r somewhere",
		"GET /openapi/v3/apis/apps/v1": "r somewhere",
		"POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews": "r somewhere",
		"GET /metrics":          "r @cluster/@metrics",
		"GET /debug/pprof/heap": "rx @cluster/@debug",

		"GET" + team + "pods/../secrets":          "refused",
		"GET" + team + "pods%2Fa%2Fexec":          "refused",
		"GET /" + "/api/v1/secrets":               "refused",
		"GET /api/v1/namespaces//secrets":         "refused",
		"GET /api/v1/namespaces/@cluster/secrets": "refused",
		"POST /apis/a.test/v1/watch/widgets":      "refused",
		"GET /api/v1/watch":                       "refused",
		"GET" + team + "pods?a=b;fieldSelector=c": "refused",
		"get" + team + "pods":                     "refused",
	} {
		r := &resolve.KubeRequest{Request: written(request), Context: "arn:cluster/prod"}
		if got := needed(r.Resolve, "k8s/arn:cluster%2Fprod/"); got != want {
			t.Errorf("%q: got %q, want %q", request, got, want)
		}
	}
}
