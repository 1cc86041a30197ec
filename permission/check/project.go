package check

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"
	"syscall"

	"github.com/wombat/wombat/internal/hint"
	"github.com/wombat/wombat/permission"
	"github.com/wombat/wombat/permission/resolve"
)

// ProjectFile is the name of a project's own manifest, which can only restrict.
const ProjectFile = ".wombat.json"

// maxProjectFiles bounds the texts of project files that one run holds to.
const maxProjectFiles = 64

// projectFiles holds the project files in force: the project's, any between it and the directory that the agent
// started in, and every earlier text of them that the run has seen. Otherwise a switch to a branch with no such
// file, or a laxer one, would lift its restrictions.
type projectFiles struct {
	look resolve.Look[[]*permission.Policy]

	mu       sync.Mutex
	paths    []string
	seen     []projectFile
	recalled bool // Config.Remember has been asked for what the run saw before this Checker was made
}

type projectFile struct {
	text    []byte
	policy  *permission.Policy
	earlier *permission.Policy // the same, with comments which say that the file has changed since
}

func (p *projectFiles) find(start, project string) {
	for dir := start; ; dir = path.Dir(dir) {
		p.paths = append(p.paths, path.Join(dir, ProjectFile))
		if len(dir) <= len(project) {
			return
		}
	}
}

func (p *projectFiles) current(c *Checker) ([]*permission.Policy, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var onDisk, fresh [][]byte
	for _, name := range p.paths {
		text, err := resolve.ReadFile(c.world.FS, name, permission.MaxManifestBytes)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		if err == nil && !p.has(text) {
			_, err = permission.ParseManifest(text)
			fresh = append(fresh, text)
		}
		if err != nil {
			return nil, hint.Errorf("the project file %s is invalid: %w\n"+
				"hint: a person must fix it; `wombat check %[1]s` shows the fault", resolve.OSPath(name), err)
		}
		onDisk = append(onDisk, text)
	}
	if len(fresh) > 0 || !p.recalled {
		if err := p.remember(c, fresh); err != nil {
			return nil, err
		}
	}

	var policies []*permission.Policy
	for _, file := range p.seen {
		if slices.ContainsFunc(onDisk, func(text []byte) bool { return bytes.Equal(text, file.text) }) {
			policies = slices.Insert(policies, 0, file.policy) // a denial names the first that gives it
		} else {
			policies = append(policies, file.earlier)
		}
	}
	return policies, nil
}

func (p *projectFiles) has(text []byte) bool {
	return slices.ContainsFunc(p.seen, func(file projectFile) bool { return bytes.Equal(file.text, text) })
}

func (p *projectFiles) remember(c *Checker, texts [][]byte) (err error) {
	if len(p.seen)+len(texts) > maxProjectFiles {
		return hint.Errorf("this run has seen more than %d versions of %s\nhint: start a new session of the agent",
			maxProjectFiles, ProjectFile)
	}
	if c.config.Remember != nil {
		if texts, err = c.config.Remember(texts); err != nil {
			return err
		}
	}
	for _, text := range texts {
		if p.has(text) {
			continue
		}
		manifest, err := permission.ParseManifest(text)
		if err != nil {
			return hint.Errorf("an earlier %s of this run is invalid: %w\nhint: start a new session of the agent",
				ProjectFile, err)
		}
		manifest.Umask, manifest.Sudo = 0, permission.Sudo{}
		earlier := *manifest
		earlier.Grants = slices.Clone(manifest.Grants)
		for i := range earlier.Grants {
			earlier.Grants[i].Comment = "The file has changed since. What it said holds until the agent's session ends."
		}
		p.seen = append(p.seen, projectFile{text, c.bind(manifest), c.bind(&earlier)})
	}
	p.recalled = true
	return nil
}
