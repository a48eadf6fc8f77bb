package codex

import (
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/internal/shell"
)

// A line is the command of one entry in hooks.json. A user's review holds only
// while it stays the same, so its fixed parts must not change without need.
//
// A project's line has no absolute path. It looks for the glue from the session's
// folder upwards, and then in the main checkout, whose hooks Codex also runs in a
// linked worktree.
type line struct {
	userRoot string   // empty in a project
	glue     string   // from the root, with no ending; empty if any plugin's will do
	words    []string // for the runtime
	guards   bool
}

func (l line) target(ending string) string {
	root := l.userRoot
	if root == "" {
		root = codex.Dir
	}
	if l.glue == "" {
		return root + "/" + layout.Own
	}
	return root + "/" + l.glue + ending
}

// posix puts the handler's command first, as a variable, since that is what the
// user has to judge.
func (l line) posix() string {
	script, target := "", `"$0"`
	if l.userRoot == "" {
		script, target = `d=.;until [ -e $d/$0 -o $d -ef / ];do d=$d/..;done;[ -e $d/$0 ]||d=$(git rev-parse --git-common-dir)/..;`, `"$d/$0"`
	}
	switch {
	case l.glue == "":
		script += `for f in ` + target + `/*/run.sh;do . "$f";done`
	case l.guards:
		script += ". " + target
	default: // to Codex, the 2 of a shell that cannot read a file would mean "block"
		script += "[ -e " + target + " ]&&. " + target
	}
	text := shell.Join("sh", "-c", script, l.target(".sh"))
	for _, word := range l.words {
		switch key, value, isPair := strings.Cut(word, "="); {
		case key == "command":
			text = key + "=" + shell.Quote(value) + " " + text
		case isPair:
			text += " " + key + "=" + shell.Quote(value)
		default:
			text += " " + word
		}
	}
	return text
}

// powerShell loads the glue as text, which Windows allows where it forbids scripts.
func (l line) powerShell() string {
	words := make([]string, len(l.words))
	for i, word := range l.words {
		words[i] = quotePowerShell(word)
	}
	text := "$hook=@(" + strings.Join(words, ",") + ");$p=$f=" + quotePowerShell(l.target(".ps1")) + ";"
	if l.userRoot == "" {
		exists := "[IO.File]::Exists($p)"
		if l.glue == "" {
			exists = "[IO.Directory]::Exists($p)"
		}
		text += "while(!" + exists + " -and $p.Length -lt 250){$p='../'+$p};if(!" + exists + "){$p=(git rev-parse --git-common-dir)+'/../'+$f};"
	}
	if l.glue == "" {
		text += "$p=[IO.Directory]::GetDirectories($p).ForEach({$_+'/run.ps1'}).Where({[IO.File]::Exists($_)})[0];"
	}
	return text + "iex([IO.File]::ReadAllText($p))"
}

// quotePowerShell doubles all that PowerShell takes for a single quote.
func quotePowerShell(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}
