package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"time"
)

// process is a running client, in a process group of its own.
type process struct {
	cmd   *exec.Cmd
	stdin io.WriteCloser
	// events holds the JSON lines of a client that speaks them.
	events feed[object]
	exited chan struct{}
}

// spawn starts the session's client. What it prints goes to the session, except
// that with onEvent, each JSON line on stdout goes there and to events.
func (s *Session) spawn(args, env []string, onEvent func(*process, object)) *process {
	p := s.project
	must(s.t, os.MkdirAll(p.cwd(), 0o755))
	proc := &process{cmd: exec.Command(p.Client.Host(), args...), exited: make(chan struct{})}
	cmd := proc.cmd
	cmd.Dir, cmd.Env = p.cwd(), p.environ(append(env, "PWD="+p.cwd())...)
	cmd.SysProcAttr = ownGroup()
	cmd.WaitDelay = time.Second // a server that the client started may hold its pipes
	stderr := &lineWriter{line: s.printed.add}
	stdout := &lineWriter{line: func(line string) {
		var event object
		if onEvent == nil || json.Unmarshal([]byte(line), &event) != nil {
			s.printed.add(line)
			return
		}
		onEvent(proc, event)
		proc.events.add(event)
	}}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	var err error
	proc.stdin, err = cmd.StdinPipe()
	must(s.t, err)
	must(s.t, cmd.Start())
	go func() {
		_ = cmd.Wait()
		killGroup(cmd.Process)
		stdout.flush()
		stderr.flush()
		proc.events.close()
		close(proc.exited)
	}()
	s.t.Cleanup(proc.kill)
	return proc
}

// send writes a JSON line. A client that has died shows in the wait that follows.
func (p *process) send(message object) { _, _ = io.WriteString(p.stdin, encode(message)+"\n") }

// finish closes stdin and reports whether the client then exited.
func (p *process) finish() bool {
	_ = p.stdin.Close()
	select {
	case <-p.exited:
		return true
	case <-time.After(patience):
		return false
	}
}

func (p *process) kill() {
	select {
	case <-p.exited:
	default:
		killGroup(p.cmd.Process)
		<-p.exited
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
