package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// runtimeRows time a plugin's hook that runs true, from the start of the process
// that the host starts: in a new session, and in one that already has 1,000 calls.
// Before each run, the session grows by one call, as it does in use.
func (b *bench) runtimeRows() (rows []*row, err error) {
	for _, host := range hosts {
		base := len(rows)
		add := func(name, program string, calls int, target float64) {
			r, failure := b.sessionRow(host, program, b.path("session", fmt.Sprint(len(rows))), calls)
			r.name, r.base, r.target = name, base, target
			rows, err = append(rows, r), errors.Join(err, failure)
		}
		target := 0.0
		if b.earlier != "" {
			add("A hook in "+host+", through the earlier ceconv", b.earlier, 0, 0)
			target = 1.2
		}
		add("A hook in "+host+", through the runtime", b.ceconv, 0, target)
		add("The same, after 1,000 calls", b.ceconv, 1000, 2)
		packed, failure := b.packedRow(host, b.path("session", fmt.Sprint(len(rows))))
		packed.name, packed.base, packed.target = "The hook in a package, through the small runtime", base, min(target, 0.9)
		rows, err = append(rows, packed), errors.Join(err, failure)
	}
	return rows, err
}

func (b *bench) sessionRow(host, program, dir string, calls int) (*row, error) {
	r := &row{dir: filepath.Join(dir, "project"), home: filepath.Join(dir, "home"), answers: `{"decision":"pass"}`}
	plugin, rollout := filepath.Join(dir, "idle"), filepath.Join(dir, "rollout.jsonl")
	err := errors.Join(write(r.dir+"/.git/HEAD", ""), write(plugin+"/hooks/hooks.json",
		`{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]}}`))
	convert := exec.Command(program, "convert", "--to", host, "-o", r.dir, plugin)
	convert.Env = []string{"HOME=" + r.home}
	if out, failure := convert.CombinedOutput(); failure != nil {
		return r, errors.Join(err, fmt.Errorf("%w\n%s", failure, out))
	}

	event := map[string]any{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": r.dir, "tool_input": map[string]string{"command": "ls"}}
	var grow func(calls int)
	var config struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if text, _ := os.ReadFile(filepath.Join(r.dir, "."+host, "hooks.json")); json.Unmarshal(text, &config) == nil {
		// The host has a line for each hook, and keeps the session in a file.
		r.argv = []string{"sh", "-c", config.Hooks["PreToolUse"][0].Hooks[0].Command}
		event["tool_name"], event["transcript_path"] = "Bash", rollout
		grow = func(calls int) { err = errors.Join(err, appendTo(rollout, strings.Repeat(rolloutCall(), calls))) }
	} else { // a shim starts the runtime, and tells it what is new
		var data struct{ Version int }
		own := filepath.Join(r.dir, "."+host, "ceconv", "idle")
		text, _ := os.ReadFile(own + "/hooks.json")
		err = errors.Join(err, json.Unmarshal(text, &data))
		r.argv = []string{r.home + "/.local/share/ceconv/bin/ceconv", "hook", "run", host, fmt.Sprint(data.Version)}
		event["tool_name"], event["plugins"] = "bash", []string{own}
		grow = func(calls int) {
			event["news"] = json.RawMessage(`{"": [` + strings.Repeat(","+shimCall(), calls)[1:] + `]}`)
		}
	}
	r.prepare = func() error { // the round that warms the caches takes in the earlier calls
		grow(calls + 1)
		stdin, _ := json.Marshal(event)
		r.stdin, calls = string(stdin), 0
		return err
	}
	return r, err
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
