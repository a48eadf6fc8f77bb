package project

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/hooks/builtin/safegit"
)

// Resolve returns the commit that a revision names, or "".
func (p Project) Resolve(revision string) string {
	if !p.Git || revision == "" {
		return ""
	}
	id, _ := p.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	return id
}

// Trunks returns the full names of the branches that work is merged into, both
// here and on each remote.
func (p Project) Trunks() []string {
	out, _ := p.git("for-each-ref", "--format=%(refname) %(symref)",
		"refs/remotes/*/HEAD", "refs/remotes/*/main", "refs/remotes/*/master", "refs/heads/main", "refs/heads/master")
	return strings.Fields(out)
}

// IsTrunk reports whether a local branch is among the trunks, or has the name of one.
func IsTrunk(trunks []string, branch string) bool {
	return slices.ContainsFunc(trunks, func(ref string) bool {
		rest, remote := strings.CutPrefix(ref, "refs/remotes/")
		_, name, _ := strings.Cut(rest, "/")
		return ref == "refs/heads/"+branch || remote && name == branch
	})
}

// Base returns the commit from which a feature that starts now is counted. On a
// branch of its own, that takes in the commits which were never pushed.
func (p Project) Base() string {
	if !p.Git {
		return ""
	}
	if trunks := p.Trunks(); !IsTrunk(trunks, p.Branch()) {
		if p.Resolve("@{upstream}") != "" {
			trunks = append(trunks, "@{upstream}")
		}
		if id, err := p.git("merge-base", append([]string{"HEAD"}, trunks...)...); err == nil {
			return id
		}
	}
	return p.Resolve("HEAD")
}

// CommitBefore returns the last commit of the checked-out branch that is older than t.
func (p Project) CommitBefore(t time.Time) string {
	if !p.Git {
		return ""
	}
	id, _ := p.git("rev-list", "-1", "--first-parent", "--min-age="+strconv.FormatInt(t.Unix()-1, 10), "HEAD", "--")
	return id
}

// A Commit is one entry of a log.
type Commit struct {
	ID    string
	At    time.Time
	Files []string // none for a merge
	Blobs []string // what each of them becomes
}

// Log returns the commits that git's revision arguments select, newest first.
func (p Project) Log(revisions ...string) ([]Commit, error) {
	out, err := p.git("log", slices.Concat(
		[]string{"-z", "--root", "--raw", "--no-abbrev", "--no-renames", "--diff-merges=off", "--format=%x01%H %ct"}, revisions, []string{"--"})...)
	var commits []Commit
	for entry := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 1 }) {
		header, changes, _ := strings.Cut(entry, "\x00")
		id, stamp, _ := strings.Cut(header, " ")
		seconds, _ := strconv.ParseInt(stamp, 10, 64)
		c := Commit{ID: id, At: time.Unix(seconds, 0)}
		for name, b := range rawChanges(changes) {
			c.Files, c.Blobs = append(c.Files, name), append(c.Blobs, b.id)
		}
		commits = append(commits, c)
	}
	return commits, err
}

// rawChanges yields each file of git's raw diff, and what it becomes.
func rawChanges(out string) iter.Seq2[string, blob] {
	return func(yield func(string, blob) bool) {
		for fields := safegit.Names(out); len(fields) > 1; fields = fields[2:] {
			change := strings.Fields(fields[0]) // both modes, then both objects
			if len(change) < 4 || !yield(fields[1], blob{change[1], change[3]}) {
				return
			}
		}
	}
}

// IsTouchUp reports whether files that a commit has differ in no more than a few
// lines in a later one or, with none given, in the work tree.
func (p Project) IsTouchUp(files []string, commit string, later ...string) bool {
	const few = 10 // added or removed
	args := slices.Concat([]string{"--numstat", "--no-renames", "--diff-filter=M", commit}, later, []string{"--"})
	for _, file := range files {
		args = append(args, ":(literal)"+file)
	}
	out, err := p.git("diff", args...)
	lines, modified := 0, 0
	for line := range strings.Lines(out) {
		var added, removed int
		if _, err := fmt.Sscan(line, &added, &removed); err == nil {
			lines, modified = lines+added+removed, modified+1
		}
	}
	return err == nil && modified == len(files) && lines <= few
}

// An Edit is a file that differs from the commit that is checked out.
type Edit struct {
	File    string
	Tracked bool
	Indexed bool // some of the edit is staged
	Staged  bool // all of it is
}

// Uncommitted returns the edits in the work tree, new files among them.
func (p Project) Uncommitted() ([]Edit, error) {
	out, err := p.git("status", "-z", "--porcelain", "--untracked-files=all", "--no-renames")
	var edits []Edit
	for _, entry := range safegit.Names(out) {
		if len(entry) > len("XY ") {
			edits = append(edits, Edit{File: entry[3:], Tracked: entry[0] != '?', Indexed: entry[0] != '?' && entry[0] != ' ', Staged: entry[1] == ' '})
		}
	}
	return edits, err
}

// Edited returns the files that differ from a commit, and the untracked ones.
// Without a commit, that is every file.
func (p Project) Edited(commit string) ([]string, error) {
	if commit == "" {
		return p.Files()
	}
	changed, err := p.git("diff", "-z", "--name-only", "--no-renames", commit, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := p.git("ls-files", "-z", "--others", "--exclude-standard")
	return safegit.Names(changed + untracked), err
}

// ReadAt returns a file as a commit has it.
func (p Project) ReadAt(commit, name string) (string, error) {
	return p.git("cat-file", "blob", "--end-of-options", commit+":"+name)
}

// MayBe reports whether "OWNER/REPO" may be this repository, or the one that it
// is a fork of. It is not if there are remotes, and none has that name.
func (p Project) MayBe(repo string) bool {
	out, _ := p.git("config", "--get-regexp", `^remote\..*\.url$`)
	return out == "" || strings.Contains(strings.ToLower(out), "/"+strings.TrimSuffix(strings.ToLower(path.Base(repo)), ".git"))
}
