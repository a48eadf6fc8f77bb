package bridge

import "testing"

// Each verdict is that of the real Claude Code, for a line that exits with 1.
func TestAStatusOfOneThatIsAnAnswer(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {"diff a b", "egrep z a", "[ -f z ]", "cat a; test -f z", "cat a; find z", "cat a | rg z", "false && grep z a", "false || fgrep z a",
			"X=1 grep z a >out 2>&1", "grep z $(echo a)", "cd . && diff a b # c", `git -C "." diff --no-index a b`, "git --no-pager grep z"},
		false: {"", "X=1", "cmp a b", "[[ -f z ]]", "grep z a && echo y", "grep z a; false", "/usr/bin/grep z a", "timeout 5 grep z a", "(grep z a)",
			"for f in a; do grep z $f; done", "echo a | xargs grep z", "bash -c 'grep z a'", "git commit -m diff", "grep 'z"},
	} {
		for _, line := range lines {
			if answersWithOne(line) != want {
				t.Errorf("%q: want %v", line, want)
			}
		}
	}
}
