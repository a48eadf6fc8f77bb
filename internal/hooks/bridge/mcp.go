package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/procgroup"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/internal/hooks/launch"
)

// prepareCall makes a task of an mcp_tool handler, which describes its own server.
func (t *task) prepareCall(j Job, vars map[string]string) {
	fill := func(text string) string {
		return hookdata.ExpandAll(text, func(name string) string { return cmp.Or(vars[name], os.Getenv(name)) })
	}
	t.URL, t.Headers = fill(j.URL), map[string]string{}
	for name, value := range j.Headers {
		t.Headers[name] = fill(value)
	}
	for _, word := range append([]string{j.Command}, j.Args...) {
		t.Argv = append(t.Argv, fill(word))
	}
	for _, pair := range j.Env {
		name, value, _ := strings.Cut(pair, "=")
		vars[name] = fill(value)
	}
	var input any = object{}
	_ = json.Unmarshal([]byte(j.Input), &input) // it may have none
	t.Call = jsontext.Line(object{"name": j.Tool, "arguments": fromEvent(input, json.RawMessage(t.Input))})
}

// fromEvent replaces each ${key.key} in a tool's input with that part of the event.
func fromEvent(value any, event json.RawMessage) any {
	switch value := value.(type) {
	case string:
		return hookdata.Expand(value, func(path string) (string, bool) {
			found := event
			for key := range strings.SplitSeq(path, ".") {
				found = parseArgs(found)[key]
			}
			var text string
			if json.Unmarshal(found, &text) != nil {
				text = string(found)
			}
			return text, true
		})
	case []any:
		for i := range value {
			value[i] = fromEvent(value[i], event)
		}
	case map[string]any:
		for key := range value {
			value[key] = fromEvent(value[key], event)
		}
	}
	return value
}

// callTool connects to a server for one call, whose text counts as a script's output.
func (t *task) callTool(ctx context.Context) (hook.Output, error) {
	ctx, cancel := context.WithCancel(ctx)
	requests, send, err := os.Pipe() // a process takes a file as it is, so that waiting for it cannot hang on its input
	if err != nil {
		cancel()
		return hook.Output{}, err
	}
	answers, reply := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		reply.CloseWithError(cmp.Or(t.serveTool(ctx, requests, reply), errors.New("the server ended without an answer")))
		requests.Close()
	}()
	context.AfterFunc(ctx, func() { send.Close(); answers.CloseWithError(ctx.Err()) })
	defer func() { cancel(); <-ended }()

	in := json.NewDecoder(answers)
	exchange := func(id int, method string, params any) (json.RawMessage, error) {
		fmt.Fprintf(send, "%s\n", jsontext.Line(object{"jsonrpc": "2.0", "id": id, "method": method, "params": params})) // reading tells of a failure
		for {
			var m struct {
				ID     any
				Method string
				Result json.RawMessage
				Error  *struct{ Message string }
			}
			if err := in.Decode(&m); err != nil {
				return nil, err
			} else if m.Error != nil {
				return nil, errors.New(m.Error.Message)
			} else if m.Method == "" && m.ID == float64(id) {
				return m.Result, nil
			}
		}
	}
	hello := object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "ceconv", "version": "1"}}
	if _, err := exchange(1, "initialize", hello); err != nil {
		return hook.Output{}, err
	}
	fmt.Fprintln(send, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	result, err := exchange(2, "tools/call", t.Call)
	a := parseArgs(result)
	if text := []byte(TextOf(a["content"])); string(a["isError"]) != "true" {
		return hook.Output{Stdout: text}, err
	}
	return hook.Output{}, errors.New("the tool failed: " + TextOf(a["content"]))
}

// serveTool runs the server, or stands in for a remote one, until ctx is done.
func (t *task) serveTool(ctx context.Context, requests *os.File, answers io.Writer) error {
	if t.URL != "" {
		var headers []string
		for name, value := range t.Headers {
			headers = append(headers, name+":"+value)
		}
		return launch.Relay(ctx, t.URL, headers, requests, answers)
	}
	cmd := exec.CommandContext(ctx, t.Argv[0], t.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout = t.Dir, append(os.Environ(), t.Env...), requests, answers
	// The end of its input tells it to stop, and it has a moment to save its work.
	cmd.SysProcAttr, cmd.WaitDelay, cmd.Cancel = ownGroup(), lingering, func() error { return nil }
	err := cmd.Run()
	if cmd.Process != nil {
		_ = procgroup.Kill(cmd.Process) // it may have left nothing
	}
	return err
}
