package validate

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/model"
)

// A run is what the passes over one source share.
type run struct {
	Options
	fsys      fs.FS
	source    *model.Source
	removed   []*regexp.Regexp
	names     []*emit.Names // for each target, as if the whole source were converted
	ruleNames []string
	files     sync.Map // name → func() *sourceFile

	byName      map[string]*model.Plugin
	promptIndex map[*model.Plugin]map[string]*model.Prompt

	// chained returns the commands and skills that others send the model to.
	chained func() map[*model.Prompt]bool
}

func newRun(fsys fs.FS, src *model.Source, opts Options) *run {
	r := &run{Options: opts, fsys: fsys, source: src}
	r.ruleNames = Names()
	for _, rule := range opts.Own {
		r.ruleNames = append(r.ruleNames, rule.Name)
	}
	r.byName, r.promptIndex = map[string]*model.Plugin{}, map[*model.Plugin]map[string]*model.Prompt{}
	for _, p := range src.Plugins {
		r.byName[p.Name], r.promptIndex[p] = p, indexPrompts(p)
	}
	for _, target := range opts.Targets {
		names := new(emit.Names)
		for _, p := range src.Plugins {
			names.Add(target.Items(p, emit.Options{Names: names})...)
		}
		r.names = append(r.names, names)
	}
	r.chained = sync.OnceValue(r.findChains)
	for _, pattern := range opts.Config.RemovedTools {
		if expr, err := regexp.Compile(pattern); err == nil { // configInvalid reports the others
			r.removed = append(r.removed, expr)
		}
	}
	return r
}

// A pass applies the rules to one plugin, or with none to the source as a whole.
type pass struct {
	*run
	*model.Plugin
	rule     *Rule
	reported int // by the current rule
	findings []*Finding

	skillsByDir map[string]*model.Prompt
	lessons     map[*model.Prompt]bool
	fences      map[*model.Text][]fence
	onDisk      map[string]bool
}

func (r *run) newPass(p *model.Plugin) *pass {
	skills := map[string]*model.Prompt{}
	if p != nil {
		for _, s := range p.Skills {
			skills[s.Dir] = s
		}
	}
	return &pass{run: r, Plugin: p, skillsByDir: skills, lessons: map[*model.Prompt]bool{}, fences: map[*model.Text][]fence{}, onDisk: map[string]bool{}}
}

func (p *pass) check() {
	for _, p.rule = range append(Rules(), p.Own...) {
		check := p.rule.check
		if p.Plugin == nil {
			check = p.rule.checkSource
		}
		if check != nil && p.enabled(p.rule) {
			p.reported = 0
			check(p)
		}
	}
	if p.Plugin == nil {
		p.adoptParserFindings()
	}
}

// report adds a finding of the current rule, which the caller may then adjust.
func (p *pass) report(at model.Pos, format string, args ...any) *Finding {
	f := &Finding{Diagnostic: model.Diagnostic{
		Rule: p.rule.Name, Severity: p.rule.Severity, Pos: at,
		What: fmt.Sprintf(format, args...), Why: p.rule.Why, Fix: p.rule.Fix,
	}}
	if p.reported++; p.reported <= maxFindings {
		p.findings = append(p.findings, f)
	} else if p.reported == maxFindings+1 {
		last := *f
		last.Line, last.What = 0, fmt.Sprintf("this rule stops after %d findings in a plugin; there are more from here on", maxFindings)
		p.findings = append(p.findings, &last)
	}
	return f
}

const (
	maxFindings = 500
	maxHints    = 50 // a search for the nearest name is slow in a large plugin
)

// hint is [nearest.Hint] for a rule's first findings.
func (p *pass) hint(word string, names []string) string {
	if p.reported >= maxHints {
		return ""
	}
	return nearest.Hint(word, names)
}

// spent reports whether the current rule has reported all that it may, so that
// costly work for further findings can be left undone.
func (p *pass) spent() bool { return p.reported > maxFindings }

// components returns the plugin's agents, commands and skills.
func (p *pass) components() []*model.Component {
	var all []*model.Component
	for _, a := range p.Agents {
		all = append(all, &a.Component)
	}
	for _, c := range p.prompts() {
		all = append(all, &c.Component)
	}
	return all
}

func (p *pass) prompts() []*model.Prompt { return slices.Concat(p.Commands, p.Skills) }

