package validate

import (
	"bufio"
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ceconv/ceconv/internal/base/nearest"
	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

var valueCut = Rule{
	Name: "value-cut", Severity: model.Warning, Repairs: true,
	Doc: "An unquoted description or hint has a # after a space, or starts with ! or &.",
	Why: "YAML takes that part for a comment, a tag or an anchor, and drops it.",
	Fix: "Put the value in quotes.",
	check: func(p *pass) {
		buffer := bufio.NewReader(nil)
		for _, c := range p.components() {
			if c.Path == "" || len(c.Header) == 0 || !p.headerHas(c, buffer, "#!&") {
				continue
			}
			for _, key := range []string{"description", "when_to_use", "argument-hint"} {
				if field, ok := c.Header.Get(key); ok {
					p.checkCut(field)
					p.checkWrapped(field)
				}
			}
		}
	},
}

// headerHas reports whether a header, as written, may have one of chars. It
// spares most files from being read again whole.
func (p *pass) headerHas(c *model.Component, buffer *bufio.Reader, chars string) bool {
	file, err := p.fsys.Open(c.At.File)
	if err != nil {
		return false
	}
	defer file.Close()
	buffer.Reset(file)
	for range c.Body.At.Line - 1 {
		if line, err := buffer.ReadSlice('\n'); err != nil || bytes.ContainsAny(line, chars) {
			return true
		}
	}
	return false
}

// checkWrapped looks at the further lines of a value that is wrapped without quotes.
func (p *pass) checkWrapped(field model.Field) {
	value := header.Hint(field.Value)
	for at := (model.Pos{File: field.At.File, Line: field.At.Line + 1}); strings.HasPrefix(p.line(at), " "); at.Line++ {
		kept, lost, cut := strings.Cut(strings.TrimSpace(p.line(at)), " #")
		if cut && !strings.HasPrefix(lost, " ") && strings.HasSuffix(value, strings.TrimSpace(kept)) {
			p.report(at, "the %s loses %q", field.Key, "#"+lost)
		}
	}
}

func (p *pass) checkCut(field model.Field) {
	raw, ok := strings.CutPrefix(p.line(field.At), field.Key+":")
	raw, value := strings.TrimSpace(raw), header.Hint(field.Value)
	if !ok || raw == "" || strings.Contains(value, raw) || strings.ContainsAny(raw[:1], `"'|>[{`) {
		return
	}
	lost, cut := strings.CutPrefix(raw, value)
	lost = strings.TrimSpace(lost)
	switch {
	case cut && strings.HasPrefix(lost, "#") && !strings.Contains(lost, waiverMark) && !strings.Contains(lost, "ci-allow"):
	case raw[0] == '!' || raw[0] == '&':
		lost = strings.Fields(raw)[0]
	default:
		return
	}
	f := p.report(field.At, "the %s loses %q", field.Key, lost)
	if strings.HasPrefix(lost, "# ") { // it may be a comment after all
		f.Severity = model.Note
		return
	}
	p.offer(f, func(text string) string { return setField(text, field.Key, raw, false) })
}

// choices returns the words that a key takes, or nil if it takes any.
func choices(key string) []string {
	switch key {
	case "context":
		return []string{"fork", "inline"}
	case "effort":
		return []string{"low", "medium", "high", "xhigh", "max"}
	case "memory":
		return []string{"user", "project", "local"}
	case "isolation":
		return []string{"worktree", "remote"}
	case "shell":
		return []string{"bash", "powershell"}
	}
	return nil
}

var valueInvalid = Rule{
	Name: "value-invalid", Severity: model.Warning,
	Doc: "A field has the wrong type or is none of its choices, or agent is set without context: fork.",
	Why: "Claude Code drops a value that it cannot use, without a message.",
	Fix: "Give a value of the kind that the key takes; quote text that starts with a bracket.",
	check: func(p *pass) {
		for _, c := range p.components() {
			own, _ := keysOf(c.Kind)
			for _, f := range c.Header {
				if slices.Contains(own, f.Key) {
					p.checkValue(f)
				}
			}
		}
		for _, c := range p.prompts() {
			if _, set := c.Header.Get("context"); c.Agent != "" && !set {
				p.report(keyPos(c.Header, "agent", c.At), `"agent" has no effect without "context: fork"`).Fix = "Add context: fork."
			}
		}
	},
}

func (p *pass) checkValue(f model.Field) {
	text := header.Text(f.Value)
	_, isMap := f.Value.(map[string]any)
	_, isList := f.Value.([]any)
	number, err := strconv.Atoi(text)
	switch words := choices(f.Key); {
	case (isMap || isList) && slices.Contains([]string{"name", "description", "when_to_use", "model", "agent"}, f.Key):
		p.report(f.At, "the %s is a list or a map, not text", f.Key)
	case f.Key == "tools" && !isList && text == "":
		p.report(f.At, `"tools" is empty or a map, so the agent gets no tool at all`).Fix = "List the tools, remove the key for all of them, or write [] for none."
	case isMap && strings.HasSuffix(strings.ToLower(f.Key), "tools"):
		p.report(f.At, "%q is a map, not a list of tools", f.Key)
	case f.Key == "maxTurns" && (err != nil || number < 1):
		p.report(f.At, "maxTurns is not a whole number above zero")
	case words != nil && f.Value != nil && !slices.Contains(words, strings.ToLower(text)) && (f.Key != "effort" || err != nil):
		p.report(f.At, "the %s %q is none of %s%s", f.Key, text, strings.Join(words, ", "), nearest.Hint(text, words))
	}
}

var booleanInvalid = Rule{
	Name: "boolean-invalid", Severity: model.Error,
	Doc: "A switch is set to something that is no word for true or false.",
	Why: "Claude Code reads any value but true, yes, on or 1 as false.",
	Fix: "Write true or false, with nothing after it.",
	check: func(p *pass) {
		for _, c := range p.components() {
			own, _ := keysOf(c.Kind)
			for _, key := range []string{userOnlyKey, "user-invocable", "background"} {
				f, ok := c.Header.Get(key)
				if !ok || !slices.Contains(own, key) || header.Bool(f.Value) {
					continue
				}
				text := header.Hint(f.Value)
				word, _, _ := strings.Cut(strings.ToLower(text), " #")
				if !slices.Contains([]string{"false", "no", "off", "0"}, word) {
					p.report(f.At, "%s is %q, which reads as false", key, text)
				}
			}
		}
	},
}

var descriptionMissing = Rule{
	Name: "description-missing", Severity: model.Warning,
	Doc: "An agent, or a command or skill that the model may use, has no description.",
	Why: "The model chooses by the description. It is not told of a command or skill that has none.",
	Fix: "Add a description: its job, and the requests that call for it.",
	check: func(p *pass) {
		check := func(c *model.Component) {
			field, _ := c.Header.Get("description")
			// Each of these has a finding that names the cause.
			if c.Description == "" && header.Hint(field.Value) == "" && !isStray(c) && !p.hasParserFinding(c.At.File, &headerMisplaced) {
				p.report(keyPos(c.Header, "description", c.At), "the %s %q has no description", c.Kind, c.Name)
			}
		}
		for _, a := range p.Agents {
			check(&a.Component)
		}
		for _, c := range p.prompts() {
			if !c.UserOnly && c.WhenToUse == "" {
				check(&c.Component)
			}
		}
	},
}

func (p *pass) hasParserFinding(file string, rule *Rule) bool {
	return slices.ContainsFunc(p.source.Diagnostics, func(d model.Diagnostic) bool { return d.File == file && d.Rule == rule.Name })
}

var descriptionLong = Rule{
	Name: "description-long", Severity: model.Warning,
	Doc: "A command's or skill's description, with its when_to_use, is longer than 1,536 characters.",
	Why: "The model is shown only the first 1,536 characters.",
	Fix: "Shorten it, and move the detail to the body.",
	check: func(p *pass) {
		for _, c := range p.prompts() {
			shown := strings.TrimSuffix(c.Description+" - "+c.WhenToUse, " - ")
			if n := utf8.RuneCountInString(shown); n > 1536 && !c.UserOnly {
				p.report(keyPos(c.Header, "description", c.At), "the description of %q has %d characters", c.Name, n)
			}
		}
	},
}
