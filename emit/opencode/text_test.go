package opencode_test

import "testing"

func TestArgumentsAndNamesUnderNode(t *testing.T) {
	t.Parallel()
	type want = map[string]string
	command := func(name, args, text, result string) shimCall {
		return shimCall{"command.execute.before", `{"command": "` + name + `", "sessionID": "s", "arguments": "` + args + `"}`,
			`{"parts": [{"text": "` + text + `"}]}`, want{"output.parts": result}}
	}
	const hidden = "$\u2064"
	playShims(t, map[string]string{
		"commands/go.md": "[$ARGUMENTS] [$0] [$1]", "commands/bare.md": "Bare.", "commands/mine.md": "$ARGUMENTS", "agents/critic.md": "In ${CLAUDE_PROJECT_DIR}.",
	}, []shimCall{
		{"config", `{"command": {"go": {"template": "[$ARGUMENTS] [$1] [$2]\n$9999"}, "bare": {"template": "Bare."}, "mine": {"template": "The user's $1"}}}`, `{}`,
			want{"input.command.go.template": "[" + hidden + "ARGUMENTS] [" + hidden + "1]", "input.command.mine.template": `"The user's $1"`}},
		command("go", "a$$b$1", "["+hidden+"ARGUMENTS] ["+hidden+"1] ["+hidden+"2]", "[a$$b$1] [a$$b$1] [$1]"),
		command("bare", "one two", "Bare.", `Bare.\n\nARGUMENTS: one two`),
		command("bare", "@package.json", "Bare.", `"url":"file://<project>/package.json"`),
		{"tool.execute.before", `{"tool": "skill", "sessionID": "s"}`, `{"args": {"name": "kit:go"}}`, want{"output.args.name": `"go"`}},
		{"tool.execute.before", `{"tool": "task", "sessionID": "s"}`, `{"args": {"subagent_type": "kit:critic"}}`, want{"output.args.subagent_type": `"critic"`}},
		{"tool.execute.before", `{"tool": "skill", "sessionID": "s"}`, `{"args": {"name": "other:go"}}`, want{"output.args.name": `"other:go"`}},
	})
}

func TestArgumentsInInlineCommandsUnderNode(t *testing.T) {
	t.Parallel()
	var calls []shimCall
	for _, c := range [][3]string{ // the command, its arguments, and what the model gets
		{"granted", `-n 'a  b'`, `[{"text":"a  b"}]`},
		{"granted", `a; echo b`, "First run"},
		{"granted", `it's`, "First run"},
		{"reads", `plain`, `[{"text":"plain"}]`},
		{"reads", `-n a`, "First run"},
	} {
		calls = append(calls,
			shimCall{"command.execute.before", `{"command": "` + c[0] + `", "sessionID": "s", "arguments": "` + c[1] + `"}`, `{"parts": []}`, nil},
			shimCall{"chat.message", `{"sessionID": "s"}`,
				`{"message": {"agent": "build"}, "parts": [{"text": "> First run each command now.\n\n(run ` + "`echo " + c[1] + "`" + ` and use its output here)"}]}`,
				map[string]string{"output.parts": c[2]}})
	}
	const body = "!`echo $ARGUMENTS`"
	playShims(t, map[string]string{"commands/granted.md": "---\nallowed-tools: Bash(echo:*)\n---\n" + body, "commands/reads.md": body}, calls)
}
