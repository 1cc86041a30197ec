package resolve

import (
	"fmt"
	"path"
	"strings"

	"github.com/wombat/wombat/permission"
)

// serverPath reads a path as the servers do, which remove ".." before they follow links.
func (s *Scope) serverPath(name string) (string, error) {
	file, err := s.Expand(name)
	return path.Clean(file), err
}

// pathArg returns a path argument, and forwards it absolute so that the server opens what was checked.
func (s *Scope) pathArg(args Args, arg string) (string, error) {
	value, err := args.Value(arg)
	if err != nil {
		return "", err
	}
	if value.Kind() != '"' {
		return "", fmt.Errorf("the argument %q must be a string", arg)
	}
	name := unquote(value)
	file, err := s.serverPath(name)
	if err != nil || OSPath(file) == name {
		return file, err
	}
	return file, s.rewrite(arg, OSPath(file))
}

func readFiles(s *Scope, c Call, r *rule) error {
	access := Access{Mode: r.Mode}
	if r.Tree {
		access.Walk = &Walk{FollowLinks: true}
	}
	if len(r.from.steps) > 1 {
		return s.pathList(c.Args, r.from, access)
	}
	if value, err := c.Args.Value(r.from.name); r.from.optional && (value == nil || string(value) == `""`) {
		return err
	}
	var err error
	access.Path, err = s.pathArg(c.Args, r.from.name)
	s.Add(access)
	return err
}

// pathList is pathArg for a list of paths.
func (s *Scope) pathList(args Args, list field, access Access) error {
	var files []string
	err := list.each(args, func(name string) (err error) {
		access.Path, err = s.serverPath(name)
		s.Add(access)
		files = append(files, OSPath(access.Path))
		return err
	})
	if err != nil || files == nil {
		return err
	}
	return s.rewrite(list.steps[0], files)
}

// readNewDirectory includes the missing parents, which the server makes too.
func readNewDirectory(s *Scope, c Call, r *rule) error {
	dir, err := s.pathArg(c.Args, r.from.name)
	if err != nil {
		return err
	}
	if strings.Count(dir, "/") > maxNewDepth {
		return fmt.Errorf("a new directory is more than %d levels deep", maxNewDepth)
	}
	s.Add(Access{Path: dir, Mode: r.Mode})
	if _, err := s.FS.Stat("/"); err != nil {
		return nil //nolint:nilerr // with no disk to look at, every parent would seem missing
	}
	for dir = path.Dir(dir); dir != "/"; dir = path.Dir(dir) {
		if _, err := s.FS.Lstat(dir); err == nil {
			break
		}
		s.Add(Access{Path: dir, Mode: r.Mode})
	}
	return nil
}

const maxNewDepth = 256

// readMove follows a link given as the source, since the server moves its target.
func readMove(s *Scope, c Call, _ *rule) error {
	source, err := s.pathArg(c.Args, "source")
	if err != nil {
		return err
	}
	destination, err := s.pathArg(c.Args, "destination")
	s.Add(Access{Path: source, Mode: permission.Read | permission.Delete, Walk: &Walk{}})
	s.Add(Access{Path: destination, Mode: permission.Write, Walk: &Walk{From: source}})
	return err
}
