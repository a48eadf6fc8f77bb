package guard

import (
	"regexp"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/hook"
	"github.com/ceconv/ceconv/internal/shell"
)

// judgeScript judges the folders that an interpreter's inline script removes by
// name. A path that it computes passes: such text is as often code being written.
func (s step) judgeScript() hook.Result {
	script := strings.Join(texts(s.Args()), " ")
	if s.Stdin != nil {
		script += "\n" + s.Stdin.Text
	}
	calls := "rmtree|remove_tree|rm_rf?"
	if strings.Contains(script, "recursive") {
		calls += "|rm(?:dir)?(?:Sync)?|remove(?:Sync)?"
	} else if !strings.Contains(script, "tree") && !strings.Contains(script, "rm_r") {
		return hook.Result{}
	}
	var results []hook.Result
	for _, call := range regexp.MustCompile(`\b(?:`+calls+`)[( ]\s*['"]([^'"$~]+)['"]\s*(?:[,);]|$)`).FindAllStringSubmatch(script, -1) {
		results = append(results, s.judgeTarget(shell.Literal(call[1]), true))
	}
	return strictest(results)
}
