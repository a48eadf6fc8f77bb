package project

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"time"

	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
)

const gitTimeout = 20 * time.Second

func (p Project) git(command string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	return safegit.Run(ctx, p.Root, command, args...)
}

// Tracks reports whether git tracks that name, or anything under it. Such a
// file came with the repository, not from the user.
func (p Project) Tracks(name string) (bool, error) {
	if !p.Git {
		return false, nil
	}
	out, err := p.git("ls-files", "--", ":(literal,icase)"+name)
	return out != "", err
}

// Branch returns the branch that is checked out, if any.
func (p Project) Branch() string {
	if !p.Git {
		return ""
	}
	name, _ := p.git("symbolic-ref", "--quiet", "--short", "HEAD")
	return name
}

// HasRevision reports whether name is a commit here, or a branch of origin.
func (p Project) HasRevision(name string) bool {
	return p.Resolve(name) != "" || p.Resolve("origin/"+name) != ""
}

// CommitsAfter counts a branch's commits that are newer than t. A branch that
// does not exist has none.
func (p Project) CommitsAfter(branch string, t time.Time) int {
	if !p.Git || branch == "" {
		return 0
	}
	out, _ := p.git("rev-list", "--count", "--max-age="+strconv.FormatInt(t.Unix()+1, 10), "refs/heads/"+branch, "--")
	count, _ := strconv.Atoi(out)
	return count
}

// Ignore keeps a state file out of git, and returns the file that it added a
// rule to, if one was needed. It prefers the clone's private list; a sandbox
// protects that, which leaves .gitignore. The caller holds the lock.
func (p Project) Ignore(stateFile string) (string, error) {
	if !p.Git || p.ignores(stateFile) {
		return "", nil
	}
	if private, err := p.git("rev-parse", "--git-path", "info/exclude"); err == nil {
		path := private
		if !filepath.IsAbs(path) {
			path = p.Path(private)
		}
		if addRule(Project{Root: filepath.Dir(filepath.Dir(path))}, "info/exclude") == nil && p.ignores(stateFile) {
			return private, nil
		}
	}
	return ".gitignore", addRule(p, ".gitignore")
}

// LeavesOut reports whether git ignores a file that it does not track.
func (p Project) LeavesOut(name string) bool {
	_, err := p.git("check-ignore", "--quiet", "--", name)
	return err == nil
}

func (p Project) ignores(name string) bool {
	_, err := p.git("check-ignore", "--quiet", "--no-index", "--", name)
	return err == nil
}

func addRule(dir Project, name string) error {
	content, err := dir.Read(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	newline := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		newline = "\r\n"
	}
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		content = append(content, newline...)
	}
	return dir.Replace(name, append(content, "# ceconv workflow state"+newline+StateFile("*")+newline...))
}
