package convert

import (
	"strings"

	"github.com/ceconv/ceconv/emit"
	"github.com/ceconv/ceconv/internal/hookdata"
	"github.com/ceconv/ceconv/model"
)

// HelperOnce is for a host whose glue runs a [Helper].
var HelperOnce = emit.Difference{Rule: "server-helper", Severity: model.Note, Part: "Servers",
	Claude: "A headersHelper runs each time that the server is connected to.",
	Why:    "It runs once, as {host} starts.",
	Fix:    "Restart {host} when the headers expire."}

// A Helper is a server's headersHelper, for glue to run. V is a value that the glue fills in.
type Helper[V any] struct {
	Script string       `json:"script"`
	Dir    V            `json:"dir"`
	Env    map[string]V `json:"env"`

	// Trusted lets it have variables that look like credentials. Claude Code does so
	// only for the user's own servers.
	Trusted bool `json:"trusted,omitempty"`
}

// HelperOf returns a server's helper. quote makes the shell take each of its folders as one word.
func HelperOf[V any](j *Job, s Server, quote func(string) string, value func(string) V) Helper[V] {
	folder := PluginRoot
	if s.Loose {
		folder = ProjectDir
	}
	h := Helper[V]{
		Script: quote(Valid(s.HeadersHelper)), Dir: value("${" + folder + "}"),
		Env:     map[string]V{"CLAUDE_CODE_MCP_SERVER_NAME": value(strings.ReplaceAll(s.ClaudeName, "${", ""))},
		Trusted: s.Loose && j.Plugin.Name == hookdata.UserSetup && j.Options.UserRoot != "",
	}
	for _, name := range append([]string{PluginRoot, PluginData, ProjectDir}, j.Options.Private...) {
		if name == folder || strings.Contains(s.HeadersHelper, "${"+name+"}") {
			h.Env[name] = value("${" + name + "}")
		}
	}
	j.Differs(HelperOnce, s.At, s.Name, "the headersHelper of server %q runs only once", s.Name)
	return h
}
