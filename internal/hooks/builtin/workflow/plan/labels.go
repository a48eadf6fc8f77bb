package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/slice"
	"github.com/ceconv/ceconv/internal/hooks/builtin/workflow/mdline"
)

// findGates returns the commands that a plan labels as gates. In doubt it takes
// one: a wrong gate fails and gets corrected, while a dropped one goes unseen.
func findGates(text string) []Gate {
	var gates []Gate
	lines, phase := mdline.Split(text), ""
	for i, line := range lines {
		var commands []string
		switch value, labelled := gateField(line.Text); {
		case line.Block != 0:
		case strings.HasPrefix(line.Text, "|"):
			commands = commandsInTable(lines[i:])
		case labelled && value == "":
			commands = commandsBelow(lines[i+1:])
		case labelled:
			commands = commandsIn(value)
		case line.Level > 0:
			phase = line.Text
		}
		for _, command := range commands {
			if !isAbsent(command) && !slices.ContainsFunc(gates, func(g Gate) bool { return g.Command == command }) {
				gates = append(gates, Gate{command, phase})
			}
		}
	}
	return gates
}

// isGateLabel also takes a label that says which gate it is, as "Gate Command (phase 2)" does.
func isGateLabel(label string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(label), "gate command")
	return ok && regexp.MustCompile(`^s?(?:$|[*_ ]*[(\[#–—-]|[*_ ]+(?:for |phase |p?\d))`).MatchString(rest)
}

// gateField returns the value of a line that has a gate's label. A label in bold is
// no prose, so it may also have two words before it, or lack its colon.
func gateField(line string) (value string, ok bool) {
	label, value, _ := mdline.Field(line)
	if item := mdline.Unlist(line); strings.HasPrefix(item, "**") {
		if i := strings.IndexByte(item, '`'); i > 0 && !strings.Contains(item[:i], ":") {
			label, value = strings.Trim(item[:i], "* "), item[i:]
		}
		bold, _, _ := strings.Cut(strings.ToLower(label), "**")
		if i := strings.Index(bold, " gate command"); i > 0 && len(strings.Fields(bold[:i])) <= 2 && (value == "" || strings.Contains(value, "`")) {
			label = bold[i+1:]
		}
	} else if len(strings.Fields(label)) > 2 && value != "" && !strings.Contains(value, "`") {
		return "", false // a sentence about gates
	}
	return value, isGateLabel(label)
}

func isAbsent(command string) bool {
	first, _, _ := strings.Cut(strings.ToLower(command), " ")
	return strings.Trim(command, "_*-–— ") == "" || slices.Contains([]string{"n/a", "none"}, strings.Trim(first, "_*.,:;"))
}

// commandsIn returns the commands in a label's value: its first code span, and each
// later one that is not a name or a quotation. With no span it is the command.
func commandsIn(value string) []string {
	if !strings.Contains(value, "`") || isAbsent(value) {
		return []string{value}
	}
	var commands []string
	listing := false // the span before was a command
	for i := strings.IndexByte(value, '`'); i >= 0; i = strings.IndexByte(value, '`') {
		joint := strings.TrimRight(strings.ToLower(value[:i]), "*_ ")
		last := strings.TrimLeft(joint[strings.LastIndexByte(joint, ' ')+1:], "(")
		var span string
		span, value = mdline.CutCode(value[i:])
		joined := last == "" || slice.Among(last, "and then plus also && & + /") || strings.ContainsAny(last[len(last)-1:], ",;") ||
			strings.HasSuffix(last, ":") && !strings.Contains(span, ".")
		quoted := strings.HasSuffix(joint, "(") ||
			slice.Among(strings.TrimSuffix(strings.TrimRight(last, ":"), "s"), "run print output show say report expect expected with without not of or e.g. i.e.") && last != "run"
		if listing = len(commands) == 0 || !quoted && (listing && joined || isCommandLike(span)); listing {
			commands = append(commands, span)
		}
	}
	return commands
}

// isCommandLike tells a program with arguments, or a script, from a file's or a function's name.
func isCommandLike(span string) bool {
	return regexp.MustCompile(`^(?:\w+=\S* +\S|[a-z.!][\w./-]* +[^=\s]|\./\S+$|\S+\.sh$)`).MatchString(span)
}

// commandsBelow returns the code block, or the lines or items with code, that lines start with.
func commandsBelow(lines []mdline.Line) []string {
	var found []string
	announced, inList := true, false // by a colon; since the line before
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		item := mdline.Unlist(line.Text)
		label, _, _ := mdline.Field(item)
		isItem, tick := item != line.Text, strings.IndexByte(item, '`')
		span, rest := mdline.CutCode(item[max(0, tick):])
		switch {
		case line.Text == "":
			continue
		case line.Block != 0 && announced:
			var script []string
			for ; i < len(lines) && lines[i].Block == line.Block; i++ {
				script = append(script, lines[i].Text)
			}
			found, i = append(found, strings.TrimSpace(strings.Join(script, "\n"))), i-1
		case line.Block != 0, line.Level > 0, isPlanField(label), !isItem && tick != 0 && (i > 1 || strings.HasPrefix(item, "*") || !strings.HasSuffix(item, ":")),
			!announced && (isItem && !inList || !isItem && rest != ""):
			return found
		case tick == 0, tick > 0 && (isCommandLike(span) || strings.Contains(item[:tick], ":") && !strings.Contains(span, ".") && rest == ""):
			found = append(found, commandsIn(item[tick:])...)
		}
		announced, inList = line.Block == 0 && strings.HasSuffix(strings.TrimRight(item, "*_"), ":"), inList || isItem
	}
	return found
}

// isPlanField reports a label that stands beside a phase's gate, and not below it.
func isPlanField(label string) bool {
	first, _, _ := strings.Cut(strings.ToLower(label), " ")
	return slice.Among(strings.TrimSuffix(first, "s"), "file step cover exit acceptance depend note gate") && !strings.ContainsAny(label, "0123456789")
}

// commandsInTable returns the commands to the right of a label in the first row,
// or else those in the column below it.
func commandsInTable(rows []mdline.Line) []string {
	cells := func(row mdline.Line) []string { return strings.Split(strings.ReplaceAll(row.Text, `\|`, "\x00"), "|") }
	column := slices.IndexFunc(cells(rows[0]), func(cell string) bool { return isGateLabel(strings.Trim(cell, "*_: ")) })
	if column < 0 {
		return nil
	}
	var found []string
	take := func(row mdline.Line, column int) {
		if all := cells(row); column < len(all) && strings.Contains(all[column], "`") {
			found = append(found, commandsIn(strings.TrimSpace(strings.ReplaceAll(all[column], "\x00", "|")))...)
		}
	}
	take(rows[0], column+1)
	isHeading := found == nil && len(rows) > 1 && strings.Trim(rows[1].Text, "|-: ") == ""
	for i := 1; isHeading && i < len(rows) && strings.HasPrefix(rows[i].Text, "|"); i++ {
		take(rows[i], column)
	}
	return found
}
