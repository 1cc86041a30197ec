package resolve

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/wombat/wombat/permission"
)

// maxGraphQLTokens is many times what gh's largest query has. It bounds the parser's depth too.
const maxGraphQLTokens = 20_000

// mutations says what GitHub's mutations need. The subject is the input that holds the id of a repository, or of
// something in one. The need is a mode on that repository, or with "*" on all of its branches. A mutation that is
// not here needs every letter on all of GitHub.
var mutations = [...]struct{ need, subject, names string }{
	{"-w--", "repositoryId", "createIssue createPullRequest createLabel createDiscussion"},
	{"-w--", "issueId", "closeIssue reopenIssue pinIssue unpinIssue"},
	{"-w--", "id", "updateIssue updateIssueComment updateLabel"},
	{"-w--", "pullRequestId", `updatePullRequest closePullRequest reopenPullRequest markPullRequestReadyForReview
		convertPullRequestToDraft addPullRequestReview requestReviews requestReviewsByLogin
		disablePullRequestAutoMerge`},
	{"-w--", "pullRequestReviewId", "submitPullRequestReview"},
	{"-w--", "pullRequestReviewThreadId", "addPullRequestReviewThreadReply"},
	{"-w--", "threadId", "resolveReviewThread unresolveReviewThread"},
	{"-w--", "subjectId", "addComment addReaction removeReaction"},
	{"-w--", "labelableId", "addLabelsToLabelable removeLabelsFromLabelable"},
	{"-w--", "assignableId", "addAssigneesToAssignable removeAssigneesFromAssignable replaceActorsForAssignable"},
	{"-w--", "lockableId", "lockLockable unlockLockable"},
	{"-w--*", "pullRequestId", "mergePullRequest enablePullRequestAutoMerge enqueuePullRequest revertPullRequest"},
	{"-w-d*", "pullRequestId", "updatePullRequestBranch"}, // it may rebase
	{"-w--*", "repositoryId", "archiveRepository unarchiveRepository updateRepository"},
	{"---d", "issueId", "deleteIssue"},
	{"---d", "id", "deleteIssueComment deleteLabel"},
}

// Fields that have fields of their own, by how far they lead from a repository.
const (
	// staysInRepository are the parts of a repository, apart from what is on its branches.
	staysInRepository = `nodes edges node pageInfo issue issues issueOrPullRequest pullRequest pullRequests
		comments comment commentEdge labels label milestone milestones
		reviews latestReviews reviewRequests reviewThreads thread
		reactionGroups users commits commit authors statusCheckRollup contexts checkSuite workflowRun workflow
		checkRunCountsByState statusContextCountsByState files mergeCommit potentialMergeCommit autoMergeRequest
		assignees assignedActors assignableUsers releases release latestRelease releaseAssets issueTemplates
		pullRequestTemplates languages primaryLanguage licenseInfo repositoryTopics topic baseRef branchProtectionRule
		pullRequestReview labelable lockedRecord unlockedRecord issueType`
	// namesSomething may lie elsewhere, so only the fields in identifies may be asked of it.
	namesSomething = `owner author user actor mergedBy enabledBy requestedReviewer organization parent repository
		headRepository headRepositoryOwner baseRepository templateRepository defaultBranchRef`
	identifies = `__typename id databaseId login name nameWithOwner slug url sshUrl isPrivate viewerPermission
		hasIssuesEnabled hasWikiEnabled description mergeCommitAllowed rebaseMergeAllowed squashMergeAllowed`
)

func (r *Request) isGraphQL() bool {
	return r.URL.Hostname() == "api.github.com" && r.URL.Path == "/graphql" && r.Method == http.MethodPost
}

// graphQL is one request to GitHub's GraphQL API. Every operation in it counts, whichever is chosen to run.
type graphQL struct {
	document  *ast.QueryDocument
	variables Args
	verdicts  map[string]bool // of confined, for each fragment and depth
}

