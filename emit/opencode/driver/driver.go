// Package driver lets tests run the real OpenCode.
package driver

import (
	"bufio"
	"context"
	_ "embed" // for the pin
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/loose"
)

type object = loose.Object

//go:embed npm-package
var pin string

// Driver describes OpenCode.
func Driver() e2e.Driver {
	return e2e.Driver{
		Client: "opencode", Host: "opencode", Pin: pin, Needs: []string{"rg"},
		Dialect: chatAPI{}, Start: start, Once: once, Terminal: terminal, Environ: environ,
		Native: map[string]string{
			".opencode/agents/helper.md":      "---\nmode: subagent\ndescription: Helps.\n---\nAGENT-BODY\n",
			".opencode/skills/notes/SKILL.md": e2e.NativeSkill,
			".opencode/plugins/hooks.js": `import { writeFileSync } from "node:fs"
				export default async () => ({
					"experimental.chat.system.transform": async (_, output) => { output.system.push("HOOK-CONTEXT") },
					dispose: async () => writeFileSync("ended", ""),
				})`,
		},
	}
}

const patchClient = "opencode-patch"

// PatchDriver describes OpenCode with a GPT model, which it offers apply_patch
// in place of edit and write.
func PatchDriver() e2e.Driver {
	d := Driver()
	d.Client, d.Variant, d.Dialect = patchClient, true, chatAPI{patch: true}
	return d
}

// conn works opencode serve through its HTTP API.
type conn struct {
	*e2e.Rig
	proc    *e2e.Process
	url     string
	session string // the path of the current conversation
	events  e2e.Feed[object]
}

func modelOf(c e2e.Client) string {
	if c == patchClient {
		return "gpt-5"
	}
	return "scripted"
}

func environ(s *e2e.Rig) []string {
	model := modelOf(s.Project.Client)
	config := object{
		"provider": object{"mock": object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": s.ModelURL + "/v1", "apiKey": "dummy"},
			"models":  object{model: object{"limit": object{"context": 1_000_000, "output": 8192}}},
		}},
		"enabled_providers": []string{"mock"},
		"model":             "mock/" + model,
		"snapshot":          false,
	}
	catalogue := filepath.Join(s.Project.Tmp, "models.json")
	s.Must(os.WriteFile(catalogue, []byte("{}"), 0o644))
	env := []string{
		"OPENCODE_CONFIG_CONTENT=" + loose.Encode(config), "npm_config_offline=true",
		// A start costs less than half with no catalogue of models, no database
		// file, no file watcher and no optimising compiler, and a fifth less again
		// when garbage is collected seldom.
		"OPENCODE_MODELS_PATH=" + catalogue, "OPENCODE_DB=:memory:", "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER=1",
		"BUN_JSC_useDFGJIT=0", "BUN_JSC_numberOfGCMarkers=1", "BUN_GC_TIMER_DISABLE=1", "BUN_JSC_largeHeapSize=1000000000",
	}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "FFF"} {
		env = append(env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	return env
}

func once(s *e2e.Rig, prompt string) *e2e.Process {
	args := append([]string{"run", "--title", "test"}, s.Project.Args...)
	if s.Project.Approve {
		args = append(args, "--auto")
	}
	if command, ok := strings.CutPrefix(prompt, "/"); ok {
		command, prompt, _ = strings.Cut(command, " ")
		args = append(args, "--command", command)
	}
	// OpenCode would put quotes around an argument that holds a space.
	return s.Spawn(slices.Concat(args, []string{"--"}, strings.Split(prompt, " ")), environ(s), nil)
}

func terminal(s *e2e.Rig) e2e.Terminal {
	args := s.Project.Args
	if s.Project.Auto {
		args = append([]string{"--auto"}, args...)
	}
	return e2e.Terminal{Args: args, Env: environ(s), Ready: "Ask anything", Asks: "Permission required", Yes: "Enter", No: "Escape"}
}

func start(s *e2e.Rig) e2e.Conn {
	args := []string{"serve", "--hostname", "127.0.0.1", "--port", e2e.FreePort(s.T), "--print-logs", "--log-level", "WARN"}
	d := &conn{Rig: s, proc: s.Spawn(append(args, s.Project.Args...), environ(s), nil)}
	go func() {
		<-d.proc.Exited
		s.Printed.Close()
	}()
	line, ok := s.Printed.Await(0, func(line string) bool { return strings.Contains(line, "listening on ") })
	s.Expect(ok, "listen")
	_, d.url, _ = strings.Cut(line, "listening on ")
	stream, err := d.send(s.T.Context(), "GET /event", nil)
	s.Expect(err == nil, fmt.Sprint("start: ", err))
	go d.watch(stream)
	return d
}

func (d *conn) send(ctx context.Context, route string, body object) (io.ReadCloser, error) {
	method, path, _ := strings.Cut(route, " ")
	var content io.Reader
	if body != nil {
		content = strings.NewReader(loose.Encode(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, d.url+path, content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true // the server drops idle connections
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s: %s", response.Status, text)
	}
	return response.Body, nil
}

func (d *conn) try(route string, body object) (answer any, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), e2e.Patience)
	defer cancel()
	content, err := d.send(ctx, route, body)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return answer, json.NewDecoder(content).Decode(&answer)
}

func (d *conn) call(route string, body object) any {
	answer, err := d.try(route, body)
	d.Expect(err == nil, fmt.Sprintf("answer %s: %v", route, err))
	return answer
}

func (d *conn) list(route string) []any {
	items, _ := d.call(route, nil).([]any)
	return items
}

// watch plays the user interface: it shows messages and answers prompts.
func (d *conn) watch(stream io.ReadCloser) {
	defer stream.Close()
	defer d.events.Close()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		var event object
		if json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), &event) != nil {
			continue
		}
		switch details := event["properties"]; event["type"] {
		case "session.error":
			d.Print(loose.Text(details, "error.data.message"))
		case "tui.toast.show":
			d.Print(loose.Text(details, "message"))
		case "permission.asked":
			d.Asked.Add(loose.Encode(details))
			if d.Project.Away {
				break
			}
			answer := "reject"
			if d.Project.Approve {
				answer = "once"
			}
			// This fails if a plugin has answered first.
			_, _ = d.try("POST /permission/"+loose.Text(details, "id")+"/reply", object{"reply": answer})
		}
		d.events.Add(event)
	}
}

