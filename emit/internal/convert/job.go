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
	"github.com/ceconv/ceconv/internal/host"
	"github.com/ceconv/ceconv/model"
)

// A Host is all that the shared code must know of a target.
type Host struct {
	Title string // "OpenCode"
	Dir   string // its root in a project

	// Kinds returns what a command or skill becomes, the main kind first.
	Kinds func(*model.Prompt) []model.Kind
	// Legal returns the nearest name that the host accepts.
	Legal    func(kind model.Kind, name string) string
	Reserves func(kind model.Kind, name string) bool
	// Path returns the file of an item, given its name's stem.
	Path  func(kind model.Kind, stem string) string
	Sigil string // what the user types before a command's name

	Builtin func(host.Builtin) string
	Tool    func(host.Tool) string
	MCPTool func(server, tool string) string

	AgentKey   string // the argument that names an agent
	Call       string // the words before an agent's name that make the model start it
	AgentNote  string // what else the model must know to start one
	SkillsLoad bool   // the model has a tool that loads a skill by name
	HookStatus bool   // it shows a hook's statusMessage
	SessionID  string // what stands for ${CLAUDE_SESSION_ID} where nothing fills it in
}

// A Job is the conversion of one plugin for one host.
type Job struct {
	Host    *Host
	Plugin  *model.Plugin
	Options emit.Options
	Bundle  *emit.Bundle

	items    map[slot]emit.Item
	files    bundled
	reported map[[3]string]bool
}

// Start names the plugin's items and reports what no host has a place for.
func Start(h *Host, p *model.Plugin, o emit.Options) *Job {
	j := &Job{Host: h, Plugin: p, Options: o, Bundle: &emit.Bundle{}, items: map[slot]emit.Item{}, reported: map[[3]string]bool{}}
	var surveying sync.WaitGroup
	surveying.Go(func() { j.files = j.survey() })
	defer surveying.Wait()
	n := name(h, p, o)
	j.Bundle.Items = n.chosen()
	for _, item := range j.Bundle.Items {
		j.items[slot{item.Source, item.Kind}] = item
	}
	j.reportNames(n)
	j.reportExtras()
	return j
}

// Finish adds the bundled files that the output needs, and returns the bundle.
func (j *Job) Finish() *emit.Bundle {
	j.copyBundled()
	b := j.Bundle
	if len(b.Items) == 0 && len(b.Effects) == 0 {
		j.Report(nothingCarried, j.Plugin.At, j.Plugin.Name, "plugin %q has nothing that %s can use", j.Plugin.Name, j.Host.Title)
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

// A Loss is one cause of diagnostics. "{host}" in its texts is the host's title.
type Loss struct {
	Rule     string
	Severity model.Severity
	Why, Fix string
}

// Report adds a diagnostic. Of those in one file that say the same, the bundle keeps the first.
func (j *Job) Report(loss Loss, at model.Pos, subject, format string, args ...any) {
	j.addDiagnostic(model.Diagnostic{
		Rule: loss.Rule, Severity: loss.Severity, Pos: at, Subject: subject, What: fmt.Sprintf(format, args...),
		Why: strings.ReplaceAll(loss.Why, "{host}", j.Host.Title),
		Fix: strings.ReplaceAll(loss.Fix, "{host}", j.Host.Title),
	})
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
