package ship

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/shell"
)

// mayEdit reports whether c itself may change the code in the work tree. A
// program that is not known here may, as a formatter does.
func mayEdit(c shell.Command, repo Repo) bool {
	writesCode := slices.ContainsFunc(c.Writes(), func(change shell.Change) bool {
		file, known := change.Target.Path(change.Dir)
		return !change.Target.Temporary && (!known || repo.IsCode(file))
	})
	if writesCode {
		return true
	}
	c.Redirects, c.Assigns = nil, nil
	switch name := c.Name(); {
	case c.ReadsOnly(), len(c.Runs) > 0, len(c.Writes()) > 0, slice.Among(name, "ceconv gh mkdir mktemp export unset"):
		return false
	case name == "git":
		git := c.AsGit()
		return git.Sub == "apply" || git.Sub == "stash" && len(git.Args) > 0 && slice.Among(git.Args[0].Text, "pop apply")
	}
	return true
}

// A Selection is the uncommitted edits that a line stages or commits.
type Selection struct {
	picks   []pick
	staged  bool // what is staged already is part of it
	unsure  bool // it may take more than its picks
	onlyNew bool // the edits of tracked files are put aside first
}

// A pick is the edits of a file, a folder or a pattern. With no path, it is those of all files.
type pick struct {
	path      string
	untracked bool // it takes new files too
}

// IsEmpty reports whether nothing is committed.
func (s Selection) IsEmpty() bool { return !s.staged && !s.unsure && len(s.picks) == 0 }

// MayTake reports whether any edit of a file may be part of the selection. Indexed
// says that some of it is staged.
func (s Selection) MayTake(file string, tracked, indexed bool) bool {
	return s.unsure || s.Takes(file, tracked, indexed)
}

// Takes reports whether all edits of a file are part of the selection.
func (s Selection) Takes(file string, tracked, staged bool) bool {
	if tracked && s.onlyNew {
		return false
	}
	return staged && s.staged || slices.ContainsFunc(s.picks, func(p pick) bool {
		return (tracked || p.untracked) && p.matches(file)
	})
}

func (p pick) matches(file string) bool {
	for ; p.path != "" && file != p.path; file = path.Dir(file) {
		if ok, _ := path.Match(p.path, file); ok || file == path.Dir(file) {
			return ok
		}
	}
	return true
}

// add notes what a "git add" stages.
func (s *Selection) add(git shell.Git) {
	args := shell.Flags{}.Parse(git.Args)
	switch untracked := !args.Has("-u", "--update"); {
	case args.Has("-n", "--dry-run"):
	case args.Has("-p", "--patch", "-i", "--interactive", "-N", "--intent-to-add", "--pathspec-from-file"):
		s.unsure = true
	case len(args.Operands) == 0 && args.Has("-A", "--all", "-u", "--update"):
		s.picks = append(s.picks, pick{untracked: untracked})
	default:
		s.pick(git.Dir, args.Operands, untracked)
	}
}

// with returns s and what a "git commit" takes, after the line has staged added.
func (s Selection) with(added Selection, git shell.Git) Selection {
	args := shell.Flags{Valued: "mFCct", Attached: "Su", Long: "message file author date fixup squash trailer reuse-message"}.Parse(git.Args)
	s.picks, s.unsure = slices.Clone(s.picks), s.unsure || added.unsure
	if s.pick(git.Dir, args.Operands, false); len(args.Operands) > 0 && !args.Has("-i", "--include") {
		s.unsure = s.unsure || !added.IsEmpty() // it takes only those, of which some may be new
		return s
	}
	if args.Has("-a", "--all") {
		s.picks = append(s.picks, pick{})
	}
	s.picks, s.staged = append(s.picks, added.picks...), true
	return s
}

// pick adds what git's pathspecs take.
func (s *Selection) pick(dir string, specs []shell.Word, untracked bool) {
	var picks []pick
	for _, spec := range specs {
		file, known := spec.Path(dir)
		if spec.Text == ":/" {
			file = ""
		} else if !known || strings.HasPrefix(spec.Text, ":") { // it may leave files out
			s.unsure = true
			return
		}
		picks = append(picks, pick{file, untracked})
	}
	s.picks = append(s.picks, picks...)
}
