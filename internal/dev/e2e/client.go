// Package e2e runs the real Claude Code, OpenCode and Codex against a scripted
// model, so that tests see what a user and the model would see.
//
//	e2e.Each(t, e2e.Targets(), func(t *testing.T, p *e2e.Project) {
//		p.Add(plugin)
//		r := p.Start().Command("plan", "a login page", e2e.Shell("ls"))
//		e2e.Contains(t, r.Text(), "Plan a login page")
//	})
//
// A test package must call [Main] from its TestMain.
package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// Client is a real client, with the kind of model that it talks to.
type Client string

// OpenCode offers a GPT model apply_patch in place of edit and write.
const (
	Claude        Client = "claude"
	OpenCode      Client = "opencode"
	OpenCodePatch Client = "opencode-patch"
	Codex         Client = "codex"
)

// Targets returns the hosts that ceconv converts to.
func Targets() []Client { return []Client{OpenCode, Codex} }

// Hosts returns the three hosts.
func Hosts() []Client { return []Client{Claude, OpenCode, Codex} }

// All returns the three hosts, OpenCode with both its ways to edit a file.
func All() []Client { return []Client{Claude, OpenCode, OpenCodePatch, Codex} }

// Host returns the client's program, which is also its name for --to.
func (c Client) Host() string { return strings.TrimSuffix(string(c), "-patch") }

// Each runs test for every client, in parallel subtests with a new project.
func Each(t *testing.T, clients []Client, test func(t *testing.T, p *Project)) {
	t.Helper()
	for _, client := range clients {
		t.Run(string(client), func(t *testing.T) {
			t.Parallel()
			test(t, NewProject(t, client))
		})
	}
}

// host is all that differs between the clients.
type host struct {
	version string // .ci/run installs the same
	dialect dialect
	start   func(*Session) driver
	// once plays a prompt in the client's non-interactive mode.
	once func(s *Session, prompt string) *process
}

func (c Client) details() host {
	switch c {
	case Claude:
		return host{"2.1.358", messagesAPI{}, startClaude, runClaude}
	case Codex:
		return host{"0.177.3", responsesAPI{}, startCodex, runCodex}
	default:
		return host{"1.19.5", chatAPI{patch: c == OpenCodePatch}, startOpenCode, runOpenCode}
	}
}

// versions holds what each program printed for --version.
var versions sync.Map

// require calls [testenv.Missing] unless the pinned client can run here with
// no network.
func (c Client) require(t testing.TB) {
	t.Helper()
	program := testenv.Program(t, c.Host())
	testenv.Program(t, "git")
	if c.Host() == "opencode" {
		testenv.Program(t, "rg")
	}
	if !isolated() {
		testenv.Missing(t, "needs a network namespace: Linux, unshare, ip, and e2e.Main in TestMain")
	}
	ask, _ := versions.LoadOrStore(program, sync.OnceValue(func() string {
		cmd := exec.Command(program, "--version")
		cmd.Env = testenv.NewHome(t).Env()
		out, _ := cmd.Output()
		return strings.TrimSpace(string(out))
	}))
	if got, want := ask.(func() string)(), c.details().version; !slices.Contains(strings.Fields(got), want) {
		testenv.Missing(t, "needs %s %s, found %q", c.Host(), want, got)
	}
}
