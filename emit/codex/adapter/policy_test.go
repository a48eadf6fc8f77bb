package adapter

import (
	"testing"

	"github.com/ceconv/ceconv/internal/shell"
)

func TestRulesHoldBackACommand(t *testing.T) {
	line, err := shell.Parse("git diff HEAD", shell.Env{})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"": true,
		`prefix_rule(pattern=["git", "diff"], decision="allow")`:                         true,
		`prefix_rule(pattern=["git"]) # decision="forbidden"`:                            true,
		`prefix_rule(pattern=["git", "diff", "HEAD", "x"], decision="prompt")`:           true,
		`prefix_rule(pattern=["git", "push"], decision="prompt", match=[["git", "x"]],)`: true,
		`host_executable(name="git", paths=["/usr/bin/git"])`:                            true,

		"prefix_rule(\n  decision = 'prompt',\n  pattern = ['git', ['log', 'diff'],],\n)": false,
		`prefix_rule(pattern=["/usr/bin/git"], decision="forbidden", justification="#)")`: false,

		// What takes running the file to know.
		"X = ['ls']\nprefix_rule(pattern=X, decision='prompt')": false,
		`prefix_rule(["ls"], "forbidden")`:                      false,
		`prefix_rule(pattern=["l" + "s"], decision="prompt")`:   false,
	} {
		if got := parseRules(text, false).allows(line.Commands[0]); got != want {
			t.Errorf("%s: allows is %v", text, got)
		}
	}
}
