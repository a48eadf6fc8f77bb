package validate

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/ceconv/ceconv/internal/config"
)

func TestHookVariable(t *testing.T) {
	const (
		sh, py, js = `bash "${CLAUDE_PLUGIN_ROOT}/g.sh"`, `python3 "${CLAUDE_PLUGIN_ROOT}/g.py"`, `node "${CLAUDE_PLUGIN_ROOT}/g.js"`
		guard      = "\n[[ $TOOL_INPUT == *rm* ]] && exit 2\n"
		pyGuard    = "\nif os.environ.get('TOOL_INPUT'): sys.exit(2)\n"
		jsGuard    = "\nif (process.env.TOOL_INPUT) process.exit(2)\n"
	)
	for _, c := range []struct{ want, command, script string }{
		{"", sh, `while IFS= read -r l; do all+="$l"; done` + guard},
		{"", sh, `[ -t 0 ] || read -r -d '' all` + guard},
		{"", sh, `if read -r TOOL_INPUT < saved; then :; fi` + guard},
		{"", sh, `mapfile -t all` + guard},
		{"", sh, `all=$(timeout 1 cat || true)` + guard},
		{"", sh, `all=$(</dev/stdin)` + guard},
		{"", sh, `all=$(head -c 9000)` + guard},
		{"", sh, `all=$(jq -r --arg k command '.tool_input[$k]')` + guard},
		{"", sh, `jq . <<< "$(cat)"` + guard},
		{"", sh, "while read -r l; do :; done <<EOF\n$(cat)\nEOF" + guard},
		{"", sh, `all=$(python3 -c 'import sys; print(sys.stdin.read())')` + guard},
		{"", sh, `all=$("$JQ" .)` + guard},
		{"", sh, `. "$(dirname "$0")/reads.sh"` + guard},
		{"", sh, `source "$DIR/sets.sh"` + guard},
		{"", sh, `source ~/elsewhere.sh` + guard},
		{"", sh, `if then` + guard},
		{"", sh + " edit", `[ "${TOOL_NAME:-$1}" = edit ] && exit 2`},
		{"", "TOOL_INPUT=$(date) " + sh, guard},
		{"", `bash -c 'all=$(cat); echo "${all:-$TOOL_INPUT}"'`, ""},
		{"", py, "import os, sys\nfrom lib import payload" + pyGuard},
		{"", py, "import os, sys, helper as h" + pyGuard},
		{"", py, "import os, sys\nall = open(0).read()" + pyGuard},
		{"", js, `const {payload} = require("./lib")` + jsGuard},
		{"", js, "import {\n  payload\n} from './lib.js'" + jsGuard},
		{"", js, "const TOOL_NAME = 'x'\nconsole.log(`${TOOL_NAME}`)"},

		{"error", sh, `c=$(jq -r .command <<< "$TOOL_INPUT")` + guard},
		{"error", sh, `echo "$TOOL_INPUT" | python3 -c 'import sys; print(sys.stdin.read())' | head -1` + guard},
		{"error", sh, "source \"$(dirname \"$0\")/log.sh\"\nlog start" + guard},
		{"error", sh, "command -v jq || exit 0\nwhile read -r p; do :; done < patterns" + guard},
		{"error", sh, `[[ ${CLAUDE_TOOL_INPUT:-$1} == rm* ]] && exit 2`},
		{"error", `bash -c 'echo "$TOOL_INPUT" | grep -q rm && exit 2'`, ""},
		{"error", py, "import os, sys\nfrom pathlib import Path" + pyGuard},
		{"error", js, "import fs from 'node:fs'" + jsGuard},
		{"warning", sh, "checker --strict" + guard},
		{"warning", sh, `jq -r .limit "$CONFIG"` + guard},
		{"warning", `echo "$TOOL_INPUT" | ` + py, "import sys\nsys.stdin.read()"},
		{"warning", `prettier --write "${file_path}"`, ""},
	} {
		command, _ := json.Marshal(c.command)
		got := ""
		for _, f := range check(t, mapFS(map[string]string{
			"hooks/hooks.json": fmt.Sprintf(`{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": %s}]}]}}`, command),
			"g.sh":             c.script, "g.py": c.script, "g.js": c.script,
			"lib/log.sh": `log() { echo "$1"; }`, "lib/reads.sh": "all=$(cat)", "lib/sets.sh": "TOOL_INPUT=x\n. \"$DIR/sets.sh\"",
		}), "kit", config.Validate{}) {
			got += string(f.Severity)
		}
		if got != c.want {
			t.Errorf("%s\n%s\ngot %q, want %q", c.command, c.script, got, c.want)
		}
	}
}