// texts returns every body, and the Markdown beside the skills.
func (p *pass) texts() []*model.Text {
	var all []*model.Text
	for _, c := range p.components() {
		all = append(all, &c.Body)
	}
	for _, f := range p.Files {
		if f.Text != nil {
			all = append(all, f.Text)
		}
	}
	return all
}

// hooks returns the plugin's hooks and those in headers.
func (p *pass) hooks() []*model.Hook {
	all := slices.Clone(p.Hooks)
	for _, c := range p.prompts() {
		all = append(all, c.Hooks...)
	}
	return all
}

// spans yields the spans of the given kinds, those within inline commands too.
func spans(t *model.Text, kinds ...model.SpanKind) iter.Seq[model.Span] {
	return func(yield func(model.Span) bool) {
		for _, outer := range t.Spans {
			if slices.Contains(kinds, outer.Kind) && !yield(outer) {
				return
			}
			for _, s := range outer.Inner {
				if slices.Contains(kinds, s.Kind) && !yield(s) {
					return
				}
			}
		}
	}
}

func spanPos(t *model.Text, s model.Span) model.Pos { return model.Pos{File: t.At.File, Line: s.Line} }

// maxRepeats bounds how many of one thing a rule looks at in one text or list.
const maxRepeats = 1000

// unchecked says that the current rule has met [maxRepeats].
func (p *pass) unchecked(at model.Pos, things string) {
	if !p.spent() {
		p.findings = append(p.findings, &Finding{Diagnostic: model.Diagnostic{
			Rule: overLimit.Name, Severity: overLimit.Severity, Pos: at, Why: overLimit.Why, Fix: overLimit.Fix,
			What: fmt.Sprintf("only the first %d %s are checked", maxRepeats, things),
		}})
	}
}

// ahead returns as much of a text from offset on as a path or a token can take up.
func ahead(t *model.Text, offset int) string {
	return t.Content[offset:min(len(t.Content), offset+1000)]
}

// occurrences yields the offset and place of each sub in t.
func (p *pass) occurrences(t *model.Text, sub string) iter.Seq2[int, model.Pos] {
	return p.matches(t, sub, func(int) bool { return true })
}

// matches is [occurrences] for those offsets that are wanted.
func (p *pass) matches(t *model.Text, sub string, wanted func(offset int) bool) iter.Seq2[int, model.Pos] {
	return func(yield func(int, model.Pos) bool) {
		at, counted := t.At, 0
		for from, n := 0, 0; !p.spent(); from += len(sub) {
			i := strings.Index(t.Content[from:], sub)
			if i < 0 {
				return
			}
			if from += i; !wanted(from) {
				continue
			}
			at.Line += strings.Count(t.Content[counted:from], "\n")
			if counted, n = from, n+1; n > maxRepeats {
				p.unchecked(at, fmt.Sprintf("uses of %q in a file", sub))
				return
			}
			if !yield(from, at) {
				return
			}
		}
	}
}

// keyPos returns the place of a key, or else that of what holds it.
func keyPos(fields model.Fields, key string, holder model.Pos) model.Pos {
	f, _ := fields.Get(key)
	return cmp.Or(f.At, holder)
}

// pluginFile returns the file at a path from the plugin's folder, or nil.
func pluginFile(p *model.Plugin, name string) *model.File {
	if i, ok := searchFiles(p, name); ok {
		return &p.Files[i]
	}
	return nil
}

func searchFiles(p *model.Plugin, name string) (int, bool) {
	return slices.BinarySearchFunc(p.Files, name, func(f model.File, name string) int { return strings.Compare(f.Path, name) })
}

// has reports whether the plugin has a file or folder at that path.
func (p *pass) has(name string) bool {
	i, _ := searchFiles(p.Plugin, name+"/")
	if name == "." || pluginFile(p.Plugin, name) != nil || i < len(p.Files) && strings.HasPrefix(p.Files[i].Path, name+"/") {
		return true
	}
	return p.exists(p.pos(name).File) // an empty folder, or beside the plugin
}

// exists reports whether the source has anything at that path. It asks the disk once.
func (p *pass) exists(name string) bool {
	found, asked := p.onDisk[name]
	if !asked {
		_, err := fs.Lstat(p.fsys, name)
		found = err == nil
		p.onDisk[name] = found
	}
	return found
}
