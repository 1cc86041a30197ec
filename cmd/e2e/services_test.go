package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/wombat/wombat/testdata/testkit"
)

func TestRealArchivedGitHubServer(t *testing.T) {
	const who = `{"name":"","email":"","date":""}`
	s := newService(t, "github", "application/json", map[string]string{
		"":             `[]`,
		"/git/refs":    `{"ref":"","node_id":"","url":"","object":{"sha":"1","type":"commit","url":""}}`,
		"/git/trees":   `{"sha":"2","url":"","tree":[],"truncated":false}`,
		"/git/commits": `{"sha":"3","node_id":"","url":"","author":` + who + `,"committer":` + who + `,"message":"","tree":{"sha":"2","url":""},"parents":[]}`,
	})
	s.Servers(object{"github": object{"command": "mcp-server-github"}})
	s.start(26, "github/acme/api/main r---", "github/acme/api/feature/* rw--", "github/@me rw--")
	inRepo := func(args object) object {
		all := object{"owner": "acme", "repo": "api", "message": "m", "files": []object{{"path": "why?.md", "content": "a"}}}
		maps.Copy(all, args)
		return all
	}
	const repo = " /repos/acme/api/"
	s.allows("push_files", inRepo(object{"branch": "feature/x"}), "w github/acme/api/feature/x", "GET"+repo+"git/refs/heads/feature/x",
		"POST"+repo+`git/trees {"tree":[{"path":"why?.md"`, "POST"+repo+"git/commits", "PATCH"+repo+`git/refs/heads/feature/x {"sha":"3"`).WantOK(t)
	s.denies("push_files", inRepo(object{"branch": "main"}), "write on github/acme/api/main")
	s.denies("push_files", inRepo(object{"branch": "feature/../main"}), `"branch"`)
	s.denies("merge_pull_request", inRepo(object{"pull_number": 1}), "write on github/acme/api")

	s.allows("get_file_contents", inRepo(object{"path": "docs", "branch": "feature/x"}), "r github/acme/api/feature/x", "GET"+repo+"contents/docs?ref=feature/x").WantOK(t)
	s.denies("get_file_contents", inRepo(object{"path": "docs", "ref": "feature/x"}), "read on github/acme/api")
	s.allows("create_repository", object{"name": "new", "organization": "acme"}, "w github/@me/repositories", `POST /user/repos {"name":"new"}`)
}

func TestRealSlackServer(t *testing.T) {
	s := newService(t, "slack", "application/json", map[string]string{"": `{"ok":true}`})
	s.Env = append(s.Env, "SLACK_BOT_TOKEN=sample", "SLACK_TEAM_ID=T01")
	s.start(8, "slack r---", "slack/C01DEV rw--", "slack/C01HR ----")
	s.allows("slack_post_message", object{"channel_id": "C01DEV", "text": "hi", "channel": "C01HR"}, "w slack/C01DEV",
		`POST /api/chat.postMessage {"channel":"C01DEV","text":"hi"}`).WantOK(t, `"ok":true`)
	s.allows("slack_get_thread_replies", object{"channel_id": "C01ALL", "thread_ts": "1&channel=C01HR"}, "r slack/C01ALL",
		"GET /api/conversations.replies?channel=C01ALL&ts=1%26channel%3DC01HR")
	s.allows("slack_get_user_profile", object{"user_id": "U01"}, "r slack/@users/U01", "GET /api/users.profile.get?user=U01&")
	s.denies("slack_add_reaction", object{"channel_id": "C01ALL", "timestamp": "1", "reaction": "eyes"}, "write on slack/C01ALL")
	s.denies("slack_get_channel_history", object{"channel_id": "#hr"}, "slack/C01HR")
}

const braveResults = `{"web":{"results":[{"title":"Wombats","description":"","url":"https://example.com/"}]}}`

func TestRealBraveServer(t *testing.T) {
	s := newService(t, "brave", "application/json", map[string]string{"": braveResults})
	s.Env = append(s.Env, "BRAVE_API_KEY=sample")
	s.start(8, "brave/search r---")
	s.allows("brave_web_search", object{"query": "wombat"}, "r brave/search", "GET /res/v1/web/search?q=wombat&").WantOK(t, "Wombats")
	s.denies("brave_web_search", object{"query": "wombat", "goggles": "\u00a0https://example.com/rules"}, "read on web/example.com/rules")
}

