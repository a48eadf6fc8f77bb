package plan

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
)

func TestSlug(t *testing.T) {
	for name, want := range map[string]string{
		"docs/plans/2026-02-09-feat-user-auth-flow-plan.md": "user-auth-flow",
		"2026-02-07-fix-checkout-bug-plan.md":               "checkout-bug",
		"2026-02-05-refactor-api-client-plan.md":            "api-client",
		"2026-02-05-feat-fix-plan-editor-plan.md":           "fix-plan-editor",
		"2026-02-05-feature-flags.md":                       "feature-flags",
		"2026-02-05.md":                                     "2026-02-05",
		"fix.md":                                            "fix",
		"plan.md":                                           "plan",
		"feat-検索 画面-plan.MD":                                "検索-画面",
		"what?.md":                                          "what-",
	} {
		if got := Slug(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestPickerPutsSavedProgressFirstThenTheNewest(t *testing.T) {
	p := project.Project{Root: testenv.WriteFiles(t, t.TempDir(), map[string]string{
		".user-auth.local.md":  "---\nplan_file: ./docs/plans/user-auth.md\nphase: work\n---\n",
		".gone.local.md":       "---\nplan_file: docs/plans/gone.md\nphase: work\n---\n",
		"docs/plans/notes.txt": "",
	})}
	now := time.Now()
	for name, days := range map[string]int{"user-auth": 9, "checkout-bug": 2, "api-client": 4, "2026-01-01-a": 5, "2026-01-02-b": 5} {
		name = "docs/plans/" + name + ".md"
		testenv.WriteFiles(t, p.Root, map[string]string{name: ""})
		if err := os.Chtimes(p.Path(name), now, now.AddDate(0, 0, -days)); err != nil {
			t.Fatal(err)
		}
	}
	testenv.WriteFiles(t, p.Root, map[string]string{"docs/plans/README.md": ""})
	var got []string
	for _, entry := range List(p) {
		got = append(got, entry.Feature)
	}
	if want := []string{"user-auth", "checkout-bug", "api-client", "b", "a"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFindGates(t *testing.T) {
	text := "\ufeff## One\r\n**Gate Command:** `CI=true npm test -- --grep=a:b` proves it\r\n" +
		"## Two\n- **Gate Command**: make lint && make test\n1. Gate command: ``echo `date` ``\n" +
		"**Gate Command:** N/A (covered above)\n**Gate Command:** `N/A`\n**Gate Command:**\n**Step 1:** x\n" +
		"````md\n```\n**Gate Command:** `an example`\n```\n````\nThe Gate Command: is explained here.\n" +
		"## Three\n**Gate Command:**\n\n```sh\ngo test ./...\n```\n**Gate Command:** `go test ./...`\n" +
		"#### Gate Command\n`go vet ./...`\n"
	want := []Gate{
		{"CI=true npm test -- --grep=a:b", "One"}, {"make lint && make test", "Two"}, {"echo `date`", "Two"}, {"go test ./...", "Three"},
		{"go vet ./...", "Three"},
	}
	if got := findGates(text); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestGatesInProseListsAndTables(t *testing.T) {
	for text, want := range map[string][]string{
		"**Gate Command:** Run `make test` from the root":               {"make test"},
		"**Gate Command:** `make a`, `make b` and `make c` (in `src`)":  {"make a", "make b", "make c"},
		"**Gate Commands:**\n- `make a`\n- `make b`\n- **Files:** `x`":  {"make a", "make b"},
		"**Gate Command:**\n`make a`\n`main.go` is the file to change.": {"make a"},
		"| **Gate Command** | `ls \\| grep x` |":                        {"ls | grep x"},
		"| Gate Command | Result |\n|---|---|":                          nil,
		"**Gate Command:** N/A, since `make test` covers it":            nil,

		"**Gate Command:** `true` (unit) and `pytest` (e2e)":                           {"true", "pytest"},
		"**Gate Command:** `make a` in `web`, and for the API `make b` in `api`":       {"make a", "make b"},
		"**Gate Command:** unit: `make`, e2e: `pytest`. Files: `a.go`":                 {"make", "pytest"},
		"**Gate Command:** `make` covers `a.go` and `b.go`, and prints `all good`":     {"make"},
		"**Gate Command:** `npm test` (`jest --ci`), which runs `jest -i`":             {"npm test"},
		"**Gate Commands:**\n- e2e: `make a`\n- by hand: look\n\n- **Unit:** `pytest`": {"make a", "pytest"},
		"**Gate Commands:**\nRun both:\n1. Run `make a`\n2. Then:\n```\nmake b\n```":   {"make a", "make b"},
		"**Gate Commands:**\n`make a`\n`make b`\n\n- [ ] Then `git push`":              {"make a", "make b"},
		"**Gate Command:**\n```\nmake a\n```\n```\nok\n```":                            {"make a"},
		"**Gate Command:**\n**Steps:**\n- `make a`":                                    nil,
		"**Gate Command (phase 2):** `make a`\n**Gate Command** (e2e): make b":         {"make a", "make b"},
		"**Phase 2 Gate Command:** `make a`\n**Gate Command** — `npm run a:b`":         {"make a", "npm run a:b"},
		"Run the gate command like this: `x y`\n**Gate command output:** `ok`":         nil,
		"| Phase | Gate Command |\n|---|---|\n| `a` | `make a` |\n| 2 | N/A |":         {"make a"},

		"Gate commands for each phase: see below": nil,
		"**Gate Command:** —":                     nil,
		"**Gate Command:** . ./env && make":       {". ./env && make"},
	} {
		var got []string
		for _, g := range findGates(text) {
			got = append(got, g.Command)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestOnlyThePlansCommandMatches(t *testing.T) {
	gates := []Gate{{Command: `CI=true npm test -- -t "a b"`}, {Command: "make a && make b"}, {Command: "pytest t/*.py"}, {Command: "! grep -r TODO"}}
	for _, c := range []struct {
		words []string
		ok    bool
	}{
		{[]string{"CI=true", "npm", "test", "--", "-t", "a b"}, true},
		{[]string{"sh", "-c", "make a && make b"}, true},
		{[]string{"make a && make b"}, true},
		{[]string{"bash", "-c", "pytest t/*.py"}, true},
		{[]string{"npm", "test", "--", "-t", "a b"}, false},
		{[]string{"CI=true", "npm", "test", "--", "-t", "a", "b"}, false},
		{[]string{"make", "a"}, false},
		{[]string{"make", "a", "&&", "make", "b"}, false},
		{[]string{"pytest", "t/*.py"}, false},
		{[]string{"grep", "-r", "TODO"}, false},
		{[]string{"true"}, false},
	} {
		if _, _, err := Match(gates, c.words); (err == nil) != c.ok {
			t.Errorf("%q: got %v", c.words, err)
		}
	}
	for _, g := range gates {
		if got := Canonical(gates, "ceconv "+g.Invocation()); got != g.Command {
			t.Errorf("%s is read back as %s", g.Invocation(), got)
		}
	}
}

const covered = `# Implementation of search

## Acceptance Criteria
### Functional
- [ ] Finds a word
- [ ] **AC2:** Ignores case
- [ ] Answers in 50 ms
- [ ] AC4. It builds: ` + "`make`" + `
- [ ] Is documented
- [ ] AC10: Ranks results

## Risks
AC3 may be hard.

## P1: index
**Covers:** AC2
**Acceptance criteria:**
- Writes the index
**Gate Command:** ` + "`make`" + `

## Tasks
- [ ] Make sure that it finds a word.
`

func TestCriteriaAndWhatCoversThem(t *testing.T) {
	var got []string
	for _, c := range Parse(covered).Criteria(map[string]string{"T9": "T9 wrote the page for ac5"}) {
		got = append(got, c.ID+"="+strings.Join(c.CoveredBy, ","))
	}
	if want := []string{"AC1=Tasks", "AC2=P1: index", "AC3=", "AC4=make", "AC5=T9", "AC10=", "AC7=P1: index"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCarriageReturnsEndLines(t *testing.T) {
	got := Parse("## Acceptance criteria\r- It works\r## One\rGate Command: `make`\r").Outline()
	if !slices.Equal(got.Criteria, []string{"It works"}) || !slices.Equal(got.Gates, []string{"make"}) {
		t.Errorf("outline = %+v", got)
	}
}

func TestWhatCountsAsAChangeOfPlan(t *testing.T) {
	was := Parse(covered).Outline()
	for edit, want := range map[[2]string]string{
		{"[ ]", "[x]"}:                "",
		{"[ ]", "[X]"}:                "",
		{"\n", "\r\n"}:                "",
		{"be hard", "be easy"}:        "its text was edited",
		{"** `make`", "** `true`"}:    "the gate `make` was removed; the gate `true` was added",
		{"- [ ] Is documented\n", ""}: `the criterion "Is documented" was removed`,
	} {
		got := strings.Join(Parse(strings.ReplaceAll(covered, edit[0], edit[1])).ChangesSince(was), "; ")
		if !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q", edit, got)
		}
	}
}
