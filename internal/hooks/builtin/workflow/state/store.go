package state

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/model"
)

// A File is the state file of one feature, which need not exist.
type File struct {
	Project project.Project
	Slug    string
}

// Name returns the file's name in the project's root.
func (f File) Name() string { return project.StateFile(f.Slug) }

func (f File) path() string { return f.Project.Path(f.Name()) }

// Active returns the project's state files, damaged ones included. It leaves
// out files that only have such a name, as a user's .notes.local.md does.
func Active(p project.Project) []File {
	var files []File
	for _, slug := range p.Slugs() {
		f := File{p, slug}
		if content, err := p.Read(f.Name()); err != nil || hasStateKey(content) {
			files = append(files, f)
		}
	}
	return files
}

func hasStateKey(content []byte) bool {
	// Without its zeros, a file that was saved as UTF-16 shows its keys too.
	for line := range bytes.Lines(bytes.ReplaceAll(content, []byte{0}, nil)) {
		key, _, _ := bytes.Cut(line, []byte(":"))
		switch string(bytes.Trim(key, ` "'`)) {
		case "feature", "plan_file", "state_version", "remaining_gates":
			return true
		}
	}
	return false
}

const ruleNone = "state-none"

// IsNone reports whether err says that there is no such workflow.
func IsNone(err error) bool {
	d, ok := errors.AsType[model.Diagnostic](err)
	return ok && d.Rule == ruleNone
}

// Select returns the named feature's file or, with no name, the only active one.
func Select(p project.Project, slug string) (File, error) {
	if slug != "" {
		return Named(p, slug)
	}
	files := Active(p)
	if len(files) == 1 {
		return files[0], nil
	}
	if len(files) == 0 {
		why := "There is no state file in " + p.Root + "."
		for _, other := range p.Slugs() {
			why += " " + project.StateFile(other) + " has no workflow's frontmatter: it is damaged, or is another kind of file."
		}
		return File{}, model.Diagnostic{
			Rule: ruleNone, Severity: model.Error, What: "no workflow is active", Why: why,
			Fix: "Run `ceconv state start PLAN`; `ceconv state plans` lists the plans.",
		}
	}
	return File{}, Ambiguous(files)
}

// Ambiguous is the error for a command that could mean any of several features.
func Ambiguous(files []File) error {
	var slugs []string
	for _, f := range files {
		slugs = append(slugs, f.Slug)
	}
	return model.Diagnostic{
		Rule: "state-ambiguous", Severity: model.Error,
		What: fmt.Sprintf("%d features are active: %s", len(slugs), join(slugs)),
		Why:  "The command acts on one feature.",
		Fix:  "Add --feature SLUG after the subcommand, and before any --.",
	}
}

// Named returns the file for a slug.
func Named(p project.Project, slug string) (File, error) {
	if slug != filename.Valid(slug) && !slices.Contains(p.Slugs(), slug) || strings.HasPrefix(slug, "~") {
		return File{}, model.Diagnostic{
			Rule: ruleValue, Severity: model.Error,
			What: fmt.Sprintf("%q cannot be a feature's slug", slug),
			Why:  "The slug is part of a file's name in the project's root.",
			Fix:  "Use letters, digits and dashes, as in --feature dark-mode.",
		}
	}
	return File{p, slug}, nil
}

