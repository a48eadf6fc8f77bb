package cli

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

func TestAReportFitsOnAScreen(t *testing.T) {
	t.Parallel()
	var nine []string
	for _, name := range []string{"commit-commands", "hookify", "learning-output-style", "ralph-loop", "superpowers"} {
		nine = append(nine, testenv.Shared(t, "live", name))
	}
	for _, name := range []string{"security-guidance", "feature-dev", "pr-review-toolkit", "plugin-dev"} {
		nine = append(nine, testenv.Shared(t, "corpus", "claude-plugins-official", "plugins", name))
	}
	one := []string{testenv.Shared(t, "corpus", "every-marketplace", "plugins", "compound-engineering")}
	for most, sources := range map[int][]string{25: one, 45: nine} {
		cmd := exec.Command("ceconv", append([]string{"convert", "--to", "all"}, sources...)...)
		cmd.Dir, cmd.Env = t.TempDir(), testenv.NewHome(t).Env()
		out, err := cmd.CombinedOutput()
		text := string(out)
		verdict, next, different := strings.Index(text, "Converted"), strings.Index(text, "Next:"), strings.Index(text, "Different from")
		if err != nil || strings.Count(text, "\n") > most || verdict != 0 || next < 0 || different < next {
			t.Errorf("want the three answers in order, in %d lines; got %v and:\n%s", most, err, text)
		}
		if most == 25 && !strings.Contains(text, "/workflows:plan in OpenCode") {
			t.Errorf("the main command is not suggested:\n%s", text)
		}
	}
}
