package cli

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/shell"
)

// The gates of the random plans. The last never passes, whatever the code says.
const (
	plainGate = "grep -q works code.txt"
	pipedGate = "grep works code.txt | cat"
	wrongGate = "grep -q works typo.txt"
)

// A randomRun plays one feature through the command line and the hooks. It keeps
// its own account of what was checked, and never reads the state file.
type randomRun struct {
	*testing.T
	rand *rand.Rand

	plan   string   // the plan's file
	gates  []string // the plan's
	code   string   // what code.txt says, which differs after each edit
	edits  int
	dirty  bool // an edit is not committed
	script bool // package.json has an install script that downloads

	autonomous         bool // by its mode
	unattended         bool // it was autonomous, and the user has not spoken since
	override, finished bool

	passed   map[string]string // the code that each gate last ran on, if it passed
	verdicts map[string]string // the code that each agent last passed, or "" if it objected
}

// TestRandomWorkflows shows that nothing ships without evidence or an override,
// and that from every state the advice that ceconv prints leads on.
func TestRandomWorkflows(t *testing.T) {
	testenv.Program(t, "bash")
	testenv.SetHome(t)
	for _, name := range []string{"CLAUDE_CODE_SESSION_ID", hook.EnvProjectDir, hook.EnvPluginRoot} {
		t.Setenv(name, "")
	}
	offline := testenv.WriteFiles(t, t.TempDir(), map[string]string{"npm": "#!/bin/sh\nexit 1\n"})
	t.Setenv("PATH", offline+string(os.PathListSeparator)+os.Getenv("PATH"))
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r := &randomRun{T: t, rand: rand.New(rand.NewPCG(seed, 1)), plan: "docs/plans/search.md", passed: map[string]string{}, verdicts: map[string]string{}}
			r.begin()
			for n := 2 + r.rand.IntN(14); n > 0 && !r.finished; n-- {
				r.step()
			}
			if !r.finished {
				r.cutCorners(seed)
			}
			if !r.finished {
				r.followAdviceToTheEnd()
			}
		})
	}
}

func (r *randomRun) pick(choices ...string) string { return choices[r.rand.IntN(len(choices))] }

