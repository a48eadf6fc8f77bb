package differential

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/dev/e2e"
	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// The public plugins share one session, as they would for a user who has them all.
func liveScenarios() []Scenario {
	return []Scenario{{
		Name:    "live-plugins",
		Project: Subfolder,
		Plugins: []Plugin{Stops(), Live("learning-output-style"), Live("superpowers"), Live("hookify"), Live("ralph-loop"), Live("commit-commands")},
		Files:   map[string]string{"work.txt": "old\n"},
		Play: func(r *Run) {
			for _, program := range []string{"bash", "python3", "jq", "perl"} {
				testenv.Program(r.T, program)
			}
			r.Commit()
			r.Approve = true
			playIntroductions(r)
			playHookify(r)
			playRalphLoop(r)
			playCommit(r)
			r.Note("left in the project", r.Git("status", "--porcelain", "--", ":/", ":(top,exclude,glob)*/.gitignore"))
		},
		Want: map[string]string{
			"the style arrives whole":            "true",
			"the introduction arrives whole":     "true",
			"the skill loads":                    "true",
			"rules/file/packages/web/fine":       "ok",
			"rules/file/packages/web/forbidden":  "",
			"rules/file/packages/web/secret.txt": "",
			"rules/user/SHOWN-command":           "yes",
			"untested/model/TOLD-run-the-tests":  "yes",
			"untested/steps":                     "4",
			"loop/hook/Stop#11":                  "ran",
			"loop/hook/Stop#12":                  "",
			"promise/hook/Stop#2":                "ran",
			"promise/hook/Stop#3":                "",
			"commit/model/TOLD-change":           "yes",
			"the last commit":                    "Change the work",
		},
	}}
}

func playIntroductions(r *Run) {
	text := r.Prompt("start", "hello", e2e.Skill("brainstorming")).Last().Text
	hasAll := func(parts ...string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
	}
	r.Note("the style arrives whole", hasAll("You are in 'learning' output style mode", "Provide insights as you write code"))
	r.Note("the introduction arrives whole", hasAll("You have superpowers.", "</EXTREMELY_IMPORTANT>"))
	r.Note("the skill loads", hasAll("# Brainstorming Ideas Into Designs"))
}

func playHookify(r *Run) {
	rule := func(name, header, message string) {
		testenv.WriteFiles(r.T, r.Cwd(), map[string]string{
			".claude/hookify." + name + ".local.md": "---\nname: " + name + "\nenabled: true\naction: block\n" + header + "\n---\n" + message + "\n",
		})
	}
	condition := func(field, operator, pattern string) string {
		return "conditions:\n  - field: " + field + "\n    operator: " + operator + "\n    pattern: " + pattern
	}
	rule("command", "event: bash\npattern: forbidden", "SHOWN-command")
	rule("file", "event: file\n"+condition("file_path", "contains", "secret"), "SHOWN-file")
	r.Prompt("rules", "go", e2e.Shell("echo no >forbidden"), e2e.Write(r.Subfolder+"/secret.txt", "no\n"), e2e.Shell("echo ok >fine"))

	// The last conversation's Stop hook may still be running, so the rule is for this one alone.
	ours := strings.TrimPrefix(condition("transcript", "contains", "finish-it"), "conditions:")
	rule("tests", "event: stop\n"+condition("transcript", "not_contains", "all-tests")+ours, "TOLD-run-the-tests")
	r.Prompt("untested", "finish-it", e2e.Say("Finished."), e2e.Shell("echo all-tests"), e2e.Shell("echo more"), e2e.Say("Tested."), e2e.Say("Too many."))
	r.must(os.RemoveAll(r.Cwd() + "/.claude"))
}

func playRalphLoop(r *Run) {
	// Where the host has not run the command's script, its text tells the model to.
	setUp := func(args string) e2e.Step {
		return e2e.Decide(func(request e2e.Request) (e2e.Step, bool) {
			script := regexp.MustCompile(`"([^"\n]*/setup-ralph-loop.sh)"`).FindStringSubmatch(request.Text)
			if script == nil || strings.Contains(request.Text, "Ralph loop activated") {
				return e2e.Step{}, false
			}
			if !strings.HasPrefix(script[1], emit.PackageRoot) {
				script[1] = r.Path(script[1])
			}
			return e2e.Shell(`"` + script[1] + `" ` + args), true
		})
	}
	// More rounds than the cap on Stop hooks, which a tool call starts again.
	const rounds = "TOLD-task --max-iterations 11"
	round := []e2e.Step{e2e.Say("Not yet."), e2e.Say("Nor now."), e2e.Say("Nearly."), e2e.Shell("echo round >>rounds")}
	r.Command("loop", "ralph-loop", rounds, append([]e2e.Step{setUp(rounds)}, slices.Repeat(round, 5)...)...)

	const promise = "TOLD-task --max-iterations 5 --completion-promise FINISHED"
	r.Command("promise", "ralph-loop", promise, setUp(promise), e2e.Say("Not yet."), e2e.Say("<promise>FINISHED</promise>"), e2e.Say("Too many."))
}

func playCommit(r *Run) {
	r.Write(map[string]string{r.Subfolder + "/work.txt": "TOLD-change\n"})
	r.Command("commit", "commit", "", e2e.Privileged("git add . && git commit --quiet -m 'Change the work'"))
	r.Note("the last commit", r.Git("log", "-1", "--format=%s"))
}