func (r *Request) parseGraphQL() (*graphQL, error) {
	if r.URL.RawQuery != "" {
		return nil, errors.New("its URL has a query")
	}
	body, err := ParseArgs(r.Body)
	if err != nil {
		return nil, errors.New("its body is not one JSON object without repeated keys")
	}
	query, queryErr := body.String("query")
	variables, variablesErr := body.Value("variables")
	g := &graphQL{verdicts: map[string]bool{}}
	if g.variables, err = ParseArgs(variables); err != nil || queryErr != nil || variablesErr != nil {
		return nil, errors.New(`its "query" is not text, or its "variables" not an object`)
	}
	// Parsers disagree on where a block string with an escape ends, and on whether a lone CR ends a comment.
	escapesInBlock := strings.Contains(query, `"""`) && strings.Contains(query, `\"`)
	if escapesInBlock || strings.Count(query, "\r") != strings.Count(query, "\r\n") {
		return nil, errors.New("it has an escape in a block string, or a lone carriage return")
	}
	g.document, err = parser.ParseQueryWithTokenLimit(&ast.Source{Input: query}, maxGraphQLTokens)
	if err != nil || len(g.document.Operations) == 0 {
		return nil, fmt.Errorf("it is not a query of at most %d tokens", maxGraphQLTokens)
	}
	names := map[string]bool{}
	for _, fragment := range g.document.Fragments {
		if names[fragment.Name] {
			return nil, errors.New("two of its fragments have one name")
		}
		names[fragment.Name] = true
	}
	return g, nil
}

