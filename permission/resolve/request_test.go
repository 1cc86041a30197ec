package resolve_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/wombat/wombat/permission/resolve"
	"github.com/wombat/wombat/testdata/testkit"
)

// onGitHub returns the accesses that a request to GitHub's API needs, as in "w github/acme/api/**", or "refused".
func onGitHub(request, body string) string {
	method, path, _ := strings.Cut(request, " ")
	r := &resolve.Request{
		Method: method, URL: testkit.Must(url.Parse("https://api.github.com" + path)), HasBody: body != "",
		Repository: map[string]string{"known": "acme/api"},
	}
	if r.NeedsBody() {
		r.Body = []byte(body)
	}
	scope := new(resolve.Scope)
	if err := (resolve.Requests{}).Resolve(scope, r.Call()); err != nil {
		return "refused"
	}
	var accesses []string
	for _, a := range scope.Accesses {
		if name := a.Resource.String(); a.Tree {
			accesses = append(accesses, a.Mode.Letters()+" "+name+"/**")
		} else if strings.HasPrefix(name, "github/") {
			accesses = append(accesses, a.Mode.Letters()+" "+name)
		}
	}
	return strings.Join(slices.Compact(accesses), ", ")
}

func TestRequestsToGitHubsRESTAPI(t *testing.T) {
	const repo = " /repos/Acme/api"
	for _, c := range []struct{ request, body, want string }{
		{"GET" + repo + "/issues?state=open", "", "r github/acme/api"},
		{"POST" + repo + "/issues", "{}", "w github/acme/api"},
		{"GET" + repo + "/contents/a?ref=dev", "", "r github/acme/api/dev"},
		{"GET" + repo + "/contents/a?ref=0123abc", "", "r github/acme/api/**"},
		{"GET" + repo + "/contents/a?ref=dev&ref=main", "", "r github/acme/api/**"},
		{"PUT" + repo + "/contents/a", `{"branch": "dev"}`, "w github/acme/api/dev"},
		{"PUT" + repo + "/contents/a", `{"branch": "dev", "branch": "main"}`, "w github/acme/api/**"},
		{"PUT" + repo + "/contents/a?branch=main", `{"branch": "dev"}`, "w github/acme/api/**"},
		{"PUT" + repo + "/contents/a", `{}`, "w github/acme/api/**"},
		{"PATCH" + repo + "/git/refs/heads%2Fdev", `{"force": false}`, "w github/acme/api/dev"},
		{"PATCH" + repo + "/git/refs/heads/dev", `{"force": true}`, "wd github/acme/api/dev"},
		{"PATCH" + repo + "/git/refs/heads/dev?force=1", `{}`, "wd github/acme/api/dev"},
		{"PATCH /repositories/1/git/refs/heads/dev", `{"force": true}`, "wd github/**"},
		{"PUT" + repo + "/pulls/1/merge", "", "w github/acme/api/**"},
		{"POST" + repo + "/actions/workflows/ci.yml/dispatches", "{}", "x github/acme/api"},
		{"POST" + repo + "/actions/runs/1/pending_deployments", "{}", "x github/acme/api"},
		{"POST" + repo + "/actions/runs/1/approve", "", "x github/acme/api"},
		{"POST" + repo + "/actions/runs/1/force-cancel", "", "x github/acme/api"},
		{"POST" + repo + "/check-runs/1/rerequest", "", "x github/acme/api"},
		{"DELETE" + repo + "/actions/runs/1/logs", "", "d github/acme/api"},
		{"GET" + repo + "/actions/runners", "", "r github/acme/api"},
		{"POST" + repo + "/actions/runners/registration-token", "", "wx github/acme/api/**"},
		{"POST /orgs/acme/actions/runners/generate-jitconfig", "{}", "wx github/acme/**"},
		{"PUT" + repo + "/actions/permissions/workflow", "{}", "w github/acme/api/**"},
		{"PUT" + repo + "/contents/actions/runner.go", `{"branch": "dev"}`, "w github/acme/api/dev"},
		{"POST" + repo + "/branches/release/1/rename", "{}", "wd github/acme/api/**"},
		{"POST" + repo + "/transfer", "{}", "wd github/acme/api/**"},
		{"GET /user/issues?filter=all", "", "r github/**"},
		{"POST" + repo + "/issues%2F..%2Fmerges", "{}", "refused"},
		{"GET /search/code?q=key+repo:acme/api", "", "r github/acme/api/**"},
		{"POST /gists", "{}", "w github/@me/gists"},
		{"POST /graphql/", "{}", "rwxd github/**"},
	} {
		if got := onGitHub(c.request, c.body); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.request, c.body, got, c.want)
		}
	}
}

func TestRequestsToGitHubsGraphQLAPI(t *testing.T) {
	const api, variables = `repository(owner: "acme", name: $name)`, `{"name": "api", "input": {"repositoryId": "known"}}`
	for query, want := range map[string]string{
		`{` + api + `{ issues { nodes { title author { login } assignees { nodes { login } } } } } }`: "r github/acme/api",
		`{ ...a } fragment a on Query { x: ` + api + `{ ...b } } fragment b on Repository { id }`:     "r github/acme/api",
		`{` + api + `{ owner { repositories { nodes { name } } } } }`:                                 "r github/**, r github/acme/api",
		`{` + api + `{ assignableUsers { nodes { issues { nodes { body } } } } } }`:                   "r github/**, r github/acme/api",
		`{` + api + `{ object(expression: "main:a") { ... on Blob { text } } } }`:                     "r github/**, r github/acme/api",
		`{` + api + `{ ...a } } fragment a on Repository { ...a }`:                                    "r github/**, r github/acme/api",

		`{ repository(owner: "acme", owner: "other", name: "api") { id } }`:                    "r github/**",
		`{ search(query: "user:me") { nodes { ... on Issue { body } } } }`:                     "r github/me/**",
		`{ search(query: "user:me") { nodes { ... on User { issues { nodes { body } } } } } }`: "r github/**, r github/me/**",
		`{ search(query: "user:me") { nodes { ...a } } } fragment a on User { email }`:         "r github/**, r github/me/**",

		`{ viewer { login } }`:         "r github/@me",
		`{ node(id: "known") { id } }`: "r github/acme/api",

		`mutation { createPullRequest(input: $input) { pullRequest { url } } }`:                "w github/acme/api",
		`mutation { createIssue(input: {repositoryId: "unknown"}) { clientMutationId } }`:      "w github/**",
		`mutation { mergePullRequest(input: {pullRequestId: "known"}) { clientMutationId } }`:  "w github/acme/api/**",
		`query a { __typename } mutation b { updateRefs(input: $input) { clientMutationId } }`: "rwxd github/**",
		"{ __typename } # \r mutation { updateRefs(input: $input) { clientMutationId } }":      "refused",
		`{ ...a } fragment a on Query { __typename } fragment a on Query { viewer { email } }`: "refused",
		"{" + strings.Repeat("a ", 20_000) + "}":                                               "refused",
	} {
		if got := onGitHub("POST /graphql", fmt.Sprintf(`{"query": %q, "variables": %s}`, query, variables)); got != want {
			t.Errorf("%.100s: got %q, want %q", query, got, want)
		}
	}
	if got := onGitHub("POST /graphql?query=x", `{"query": "{__typename}"}`); got != "refused" {
		t.Errorf("with a second query in the URL, got %q", got)
	}
}
