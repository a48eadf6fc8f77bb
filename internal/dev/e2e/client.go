// Package e2e runs real clients against a scripted
// model, so that tests see what a user and the model would see.
//
//	e2e.Each(t, e2e.Targets(), func(t *testing.T, p *e2e.Project) {
//		p.Add(plugin)
//		r := p.Start().Command("plan", "a login page", e2e.Shell("ls"))
//		e2e.Contains(t, r.Text(), "Plan a login page")
//	})
//
// It knows no client by name: each has a [Driver] in its host's folder. A test
// package must pass them to [Main] from its TestMain.
package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// Client is a real client, with the kind of model that it talks to.
type Client string

// drivers is what [Main] was given.
var drivers []Driver

// Targets returns the hosts that are compared with Claude Code.
func Targets() []Client { return clientsIf(func(d Driver) bool { return !d.Reference && !d.Variant }) }

// Hosts returns the targets and Claude Code.
func Hosts() []Client { return clientsIf(func(d Driver) bool { return !d.Variant }) }

// All returns the hosts, each with every kind of model that it treats apart.
func All() []Client { return clientsIf(func(Driver) bool { return true }) }

func clientsIf(want func(Driver) bool) []Client {
	var clients []Client
	for _, d := range drivers {
		if want(d) {
			clients = append(clients, d.Client)
		}
	}
	return clients
}

// Driver returns all that the harness knows of the client.
func (c Client) Driver() Driver {
	i := slices.IndexFunc(drivers, func(d Driver) bool { return d.Client == c })
	if i < 0 {
		panic("e2e.Main was given no driver for " + c)
	}
	return drivers[i]
}

// Host returns the client's program, which is also its name for --to.
func (c Client) Host() string { return c.Driver().Host }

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

// versions holds what each program printed for --version.
var versions sync.Map

// Require calls [testenv.Missing] unless the pinned client can run here with
// no network.
func (c Client) Require(t testing.TB) {
	t.Helper()
	program := testenv.Program(t, c.Host())
	for _, name := range append([]string{"git"}, c.Driver().Needs...) {
		testenv.Program(t, name)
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
	pin := strings.TrimSpace(c.Driver().Pin)
	if got, want := ask.(func() string)(), pin[strings.LastIndex(pin, "@")+1:]; !slices.Contains(strings.Fields(got), want) {
		testenv.Missing(t, "%s", strings.TrimSuffix(fmt.Sprintf("needs %s %s, found %q; %s", c.Host(), want, got, c.Driver().Hint), "; "))
	}
}