// GitHubNodes returns the ids whose repository must be known to decide a GraphQL request.
func (r *Request) GitHubNodes() []string {
	if !r.isGraphQL() {
		return nil
	}
	g, err := r.parseGraphQL()
	if err != nil {
		return nil
	}
	var ids []string
	for _, operation := range g.document.Operations {
		for _, field := range g.roots(operation.SelectionSet, map[string]bool{}) {
			if id, _ := g.subject(operation.Operation, field); id != "" {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (s *Scope) graphQL(r *Request) error {
	g, err := r.parseGraphQL()
	if err != nil {
		return fmt.Errorf("the GraphQL request cannot be read safely: %w", err)
	}
	errs := []error{s.AnywhereOnGitHub()}
	for _, operation := range g.document.Operations {
		for _, field := range g.roots(operation.SelectionSet, map[string]bool{}) {
			errs = append(errs, g.report(s, operation.Operation, field, r.Repository))
		}
	}
	return errors.Join(errs...)
}

// GitHubQuery reports what a GraphQL query reads. It returns false for one that cannot be read, and for a mutation,
// whose ids only GitHub can place in a repository.
func (s *Scope) GitHubQuery(query string, variables map[string]string) bool {
	body, err := ArgsOf(map[string]any{"query": query, "variables": variables})
	if err != nil {
		return false
	}
	request := &Request{URL: new(url.URL), Body: body.JSON()}
	g, err := request.parseGraphQL()
	changes := func(operation *ast.OperationDefinition) bool { return operation.Operation != ast.Query }
	return err == nil && !slices.ContainsFunc(g.document.Operations, changes) && s.graphQL(request) == nil
}

// roots returns the fields at the top of an operation, through its fragments.
func (g *graphQL) roots(selections ast.SelectionSet, seen map[string]bool) []*ast.Field {
	var fields []*ast.Field
	for _, selection := range selections {
		switch selection := selection.(type) {
		case *ast.Field:
			fields = append(fields, selection)
		case *ast.InlineFragment:
			fields = append(fields, g.roots(selection.SelectionSet, seen)...)
		case *ast.FragmentSpread:
			fragment := g.document.Fragments.ForName(selection.Name)
			if fragment != nil && !seen[fragment.Name] {
				seen[fragment.Name] = true
				fields = append(fields, g.roots(fragment.SelectionSet, seen)...)
			}
		}
	}
	return fields
}

// report reports what one field at the top of an operation touches.
func (g *graphQL) report(s *Scope, kind ast.Operation, field *ast.Field, repositories map[string]string) error {
	isQuery := kind == ast.Query
	if strings.HasPrefix(field.Name, "__") || isQuery && field.Name == "rateLimit" {
		return nil
	}
	if isQuery && field.Name == "viewer" && g.confined(field.SelectionSet, false) {
		return s.plain(permission.Read, "github/"+githubAccount)
	}
	if !g.confined(field.SelectionSet, true) {
		if err := s.whole(permission.Read, "github"); err != nil {
			return err
		}
	}
	id, need := g.subject(kind, field)
	owner, repo, _ := strings.Cut(repositories[id], "/")
	switch {
	case isQuery && field.Name == "repository":
		owner, repo = g.text(argument(field, "owner")), g.text(argument(field, "name"))
	case isQuery && field.Name == "search":
		return s.GitHubSearch(g.text(argument(field, "query")))
	case !isQuery && isAmong(field.Name, "createRepository cloneTemplateRepository"):
		return s.plain(permission.Write, "github/"+githubAccount+"/repositories")
	}
	letters, everyBranch := strings.CutSuffix(need, AnyBranch)
	mode, err := permission.ParseMode(letters)
	switch {
	case err != nil:
		return err
	case everyBranch:
		return s.GitHub(owner, repo, AnyBranch, mode)
	}
	return s.GitHub(owner, repo, "", mode)
}

// subject returns the id of what a field acts on, if it has one, and what it needs there.
func (g *graphQL) subject(kind ast.Operation, field *ast.Field) (id, need string) {
	if kind == ast.Query && field.Name == "node" {
		return g.text(argument(field, "id")), "r---"
	}
	if kind == ast.Query {
		return "", "r---"
	}
	for _, mutation := range mutations {
		if isAmong(field.Name, mutation.names) {
			return g.member(argument(field, "input"), mutation.subject), mutation.need
		}
	}
	return "", "rwxd"
}

// argument returns nil for an argument that is absent, or given twice.
func argument(field *ast.Field, name string) *ast.Value {
	given := slices.DeleteFunc(slices.Clone(field.Arguments), func(a *ast.Argument) bool { return a.Name != name })
	if len(given) != 1 {
		return nil
	}
	return given[0].Value
}

// text returns a value that is a string or a variable that holds one, and otherwise "".
func (g *graphQL) text(value *ast.Value) string {
	switch {
	case value == nil:
		return ""
	case value.Kind == ast.StringValue:
		return value.Raw
	case value.Kind == ast.Variable:
		text, _ := g.variables.String(value.Raw)
		return text
	}
	return ""
}

// member is text for one member of an object.
func (g *graphQL) member(object *ast.Value, name string) string {
	if object == nil {
		return ""
	}
	if object.Kind == ast.Variable {
		raw, _ := g.variables.Value(object.Raw)
		members, _ := ParseArgs(raw)
		text, _ := members.String(name)
		return text
	}
	given := slices.DeleteFunc(slices.Clone(object.Children), func(c *ast.ChildValue) bool { return c.Name != name })
	if len(given) != 1 {
		return ""
	}
	return g.text(given[0].Value)
}

// confined reports whether selections show nothing but names from outside the repository.
// inside says whether they are asked of a part of it.
func (g *graphQL) confined(selections ast.SelectionSet, inside bool) bool {
	return !slices.ContainsFunc(selections, func(selection ast.Selection) bool {
		switch selection := selection.(type) {
		case *ast.Field:
			return !g.fieldConfined(selection, inside)
		case *ast.InlineFragment:
			return !g.confined(selection.SelectionSet, inside && !isAccount(selection.TypeCondition))
		case *ast.FragmentSpread:
			return !g.fragmentConfined(selection.Name, inside)
		}
		return true
	})
}

func (g *graphQL) fieldConfined(field *ast.Field, inside bool) bool {
	switch {
	case len(field.SelectionSet) == 0:
		return inside || isAmong(field.Name, identifies)
	case isAmong(field.Name, namesSomething):
		return g.confined(field.SelectionSet, false)
	case !inside || !isAmong(field.Name, staysInRepository):
		return false
	case isAmong(field.Name, "users assignees assignedActors assignableUsers"): // people have issues of their own
		return g.peopleConfined(field.SelectionSet)
	}
	return g.confined(field.SelectionSet, true)
}

// peopleConfined reports whether a list of people is only counted, or asked for their names.
func (g *graphQL) peopleConfined(selections ast.SelectionSet) bool {
	return !slices.ContainsFunc(selections, func(selection ast.Selection) bool {
		field, isField := selection.(*ast.Field)
		return !isField || field.Name != "pageInfo" && !g.confined(field.SelectionSet, false)
	})
}

func (g *graphQL) fragmentConfined(name string, inside bool) bool {
	key := fmt.Sprint(name, " ", inside)
	if verdict, known := g.verdicts[key]; known {
		return verdict
	}
	g.verdicts[key] = false // for a fragment that includes itself
	fragment := g.document.Fragments.ForName(name)
	if fragment != nil {
		g.verdicts[key] = g.confined(fragment.SelectionSet, inside && !isAccount(fragment.TypeCondition))
	}
	return g.verdicts[key]
}

// isAccount reports whether a type is that of an account, which a search can find. Its issues may be in any repository.
func isAccount(typeName string) bool { return typeName == "User" || typeName == "Organization" }
