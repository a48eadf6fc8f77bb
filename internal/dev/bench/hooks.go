package main

import (
	"encoding/json"
	"errors"
	"os/exec"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/hooks/builtin"
)

// hookRows give each built-in hook an everyday call on its first event. One that is
// newer than the earlier commit is compared with the slowest one that it has.
func (b *bench) hookRows() (rows []row, err error) {
	project := b.path("project")
	list, err := exec.Command(b.earlier, "hook", "list").Output()
	var earlier []*command
	for _, h := range builtin.All() {
		input := map[string]any{
			"hook_event_name": h.Events[0], "session_id": "s", "cwd": project, "prompt": "What does main do?",
			"source": "startup", "tool_name": "Bash", "tool_input": map[string]string{"command": "git status && go test ./..."},
		}
		switch {
		case strings.Contains(h.Matcher, "Agent"):
			input["tool_name"], input["tool_input"] = "Agent", map[string]string{"subagent_type": "Explore", "prompt": "Find main."}
		case h.Events[0] == hook.PostToolUse:
			input["tool_name"], input["tool_input"] = "Write", map[string]string{"file_path": project + "/main.go"}
		}
		stdin, _ := json.Marshal(input)
		call := func(program string) *command {
			return &command{argv: []string{program, "hook", h.Name}, dir: project, stdin: string(stdin)}
		}
		r := row{name: "`" + h.Name + "`, with nothing to do", work: call(b.ceconv), target: slack}
		if strings.Contains("\n"+string(list), "\n"+h.Name+" ") {
			r.base = against(b.before(), call(b.earlier))
			earlier = append(earlier, r.base.commands...)
		}
		rows = append(rows, r)
	}
	for i := range rows {
		if rows[i].base.commands == nil {
			rows[i].base = against(b.before()+"'s slowest hook", earlier...)
		}
	}
	rows = append(rows, row{name: rows[0].name, work: rows[0].work, base: against("An empty Go program", &command{argv: []string{b.empty}})})
	return rows, errors.Join(err, write(project+"/main.go", "package main\n"), write(project+"/.git/HEAD", "ref: refs/heads/main\n"))
}