func TestRealArchivedBraveServer(t *testing.T) {
	s := newService(t, "brave", "application/json", map[string]string{"": braveResults})
	s.Env = append(s.Env, "BRAVE_API_KEY=sample")
	s.Servers(object{"brave": object{"command": "mcp-server-brave-search"}})
	s.start(2, "brave/search r---")
	s.allows("brave_web_search", object{"query": "wombat"}, "r brave/search", "GET /res/v1/web/search?q=wombat&").WantOK(t, "Wombats")
}

func TestRealNotionServer(t *testing.T) {
	s := newService(t, "notion", "application/json", map[string]string{"": `{"object":"page"}`})
	s.Env = append(s.Env, "NOTION_TOKEN=sample", "BASE_URL="+s.URL)
	s.start(24, "notion r---", "notion/aa rw--", "notion/bb ----", "notion/cc rw-d")
	s.allows("API-post-page", object{"parent": `{"page_id":"aa"}`}, "w notion/aa", `POST /v1/pages {"parent":{"page_id":"aa"}}`).WantOK(t, "page")
	s.allows("API-retrieve-a-page-property", object{"page_id": "aa", "property_id": "../../bb"}, "r notion/aa", "GET /v1/pages/aa/properties/..%2F..%2Fbb")
	s.allows("API-delete-a-block", object{"block_id": "cc"}, "d notion/cc", "DELETE /v1/blocks/cc")
	s.denies("API-move-page", object{"page_id": "aa", "parent": `{"page_id":"bb"}`}, "write on notion/bb")
	s.denies("API-patch-page", object{"page_id": "aa", "in_trash": true}, "delete on notion/aa")
	s.denies("API-update-a-data-source", object{"data_source_id": "aa", "properties": object{"Pay": nil}}, "delete on notion/aa")
}

func TestRealFetchServer(t *testing.T) {
	// Plain text, since the server's first HTML page makes it download a converter.
	s := newService(t, "fetch", "text/plain", map[string]string{"": "a page"})
	testkit.Program(t, "mcp-server-fetch")
	s.start(1, "web/"+s.Host+"/open r---")
	s.allows("fetch", object{"url": s.URL + `/shut\%2e%2e\open`}, "r web/"+s.Host+"/open", "GET /robots.txt", "GET /open").WantOK(t, "a page")
	s.denies("fetch", object{"url": s.URL + "/open/%2e%2e/shut"}, s.Host+"/shut")

	prompt := func(path string) *mcpMessage {
		return s.client.Request("prompts/get", object{"name": "fetch__fetch", "arguments": object{"url": s.URL + path}})
	}
	prompt("/shut").WantFailure(t, s.Host+"/shut")
	prompt("/shut/%2e%2e/open").WantFailure(t, "unlike a browser")
	prompt("/open").WantOK(t)
	wantList(t, s.sent(), "GET /open")
}

func TestRealPuppeteerServer(t *testing.T) {
	s := newService(t, "puppeteer", "text/html", map[string]string{"": `<link rel="icon" href="data:,">
		<button onclick="const r = new XMLHttpRequest(); r.open('POST', '', false); r.send()">Save</button>`})
	browser := filepath.Join(t.TempDir(), "browser")
	const script = "#!/bin/sh\nexec %q --no-sandbox --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \"$@\"\n"
	must(t, os.WriteFile(browser, fmt.Appendf(nil, script, testkit.Program(t, "chromium")), 0o700))
	s.Env = append(s.Env, "PUPPETEER_EXECUTABLE_PATH="+browser)
	site := "web/" + s.Host
	s.start(7, site+"/docs r---", site+"/form rwx-")
	button := object{"selector": "button"}

	s.allows("puppeteer_navigate", object{"url": s.URL + `/shut\%2e%2e\docs`}, "r "+site+"/docs", "GET /docs").WantOK(t)
	s.denies("puppeteer_click", button, "write on "+site+"/docs")
	s.denies("puppeteer_navigate", object{"url": s.URL + "/shut"}, "read on "+site+"/shut")
	s.allows("puppeteer_navigate", object{"url": s.URL + "/form"}, "r "+site+"/form", "GET /form").WantOK(t)
	s.allows("puppeteer_click", button, "w "+site+"/form", "POST /form").WantOK(t)
	s.allows("puppeteer_evaluate", object{"script": "location.href"}, "x "+site+"/form").WantOK(t, s.URL+"/form")
}
