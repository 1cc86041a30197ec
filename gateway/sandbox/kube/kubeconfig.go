package kube

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wombat/wombat/gateway/sandbox/internal/lease"
	"github.com/wombat/wombat/internal/hint"
)

const checkKubeconfig = "a person can run `kubectl config view` to see why"

// file is a kubeconfig as it is written.
type file struct {
	CurrentContext string `yaml:"current-context"`
	Clusters       []struct {
		Name    string
		Cluster cluster
	}
	Users []struct {
		Name string
		User user
	}
	Contexts []struct {
		Name    string
		Context struct{ Cluster, User, Namespace string }
	}
}

type cluster struct {
	Server     string
	ServerName string `yaml:"tls-server-name"`
	Insecure   bool   `yaml:"insecure-skip-tls-verify"`
	CAFile     string `yaml:"certificate-authority"`
	CAData     string `yaml:"certificate-authority-data"`
	ProxyURL   string `yaml:"proxy-url"`
	Extensions []struct {
		Name      string
		Extension any
	}

	dir string // where its relative paths start
}

type user struct {
	CertificateFile    string `yaml:"client-certificate"`
	CertificateData    string `yaml:"client-certificate-data"`
	KeyFile            string `yaml:"client-key"`
	KeyData            string `yaml:"client-key-data"`
	Token              string
	TokenFile          string `yaml:"tokenFile"`
	Username, Password string
	As                 string
	AsUID              string              `yaml:"as-uid"`
	AsGroups           []string            `yaml:"as-groups"`
	AsExtra            map[string][]string `yaml:"as-user-extra"`
	AuthProvider       struct {
		Config map[string]string
	} `yaml:"auth-provider"`
	Exec *plugin

	dir string
}

// kubeconfig is the user's files, merged as kubectl merges them: the first to define a name wins.
type kubeconfig struct {
	current  string
	contexts map[string]*kubeContext
	byHost   map[string]*kubeContext
}

// kubeContext is a cluster, and who the user is there.
type kubeContext struct {
	name, namespace string
	cluster         cluster
	server          *url.URL // with no slash at its end
	fault           error    // why it cannot be used

	paths    []string // the kubeconfigs, in which a person may renew the user's login
	userName string
	session  lease.Lease[*session]
}

// merged is the entries of several files.
type merged struct {
	file
	clusters map[string]cluster
	users    map[string]user
}

func merge(paths []string) (*merged, error) {
	all := &merged{clusters: map[string]cluster{}, users: map[string]user{}}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var f file
		if err != nil || yaml.Unmarshal(text, &f) != nil { // the parser's error could quote a token
			return nil, hint.Errorf("the kubeconfig %s cannot be read\nhint: %s", path, checkKubeconfig)
		}
		all.CurrentContext = cmp.Or(all.CurrentContext, f.CurrentContext)
		all.Contexts = append(all.Contexts, f.Contexts...)
		for _, entry := range f.Clusters {
			entry.Cluster.dir = filepath.Dir(path)
			keepFirst(all.clusters, entry.Name, entry.Cluster)
		}
		for _, entry := range f.Users {
			entry.User.dir = filepath.Dir(path)
			keepFirst(all.users, entry.Name, entry.User)
		}
	}
	return all, nil
}

func keepFirst[T any](entries map[string]T, name string, entry T) {
	if _, taken := entries[name]; !taken {
		entries[name] = entry
	}
}

const unreadable = "unreadable-kubeconfig"

// load never fails, since most commands need no cluster. A file that is damaged becomes a context that says so.
func load(paths []string) *kubeconfig {
	config := &kubeconfig{contexts: map[string]*kubeContext{}, byHost: map[string]*kubeContext{}}
	all, err := merge(paths)
	if err != nil {
		all = &merged{file: file{CurrentContext: unreadable}}
		config.contexts[all.CurrentContext] = &kubeContext{name: all.CurrentContext, fault: err}
	}
	config.current = all.CurrentContext
	for _, entry := range all.Contexts {
		c := &kubeContext{
			name: entry.Name, namespace: entry.Context.Namespace, cluster: all.clusters[entry.Context.Cluster],
			paths: paths, userName: entry.Context.User,
		}
		c.server, c.fault = serverOf(c)
		keepFirst(config.contexts, c.name, c)
	}
	for _, c := range config.contexts {
		config.byHost[c.host()] = c
	}
	return config
}

func serverOf(c *kubeContext) (*url.URL, error) {
	address := strings.TrimRight(c.cluster.Server, "/")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	server, err := url.Parse(address)
	if err != nil || server.Hostname() == "" {
		return nil, hint.Errorf("the context %s has no server\nhint: %s", c.name, checkKubeconfig)
	}
	return server, nil
}

// inDir returns a path that a kubeconfig in dir names.
func inDir(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