func (d *conn) Open() {
	// A title of our own saves the request for one.
	d.session = "/session/" + loose.Text(d.call("POST /session", object{"title": "test"}), "id")
}

func (d *conn) play(action string, body object) {
	answer := d.call("POST "+d.session+action, body)
	d.Print(loose.Text(answer, "info.error.data.message"))
	for _, part := range loose.List(answer, "parts") {
		d.Print(loose.Text(part, "text"))
	}
}

func (d *conn) Prompt(text string) {
	d.play("/message", object{"parts": []object{{"type": "text", "text": text}}})
}

func (d *conn) Command(name, args string) {
	d.play("/command", object{"command": name, "arguments": args})
}

func (d *conn) Compact() {
	d.play("/summarize", object{"providerID": "mock", "modelID": modelOf(d.Project.Client)})
}

func (d *conn) Settle() {
	if d.session == "" {
		return
	}
	// Stop hooks run once the session is idle.
	e2e.Eventually(func() bool { return !d.proc.Runs("ceconv") })
	from, id := d.events.Len(), strings.TrimPrefix(d.session, "/session/")
	if status := loose.Text(d.call("GET /session/status", nil), id+".type"); status == "" || status == "idle" {
		return
	}
	_, ok := d.events.Await(from, func(e object) bool {
		return e["type"] == "session.idle" && loose.Text(e, "properties.sessionID") == id
	})
	d.Expect(ok, "become idle")
}

func (d *conn) Stop() {
	defer d.proc.Kill()
	if d.session == "" {
		return
	}
	d.session = ""
	from := d.events.Len()
	d.call("POST /instance/dispose", object{})
	d.events.Await(from, func(e object) bool { return e["type"] == "server.instance.disposed" })
}

func (d *conn) Inventory(v *e2e.Inventory, first e2e.Request) {
	const builtInSkill = "customize-opencode"
	for kind, names := range map[string]*[]string{"agent": &v.Agents, "command": &v.Commands, "skill": &v.Skills} {
		for _, item := range d.list("GET /" + kind) {
			name, description := loose.Text(item, "name"), loose.Text(item, "description")
			if loose.At(item, "native") == true || name == builtInSkill || builtInCommand(description) {
				continue
			}
			*names = append(*names, name)
			v.Descriptions[kind+"/"+name] = description
		}
	}
	for _, name := range loose.Captures(`<skill>\s*<name>(.*)</name>`, first.Prompt) {
		if name != builtInSkill {
			v.Offered = append(v.Offered, html.UnescapeString(name))
		}
	}
	servers, _ := d.call("GET /mcp", nil).(object)
	for name, server := range servers {
		v.Status[name] = loose.Text(server, "status")
	}
	v.Config, _ = d.call("GET /config", nil).(object)
	for _, plugin := range loose.List(v.Config, "plugin") {
		v.Hooks = append(v.Hooks, loose.Flatten(plugin))
	}
	v.Rejected = slices.DeleteFunc(d.Printed.Since(0), func(line string) bool { return !complaint(line) })
}

// builtInCommand knows a built-in command by its description, since a plugin's
// command can take its name.
func builtInCommand(description string) bool {
	return description == "guided AGENTS.md setup" || strings.HasPrefix(description, "review changes [commit|branch|pr]")
}

// complaint reports whether a line of the log is a warning or an error
// that has another cause than the missing network.
func complaint(line string) bool {
	return (strings.Contains(line, "level=WARN") || strings.Contains(line, "level=ERROR")) &&
		!strings.Contains(line, "dependency install failed") && !strings.Contains(line, "server unavailable")
}
