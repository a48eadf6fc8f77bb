package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const gitTimeout = 20 * time.Second

// git runs a git command that only reads. A repository's config can name
// programs for git to run, so those that such a command could reach are turned
// off. Callers keep to commands that apply no filter: never status or diff.
func (p Project) git(args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", append([]string{
		"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
	}, args...)...)
	cmd.Dir = p.Root
	cmd.Env = append(cmd.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ := bytes.Cut(exit.Stderr, []byte("\n"))
		err = fmt.Errorf("git %s: %s (%w)", args[0], reason, err)
	}
	return strings.TrimSuffix(string(out), "\n"), err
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
	return p.Git && slices.ContainsFunc([]string{name, "origin/" + name}, func(revision string) bool {
		_, err := p.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
		return err == nil
	})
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
