// Package driver lets tests run the real Codex.
package driver

import (
	_ "embed" // for the pin
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/filename"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

type object = loose.Object

//go:embed npm-package
var pin string

// Driver describes Codex.
func Driver() e2e.Driver {
	return e2e.Driver{
		Client: "codex", Host: "codex", Pin: pin,
		Prepare: func(p *e2e.Project) error { return os.Mkdir(p.Home.Path(".codex"), 0o755) },
		Dialect: responsesAPI{}, Start: start, Once: once, Terminal: terminal, Environ: environ,
		Native: map[string]string{
			".codex/agents/helper.toml":    "name = 'helper'\ndescription = 'Helps.'\ndeveloper_instructions = 'AGENT-BODY'\n",
			".codex/skills/notes/SKILL.md": e2e.NativeSkill,
			".codex/hooks.json":            e2e.NativeHooks,
		},
	}
}

// environ writes the user's config, since no variable names a provider.
func environ(s *e2e.Rig) []string {
	s.Must(os.WriteFile(s.Project.Home.Path(".codex", "config.toml"), []byte(strings.Join(settings(s), "\n")), 0o600))
	return nil
}

// conn works codex app-server through JSON-RPC on its standard streams.
type conn struct {
	*e2e.Rig
	proc     *e2e.Process
	thread   string
	calls    int
	warnings e2e.Feed[string]
}

// settings returns lines of TOML.
func settings(s *e2e.Rig) []string {
	trust := "trusted"
	if s.Project.Untrusted {
		trust = "untrusted"
	}
	var projects []string
	for _, root := range s.Project.Roots() {
		projects = append(projects, fmt.Sprintf("%q={trust_level=%q}", root, trust))
	}
	return []string{
		`model_provider="mock"`,
		fmt.Sprintf(`model_providers.mock={name="mock",base_url=%q,wire_api="responses",request_max_retries=0,stream_max_retries=0}`, s.ModelURL+"/v1"),
		"projects={" + strings.Join(projects, ",") + "}",
		`sandbox_mode="workspace-write"`,
		"analytics.enabled=false",
	}
}

// arguments passes settings as flags, which leaves the user's config.toml to the test.
func arguments(s *e2e.Rig, command string) []string {
	args := []string{command}
	for _, setting := range settings(s) {
		args = append(args, "-c", setting)
	}
	return append(args, s.Project.Args...)
}

func once(s *e2e.Rig, prompt string) *e2e.Process {
	return s.Spawn(append(arguments(s, "exec"), "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--", prompt), nil, nil)
}

func terminal(s *e2e.Rig) e2e.Terminal {
	args := append(arguments(s, "--dangerously-bypass-hook-trust"), "-c", "check_for_update_on_startup=false", "-c", "tui.animations=false")
	return e2e.Terminal{Args: args, Ready: "for shortcuts", Asks: "Would you like to", Yes: "Enter", No: "Escape"}
}

func start(s *e2e.Rig) e2e.Conn {
	d := &conn{Rig: s}
	d.proc = s.Spawn(arguments(s, "app-server"), nil, d.show)
	d.call("initialize", object{"clientInfo": object{"name": "test", "version": "0"}, "capabilities": object{"experimentalApi": true}})
	d.proc.Send(object{"method": "initialized"})
	return d
}

// show plays the user interface: it shows messages and answers prompts.
func (d *conn) show(proc *e2e.Process, event object) {
	switch method, params := loose.Text(event, "method"), event["params"]; {
	case method == "warning" || method == "configWarning":
		text := strings.TrimSpace(loose.Text(params, "message") + loose.Text(params, "summary") + " " + loose.Text(params, "details"))
		// These two are about the test's set-up, not about the project.
		if !strings.Contains(text, "bypass-hook-trust") && !strings.Contains(text, "bundled bubblewrap") {
			d.warnings.Add(text)
			d.Print(text)
		}
	case method == "error":
		d.Print(loose.Text(params, "error.message"))
	case method == "hook/completed":
		d.Print(loose.Texts(loose.List(params, "run.entries"), "text")...)
	case method == "item/completed" && loose.Text(params, "item.type") == "agentMessage":
		d.Print(loose.Text(params, "item.text"))
	case method != "" && event["id"] != nil:
		d.Asked.Add(loose.Encode(params))
		answer := object{"decision": "decline", "action": "decline"}
		if d.Project.Approve {
			answer = object{"decision": "accept", "action": "accept"}
		}
		proc.Send(object{"id": event["id"], "result": answer})
	}
}

func (d *conn) call(method string, params object) any {
	d.calls++
	id, from := fmt.Sprint("test-", d.calls), d.proc.Events.Len()
	d.proc.Send(object{"id": id, "method": method, "params": params})
	answer, ok := d.proc.Events.Await(from, func(e object) bool { return e["id"] == id })
	d.Expect(ok && answer["error"] == nil, fmt.Sprintf("answer %s: %v", method, answer["error"]))
	return answer["result"]
}

// inProject returns what a list method says of the working folder.
func (d *conn) inProject(method string) any {
	entries := loose.List(d.call(method, object{"cwds": []string{d.Project.Cwd()}}), "data")
	d.Expect(len(entries) == 1, "answer "+method+" for the project")
	return entries[0]
}

func (d *conn) Open() {
	// Tests stand in for the user's review of hooks.
	// Its sandbox cannot start in a folder that is named through a link.
	params := object{"cwd": filename.Real(d.Project.Cwd()), "config": object{"bypass_hook_trust": true}}
	d.thread = loose.Text(d.call("thread/start", params), "thread.id")
}

func (d *conn) play(method string, params object) {
	from := d.proc.Events.Len()
	params["threadId"] = d.thread
	d.call(method, params)
	_, ok := d.proc.Events.Await(from, func(e object) bool {
		return e["method"] == "turn/completed" && loose.Text(e, "params.threadId") == d.thread
	})
	d.Expect(ok, "end its turn")
}

func (d *conn) Prompt(text string) {
	d.play("turn/start", object{"input": []object{{"type": "text", "text": text}}})
}

func (d *conn) Command(name, args string) {
	d.Prompt(strings.TrimSpace("$" + name + " " + args))
}

func (d *conn) Compact() { d.play("thread/compact/start", object{}) }

func (d *conn) Settle() {}

func (d *conn) Stop() { d.Expect(d.proc.Finish(), "exit") }

func (d *conn) Inventory(v *e2e.Inventory, first e2e.Request) {
	skills, hooks, offered := d.inProject("skills/list"), d.inProject("hooks/list"), skillFiles(first)
	for _, skill := range loose.List(skills, "skills") {
		if name := loose.Text(skill, "name"); loose.Text(skill, "scope") != "system" {
			v.Skills = append(v.Skills, name)
			v.Descriptions["skill/"+name] = loose.Text(skill, "description")
			if offered[name] != "" {
				v.Offered = append(v.Offered, name)
			}
		}
	}
	v.Commands = slices.Clone(v.Skills)
	readAgents(v, first)
	for _, hook := range loose.List(hooks, "hooks") {
		v.Hooks = append(v.Hooks, loose.Text(hook, "eventName")+" "+loose.Text(hook, "command"))
	}
	d.servers(v)
	v.Rejected = d.warnings.Since(0)
	for _, fault := range slices.Concat(loose.List(skills, "errors"), loose.List(hooks, "errors"), loose.List(hooks, "warnings")) {
		v.Rejected = append(v.Rejected, loose.Encode(fault))
	}
}

// servers asks for no status of a server beyond loopback: Codex would answer
// only after twenty seconds of retries.
func (d *conn) servers(v *e2e.Inventory) {
	v.Config, _ = loose.At(d.call("config/read", object{"cwd": d.Project.Cwd()}), "config").(object)
	servers, _ := v.Config["mcp_servers"].(object)
	for _, name := range d.packedServers() {
		v.Status[name] = "unreachable"
	}
	for name, server := range servers {
		v.Status[name] = "unreachable"
		if url := loose.Text(server, "url"); url == "" || strings.Contains(url, "//127.0.0.1") || strings.Contains(url, "//localhost") {
			for _, status := range loose.List(d.call("mcpServerStatus/list", object{"threadId": d.thread, "serverName": name}), "data") {
				v.Status[loose.Text(status, "name")] = loose.Text(status, "runtimeStatus")
			}
		}
	}
}

// readAgents reads the agents from the schema of spawn_agent, the only place
// where Codex lists them.
func readAgents(v *e2e.Inventory, first e2e.Request) {
	role := regexp.MustCompile(`(?m)^(.+): \{\n((?s).*?)\n\}$`)
	for _, tool := range toolsIn(first.Body) {
		for _, m := range role.FindAllStringSubmatch(loose.Text(tool, "parameters.properties.agent_type.description"), -1) {
			if name := m[1]; name != "default" && name != "explorer" && name != "worker" {
				v.Agents = append(v.Agents, name)
				v.Descriptions["agent/"+name] = m[2]
			}
		}
	}
}
