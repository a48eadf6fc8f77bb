package parser

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/internal/claude/header"
	"github.com/ceconv/ceconv/model"
)

func (r *reader) readStyles() {
	p := r.plugin
	for _, f := range r.filesUnder("outputStyles", "output-styles") {
		name, ok := strings.CutSuffix(path.Base(f.Path), ".md")
		if !ok {
			continue
		}
		at := r.pos(f.Path)
		text, err := r.read(at.File, &f)
		if err != nil {
			r.addError(err)
			continue
		}
		h, err := header.Read(at.File, withLineFeeds(text, at, r.add))
		if err != nil {
			r.add(overLimit.at(at, "the frontmatter %v", err))
			continue
		}
		style := model.OutputStyle{
			Name: cmp.Or(textOf(h.Fields, "name"), name), At: at, Text: strings.TrimSpace(h.Body),
			Forced: !p.Loose && header.Bool(valueOf(h.Fields, "force-for-plugin")),
		}
		p.OutputStyles = append(p.OutputStyles, style)
		r.extra(model.ExtraStyle, style.Name, at)
	}
	setting := ""
	if r.settings != nil {
		setting = r.settings.last("outputStyle").text()
	}
	p.ChooseStyle(setting)
}

func (r *reader) readLanguageServers() {
	p := r.plugin
	r.documents("lspServers", ".lsp.json", func(doc node, _ bool) {
		for _, n := range doc.members() {
			if n.key == "$schema" {
				continue
			}
			o := object{node: n}
			s := &model.LanguageServer{
				Name: n.key, At: n.at, Fields: n.fields(), Command: o.required("command"), Args: o.texts("args"), Env: o.textMap("env"),
			}
			s.Initialization, _ = n.get("initializationOptions").value.(map[string]any)
			s.Settings, _ = n.get("settings").value.(map[string]any)
			for _, extension := range n.get("extensionToLanguage").members() {
				s.Extensions = append(s.Extensions, extension.key)
			}
			if len(s.Extensions) == 0 {
				o.fail(n, `has no "extensionToLanguage"`)
			}
			if o.problem != "" {
				r.add(badLanguageServer.at(o.problemAt, "the language server %q %s", s.Name, o.problem))
				continue
			}
			p.LanguageServers = append(slices.DeleteFunc(p.LanguageServers, func(old *model.LanguageServer) bool { return old.Name == s.Name }), s)
		}
	})
	for _, s := range p.LanguageServers {
		r.extra(model.ExtraLanguageServer, s.Name, s.At)
	}
}

// readConnection reads how a server is signed in to and waited for. What is out of
// range is left out, since a host may refuse its whole config over it.
func readConnection(s *model.MCPServer, n node) {
	within := func(n node, least, most float64) int {
		if value, _ := n.value.(float64); least <= value && value <= most {
			return int(value)
		}
		return 0
	}
	s.Timeout = within(n.get("timeout"), 1000, 1<<31-1) // Claude Code ignores less than a second
	if s.Type == "stdio" {
		return
	}
	s.HeadersHelper = strings.TrimSpace(n.get("headersHelper").text())
	if oauth := n.get("oauth"); oauth.isObject() {
		s.OAuth = &model.OAuth{
			ClientID: oauth.get("clientId").text(), Scopes: oauth.get("scopes").text(),
			CallbackPort: within(oauth.get("callbackPort"), 1, 65535),
		}
	}
}
