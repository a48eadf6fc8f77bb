// Package driver lets tests run the real Pi.
package driver

import (
	_ "embed" // for the pin
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

type object = loose.Object

var (
	//go:embed npm-package
	pin string
	//go:embed native.js
	native string
)

// Driver describes Pi.
func Driver() e2e.Driver {
	return e2e.Driver{
		Client: "pi", Host: "pi", Pin: pin, Needs: []string{"node", "rg"}, Hint: "it runs only with Node.js 22.19 or later",
		TopOnly: true, Dialect: chatAPI{}, Start: start, Once: once, Terminal: terminal, Environ: environ,
		Native: map[string]string{".pi/skills/notes/SKILL.md": e2e.NativeSkill, ".pi/extensions/native.js": native},
	}
}

// conn works Pi in its RPC mode.
type conn struct {
	*e2e.Rig
	proc  *e2e.Process
	calls int
	used  bool // the conversation has begun
}

// environ writes the user's settings. The scripted model is the default, so that a child Pi finds it too.
func environ(s *e2e.Rig) []string {
	trust := object{}
	for _, root := range s.Project.Roots() {
		trust[root] = !s.Project.Untrusted
	}
	provider := object{"baseUrl": s.ModelURL + "/v1", "api": "openai-completions", "apiKey": "dummy",
		"models": []object{{"id": "scripted", "contextWindow": 1_000_000}, {"id": "small", "contextWindow": 1_000_000}}}
	name := filepath.Join(s.Project.Home.Dir, ".pi", "agent", "settings.json")
	settings := object{}
	_ = json.Unmarshal([]byte(s.Project.Read(name)), &settings) // pi install may have written some
	maps.Copy(settings, object{"defaultProvider": "mock", "defaultModel": "scripted", "retry": object{"enabled": false},
		"compaction": object{"keepRecentTokens": 1}})
	testenv.WriteFiles(s.T, filepath.Dir(name), map[string]string{
		"models.json": loose.Encode(object{"providers": object{"mock": provider}}), "trust.json": loose.Encode(trust), "settings.json": loose.Encode(settings),
	})
	// A start costs half as much once Node has kept the compiled code.
	return []string{"PI_OFFLINE=1", "NODE_COMPILE_CACHE=" + filepath.Join(os.TempDir(), "ceconv-pi-cache-"+strconv.Itoa(os.Getuid()))}
}

func once(s *e2e.Rig, prompt string) *e2e.Process {
	return s.Spawn(slices.Concat([]string{"--print"}, s.Project.Args, []string{"--", prompt}), environ(s), nil)
}

func terminal(s *e2e.Rig) e2e.Terminal {
	return e2e.Terminal{Args: s.Project.Args, Env: environ(s), Ready: "scripted", Asks: "Allow this call", Yes: "Enter", No: "Escape"}
}

func start(s *e2e.Rig) e2e.Conn {
	d := &conn{Rig: s}
	d.spawn()
	return d
}

func (d *conn) spawn() {
	d.proc = d.Spawn(append([]string{"--mode", "rpc"}, d.Project.Args...), environ(d.Rig), d.watch)
}

// watch plays the user interface: it shows messages and answers dialogs.
func (d *conn) watch(proc *e2e.Process, event object) {
	switch event["type"] {
	case "extension_error":
		d.Print("Extension error: " + loose.Text(event, "error"))
	case "message_end":
		if loose.Text(event, "message.role") == "assistant" || loose.At(event, "message.display") == true || loose.At(event, "message.isError") == true {
			d.Print(loose.Flatten(loose.At(event, "message.content")), loose.Text(event, "message.errorMessage"))
		}
	case "extension_ui_request":
		switch event["method"] {
		case "notify":
			d.Print(loose.Text(event, "message"))
		case "confirm":
			d.Asked.Add(loose.Encode(event))
			proc.Send(object{"type": "extension_ui_response", "id": event["id"], "confirmed": d.Project.Approve})
		case "select":
			d.Asked.Add(loose.Encode(event))
			proc.Send(object{"type": "extension_ui_response", "id": event["id"], "value": loose.List(event, "options")[0]})
		}
	}
}

func (d *conn) try(command string, fields object) object {
	d.calls++
	from, request := d.proc.Events.Len(), object{"type": command, "id": strconv.Itoa(d.calls)}
	maps.Copy(request, fields)
	d.proc.Send(request)
	response, ok := d.proc.Events.Await(from, func(e object) bool { return e["type"] == "response" && e["id"] == request["id"] })
	d.Expect(ok, "answer "+command)
	return response
}

func (d *conn) call(command string, fields object) any {
	response := d.try(command, fields)
	d.Expect(response["success"] == true, fmt.Sprintf("accept %s: %v", command, response["error"]))
	return response["data"]
}

// Open starts Pi again where a hook could tell that from its /new, which is Claude Code's /clear.
func (d *conn) Open() {
	switch {
	case !d.used:
	case d.hasHooks(d.Project.Cwd()+"/.pi") || d.hasHooks(d.Project.Home.Path(".pi", "agent")) || d.Project.Exists(d.Project.Home.Path(".pi", "agent", "git")):
		d.Stop()
		d.spawn()
	default:
		d.call("new_session", nil)
	}
}

func (d *conn) hasHooks(root string) bool {
	files, _ := fs.Glob(os.DirFS(root), "ceconv/*/hooks.json")
	return slices.ContainsFunc(files, func(name string) bool { return strings.Contains(d.Project.Read(filepath.Join(root, name)), `"Session`) })
}

func (d *conn) Prompt(text string) {
	d.used = true
	d.call("prompt", object{"message": text, "streamingBehavior": "followUp"})
	d.Settle()
}

func (d *conn) Command(name, args string) {
	if !slices.Contains(loose.Texts(d.commands(), "name"), name) {
		name = "skill:" + name
	}
	d.Prompt(strings.TrimSpace("/" + name + " " + args))
}

func (d *conn) commands() []any { return loose.List(d.call("get_commands", nil), "commands") }

func (d *conn) Compact() { d.Print(loose.Text(d.try("compact", nil), "error")) }

func (d *conn) Settle() {
	select {
	case <-d.proc.Exited:
		return
	default:
	}
	if from := d.proc.Events.Len(); loose.At(d.call("get_state", nil), "isStreaming") == true {
		_, ok := d.proc.Events.Await(from, func(e object) bool { return e["type"] == "agent_settled" })
		d.Expect(ok, "become idle")
	}
}

func (d *conn) Stop() { d.Expect(d.proc.Finish(), "exit") }

func (d *conn) Inventory(v *e2e.Inventory, first e2e.Request) {
	var twins []string // the skills whose text is a command's too, under what may be another name
	files, _ := fs.Glob(os.DirFS(d.Project.Cwd()), ".pi/ceconv/*/extension.json")
	for _, file := range files {
		var data struct {
			Skills []struct{ Name, Command string }
		}
		_ = json.Unmarshal([]byte(d.Project.Read(filepath.Join(d.Project.Cwd(), file))), &data) // a test may have damaged it
		for _, skill := range data.Skills {
			if skill.Command != "" {
				twins = append(twins, "skill:"+skill.Name)
			}
		}
	}
	for _, command := range d.commands() {
		name, isSkill := strings.CutPrefix(loose.Text(command, "name"), "skill:")
		if isSkill {
			v.Skills, v.Descriptions["skill/"+name] = append(v.Skills, name), loose.Text(command, "description")
		} else {
			v.Descriptions["command/"+name] = loose.Text(command, "description")
		}
		if !strings.HasPrefix(loose.Text(command, "sourceInfo.path"), "builtin:") && !slices.Contains(v.Commands, name) &&
			!slices.Contains(twins, loose.Text(command, "name")) {
			v.Commands = append(v.Commands, name)
		}
	}
	for _, found := range regexp.MustCompile(`(?s)<agent name="(.*?)">(.*?)</agent>`).FindAllStringSubmatch(first.Prompt, -1) {
		if !slices.Contains([]string{"general-purpose", "Explore", "Plan"}, found[1]) {
			v.Agents, v.Descriptions["agent/"+found[1]] = append(v.Agents, found[1]), found[2]
		}
	}
	for _, name := range loose.Captures(`<skill>\s*<name>(.*)</name>`, first.Prompt) {
		v.Offered = append(v.Offered, html.UnescapeString(name))
	}
	v.Rejected = slices.DeleteFunc(d.Printed.Since(0), func(line string) bool {
		return !regexp.MustCompile(`^(Warning|Error|Extension error)|is left out|cannot be read`).MatchString(line)
	})
	from := d.Printed.Len()
	d.Prompt("/mcp")
	for _, found := range regexp.MustCompile(`(?m)^([\w-]+): ([a-z]+)`).FindAllStringSubmatch(strings.Join(d.Printed.Since(from), "\n"), -1) {
		v.Status[found[1]] = found[2]
	}
}
