package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// openCodeDriver works opencode serve through its HTTP API.
type openCodeDriver struct {
	*Session
	proc    *process
	url     string
	session string // the path of the current conversation
	events  feed[object]
}

func openCodeModel(c Client) string {
	if c == OpenCodePatch {
		return "gpt-5"
	}
	return "scripted"
}

func openCodeEnv(s *Session) []string {
	model := openCodeModel(s.project.Client)
	config := object{
		"provider": object{"mock": object{
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": s.model.url + "/v1", "apiKey": "dummy"},
			"models":  object{model: object{"limit": object{"context": 1_000_000, "output": 8192}}},
		}},
		"enabled_providers": []string{"mock"},
		"model":             "mock/" + model,
		"snapshot":          false,
	}
	catalogue := filepath.Join(s.project.tmp, "models.json")
	must(s.t, os.WriteFile(catalogue, []byte("{}"), 0o644))
	env := []string{
		"OPENCODE_CONFIG_CONTENT=" + encode(config), "npm_config_offline=true",
		// A start costs less than half with no catalogue of models, no database
		// file, no file watcher and no optimising compiler.
		"OPENCODE_MODELS_PATH=" + catalogue, "OPENCODE_DB=:memory:", "OPENCODE_EXPERIMENTAL_DISABLE_FILEWATCHER=1",
		"BUN_JSC_useDFGJIT=0", "BUN_JSC_numberOfGCMarkers=1",
	}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "FFF"} {
		env = append(env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	return env
}

func runOpenCode(s *Session, prompt string) *process {
	args := append([]string{"run", "--title", "test"}, s.project.Args...)
	if s.project.Approve {
		args = append(args, "--auto")
	}
	if command, ok := strings.CutPrefix(prompt, "/"); ok {
		command, prompt, _ = strings.Cut(command, " ")
		args = append(args, "--command", command)
	}
	// OpenCode would put quotes around an argument that holds a space.
	return s.spawn(slices.Concat(args, []string{"--"}, strings.Split(prompt, " ")), openCodeEnv(s), nil)
}

func startOpenCode(s *Session) driver {
	args := []string{"serve", "--hostname", "127.0.0.1", "--port", freePort(s.t), "--print-logs", "--log-level", "WARN"}
	d := &openCodeDriver{Session: s, proc: s.spawn(append(args, s.project.Args...), openCodeEnv(s), nil)}
	go func() {
		<-d.proc.exited
		s.printed.close()
	}()
	line, ok := s.printed.await(0, func(line string) bool { return strings.Contains(line, "listening on ") })
	s.expect(ok, "listen")
	_, d.url, _ = strings.Cut(line, "listening on ")
	stream, err := d.send(s.t.Context(), "GET /event", nil)
	s.expect(err == nil, fmt.Sprint("start: ", err))
	go d.watch(stream)
	return d
}

func (d *openCodeDriver) send(ctx context.Context, route string, body object) (io.ReadCloser, error) {
	method, path, _ := strings.Cut(route, " ")
	var content io.Reader
	if body != nil {
		content = strings.NewReader(encode(body))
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

func (d *openCodeDriver) try(route string, body object) (answer any, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	content, err := d.send(ctx, route, body)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return answer, json.NewDecoder(content).Decode(&answer)
}

func (d *openCodeDriver) call(route string, body object) any {
	answer, err := d.try(route, body)
	d.expect(err == nil, fmt.Sprintf("answer %s: %v", route, err))
	return answer
}

func (d *openCodeDriver) list(route string) []any {
	items, _ := d.call(route, nil).([]any)
	return items
}

// watch plays the user interface: it shows messages and answers prompts.
func (d *openCodeDriver) watch(stream io.ReadCloser) {
	defer stream.Close()
	defer d.events.close()
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		var event object
		if json.Unmarshal([]byte(strings.TrimPrefix(lines.Text(), "data: ")), &event) != nil {
			continue
		}
		switch details := event["properties"]; event["type"] {
		case "session.error":
			d.print(textAt(details, "error.data.message"))
		case "tui.toast.show":
			d.print(textAt(details, "message"))
		case "permission.asked":
			d.asked.add(encode(details))
			if d.project.Away {
				break
			}
			answer := "reject"
			if d.project.Approve {
				answer = "once"
			}
			// This fails if a plugin has answered first.
			_, _ = d.try("POST /permission/"+textAt(details, "id")+"/reply", object{"reply": answer})
		}
		d.events.add(event)
	}
}

func (d *openCodeDriver) open() {
	// A title of our own saves the request for one.
	d.session = "/session/" + textAt(d.call("POST /session", object{"title": "test"}), "id")
}

func (d *openCodeDriver) play(action string, body object) {
	answer := d.call("POST "+d.session+action, body)
	d.print(textAt(answer, "info.error.data.message"))
	for _, part := range listAt(answer, "parts") {
		d.print(textAt(part, "text"))
	}
}

func (d *openCodeDriver) prompt(text string) {
	d.play("/message", object{"parts": []object{{"type": "text", "text": text}}})
}

func (d *openCodeDriver) command(name, args string) {
	d.play("/command", object{"command": name, "arguments": args})
}

func (d *openCodeDriver) compact() {
	d.play("/summarize", object{"providerID": "mock", "modelID": openCodeModel(d.project.Client)})
}

func (d *openCodeDriver) settle() {
	from, id := d.events.len(), strings.TrimPrefix(d.session, "/session/")
	if status := textAt(d.call("GET /session/status", nil), id+".type"); status == "" || status == "idle" {
		return
	}
	_, ok := d.events.await(from, func(e object) bool {
		return e["type"] == "session.idle" && textAt(e, "properties.sessionID") == id
	})
	d.expect(ok, "become idle")
}

func (d *openCodeDriver) stop() {
	from := d.events.len()
	d.call("POST /instance/dispose", object{})
	d.events.await(from, func(e object) bool { return e["type"] == "server.instance.disposed" })
	d.proc.kill()
}

func (d *openCodeDriver) inventory(v *Inventory, first Request) {
	const builtInSkill = "customize-opencode"
	for kind, names := range map[string]*[]string{"agent": &v.Agents, "command": &v.Commands, "skill": &v.Skills} {
		for _, item := range d.list("GET /" + kind) {
			name, description := textAt(item, "name"), textAt(item, "description")
			if at(item, "native") == true || name == builtInSkill || openCodeCommand(description) {
				continue
			}
			*names = append(*names, name)
			v.Descriptions[kind+"/"+name] = description
		}
	}
	for _, name := range captures(`<skill>\s*<name>(.*)</name>`, first.prompt) {
		if name != builtInSkill {
			v.Offered = append(v.Offered, html.UnescapeString(name))
		}
	}
	servers, _ := d.call("GET /mcp", nil).(object)
	for name, server := range servers {
		v.Status[name] = textAt(server, "status")
	}
	for _, plugin := range listAt(d.call("GET /config", nil), "plugin") {
		v.Hooks = append(v.Hooks, flatten(plugin))
	}
	v.Rejected = slices.DeleteFunc(d.printed.since(0), func(line string) bool { return !openCodeComplaint(line) })
}

// openCodeCommand knows a built-in command by its description, since a plugin's
// command can take its name.
func openCodeCommand(description string) bool {
	return description == "guided AGENTS.md setup" || strings.HasPrefix(description, "review changes [commit|branch|pr]")
}

// openCodeComplaint reports whether a line of the log is a warning or an error
// that has another cause than the missing network.
func openCodeComplaint(line string) bool {
	return (strings.Contains(line, "level=WARN") || strings.Contains(line, "level=ERROR")) &&
		!strings.Contains(line, "dependency install failed") && !strings.Contains(line, "server unavailable")
}
