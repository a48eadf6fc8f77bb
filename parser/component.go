package parser

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ceconv/ceconv/internal/base/bom"
	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

// readComponents reads all that was found, and the Markdown beside the skills.
func (r *reader) readComponents() error {
	beside, err := r.fitInMemory(r.besideSkills())
	if err != nil {
		return err
	}
	notes := make([]findings, len(beside))
	parallel.Each(len(r.found)+len(beside), func(i int) {
		if j := i - len(r.found); j >= 0 {
			r.readBeside(beside[j], &notes[j])
		} else if !r.spent() {
			r.readComponent(r.found[i])
		}
	})
	for _, n := range notes {
		r.diagnostics = append(r.diagnostics, n.diagnostics...)
	}
	first := make(map[model.Ref]*model.Component, len(r.found))
	isNew := func(c *model.Component) bool {
		other := first[c.Ref()]
		if other == nil {
			first[c.Ref()] = c
			return true
		}
		name, _ := c.Header.Get("name")
		d := sameName.at(cmp.Or(name.At, c.At), "the %s %q has the same name as %s", c.Kind, c.Name, other.At.File)
		d.Subject = c.Name
		r.add(d)
		return false
	}
	p := r.plugin
	for _, f := range r.found {
		r.diagnostics = append(r.diagnostics, f.diagnostics...)
		switch {
		case f.agent != nil && isNew(&f.agent.Component):
			p.Agents = append(p.Agents, f.agent)
		case f.prompt == nil || !isNew(&f.prompt.Component):
		case f.kind == model.KindSkill:
			p.Skills = append(p.Skills, f.prompt)
		default:
			p.Commands = append(p.Commands, f.prompt)
		}
	}
	return nil
}

// fitInMemory returns as many of the files beside the skills as can be held
// along with the components.
func (r *reader) fitInMemory(beside []*model.File) ([]*model.File, error) {
	var total int64
	fits := func(f *model.File) bool {
		if f != nil && f.Size <= maxFileSize {
			total += f.Size
		}
		return total <= maxParsed
	}
	for _, f := range r.found {
		if !fits(f.file) {
			return nil, overLimit.at(r.pos("."), "the plugin's components have more than the limit of 64 MiB of text")
		}
	}
	for i, f := range beside {
		if !fits(f) {
			d := overLimit.at(r.pos(f.Path), "the plugin has more than the limit of 64 MiB of Markdown, so references stay as written from this file on")
			d.Severity = model.Warning
			r.add(d)
			return beside[:i], nil
		}
	}
	return beside, nil
}

// readBeside gives a skill's Markdown file its Text. One that is too large, or is
// not text, stays a plain file.
func (r *reader) readBeside(file *model.File, out *findings) {
	at := r.pos(file.Path)
	if file.Size > maxFileSize {
		d := overLimit.at(at, "the file is larger than the limit of 4 MiB for a parsed file, so references in it stay as written")
		d.Severity = model.Warning
		out.add(d)
		return
	}
	text, err := r.read(at.File, file)
	switch {
	case err != nil:
		out.addError(err)
	case utf8.ValidString(text):
		file.Text = &model.Text{Content: text, At: model.Pos{File: at.File, Line: 1}}
	default:
		out.add(notText.at(at, "the file is not UTF-8, so references in it stay as written"))
	}
}

func (r *reader) readComponent(f *found) {
	c, err := r.component(f)
	switch {
	case err != nil:
		f.addError(err)
	case f.kind == model.KindAgent:
		if f.agent = newAgent(c, f); r.plugin.Loose {
			f.agent.Hooks = f.headerHooks(c.Header)
			if textOf(c.Header, "permissionMode") == "plan" {
				// Claude Code refuses it edits, and the MCP tools that do not say they only read.
				// No other host has the mode, to apply it or to pass it on to a further agent.
				f.agent.DisallowedTools = append(f.agent.DisallowedTools, "Write", "Edit", "NotebookEdit", "Agent", "mcp__*")
			}
		}
	default:
		f.prompt = r.newPrompt(c, f)
	}
	for i := range f.diagnostics {
		f.diagnostics[i].Subject = c.Name
	}
}

