package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// A Terminal says how to work a client's terminal interface.
type Terminal struct {
	Args, Env []string
	Ready     string // on the screen once it takes a first prompt
	Asks      string // on the screen while it asks for permission
	Yes, No   string // the keys that answer, as tmux names them
}

// StartTerminal starts the client's terminal interface in tmux. The session is
// one conversation of prompts, and what it prints is each line that the screen
// has shown.
func (p *Project) StartTerminal() *Session {
	p.t.Helper()
	s := p.newSession()
	// A socket's path must be short, which a test's own folder is not.
	dir, err := os.MkdirTemp("", "tmux")
	must(p.t, err)
	p.t.Cleanup(func() { _ = os.RemoveAll(dir) })
	c := &terminalConn{Terminal: p.Client.Driver().Terminal(s.rig), s: s, socket: filepath.Join(dir, "socket")}
	s.conn = c

	// In the foreground, the server ends with the test.
	s.rig.spawn(testenv.Program(p.t, "tmux"), []string{"-S", c.socket, "-f", os.DevNull, "-D"}, append(c.Env, "LANG=C.UTF-8"), nil)
	c.until("get a terminal", func() bool { return p.Exists(c.socket) })
	c.tmux(slices.Concat([]string{"set", "-g", "remain-on-exit", "on", ";",
		"new-session", "-d", "-x", "160", "-y", "70", "-c", p.Cwd(), "env", "PATH=" + c.path(), p.Client.Host()}, c.Args)...)
	p.t.Cleanup(c.Stop)
	c.until("show its interface", func() bool { return strings.Contains(c.look(), c.Ready) })
	return s
}

type terminalConn struct {
	Terminal
	s      *Session
	socket string
	screen string
}

// path returns the client's PATH, which tmux would replace with its own.
func (c *terminalConn) path() (path string) {
	for _, pair := range c.s.project.environ() {
		if value, ok := strings.CutPrefix(pair, "PATH="); ok {
			path = value
		}
	}
	return path
}

func (c *terminalConn) tmux(args ...string) string {
	return c.s.project.succeed("tmux", append([]string{"-u", "-S", c.socket}, args...))
}

// look returns the screen, and prints the lines that are new on it.
func (c *terminalConn) look() string {
	before := strings.Split(c.screen, "\n")
	c.screen = c.tmux("capture-pane", "-p", "-J")
	for line := range strings.SplitSeq(c.screen, "\n") {
		if !slices.Contains(before, line) {
			c.s.rig.Print(strings.TrimSpace(line))
		}
	}
	return c.screen
}

func (c *terminalConn) until(action string, done func() bool) {
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(100 * time.Millisecond) {
		c.s.rig.Expect(time.Now().Before(deadline) && !strings.Contains(c.screen, "Pane is dead"), action)
	}
}

// press repeats a key until it has had its effect: an interface that is busy
// takes Enter for part of a pasted text, or has no prompt to answer yet.
func (c *terminalConn) press(key, action string, done func() bool) {
	var pressed time.Time
	c.until(action, func() bool {
		if done() {
			return true
		}
		if time.Since(pressed) > 3*time.Second {
			c.tmux("send-keys", key)
			pressed = time.Now()
		}
		return false
	})
}

func (c *terminalConn) Prompt(text string) {
	s := c.s
	asks := func() bool { return strings.Contains(c.look(), c.Asks) }
	sent := func(match func(Request) bool) bool {
		return slices.ContainsFunc(s.model.requests.Since(s.fromRequest), func(r Request) bool { return len(r.Tools) > 0 && !r.Child && match(r) })
	}
	c.tmux("send-keys", "-l", text)
	c.until("show the prompt", func() bool { return strings.Contains(c.look(), text) })
	c.Settle()
	c.press("Enter", "send the prompt", func() bool { return sent(func(Request) bool { return true }) })
	c.until("end its turn", func() bool {
		if !asks() {
			return sent(func(r Request) bool { return r.answer.Tool == "" })
		}
		c.Settle()
		s.rig.Asked.Add(c.screen)
		key := c.No
		if s.project.Approve {
			key = c.Yes
		}
		c.press(key, "take the answer", func() bool { return !asks() })
		return !s.project.Approve // a refusal ends the turn
	})
	c.Settle()
}

// Settle waits for the screen to stand still, but not for an animation to end.
func (c *terminalConn) Settle() {
	for range 10 {
		before := c.look()
		if time.Sleep(250 * time.Millisecond); c.look() == before {
			return
		}
	}
}

// Stop ends the client at once, as closing the window would not.
func (c *terminalConn) Stop() {
	out, status := c.s.project.Exec("tmux", "-S", c.socket, "list-panes", "-F", "#{pane_dead}#{pane_pid}")
	if pid, err := strconv.Atoi(strings.TrimSpace(out)); status == 0 && err == nil && strings.HasPrefix(out, "0") {
		killGroup(&os.Process{Pid: pid})
	}
}

func (c *terminalConn) Open() {}

func (c *terminalConn) Command(string, string) { c.promptsOnly() }

func (c *terminalConn) Compact() { c.promptsOnly() }

func (c *terminalConn) Inventory(*Inventory, Request) { c.promptsOnly() }

func (c *terminalConn) promptsOnly() { c.s.t.Fatal("a session in a terminal takes only prompts") }
