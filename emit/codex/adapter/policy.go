package adapter

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/shell"
)

// systemRoot holds what an administrator has set for Codex.
const systemRoot = "/etc/codex"

// A prefix is the start of the commands that a rule asks about or forbids: for each
// word, what it may be. The empty prefix stands for a rule that we cannot read.
type prefix [][]string

type rules []prefix

// readRules returns what holds back the model's commands, in these folders of Codex's,
// or else the rules that allow them.
func readRules(roots []string, allowing bool) (all rules) {
	// The shell can be switched off, and an administrator's rules have a form of their own.
	elsewhere := regexp.MustCompile(`(?m)^[^#]*?(shell_tool"?\s*=\s*false|prefix_rules)`)
	for _, root := range roots {
		files, _ := os.ReadDir(filepath.Join(root, "rules"))
		for _, file := range files {
			if !strings.HasSuffix(file.Name(), ".rules") {
				continue
			}
			text, err := os.ReadFile(filepath.Join(root, "rules", file.Name()))
			if all = append(all, parseRules(string(text), allowing)...); err != nil {
				return rules{nil}
			}
		}
		for _, name := range []string{"config.toml", "managed_config.toml", "requirements.toml"} {
			if text, _ := os.ReadFile(filepath.Join(root, name)); elsewhere.Match(text) {
				return rules{nil}
			}
		}
	}
	return all
}

// parseRules reads a rules file, which is a Starlark program. It follows only calls
// whose arguments are named and spelt out, which is how Codex and its manual write them.
func parseRules(text string, allowing bool) (all rules) {
	tokens := regexp.MustCompile(`#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\w+|\S`).FindAllString(text, -1)
	tokens = slices.DeleteFunc(tokens, func(t string) bool { return t[0] == '#' })
	var pattern prefix
	key, decision, depth := "", "allow", 0
	for i, t := range tokens {
		next := strings.Join(tokens[i+1:min(i+2, len(tokens))], "")
		isString := len(t) > 1 && (t[0] == '"' || t[0] == '\'')
		switch {
		case next == "(" && slices.Contains([]string{"prefix_rule", "host_executable", "network_rule"}, t):
			pattern, key, decision = nil, "", "allow"
		case next == "=" && depth == 1:
			key = t
		case t == "(" || t == "[":
			if depth++; key == "pattern" && depth == 3 {
				pattern = append(pattern, nil)
			}
		case t == ")" || t == "]":
			if depth--; depth == 0 && pattern != nil && (decision == "allow") == allowing {
				all = append(all, pattern)
			}
		case t == "," || t == "=":
		case !isString || key == "" || key == "pattern" && (depth < 2 || strings.Contains(t, `\`)):
			return rules{nil}
		case key == "decision":
			decision = t[1 : len(t)-1]
		case key == "pattern" && depth == 2:
			pattern = append(pattern, []string{t[1 : len(t)-1]})
		case key == "pattern":
			pattern[len(pattern)-1] = append(pattern[len(pattern)-1], t[1:len(t)-1])
		}
	}
	return all
}

// allows reports whether no rule asks about a command or forbids it.
func (all rules) allows(c shell.Command) bool {
	return !slices.ContainsFunc(all, func(p prefix) bool {
		for i, choices := range p {
			if i >= len(c.Words) || !c.Words[i].Glob && !slices.ContainsFunc(choices, func(word string) bool {
				return word == c.Words[i].Text || i == 0 && path.Base(word) == c.Name()
			}) {
				return false
			}
		}
		return true
	})
}
