package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/contract"
	"github.com/ceconv/ceconv/model"
)

func starterFolder(t *testing.T) string { return testenv.Root(t, "plugins", "compound-engineering") }

func TestStarterCommandsReachTheModel(t *testing.T) {
	t.Parallel()
	plugin := loadPlugins(t, starterFolder(t))[0]
	Each(t, Hosts(), func(t *testing.T, p *Project) {
		p.Add(starterFolder(t))
		s := p.Start()
		offered := cleanInventory(t, s).Offered
		for _, command := range plugin.Commands {
			const args = `--yolo add a "dark mode"`
			text := s.Command(command.Name, args).Text()
			Contains(t, text, append(plainLines(command.Body), args)...)
			if slices.Contains(offered, command.Name) || slices.Contains(offered, plugin.Name+":"+command.Name) {
				t.Errorf("the model is offered %s", command.Name)
			}
		}
	})
}

// A starterRun is a script with what each of its steps must bring.
type starterRun struct {
	t      *testing.T
	plugin *model.Plugin
	ceconv string // how the model's shell reaches it
	steps  []Step
	checks []func(StepResult)
	skill  *model.Component // the last one loaded
	used   []string
}

func (r *starterRun) do(step Step, want ...string) {
	r.steps = append(r.steps, step)
	r.checks = append(r.checks, func(got StepResult) { Contains(r.t, got.Output, want...) })
}

func (r *starterRun) state(args string, want ...string) {
	r.do(Shell(r.ceconv+" state "+args+" && echo exit-$?"), append(want, "exit-0")...)
}

func (r *starterRun) load(skill string) {
	r.skill = componentNamed(r.t, r.plugin, skill)
	r.used = append(r.used, skill)
	r.do(Skill(skill), plainLines(r.skill.Body)...)
}

// delegate gives the agent only the fields that the last skill lists for it, so
// the hook refuses the call if the skill has missed one.
func (r *starterRun) delegate(name, report string, steps ...Step) {
	agent := componentNamed(r.t, r.plugin, name)
	_, after, named := strings.Cut(r.skill.Body.Content, "Task "+r.plugin.Name+":"+name+"(")
	if !named {
		r.t.Fatalf("%s does not call %s", r.skill.Name, name)
	}
	fields := captures("(?s)```text\n(.*?)```", after)[0]
	if missing := contract.Missing(contract.Required(agent.Body.Content), fields); len(missing) > 0 {
		r.t.Errorf("%s does not give %s %q", r.skill.Name, name, missing)
	}
	r.used = append(r.used, name)
	r.steps = append(r.steps, Delegate(name, fields, append(steps, Say("CONTRACT_VERSION: \"2.4\"\n"+report))...))
	r.checks = append(r.checks, func(got StepResult) {
		Contains(r.t, got.Child.Text(), plainLines(agent.Body)...)
		Contains(r.t, got.Output, strings.Split(report, "\n")...)
	})
}

// play runs the steps so far, as the model's answer to one prompt.
func (r *starterRun) play(turn func(...Step) Result) Result {
	result := turn(r.steps...)
	for i, check := range r.checks {
		check(result.Steps[i])
	}
	r.steps, r.checks = nil, nil
	return result
}

