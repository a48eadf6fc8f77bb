package hooklog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/claude/hook"
)

// Watch returns a built-in hook that logs its runs. Where it runs as a converted
// hook, the runtime logs it, and only a crash is added: the runtime takes that
// for an answer.
func Watch(b hook.Builtin) hook.Builtin {
	judge := b.Run
	b.Run = func(call hook.Call) (result hook.Result) {
		run := Start(call.Host(), strings.Join(append([]string{"ceconv hook", b.Name}, call.Argv...), " "), call.Input)
		record := call.Getenv(hook.EnvRecord)
		if run.Folder = call.Getenv(hook.EnvPluginRoot); record != "" {
			run.Folder = filepath.Dir(record)
		}
		if run.Folder != "" {
			run.Plugin = filepath.Base(run.Folder)
		}
		defer func() {
			dir, _ := layout.StateHome() // with no home there is no log
			if cause := recover(); cause != nil {
				run.End(dir, result, fmt.Errorf("it crashed, through a fault in ceconv: %v", cause), os.Environ)
				panic(cause)
			} else if call.Getenv(hook.EnvHost) == "" {
				run.End(dir, result, nil, nil)
			}
		}()
		return judge(call)
	}
	return b
}
