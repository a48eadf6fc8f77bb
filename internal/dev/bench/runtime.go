package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/emit"
)

// runtimeRows time a plugin's hook that runs true, from the start of the process
// that the host starts: in a new session, in one that already has 1,000 calls, and in
// a package. Before each run, the session grows by one call, as it does in use.
func (b *bench) runtimeRows() (rows []row, err error) {
	made := func(c *command, failure error) *command {
		err = errors.Join(err, failure)
		return c
	}
	builds, err := b.smallRuntime()
	fresh := b.eachHost("A plugin's hook through the runtime, in", 1.2, 0, func(program string, h emit.Host) *command {
		return made(session(program, h, b.own(program, h, "new"), 0))
	})
	for i, h := range b.hosts {
		rows = append(rows, fresh[i],
			row{name: "The same, after 1,000 calls", work: made(session(b.ceconv, h, b.own(b.ceconv, h, "long"), 1000)), base: fresh[i].base, target: 2.4})
		if h.Package != nil {
			rows = append(rows,
				row{name: "The same, through a package's small runtime", work: made(b.packedSession(h, builds)), base: fresh[i].base, target: 0.9})
		}
	}
	return rows, err
}

// session converts the plugin into a project in dir, and returns the host's call of its hook.
func session(program string, h emit.Host, dir string, calls int) (*command, error) {
	home, plugin, rollout := filepath.Join(dir, "home"), filepath.Join(dir, "idle"), filepath.Join(dir, "rollout.jsonl")
	c := &command{dir: filepath.Join(dir, "project"), env: []string{"HOME=" + home}, answers: `{"decision":"pass"}`}
	err := errors.Join(
		write(c.dir+"/.git/HEAD", ""),
		write(plugin+"/hooks/hooks.json", `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]}}`),
		execute(c.env, convert(program, plugin, h.Name, c.dir).argv...))
	if err != nil {
		return c, err
	}

	event := map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": c.dir, "tool_input": map[string]string{"command": "ls"}}
	var grow func(calls int)
	var config struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if text, _ := os.ReadFile(filepath.Join(c.dir, h.Layout.Project, "hooks.json")); json.Unmarshal(text, &config) == nil {
		// The host has a line for each hook, and keeps the session in a file.
		c.argv = []string{"sh", "-c", config.Hooks["PreToolUse"][0].Hooks[0].Command}
		event["tool_name"], event["transcript_path"] = "Bash", rollout
		grow = func(calls int) { err = errors.Join(err, appendTo(rollout, strings.Repeat(rolloutCall(), calls))) }
	} else { // a shim starts the runtime, and tells it what is new
		var data struct{ Version int }
		own := filepath.Join(c.dir, h.Layout.Project, "ceconv", "idle")
		text, _ := os.ReadFile(own + "/hooks.json")
		err = errors.Join(err, json.Unmarshal(text, &data))
		c.argv = []string{home + "/.local/share/ceconv/bin/ceconv", "hook", "run", h.Name, fmt.Sprint(data.Version)}
		event["tool_name"], event["plugins"] = "bash", []string{own}
		grow = func(calls int) {
			event["news"] = json.RawMessage(`{"": [` + strings.Repeat(","+shimCall(), calls)[1:] + `]}`)
		}
	}
	c.prepare = func(string) error { // the round that warms the caches takes in the earlier calls
		grow(calls + 1)
		stdin, _ := json.Marshal(event)
		c.stdin, calls = string(stdin), 0
		return err
	}
	return c, err
}

func callOutput() string { return strings.Repeat(`a line of output\n`, 60) }

func rolloutCall() string {
	return `{"type":"response_item","payload":{"type":"function_call","name":"exec_command","arguments":"{\"cmd\":\"ls\"}","call_id":"1"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"1","aggregated_output":"` + callOutput() + `"}}}
{"type":"response_item","payload":{"type":"function_call_output","call_id":"1","output":"` + callOutput() + `"}}
`
}

func shimCall() string {
	return `{"role":"assistant","call":"1","tool":"bash","input":{"command":"ls"}},{"role":"user","call":"1","text":"` + callOutput() + `"}`
}

func appendTo(name, text string) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}
