package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wombat/wombat/permission"
)

// calledRepo returns the resource of the call's owner and repo.
func calledRepo(args Args) (string, error) {
	owner, ownerErr := args.String("owner")
	repo, repoErr := args.String("repo")
	if owner == "" || repo == "" || owner == githubAccount {
		return "", cmp.Or(ownerErr, repoErr, errors.New(`the arguments "owner" and "repo" must name a repository`))
	}
	return repoResource(owner, repo)
}

// calledRef returns the call's repository, and the rule's argument if it is safe in a URL.
func calledRef(c Call, r *rule) (repo, ref string, err error) {
	if repo, err = calledRepo(c.Args); err != nil {
		return "", "", err
	}
	if ref, err = r.from.one(c.Args); err == nil && changesURL(ref, "?%&") {
		err = fmt.Errorf("the argument %q holds characters that would change the server's request", r.from.name)
	}
	return repo, ref, err
}

// changesURL reports whether text, pasted into a URL, climbs out of its place or holds one of the special characters.
func changesURL(text, special string) bool {
	return strings.ContainsAny(text, special) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }) ||
		climbs(unescape(text)) || climbs(strings.NewReplacer("#", "/", " ", "/").Replace(unescape(text)))
}

// readWrittenBranch decides each way that the tools read a branch: as given,
// without refs/heads/, and up to a "#", where an unescaped URL ends.
func readWrittenBranch(s *Scope, c Call, r *rule) error {
	repo, branch, err := calledRef(c, r)
	if err != nil {
		return err
	}
	if branch == "" {
		return s.whole(r.Mode, repo)
	}
	for _, spelling := range slices.Compact([]string{shortBranch(branch), branch}) {
		if err := s.pastedBranch(r.Mode, repo, spelling); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scope) pastedBranch(mode permission.Mode, repo, branch string) error {
	err := s.branch(mode, repo, branch)
	if start, _, cut := strings.Cut(branch, "#"); err == nil && cut && isBranchName(start) {
		return s.branch(mode, repo, start)
	}
	return err
}

func readRef(s *Scope, c Call, r *rule) error {
	repo, ref, err := calledRef(c, r)
	switch {
	case err != nil:
		return err
	case ref == "" || ref == "HEAD":
		return s.defaultBranch(r.Mode, repo)
	case len(ref) >= 4 && isHex(ref) || !isBranchName(ref) || ref[0] == '#': // a commit, of any branch
		return s.whole(r.Mode, repo)
	}
	return s.pastedBranch(r.Mode, repo, shortBranch(ref))
}

// defaultBranch is the repository, and the two names that its default branch is likely to have.
func (s *Scope) defaultBranch(mode permission.Mode, repo string) error {
	guess := Access{Mode: mode, LimitOnly: true}
	return cmp.Or(s.plain(mode, repo), s.addNamed(guess, repo+"/main"), s.addNamed(guess, repo+"/master"))
}

// readHead reads a pull request's head, which is in another user's fork if written user:branch.
func readHead(s *Scope, c Call, r *rule) error {
	repo, head, err := calledRef(c, r)
	if err != nil {
		return err
	}
	if user, branch, forked := strings.Cut(head, ":"); forked {
		if repo, err = repoResource(user, repo[strings.LastIndexByte(repo, '/')+1:]); err != nil {
			return err
		}
		head = branch
	}
	return s.branch(r.Mode, repo, shortBranch(head))
}

// readPasted touches nothing, but refuses an argument that would lead the request elsewhere.
func readPasted(_ *Scope, c Call, r *rule) error {
	return r.from.each(c.Args, func(text string) error {
		if changesURL(text, r.Refuse) {
			refused := strings.Join(append([]string{".."}, strings.Split(r.Refuse, "")...), " or ")
			return fmt.Errorf("the argument %q may not hold %s, which would change the server's request", r.from.name, refused)
		}
		return nil
	})
}

// readProjectItems reads the repository of each item that a batch names by its issue.
func readProjectItems(s *Scope, c Call, r *rule) error {
	var items []struct {
		Owner string `json:"item_owner"`
		Repo  string `json:"item_repo"`
	}
	err := c.Args.Decode("items", &items)
	for _, item := range items {
		if err == nil && item.Repo != "" {
			err = s.GitHub(item.Owner, item.Repo, "", r.Mode)
		}
	}
	return err
}

// readSearch reads whole trees if the rule says so, else the repositories themselves.
func readSearch(s *Scope, c Call, r *rule) error {
	query, err := r.from.one(c.Args)
	if err != nil {
		return err
	}
	if r.Tree {
		return s.search(query, AnyBranch)
	}
	// The archived server calls its query q and ignores owner and repo. The other ignores them beside any repo: qualifier.
	owner, ownerErr := c.Args.String("owner")
	repo, repoErr := c.Args.String("repo")
	if err := cmp.Or(ownerErr, repoErr); err != nil {
		return err
	}
	if r.from.name != "q" && owner != "" && repo != "" && !strings.Contains(query, "repo:") {
		if _, err := calledRepo(c.Args); err != nil {
			return err
		}
		query = "repo:" + owner + "/" + repo + " " + query
	}
	if c.Tool == "search_issues" && r.from.name != "q" && strings.ContainsAny(query, "\"\x00") {
		return cmp.Or(s.search(query, ""), s.search(semanticQuery(query), ""))
	}
	return s.search(query, "")
}

var searchQuotes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([-\w.]+:"[^"]*")|"`) })

// semanticQuery is an issue search as the server sends it to github.com. Only a qualifier's
// value keeps its quotes, so a quoted phrase can become an operator. A NUL becomes a quote.
func semanticQuery(query string) string {
	return strings.ReplaceAll(searchQuotes().ReplaceAllString(query, "$1"), "\x00", `"`)
}

// readRepoURI reads repo://owner/repo[/refs/heads/BRANCH | /refs/tags/TAG | /refs/pull/N/head | /sha/SHA]/contents/PATH.
func readRepoURI(s *Scope, c Call, r *rule) error {
	uri, err := r.from.one(c.Args)
	if err != nil {
		return err
	}
	rest, ok := strings.CutPrefix(uri, "repo://")
	if !ok {
		return ErrNoRule
	}
	parts := strings.SplitN(rest, "/", 7)
	if len(parts) < 3 || changesURL(unescape(rest), "?#") {
		return errors.New("the URI does not name a file in one repository")
	}
	repo, err := repoResource(unescape(parts[0]), unescape(parts[1]))
	switch {
	case err != nil:
		return err
	case parts[2] == "contents":
		return s.defaultBranch(r.Mode, repo)
	case len(parts) > 5 && parts[2] == "refs" && parts[3] == "heads" && parts[5] == "contents" && isBranchName(unescape(parts[4])):
		// The server joins the branch and the path, so the path can continue the branch's name.
		return s.whole(r.Mode, repo+"/"+unescape(parts[4]))
	case len(parts) > 5 && parts[2] == "refs" && (parts[3] == "tags" || parts[3] == "pull"):
		return s.plain(r.Mode, repo)
	}
	return s.whole(r.Mode, repo)
}
