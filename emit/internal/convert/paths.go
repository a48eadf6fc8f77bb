package convert

import (
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/ceconv/ceconv/internal/base/layout"
	"github.com/ceconv/ceconv/model"
)

// variable rewrites a ${NAME} and, for a folder, the path that follows it.
func (r *rendering) variable(s model.Span) (string, int) {
	switch key, isSetting := strings.CutPrefix(s.Name, "user_config."); {
	case s.Name == PluginRoot:
		return r.under(".", s)
	case s.Name == "CLAUDE_SKILL_DIR" && r.Prompt != nil && r.Prompt.Dir != "":
		return r.under(r.Prompt.Dir, s)
	case s.Name == PluginData:
		return r.filled(FillData, layout.ShellDataHome) + "/" + layout.Data(r.Plugin.Name), s.End
	case s.Name == ProjectDir && r.Filled == nil:
		r.note("Run commands from the project's root: paths that start with `./` start there.")
		return ".", s.End
	case s.Name == ProjectDir:
		return r.filled(FillProject, ""), s.End
	case s.Name == "CLAUDE_SESSION_ID" && (r.Filled != nil || r.Dialect.SessionID != ""):
		return r.filled(FillSession, r.Dialect.SessionID), s.End
	case isSetting && r.declared(key, r.Text.At).Sensitive:
		r.report(settingWithheld, s, key, "the secret %q is not put into the text of %q", key, r.owner())
	case isSetting && r.declared(key, model.Pos{}).At == (model.Pos{}) && r.Options.Settings[key] == "":
		// an example in a guide
	case isSetting:
		if value, ok := r.Setting(key, model.Pos{File: r.Text.At.File, Line: s.Line}); ok {
			return value, s.End
		}
	case !r.side:
		r.report(variableLost, s, s.Name, "%q uses ${%s}", r.owner(), s.Name)
	}
	return r.written(s), s.End
}

func (r *rendering) filled(placeholder, otherwise string) string {
	if r.Filled == nil {
		return otherwise
	}
	r.Filled()
	return placeholder
}

// under rewrites a variable that stands for a folder of the plugin, together
// with as much of the path after it as the plugin really has.
func (r *rendering) under(dir string, s model.Span) (string, int) {
	rest := r.Text.Content[s.End:]
	if !strings.HasPrefix(rest, "/") {
		rest = ""
	} else if i := strings.IndexAny(rest, " \t\r\n\"'`()[]<>{}|;,*$"); i >= 0 {
		rest = rest[:i]
	}
	rest = strings.TrimRight(rest, "/.:")
	known := rest
	if strings.HasPrefix(path.Join(dir, rest), "..") {
		known = ""
	}
	for known != "" && !r.has(path.Join(dir, known)) {
		known = known[:strings.LastIndexByte(known, '/')]
	}
	name := path.Join(dir, known)
	switch {
	case r.side && known != rest && dir == ".":
		return r.written(s), s.End // a guide's example, not this plugin's file
	case name == "." && dir == "." && s.Name == PluginRoot:
		return r.full(r.UseRoot()), s.End + len(known)
	case name == dir && known == rest:
		home, _ := r.Home(r.Prompt)
		return r.full(home), s.End + len(known)
	}
	return r.full(r.locate(name)), s.End + len(known)
}

// installed rewrites a path that leads to where Claude Code keeps the plugin.
func (r *rendering) installed(s model.Span) string {
	if s.Name == "." {
		return r.full(r.UseRoot())
	}
	// A text that looks through all agents or skills is after those that the model can use.
	for _, item := range r.Bundle.Items {
		switch {
		case s.Name == "skills" && item.Kind == model.KindSkill:
			return r.full(path.Dir(path.Dir(item.Path)))
		case s.Name == "agents" && item.Kind == model.KindAgent:
			if ending := path.Ext(item.Path); ending != ".md" {
				r.note("The files of agents here end in " + Code(ending) + ", not `.md`.")
			}
			return r.full(path.Dir(item.Path))
		}
	}
	return r.full(r.locate(s.Name))
}

// link rewrites a relative path, if it would no longer lead to its file.
func (r *rendering) link(s model.Span) string {
	written := r.written(s)
	if !r.has(s.Name) {
		return written
	}
	out, inSkill := r.inHome(s.Name)
	if !inSkill || r.files.skillOf(s.Name) != r.Prompt || s.Name == r.Prompt.Path {
		out = r.locate(s.Name)
	}
	if r.Dir == "" {
		return r.full(out)
	}
	r.placed(out)
	if plain, err := url.PathUnescape(written); err == nil && path.Join(r.Dir, plain) == out {
		return written
	}
	relative, err := filepath.Rel(r.Dir, out)
	Must(err) // both start from the host's root
	return strings.ReplaceAll(filepath.ToSlash(relative), " ", "%20")
}

// full returns a path under the host's root that works from any folder, where
// the target can give one.
func (r *rendering) full(name string) string {
	if r.Options.UserRoot == "" && r.Filled != nil {
		r.Filled()
		return FillRoot + "/" + name
	}
	return r.static(name)
}

// static returns a path under the host's root that needs nothing at run time.
func (r *rendering) static(name string) string {
	r.placed(name)
	if r.Options.UserRoot != "" {
		return path.Join(filepath.ToSlash(r.Options.UserRoot), name)
	}
	r.fromRoot = true
	return r.Dialect.Dir + "/" + name
}

func (r *rendering) placed(name string) {
	if r.Placed != nil && strings.HasPrefix(name, layout.Own+"/") {
		r.Placed()
	}
}
