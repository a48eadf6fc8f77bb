package bridge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// args are a tool's arguments, each value as it was sent.
type args map[string]json.RawMessage

func parseArgs(data json.RawMessage) args {
	var a args
	if json.Unmarshal(data, &a) != nil || a == nil {
		return args{}
	}
	return a
}

func (a args) text(key string) string {
	var s string
	_ = json.Unmarshal(a[key], &s) // any other type counts as empty
	return s
}

func (a args) set(key, value string) { a[key] = jsontext.Line(value) }

func (a args) rename(from, to string) {
	if value, ok := a[from]; ok {
		delete(a, from)
		a[to] = value
	}
}

// A call is one use of a host's tool, and the calls of Claude Code's that it
// amounts to: one, unless it is a patch.
type call struct {
	hook.Input               // as the host gave it
	tool       hookdata.Tool // with no Name for one that Claude Code lacks, and for an MCP tool
	parts      []hook.Input

	patch *patch
	files []int // for each part, its file's position in the patch
}

// translate puts a tool's call in Claude Code's terms. The name of an MCP tool
// must be in them already.
func (r *Runner) translate(in hook.Input) *call {
	tool, known := r.dialect.Tool(in.ToolName)
	c := &call{Input: in, tool: tool}
	if !known {
		c.parts = []hook.Input{in}
		return c
	}
	a := parseArgs(in.ToolInput)
	if tool.Patch != "" {
		c.split(parsePatch(a.text(c.tool.Patch)))
		return c
	}
	for _, pair := range c.tool.Args {
		a.rename(pair[0], pair[1])
	}
	switch in.ToolName = c.tool.Claude; in.ToolName {
	case "Bash":
		in.Cwd = absolute(in.Cwd, a.text("workdir"))
		delete(a, "workdir")
	case "Read", "Write", "Edit":
		a.set("file_path", absolute(in.Cwd, a.text("file_path")))
	case "Agent":
		a.set("subagent_type", cmp.Or(r.Names.Claude(model.KindAgent, a.text("subagent_type")), "general-purpose"))
	case "Skill":
		a.set("skill", r.Names.Claude(model.KindSkill, a.text("skill")))
	}
	c.add(in, a)
	return c
}

// split makes a Write or an Edit of each file in a patch.
func (c *call) split(p *patch) {
	c.patch = p
	for i, f := range p.files {
		e, in, a := p.edit(f), c.Input, args{}
		a.set("file_path", absolute(c.Cwd, f.path))
		if f.action == addFile {
			in.ToolName = "Write"
			a.set("content", e.after)
		} else {
			in.ToolName, in.Removes = "Edit", f.action == deleteFile
			a.set("old_string", e.before)
			a.set("new_string", e.after)
		}
		if target := absolute(c.Cwd, f.moveTo); f.moveTo != "" && target != a.text("file_path") {
			in.Removes, in.MovedTo = true, target
		}
		c.add(in, a)
		c.files = append(c.files, i)
		if in.MovedTo != "" {
			arrival := c.Input
			arrival.ToolName = "Write"
			c.add(arrival, args{"file_path": jsontext.Line(in.MovedTo), "content": jsontext.Line(e.after)})
			c.files = append(c.files, i)
		}
	}
}

func (c *call) add(in hook.Input, a args) {
	if _, ok := a["replace_all"]; !ok && in.ToolName == "Edit" {
		a["replace_all"] = jsontext.Line(false)
	}
	in.ToolInput, in.Error = jsontext.Line(a), withoutLastBreak(in.Error)
	if in.Event == hook.PostToolUse {
		if c.tool.Output != nil {
			in.ToolResponse = jsontext.Line(c.tool.Output(TextOf(in.ToolResponse)))
		}
		in.ToolResponse = response(in, a)
	}
	c.parts = append(c.parts, in)
}

// rebuild returns the host's arguments for a call whose parts hooks have given
// new input. A part with none is nil.
func (r *Runner) rebuild(c *call, updated []json.RawMessage) (json.RawMessage, error) {
	if c.patch != nil {
		return r.rebuildPatch(c, updated)
	}
	a, sent := parseArgs(updated[0]), parseArgs(c.ToolInput)
	switch c.tool.Claude {
	case "Bash":
		if dir, ok := sent["workdir"]; ok {
			a["workdir"] = dir
		}
		delete(a, "description")
	case "Agent":
		a.set("subagent_type", r.Names.local(model.KindAgent, cmp.Or(a.text("subagent_type"), "general-purpose")))
	case "Skill":
		a.set("skill", r.Names.local(model.KindSkill, a.text("skill")))
	}
	for _, pair := range c.tool.Args {
		a.rename(pair[1], pair[0])
	}
	if c.tool.Claude == "Agent" { // the host has further arguments that a hook knows nothing of
		maps.Copy(sent, a)
		a = sent
	}
	return jsontext.Line(a), nil
}

func (r *Runner) rebuildPatch(c *call, updated []json.RawMessage) (json.RawMessage, error) {
	edits := map[int]edit{}
	for i, input := range updated {
		if input == nil {
			continue
		}
		a, f := parseArgs(input), c.patch.files[c.files[i]]
		e := edit{a.text("file_path"), a.text("old_string"), a.text("new_string")}
		switch {
		case c.parts[i].ToolName == "Write" && f.action != addFile:
			return nil, errors.New("the patch moves " + f.path + "; move it and change it in separate steps")
		case f.action == addFile:
			e.after = a.text("content")
		}
		if e.path == absolute(c.Cwd, f.path) {
			e.path = f.path
		}
		edits[c.files[i]] = e
	}
	text, err := c.patch.rewrite(edits)
	a := parseArgs(c.ToolInput)
	a.set(c.tool.Patch, text)
	return jsontext.Line(a), err
}

// differs reports whether a hook's JSON means something else than what it was given.
func differs(given, answered json.RawMessage) bool {
	var was, is any
	if json.Unmarshal(given, &was) != nil || json.Unmarshal(answered, &is) != nil {
		return true
	}
	return !bytes.Equal(jsontext.Line(was), jsontext.Line(is))
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func permCall(in *hook.Input, project string) perm.Call {
	home, _ := os.UserHomeDir()
	c := perm.Call{Tool: in.ToolName, Dir: filepath.ToSlash(in.Cwd), Project: filepath.ToSlash(project), Home: filepath.ToSlash(home)}
	_ = json.Unmarshal(in.ToolInput, &c.Input) // input that is no object has no arguments to match
	// The project's folder has its links resolved, and the model may have been told of it through one.
	if file, _ := c.Input["file_path"].(string); filepath.IsAbs(file) && !ondisk.Within(project, file) {
		if resolved := filename.Real(file); ondisk.Within(project, resolved) {
			c.Input["file_path"] = resolved
		}
	}
	return c
}
