package opencode

import (
	"maps"
	"slices"
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/emit/internal/convert"
	"github.com/ceconv/ceconv/model"
)

var (
	languageTool = emit.Difference{Rule: "language-server-tool", Severity: model.Note, Part: "Language servers",
		Claude: "The model can also ask a language server for definitions and references.",
		Why:    "OpenCode passes on the server's reports after each change, but offers the tool for questions only as an experiment.",
		Fix:    "Set OPENCODE_EXPERIMENTAL_LSP_TOOL=1 before you start OpenCode."}
	languageField = emit.Difference{Rule: "language-server-field", Severity: model.Note, Part: "Language servers",
		Claude: "A language server can have its own timeouts, restarts and workspace folder, and names the language of each file.",
		Why:    "OpenCode settles these itself.",
		Fix:    "You don't need to do anything."}
)

// A languageServer is an entry under "lsp". The shim adds it, because any entry in
// a config file would also switch on all the servers that OpenCode downloads.
type languageServer struct {
	Command        []string          `json:"command"`
	Extensions     []string          `json:"extensions"`
	Env            map[string]string `json:"env,omitempty"`
	Initialization map[string]any    `json:"initialization,omitempty"`
}

func (j *job) languageServers() {
	if !j.Carry(model.ExtraLanguageServer) {
		return
	}
	j.values.Languages = map[string]languageServer{}
	for _, s := range j.Plugin.LanguageServers {
		server := convert.Server{MCPServer: &model.MCPServer{At: s.At, Command: s.Command, Args: s.Args, Env: s.Env}}
		v := serverValues{job: j, server: server}
		entry := languageServer{Extensions: s.Extensions, Env: map[string]string{}, Initialization: map[string]any{}}
		for _, word := range append([]string{s.Command}, s.Args...) {
			entry.Command = append(entry.Command, v.forShim(word))
		}
		env, runs := server.Environment(), ""
		for _, key := range slices.Sorted(maps.Keys(env)) {
			if entry.Env[convert.Valid(key)] = v.forShim(env[key]); s.Env[key] != "" {
				runs += key + "=" + env[key] + " "
			}
		}
		maps.Copy(entry.Initialization, s.Settings) // OpenCode has one table for both
		maps.Copy(entry.Initialization, s.Initialization)
		j.values.Languages[convert.Valid(j.Plugin.Name+":"+s.Name)] = entry

		runs += strings.Join(append([]string{s.Command}, s.Args...), " ")
		j.Bundle.Effects = append(j.Bundle.Effects, emit.Effect{Kind: "server", Name: s.Name, Detail: runs + " (" + model.ExtraLanguageServer + ")"})
		j.Differs(languageTool, s.At, s.Name, "language server %q only reports faults", s.Name)
		for _, f := range s.Fields {
			if !slices.Contains([]string{"command", "args", "env", "extensionToLanguage", "initializationOptions", "settings", "transport"}, f.Key) {
				j.Differs(languageField, f.At, s.Name+" ("+f.Key+")", "language server %q will not use its setting %s", s.Name, f.Key)
			}
		}
	}
}
