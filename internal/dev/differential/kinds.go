package differential

import (
	"os"
	"path/filepath"
)

// A Kind is a kind of project: what is done to an empty repository before the
// plugins are installed, and after. Either may be nil.
type Kind struct {
	Name          string
	Before, After func(*Run)
}

// The kinds of project in which people work.
var (
	Spaces = Kind{Name: "spaces", Before: func(r *Run) {
		dir := r.beside("Ann's проект 日本語")
		r.must(os.Rename(r.Dir, dir))
		r.Dir = dir
	}}
	Linked = Kind{Name: "link", Before: func(r *Run) {
		r.must(os.Symlink(r.Dir, r.beside("link")))
		r.Dir = r.beside("link")
	}}
	Subfolder = Kind{Name: "subfolder", Before: func(r *Run) {
		r.Subfolder = "packages/web"
		r.Write(map[string]string{"package.json": `{"type": "module"}`})
	}}
	NoGit = Kind{Name: "no-git", Before: func(r *Run) { r.NoGit() }}
	CRLF  = Kind{Name: "crlf-clone", After: func(r *Run) {
		r.Commit()
		r.Git("clone", "--quiet", "--config", "core.autocrlf=true", ".", r.beside("clone"))
		r.Dir = r.beside("clone")
	}}
	Worktree = Kind{Name: "worktree", After: func(r *Run) {
		r.Commit()
		r.Git("worktree", "add", "--quiet", r.beside("worktree"))
		r.Main, r.Dir = r.Dir, r.beside("worktree")
	}}
)

// Kinds returns every kind of project but the plain repository.
func Kinds() []Kind { return []Kind{Spaces, Linked, Subfolder, NoGit, CRLF, Worktree} }

// Commit commits all that git does not ignore.
func (r *Run) Commit() {
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=Start")
}

func (r *Run) beside(name string) string { return filepath.Join(filepath.Dir(r.Dir), name) }

func (r *Run) must(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}
