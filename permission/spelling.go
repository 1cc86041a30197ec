package permission

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// respell rewrites a pattern in the spelling that resolvers give resources, so
// that a restriction holds however its author wrote it.
func (p *pattern) respell() error {
	p.segments[0] = strings.ToLower(strings.TrimSpace(p.segments[0]))
	if p.segments[0] == anyDepth { // "**/.env" covers files too
		return respellPath(p)
	}
	if respell := namespaceNamed(p.segments[0]).respell; respell != nil {
		return respell(p)
	}
	return nil
}

func respellRepository(p *pattern) error {
	s := p.segments
	for i := 1; i < min(len(s), 3) && s[i] != anyDepth; i++ {
		s[i] = strings.ToLower(s[i])
		if i == 2 && s[i] != ".git" {
			s[i] = strings.TrimSuffix(s[i], ".git")
		}
	}
	return nil
}

func respellCommand(p *pattern) error {
	if strings.Contains(p.at(1), " ") {
		return errors.New(`words are separated by /, as in "shell/git/push"`)
	}
	for i, word := range p.segments {
		if word == "." || word == ".." {
			p.segments[i] = Segment(word)
		}
	}
	return nil
}

// respellVariable spells a name as VariableResource does. People also write it as the shell does: $NAME or ${NAME}.
func respellVariable(p *pattern) error {
	if name := strings.Trim(p.at(1), "${}"); name != "" {
		p.segments[1] = strings.ToUpper(name)
	}
	return nil
}

func respellTool(p *pattern) error {
	if strings.EqualFold(p.at(1), anyMCPServer) {
		p.segments[1], p.qualifier = "*", anyMCPServer
	} else if len(p.segments) > 1 && !matchGlob(p.segments[1], nativeServer) {
		p.qualifier = anyMCPServer
	}
	return nil
}

func respellChannel(p *pattern) error {
	if len(p.at(1)) > 1 {
		p.segments[1] = strings.TrimPrefix(p.segments[1], "#")
	}
	return nil
}

// respellEntity takes a further / as part of the name, since an entity has nothing below it.
func respellEntity(p *pattern) error {
	name := strings.TrimSuffix(strings.Join(p.segments[1:], "/"), "/"+anyDepth)
	if strings.Contains(name, "/") && !strings.Contains(name, anyDepth) {
		p.segments = []string{p.segments[0], Segment(name)}
	}
	return nil
}

func respellNotionID(p *pattern) error {
	for i, segment := range p.segments {
		id := strings.ToLower(strings.ReplaceAll(segment, "-", ""))
		if len(id) == 32 && strings.Trim(id, "0123456789abcdef") == "" {
			p.segments[i] = id
		}
	}
	return nil
}

func respellPath(p *pattern) error {
	for i, segment := range p.segments {
		switch name := strings.Trim(segment, "${}"); {
		case strings.Contains(segment, `\`):
			return errors.New(`segments are separated by /, on Windows too, and \ escapes nothing`)
		case i == 1 && segment[0] == '$' && strings.EqualFold(name, "PROJECT"):
			p.segments[i] = projectAnchor
		case i == 1 && segment[0] == '$' && strings.EqualFold(name, "HOME"):
			p.segments[i] = homeAnchor
		case i == 1 && segment != homeAnchor && strings.ContainsAny(segment[:1], "$~"), segment == projectAnchor:
			return errors.New(`only ~ and $PROJECT are expanded, and only right after "filesystem/"`)
		default:
			p.segments[i] = norm.NFC.String(segment)
		}
	}
	return nil
}

func respellURL(p *pattern) error {
	if len(p.segments) < 2 {
		return nil
	}
	host, port := splitPort(p.segments[1])
	if port != "" && port != "*" {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || host == anyDepth {
			return errors.New("a port is one number after a host; an IPv6 address goes in [ ]")
		}
		p.qualifier = strconv.FormatUint(number, 10)
	}
	host, err := respellHost(host)
	if err != nil {
		return err
	}
	p.segments[1] = host
	if slices.ContainsFunc(p.segments, func(s string) bool { return strings.ContainsAny(s, "?#") }) {
		return errors.New("a query or fragment is not part of a resource; leave it out")
	}
	return nil
}

func respellHost(host string) (string, error) {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	// A name in ASCII that ends in a letter past x is neither an address nor international.
	if host != "" && isASCII(host) && (isWild(host) || strings.IndexByte("ghijklmnopqrstuvwyz", host[len(host)-1]) >= 0) {
		return host, nil
	}
	if wildcards, rest, ok := strings.Cut(host, "*."); ok && isASCII(wildcards) {
		rest, err := respellHost(rest)
		return wildcards + "*." + rest, err
	}
	u, err := whatwg.Parse("http://" + host)
	if err != nil {
		return "", fmt.Errorf("%q is not a host", host)
	}
	if addr, err := netip.ParseAddr(strings.Trim(u.Hostname(), "[]")); err == nil && addr.Is4In6() {
		return addr.Unmap().String(), nil
	}
	return u.Hostname(), nil
}

func splitPort(hostPort string) (host, port string) {
	if i := strings.LastIndexByte(hostPort, ':'); i > strings.LastIndexByte(hostPort, ']') {
		return hostPort[:i], hostPort[i+1:]
	}
	return hostPort, ""
}

// branchAlias returns a github pattern without refs/heads/ or heads/, if it has either.
func (p pattern) branchAlias() (pattern, bool) {
	end := 3
	if p.at(end) == "refs" {
		end++
	}
	if p.at(0) != "github" || p.at(end) != "heads" || p.at(end+1) == "" {
		return p, false
	}
	return pattern{segments: slices.Concat(p.segments[:3], p.segments[end+1:])}, true
}

// hostAddress returns the address that a host spells, with or without brackets. Most hosts are names, and it tells
// those by their last letter, since a parser's error costs more than a decision.
func hostAddress(host string) (address netip.Addr, isAddress bool) {
	endsInDigit := host != "" && host[len(host)-1] >= '0' && host[len(host)-1] <= '9'
	if !endsInDigit && !strings.ContainsAny(host, ":[]") {
		return address, false
	}
	address, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return address, err == nil
}

// IsPrivateHost reports whether a host is this machine or on a network that the public cannot reach.
func IsPrivateHost(host string) bool {
	addr, isAddress := hostAddress(host)
	if !isAddress {
		switch dot := strings.LastIndexByte(host, '.'); host[dot+1:] {
		case "localhost", "localdomain", "local", "internal":
			return true
		default:
			return dot < 0 || strings.HasSuffix(host, ".home.arpa")
		}
	}
	addr = addr.Unmap()
	if bytes := addr.As16(); addr.Is4() && (bytes[12] == 0 || bytes[12] == 100 && bytes[13]>>6 == 1) {
		return true // "this network", and the carrier range that VPNs use
	}
	return !addr.IsGlobalUnicast() || addr.IsPrivate()
}

// FoldCase returns the one spelling of a path on a volume that ignores case.
func FoldCase(path string) string {
	if isASCII(path) {
		return strings.ToLower(path)
	}
	return norm.NFC.String(cases.Fold().String(norm.NFD.String(path)))
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x80 })
}
