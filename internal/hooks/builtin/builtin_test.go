package builtin

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/ceconv/ceconv/internal/base/parallel"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

func TestACrashHasAMeaning(t *testing.T) {
	want := map[string]string{"bash-guard": "deny", "secret-guard": "deny", "deletion-guard": "deny", "workflow-gate": "ask"}
	for _, b := range All() {
		b.Run = func(hook.Call) hook.Result {
			var both sync.WaitGroup // so that one of the two is on another goroutine
			both.Add(2)
			_ = parallel.NewPool().Each(2, func(int) error { both.Done(); both.Wait(); panic("out of range") })
			return hook.Result{}
		}
		for _, event := range b.Events {
			answer := string(b.Answer([]byte(`{"hook_event_name":"`+event+`"}`), nil, os.Getenv))
			if !strings.Contains(answer, b.Name+" crashed") || !strings.Contains(answer, "out of range") {
				t.Errorf("%s on %s does not say what happened: %s", b.Name, event, answer)
			}
			if decision := want[b.Name]; decision != "" && event == hook.PreToolUse {
				if !strings.Contains(answer, `"permissionDecision":"`+decision+`"`) {
					t.Errorf("%s should %s: %s", b.Name, decision, answer)
				}
			} else if strings.Contains(strings.ToLower(answer), `decision"`) {
				t.Errorf("%s on %s should decide nothing: %s", b.Name, event, answer)
			}
		}
	}
}
