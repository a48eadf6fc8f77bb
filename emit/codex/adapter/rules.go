package adapter

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// userRoot returns Codex's root in the user's own config.
func userRoot() string {
	home, _ := os.UserHomeDir() // with no home, nothing is installed there
	return cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
}

// Commands returns the words of each command in a line, if Codex tries its rules on
// them. It does so only for plain words joined by &&, ||, ; and |. In doubt this
// returns none, and the runtime then enforces the rule itself.
func Commands(line string) [][]string {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil {
		return nil
	}
	var commands [][]string
	for node := range syntax.Preorder(file) {
		plain := true
		switch n := node.(type) {
		case *syntax.File, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			plain = !n.Negated && !n.Background && !n.Coprocess
		case *syntax.BinaryCmd:
			plain = n.Op != syntax.PipeAll
		case *syntax.CallExpr:
			words := make([]string, len(n.Args))
			for i := 0; i < len(words) && plain; i++ {
				words[i], plain = plainWord(n.Args[i], i == 0)
			}
			commands = append(commands, words)
		default:
			plain = false
		}
		if !plain {
			return nil
		}
	}
	if strings.Contains(line, "\\") {
		return nil
	}
	return commands
}

func plainWord(w *syntax.Word, program bool) (string, bool) {
	if len(w.Parts) != 1 {
		return "", false
	}
	switch part := w.Parts[0].(type) {
	case *syntax.Lit:
		const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@%+,="
		return part.Value, strings.Trim(part.Value, plain) == "" && part.Value[0] != '='
	case *syntax.SglQuoted:
		return part.Value, !program && !part.Dollar
	case *syntax.DblQuoted:
		text := (&syntax.Word{Parts: part.Parts}).Lit()
		return text, !program && !part.Dollar && text != "" && !strings.Contains(text, "$")
	}
	return "", false
}
