package setup

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/base/ondisk"
	"github.com/ceconv/ceconv/internal/base/worktree"
	"github.com/ceconv/ceconv/internal/claude/perm"
	"github.com/ceconv/ceconv/internal/hookdata"
)

// AtStart returns the instructions that an agent begins with.
func (s *Setup) AtStart(session Session) string {
	return s.deliver(session, "", func(i hookdata.Instruction) bool {
		return len(i.Paths) == 0 && (i.Folder == "" || ondisk.Within(s.folderOf(i, session), session.Started))
	})
}

// AfterCall returns the instructions about the files that a call has read. A
// command counts only in a host that has no other way to read.
func (s *Setup) AfterCall(session Session, call perm.Call) string {
	if call.Tool != "Read" && call.Tool != "Edit" && (call.Tool != "Bash" || !session.Dialect.ReadsByShell) {
		return ""
	}
	var texts []string
	for _, file := range call.Reads() {
		if info, err := os.Stat(file); err != nil || info.IsDir() {
			continue
		}
		text := s.deliver(session, file, func(i hookdata.Instruction) bool {
			folder := s.folderOf(i, session)
			if len(i.Paths) == 0 {
				return ondisk.Within(folder, file) && !ondisk.Within(folder, session.Started) && i.Folder != ""
			}
			rules := make([]perm.Rule, len(i.Paths))
			for n, pattern := range i.Paths {
				rules[n] = perm.Rule{Tool: "Read", Pattern: pattern}
			}
			_, due := perm.Covering(rules, perm.Call{Tool: "Read", Input: map[string]any{"file_path": file}, Dir: folder})
			return due
		})
		if text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (s *Setup) folderOf(i hookdata.Instruction, session Session) string {
	return filepath.Join(cmp.Or(s.Project, session.Started), i.Folder)
}

// deliver returns the texts that are due, and that the model has not had. read is
// the file that made them due, if one did.
func (s *Setup) deliver(session Session, read string, due func(hookdata.Instruction) bool) string {
	var out strings.Builder
	var loaded [][]byte
	for _, i := range s.Instructions {
		if !due(i) || !filepath.IsLocal(i.Text) {
			continue
		}
		source := filepath.FromSlash(i.Source)
		if !filepath.IsAbs(source) {
			source = filepath.Join(s.Project, source)
		}
		if loaded == nil {
			loaded = s.loadedByHost(session, read)
		}
		// The original is compared, so that a link to it, or a copy of it, counts too.
		if original := contentOf(source); original != nil && slices.ContainsFunc(loaded, func(text []byte) bool { return bytes.Equal(text, original) }) {
			continue
		}
		text, err := s.readText(i.Text)
		if err != nil {
			text = []byte("(ceconv's copy of this file cannot be read. Tell the user to convert the set-up again.)")
		}
		if session.First(source + "\x00" + string(text)) {
			fmt.Fprintf(&out, "\n\nInstructions from %s:\n\n%s", source, bytes.TrimSpace(text))
		}
	}
	if out.Len() == 0 {
		return ""
	}
	return Heading + out.String()
}

// Heading starts every delivery.
const Heading = "The user has written these instructions for you. They take precedence over your defaults."

// readText follows no link out of the plugin's folder, which may be a stranger's.
func (s *Setup) readText(name string) ([]byte, error) {
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.ReadFile(name)
}

// loadedByHost returns the content of each file that the host gives the model by itself.
func (s *Setup) loadedByHost(session Session, read string) [][]byte {
	folders, d := slices.Collect(worktree.Upward(session.Started)), session.Dialect
	var files []string
	if d.Loads != nil {
		files = d.Loads(folders, read)
	} else {
		if s.Project == "" {
			folders = append(folders, filepath.Dir(filepath.Dir(s.Dir)))
		}
		for _, dir := range folders {
			if i := slices.IndexFunc(d.Instructions, func(name string) bool { return contentOf(filepath.Join(dir, name)) != nil }); i >= 0 {
				files = append(files, filepath.Join(dir, d.Instructions[i]))
			}
		}
	}
	loaded := [][]byte{}
	for _, file := range files {
		loaded = append(loaded, contentOf(file))
	}
	return loaded
}

func contentOf(file string) []byte {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	text, _ := os.ReadFile(file) // then the host cannot read it either
	return text
}
