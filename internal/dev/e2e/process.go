package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/dev/loose"
)

// Process is a running client, in a process group of its own.
type Process struct {
	cmd   *exec.Cmd
	stdin io.WriteCloser
	// Events holds the JSON lines of a client that speaks them.
	Events Feed[loose.Object]
	Exited chan struct{}
}

// Spawn starts the client. What it prints goes to Printed, except
// that with onEvent, each JSON line on stdout goes there and to Events.
func (s *Rig) Spawn(args, env []string, onEvent func(*Process, loose.Object)) *Process {
	return s.spawn(s.Project.Client.Host(), args, env, onEvent)
}

func (s *Rig) spawn(program string, args, env []string, onEvent func(*Process, loose.Object)) *Process {
	p := s.Project
	must(s.T, os.MkdirAll(p.Cwd(), 0o755))
	proc := &Process{cmd: exec.Command(program, args...), Exited: make(chan struct{})}
	cmd := proc.cmd
	cmd.Dir, cmd.Env = p.Cwd(), p.environ(append(env, "PWD="+p.Cwd())...)
	cmd.SysProcAttr = ownGroup()
	cmd.WaitDelay = time.Second // a server that the client started may hold its pipes
	stderr := &lineWriter{line: s.Printed.Add}
	stdout := &lineWriter{line: func(line string) {
		var event loose.Object
		if onEvent == nil || json.Unmarshal([]byte(line), &event) != nil {
			s.Printed.Add(line)
			return
		}
		onEvent(proc, event)
		proc.Events.Add(event)
	}}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	var err error
	proc.stdin, err = cmd.StdinPipe()
	must(s.T, err)
	must(s.T, cmd.Start())
	go func() {
		_ = cmd.Wait()
		killGroup(cmd.Process)
		stdout.flush()
		stderr.flush()
		proc.Events.Close()
		close(proc.Exited)
	}()
	s.T.Cleanup(proc.Kill)
	return proc
}

// Send writes a JSON line. A client that has died shows in the wait that follows.
func (p *Process) Send(message loose.Object) {
	_, _ = io.WriteString(p.stdin, loose.Encode(message)+"\n")
}

// Finish closes stdin and reports whether the client then exited.
func (p *Process) Finish() bool {
	_ = p.stdin.Close()
	select {
	case <-p.Exited:
		return true
	case <-time.After(Patience):
		return false
	}
}

// Runs reports whether the client has a child process of that name. One that
// stands in for an MCP server lasts as long as the client, and does not count.
func (p *Process) Runs(program string) bool {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", p.cmd.Process.Pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			args, _ := os.ReadFile("/proc/" + child + "/cmdline")
			if name, _ := os.ReadFile("/proc/" + child + "/comm"); string(name) == program+"\n" && !strings.Contains(string(args), "\x00hook\x00server\x00") {
				return true
			}
		}
	}
	return false
}

// Kill ends the client and all that it started.
func (p *Process) Kill() {
	select {
	case <-p.Exited:
	default:
		killGroup(p.cmd.Process)
		<-p.Exited
	}
}

type lineWriter struct {
	line func(string)
	rest []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	w.rest = append(w.rest, data...)
	for {
		line, rest, whole := bytes.Cut(w.rest, []byte("\n"))
		if !whole {
			return len(data), nil
		}
		w.line(string(line))
		w.rest = rest
	}
}

func (w *lineWriter) flush() {
	if len(w.rest) > 0 {
		w.line(string(w.rest))
	}
}
