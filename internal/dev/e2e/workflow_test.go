package e2e_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

const (
	searchPlan  = "docs/plans/2026-03-01-feat-search-plan.md"
	searchState = ".search.local.md"
)

// workflowProject adds the plugin, and returns how the model's shell calls
// "ceconv state". Outside Claude Code there is only the runtime's copy.
func workflowProject(t *testing.T, p *e2e.Project) (state string) {
	p.Write(map[string]string{searchPlan: "**Gate Command:** `test -f search.go`\n"})
	p.Add(testenv.Root(t, "testdata", "workflow"))
	if p.Client == e2e.Claude {
		p.OnPath()
		return "ceconv state "
	}
	return p.Home.Path(".local", "share", layout.Own, layout.Bin, "ceconv") + " state "
}

func TestWorkflowFromPlanToPush(t *testing.T) {
	e2e.Each(t, e2e.Hosts(), func(t *testing.T, p *e2e.Project) {
		state := workflowProject(t, p)
		// Inside the project, where a sandbox lets git write.
		remote := filepath.Join(p.Dir, "remote")
		p.Git("init", "-q", "--bare", remote)
		p.Write(map[string]string{".gitignore": "/remote\n"})
		p.Git("add", "-A")
		p.Git("commit", "-qm", "Plan")
		push := e2e.Shell("git push " + remote + " HEAD:refs/heads/search")
		pushed := func() bool { return strings.Contains(p.Git("-C", remote, "branch"), "search") }

		r := p.Run("Start the plan.", e2e.Shell("cd docs && "+state+"start "+searchPlan))
		e2e.Contains(t, r.Steps[0].Output, "Progress saved to "+searchState)
		e2e.Lacks(t, r.Text(), "Saved workflow")
		e2e.Lacks(t, p.Git("status", "--porcelain"), ".local.md")
		if p.Client == e2e.Codex {
			e2e.Contains(t, r.Steps[0].Output, ".gitignore") // its sandbox protects .git
		}

		p.Write(map[string]string{"search.go": "package search\n"})
		p.Git("add", "-A")
		p.Git("commit", "-qm", "Search")
		s := p.Start()
		r = s.Prompt("Carry on.", push)
		e2e.Contains(t, r.Text(), "Last completed step: plan. Next: work.", "belongs to another session", "`"+state+"show`")
		e2e.Contains(t, r.Steps[0].Output, "review-code gate remains")
		if pushed() {
			t.Fatal("the push went through before the review")
		}

		s.Continue("Begin.", e2e.Shell(state+"start "+searchPlan+" && "+state+"gate -- test -f search.go && "+state+"set phase work-complete"))
		s.Compact()
		r = s.Continue("Carry on.")
		e2e.Contains(t, r.Last().Text, "Last completed step: work. Next: review.")

		r = s.Command("ship", "now")
		e2e.Contains(t, r.Printed, "review-code gate remains")
		e2e.Lacks(t, r.Text(), "Send the branch")

		r = s.Prompt("The review is done.", e2e.Shell(state+"list-remove remaining_gates review-code"), push, e2e.Shell(state+"finish"))
		if !pushed() || p.Exists(searchState) {
			t.Errorf("want a push and no state file: %+v", r.Steps)
		}
	})
}

func TestWorkflowHooksAroundAgentsAndStops(t *testing.T) {
	e2e.Each(t, e2e.Hosts(), func(t *testing.T, p *e2e.Project) {
		state := workflowProject(t, p)
		testenv.WriteFiles(t, p.Home.Dir, map[string]string{
			".config/ceconv/ceconv.toml": "[router]\nenabled = true\n[learn]\nenabled = true\n[format]\nprojects = ['" + p.Dir + "']\n",
		})
		s := p.Start()
		const context = "Build it.\nTEST_CMD: N/A\nSCOPE: search.go"
		failure := e2e.Say("CONTRACT_VERSION: \"2.4\"\nSTATUS: FAIL\nPHASE_GATE_RESULT: FAIL")

		t.Log("spawn-check and contract-check")
		r := s.Prompt("Work on the plan.",
			e2e.Shell(state+"start "+searchPlan),
			e2e.Delegate("builder", "Build it.\nSCOPE: search.go"),
			e2e.Delegate("builder", context, failure, failure),
			e2e.Delegate("reviewer", "Look it over."))
		e2e.Contains(t, r.Steps[1].Output, "the prompt lacks TEST_CMD.")
		e2e.Contains(t, r.Text(), "builder reported that the phase gate failed")
		e2e.Contains(t, r.Steps[3].Output, "REMEDIATION")
		e2e.Contains(t, p.Read(searchState), "status: FAIL", "agent: builder")
		if len(r.Steps[1].Child.Requests)+len(r.Steps[3].Child.Requests) > 0 {
			t.Error("a refused agent ran")
		}

		t.Log("stop-gate pauses")
		s.Continue("Go on alone.", e2e.Shell(state+"set mode yolo"), e2e.Say("a"), e2e.Say("b"), e2e.Say("c"), e2e.Say("d"))
		r = s.Await("try 3 of 3")
		e2e.Lacks(t, r.Text(), "try 4", "another session")
		// OpenCode's Stop hooks run once it is idle, and this one sends nothing to wait for.
		for end := time.Now().Add(time.Minute); !strings.Contains(p.Read(searchState), "paused") && time.Now().Before(end); {
			time.Sleep(50 * time.Millisecond)
		}
		e2e.Contains(t, p.Read(searchState), "paused: 3 tries")

		t.Log("stop-gate lets a complete run end; format")
		s.Continue("Try again.",
			e2e.Write("search.go", "package   search\n"),
			e2e.Shell(state+"gate -- test -f search.go"),
			e2e.Delegate("reviewer", "Look it over.", e2e.Say("CONTRACT_VERSION: 2.4\nSTATUS: APPROVE")),
			e2e.Shell(state+"list-set remaining_gates && "+state+"lesson 'Index first.'"),
			e2e.Say("Finished."), e2e.Say("<promise>DONE</promise>"))
		r = s.Await("completion promise is missing")
		e2e.Contains(t, r.Text(), "gofmt reformatted search.go")

		t.Log("router and learn")
		r = s.Continue("Audit this for vulnerabilities.", e2e.Shell(state+"finish"))
		agent, memory := "reviewer", "AGENTS.md"
		if p.Client == e2e.Claude {
			agent, memory = "flow:reviewer", "CLAUDE.md"
		}
		e2e.Contains(t, r.Text(), "- agent `"+agent+"`")
		if strings.Count(r.Last().Text, "(try 2 of 3)") > strings.Count(r.Last().Text, "(try 3 of 3)") {
			t.Error("the run was sent back after its promise")
		}
		s.Stop()
		e2e.Contains(t, p.Read(memory), "- Index first.")
	})
}
