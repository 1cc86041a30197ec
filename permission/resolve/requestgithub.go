package resolve

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission"
)

func (r *Request) isForGitHubAPI() bool {
	host := r.URL.Hostname()
	return host == "api.github.com" || host == "uploads.github.com"
}

// endpoint returns the decoded segments of the request's path.
func (r *Request) endpoint() []string { return strings.Split(strings.Trim(r.URL.Path, "/"), "/") }

// NeedsBody reports whether the request's accesses depend on its Body.
func (r *Request) NeedsBody() bool {
	if !r.HasBody {
		return false
	}
	if r.URL.Hostname() != "api.github.com" {
		return r.GitService() == gitLFS
	}
	parts := r.endpoint()
	names := func(word string) bool { return slices.Contains(parts, word) }
	return r.isGraphQL() || names("contents") || names("merges") || names("refs")
}

func (s *Scope) githubRequest(r *Request) error {
	if err := s.unlessHostDenied(r); err != nil {
		return err
	}
	if r.isGraphQL() {
		return s.graphQL(r)
	}
	parts := r.endpoint()
	unclear := func(part string) bool { return part == "" || part == "." || part == ".." }
	if len(parts) > 1 && slices.ContainsFunc(parts, unclear) {
		return errors.New(`the path has an empty, "." or ".." segment, so GitHub could read it in another way`)
	}
	mode := r.mode()
	if strings.HasPrefix(strings.ToLower(parts[0]), "graphql") {
		mode = permission.AllModes
	}
	return s.GitHubEndpoint(parts, mode, r.field)
}

// field is the request's Field. GitHub takes one from the query or from the body.
func (r *Request) field(name string) (string, permission.Truth) {
	query, queryErr := url.ParseQuery(r.URL.RawQuery)
	body, bodyErr := ParseArgs(r.Body)
	switch {
	case queryErr != nil || bodyErr != nil || len(query[name]) > 1:
		return "", permission.Maybe
	case r.HasBody && (r.Body == nil || r.URL.RawQuery != ""):
		return "", permission.Maybe
	case len(query[name]) == 1 && r.mode() != permission.Read:
		return "", permission.Maybe
	case len(query[name]) == 1:
		return query.Get(name), permission.Yes
	}
	if value, _ := body.Value(name); string(value) == "false" {
		return "", permission.No
	}
	return body.Text(name)
}

// Field gives a parameter of a request to GitHub's REST API: with Yes if its value is known, with No if it is absent.
type Field func(name string) (string, permission.Truth)

// GitHubEndpoint reports a request to GitHub's REST API, given the segments of its path and its method's mode.
func (s *Scope) GitHubEndpoint(parts []string, mode permission.Mode, field Field) error {
	first := parts[0]
	if first != "repos" && changesRunners(parts, mode) {
		mode |= permission.Execute
	}
	switch {
	case first == "repos" && len(parts) > 2:
		ref, mode := GitHubRef(parts[3:], mode, field)
		if strings.HasPrefix(ref, "refs/tags/") {
			ref = "" // a tag is the repository's own, as a release is
		}
		return s.GitHub(parts[1], parts[2], ref, mode)
	case first == "repositories" && len(parts) > 1: // by its number, which could be any repository's
		_, mode = GitHubRef(parts[2:], mode, field)
	case first == "user" && len(parts) > 1 && isAmong(parts[1], "issues migrations"): // of any repository
	case first == "user":
		return s.plain(mode, "github/"+githubAccount)
	case first == "gists" || first == "notifications":
		return s.plain(mode, "github/"+githubAccount+"/"+first)
	case (first == "orgs" || first == "users") && len(parts) > 1:
		return s.GitHub(parts[1], "", "", mode)
	case first == "search" && mode == permission.Read:
		query, _ := field("q")
		return s.GitHubSearch(query)
	case (first == "" || first == "rate_limit" || first == "meta") && mode == permission.Read:
		return s.AnywhereOnGitHub()
	}
	return s.whole(mode, "github")
}

// AnywhereOnGitHub reports a read that shows nothing of any repository, and passes if anything on GitHub may be read.
func (s *Scope) AnywhereOnGitHub() error {
	return s.addNamed(Access{Mode: permission.Read, Somewhere: true}, "github")
}

// GitHubRef returns the ref that a path below repos/OWNER/REPO reaches, and the mode that it needs there.
func GitHubRef(parts []string, mode permission.Mode, field Field) (string, permission.Mode) {
	branchIn := func(name string) string {
		branch, known := field(name)
		if known != permission.Yes || branch == "" {
			return AnyBranch
		}
		return branch
	}
	endpoint := strings.Join(parts, "/")
	first, _, _ := strings.Cut(endpoint, "/")
	last := endpoint[strings.LastIndexByte(endpoint, '/')+1:]
	reads, writes := mode == permission.Read, mode == permission.Write
	if _, forced := field("force"); writes && strings.HasPrefix(endpoint, "git/ref") && forced != permission.No {
		mode |= permission.Delete
	}
	branch, isBranch := strings.CutPrefix(endpoint, "git/refs/heads/")
	switch {
	case isBranch && !strings.Contains(branch, "{"):
		return branch, mode
	case first == "contents" && reads && !isHex(branchIn("ref")): // a commit may be of any branch
		return branchIn("ref"), mode
	case first == "contents" && !reads:
		return branchIn("branch"), mode
	case endpoint == "merges" && writes:
		return branchIn("base"), mode
	case endpoint == "git/refs" && writes:
		return branchIn("ref"), permission.Write
	case writes && steersWorkflow(parts):
		return "", permission.Execute
	case changesRunners(parts, mode) && first == "actions":
		return AnyBranch, mode | permission.Execute
	case writes && (first == "transfer" || first == "branches" && last == "rename"): // the old name is gone
		return AnyBranch, mode | permission.Delete
	case first == "actions" && !reads && len(parts) > 1 && isAmong(parts[1], "permissions oidc"):
		return AnyBranch, mode // as for the repository's other settings
	case first == "pulls" && !reads && len(parts) > 2 &&
		(strings.HasPrefix(parts[2], "merge") || strings.HasPrefix(parts[2], "update-branch")):
		return AnyBranch, mode
	case isAmong(first, "issues pulls labels milestones releases actions comments check-runs"), first == "" && reads:
		return "", mode
	}
	return AnyBranch, mode
}

// steersWorkflow reports whether a write to a path below a repository starts, approves or stops a workflow.
func steersWorkflow(parts []string) bool {
	if len(parts) == 0 {
		return false
	}
	last := parts[len(parts)-1]
	switch parts[0] {
	case "dispatches":
		return true
	case "check-runs", "check-suites":
		return last == "rerequest"
	case "actions":
		return last == "dispatches" || len(parts) > 1 && isAmong(parts[1], "runs jobs")
	}
	return false
}

// changesRunners reports whether a request could register a runner, which is then handed jobs with their secrets.
func changesRunners(parts []string, mode permission.Mode) bool {
	return mode&permission.Write != 0 && strings.Contains("/"+strings.Join(parts, "/"), "/actions/runner")
}

// isAmong reports whether word is among words, which are separated by white space.
func isAmong(word, words string) bool {
	for other := range strings.FieldsSeq(words) {
		if other == word {
			return true
		}
	}
	return false
}
