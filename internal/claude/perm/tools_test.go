package perm

import (
	"strings"
	"testing"
)

func agent(tools, disallowed string) Tools {
	if tools == "*" {
		return NewTools(nil, strings.Fields(disallowed))
	}
	return NewTools(append([]string{}, strings.Fields(tools)...), strings.Fields(disallowed))
}

func TestAnAgentsToolsGoByName(t *testing.T) {
	write := Call{Tool: "Write", Input: map[string]any{"file_path": "/p/docs/a"}, Dir: "/p"}
	for _, c := range []struct {
		tools Tools
		call  Call
		want  bool
	}{
		{agent("*", "Bash(rm:*)"), Bash("ls"), false},
		{agent("Bash(git:*)", ""), Bash("git log"), true},
		{agent("Bash(git:*)", ""), Bash("ls"), false},
		{agent("Edit(docs/**)", ""), write, false},
		{agent("Write(docs/**)", ""), write, true},
		{agent("*", "Edit(docs/**)"), write, true},
		{agent("*", "Task(x)"), Call{Tool: "Agent"}, false},
		{agent("mcp__db", "mcp__db__drop"), Call{Tool: "mcp__db__drop"}, false},
	} {
		if got := c.tools.Covers(c.call); got != c.want {
			t.Errorf("%v covers %v: %v", c.tools, c.call, got)
		}
	}
}

func TestBeyond(t *testing.T) {
	for _, c := range []struct {
		old, now Tools
		want     string
	}{
		{agent("Read", ""), agent("*", ""), "every tool that is not in disallowedTools"},
		{agent("Read", ""), agent("Read Bash(git:*)", ""), "Bash"},
		{agent("Bash(git:*)", ""), agent("Bash(git:*) Bash(rm:*)", ""), "Bash(rm:*)"},
		{agent("Bash Read", ""), agent("Bash(git:*)", ""), ""},
		{agent("*", "Bash"), agent("*", ""), "Bash"},
		{agent("*", "Bash"), agent("Read", ""), ""},
		{agent("mcp__db", ""), agent("mcp__db__get", ""), ""},
		{agent("mcp__db", "mcp__db__drop"), agent("mcp__db", ""), "mcp__db__drop"},
	} {
		if got := strings.Join(c.now.Beyond(c.old), ", "); got != c.want {
			t.Errorf("from %v to %v: %q, want %q", c.old, c.now, got, c.want)
		}
	}
}
