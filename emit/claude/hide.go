package claude

import (
	"io"
	"path"
	"reflect"
	"regexp"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/claude/header"
)

// hiddenName is the key "name" as only Claude Code reads it. Its YAML reader
// ignores the tag; one that decodes it finds no name, and skips the skill.
const hiddenName = "!!binary name:"

// hideSkills keeps a host that scans .claude/skills from loading the skills in a
// copy. No setting of such a host's can leave out one folder.
func hideSkills(b *emit.Bundle) {
	for i, f := range b.Files {
		if path.Base(f.Path) != skillFile {
			continue
		}
		r, err := f.Open()
		if err != nil {
			continue // copying it reports the failure
		}
		text, err := io.ReadAll(r)
		r.Close()
		if hidden := hideName(string(text)); err == nil && hidden != string(text) {
			b.Files[i].Content, b.Files[i].FS = hidden, nil
		}
	}
}

// hideName returns text itself if Claude Code would read the result in any other way.
func hideName(text string) string {
	before, _ := header.Read("", text)
	name, ok := header.Values(before.Fields)["name"].(string)
	if !ok {
		return text
	}
	// The first also quotes a loose value. The second is for a quoted key, or a value of several lines.
	plain := header.EditKey(text, "name", func(string) string { return hiddenName + " " + header.Scalar(name) })
	if plain != text && readsAlike(before, plain) {
		return plain
	}
	block := regexp.MustCompile(`(?m)(^|[{,] *)["']?name["']? *:`).ReplaceAllString(text[before.Start:before.End], "${1}"+hiddenName)
	if spelt := text[:before.Start] + block + text[before.End:]; readsAlike(before, spelt) {
		return spelt
	}
	return text
}

func readsAlike(before header.Header, text string) bool {
	after, _ := header.Read("", text)
	return before.Fault == header.Lost || after.Fault == before.Fault && reflect.DeepEqual(header.Values(after.Fields), header.Values(before.Fields))
}
