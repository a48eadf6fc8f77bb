package e2e

import (
	"os"
	"slices"
	"strings"
)

// claudeDriver has one process for each conversation: Claude Code starts
// quickly, and /clear would not look like a start to hooks.
type claudeDriver struct {
	*Session
	proc  *process
	known object // the reply to "initialize"
}

func startClaude(s *Session) driver { return &claudeDriver{Session: s} }

func runClaude(s *Session, prompt string) *process {
	return spawnClaude(s, "--", prompt)
}

func claudeEnv(s *Session) []string {
	return []string{"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + s.model.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

func spawnClaude(s *Session, last ...string) *process {
	p := s.project
	trust := object{"projects": object{p.Dir: object{"hasTrustDialogAccepted": !p.Untrusted}}}
	must(s.t, os.WriteFile(p.Home.Path(".claude.json"), []byte(encode(trust)), 0o600))
	args := []string{"-p", "--output-format", "stream-json", "--verbose", "--include-hook-events", "--permission-mode", "default"}
	for _, dir := range p.Plugins {
		args = append(args, "--plugin-dir", dir)
	}
	for _, rule := range p.Allow {
		args = append(args, "--allowedTools="+rule)
	}
	return s.spawn(slices.Concat(args, p.Args, last), claudeEnv(s), func(_ *process, event object) {
		if textAt(event, "subtype") == "hook_response" {
			s.print(textAt(event, "stdout"), textAt(event, "stderr"))
		}
		s.print(textAt(event, "result"), textAt(event, "content"))
		for _, denial := range listAt(event, "permission_denials") {
			s.asked.add(encode(denial))
		}
	})
}

func (d *claudeDriver) open() {
	d.stop()
	d.proc = spawnClaude(d.Session, "--input-format", "stream-json")
	reply := d.exchange(object{"type": "control_request", "request_id": "1", "request": object{"subtype": "initialize"}}, "control_response")
	d.known, _ = at(reply, "response.response").(object)
}

func (d *claudeDriver) exchange(message object, until string) object {
	from := d.proc.events.len()
	d.proc.send(message)
	event, ok := d.proc.events.await(from, func(e object) bool { return e["type"] == until })
	d.expect(ok, "send its "+until)
	return event
}

func (d *claudeDriver) prompt(text string) {
	d.exchange(object{"type": "user", "message": object{"role": "user", "content": text}}, "result")
}

func (d *claudeDriver) command(name, args string) {
	name = qualify(name, textsAt(listAt(d.known, "commands"), "name"))
	d.prompt(strings.TrimSpace("/" + name + " " + args))
}

func (d *claudeDriver) compact() { d.prompt("/compact") }

func (d *claudeDriver) settle() {}

func (d *claudeDriver) stop() {
	if d.proc != nil {
		d.expect(d.proc.finish(), "exit")
	}
}

func (d *claudeDriver) inventory(v *Inventory, first Request) {
	loaded, _ := d.proc.events.await(0, func(e object) bool { return e["subtype"] == "init" })
	for key, names := range map[string]*[]string{"agents": &v.Agents, "slash_commands": &v.Commands, "skills": &v.Skills} {
		for _, name := range listAt(loaded, key) {
			*names = append(*names, flatten(name))
		}
	}
	for _, kind := range []string{"agent", "command"} {
		for _, item := range listAt(d.known, kind+"s") {
			v.Descriptions[kind+"/"+textAt(item, "name")] = textAt(item, "description")
		}
	}
	_, offered, _ := strings.Cut(first.prompt, "available for use with the Skill tool:")
	v.Offered = claudeListed(offered)
	for _, server := range listAt(loaded, "mcp_servers") {
		v.Status[textAt(server, "name")] = textAt(server, "status")
	}
	for _, fault := range slices.Concat(listAt(loaded, "plugin_errors"), listAt(loaded, "plugin_warnings")) {
		v.Rejected = append(v.Rejected, encode(fault))
	}
}
