package check

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/wombat/wombat/permission/resolve"
)

// An activated virtual environment puts a directory of the project first on PATH. A .venv/bin/git would then be run in place
// of git, outside the sandbox, by the agent CLI and by the person. Installers add programs there too, so only some names ask.

const whyProgram = "it would be run in place of one of the system's programs, since its directory is on PATH"

var systemProgramDirs = [...]string{"/usr/bin", "/bin", "/usr/sbin", "/sbin", "/usr/local/bin", "/opt/homebrew/bin"}

// soughtPrograms are those that agent CLIs look for on PATH, and that the system may lack.
var soughtPrograms = [...]string{
	"git", "gh", "rg", "node", "npm", "npx", "bwrap", "lsb_release", "tmux", "code", "xclip", "xsel", "wl-copy", "wl-paste", "xdg-open",
}

// programDirsOf returns the project's directories that come before the system's on PATH, under their written and their real paths.
func programDirsOf(world *resolve.Scope, disk *follower) (dirs []string) {
	project, _ := disk.follow(world.Project)
	searched := strings.Split(world.Env.Get("PATH"), ":")
	for _, dir := range searched[:max(0, slices.Index(searched, "/usr/bin"), slices.Index(searched, "/bin"))] {
		if !path.IsAbs(dir) {
			dir = path.Join(world.Start, dir)
		}
		target, _ := disk.follow(dir)
		if resolve.IsBelow(dir, world.Project) || resolve.IsBelow(target, project) {
			dirs = append(dirs, path.Clean(dir), target)
		}
	}
	return dirs
}

// hidesProgram reports whether a new file would be found on PATH instead of one of the system's programs.
func hidesProgram(disk resolve.FS, programDirs []string, name string) bool {
	dir, program := path.Dir(name), path.Base(name)
	if !slices.Contains(programDirs, dir) || exists(disk, dir, program) {
		return false
	}
	return slices.Contains(soughtPrograms[:], program) || slices.ContainsFunc(systemProgramDirs[:], func(system string) bool {
		return exists(disk, system, program) && !isPythons(disk, system+"/"+program)
	})
}

// isPythons reports whether a program is Python or a script in it. Standing in for those is what a virtual environment is for.
func isPythons(disk resolve.FS, program string) bool {
	if strings.HasPrefix(path.Base(program), "python") {
		return true
	}
	file, err := disk.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 256)) // what cannot be read is not known to be Python
	first, _, _ := strings.Cut(string(start), "\n")
	return strings.HasPrefix(first, "#!") && strings.Contains(first, "python")
}
