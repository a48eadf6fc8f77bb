package spans

import (
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/model"
)

// installedPaths finds the plugin's own files where they are named by the place
// in which Claude Code keeps them. The files of a .claude folder stay in that place.
func (s *scanner) installedPaths() {
	for _, i := range s.signs[signDotClaude] {
		rest, ok := strings.CutPrefix(s.text[i:], ".claude")
		start, plain := s.pathStart(i)
		if !ok || !plain || s.plugin.Loose || rest == "" || rest[0] != '/' && rest[0] != '\\' {
			continue
		}
		from := i + len(".claude/")
		written := s.text[from:s.skip(from, func(c byte) bool { return isWordByte(c) || strings.IndexByte(`-./\*`, c) >= 0 })]
		parts := strings.Split(strings.ReplaceAll(strings.TrimRight(written, `.\`), `\`, "/"), "/")
		name, n := s.installedAs(parts)
		if n == 0 {
			continue
		}
		for ; n < len(parts) && parts[n] != "" && parts[n] != ".." && s.has(path.Join(name, parts[n])); n++ {
			name = path.Join(name, parts[n])
		}
		end := from + len(strings.Join(parts[:n], "/"))
		isWhole := strings.Trim(strings.Join(parts[n:], ""), "*") == "" && (name == "." || s.components[name])
		if c := s.at(end); c != '{' && c != '$' && c != '<' && c != '[' && (!isWhole || !s.isInstallStep(start, end)) {
			s.add(model.SpanInstalled, start, end, name)
			s.installed = append(s.installed, start)
		}
	}
}

// pathStart returns where the path that has ".claude" at i starts, and whether
// that is the user's folder or the project's.
func (s *scanner) pathStart(i int) (int, bool) {
	for _, folder := range []string{"~/", "$HOME/", "${HOME}/", `"$HOME"/`, `$HOME\`, `$env:USERPROFILE\`, `%USERPROFILE%\`,
		"${CLAUDE_PROJECT_DIR}/", "$CLAUDE_PROJECT_DIR/", `"${CLAUDE_PROJECT_DIR}"/`, `"$CLAUDE_PROJECT_DIR"/`, "./"} {
		if strings.HasSuffix(s.text[:i], folder) {
			i -= len(folder)
			break
		}
	}
	c := s.at(i - 1)
	return i, !isWordByte(c) && c != '/' && c != '\\' && c != '.'
}

// installedAs returns the plugin's file or folder that the first n parts of a
// path below .claude stand for. n is 0 if there is none.
func (s *scanner) installedAs(parts []string) (name string, n int) {
	if len(parts) < 2 {
		return "", 0
	}
	isPlugin := func(i int) bool { return i < len(parts) && parts[i] == s.plugin.Name }
	switch parts[0] {
	case "skills":
		i := slices.IndexFunc(s.plugin.Skills, func(p *model.Prompt) bool { return p.Name == parts[1] || path.Base(p.Dir) == parts[1] })
		// The whole plugin may have been copied there, and have a skill of its own name.
		if isPlugin(1) && (i < 0 || len(parts) > 2 && s.has(parts[2]) && !s.has(path.Join(s.plugin.Skills[i].Dir, parts[2]))) {
			return ".", 2
		} else if i >= 0 && s.plugin.Skills[i].Dir != "" {
			return s.plugin.Skills[i].Dir, 2
		}
	case "agents", "commands":
		if name := path.Join(parts...); s.components[name] {
			return name, len(parts)
		}
	case "plugins":
		switch {
		case parts[1] == "cache" && isPlugin(3) && len(parts) > 4 && parts[4] != "": // MARKETPLACE/PLUGIN/VERSION
			return ".", 5
		case parts[1] == "marketplaces" && isPlugin(4) && parts[3] == "plugins":
			return ".", 5
		case parts[1] == "marketplaces" && isPlugin(2):
			return ".", 3
		case isPlugin(1):
			return ".", 2
		}
	}
	return "", 0
}

// isInstallStep reports whether a path is where its line puts something, or
// takes it away from. Such a line is about Claude Code's folder itself.
func (s *scanner) isInstallStep(start, end int) bool {
	isLast := strings.Trim(s.after(end), "/*\"'` \t\r") == ""
	for word := range strings.FieldsSeq(strings.ToLower(s.before(start))) {
		word = strings.Trim(word, "`*:(\"")
		if oneOf(word, "cp", "mv", "ln", "rsync") && isLast || strings.Contains(word, "install") ||
			oneOf(word, "rm", "mkdir", "clone", ">", "copy", "create", "write", "save", "add", "put", "remove", "delete") {
			return true
		}
	}
	return false
}
