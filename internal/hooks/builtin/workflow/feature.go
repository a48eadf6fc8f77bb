package workflow

import (
	"slices"

	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
	"github.com/ceconv/ceconv/internal/shell"
)

// A Feature is a state file, as seen from one work tree of its repository.
type Feature struct {
	state.File
	from    project.Project
	named   bool // a command needs --feature to find it from there
	visited bool // that work tree is another session's, so the feature's code is not in it
}

func featuresIn(p project.Project) []Feature {
	var features []Feature
	files := state.Active(p)
	for _, file := range files {
		features = append(features, Feature{File: file, from: p, named: len(files) > 1})
	}
	return features
}

// featuresAround returns the features in the other work trees of p's repository.
func featuresAround(p project.Project) []Feature {
	var features []Feature
	for _, other := range p.Siblings() {
		for _, file := range state.Active(other) {
			features = append(features, Feature{File: file, from: p, named: true})
		}
	}
	return features
}

// owner returns the session that the feature belongs to, if any.
func (f Feature) owner() string {
	if s, err := f.Load(); err == nil {
		return s.Session
	}
	return ""
}

// follows reports whether a feature goes with a session into the work tree that
// it is seen from. Where the session or the owner is unknown, it goes only from
// the main work tree into a linked one.
func (f Feature) follows(session string) bool {
	if owner := f.owner(); owner != "" && session != "" {
		return owner == session
	}
	return f.from.IsLinked() && !f.Project.IsLinked()
}

// workTree returns where the feature's code is. A session that moves into a
// linked work tree takes its work along, and may later look at it from home.
func (f Feature) workTree(s *state.State) project.Project {
	if !f.visited && f.from.IsLinked() && !f.from.Is(f.Project) {
		return f.from
	}
	if p, ok := checkedOut(f.Project.Siblings(), s.Branch); ok && !project.IsTrunk(f.Project.Trunks(), s.Branch) && !p.IsMergedInto(f.Project) {
		return p
	}
	return f.Project
}

// checkedOut returns the work tree that is on a branch.
func checkedOut(trees []project.Project, branch string) (project.Project, bool) {
	for _, p := range trees {
		if branch != "" && p.Branch() == branch {
			return p, true
		}
	}
	return project.Project{}, false
}

// Flags returns what a "ceconv state" command needs in order to find the feature.
func (f Feature) Flags() []string {
	if f.named {
		return []string{"--feature", f.Slug}
	}
	return nil
}

// command returns a "ceconv state" command line for the feature, in backticks.
func (f Feature) command(subcommand string, args ...string) string {
	return "`" + shell.Join(slices.Concat([]string{program(), "state", subcommand}, f.Flags(), args)...) + "`"
}