// component reads what the three kinds share.
func (r *reader) component(f *found) (model.Component, error) {
	c := model.Component{Kind: f.kind, Name: f.folders + f.base, At: f.inline.at}
	text := f.inline.get("content").text()
	if f.file != nil {
		c.Path, c.At = f.file.Path, model.Pos{File: r.pos(f.file.Path).File, Line: 1}
		var err error
		if text, err = r.read(c.At.File, f.file); err != nil {
			return c, err
		}
	}
	if !utf8.ValidString(text) {
		if strings.Contains(text, "\x00") {
			return c, notText.fatal().at(c.At, "the file is not UTF-8 text; it may be UTF-16")
		}
		f.add(notText.at(c.At, "the file has bytes that are not UTF-8"))
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	h, err := header.Read(c.At.File, withLineFeeds(text, c.At, f.add))
	if err != nil {
		r.values.Add(refusedHeader)
		return c, overLimit.at(c.At, "the frontmatter %v", err)
	}
	for _, field := range h.Fields {
		r.values.Add(countValues(field.Value))
	}
	c.Header, c.Body = h.Fields, model.Text{Content: h.Body, At: model.Pos{File: c.At.File, Line: h.BodyLine}}
	if f.file == nil { // its lines are those of a JSON string
		c.Body.At, h.FaultLine = c.At, c.At.Line
		for i := range c.Header {
			c.Header[i].At = c.At
		}
	}
	f.reportHeader(h.Fault, model.Pos{File: c.At.File, Line: h.FaultLine})
	c.Header = append(c.Header, inlineFields(f.inline)...)

	if name := textOf(c.Header, "name"); name != "" && f.renames {
		c.Name = f.folders + name
	}
	c.Description, c.Model, c.Effort = textOf(c.Header, "description"), textOf(c.Header, "model"), textOf(c.Header, "effort")
	return c, nil
}

// withLineFeeds recovers a text whose header is hidden by its line ends, and says so.
func withLineFeeds(text string, at model.Pos, report func(model.Diagnostic)) string {
	if !strings.HasPrefix(bom.Trim(text), "---\r") || strings.Contains(strings.TrimRight(text, "\n"), "\n") {
		return text
	}
	report(bareReturns.at(at, "the file's lines end in a carriage return alone"))
	return strings.ReplaceAll(text, "\r", "\n")
}

func (f *found) reportHeader(fault header.Fault, at model.Pos) {
	switch fault {
	case header.Lost:
		f.add(headerLost.at(at, "the frontmatter is not valid YAML, and Claude Code cannot repair it"))
	case header.Cut:
		f.add(headerCut.at(at, "three dashes on this line end the frontmatter early"))
	case header.Late:
		f.add(headerMisplaced.at(at, "the frontmatter does not start the file"))
	case header.Unclosed:
		f.add(headerMisplaced.at(at, "the frontmatter has no closing ---"))
	}
}

// inlineFields returns a mapped command's settings under their header keys.
func inlineFields(n node) model.Fields {
	fields := slices.DeleteFunc(n.fields(), func(f model.Field) bool { return f.Key == "source" || f.Key == "content" })
	for i := range fields {
		switch fields[i].Key {
		case "argumentHint":
			fields[i].Key = "argument-hint"
		case "allowedTools":
			fields[i].Key = "allowed-tools"
		}
	}
	return fields
}

func valueOf(fields model.Fields, key string) any {
	f, _ := fields.Get(key)
	return f.Value
}

func textOf(fields model.Fields, key string) string { return header.Text(valueOf(fields, key)) }

// listOf returns the list under key, or nil if it is empty.
func listOf(fields model.Fields, key string) []string {
	if list := header.List(valueOf(fields, key)); len(list) > 0 {
		return list
	}
	return nil
}

func newAgent(c model.Component, f *found) *model.Agent {
	a := &model.Agent{
		Component:       c,
		Short:           strings.TrimPrefix(c.Name, f.folders),
		DisallowedTools: listOf(c.Header, "disallowedTools"),
		Skills:          listOf(c.Header, "skills"),
		Color:           textOf(c.Header, "color"),
	}
	if tools, ok := c.Header.Get("tools"); ok {
		if a.Tools = header.List(tools.Value); slices.Contains(a.Tools, "*") {
			a.Tools = nil
		}
	}
	if turns, err := strconv.Atoi(textOf(c.Header, "maxTurns")); err == nil && turns > 0 {
		a.MaxTurns = turns
	}
	return a
}

func (f *found) headerHooks(h model.Fields) []*model.Hook {
	if hooks, ok := h.Get("hooks"); ok && hooks.Value != nil {
		return f.hooks(nodeOf(hooks.Key, hooks.Value, hooks.At))
	}
	return nil
}

func (r *reader) newPrompt(c model.Component, f *found) *model.Prompt {
	h := c.Header
	p := &model.Prompt{
		Component:       c,
		WhenToUse:       textOf(h, "when_to_use"),
		ArgumentHint:    header.Hint(valueOf(h, "argument-hint")),
		Arguments:       listOf(h, "arguments"),
		UserOnly:        header.Bool(valueOf(h, "disable-model-invocation")),
		AllowedTools:    listOf(h, "allowed-tools"),
		DisallowedTools: listOf(h, "disallowed-tools"),
		Fork:            textOf(h, "context") == "fork",
		Agent:           textOf(h, "agent"),
	}
	if invocable, ok := h.Get("user-invocable"); ok {
		p.ModelOnly = !header.Bool(invocable.Value)
	}
	if f.kind == model.KindSkill {
		p.Dir = path.Dir(c.Path)
	}
	p.Hooks = f.headerHooks(h)
	if name := textOf(h, "name"); name != "" && !f.renames {
		p.Aliases = []string{f.folders + name}
		if f.folders != "" && !strings.Contains(name, ":") && !r.plugin.Loose {
			p.Aliases = append(p.Aliases, name)
		}
		p.Aliases = slices.DeleteFunc(p.Aliases, func(alias string) bool { return alias == c.Name })
	}
	return p
}