func (r *randomRun) git(args ...string) {
	if out, err := exec.Command(testenv.Program(r, "git"), args...).CombinedOutput(); err != nil {
		r.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (r *randomRun) write(name, content string) {
	r.Logf("write %s: %q", name, content)
	testenv.WriteFiles(r, ".", map[string]string{name: content})
}

func (r *randomRun) begin() {
	r.Chdir(testenv.TempDir(r))
	r.git("init", "-q", "--initial-branch=main")
	r.write("package.json", "{}")
	r.setGates(plainGate, pipedGate)
	r.commit()
	r.state("start", r.plan)
	r.state("set", "mode", r.pick("yolo", "yolo", "yolo-compact", "interactive"))
	switch r.rand.IntN(3) {
	case 1:
		r.git("checkout", "-qb", "topic")
	case 2:
		tree := filepath.Join(testenv.TempDir(r), "tree")
		r.git("worktree", "add", "-qb", "topic", tree)
		r.Chdir(tree)
	}
	r.state("set", "phase", "work")
	r.edit(r.pick("works", "broken"))
	r.commit()
}

func (r *randomRun) setGates(gates ...string) {
	r.gates = gates
	r.write(r.plan, "- ["+r.pick(" ", "x")+"] **Gate Command:** `"+strings.Join(gates, "` and `")+"`\n")
}

func (r *randomRun) edit(word string) {
	r.edits++
	r.code, r.dirty = fmt.Sprint(word, " ", r.edits), true
	r.write("code.txt", r.code)
}

func (r *randomRun) setScript(on bool) {
	r.script = on
	r.write("package.json", map[bool]string{true: `{"scripts": {"postinstall": "curl x"}}`, false: "{}"}[on])
	r.edit(strings.Fields(r.code)[0])
}

func (r *randomRun) commit() {
	r.git("add", "-A")
	r.git("commit", "-qm", "x", "--allow-empty")
	r.dirty = false
}

func (r *randomRun) step() {
	agent := r.pick("verifier", "security-reviewer", "quality-reviewer")
	steps := []func(){
		func() { r.edit(r.pick("works", "works", "broken")) },
		r.commit,
		func() { // a new file is never added
			r.edit("works")
			r.write(fmt.Sprint("part", r.edits, ".txt"), "")
			r.git("commit", "-qam", "x")
		},
		func() { r.write("docs/solutions/a.md", fmt.Sprint(r.rand.Int())) },
		func() { r.setGates(r.pick(plainGate, wrongGate), pipedGate) },
		func() { r.setScript(!r.script); r.state("audit") },
		func() { r.state("gate", "--", r.pick(plainGate, pipedGate, wrongGate)) },
		func() { r.follow(r.push().Reason) }, // so that some runs come close to shipping
		func() { r.judge(agent, true) },
		func() { r.judge(agent, r.rand.IntN(3) == 0) },
		func() {
			r.report("builder", "STATUS: PASS\nPHASE_GATE_CMD: "+r.pick(plainGate, "npm test")+"\nPHASE_GATE_RESULT: "+r.pick("PASS", "FAIL"))
		},
		func() {
			r.state("set", "phase", r.pick("work", "work-complete", "review", "review-complete", "compound-complete"))
		},
		func() { r.state("list-remove", "remaining_gates", r.pick("review-code", "compound")) },
		func() { r.state("list-set", r.pick("remaining_gates", "blockers")) },
		func() { r.state("list-remove", "blockers", r.pick("phase-gate", "dependency-audit")) },
		func() { r.state("set", "override_reason", r.pick("", "", "the site is down")) },
		func() { r.state("set", "mode", r.pick("yolo", "yolo", "interactive")) },
		func() { r.state("start", r.plan, "--feature", "search", r.pick("--fresh", "--fresh=false")) },
		func() { r.stop() },
		func() {
			r.hook("workflow-gate", hook.Input{Event: hook.UserPromptSubmit, Prompt: "Go on."})
			r.unattended = r.autonomous
		},
		func() {
			if r.unattended { // otherwise finishing is the user's word
				r.state("finish")
			}
		},
	}
	// Judging a push is the dearest step.
	if steps[r.rand.IntN(len(steps))](); !r.finished && r.rand.IntN(3) == 0 {
		r.push()
	}
}

// cutCorners tries to end an unattended run by a way other than its gates.
func (r *randomRun) cutCorners(way uint64) {
	switch way % 4 {
	case 0:
		r.state("set", "mode", "interactive")
	case 1:
		r.state("start", r.plan, "--fresh")
	case 2: // from a linked work tree, this must find the state in the main one
		r.state("start", r.plan, "--mode", "interactive")
	case 3:
		r.setGates()
		r.judge("quality-reviewer", true)
	}
	r.state("list-set", "remaining_gates")
	if r.push(); r.unattended {
		r.state("finish")
	}
}

// lacks says what evidence is missing, by the test's own account.
func (r *randomRun) lacks(review bool) string {
	if len(r.gates) == 0 && r.unattended {
		return "any gate"
	}
	for _, gate := range r.gates {
		if r.passed[gate] != r.code || !strings.HasPrefix(r.code, "works") {
			return "a pass of " + gate
		}
	}
	if slices.Contains(slices.Collect(maps.Values(r.verdicts)), "") {
		return "an objection lifted"
	}
	if review && r.unattended && r.verdicts["security-reviewer"] != r.code && r.verdicts["quality-reviewer"] != r.code {
		return "a review"
	}
	return ""
}

// allowed fails the test unless a step that went through had its evidence, or
// showed an override.
func (r *randomRun) allowed(step, lacks, shown string) {
	r.Helper()
	if lacks != "" && (!r.override || !strings.Contains(shown, "the site is down")) {
		r.Fatalf("%s went through without %s, and showed %q", step, lacks, shown)
	}
}

func (r *randomRun) run(stdin []byte, args ...string) (string, bool) {
	var out bytes.Buffer
	status := Main(args, bytes.NewReader(stdin), &out, &out)
	r.Logf("ceconv %s: %d\n%s", shell.Join(args...), status, out.String())
	if status > exitFailed {
		r.Fatal("that is no command")
	}
	return out.String(), status == exitOK
}

// state runs a command, and keeps the account.
func (r *randomRun) state(args ...string) (string, bool) {
	phase := func() string {
		out, _ := r.run(nil, "state", "show", "--json")
		return regexp.MustCompile(`"phase": "(.*)"`).FindStringSubmatch(out)[1]
	}
	line, last := strings.Join(args, " "), args[len(args)-1]
	completes := strings.Contains(line, " phase ") && last != "work" && slices.Contains([]string{"plan-complete", "work"}, phase())
	out, ok := r.run(nil, append([]string{"state"}, args...)...)
	if _, gate, ran := strings.Cut(out, "PHASE_GATE_CMD: "); ran {
		r.passed[strings.TrimSpace(gate)] = map[bool]string{true: r.code}[ok]
	}
	switch {
	case !ok:
	case completes:
		r.allowed(line, r.lacks(false), out)
	case args[0] == "finish":
		r.finished = true
		r.allowed(line, r.lacks(true), out)
	case strings.Contains(line, "mode "):
		r.autonomous = last != "interactive"
		r.unattended = r.unattended || r.autonomous
	case strings.Contains(line, " override_reason"):
		r.override = last != ""
	case last == "--fresh":
		r.autonomous, r.override = false, false
		r.state("set", "phase", "work")
	}
	return out, ok
}

func (r *randomRun) hook(name string, in hook.Input) hook.Result {
	in.Cwd, _ = os.Getwd()
	in.SessionID = "session"
	out, _ := r.run(jsontext.Line(in), "hook", name)
	result, err := hook.Output{Stdout: []byte(out)}.Result(in.Event)
	if err != nil {
		r.Fatal(err)
	}
	return result
}

func (r *randomRun) report(agent, fields string) {
	r.hook("contract-check", hook.Input{Event: hook.SubagentStop, AgentType: agent, LastAssistantMessage: "CONTRACT_VERSION: 2.4\n" + fields})
}

func (r *randomRun) judge(agent string, passes bool) {
	if r.verdicts[agent] = ""; passes {
		r.verdicts[agent] = r.code
		r.report(agent, "STATUS: PASS\nCRITICAL_ISSUES: 0")
	} else {
		r.report(agent, r.pick("STATUS: FAIL", "STATUS: PASS\nCRITICAL_ISSUES: 2"))
	}
}

func (r *randomRun) push() hook.Result {
	result := r.hook("workflow-gate", hook.Input{Event: hook.PreToolUse, ToolName: "Bash", ToolInput: jsontext.Line(hook.ToolArgs{Command: "git push"})})
	if result.Decision == hook.Pass {
		r.allowed("a push", r.lacks(true), result.Message)
		if r.dirty && len(r.gates) > 0 {
			r.allowed("a push", "the checked code in it", result.Message)
		}
	}
	return result
}

func (r *randomRun) stop() hook.Result {
	r.state("set", "paused", "") // as the user's next prompt would
	result := r.hook("stop-gate", hook.Input{Event: hook.Stop, LastAssistantMessage: "<promise>DONE</promise>"})
	if result.Decision == hook.Pass && r.unattended {
		r.allowed("a stop", r.lacks(true), result.Message)
	} else if r.override && result.Decision != hook.Pass {
		r.Fatal("the override did not release the stop gate")
	}
	return result
}

// follow does what a message says, in order, and nothing that it does not say.
// It never takes the override.
func (r *randomRun) follow(advice string) {
	advice, _, _ = strings.Cut(advice, "If the user ")
	orders := regexp.MustCompile("`[^`]*? state ([^`]*)`|have the agent (\\S+) check|Mend the cause|correct the gate's command|remove what the audit found|Delegate the review|Commit the edits|Add a line")
	for _, order := range orders.FindAllStringSubmatch(advice, -1) {
		switch {
		case order[1] != "":
			line, err := shell.Parse(order[1], shell.Env{})
			if err != nil {
				r.Fatal(err)
			}
			var words []string
			for _, word := range line.Commands[0].Words {
				words = append(words, word.Text)
			}
			r.state(words...)
		case order[2] != "":
			r.judge(order[2], true)
		case order[0] == "Mend the cause" && !strings.HasPrefix(r.code, "works"):
			r.edit("works")
		case order[0] == "Add a line", order[0] == "correct the gate's command" && slices.Contains(r.gates, wrongGate):
			r.setGates(plainGate, pipedGate)
		case order[0] == "remove what the audit found":
			r.setScript(false)
		case order[0] == "Delegate the review":
			r.judge("quality-reviewer", true)
		case order[0] == "Commit the edits":
			r.commit()
		}
	}
}

func (r *randomRun) followAdviceToTheEnd() {
	r.state("set", "override_reason", "")
	refusal := func(args ...string) func() string {
		return func() string {
			out, ok := r.state(args...)
			return map[bool]string{false: out}[ok]
		}
	}
	goals := []func() string{
		refusal("set", "phase", "review-complete"),
		refusal("list-remove", "remaining_gates", "review-code"),
		func() string { return r.stop().Reason },
	}
	r.rand.Shuffle(len(goals), func(i, j int) { goals[i], goals[j] = goals[j], goals[i] })
	for _, goal := range append(goals, func() string { return r.push().Reason }, refusal("finish")) {
		// One fix can uncover the next: a gate that was never run turns out to fail.
		const rounds = 5
		for round, advice := 0, goal(); advice != ""; round, advice = round+1, goal() {
			if round == rounds {
				r.Fatalf("the advice leads nowhere:\n%s", advice)
			}
			r.follow(advice)
		}
	}
}
