// Package convert is what the targets share: giving names, rewriting text,
// placing bundled files, and reporting what is not carried.
package convert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// A Job is the conversion of one plugin for one host.
type Job struct {
	Dialect *emit.Dialect
	Plugin  *model.Plugin
	Options emit.Options
	Bundle  *emit.Bundle

	Native Native

	setupCarried bool
	carried      []string // kinds of extra
	uses         []hookdata.Use

	items    map[slot]emit.Item
	renamed  []renaming
	files    bundled
	reported map[[3]string]bool
}

// Start names the plugin's items and reports what no host has a place for.
func Start(d *emit.Dialect, p *model.Plugin, o emit.Options) *Job {
	j := &Job{Dialect: d, Plugin: p, Options: o, Bundle: &emit.Bundle{}, items: map[slot]emit.Item{}, reported: map[[3]string]bool{}}
	var surveying sync.WaitGroup
	surveying.Go(func() { j.files = j.survey() })
	defer surveying.Wait()
	n := name(d, p, o)
	j.Bundle.Items = n.chosen()
	for _, item := range j.Bundle.Items {
		j.items[slot{item.Source, item.Kind}] = item
	}
	j.renamed = j.listRenamed()
	j.reportNames(n)
	j.reportExtras()
	return j
}

// Finish adds the bundled files that the output needs, and returns the bundle.
func (j *Job) Finish() *emit.Bundle {
	j.copyBundled()
	j.reportSetup()
	j.reportLeft()
	b := j.Bundle
	if len(b.Items) == 0 && len(b.Effects) == 0 && !b.NeedsRuntime {
		if !j.Plugin.Off { // the parser has said why
			j.Report(nothingCarried, j.Plugin.At, j.Plugin.Name, "plugin %q has nothing that %s can use", j.Plugin.Name, j.Dialect.Title)
		}
		b.Files, b.Next = nil, nil
	}
	slices.SortFunc(b.Files, func(x, y emit.File) int { return strings.Compare(x.Path, y.Path) })
	slices.SortStableFunc(b.Diagnostics, func(x, y model.Diagnostic) int {
		return cmp.Or(strings.Compare(x.File, y.File), x.Line-y.Line)
	})
	return b
}

// Item returns what a component became as that kind of thing in the host. It
// fails for a component that [emit.Options.Only] leaves out.
func (j *Job) Item(source model.Ref, kind model.Kind) (emit.Item, bool) {
	item, ok := j.items[slot{source, kind}]
	return item, ok
}

// Prompts returns the plugin's skills and commands.
func (j *Job) Prompts() []*model.Prompt { return slices.Concat(j.Plugin.Skills, j.Plugin.Commands) }

// Write adds a file that the target made.
func (j *Job) Write(path, content string) {
	j.Bundle.Files = append(j.Bundle.Files, emit.File{Path: path, Content: content})
}

// FileIn returns the bundle's file at a path, or nil.
func FileIn(b *emit.Bundle, path string) *emit.File {
	if i := slices.IndexFunc(b.Files, func(f emit.File) bool { return f.Path == path }); i >= 0 {
		return &b.Files[i]
	}
	return nil
}

// A Loss is one cause of diagnostics. "{host}" in its texts is the host's title.
type Loss struct {
	Rule     string
	Severity model.Severity
	Why, Fix string
}

// Report adds a diagnostic. Of those in one file that say the same, the bundle keeps the first.
func (j *Job) Report(loss Loss, at model.Pos, subject, format string, args ...any) {
	d := model.Diagnostic{
		Rule: loss.Rule, Severity: loss.Severity, Pos: at, Subject: subject, What: fmt.Sprintf(format, args...),
		Why: strings.ReplaceAll(loss.Why, "{host}", j.Dialect.Title),
		Fix: strings.ReplaceAll(loss.Fix, "{host}", j.Dialect.Title),
	}
	if !strings.Contains(loss.Why+loss.Fix, j.Dialect.Title) { // else it is one host's own, and joins no other's
		d.Host = j.Dialect.Title
	}
	j.addDiagnostic(d)
}

func (j *Job) addDiagnostic(d model.Diagnostic) {
	if key := [3]string{d.Rule, d.File, d.What}; !j.reported[key] {
		j.reported[key] = true
		j.Bundle.Diagnostics = append(j.Bundle.Diagnostics, d)
	}
}

// At returns the place of a header's key, or else of the component.
func At(c *model.Component, key string) model.Pos {
	if f, ok := c.Header.Get(key); ok {
		return f.At
	}
	return c.At
}

// Must panics on an encoder's error. The targets encode only strings and
// numbers of their own making, so no input can cause one.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}
