package egress

import (
	"crypto/x509"
	"encoding/pem"
	"maps"
	"os"
	"slices"
	"strings"
)

// Dir is where the proxy's own files lie inside the sandbox.
const Dir = "/run/wombat"

const (
	bundleFile = Dir + "/ca-bundle.crt" // the system's authorities, the user's and the run's
	extraFile  = Dir + "/ca.crt"        // only the user's and the run's
)

// Setup is what a sandbox must hold for its programs to work with the proxy.
type Setup struct {
	Files     map[string][]byte // by absolute path: over an existing file, or below Dir
	StandIns  map[string][]byte // by absolute path: in place of a file that the sandbox hides
	Env       []string          // "NAME=value" sets a variable, and "NAME" removes one
	GitConfig [][2]string       // keys and values
}

// bundleVariables name a file with every authority that a client trusts.
var bundleVariables = [...]string{
	"SSL_CERT_FILE", "GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE", "PIP_CERT",
	"CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE", "DENO_CERT", "HTTPLIB2_CA_CERTS", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
	"CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", "HEX_CACERTS_PATH",
}

// systemBundles are where distributions keep their authorities.
var systemBundles = [...]string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
	"/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
}

// Setup returns what the sandbox must hold. program is Wombat's own path.
func (p *Proxy) Setup(program string) (*Setup, error) {
	authority, err := p.authority()
	if err != nil {
		return nil, err
	}
	extra := slices.Concat(authority.pem, p.userAuthorities())
	setup := &Setup{
		Files: map[string][]byte{
			extraFile:          extra,
			bundleFile:         extra,
			"/etc/resolv.conf": []byte("nameserver " + proxyAddress.String() + "\n"),
		},
		Env: []string{"NODE_EXTRA_CA_CERTS=" + extraFile},
	}
	for _, path := range systemBundles {
		system, err := os.ReadFile(path)
		if err == nil {
			bundle := slices.Concat(extra, system)
			setup.Files[path], setup.Files[bundleFile] = bundle, bundle
			break
		}
	}
	for _, name := range bundleVariables {
		setup.Env = append(setup.Env, name+"="+bundleFile)
	}
	if err := setup.trustInJava(p.gateway.Home.User, p.gateway.Env); err != nil {
		return nil, err
	}
	// The user's proxy is used outside. Its address can hold a password.
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		setup.Env = append(setup.Env, name, strings.ToLower(name))
	}
	setup.addToolDefaults(p.gateway.Home, p.gateway.Env)
	setup.useOnlyDNS()
	setup.relaySSH(program)
	setup.Env = append(setup.Env, p.secrets.Variables()...)
	// Over HTTP/2, git 2.39 with curl 7.88 sometimes stops for good in the middle of a large push.
	setup.GitConfig = append(p.secrets.GitConfig(), [2]string{"http.version", "HTTP/1.1"})
	p.relaySigning(setup, program)
	p.addPackageSettings(setup)
	for _, service := range p.services {
		if err := service.Setup(setup); err != nil {
			return nil, err
		}
	}
	return setup, nil
}

// useOnlyDNS keeps the C library from asking systemd-resolved or mDNS, which are out of reach.
func (s *Setup) useOnlyDNS() {
	const path = "/etc/nsswitch.conf"
	text, err := os.ReadFile(path)
	if err != nil {
		return
	}
	lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "hosts:")
	})
	s.Files[path] = []byte(strings.Join(append(lines, "hosts: files dns\n"), "\n"))
}

// addPackageSettings stands in for the user's own files, which are hidden since they can hold tokens.
func (p *Proxy) addPackageSettings(setup *Setup) {
	files, env := p.secrets.Sources.Inside(Dir, p.secrets.ForSource)
	setup.Env = append(setup.Env, env...)
	maps.Copy(setup.Files, files)
	setup.StandIns = p.secrets.Sources.StandIns(p.secrets.ForSource)
}

// userAuthorities returns the certificates that the user's settings add to the system's.
// The files are never copied whole, since one may hold a private key too.
func (p *Proxy) userAuthorities() []byte {
	paths := append(p.secrets.Sources.CAFiles(), p.gateway.Env.Get("NODE_EXTRA_CA_CERTS"))
	for _, name := range bundleVariables {
		paths = append(paths, p.gateway.Env.Get(name))
	}
	slices.Sort(paths)
	var certificates []byte
	for _, path := range slices.Compact(paths) {
		if path == "" || slices.Contains(systemBundles[:], path) {
			continue
		}
		text, _ := os.ReadFile(path) // a client outside would not find it either
		for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				certificates = append(certificates, pem.EncodeToMemory(block)...)
			}
		}
	}
	return certificates
}

// trustedOutside returns the authorities by which the proxy verifies servers.
func (p *Proxy) trustedOutside() *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	pool.AppendCertsFromPEM(p.userAuthorities())
	return pool
}