// Load reads the file.
func (f File) Load() (*State, error) {
	info, err := os.Lstat(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, model.Diagnostic{
			Rule: ruleNone, Severity: model.Error,
			What: fmt.Sprintf("feature %q is not active", f.Slug),
			Why:  "There is no " + f.Name() + " in " + f.Project.Root + ".",
			Fix:  "Check the slug, or run `ceconv state start PLAN`.",
		}
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, damaged(f.path(), 0, "it is not a regular file")
	}
	content, readErr := f.Project.Read(f.Name())
	if err := cmp.Or(err, readErr); err != nil {
		return nil, damaged(f.path(), 0, err.Error())
	}
	s, err := parse(f.path(), content)
	if err != nil {
		return nil, err
	}
	s.Feature = cmp.Or(s.Feature, f.Slug)
	if name, inside := f.Project.Rel(s.PlanFile); inside && filepath.IsAbs(s.PlanFile) {
		s.PlanFile = name
	}
	if !f.Project.Has(s.PlanFile) {
		s.PlanFile = strings.ReplaceAll(s.PlanFile, `\`, "/") // written on Windows
	}
	s.PlanFile = path.Clean(s.PlanFile)
	s.Updated = cmp.Or(s.Updated, Time{info.ModTime().UTC().Truncate(time.Second)})
	s.Started = cmp.Or(s.Started, s.Updated)
	return s, nil
}

// Update changes the state under the project's lock and returns the result.
// If change fails, nothing is written.
func (f File) Update(change func(*State) error) (*State, error) {
	return f.edit(renewing(change))
}

func renewing(change func(*State) error) func(*State) error {
	return func(s *State) error {
		s.Updated = Now()
		return change(s)
	}
}

// Note is Update for bookkeeping: it leaves the state as old as it was.
func (f File) Note(change func(*State)) (*State, error) {
	return f.edit(func(s *State) error {
		change(s)
		return nil
	})
}

func (f File) edit(change func(*State) error) (s *State, err error) {
	err = f.Project.Locked(func() error {
		if s, err = f.Load(); err != nil {
			return err
		}
		return f.save(s, change)
	})
	return s, err
}

func (f File) save(s *State, change func(*State) error) error {
	content, err := s.rewrite(f.path(), change)
	if err != nil {
		return err
	}
	return f.Project.Replace(f.Name(), content)
}

// rewrite makes a change, and returns the file that results.
func (s *State) rewrite(file string, change func(*State) error) ([]byte, error) {
	if err := change(s); err != nil {
		return nil, err
	}
	s.Schema = Schema
	s.Version++
	s.markPhases()
	content, err := s.format()
	if err != nil {
		return nil, damagedYAML(file, err)
	}
	// YAML's anchors and merge keys can make an edit unreadable, or undo it.
	var want, got yaml.Node
	again, err := parse(file, content)
	if err != nil || want.Encode(s) != nil || got.Encode(again) != nil || !same(&want, &got) {
		return nil, damaged(file, 2, "its frontmatter uses YAML that cannot be edited safely, such as anchors")
	}
	return content, nil
}

// A Start says what [File.Start] did.
type Start struct {
	State     *State
	Resumed   bool   // the file was there already
	IgnoredIn string // the file that was given a rule to keep state out of git
}

// Start creates the state for a plan, or takes up the one that it has, unless
// fresh discards that. Then change is made to it.
func (f File) Start(planFile string, fresh bool, change func(*State) error) (result Start, err error) {
	err = f.Project.Locked(func() error {
		old, err := f.Load()
		if err != nil && !IsNone(err) {
			return err
		}
		if old != nil && old.PlanFile != planFile {
			return model.Diagnostic{
				Rule: "state-taken", Severity: model.Error, Pos: model.Pos{File: f.path(), Line: old.line("plan_file")},
				What: fmt.Sprintf("feature %q has saved progress for another plan, %s", f.Slug, old.PlanFile),
				Why:  "The two plans' names give the same slug.",
				Fix:  "Give this one its own with --feature SLUG, or finish the other feature first.",
			}
		}
		result.State, result.Resumed = old, old != nil && !fresh
		if !result.Resumed {
			result.State = &State{
				Feature: f.Slug, PlanFile: planFile, Phase: PlanComplete, Branch: f.Project.Branch(), Base: f.Project.Base(), Started: Now(),
				RemainingGates: FirstGates(), body: newProgress(planFile),
			}
			if old != nil {
				result.State.Version, result.State.Lessons = old.Version, old.Lessons
				// The code is still there, and so is what was found wrong with it.
				result.State.Base, result.State.Verdicts = cmp.Or(old.Base, result.State.Base), old.Objections()
				if old.Unattended() {
					result.State.AwaitsUser, result.State.Blockers, result.State.Branch = true, old.Blockers, old.Branch
				}
			}
		}
		content, err := result.State.rewrite(f.path(), renewing(change))
		if err != nil {
			return err
		}
		if result.IgnoredIn, err = f.Project.Ignore(f.Name()); err != nil {
			return err
		}
		return f.Project.Replace(f.Name(), content)
	})
	return result, err
}

// Finish deletes the file and returns what it held, with the lessons that were
// kept. If check fails, the file stays.
func (f File) Finish(keep bool, check func(*State) error) (s *State, err error) {
	err = f.Project.Locked(func() error {
		if s, err = f.Load(); err != nil {
			return err
		}
		if err := check(s); err != nil {
			return err
		}
		if !keep {
			s.Lessons = nil
		}
		if err := keepLessons(f.Project, s.Lessons); err != nil {
			return err
		}
		return os.Remove(f.path())
	})
	return s, err
}