func TestStarterRunsTheWholeLoop(t *testing.T) {
	t.Parallel()
	plugin := loadPlugins(t, starterFolder(t))[0]
	Each(t, Hosts(), func(t *testing.T, p *Project) {
		const plan, gate = "docs/plans/2026-03-01-feat-greeting-plan.md", "test -s greeting.txt"
		const gatePassed = "STATUS: PASS\nPHASE_GATE_RESULT: PASS\nPHASE_GATE_CMD: " + gate
		r := &starterRun{t: t, plugin: plugin, ceconv: `"${XDG_DATA_HOME:-$HOME/.local/share}/ceconv/bin/ceconv"`}
		if p.Client == Claude {
			p.OnPath()
			r.ceconv = "ceconv"
		}
		p.Add(starterFolder(t))
		p.Git("commit", "--allow-empty", "-m", "Start")
		s := p.Start()

		r.load("workflow-rules")
		r.do(Write(plan, "# Greeting\n"))
		r.state("start "+plan+" --mode yolo-compact --scope small-enhancement", "Progress saved")
		r.state("set phase plan")
		r.state("decide 'Scope and mode' 'small, with checkpoints'")
		r.load("step-research")
		r.state("checkpoint 1", "not due")
		r.load("step-design")
		r.state("checkpoint 2", "/compact focus on")
		first := r.play(func(steps ...Step) Result { return s.Command("lfg", "--yolo-compact add a greeting", steps...) })
		for _, step := range []string{"research", "design", "plan", "work", "review", "compound"} {
			Contains(t, first.Requests[0].Text, "`step-"+step+"`")
		}

		s.Compact()
		r.load("step-plan")
		r.delegate("planner", "STATUS: PASS")
		r.do(Edit(plan, "# Greeting\n", "# Greeting\n\n## P1: greet\n\n**Gate Command:** `"+gate+"`\n"))
		r.state("start " + plan)
		r.state("set phase plan-complete")
		r.state("checkpoint 3", "/compact focus on")
		resumed := r.play(func(steps ...Step) Result { return s.Continue("go on", steps...) })
		Contains(t, resumed.Requests[0].Text, plan)

		r.load("step-work")
		r.state("set phase work")
		r.delegate("builder", gatePassed, Write("greeting.txt", "hello\n"))
		r.state("gate -- "+gate, "PHASE_GATE_RESULT: PASS")
		r.delegate("verifier", gatePassed, Shell(r.ceconv+" state audit > /dev/null"))
		r.state("set phase work-complete")
		r.load("step-investigate")
		r.delegate("bug-investigator", "STATUS: REFUTED")
		r.load("step-review")
		r.do(Shell(r.ceconv+" state list-remove remaining_gates review-code 2>&1"), "no reviewer has passed")
		for _, reviewer := range []string{"security-reviewer", "quality-reviewer", "performance-reviewer", "silent-failure-hunter"} {
			r.delegate(reviewer, "STATUS: APPROVE", Read("greeting.txt"), Write("reviewed.txt", "x\n"))
		}
		r.state("show", "SKIPPED", "APPROVE")
		r.state("list-remove remaining_gates review-code")
		r.load("step-compound")
		r.do(Write("docs/solutions/design/greeting.md", "Greet first.\n"))
		r.state("lesson 'Greet first.'")
		r.state("list-remove remaining_gates compound")
		r.state("finish", "small, with checkpoints", "compacted", "skipped")
		r.load("second-opinion")
		r.do(Say("<promise>DONE</promise>"))
		r.play(func(steps ...Step) Result { return s.Continue("continue", steps...) })

		if p.Exists(".greeting.local.md") || p.Exists("reviewed.txt") {
			t.Errorf("the state is left, or a reviewer wrote a file:\n%s", p.Git("status", "--short", "--ignored"))
		}
		for _, c := range components(plugin) {
			if c.Kind != model.KindCommand && !slices.Contains(r.used, c.Name) {
				t.Errorf("the run did not reach %s", c.Ref())
			}
		}
	})
}

// The script is run outside any host, and each real client is the one asked.
func TestStarterSecondOpinionCannotReadTheProject(t *testing.T) {
	t.Parallel()
	Each(t, Hosts(), func(t *testing.T, p *Project) {
		p.Write(map[string]string{"plan.md": "THE-PLAN\n", "main.go": "THE-CODE\n"})
		s := p.newSession()
		p.Env = append(p.Client.Driver().Environ(s.rig), fmt.Sprint("CECONV_SECOND_OPINION=", p.Client))
		s.model.load([]Step{Read("main.go"), Say("THE-CRITIQUE")})

		out := p.succeed("sh", []string{starterFolder(t) + "/skills/second-opinion/scripts/ask.sh", "plan.md"})
		result := s.result()
		Contains(t, result.Text(), "THE-PLAN")
		Lacks(t, result.Text(), "THE-CODE")
		if result.Steps[0].Played {
			Contains(t, out, "THE-CRITIQUE")
		} else { // no tool was on offer
			Contains(t, out, "done")
		}
	})
}
