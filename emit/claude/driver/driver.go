// Package driver lets tests run the real Claude Code.
package driver

import (
	_ "embed" // for the pin
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

type object = loose.Object

//go:embed npm-package
var pin string

// Driver describes Claude Code, which the other hosts are compared with.
func Driver() e2e.Driver {
	return e2e.Driver{
		Client: "claude", Host: "claude", Pin: pin, Reference: true,
		Dialect: messagesAPI{}, Start: start, Once: once, Terminal: terminal, Environ: environ,
		Native: map[string]string{
			".claude/agents/helper.md":      "---\nname: helper\ndescription: Helps.\n---\nAGENT-BODY\n",
			".claude/skills/notes/SKILL.md": e2e.NativeSkill,
			".claude/settings.json":         e2e.NativeHooks,
		},
	}
}

// conn has one process for each conversation: Claude Code starts
// quickly, and /clear would not look like a start to hooks.
type conn struct {
	*e2e.Rig
	proc  *e2e.Process
	known object // the reply to "initialize"
}

func start(s *e2e.Rig) e2e.Conn { return &conn{Rig: s} }

func once(s *e2e.Rig, prompt string) *e2e.Process {
	return spawn(s, "--", prompt)
}

func environ(s *e2e.Rig) []string {
	return []string{"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + s.ModelURL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

// prepare writes what the user would have answered at a first start, and returns
// the arguments that every mode takes.
func prepare(s *e2e.Rig) []string {
	p, projects := s.Project, object{}
	for _, root := range p.Roots() {
		projects[root] = object{"hasTrustDialogAccepted": !p.Untrusted}
	}
	// A test may have put servers or plugins there.
	file, state := p.Home.Path(".claude.json"), object{}
	_ = json.Unmarshal([]byte(p.Read(file)), &state)
	known, _ := state["projects"].(object)
	for root, entry := range known {
		if ours, ok := projects[root].(object); ok {
			maps.Copy(entry.(object), ours)
		}
		projects[root] = entry
	}
	maps.Copy(state, object{"projects": projects, "hasCompletedOnboarding": true, "customApiKeyResponses": object{"approved": []string{"dummy"}}})
	s.Must(os.WriteFile(file, []byte(loose.Encode(state)), 0o600))

	args := []string{"--permission-mode", "default"}
	for _, dir := range p.Plugins {
		args = append(args, "--plugin-dir", dir)
	}
	for _, rule := range p.Allow {
		args = append(args, "--allowedTools="+rule)
	}
	return append(args, p.Args...)
}

func terminal(s *e2e.Rig) e2e.Terminal {
	return e2e.Terminal{Args: prepare(s), Env: environ(s), Ready: "for shortcuts", Asks: "Do you want to", Yes: "Enter", No: "Escape"}
}

func spawn(s *e2e.Rig, last ...string) *e2e.Process {
	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--include-hook-events"}
	return s.Spawn(slices.Concat(args, prepare(s), last), environ(s), func(proc *e2e.Process, event object) {
		if loose.Text(event, "request.subtype") == "can_use_tool" {
			s.Asked.Add(loose.Encode(event["request"]))
			answer := object{"behavior": "deny", "message": "The user said no.", "interrupt": true}
			if s.Project.Approve {
				answer = object{"behavior": "allow", "updatedInput": loose.At(event, "request.input")}
			}
			if !s.Project.Away {
				proc.Send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": event["request_id"], "response": answer}})
			}
		}
		if loose.Text(event, "subtype") == "hook_response" {
			s.Print(loose.Text(event, "stdout"), loose.Text(event, "stderr"))
		}
		s.Print(loose.Text(event, "result"), loose.Text(event, "content"))
		for _, denial := range loose.List(event, "permission_denials") {
			s.Asked.Add(loose.Encode(denial))
		}
	})
}

func (d *conn) Open() {
	d.Stop()
	args := []string{"--input-format", "stream-json"}
	if d.Project.Attended {
		args = append(args, "--permission-prompt-tool", "stdio")
	}
	d.proc = spawn(d.Rig, args...)
	reply := d.exchange(object{"type": "control_request", "request_id": "1", "request": object{"subtype": "initialize"}}, "control_response")
	d.known, _ = loose.At(reply, "response.response").(object)
}

func (d *conn) exchange(message object, until string) object {
	from := d.proc.Events.Len()
	d.proc.Send(message)
	event, ok := d.proc.Events.Await(from, func(e object) bool { return e["type"] == until })
	d.Expect(ok, "send its "+until)
	return event
}

func (d *conn) Prompt(text string) {
	d.exchange(object{"type": "user", "message": object{"role": "user", "content": text}}, "result")
}

func (d *conn) Command(name, args string) {
	name = qualify(name, loose.Texts(loose.List(d.known, "commands"), "name"))
	d.Prompt(strings.TrimSpace("/" + name + " " + args))
}

func (d *conn) Compact() { d.Prompt("/compact") }

func (d *conn) Settle() {}

func (d *conn) Stop() {
	if d.proc != nil {
		d.Expect(d.proc.Finish(), "exit")
	}
}

func (d *conn) Inventory(v *e2e.Inventory, first e2e.Request) {
	loaded, _ := d.proc.Events.Await(0, func(e object) bool { return e["subtype"] == "init" })
	for key, names := range map[string]*[]string{"agents": &v.Agents, "slash_commands": &v.Commands, "skills": &v.Skills} {
		for _, name := range loose.List(loaded, key) {
			*names = append(*names, loose.Flatten(name))
		}
	}
	for _, kind := range []string{"agent", "command"} {
		for _, item := range loose.List(d.known, kind+"s") {
			v.Descriptions[kind+"/"+loose.Text(item, "name")] = loose.Text(item, "description")
		}
	}
	_, offered, _ := strings.Cut(first.Prompt, "available for use with the Skill tool:")
	v.Offered = listed(offered)
	for _, server := range loose.List(loaded, "mcp_servers") {
		v.Status[loose.Text(server, "name")] = loose.Text(server, "status")
	}
	for _, fault := range slices.Concat(loose.List(loaded, "plugin_errors"), loose.List(loaded, "plugin_warnings")) {
		v.Rejected = append(v.Rejected, loose.Encode(fault))
	}
}
