package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// codexDriver works codex app-server through JSON-RPC on its standard streams.
type codexDriver struct {
	*Session
	proc     *process
	thread   string
	calls    int
	warnings feed[string]
}

// codexSettings returns lines of TOML.
func codexSettings(s *Session) []string {
	trust := "trusted"
	if s.project.Untrusted {
		trust = "untrusted"
	}
	return []string{
		`model_provider="mock"`,
		fmt.Sprintf(`model_providers.mock={name="mock",base_url=%q,wire_api="responses",request_max_retries=0,stream_max_retries=0}`, s.model.url+"/v1"),
		fmt.Sprintf(`projects={%q={trust_level=%q}}`, s.project.Dir, trust),
		`sandbox_mode="workspace-write"`,
		"analytics.enabled=false",
	}
}

// codexArgs passes settings as flags, which leaves the user's config.toml to the test.
func codexArgs(s *Session, command string) []string {
	args := []string{command}
	for _, setting := range codexSettings(s) {
		args = append(args, "-c", setting)
	}
	return append(args, s.project.Args...)
}

func runCodex(s *Session, prompt string) *process {
	return s.spawn(append(codexArgs(s, "exec"), "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--", prompt), nil, nil)
}

func startCodex(s *Session) driver {
	d := &codexDriver{Session: s}
	d.proc = s.spawn(codexArgs(s, "app-server"), nil, d.show)
	d.call("initialize", object{"clientInfo": object{"name": "test", "version": "0"}, "capabilities": object{"experimentalApi": true}})
	d.proc.send(object{"method": "initialized"})
	return d
}

// show plays the user interface: it shows messages and answers prompts.
func (d *codexDriver) show(proc *process, event object) {
	switch method, params := textAt(event, "method"), event["params"]; {
	case method == "warning" || method == "configWarning":
		text := strings.TrimSpace(textAt(params, "message") + textAt(params, "summary") + " " + textAt(params, "details"))
		// These two are about the test's set-up, not about the project.
		if !strings.Contains(text, "bypass-hook-trust") && !strings.Contains(text, "bundled bubblewrap") {
			d.warnings.add(text)
			d.print(text)
		}
	case method == "error":
		d.print(textAt(params, "error.message"))
	case method == "hook/completed":
		d.print(textsAt(listAt(params, "run.entries"), "text")...)
	case method == "item/completed" && textAt(params, "item.type") == "agentMessage":
		d.print(textAt(params, "item.text"))
	case method != "" && event["id"] != nil:
		d.asked.add(encode(params))
		answer := object{"decision": "decline", "action": "decline"}
		if d.project.Approve {
			answer = object{"decision": "accept", "action": "accept"}
		}
		proc.send(object{"id": event["id"], "result": answer})
	}
}

func (d *codexDriver) call(method string, params object) any {
	d.calls++
	id, from := fmt.Sprint("test-", d.calls), d.proc.events.len()
	d.proc.send(object{"id": id, "method": method, "params": params})
	answer, ok := d.proc.events.await(from, func(e object) bool { return e["id"] == id })
	d.expect(ok && answer["error"] == nil, fmt.Sprintf("answer %s: %v", method, answer["error"]))
	return answer["result"]
}

// inProject returns what a list method says of the working folder.
func (d *codexDriver) inProject(method string) any {
	entries := listAt(d.call(method, object{"cwds": []string{d.project.cwd()}}), "data")
	d.expect(len(entries) == 1, "answer "+method+" for the project")
	return entries[0]
}

func (d *codexDriver) open() {
	// Tests stand in for the user's review of hooks.
	params := object{"cwd": d.project.cwd(), "config": object{"bypass_hook_trust": true}}
	d.thread = textAt(d.call("thread/start", params), "thread.id")
}

func (d *codexDriver) play(method string, params object) {
	from := d.proc.events.len()
	params["threadId"] = d.thread
	d.call(method, params)
	_, ok := d.proc.events.await(from, func(e object) bool {
		return e["method"] == "turn/completed" && textAt(e, "params.threadId") == d.thread
	})
	d.expect(ok, "end its turn")
}

func (d *codexDriver) prompt(text string) {
	d.play("turn/start", object{"input": []object{{"type": "text", "text": text}}})
}

func (d *codexDriver) command(name, args string) {
	d.prompt(strings.TrimSpace("$" + name + " " + args))
}

func (d *codexDriver) compact() { d.play("thread/compact/start", object{}) }

func (d *codexDriver) settle() {}

func (d *codexDriver) stop() { d.expect(d.proc.finish(), "exit") }

func (d *codexDriver) inventory(v *Inventory, first Request) {
	skills, hooks, offered := d.inProject("skills/list"), d.inProject("hooks/list"), codexOffered(first)
	for _, skill := range listAt(skills, "skills") {
		if name := textAt(skill, "name"); textAt(skill, "scope") != "system" {
			v.Skills = append(v.Skills, name)
			v.Descriptions["skill/"+name] = textAt(skill, "description")
			if offered[name] != "" {
				v.Offered = append(v.Offered, name)
			}
		}
	}
	v.Commands = slices.Clone(v.Skills)
	codexAgents(v, first)
	for _, hook := range listAt(hooks, "hooks") {
		v.Hooks = append(v.Hooks, textAt(hook, "eventName")+" "+textAt(hook, "command"))
	}
	d.servers(v)
	v.Rejected = d.warnings.since(0)
	for _, fault := range slices.Concat(listAt(skills, "errors"), listAt(hooks, "errors"), listAt(hooks, "warnings")) {
		v.Rejected = append(v.Rejected, encode(fault))
	}
}

// servers asks for no status of a server beyond loopback: Codex would answer
// only after twenty seconds of retries.
func (d *codexDriver) servers(v *Inventory) {
	servers, _ := at(d.call("config/read", object{"cwd": d.project.cwd()}), "config.mcp_servers").(object)
	for name, server := range servers {
		v.Status[name] = "unreachable"
		if url := textAt(server, "url"); url == "" || strings.Contains(url, "//127.0.0.1") || strings.Contains(url, "//localhost") {
			for _, status := range listAt(d.call("mcpServerStatus/list", object{"threadId": d.thread, "serverName": name}), "data") {
				v.Status[textAt(status, "name")] = textAt(status, "runtimeStatus")
			}
		}
	}
}

// codexAgents reads the agents from the schema of spawn_agent, the only place
// where Codex lists them.
func codexAgents(v *Inventory, first Request) {
	role := regexp.MustCompile(`(?m)^(.+): \{\n((?s).*?)\n\}$`)
	for _, tool := range codexTools(first.Body) {
		for _, m := range role.FindAllStringSubmatch(textAt(tool, "parameters.properties.agent_type.description"), -1) {
			if name := m[1]; name != "default" && name != "explorer" && name != "worker" {
				v.Agents = append(v.Agents, name)
				v.Descriptions["agent/"+name] = m[2]
			}
		}
	}
}
