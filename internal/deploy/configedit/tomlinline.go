package configedit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// inlineParent returns the statement `parent = {...}`, if the table that holds
// key is written so. TOML lets no header add to such a table.
func (d *tomlFile) inlineParent(key []string) *statement {
	for i, s := range d.statements {
		if s.header {
			break
		}
		if slices.Equal(s.key, key[:1]) {
			return &d.statements[i]
		}
	}
	return nil
}

// A pair is one `name = value` of an inline table, by its place in the text.
type pair struct {
	name       string
	start, end int
}

// inlinePairs returns the offset after a statement's "{", and its pairs.
func inlinePairs(text string) (open int, pairs []pair) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	if !parser.NextExpression() {
		return 0, nil
	}
	table := parser.Expression().Value()
	for children := table.Children(); children.Next(); {
		key, start, _ := tomlKey(children.Node())
		pairs = append(pairs, pair{key[0], start, start + int(children.Node().Raw.Length)})
	}
	return int(table.Raw.Offset) + 1, pairs
}

func setInline(text, name, line string) string {
	text = deleteInline(text, name)
	at, pairs := inlinePairs(text)
	if len(pairs) > 0 {
		at, line = pairs[len(pairs)-1].end, ", "+line
	}
	return text[:at] + line + text[at:]
}

func deleteInline(text, name string) string {
	for {
		_, pairs := inlinePairs(text)
		i := slices.IndexFunc(pairs, func(p pair) bool { return p.name == name })
		if i < 0 {
			return text
		}
		before, after := text[:pairs[i].start], text[pairs[i].end:]
		if i > 0 && strings.Trim(text[pairs[i-1].end:pairs[i].start], " \t") == "," {
			before = text[:pairs[i-1].end]
		} else if rest, ok := strings.CutPrefix(strings.TrimLeft(after, " \t"), ","); ok {
			after = strings.TrimPrefix(rest, " ")
		}
		text = before + after
	}
}
