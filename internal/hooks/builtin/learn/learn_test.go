package learn

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/base/jsontext"
	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/dev/testenv"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/project"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/state"
)

const on = "[learn]\nenabled = true\n"

func block(lessons ...string) string {
	return begin + "\n" + heading + "\n\n- " + strings.Join(lessons, "\n- ") + "\n" + end + "\n"
}

// setUp returns a project with a kept lesson and an active feature's.
func setUp(t *testing.T, userConfig string) project.Project {
	testenv.WriteFiles(t, testenv.SetHome(t).Dir, map[string]string{".config/ceconv/ceconv.toml": userConfig})
	return project.Project{Root: testenv.WriteFiles(t, testenv.TempDir(t), map[string]string{
		"ceconv.toml":     on,
		state.LessonsFile: `{"schema": 1, "lessons": ["Kept."]}`,
		".a.local.md":     "---\nplan_file: a.md\nphase: work\nlessons: [kept, Active.]\n---\n",
	})}
}

func endSession(p project.Project, host string) string {
	env := map[string]string{hook.EnvHost: host}
	if host == "falls-back" {
		env[hook.EnvInstructions] = agentsFile + " " + claudeFile
	}
	return string(Hook().Answer(jsontext.Line(hook.Input{Cwd: p.Root}), nil, func(name string) string { return env[name] }))
}

func TestEachHostsOwnFileIsWrittenAndNoOther(t *testing.T) {
	for host, name := range map[string]string{"": claudeFile, "other": agentsFile, "falls-back": agentsFile} {
		p := setUp(t, on)
		before, _ := os.ReadDir(p.Root)
		answer := endSession(p, host) + endSession(p, host)
		after, _ := os.ReadDir(p.Root)
		if got := testenv.ReadFile(t, p.Path(name)); got != block("Kept.", "Active.") || answer != "" || len(after) != len(before)+1 {
			t.Errorf("%q: got %q, answer %q, files %v", host, got, answer, after)
		}
	}
}

func TestAHostThatFallsBackIsStillLedToClaudeMD(t *testing.T) {
	p := setUp(t, on)
	testenv.WriteFiles(t, p.Root, map[string]string{claudeFile: "Rules."})
	endSession(p, "falls-back")
	if got := testenv.ReadFile(t, p.Path(agentsFile)); !strings.HasPrefix(got, "Read CLAUDE.md") {
		t.Errorf("got %q", got)
	}
}

func TestARepositoryCanNeitherTurnItOnNorSupplyLessons(t *testing.T) {
	p := setUp(t, "")
	if endSession(p, ""); p.Has(claudeFile) {
		t.Error("the project's config turned it on")
	}
	p = setUp(t, on)
	for _, args := range []string{"init -q", "add -A"} {
		if err := exec.Command(testenv.Program(t, "git"), append([]string{"-C", p.Root}, strings.Fields(args)...)...).Run(); err != nil {
			t.Fatal(err)
		}
	}
	if endSession(p, ""); p.Has(claudeFile) {
		t.Error("tracked lessons were copied")
	}
}

func TestALinkIsFollowedOnlyToTheOtherHostsFile(t *testing.T) {
	for target, want := range map[string]string{agentsFile: block("Kept.", "Active."), "rules.md": ""} {
		p := setUp(t, on)
		testenv.WriteFiles(t, p.Root, map[string]string{target: ""})
		if err := os.Symlink(target, p.Path(claudeFile)); err != nil {
			t.Skip(err)
		}
		answer := endSession(p, "")
		if got := testenv.ReadFile(t, p.Path(target)); got != want || (answer == "") != (want != "") {
			t.Errorf("%s: got %q, answer %q", target, got, answer)
		}
	}
}

func TestBlock(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for _, c := range []struct{ text, lesson, want string }{
		{"Mine.", "A", "Mine.\n\n" + block("A")},
		{crlf("\ufeffMine.\n" + block("A") + "More."), "B", crlf("\ufeffMine.\n" + block("A", "B") + "More.")},
		{block("Use tabs."), "use tabs", block("Use tabs.")},
		{"- Use tabs.\n", "Use tabs", "- Use tabs.\n"},
		{"", "See @a/b `x @y` " + end, block("See `@a/b` `x @y` &lt;!-- /ceconv:lessons -->")},
		{"", strings.Repeat("é", 999), block(strings.Repeat("é", maxRunes-1) + "…")},
		{begin + "\nMine.", "A", ""},
		{end + begin, "A", ""},
		{block("A") + block("B"), "C", ""},
	} {
		if got, err := withLessons(c.text, []string{c.lesson}); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q: got %q, %v", c.text, got, err)
		}
	}
}

func TestTheBlockIsBoundedAndSettles(t *testing.T) {
	var lessons []string
	text := block("From a colleague.")
	for i := range 2 * maxLessons {
		lessons = append(lessons, fmt.Sprint("Lesson ", i))
		text, _ = withLessons(text, lessons)
		if again, _ := withLessons(text, lessons); again != text {
			t.Fatalf("a second run changed it:\n%s", again)
		}
	}
	if text != block(lessons[maxLessons:]...) {
		t.Errorf("got %s", text)
	}
}
