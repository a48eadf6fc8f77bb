package bridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/base/procgroup"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hookdata"
)

const (
	maxOutput = 16 << 20 // bytes kept of each of a handler's streams

	// lingering is how long a script's output stays open after it has ended, for
	// a child that it left in the background.
	lingering = 200 * time.Millisecond
)

// A task is one run of a handler, with every value filled in.
type task struct {
	Input string
	Limit time.Duration

	Argv []string
	Dir  string
	Env  []string // added to the runtime's own

	URL     string
	Headers map[string]string

	Call json.RawMessage `json:",omitempty"` // of a tool, if the program or the address is an MCP server

	Entry entry // for the process that runs it detached

	notice string // for the user, of a secret that is missing
}

// run does the task. An error means that it could not start or did not finish.
func (t *task) run(ctx context.Context) (hook.Output, error) {
	ctx, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	do := t.execute
	if t.Call != nil {
		do = t.callTool
	} else if t.URL != "" {
		do = t.post
	}
	out, err := do(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("it did not finish within %v", t.Limit)
	}
	return out, err
}

func (t *task) execute(ctx context.Context) (hook.Output, error) {
	var stdout, stderr capped
	cmd := exec.CommandContext(ctx, t.Argv[0], t.Argv[1:]...)
	cmd.Dir, cmd.Env = t.Dir, append(os.Environ(), t.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader([]byte(t.Input)), &stdout, &stderr
	cmd.SysProcAttr, cmd.WaitDelay = ownGroup(), lingering
	cmd.Cancel = func() error { return procgroup.Kill(cmd.Process) }
	err := cmd.Run()
	if cmd.ProcessState == nil || !cmd.ProcessState.Exited() || err != nil && ctx.Err() != nil {
		return hook.Output{}, err
	}
	return hook.Output{Exit: cmd.ProcessState.ExitCode(), Stdout: stdout.data, Stderr: stderr.data}, nil
}

// capped keeps the start of a stream, and lets the rest go by.
type capped struct{ data []byte }

func (c *capped) Write(p []byte) (int, error) {
	c.data = append(c.data, p[:min(len(p), maxOutput-len(c.data))]...)
	return len(p), nil
}

// detach hands the task to another ceconv process, which outlives this one and
// keeps the task to its time limit.
func (t *task) detach() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "hook", "run", "async", strconv.Itoa(hookdata.Version))
	cmd.SysProcAttr = procgroup.Own()
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_, err = pipe.Write(jsontext.Line(t))
	return cmp.Or(err, pipe.Close())
}

func serveAsync(ctx context.Context, input []byte) error {
	var t task
	if err := json.Unmarshal(input, &t); err != nil || t.URL == "" && len(t.Argv) == 0 {
		return cmp.Or(err, ErrUsage())
	}
	out, err := t.run(ctx)
	t.Entry.ran, t.Entry.added, t.Entry.failure = true, t.Env, err
	if err == nil && out.Exit != 2 { // from an async handler, 2 is a message
		_, t.Entry.failure = out.Result(t.Entry.Run.Event)
	}
	t.Entry.end(hook.Result{})
	return err
}
