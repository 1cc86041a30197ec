package resolve

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/wombat/wombat/permission"
)

// maxURLBytes bounds a URL up to its query. Servers refuse far shorter ones.
const maxURLBytes = 32 << 10

// URL reports an access to an absolute URL, read as a browser reads it. A file: URL is a file.
func (s *Scope) URL(raw string, mode permission.Mode) error {
	u, err := parseURL(raw)
	if err != nil {
		return err
	}
	return s.parsedURL(u, mode)
}

// parseURL's errors never repeat the URL, which may hold a secret.
func parseURL(raw string) (*whatwg.Url, error) {
	if end := strings.IndexAny(raw, "?#"); end >= 0 {
		raw = raw[:end+1]
	}
	if len(raw) > maxURLBytes {
		return nil, fmt.Errorf("a URL is longer than %d bytes before its query", maxURLBytes)
	}
	u, err := whatwg.Parse(raw)
	if err != nil {
		return nil, errors.New("a URL cannot be read; write it in full, as in https://example.com/page")
	}
	return u, nil
}

func (s *Scope) parsedURL(u *whatwg.Url, mode permission.Mode) error {
	if u.Scheme() == "file" {
		return s.fileURL(u, mode)
	}
	if defaultPort(u.Scheme()) == "" {
		return fmt.Errorf("a %.20s: URL names nothing that a grant could cover", u.Scheme())
	}
	host, err := hostOf(u)
	if err != nil {
		return err
	}
	return s.web(location{u.Scheme(), host, u.Port(), u.Pathname()}, Access{Mode: mode})
}

// location is a URL whose host is in its one spelling. Its port may be "", and its path is escaped.
type location struct{ scheme, host, port, path string }

// web reports an access at a location, under each reading of its path.
func (s *Scope) web(at location, access Access) error {
	access.Port = defaultPort(at.scheme)
	if at.port != "" && at.port != access.Port {
		at.host, access.Port = at.host+":"+at.port, ""
	}
	for _, reading := range pathReadings(at.path) {
		if err := s.addNamed(access, "web/"+at.host+reading); err != nil {
			return err
		}
	}
	return nil
}

func defaultPort(scheme string) string {
	switch scheme {
	case "http", "ws":
		return "80"
	case "https", "wss":
		return "443"
	case "ftp":
		return "21"
	case "ftps":
		return "990"
	case "ssh", "sftp", "scp":
		return "22"
	case "rsync":
		return "873"
	case "git":
		return "9418"
	}
	return ""
}

func hostOf(u *whatwg.Url) (string, error) {
	if !u.IsSpecialScheme() {
		var err error // only the schemes of the web have their hosts normalized
		if u, err = parseURL("http://" + u.Hostname()); err != nil {
			return "", err
		}
	}
	host := strings.TrimRight(u.Hostname(), ".")
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil && addr.Is4In6() {
		return addr.Unmap().String(), nil
	}
	if host == "" {
		return "", errors.New("a URL has no host")
	}
	return host, nil
}

// pathReadings returns a URL's path with its escapes decoded. Web servers disagree on whether
// an escaped slash separates segments and whether ";" starts parameters, so both readings count.
func pathReadings(escaped string) []string {
	isPlain := strings.HasPrefix(escaped, "/") && consistsOf(escaped, "/-_.@") && path.Clean(escaped) == escaped
	if isPlain {
		return []string{strings.TrimSuffix(escaped, "/")}
	}
	var strict, loose strings.Builder
	for segment := range strings.SplitSeq(escaped, "/") {
		if segment == "" {
			continue
		}
		text := unescape(segment)
		strict.WriteString("/" + permission.Segment(text))
		for part := range strings.SplitSeq(strings.ReplaceAll(text, `\`, "/"), "/") {
			part, _, _ = strings.Cut(part, ";")
			part, _, _ = strings.Cut(part, "\x00")
			loose.WriteString("/" + part)
		}
	}
	if other := strings.TrimSuffix(path.Clean("/"+loose.String()), "/"); other != strict.String() {
		return []string{strict.String(), other}
	}
	return []string{strict.String()}
}

// unescape decodes each percent escape, and keeps a "%" that starts none.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var decoded strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+3 <= len(text) {
			if char, err := url.PathUnescape(text[i : i+3]); err == nil {
				decoded.WriteString(char)
				i += 2
				continue
			}
		}
		decoded.WriteByte(text[i])
	}
	return decoded.String()
}

func (s *Scope) fileURL(u *whatwg.Url, mode permission.Mode) error {
	if u.Hostname() != "" {
		return errors.New("a file: URL names another machine")
	}
	file, err := s.Join(s.Dir, unescape(u.Pathname()))
	if err == nil {
		s.Add(Access{Path: file, Mode: mode})
	}
	return err
}
