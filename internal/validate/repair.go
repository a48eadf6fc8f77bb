package validate

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/atomicfile"
	"github.com/ceconv/ceconv/model"
)

// A repair is a safe change to one file. An edit reads the header afresh, and
// does nothing if it is no longer needed, so that edits can follow one another.
type repair struct {
	file       string // its real name in the source
	edit       func(text string) string
	executable bool
	stage      int // repairs of a lower stage come first
}

// offer gives a finding its repair, if edit changes the Markdown file that it is in.
func (p *pass) offer(f *Finding, edit func(text string) string) {
	if !strings.EqualFold(path.Ext(f.File), ".md") || p.hasParserFinding(f.File, &lineEnds) {
		return
	}
	for _, plugin := range p.source.Plugins {
		rel := strings.TrimPrefix(f.File, plugin.Dir+"/")
		if file := pluginFile(plugin, rel); file != nil && path.Join(plugin.Dir, rel) == f.File {
			if text := p.file(f.File).text; edit(text) != text {
				f.repair = &repair{file: file.Source, edit: edit, stage: stageOf(f.Rule)}
			}
			return
		}
	}
}

// stageOf orders repairs: a header is made sound and its keys are spelt right
// before any that is still missing is added.
func stageOf(rule string) int {
	switch {
	case strings.HasPrefix(rule, "header-"):
		return 0
	case strings.HasPrefix(rule, "house-"):
		return 2
	}
	return 1
}

// A Change is all the repairs to one file.
type Change struct {
	File             string // from the source's root
	Old, New         string // both empty if only the mode changes
	OldMode, NewMode fs.FileMode
}

// Repairs returns the changes that mend the fixable findings. It writes nothing.
func Repairs(fsys fs.FS, findings []Finding) ([]Change, error) {
	var repairs []*repair
	for _, f := range findings {
		if f.repair != nil {
			repairs = append(repairs, f.repair)
		}
	}
	slices.SortStableFunc(repairs, func(a, b *repair) int {
		if a.file != b.file {
			return strings.Compare(a.file, b.file)
		}
		return a.stage - b.stage
	})
	var changes []Change
	for _, r := range repairs {
		if len(changes) == 0 || changes[len(changes)-1].File != r.file {
			info, err := fs.Stat(fsys, r.file)
			if err != nil {
				return nil, err
			}
			changes = append(changes, Change{File: r.file, OldMode: info.Mode().Perm(), NewMode: info.Mode().Perm()})
		}
		if err := changes[len(changes)-1].add(fsys, r); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func (c *Change) add(fsys fs.FS, r *repair) error {
	if r.executable {
		c.NewMode |= c.OldMode & 0o444 >> 2 // whoever may read it
		return nil
	}
	if c.New == "" {
		data, err := fs.ReadFile(fsys, c.File)
		if err != nil {
			return err
		}
		c.Old, c.New = string(data), string(data)
	}
	c.New = r.edit(c.New)
	return nil
}

// Apply makes the change below root. The file is replaced whole or not at all.
func (c Change) Apply(root *os.Root) (err error) {
	if c.Old == c.New {
		err = root.Chmod(c.File, c.NewMode)
	} else {
		err = c.replace(root)
	}
	if err == nil {
		return nil
	}
	return model.Diagnostic{
		Rule: "fix-failed", Severity: model.Error, Pos: model.Pos{File: c.File},
		What: "the file cannot be repaired: " + err.Error(),
		Why:  "It is as it was.", Fix: "Make the file and its folder writable, and run the command again.",
	}
}

func (c Change) replace(root *os.Root) error {
	return atomicfile.Write(root, c.File, strings.NewReader(c.New), atomicfile.Options{
		Mode: 0o600, Finish: func(f *os.File) error { return f.Chmod(c.NewMode) },
	})
}
