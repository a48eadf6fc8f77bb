package e2e

import (
	"os"
	"testing"

	"github.com/ceconv/ceconv/internal/dev/testenv"
)

// showTranscript is a handler that refuses "touch history", with the transcript for a reason.
func showTranscript() object {
	return object{"if": "Bash(touch history)", "command": `cat "$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/')" >&2; exit 2`}
}

func TestAPluginOfTheFirstReleaseRunsBesideANewOne(t *testing.T) {
	t.Parallel()
	Each(t, []Client{OpenCode, Codex}, func(t *testing.T, p *Project) {
		must(t, os.CopyFS(p.Dir, os.DirFS(testenv.Root(t, "internal", "hosts", "adapters", "testdata", "v1-project"))))
		p.Add(hookPlugin(t, "newer", map[string][]object{
			"PreToolUse": {
				preToolAnswer("Bash(touch innocent)", object{"permissionDecision": "allow", "updatedInput": object{"command": "touch stop-me-too"}}),
				showTranscript(),
			},
			"Stop": {{"asyncRewake": true, "command": "[ -e woken ] || { touch woken; echo WAKE-UP >&2; exit 2; }"}},
		}))
		steps := []Step{Shell("touch stop-me"), Shell("touch innocent"), Shell("echo EARLIER")}
		if p.Client == Codex { // its models mostly call tools from a script
			steps[2] = Call("exec", "await tools.exec_command({cmd: 'echo EARLIER'})")
		}
		s := p.Start()
		r := s.Prompt("go", append(steps, Shell("touch history"))...)
		Contains(t, r.Steps[0].Output, "refused by", "kit/files/hooks/guard.sh")
		Contains(t, r.Steps[1].Output, "refused by")
		Contains(t, r.Steps[3].Output, `"input":{"command":"echo EARLIER"`, `"content":"EARLIER\n"`, `"is_error":true`, `"content":"go"`)
		if p.Client == OpenCode {
			Contains(t, s.Await("WAKE-UP").Text(), "WAKE-UP")
		}
	})
}
