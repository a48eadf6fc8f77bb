package hook

import "testing"

func TestUnion(t *testing.T) {
	for _, c := range []struct{ first, second, want string }{
		{"Bash", "Write, Bash", "Bash|Write"},
		{"Task", "Agent", "Task|Agent"},
		{"Bash", "*", ""},
		{"Bash|Read", "^Ba", "^(?:Bash|Read)$|(?:^Ba)"},
		{"mcp__a.*", "mcp__.*b", "(?:mcp__a.*)|(?:mcp__.*b)"},
		{"Bash", "Write", "apart"},
		{"mcp__.*", "Write", "apart"},
	} {
		if got, ok := Union(c.first, c.second); ok == (c.want == "apart") || ok && got != c.want {
			t.Errorf("%q and %q: got %q, %v", c.first, c.second, got, ok)
		}
	}
}
