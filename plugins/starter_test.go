// Package plugins_test checks the starter plugin without a client. The tests
// that run it in the real ones are in internal/dev/e2e.
package plugins_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/codex"
	"github.com/ceconv/ceconv/emit/opencode"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/model"
	"github.com/ceconv/ceconv/parser"
)

const starter = "compound-engineering"

func loadStarter(t *testing.T) *model.Plugin {
	t.Helper()
	source, err := parser.Load(os.DirFS(starter), parser.Options{Name: starter})
	if err != nil {
		t.Fatal(err)
	}
	return source.Plugins[0]
}

// shell runs a script in dir, with ceconv on PATH.
func shell(t *testing.T, dir, script string, env ...string) (string, error) {
	t.Helper()
	path := "PATH=" + filepath.Dir(testenv.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd := exec.Command(testenv.Program(t, "sh"), "-ec", script)
	cmd.Dir, cmd.Env = dir, testenv.NewHome(t).Env(append([]string{path}, env...)...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// callsInText returns each ceconv command line in the text that a model reads.
func callsInText(t *testing.T) []string {
	var calls []string
	call := regexp.MustCompile("(?m)(?:`|^ *)(ceconv\\s[^`]*?)(?:`|$)")
	for _, file := range loadStarter(t).Files {
		if strings.HasSuffix(file.Path, ".md") && file.Path != "README.md" {
			for _, match := range call.FindAllStringSubmatch(testenv.ReadFile(t, starter, file.Path), -1) {
				calls = append(calls, match[1])
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(calls)))
}

func TestEveryCallInTheTextWorks(t *testing.T) {
	const plan = "docs/plans/2026-03-01-feat-greeting-plan.md"
	// The plugin tells the model to put its own values, quoted, for these words.
	values := map[string]string{
		"PLAN": plan, "SLUG": "greeting", "MODE": "yolo-compact", "SCOPE": "small-enhancement", "BRANCH": "feat/greeting",
		"COMMAND": "git --version", "ID": "P1", "COMMIT": "abc1234", "TARGET": "current", "NUMBER": "12",
		"QUESTION": "Which file?", "CHOICE": "the first", "LESSON": "Test first.", "REASON": "the tests fail",
	}
	calls := callsInText(t)
	if len(calls) < 25 {
		t.Fatalf("found only these calls: %q", calls)
	}
	for _, call := range calls {
		t.Run(call, func(t *testing.T) {
			t.Parallel()
			line := regexp.MustCompile(`\b[A-Z]{2,}\b`).ReplaceAllStringFunc(call, func(word string) string {
				if values[word] == "" {
					t.Fatalf("%s has no value in this test", word)
				}
				return "'" + values[word] + "'"
			})
			dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{
				plan:     "**Gate Command:** `git --version`\n",
				"bin/gh": "#!/bin/sh\necho '{}'\n", // the real one would ask GitHub
			})
			setUp := "PATH=$PWD/bin:$PATH; git init -q; git commit -qm start --allow-empty; ceconv state start " + plan +
				"; ceconv state gate -- git --version"
			if out, err := shell(t, dir, setUp+"\n"+line); err != nil {
				t.Errorf("%s: %v\n%s", line, err, out)
			}
		})
	}
}

func TestCommandsCheckTheirInputFirst(t *testing.T) {
	for _, command := range loadStarter(t).Commands {
		body := command.Body.Content
		before, _, found := strings.Cut(body, "\n## Input\n")
		if !found || strings.Contains(before, "\n## ") || !strings.Contains(before, "`workflow-rules` skill") {
			t.Errorf("%s does not begin with the shared rules and its input", command.Name)
		}
	}
}

func TestTriageDefersToTheOriginalRecommendation(t *testing.T) {
	for file, rule := range map[string]string{
		"skills/step-review/SKILL.md": "If the summary contradicts it or leaves part of it out, follow the original.",
		"agents/builder.md":           "If you are given both a review finding and a summary of it, follow the finding.",
	} {
		if text := strings.Join(strings.Fields(testenv.ReadFile(t, starter, file)), " "); !strings.Contains(text, rule) {
			t.Errorf("%s lacks the rule %q", file, rule)
		}
	}
}

func TestStarterPassesTheStrictProfile(t *testing.T) {
	if out, err := shell(t, ".", "ceconv validate --profile strict --strict "+starter); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// Codex cannot keep an agent from searching the web or ask on a hook's behalf,
// and has no tool for skills.
func TestConversionsWarnOnlyOfWhatAHostCannotDo(t *testing.T) {
	for target, want := range map[emit.Target][]string{opencode.Target{}: nil, codex.Target{}: {"agent-web-search", "hook-answers", "hook-tool"}} {
		var rules []string
		for _, d := range target.Emit(loadStarter(t), emit.Options{}).Diagnostics {
			if d.Severity != model.Note {
				rules = append(rules, d.Rule)
			}
		}
		if slices.Sort(rules); !slices.Equal(slices.Compact(rules), want) {
			t.Errorf("%s warns of %q", target.Name(), rules)
		}
	}
}

func TestPoliciesCatchAWeakenedAgent(t *testing.T) {
	for file, edit := range map[string][2]string{
		"agents/security-reviewer.md": {"tools: Read,", "tools: Bash, Read,"},
		"agents/planner.md":           {"tools: Read, Grep, Glob\n", ""},
		"agents/builder.md":           {"## Required context", "## Context"},
	} {
		dir := testenv.Copy(t, starter)
		testenv.WriteFiles(t, dir, map[string]string{file: strings.Replace(testenv.ReadFile(t, dir, file), edit[0], edit[1], 1)})
		if out, err := shell(t, dir, "ceconv validate ."); err == nil || !strings.Contains(out, filepath.Base(file)) {
			t.Errorf("%s without %q: %v\n%s", file, edit[0], err, out)
		}
	}
}
