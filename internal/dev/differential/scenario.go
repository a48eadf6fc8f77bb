// Package differential lets Claude Code be the judge. A [Scenario] is played in
// the real Claude Code and then in each host, and what came of it is noted as
// named facts. A fact that differs fails the test, unless a row of the host's
// [emit.Host.Differences] excuses it.
//
// Each turn notes these facts, under the name that the scenario gives it:
//
//	TURN/steps                     how many steps the model got to play
//	TURN/file/PATH                 the text of a file that changed, "(empty)" or "(removed)"
//	TURN/model/MARK                "yes" for each mark that newly reached the model
//	TURN/agent/MARK                the same for a subagent
//	TURN/user/MARK                 the same for the user's screen
//	TURN/hook/EVENT[:TOOL]#N/...   what the [Witness] was given
//
// A mark is a word such as TOLD-why or SHOWN-why, which a plugin or a file of
// the scenario holds. Only the second kind is looked for on the screen.
package differential

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hosts"
	"github.com/ceconv/ceconv/model"
)

var (
	listFacts = flag.Bool("facts", false, "log every fact that a client gives")
	hurry     = flag.Bool("hurry", false, "wait only briefly for a turn that differs")
)

// A Scenario is some plugins, a kind of project and a scripted session.
type Scenario struct {
	Name    string
	Plugins []Plugin
	Project Kind              // by default, an empty git repository
	Files   map[string]string // in the folder where the client starts

	// Install gives the plugins' folders to a client, Claude Code included, and
	// returns what ceconv printed. The default is [Convert].
	Install func(r *Run, plugins []string) string

	// Clients chooses those to compare with Claude Code. The default is [e2e.Targets].
	Clients func() []e2e.Client

	Play func(*Run)

	// Want holds a part of some of Claude Code's facts, [Any], or "" for one that it
	// must not have. Without it, clients that all did nothing would agree.
	Want map[string]string

	// Excuses lists, by the rule of a difference, the facts that it changes; a *
	// stands for any text. It counts only for a host whose table has that rule.
	// There one of the facts must differ, and if the row is a warning, ceconv must
	// have given it.
	Excuses map[string][]string
}

// Any is the want of a fact whose value does not matter.
const Any = "*"

// Convert converts plugins into the project. Claude Code loads their sources.
func Convert(r *Run, plugins []string) (printed string) {
	for _, plugin := range plugins {
		printed += r.Add(plugin, "--json")
	}
	return printed
}

// Test plays the scenario once in Claude Code, and then in a subtest for each
// other client.
func (s Scenario) Test(t *testing.T) {
	if len(s.Want) == 0 {
		t.Fatal("the scenario wants nothing of Claude Code")
	}
	clients := e2e.Hosts()
	judge := s.play(t, clients[slices.IndexFunc(clients, func(c e2e.Client) bool { return c.Driver().Reference })], nil)
	if unmet := judge.unmet(judge.facts, ""); len(unmet) > 0 {
		t.Fatalf("Claude Code does not do what the scenario wants:\n%s", strings.Join(unmet, "\n"))
	}
	if clients = e2e.Targets(); s.Clients != nil {
		clients = s.Clients()
	}
	for _, client := range slices.DeleteFunc(clients, func(c e2e.Client) bool { return c.Driver().Reference }) {
		t.Run(string(client), func(t *testing.T) {
			t.Parallel()
			s.play(t, client, judge).judge()
		})
	}
}

func (s Scenario) play(t *testing.T, client e2e.Client, judge *Run) *Run {
	r := &Run{Project: e2e.NewProject(t, client), T: t, scenario: s, reference: judge, facts: facts{}, turns: map[string]facts{}, patience: patience}
	if *hurry {
		r.patience /= 10
	}
	all := hosts.All()
	r.host = all[slices.IndexFunc(all, func(h emit.Host) bool { return h.Name == client.Host() })]
	r.Env = append(r.Env, "WITNESS_LOG="+r.witnessLog())
	if s.Project.Before != nil {
		s.Project.Before(r)
	}
	testenv.WriteFiles(t, r.Cwd(), s.Files)
	var plugins []string
	for _, plugin := range s.Plugins {
		plugins = append(plugins, plugin(t))
	}
	install := s.Install
	if install == nil {
		install = Convert
	}
	r.installed = install(r, plugins)
	if s.Project.After != nil {
		s.Project.After(r)
	}
	s.Play(r)
	if r.session != nil {
		r.session.Stop() // so that it does not run beside the next client
	}
	if *listFacts {
		t.Logf("the facts of %s:\n%s", client, r.facts)
	}
	return r
}

// judge compares a host's run with Claude Code's.
func (r *Run) judge() {
	faults, used := r.compare(r.facts, r.reference.facts)
	if len(faults) > 0 {
		r.T.Errorf("%s differs from Claude Code:\n%s", r.Client, strings.Join(faults, "\n"))
	}
	for _, row := range r.host.Differences {
		switch patterns, named := r.scenario.Excuses[row.Rule]; {
		case !named:
		case !used[row.Rule]:
			r.T.Errorf("the difference %s no longer shows in %q: take it out of the table of %s", row.Rule, patterns, r.host.Title)
		case row.Severity == model.Warning && !strings.Contains(r.installed, row.Rule):
			r.T.Errorf("the difference %s shows, but ceconv gave no warning of it", row.Rule)
		}
	}
}

// unmet describes each want under a prefix that the facts do not meet.
func (r *Run) unmet(got facts, prefix string) []string {
	var unmet []string
	for _, name := range slices.Sorted(maps.Keys(r.scenario.Want)) {
		want := r.scenario.Want[name]
		if value, has := got[name]; strings.HasPrefix(name, prefix) && (has != (want != "") || want != Any && !strings.Contains(value, want)) {
			unmet = append(unmet, fmt.Sprintf("%s: got %s, want %q", name, got.show(name), want))
		}
	}
	return unmet
}

// compare describes the differences that nothing excuses, and returns the rules
// that excused the others.
func (r *Run) compare(got, want facts) (faults []string, used map[string]bool) {
	used = map[string]bool{}
	for _, name := range got.differences(want) {
		excused := false
		for _, row := range r.host.Differences {
			if slices.ContainsFunc(r.scenario.Excuses[row.Rule], func(pattern string) bool { return fits(pattern, name) }) {
				excused, used[row.Rule] = true, true
			}
		}
		if !excused {
			faults = append(faults, fmt.Sprintf("%s: got %s, and Claude Code %s", name, got.show(name), want.show(name)))
		}
	}
	return faults, used
}
